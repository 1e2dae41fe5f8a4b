"""A `Story`: one short timeline of what was running, went wrong, was logged, changed and was seen."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from msgspec.structs import replace

from envqa.engine.context import Context
from envqa.engine.merged import order_of
from envqa.engine.scopes import within
from envqa.engine.sources.silences import cancelled_for
from envqa.engine.windows import Window
from envqa.engine.world.traces import Trace
from envqa.query.base import Field
from envqa.query.queries import Story
from envqa.query.results import (
    Cause,
    Column,
    Incident,
    Item,
    Result,
    Sample,
    UnknownError,
    end_of,
    gravest,
    listing,
    start_of,
)
from envqa.query.sources import CANCELLED, IncidentKind, Incidents, LogLines, Sightings, Source, Steps
from envqa.records import Note, Outcome, Sighting, Step
from envqa.records.pddl import short_form
from envqa.records.stamps import SECOND
from envqa.records.timeline import Part, Span
from envqa.records.types import Quantity

LEAD_IN, AFTERMATH = 15 * SECOND, 10 * SECOND
_JUST = 30 * SECOND
_STILL_HALTED = 120 * SECOND  # after a step was given up, unless another has begun
_MOST_READ = 200
_BRIEF = 1800 * SECOND  # of a longer time, only the incidents and the steps are told
_RESTLESS = 4  # a flag that changes more often than this tells no story
_A_STOP = 5 * SECOND
_MOVING, _STANDING = 0.05, 0.02  # m/s
_HALTS = frozenset({IncidentKind.EMERGENCY_STOP, IncidentKind.COLLISION, IncidentKind.STUCK, IncidentKind.FAILURE})
_BECAUSE = re.compile(r"\b(because|due to|caused|by|with|into|hit)\b|\(.+\)|stop\w*(?: \w+)?: \w", re.IGNORECASE)
_COLUMNS = (Column(Field.START, "time"), Column("of", "text"), Column(Field.NAME, "text"))


def story(context: Context, query: Story, window: Window) -> Result:
    """The evidence has a record for each row. For a stop, the one part has its reason, if the record gives one."""
    at, parts = query.scope.stamp("at"), tuple[Result, ...]()
    if query.of == "stop":
        halts = _halts(context, window, at)
        stop = halts[0]
        moment = start_of(stop) if isinstance(stop, Incident) else end_of(stop)
        span = replace(window.base, since=moment - LEAD_IN, until=moment + AFTERMATH)
        parts = (listing(Field.REASON, filter(None, [_reason(context, stop)]), evidence=(stop,), matched=len(halts)),)
    elif query.of == "cause" and isinstance(event := window.during, Incident):
        span = replace(window.base, since=event.start - _JUST, until=event.start + SECOND)
        parts = (listing(Field.REASON, [event.reason] * bool(_BECAUSE.search(event.reason)), evidence=(event,)),)
    else:
        span = _span(query, window, at)
    entries = timeline_of(context, window.over(span), query.limit)
    if parts and not parts[0].rows:
        raise UnknownError(Cause.NO_REASON, *(item for _, item in entries), parts=parts)
    rows = tuple((stamp, *_named(stamp, item)) for stamp, item in entries)
    return Result(columns=_COLUMNS, rows=rows, evidence=tuple(item for _, item in entries), parts=parts)


def timeline_of(context: Context, window: Window, limit: int) -> list[tuple[int, Item]]:
    """Records by the time at which they are told. A step comes as it begins, and again as it ends.

    Where there are too many, incidents are kept first, then steps, errors, changes, other lines and sightings.
    """
    span = window.span
    since, until = span.since or 0, span.until

    def read(source: Source) -> list[Item]:
        return list(within(context, source, window).iterate(True, _MOST_READ))

    incidents = [each for each in read(Incidents()) if isinstance(each, Incident)]
    signs = {record for each in incidents for record in each.shown_by}
    earlier = window.over(replace(span, since=None, until=since + 1))
    running = list(within(context, Steps(level="top"), earlier).under_way(since).iterate()) if since else []
    steps = [step for step in dict.fromkeys([*read(Steps(level="any")), *running]) if isinstance(step, Step)]
    tops = [step for step in steps if not step.parent_id]
    ended = [s for s in tops if s.end and s.end > s.start and s.end < (until or s.end + 1) and s not in signs]
    begun = [s for s in tops if s not in signs or (s.outcome is Outcome.FAILED and end_of(s) > s.start)]
    ranks: list[list[tuple[int, Item]]] = [
        [(each.start, each) for each in gravest(incidents[::-1], limit)],
        [*((step.start, step) for step in begun), *((end_of(step), step) for step in ended)],
    ]
    if until and until - since <= _BRIEF:
        notes = {(n.source, n.text): n for n in read(LogLines()) if isinstance(n, Note) and n not in signs}.values()
        seen = {each.type: each for each in read(Sightings()) if isinstance(each, Sighting)}.values()
        ranks += (
            [(note.stamp, note) for note in notes if note.level != "info"],
            [(each.stamp, each) for each in _changes(context, span) if each not in signs],
            [(step.start, step) for step in steps if step.parent_id],
            [(each.stamp, each) for each in seen],
            [(note.stamp, note) for note in notes if note.level == "info"],
        )
    kept = list(islice((entry for rank in ranks for entry in rank), limit))
    return sorted(kept, key=lambda entry: (order_of(context, entry[1])[1], entry[0]))


def _span(query: Story, window: Window, at: int | None) -> Span:
    span, event = window.of_stamps(with_edge=False), window.during
    if at is not None:
        return replace(span, since=at - LEAD_IN, until=at + AFTERMATH)
    if isinstance(event, Incident | Note):
        return replace(window.base, since=start_of(event) - LEAD_IN, until=end_of(event) + AFTERMATH)
    if query.scope.reach and window.after:
        # A robot reacts to a collision while its bumper is still pressed.
        is_a_knock = isinstance(window.after, Incident) and window.after.name == IncidentKind.COLLISION
        since = max(start_of(window.after) + 1, 0 if is_a_knock else end_of(window.after))
        return replace(window.base, since=since, until=end_of(window.after) + _JUST)
    if query.scope.reach and window.before:
        return replace(window.base, since=start_of(window.before) - _JUST, until=start_of(window.before))
    is_an_instant = span.since and span.until and span.until - span.since <= SECOND
    return (
        replace(span, since=(span.since or 0) - LEAD_IN, until=(span.until or 0) + AFTERMATH) if is_an_instant else span
    )


def _named(stamp: int, item: Item) -> tuple[str, str]:
    match item:
        case Incident():
            return "incident", item.name
        case Step():
            return "step" if stamp == item.start else "step_end", short_form(item)
        case Note():
            return "log_line", item.text
        case Sample():
            return "signal", item.signal.name
    return "sighting", getattr(item, "type", "")


def _changes(context: Context, span: Span) -> Iterator[Sample]:
    """Of flags and states, and of the speed as the robot stops or sets off."""
    for lane in context.lanes if len(context.lanes) > 1 else [None]:
        own = context.within(Part((lane.number,))) if lane else context
        for signal in own.signals:
            if signal.kind != "number":
                samples = (held.sample for held in Trace(own.timeline, signal, span).held())
                changes = [new for old, new in pairwise(samples) if _state(new) != _state(old)]
                yield from changes * (len(changes) <= _RESTLESS)
        yield from islice(_starts_and_stops(own, span), 2 * _RESTLESS)


def _state(sample: Sample) -> object:
    """A diagnostic's message may hold a number that keeps changing."""
    return str(sample.value).partition(":")[0] if sample.signal.quantity is Quantity.HEALTH else sample.value


