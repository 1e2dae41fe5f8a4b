"""When, how often, how long and how far."""

from dataclasses import replace
from itertools import islice, takewhile

from envqa.engine.citing import MOST_CITED, MOST_LISTED, SAMPLE_CITED, cited
from envqa.engine.finder import Matches
from envqa.engine.inquiry import NO_CLOCK, Inquiry
from envqa.engine.positions import is_inferred, metres_along, pose_in
from envqa.engine.runs import Runs
from envqa.engine.windows import UnanswerableError, Window, end_of, local_day, unknown
from envqa.english.parse.query import ANY_EVENT, ATTEMPTED, DONE, UNSCOPED, Ask, Event, Total
from envqa.english.parse.results import Count, Distance, Duration, Result, Steps, Times, Unknown, Verdict
from envqa.records import Outcome, Step
from envqa.records.pddl import Deed
from envqa.records.stamps import SECOND, has_clock
from envqa.records.timeline import Span, StepFilter

_USUAL_ATTEMPTS = 10  # read first, so that a long history of the deed is seldom read
_MOVING = ("move", "drive", "travel", "go")
_MOVED_METRES = 0.1
_POSES_LOOKED_AT = 2000  # a pose is kept only after a move, so the first few settle it
_NO_END = "Its end was not recorded."


def _the_step(inquiry: Inquiry, event: Event) -> tuple[Matches | Runs, Step]:
    """The one that the question takes for granted, with its clock."""
    matches = inquiry.matches(event)
    step = matches.chosen()
    if step is None:
        raise UnanswerableError(Unknown(missing=event, attempts=matches.other_attempts()))
    if not has_clock(step.start):
        raise UnanswerableError(Unknown(reason=NO_CLOCK, basis=(step,)))
    return matches, step


def _among(matches: Matches | Runs) -> int:
    return 1 if matches.event.position else len(matches.steps(limit=2))


def when(inquiry: Inquiry) -> Result:
    query = inquiry.query
    matches, step = _the_step(inquiry, query.event)
    steps = [s for s in matches.steps(limit=MOST_LISTED) if has_clock(s.start)] if query.every else [step]
    if query.ask is Ask.WHEN_ENDED and any(step.end is None for step in steps):
        return Unknown(reason=_NO_END, basis=tuple(steps))
    verb = query.event.verb
    wants_end = query.ask is Ask.WHEN_ENDED or bool(verb and verb.words in ("arrive", "reach") and not verb.literal)
    stamps = tuple(end_of(step) if wants_end else step.start for step in steps)
    among = matches.count() if query.every else _among(matches)
    return Times(stamps=stamps, basis=tuple(steps), among=among, aside=matches.unchecked(step))


def ago(inquiry: Inquiry) -> Result:
    matches, step = _the_step(inquiry, inquiry.query.event)
    if inquiry.query.ask is Ask.DAYS_AGO:
        days = (local_day(inquiry.now) - local_day(step.start)).days
        return Count(count=days, basis=(step,), among=_among(matches), aside=matches.unchecked(step))
    seconds = (inquiry.now - step.start) / SECOND
    return Duration(seconds=seconds, basis=(step,), among=_among(matches), aside=matches.unchecked(step))


def count(inquiry: Inquiry) -> Result:
    event = inquiry.query.event
    if event.outcomes == ATTEMPTED and event.position:
        return _attempts_it_took(inquiry, event)
    matches = inquiry.matches(event)
    steps = cited(matches)
    if event == Event(outcomes=ATTEMPTED) and inquiry.query.scope == UNSCOPED and any(map(is_inferred, steps)):
        return _attempts_at_last_goal(inquiry)
    return Count(
        count=len(steps) if len(steps) < SAMPLE_CITED else matches.count(),
        basis=steps,
        attempts=matches.other_attempts() if event.outcomes == DONE else (),
        aside=matches.unchecked(steps[-1]) if steps else (),
    )


def _attempts_at_last_goal(inquiry: Inquiry) -> Result:
    """A bare "how many times did you try?". A collision is no attempt at anything."""
    tried = {action for action, sense in inquiry.record.senses.items() if sense.family != "collide"}
    where = inquiry.window.holding(StepFilter(actions=tried, top_level=True))
    last = next(inquiry.timeline.steps(where, newest_first=True, limit=1), None)
    if last is None:
        return Unknown(reason="I have no record of a goal.")
    where = replace(where, deeds=[Deed(last.action, last.args)], before=last)
    earlier = inquiry.timeline.steps(where, newest_first=True, limit=MOST_LISTED)
    streak = [last, *takewhile(lambda step: step.outcome is not Outcome.SUCCEEDED, earlier)]
    return Count(count=len(streak), basis=tuple(reversed(streak[:MOST_CITED])))


def count_days(inquiry: Inquiry) -> Result:
    matches = inquiry.matches(inquiry.query.event)
    if not all(has_clock(first.start) for first in matches.steps(limit=1)):
        return Unknown(reason=NO_CLOCK)
    return Count(count=matches.count_days(), basis=cited(matches))


