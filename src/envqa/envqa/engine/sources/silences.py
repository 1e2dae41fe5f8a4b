"""Silence is not success: "nothing failed" and "I never collided" each need a record that would have shown it."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from envqa.engine.context import Context
from envqa.engine.sources.incidents.watch import showing
from envqa.engine.windows import Window
from envqa.engine.world.goals import short_of_goal
from envqa.engine.world.positions import is_inferred
from envqa.query.base import Field
from envqa.query.results import Cause, Item, Result, UnknownError, listing, truth
from envqa.query.senses import Category, Effect, Sense
from envqa.query.sources import (
    DONE,
    FAILED,
    RUNNING,
    Incidents,
    LogLines,
    Poses,
    Sightings,
    Signals,
    SignalSpells,
    Source,
    Steps,
    Visits,
)
from envqa.records import Note, Outcome, Step
from envqa.records.points import point_of
from envqa.records.stamps import SECOND, has_clock
from envqa.records.timeline import NoteFilter, Span, StepFilter
from envqa.records.types import RECORDER, Shows

_ERRORS = NoteFilter(levels=("error", "fatal"))
_CANCELLED_FOR = re.compile(r"cancel.*(: [a-z]+ [a-z]|\bbecause\b|\bdue to\b)", re.IGNORECASE)
_MOST_TOLD = 3
_INCIDENTS = (Category.COLLISION, Category.RECOVERY)  # which no plan has


def has_steps(context: Context, window: Window) -> bool:
    """A log is taken as complete only if there is one."""
    timeline, episode = context.timeline, window.base.episode
    return timeline.remembered(
        ("has steps", episode), lambda: timeline.has_steps(StepFilter(span=Span(episode=episode)))
    )


def hears_log(context: Context) -> bool:
    if context.shown is not None:
        return Shows.NOTES in context.shown
    return any(context.timeline.notes(Span(), NoteFilter(not_from=[RECORDER]), limit=1))


def is_watched(context: Context, category: Category) -> bool:
    """A robot that logs its own steps logs them all. One that is known by its topics needs a topic for each."""
    if context.shown is None or Shows.STEPS in context.shown:
        return True
    return any(context.senses[action].category is category for action in watched_actions(context))


def watched_actions(context: Context) -> list[str]:
    return [shows.removeprefix(Shows.ACTION) for shows in context.shown or () if shows.startswith(Shows.ACTION)]


def shown_by(context: Context, source: Source) -> list[str]:
    """What a source must show to have any of these records. The first is what they are called."""
    match source:
        case Sightings():
            return [Shows.SIGHTINGS]
        case Poses() | Visits():
            return [Shows.POSES]
        case Signals() | SignalSpells():
            return [Shows.SIGNAL, *{Shows.SIGNAL + each.topic for each in context.signals if each.name in source.names}]
        case LogLines():
            return [Shows.NOTES]
        case Steps() if source.actions or source.trips:
            senses = [context.senses[action] for action in source.actions or ()]
            is_incident = any(sense.category in _INCIDENTS for sense in senses)
            topics = (
                action for action in watched_actions(context) if _tells_of(context.senses[action], senses, source)
            )
            return [Shows.STEPS, *[Shows.ACTIONS] * (not is_incident), *(Shows.ACTION + action for action in topics)]
    topics_of_steps = [Shows.ACTION + action for action in watched_actions(context)]
    of_steps = [Shows.STEPS, Shows.ACTIONS, *topics_of_steps]
    return showing(context, source, of_steps) if isinstance(source, Incidents) else of_steps


def _tells_of(watched: Sense, senses: list[Sense], source: Steps) -> bool:
    if source.trips and watched.effect is Effect.GO:
        return True
    return any(
        watched.category is sense.category if sense.category in _INCIDENTS else watched.family == sense.family
        for sense in senses
    )


def errors_in(context: Context, span: Span) -> tuple[Note, ...]:
    return tuple(context.timeline.notes(span, _ERRORS, newest_first=True, limit=_MOST_TOLD))[::-1]


def require_steps(context: Context, source: Steps, window: Window) -> tuple[Item, ...]:
    """Raises UnknownError unless such a step would have been recorded."""
    heard = context.shown and context.shown.intersection(shown_by(context, source))
    has_a_topic = heard and source.actions and heard != {Shows.STEPS}  # on which nothing need ever have come
    if not (has_a_topic or has_steps(context, window)):
        raise UnknownError(Cause.NO_STEPS, related=errors_in(context, window.base) * (source.outcomes == FAILED))
    senses = [context.senses[action] for action in source.actions or ()]
    is_new = bool(senses) and not any(action in context.senses for action in source.actions or ())
    category = senses[0].category if len({sense.category for sense in senses}) == 1 else Category.OTHER
    if context.shown is not None and not heard and not context.timeline.has_steps(_unwatched(window)):
        raise UnknownError(Cause.NOT_WATCHED, missing=source, watched=frozenset(watched_actions(context)))
    if is_new and source.outcomes == RUNNING and any(sense.state for sense in senses):  # charging goes on after `dock`
        last = context.last_step(StepFilter(span=Span(episode=window.base.episode)))
        raise UnknownError(Cause.NOT_A_STEP, *filter(None, [last]), missing=source)
    if (
        source.to
        and not any(map(point_of, source.to))
        and not context.is_recorded(source.to)
        and _has_only_points(context)
    ):
        raise UnknownError(Cause.UNKNOWN_NAME, unchecked=source.to)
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


def _has_only_points(context: Context) -> bool:
    """Its goals have coordinates and no names, so any of them may be the place that is asked about."""
    trips = StepFilter(actions=context.actions_with(Effect.GO))
    named = replace(trips, test=lambda deed: not all(map(point_of, deed.args)))
    return "navigate" in context.senses and not context.timeline.has_steps(named)


def _unwatched(window: Window) -> StepFilter:
    """Steps that have no clock, as ALFRED's, are of no run, and are all there were."""
    return StepFilter(span=Span(episode=window.base.episode, until=0))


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


def cancelled_for(context: Context, step: Step) -> Note | None:
    """The line in which whoever cancelled it said why."""
    if step.outcome is not Outcome.CANCELLED or step.end is None or not has_clock(step.start):
        return None
    lines = context.timeline.notes(Span(since=step.end - 2 * SECOND, until=step.end + 1), NoteFilter(words=["cancel"]))
    return next((line for line in lines if _CANCELLED_FOR.search(line.text)), None)


def logged_reason(context: Context, steps: tuple[Step, ...]) -> Result | None:
    """For a failure that gives none. An inferred step has been through the log already."""
    step = steps[-1]
    if line := cancelled_for(context, step):
        return listing(Field.REASON, [line.text], evidence=(*steps, line))
    if step.outcome is not Outcome.FAILED:
        return None
    if is_inferred(step) and "status" in step.source:
        raise UnknownError(Cause.ABORTED, *steps)
    if is_inferred(step) or not has_clock(step.start) or step.end is None:
        return None
    errors = errors_in(context, Span(since=step.start, until=step.end + SECOND))
    return listing(Field.REASON, [errors[-1].text], evidence=(*steps, errors[-1])) if errors else None