def _starts_and_stops(context: Context, span: Span) -> Iterator[Sample]:
    """Without the brief halts in which a robot turns."""
    speed, is_moving = next((each for each in context.signals if each.quantity is Quantity.SPEED), None), None
    halt: Sample | None = None
    for sample, _, _ in Trace(context.timeline, speed, span, mending=context.glitches).held() if speed else ():
        moves = abs(float(sample.value)) > (_STANDING if is_moving else _MOVING)
        if is_moving is not None and moves != is_moving:
            if moves and not (halt and sample.stamp - halt.stamp < _A_STOP):
                yield from filter(None, (halt, sample))
            halt = None if moves else replace(sample, value=0.0)
        is_moving = moves
    yield from filter(None, [halt])


def _halts(context: Context, window: Window, at: int | None) -> list[Item]:
    """What the robot may have stopped for: the likeliest first. For a time, that may have come a little before."""
    span = window.span if at is None else replace(window.span, since=at, until=at + SECOND)
    is_a_moment = bool(span.since and span.until and span.until - span.since <= _BRIEF)
    wide = window.over(replace(span, since=(span.since or 0) - _STILL_HALTED) if is_a_moment else span)
    found: list[Item] = [*within(context, Incidents(_HALTS), wide).iterate(True, _MOST_READ)]
    found += within(context, Steps(outcomes=CANCELLED, level="top"), wide).iterate(True, 2)
    found.sort(key=lambda item: (-end_of(item), not _reason(context, item)))
    if not is_a_moment and found:
        return found
    since, until = span.since or 0, span.until
    recent = within(context, Steps(level="top"), window.over(replace(span, since=None))).iterate(True, 2)
    steps = [step for step in recent if isinstance(step, Step)]
    ended = next((step for step in steps if step.end and (until is None or step.end < until)), None)
    then = [item for item in found if end_of(item) >= since and (isinstance(item, Incident) or item == ended)]
    if then:
        return sorted(then, key=lambda item: getattr(item, "name", "") != IncidentKind.EMERGENCY_STOP)
    if ended and (ended == steps[0] or end_of(ended) >= since or steps[0].start > since):
        return [ended]
    halts = [each for each in _starts_and_stops(context, span) if not each.value] if is_a_moment else []
    if not halts:
        raise UnknownError(Cause.NO_REASON, *(item for _, item in timeline_of(context, window.over(span), 6)))
    return [halts[-1]]


def _reason(context: Context, stop: Item) -> str:
    """That one thing came before another makes it no cause. These are such by their nature, or by their own words."""
    if isinstance(stop, Incident):
        is_a_cause = stop.name in (IncidentKind.EMERGENCY_STOP, IncidentKind.COLLISION)
        return stop.name if is_a_cause or (stop.name == IncidentKind.STUCK and not stop.reason) else stop.reason
    if isinstance(stop, Step):
        if stop.outcome is Outcome.SUCCEEDED:
            return f"finished {short_form(stop)}"
        return stop.reason or (line.text if (line := cancelled_for(context.of(stop), stop)) else "")
    return ""
