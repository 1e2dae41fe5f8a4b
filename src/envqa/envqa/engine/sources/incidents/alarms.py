"""Collisions, emergency stops, low batteries and diagnostic errors: what a robot reports, in one way or another."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from envqa.engine.context import Context
from envqa.engine.sources.incidents.names import ALARMS, ALL_CLEAR, RAISED, spaced
from envqa.engine.sources.incidents.signs import joined, lasting, sign
from envqa.engine.world.outlined_traces import OutlinedTrace
from envqa.query.results import Incident, Sample, Spell, end_of
from envqa.query.senses import Category
from envqa.query.sources import DONE, OPEN, UNFINISHED, IncidentKind
from envqa.records import Note
from envqa.records.stamps import SECOND
from envqa.records.timeline import NoteFilter, Span, StepFilter
from envqa.records.types import RECORDER, Quantity, Shows, Signal, Value

LOW_PERCENT = 20
_ONE_EVENT = {
    IncidentKind.COLLISION: 3 * SECOND,
    IncidentKind.EMERGENCY_STOP: 2 * SECOND,
    IncidentKind.LOW_BATTERY: 300 * SECOND,  # its level sags under load, and comes back
}
_FLAPPING = 5 * SECOND
_HEARTBEAT = 30 * SECOND  # a topic whose messages keep coming for so long reports a state, and no events
_OF_A_STATE = re.compile(r"\b(state|status|pressed|active|data)$")


def signals_for(context: Context, kind: IncidentKind) -> list[Signal]:
    """Those that would show one."""
    if kind is IncidentKind.DIAGNOSTIC_ERROR:
        return [each for each in context.signals if each.quantity is Quantity.HEALTH]
    levels = [each for each in context.signals if each.quantity is Quantity.BATTERY]
    named = [each for each in context.signals if ALARMS[kind].names(each.name) and _can_tell(each, kind)]
    return named + levels * (kind is IncidentKind.LOW_BATTERY)


def topics_for(context: Context, kind: IncidentKind) -> set[str]:
    """As they are shown in coverage, with those on which nothing ever came."""
    heard = {shows for shows in context.shown or () if shows.startswith(Shows.SIGNAL)}
    silent = heard - {Shows.SIGNAL + each.topic for each in context.signals}
    named = {shows for shows in silent if kind in ALARMS and ALARMS[kind].names(shows.removeprefix(Shows.SIGNAL))}
    return named | {Shows.SIGNAL + s.topic for s in signals_for(context, kind) if not _only_beats(context, s, kind)}


def actions_for(context: Context, kind: IncidentKind) -> set[str]:
    """A robot file may call the step of an emergency stop's topic just `stop`."""
    if kind is IncidentKind.COLLISION:
        return set(context.actions_of(Category.COLLISION))
    alarm, mapped = ALARMS[kind], [shows for shows in context.shown or () if shows.startswith(Shows.ACTION)]
    heard = context.timeline.coverage(Span(), mapped) if mapped else []
    actions = {each.shows.removeprefix(Shows.ACTION) for each in heard if each.shows and alarm.names(each.source)}
    return {action for action in {*actions, *filter(alarm.names, context.senses)} if not _is_clear(action)}


def alarm_actions(context: Context) -> set[str]:
    """Their steps are recorded as having succeeded, though they achieve nothing."""
    return {action for kind in ALARMS for action in actions_for(context, kind)}


def alarms(context: Context, kind: IncidentKind, span: Span, *, by_reasons: bool) -> Iterator[Incident]:
    measured = [*_signalled(context, kind, span), *_stepped(context, kind, span)]
    told = [*_stated(context, kind, span), *_logged(context, kind, span, is_timed=not measured)]
    if by_reasons:
        where = StepFilter(span=span, outcomes=UNFINISHED, reason_words=ALARMS[kind].stems)
        steps = (step for step in context.timeline.steps(where) if _reports(kind, step.reason))
        told += (replace(sign(kind, step, step.reason), start=end_of(step)) for step in steps)
    return joined([*measured, *told], _ONE_EVENT[kind])


def diagnostic_errors(context: Context, span: Span) -> Iterator[Incident]:
    kind = IncidentKind.DIAGNOSTIC_ERROR
    for signal in signals_for(context, kind):
        spells = context.trace(signal, span).spells(lambda value: str(value).startswith("error"))
        yield from joined((lasting(kind, s, message_of(s), signal.part or signal.name) for s in spells), _FLAPPING)


def message_of(spell: Spell) -> str:
    """A diagnostic's, without its level."""
    first = spell.shown_by[0]
    return str(first.value).partition(":")[2].strip() if isinstance(first, Sample) else ""


def _is_clear(text: str) -> bool:
    return bool(ALL_CLEAR.search(spaced(text)))


@lru_cache(maxsize=1 << 12)
def _reports(kind: IncidentKind, text: str) -> bool:
    """Only its own clause can deny it: "emergency stop pressed, not moving"."""
    clauses = re.split(r"[,;.!(]\s|\s[-(]", text)
    return ALARMS[kind].says(text) and any(ALARMS[kind].says(each) and not _is_clear(each) for each in clauses)


def _is_counter(signal: Signal) -> bool:
    return signal.kind == "number" and spaced(signal.name).endswith(("count", "counter"))


def _only_beats(context: Context, signal: Signal, kind: IncidentKind) -> bool:
    """Its messages never stop coming, and what they say was not read."""
    is_of_messages = signal.name == f"{signal.topic}/count"
    return is_of_messages and not any(_counted(context.trace(signal, Span()), kind))


