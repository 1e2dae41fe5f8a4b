"""What a result may claim, given the gaps in the record.

A record that is there shows what it shows. That there is none, or no other, holds only for the time that was recorded.
"""

import dataclasses

from msgspec.structs import replace

from envqa.engine.context import Context
from envqa.engine.gaps import hearing, unreadable
from envqa.engine.sources.silences import shown_by, watched_actions
from envqa.engine.windows import Window, local_day
from envqa.query.measures import Exists
from envqa.query.queries import Aspect, InOrder, Inventory, Select, State, Story, Summary
from envqa.query.results import Cause, Gap, Item, Result, end_of, start_of
from envqa.query.scope import Weekday
from envqa.query.sources import RUNNING, LogLines, Runs, Spells, Steps, Tasks
from envqa.records import Outcome, Step
from envqa.records.stamps import SECOND, has_date
from envqa.records.timeline import Span, StepFilter
from envqa.records.types import Loss, Shows

Leaf = Select | State | InOrder | Summary

_MINUTE = 60 * SECOND
_DAY = 1440 * _MINUTE
_OF_SILENCE = (None, Cause.NEVER_HAPPENED)
_OF_ABSENCE = (*_OF_SILENCE, Cause.NOT_RECORDED, Cause.NO_POSES, Cause.NO_SIGHTINGS, Cause.NO_STEPS, Cause.NO_LOG)


def bounded(context: Context, query: Leaf, window: Window, result: Result) -> Result:
    """With its gaps; or unknown, where nothing was recorded of its time. `context` is that of the window."""
    if result.cause not in _OF_ABSENCE or isinstance(getattr(query, "source", None), Runs):
        return result
    if type(query) is Summary and result.rows and not result.evidence:  # incidents, and no steps
        return result
    shows, span, at = _shows(context, query), window.base, query.scope.stamp("at")
    if result.cause not in _OF_SILENCE and (gap := unreadable(context, span, shows)):
        return Result(cause=Cause.LOST, gaps=(gap,))
    if result.cause and context.shown and context.shown.isdisjoint(shows):
        return result  # its own cause says that there never was such a source
    at = window.now if at is None and _is_of_now(query, result) else at
    going_on = any(step.end is None for step in result.steps)
    if at is None and result.is_denial and any(getattr(s, "outcome", None) is Outcome.RUNNING for s in result.related):
        present = Span(since=window.now, until=window.now + 1, part=span.part)
        if hearing(context, present, shows, window.now).is_blank:
            return Result(cause=Cause.NO_OUTCOME, evidence=tuple(map(_abandoned, result.related)))
    if at is not None and (going_on or not result.evidence or isinstance(query, State) or result.is_denial):
        moment = replace(span, since=at, until=at + (_MINUTE if at % _MINUTE == 0 and at != window.now else 1))
        then = hearing(context, replace(moment, episode=None), shows, window.now)
        if then.is_blank and not (isinstance(query, State) and span.episode):
            return Result(cause=Cause.LOST, gaps=then.gaps, related=result.evidence[-1:] or result.related[-1:])
    if result.value is True and (isinstance(query, InOrder) or getattr(query, "measure", None) == Exists()):
        return result
    is_past = bool(span.since or span.until or span.episode) and at is None
    is_at_stake = not result.evidence or result.is_denial or _is_of_a_state(query)
    if is_past and is_at_stake and (whole := hearing(context, span, shows, window.now)).is_blank:
        return Result(cause=Cause.LOST, gaps=whole.gaps, related=result.evidence[-1:] * isinstance(query, State))
    if result.cause not in _OF_SILENCE:
        return result
    if _is_on_other_days(context, query, window, result, shows):
        return Result(cause=Cause.NOT_RECORDED)
    relied_on, since = _relied_on(context, query, window, result)
    found = hearing(context, relied_on, shows, window.now)
    if found.is_blank and not result.evidence:
        return Result(cause=Cause.LOST, gaps=found.gaps)
    later = (gap._replace(missing=tuple(s for s in gap.missing if since is None or s[1] > since)) for gap in found.gaps)
    gaps = (*(gap for gap in later if gap.missing), *_beyond(context, query, window, result, shows))
    return replace(result, gaps=gaps, watched=_watched(context, query, result))


def _abandoned(item: Item) -> Item:
    if isinstance(item, Step) and item.outcome is Outcome.RUNNING:
        return dataclasses.replace(item, outcome=Outcome.UNKNOWN)
    return item


def _is_of_a_state(query: Leaf) -> bool:
    return isinstance(query, State) or isinstance(getattr(query, "source", None), Spells)