def _attempts_it_took(inquiry: Inquiry, event: Event) -> Result:
    """The latest attempt, and those before it in its episode since the last success."""
    matches = inquiry.matches(event)
    attempts = matches.steps(newest_first=True, limit=_USUAL_ATTEMPTS)
    if len(attempts) == _USUAL_ATTEMPTS and all(step.outcome is not Outcome.SUCCEEDED for step in attempts[1:]):
        attempts = matches.steps(newest_first=True)
    if not attempts:
        return Unknown(missing=event)
    streak = attempts[:1]
    for step in attempts[1:]:
        if step.outcome is Outcome.SUCCEEDED or (step.episode != streak[0].episode and step.id != step.episode):
            break
        streak.append(step)
    return Count(count=len(streak), basis=tuple(reversed(streak)))


def duration(inquiry: Inquiry) -> Result:
    query = inquiry.query
    if not query.events and inquiry.after and inquiry.before:
        if not has_clock(inquiry.after.start):
            raise unknown(NO_CLOCK)
        seconds = (inquiry.before.start - end_of(inquiry.after)) / SECOND
        return Duration(seconds=seconds, basis=(inquiry.after, inquiry.before))
    event = query.event if query.events or query.total else Event(is_task=True)
    matches, step = _the_step(inquiry, event)
    if query.total in (Total.MOST, Total.LEAST):
        step = _extreme(matches, step, longest=query.total is Total.MOST)
    elif query.total and not event.position:
        total = matches.total()
        if not total.timed:
            return Unknown(reason=_NO_END, basis=(step,))
        seconds = total.duration / SECOND / (total.timed if query.total is Total.MEAN else 1)
        return Duration(seconds=seconds, basis=(step,), among=total.timed, aside=matches.unchecked(step))
    end = inquiry.now if step.outcome is Outcome.RUNNING else step.end
    if end is None:
        return Unknown(reason=_NO_END, basis=(step,))
    seconds = (end - step.start) / SECOND
    return Duration(seconds=seconds, basis=(step,), among=_among(matches), aside=matches.unchecked(step))


def extreme(inquiry: Inquiry) -> Result:
    matches, latest = _the_step(inquiry, inquiry.query.event)
    return Steps(basis=(_extreme(matches, latest, longest=inquiry.query.ask is Ask.LONGEST),))


def _extreme(matches: Matches | Runs, latest: Step, *, longest: bool) -> Step:
    step = matches.extreme(longest=longest)
    if step is None:
        raise UnanswerableError(Unknown(reason=_NO_END, basis=(latest,)))
    return step


def compared(inquiry: Inquiry) -> Result:
    """Which of two events happened more often, or took longer the last time. A tie gives both."""
    sizes, steps = [], []
    for event in inquiry.query.events:
        if inquiry.query.ask is Ask.WHICH_LONGER:
            step: Step | None = _the_step(inquiry, event)[1]
            sizes.append(end_of(step) - step.start if step else 0)
        else:
            step = inquiry.matches(event).chosen()
            sizes.append(inquiry.matches(event).count())
        steps.append(step)
    return Steps(basis=tuple(step for step, size in zip(steps, sizes, strict=True) if step and size == max(sizes)))


def first_try(inquiry: Inquiry) -> Result:
    attempts = _attempts_it_took(inquiry, replace(inquiry.query.event, outcomes=ATTEMPTED))
    if not attempts.steps:
        return attempts
    return Verdict(holds=attempts.steps[0].outcome is Outcome.SUCCEEDED, basis=attempts.basis)


def distance(inquiry: Inquiry) -> Result:
    """Along the recorded poses. Nothing is counted between episodes, where a pose may jump."""
    window: Window = inquiry.window
    span, basis = window.span, tuple(filter(None, (inquiry.after, inquiry.before, inquiry.during)))
    if inquiry.query.events:
        step = inquiry.matches(inquiry.query.event).chosen()
        if step is None:
            return Unknown(missing=inquiry.query.event)
        span, basis = Span(episode=step.episode or None, since=step.start, until=end_of(step) + 1), (step,)
    elif window.before:
        span = window.narrowed(until=window.before.start + 1).span
    metres = metres_along(inquiry.timeline.poses(span))
    if metres is None:
        return Unknown(reason="Distance is measured along my recorded positions, and I have none for that time.")
    basis = basis or tuple(inquiry.matches(ANY_EVENT).steps(newest_first=True, limit=1))
    ends = (pose_in(inquiry.timeline, span, last=last) for last in (False, True))
    return Distance(metres=metres, basis=basis, readings=tuple(filter(None, ends)))


def unless_driven(inquiry: Inquiry, result: Result) -> Result:
    """A bare "did you move?" is `yes` by the poses, whether or not any goal was reached."""
    query, event, scope = inquiry.query, inquiry.query.event, inquiry.query.scope
    if query.ask is not Ask.WHETHER or not (event.verb and event.verb.words in _MOVING):
        return result
    is_bare = query.events == (Event(verb=event.verb, literal=event.literal),)
    if not is_bare or scope.after or scope.before or scope.during or (isinstance(result, Verdict) and result.holds):
        return result
    if (metres_along(islice(inquiry.timeline.poses(inquiry.base), _POSES_LOOKED_AT)) or 0) < _MOVED_METRES:
        return result
    pose = pose_in(inquiry.timeline, inquiry.base)
    return Verdict(holds=True, lead="Yes, by my recorded positions.", readings=(pose,) if pose else ())
