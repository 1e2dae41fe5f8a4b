"""What went wrong, beyond the steps that failed: the robot's log, collisions, and outcomes that were not recorded."""

from dataclasses import replace

from envqa.engine.citing import all_or_latest
from envqa.engine.inquiry import Inquiry
from envqa.engine.positions import is_inferred
from envqa.english.lexicon.verb_lexicon import sense_of
from envqa.english.parse.query import DONE, FAILED, Ask, Event
from envqa.english.parse.results import Count, Logged, Result, Steps, Unknown, Verdict
from envqa.records import Note, Outcome, Step
from envqa.records.stamps import SECOND, has_clock
from envqa.records.timeline import NoteFilter, Span, StepFilter
from envqa.records.types import COVERAGE, RECORDER

_MOST_LINES = 1000
_MOST_LINES_TOLD_OF = 100  # where they are only counted
_MOST_TOLD = 3
_ERRORS = ("error", "fatal")
# What a robot does without an action of its own, and so may go unrecorded
_WATCHED = {"collide": "collide", "hit": "collide", "recover": "recover"}


def logged(inquiry: Inquiry) -> Result | None:
    """None where failed steps are all the errors that there are."""
    query, window = inquiry.query, inquiry.window
    span = window.narrowed(until=window.before.start).span if window.before else window.span
    where, position = NoteFilter(levels=query.levels, not_from=RECORDER), query.event.position
    is_listed = query.ask not in (Ask.WHETHER, Ask.COUNT)
    limit = 1 if position else _MOST_LINES if is_listed else _MOST_LINES_TOLD_OF
    if notes := tuple(inquiry.timeline.notes(span, where, newest_first=position != 1, limit=limit))[::-1]:
        is_counted = len(notes) == limit and (query.ask is Ask.COUNT or not position)
        count = inquiry.timeline.count_notes(span, where) if is_counted else len(notes)
        return Logged(count=count, lines=notes, readings=notes if is_listed else all_or_latest(notes))
    is_heard = hears_log(inquiry)
    if "warn" not in query.levels and (not is_heard or inquiry.matches(query.event).chosen()):
        return None
    return Logged(count=0) if is_heard else Unknown(reason="My log, /rosout, was not recorded.")


def hears_log(inquiry: Inquiry) -> bool:
    return any(note.source not in (RECORDER, COVERAGE) for note in inquiry.timeline.notes(Span()))


def errors_in(inquiry: Inquiry, span: Span) -> tuple[Note, ...]:
    """The latest few."""
    return tuple(inquiry.timeline.notes(span, NoteFilter(levels=_ERRORS), newest_first=True, limit=_MOST_TOLD))[::-1]


def errors_during(inquiry: Inquiry, step: Step) -> tuple[Note, ...]:
    if not has_clock(step.start) or step.end is None:
        return ()
    return errors_in(inquiry, Span(since=step.start, until=step.end + SECOND))


def qualified(inquiry: Inquiry, result: Result) -> Result:
    """Silence is not success: "nothing failed" and "I never collided" each need a record that would have shown it."""
    query, event = inquiry.query, inquiry.query.event
    is_none = (
        (isinstance(result, Count) and not result.count)
        or (isinstance(result, Steps) and not result.basis)
        or (isinstance(result, Verdict) and (result.count == 0 if event.times else not result.holds))
        or (isinstance(result, Unknown) and result.missing is not None and result.missing.outcomes == event.outcomes)
    )
    if not is_none or query.ask not in (Ask.WHETHER, Ask.COUNT, Ask.STEPS, Ask.WHY, Ask.WHEN, Ask.WHERE_DONE):
        return result
    if event.verb and event.verb.family in _WATCHED and not (event.verb.actions or event.verb.implying):
        return unwatched(inquiry, _WATCHED[event.verb.family]) or result
    if event.verb and _WATCHED.get(event.verb.family) == "collide" and event.things and event.outcomes == DONE:
        knocks = inquiry.matches(replace(event, thing=None, links=(), times=None)).steps(newest_first=True, limit=2)
        if unnamed := tuple(step for step in reversed(knocks) if not step.args):
            return Unknown(reason="What I hit was not recorded.", basis=unnamed)
    if event.outcomes == FAILED and not event.is_task and (event.verb is None or event.verb.family == "go"):
        return _without_failures(inquiry, event, result)
    return result


def unwatched(inquiry: Inquiry, family: str) -> Result | None:
    last = next(inquiry.timeline.steps(StepFilter(), newest_first=True, limit=1), None)
    if last is None or not is_inferred(last):
        return None
    remarks = inquiry.timeline.notes(Span(), NoteFilter(levels=["info"]))
    watched = {note.text for note in remarks if note.source == COVERAGE}
    if any(sense_of(action).family == family for action in watched):
        return None
    if family == "recover":
        return Unknown(reason="Recoveries show on /behavior_tree_log or in action status, and neither was recorded.")
    return Unknown(
        reason="No topic that I read tells of collisions. Name one in a robot file (--robot), "
        "as in 'topics: {/collision_event: collide}'."
    )


def _without_failures(inquiry: Inquiry, event: Event, result: Result) -> Result:
    if event.things or event.step:
        return result
    senses, window = inquiry.record.senses, inquiry.window
    unsure = replace(event, outcomes=frozenset({Outcome.UNKNOWN}), times=None, position=None, negated=False)
    doubts = [step for step in inquiry.matches(unsure).steps(newest_first=True, limit=2) if is_inferred(step)]
    knocks = window.holding(StepFilter(actions=[a for a in senses if senses[a].family == "collide"], outcomes=DONE))
    collisions = tuple(inquiry.timeline.steps(knocks, newest_first=True, limit=_MOST_LINES))[::-1]
    told = tuple(sorted([*doubts, *collisions[-2:]], key=lambda step: step.start))
    errors = errors_in(inquiry, window.span)
    if collisions and inquiry.query.mishaps and event.verb is None:
        if inquiry.query.ask is Ask.STEPS and not event.position:
            return Steps(lead="No failure was recorded.", basis=collisions, attempts=tuple(doubts), readings=errors)
        if inquiry.query.ask is Ask.WHETHER and event.times in (None, (0, 0)):
            holds = event.times is None  # "was everything fine?" asks the opposite
            return Verdict(holds=holds, lead="Yes." if holds else "No.", basis=told, readings=errors)
    if doubts:
        reason = "No failure was recorded, but without that outcome I cannot rule one out."
        return Unknown(reason=reason, basis=told, readings=errors)
    return replace(result, attempts=told or result.attempts, readings=errors)