def _is_on_other_days(context: Context, query: Leaf, window: Window, result: Result, shows: list[str]) -> bool:
    """Whether it found nothing on weekdays on none of which anything was recorded."""
    if not query.scope.weekdays or context.shown is None or (result.evidence and not result.is_denial):
        return False
    heard = [
        each for each in context.timeline.coverage(window.base, shows) if each.loss is None and has_date(each.start)
    ]
    days = (local_day(min(each.start + n * _DAY, each.end)) for each in heard for n in range(8))
    return query.scope.weekdays.isdisjoint(list(Weekday)[day.weekday()] for day in days)


def _is_of_now(query: Leaf, result: Result) -> bool:
    """Whether it asks what is running, or counts a running step up to the present."""
    if not isinstance(query, Select) or query.scope.until:
        return False
    is_running = any(step.outcome is Outcome.RUNNING for step in result.steps)
    return getattr(query.source, "outcomes", None) == RUNNING or (is_running and bool(query.pick and query.scope.now))


def _shows(context: Context, query: Leaf) -> list[str]:
    steps = shown_by(context, Steps())
    if isinstance(query, Story | Inventory):
        return [*steps, *sorted(context.shown or ())]
    if isinstance(query, State):
        is_of_robot = query.aspect is Aspect.PLACE and not query.subject
        return [Shows.POSES, *steps] if is_of_robot else [*steps, Shows.SIGHTINGS]
    if isinstance(query, Select) and isinstance(query.source, LogLines) and query.measure != Exists():
        return (
            [Shows.NOTES, Shows.REPEATS]
            if query.scope.since or query.scope.until or query.source.containing
            else [Shows.NOTES]
        )
    return shown_by(context, query.source) if isinstance(query, Select) else steps


def _relied_on(context: Context, query: Leaf, window: Window, result: Result) -> tuple[Span, int | None]:
    """The span whose gaps matter, and from when. The latest of a kind, or a state, needs only the time since."""
    span, scope, at = window.base, query.scope, query.scope.stamp("at")
    if at is not None:
        span = replace(span, since=None, until=at + 1)
    is_state = _is_of_a_state(query)
    if isinstance(query, State):
        is_latest = query.aspect is not Aspect.CONTENTS and query.measure == "values" and not query.edge
    else:
        is_latest = isinstance(query, Select) and query.pick is not None and query.pick.end in ("last", "attempts")
    if at is not None and not is_state:
        last = next(reversed(result.evidence), None) or context.last_step(StepFilter(span=span, top_level=True))
        is_shown = result.evidence and not result.is_denial
        return span, at if is_shown or last is None else min(end_of(last), at)
    anchor = window.after if scope.after and scope.after.position < 0 and not scope.before else None
    if is_state and not isinstance(query, State) and span.until is None:  # an open spell is counted up to now
        span = replace(span, until=window.now)
    basis = result.evidence[0] if is_latest and result.evidence else anchor
    return replace(span, since=None) if isinstance(query, State) else span, None if basis is None else start_of(basis)


def _beyond(context: Context, query: Leaf, window: Window, result: Result, shows: list[str]) -> tuple[Gap, ...]:
    """A step is often told only as it ends, and the last task may be one of which nothing is left."""
    span, during = window.base, query.scope.during
    if not (result.is_denial or not result.evidence) or Shows.STEPS not in shows:
        return ()
    if during and isinstance(during.source, Tasks) and isinstance(window.during, Step) and span.episode:
        after = (
            Span(since=end_of(window.during), part=span.part)
            if during.position < 0
            else Span(until=window.during.start, part=span.part)
        )
    elif span.until and not span.episode:
        following = next(
            context.timeline.steps(StepFilter(span=replace(span, since=span.until, until=None)), limit=1), None
        )
        after = replace(span, since=span.until, until=following.start + 1 if following else None)
    else:
        return ()
    holes = [
        each
        for each in context.timeline.coverage(after, shows)
        if each.loss in (Loss.UNHEARD, Loss.LOST) or (each.loss and during)
    ]
    if not holes:
        return ()
    cut = replace(after, since=holes[0].start, until=holes[0].end + 1)
    return tuple(gap._replace(recorded=()) for gap in hearing(context, cut, shows, window.now).gaps)


def _watched(context: Context, query: Leaf, result: Result) -> frozenset[str]:
    """ "Nothing failed" is of no more than its topics tell, from a robot that gives no account of its own."""
    source = query.source if isinstance(query, Select) else None
    is_of_any = isinstance(source, Steps) and not (source.actions or source.trips or source.ids)
    if not (is_of_any and (result.is_denial or not result.rows)) or {Shows.STEPS, Shows.ACTIONS} & (
        context.shown or set()
    ):
        return frozenset()
    return frozenset(watched_actions(context))
