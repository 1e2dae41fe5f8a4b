"""A signal's lowest, highest, mean, first and last value, and its change."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import groupby
from statistics import fmean

from envqa.engine.merged import order_of
from envqa.engine.selection import AnySelection
from envqa.engine.sources.signals import SignalSelection, SignalSpellSelection
from envqa.engine.world.holes import Holes
from envqa.engine.world.traces import empty_readings
from envqa.query.measures import Stat
from envqa.query.queries import Select
from envqa.query.results import Cause, Glitch, Result, Sample, UnknownError, single
from envqa.query.sources import Signals, SignalSpells
from envqa.records.timeline import Span
from envqa.records.types import Quantity, Value

_NOISE = 0.1  # of a signal's whole range: a turn that is smaller does not end a rise or a fall
_BATTERY_NOISE = 2.0  # points of a percentage, by which a gauge wavers under load


def stat(selection: AnySelection, measure: Stat, _: int) -> Result:
    if not selection.latest():
        raise UnknownError(Cause.NOT_RECORDED)
    if measure.of in ("min", "max"):
        best = extremes(selection, 1, highest=measure.of == "max")[0]
        return single(best.signal.name, "reading", float(best.value), evidence=(best,))
    found: Sample = next(selection.iterate(False, 1)) if measure.of == "first" else selection.latest()[0]
    name = found.signal.name
    if len(names := _names_beside(selection, found)) > 1:
        raise UnknownError(Cause.SEVERAL_SIGNALS, unchecked=names)
    if measure.of in ("first", "last"):
        if found.signal.kind == "number":
            return single(name, "reading", found.value, evidence=(found,))
        return single(name, "truth" if found.signal.kind == "flag" else "text", found.value, evidence=(found,))
    if found.signal.kind == "state":
        raise UnknownError(Cause.NOT_A_NUMBER, found)
    if measure.of == "mean":
        return single(name, "reading", _mean(selection), evidence=(found,))
    if measure.of == "change":
        lane = selection.context.lane_of
        first = next(s for s in selection.iterate() if s.signal == found.signal and lane(s.run) == lane(found.run))
        return single(name, "reading", float(found.value) - float(first.value), evidence=(first, found))
    sign = 1 if measure.of == "rise" else -1
    legs = [(a, b) for a, b in _legs(selection) if sign * (float(b.value) - float(a.value)) > 0]
    total = sum(abs(float(b.value) - float(a.value)) for a, b in legs)
    evidence = tuple(sample for leg in legs for sample in leg) or (found,)
    return single(name, "reading", float(total), evidence=evidence, matched=len(legs))


def extremes(selection: AnySelection, count: int, *, highest: bool) -> list[Sample]:
    """The earlier comes first in a tie. A range sensor that sees nothing has no lowest reading."""
    units: dict[str, str] = {}
    empty: dict[object, frozenset[Value]] = {}

    def number(sample: Sample) -> float:
        if isinstance(sample.value, str):
            raise UnknownError(Cause.NOT_A_NUMBER, sample)
        units[sample.signal.name] = sample.signal.unit
        return -sample.value if highest else sample.value

    def is_of_something(sample: Sample) -> bool:
        if highest or sample.signal.quantity is not Quantity.RANGE:
            return True
        if (key := (sample.signal, selection.context.lane_of(sample.run))) not in empty:
            empty[key] = empty_readings(selection.context.of(sample).timeline, sample.signal)
        return sample.value not in empty[key]

    found = heapq.nsmallest(count, filter(is_of_something, _contenders(selection, count, highest)), key=number)
    if not found and empty:
        raise UnknownError(Cause.NOT_RECORDED)
    if len(set(units.values()) - {""}) > 1:
        raise UnknownError(Cause.SEVERAL_SIGNALS, unchecked=frozenset(units))
    return found


def glitches_behind(query: Select, whole: AnySelection, result: Result) -> tuple[Glitch, ...]:
    """Those that would have had a say in the result."""
    if not isinstance(query.source, Signals | SignalSpells):
        return ()
    end = query.pick.end if query.pick else query.measure.of if isinstance(query.measure, Stat) else ""
    if isinstance(query.source, Signals) and (query.scope.at or end in ("first", "last", "change", "min", "lowest")):
        cited = ((s, Span(since=s.stamp, until=s.stamp + 1)) for s in result.evidence if isinstance(s, Sample))
        return tuple(g for s, then in cited for g in whole.context.of(s).glitches.within(s.signal, then))
    parts = (part for part in whole.parts() if isinstance(part, SignalSelection | SignalSpellSelection))
    return tuple(glitch for part in parts for glitch in part.glitches())


def _contenders(selection: AnySelection, count: int, highest: bool) -> Iterable[Sample]:
    """In order. The extremes are among them."""
    if not selection.is_whole:
        return selection.iterate()
    found = (p.contenders(count, highest) if isinstance(p, SignalSelection) else p.iterate() for p in selection.parts())
    return heapq.merge(*found, key=lambda sample: order_of(selection.context, sample))


def _names_beside(selection: AnySelection, sample: Sample) -> frozenset[str]:
    """In its own run, since another may have the same signal under another name."""
    if len(selection.source.names) == 1:
        return frozenset(selection.source.names)
    return frozenset(each.signal.name for each in selection.iterate() if each.run == sample.run)


def _unbroken(selection: AnySelection) -> Iterator[Iterable[Sample]]:
    holes = Holes(selection.context)
    return (piece for stretch in selection.stretches() for piece in holes.split(stretch))


def _legs(selection: AnySelection) -> Iterator[tuple[Sample, Sample]]:
    """From each turning point to the next. What changed between two runs, or in a forgotten period, is left out."""
    for stretch in (stretch for part in selection.parts() for stretch in _unbroken(part)):
        for _, run in groupby(stretch, lambda sample: sample.run):
            samples = list(run)
            values = [float(sample.value) for sample in samples]
            is_battery = samples[0].signal.quantity is Quantity.BATTERY
            noise = _BATTERY_NOISE if is_battery else _NOISE * (max(values) - min(values))
            start = far = way = 0
            for at, value in enumerate(values):
                if way * (value - values[far]) > 0:
                    far = at
                elif abs(value - values[far]) > noise:
                    if way:
                        yield samples[start], samples[far]
                    start, far, way = far, at, 1 if value > values[far] else -1
            yield samples[start], samples[far if way else -1]


def _mean(selection: AnySelection) -> float:
    """Over time. Where readings were chosen one by one, as by their place, each counts until the next."""
    means: list[tuple[float, int]] = []
    for part in selection.parts():
        if isinstance(part, SignalSelection) and part.is_whole:
            means += filter(None, (trace.mean() for trace in part.traces()))
            continue
        for stretch in _unbroken(part):
            previous: dict[object, Sample] = {}
            for sample in stretch:
                if (earlier := previous.get(sample.signal)) and earlier.run == sample.run:
                    means.append((float(earlier.value), sample.stamp - earlier.stamp))
                previous[sample.signal] = sample
    if length := sum(weight for _, weight in means):
        return sum(mean * weight for mean, weight in means) / length
    return fmean(float(sample.value) for sample in selection.iterate())
