"""Silence is not success: "nothing failed" and "I never collided" each need a record that would have shown it."""

from collections.abc import Iterator

from envqa.engine.context import Context
from envqa.engine.windows import Window
from envqa.engine.world.goals import short_of_goal
from envqa.engine.world.positions import is_inferred
from envqa.query.base import Field
from envqa.query.results import Cause, Item, Result, UnknownError, listing, truth
from envqa.query.senses import Category
from envqa.query.sources import DONE, FAILED, RUNNING, Steps
from envqa.records import Note, Outcome, Step
from envqa.records.stamps import SECOND, has_clock
from envqa.records.timeline import NoteFilter, Span, StepFilter
from envqa.records.types import COVERAGE, RECORDER

_ERRORS = NoteFilter(levels=("error", "fatal"))
_MOST_TOLD = 3


def has_steps(context: Context, window: Window) -> bool:
    """A log is taken as complete only if there is one."""
    return context.timeline.has_steps(StepFilter(span=Span(episode=window.base.episode)))


def hears_log(context: Context) -> bool:
    return any(note.source not in (RECORDER, COVERAGE) for note in context.timeline.notes(Span()))


def is_watched(context: Context, category: Category) -> bool:
    """A robot that logs its own steps logs them all. One that is known by its topics needs a topic for each."""
    last = context.last_step(StepFilter())
    if last is None or not is_inferred(last):
        return True
    remarks = context.timeline.notes(Span(), NoteFilter(levels=["info"]))
    return any(note.source == COVERAGE and context.senses[note.text].category is category for note in remarks)


def errors_in(context: Context, span: Span) -> tuple[Note, ...]:
    return tuple(context.timeline.notes(span, _ERRORS, newest_first=True, limit=_MOST_TOLD))[::-1]


def require_steps(context: Context, source: Steps, window: Window) -> tuple[Item, ...]:
    """Raises UnknownError unless such a step would have been recorded."""
    if not has_steps(context, window):
        raise UnknownError(Cause.NO_STEPS, related=errors_in(context, window.base) * (source.outcomes == FAILED))
    senses = [context.senses[action] for action in source.actions or ()]
    is_new = bool(senses) and not any(action in context.senses for action in source.actions or ())
    category = senses[0].category if len({sense.category for sense in senses}) == 1 else Category.OTHER
    if is_new and category in (Category.COLLISION, Category.RECOVERY) and not is_watched(context, category):
        raise UnknownError(Cause.NOT_WATCHED, missing=source)
    if is_new and source.outcomes == RUNNING and any(sense.state for sense in senses):  # charging goes on after `dock`
        last = context.last_step(StepFilter(span=Span(episode=window.base.episode)))
        raise UnknownError(Cause.NOT_A_STEP, *filter(None, [last]), missing=source)
    names_things = source.object or source.roles or source.involving
    if (
        category is Category.COLLISION
        and names_things
        and (unnamed := [s for s in _collisions(context, window) if not s.args])
    ):
        raise UnknownError(Cause.NOT_RECORDED, *unnamed)
    if source.outcomes == FAILED and not (names_things or source.ids) and (source.trips or not senses):
        return _short_of_failure(context, source, window)
    return ()


def _collisions(context: Context, window: Window) -> list[Step]:
    where = window.holding(StepFilter(actions=context.actions_of(Category.COLLISION), outcomes=DONE))
    return list(context.timeline.steps(where, newest_first=True, limit=2))[::-1]


def _short_of_failure(context: Context, source: Steps, window: Window) -> tuple[Item, ...]:
    """Collisions and errors are worth telling, and a goal without an outcome may have failed."""
    where = window.holding(StepFilter(actions=source.actions, outcomes=[Outcome.UNKNOWN]))
    doubts = list(filter(is_inferred, context.timeline.steps(where, newest_first=True, limit=2)))
    told, errors = (
        sorted([*doubts, *_collisions(context, window)], key=lambda s: s.start),
        errors_in(context, window.span),
    )
    if doubts:
        raise UnknownError(Cause.NO_OUTCOME, *told, related=errors, missing=source)
    return (*told, *errors)


def denial(context: Context, source: Steps, window: Window, attempts: tuple[Item, ...], near: Iterator[Step]) -> Result:
    """It rests on the same deed at another time, or else on the last step of the record."""
    unsure = [step for step in attempts if isinstance(step, Step) and step.outcome is Outcome.UNKNOWN]
    if unsure and len(attempts) == 1 and (pose := short_of_goal(context, unsure[0])):
        return truth(False, missing=source, related=(*attempts, pose))
    if unsure:
        raise UnknownError(Cause.NO_OUTCOME, *attempts)
    step = next(near, None) if window.anchors else context.last_step(StepFilter(span=window.base, top_level=True))
    return truth(False, missing=source, related=attempts, evidence=(*filter(None, [step]), *window.anchors))


def logged_reason(context: Context, steps: tuple[Step, ...]) -> Result | None:
    """For a failure that gives none. An inferred step has been through the log already."""
    step = steps[-1]
    if step.outcome is not Outcome.FAILED:
        return None
    if is_inferred(step) and "status" in step.source:
        raise UnknownError(Cause.ABORTED, *steps)
    if is_inferred(step) or not has_clock(step.start) or step.end is None:
        return None
    errors = errors_in(context, Span(since=step.start, until=step.end + SECOND))
    return listing(Field.REASON, [errors[-1].text], evidence=(*steps, errors[-1])) if errors else None