def _can_tell(signal: Signal, kind: IncidentKind) -> bool:
    """A bumper's message may also say which bumper, or where, and those numbers are no alarm."""
    if signal.kind != "number" or _is_counter(signal):
        return True
    is_own = signal.name == signal.topic or not ALARMS[kind].names(signal.topic)
    return signal.quantity is Quantity.OTHER and (is_own or bool(_OF_A_STATE.search(spaced(signal.name))))


def _signalled(context: Context, kind: IncidentKind, span: Span) -> Iterator[Incident]:
    traces = [context.trace(signal, span) for signal in signals_for(context, kind)]
    for topic in dict.fromkeys(trace.signal.topic for trace in traces):
        own = [trace for trace in traces if trace.signal.topic == topic]
        states = [trace for trace in own if not _is_counter(trace.signal)]
        readings = ((t.signal, held.sample.value) for t in states for held in t.held())
        is_switched = own != states and any(not _is_raised(signal, kind, value) for signal, value in readings)
        counters = [trace for trace in own if trace not in states and not is_switched]
        events = [each for trace in counters for each in _counted(trace, kind)]
        yield from events or (each for trace in states for each in _raised(trace, kind))


def _is_raised(signal: Signal, kind: IncidentKind, value: Value) -> bool:
    if signal.quantity is Quantity.BATTERY:
        return float(value) < LOW_PERCENT
    if signal.quantity is Quantity.HEALTH:
        return str(value).startswith(("warn", "error")) and bool(RAISED.search(spaced(str(value))))
    if not isinstance(value, str):
        return value == int(value) and bool(value) != _is_clear(signal.name)
    is_event = kind is IncidentKind.COLLISION and bool(value) and not ALARMS[kind].unless.search(spaced(value))
    return not _is_clear(value) and (is_event or ALARMS[kind].names(value) or bool(RAISED.search(spaced(value))))


def _raised(trace: OutlinedTrace, kind: IncidentKind) -> Iterator[Incident]:
    signal = trace.signal
    if kind is IncidentKind.COLLISION and signal.kind == "state" and signal.quantity is not Quantity.HEALTH:
        last = None  # a text such as "hit the wall" stays until the next, though the collision is long over
        for sample, _, _ in trace.changes():
            if sample.value != last and _is_raised(signal, kind, sample.value):
                yield sign(kind, sample, str(sample.value), signal.name)
            last = sample.value
        return
    limits = [LOW_PERCENT] if signal.quantity is Quantity.BATTERY else None
    for spell in trace.spells(lambda value: _is_raised(signal, kind, value), limits):
        first = spell.shown_by[0]
        if not (signal.quantity is Quantity.BATTERY and isinstance(first, Sample) and float(first.value) <= 0):
            yield lasting(kind, spell, message_of(spell), signal.name)  # a level that starts at 0 is not measured


def _counted(trace: OutlinedTrace, kind: IncidentKind) -> Iterator[Incident]:
    """A count of messages starts with the first. A robot's own count may start anywhere."""
    signal, rises = trace.signal, []
    last = 0.0 if signal.name == f"{signal.topic}/count" else None
    for sample, _, _ in trace.changes():
        value = float(sample.value)
        if last is not None and (value > last or value == 1 < last):
            rises.append(sign(kind, sample, about=signal.topic))
        last = value
    return (each for each in joined(rises, _ONE_EVENT[kind]) if each.end - each.start < _HEARTBEAT)


def _stated(context: Context, kind: IncidentKind, span: Span) -> Iterator[Incident]:
    """By a mode or a diagnostic with any name."""

    def tells(value: Value) -> bool:
        text = str(value)
        is_a_mode = len(spaced(text).split()) < 4 and ":" not in text and ALARMS[kind].says(text)
        return not text.startswith("ok") and (_reports(kind, text) or (is_a_mode and not _is_clear(text)))

    for signal in context.signals:
        if signal.kind == "state" and not ALARMS[kind].unless.search(spaced(signal.name).replace("monitor", "")):
            for spell in context.trace(signal, span).spells(tells):
                yield lasting(kind, spell, message_of(spell), signal.part or signal.name)


def _stepped(context: Context, kind: IncidentKind, span: Span) -> Iterator[Incident]:
    actions = actions_for(context, kind)
    for step in context.timeline.steps(StepFilter(span=span, actions=actions, outcomes=DONE | OPEN)) if actions else ():
        yield replace(sign(kind, step, step.reason, " ".join(step.args)), is_open=step.end is None)


def _logged(context: Context, kind: IncidentKind, span: Span, *, is_timed: bool) -> Iterator[Incident]:
    """Where nothing better times an emergency stop, it lasts until the line that says that it is over."""
    alarm, first = ALARMS[kind], None
    for note in context.timeline.notes(span, NoteFilter(words=alarm.stems, not_from=[RECORDER])):
        if not alarm.says(note.text) or (kind is IncidentKind.COLLISION and alarm.unless.search(spaced(note.source))):
            continue
        if _is_an_alarm(kind, note):
            yield (last := sign(kind, note, note.text))
            first = first if first and first.run == note.run else last
        elif first and is_timed and kind is IncidentKind.EMERGENCY_STOP and _is_clear(note.text):
            yield from [replace(first, end=note.stamp, shown_by=(note,))] * (first.run == note.run)
            first = None


def _is_an_alarm(kind: IncidentKind, note: Note) -> bool:
    is_a_remark = note.level == "info" and kind is IncidentKind.EMERGENCY_STOP
    return _reports(kind, note.text) and (not is_a_remark or bool(RAISED.search(spaced(note.text))))
