"""Signals' readings, and the stretches of time in which they met a condition."""

import heapq
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, TypeVar

import numpy as np
from msgspec.structs import replace
from typing_extensions import Self

from envqa.engine.calendar import totals_of
from envqa.engine.selection import MOST_CITED, SAMPLE_CITED, AnySelection, Selection
from envqa.engine.stretches import clipped, union
from envqa.engine.windows import midnights
from envqa.engine.world.entries import Array, joined
from envqa.engine.world.outlined_traces import OutlinedTrace
from envqa.engine.world.traces import LINGER, Held, Trace, empty_readings
from envqa.query.base import Field
from envqa.query.results import Cause, Glitch, Item, Sample, Spell, Stretch, UnknownError, end_of, start_of
from envqa.query.sources import Signals, SignalSpells, Steps, Visits
from envqa.records import Step
from envqa.records.outlines.readings import AT_REST, MOTION, outlines_of
from envqa.records.stamps import END_OF_TIME, SECOND
from envqa.records.timeline import Span, Total
from envqa.records.types import Signal, Value

S = TypeVar("S", Signals, SignalSpells)
R = TypeVar("R", Sample, Spell)

_BRAKING = 3 * SECOND // 2  # a number takes about so long to follow what has just begun, as speed does a stop


class _OfSignals(Selection[S, R]):
    def _others(self) -> AnySelection | None:
        from envqa.engine.scopes import within  # which lists every selection, this one too

        other, window = self.source.whenever, self.window
        span = window.of_stamps(with_edge=True)
        span = replace(span, since=None) if isinstance(other, Steps) else span  # a step is not cut to its scope
        return within(self.context, other, window.over(span)) if other else None

    def _spans(self, span: Span) -> list[Span]:
        if (others := self._others()) is None:
            return [span]
        lasting = ((start_of(r), max(end_of(r), start_of(r) + 1), r) for r in others.iterate())
        times = union((s, END_OF_TIME if isinstance(r, Step) and r.end is None else u) for s, u, r in lasting)
        times = clipped(times, span.since or 0, span.until or END_OF_TIME)
        return [replace(span, since=since, until=until) for since, until in times]

    def _traces(self, span: Span) -> list[OutlinedTrace]:
        return [self.context.trace(signal, span, size=self.source.size, mended=True) for signal in self._signals]

    @property
    def _signals(self) -> list[Signal]:
        return [signal for signal in self.context.signals if signal.name in self.source.names]

    def glitches(self) -> list[Glitch]:
        return [
            g for signal in self._signals for span in self.spans for g in self.context.glitches.within(signal, span)
        ]

    @cached_property
    def spans(self) -> list[Span]:
        return self._spans(self.window.of_stamps(with_edge=isinstance(self.source, Signals)))

    def traces(self) -> list[OutlinedTrace]:
        return [trace for span in self.spans for trace in self._traces(span)]

    def require_coverage(self) -> tuple[Item, ...]:
        if not self._traces(self.window.span):
            raise UnknownError(Cause.NO_SIGNAL, unchecked=self.source.names)
        if not self.spans and (others := self._others()):
            others.require_coverage()
            raise UnknownError(Cause.NEVER_HAPPENED, missing=self.source.whenever)
        if not any(any(trace.held()) for trace in self.traces()):
            raise UnknownError(Cause.NOT_RECORDED)
        return ()


class SignalSelection(_OfSignals[Signals, Sample]):
    """A reading that still held as the window began counts from then."""

    def read(self, newest_first: bool, limit: int | None) -> Iterator[Sample]:
        spans = reversed(self.spans) if newest_first else self.spans
        return (sample for span in spans for sample in self._within(span, newest_first))

    def _within(self, span: Span, newest_first: bool) -> Iterator[Sample]:
        def samples(trace: Trace) -> Iterator[Sample]:
            held = map(_from_its_start, trace.held(newest_first))
            if trace.signal.kind == "number":
                return held
            alike = groupby(held, lambda sample: (sample.run, sample.value))  # each stored block repeats the state
            return (min(samples, key=start_of) for _, samples in alike)

        return heapq.merge(*map(samples, self._traces(span)), key=lambda sample: sample.stamp, reverse=newest_first)

    def contenders(self, count: int, highest: bool) -> Iterable[Sample]:
        """In order. The `count` highest or lowest are among them."""
        if not self.is_whole or any(signal.kind != "number" for signal in self._signals):
            return self.iterate()
        found = (held for trace in self.traces() for held in trace.contenders(count, highest=highest))
        return sorted(map(_from_its_start, found), key=start_of)

    def between(self, since: int, until: int | None) -> Self:
        return type(self)(self.context, self.source, self.window.narrowed(since=since, until=until))

    def stretches(self) -> Iterator[Iterable[Sample]]:
        return (self._within(span, False) for span in self.spans) if self.is_whole else super().stretches()

    def groups(self, field: Field) -> dict[Any, Self]:
        """Whole where they can be, so that their means are exact."""
        if not self.is_whole or field not in (Field.NAME, Field.DAY) or not self.latest():
            return super().groups(field)
        kind, context, source, window = type(self), self.context, self.source, self.window
        if field is Field.NAME:
            parts = [kind(context, replace(source, names=frozenset({name})), window) for name in sorted(source.names)]
        else:
            edges = midnights(next(self.iterate()).stamp, self.latest()[0].stamp)
            parts = [self.between(since, until) for since, until in pairwise(edges)]
        return {self.value(part.latest()[0], field): part for part in parts if part.latest()}

    def under_way(self, stamp: int) -> Self:
        return self.between(stamp, None)

    def value(self, record: Sample, field: Field) -> Any:
        return record.value if field is Field.VALUE else super().value(record, field)

    def own_value(self, record: Sample, field: Field) -> Any:
        return record.signal.name


class SignalSpellSelection(_OfSignals[SignalSpells, Spell]):
    def read(self, newest_first: bool, limit: int | None) -> Iterator[Spell]:
        if limit and self._times is not None and limit < len(self._times[0]):  # only their own time need be read
            starts, ends = self._times
            if newest_first:
                window = self.window.narrowed(since=int(starts[-limit]) - LINGER)
            else:
                window = self.window.narrowed(until=int(ends[:limit].max()) + LINGER)
            spells = self._within(window.of_stamps(with_edge=False))
        else:
            spells = self._spells
        return reversed(spells) if newest_first else iter(spells)

    @cached_property
    def _times(self) -> tuple[Array, Array] | None:
        """The starts and the ends of all that it reads, if those are the times of motion, which have an outline."""
        source = self.source
        is_of_motion = replace(source, together=None) == SignalSpells(source.names, above=AT_REST, size=True)
        is_one_series = source.together == "any" or (source.together is None and len(self._signals) == 1)
        if not (
            is_of_motion and is_one_series and self._signals and all(MOTION in outlines_of(s) for s in self._signals)
        ):
            return None
        starts, ends = zip(*(trace.motion() for trace in self.traces()), strict=True)
        return joined(np.concatenate(starts), np.concatenate(ends), 0)

    def count(self) -> int:
        return self.total().count

    def total(self) -> Total:
        if not self.is_whole or self._times is None:
            return super().total()
        starts, ends = self._times
        return Total(len(starts), len(starts), int((ends - starts).sum()))

    def totals(self, field: Field) -> dict[Any, Total] | None:
        return totals_of(*self._times, field) if self.is_whole and self._times else None

    def cited(self) -> tuple[Spell, ...]:
        is_many = self.is_whole and self.count() > MOST_CITED
        return tuple(self.iterate(True, SAMPLE_CITED))[::-1] if is_many else super().cited()

    @cached_property
    def _spells(self) -> list[Spell]:
        return [spell for span in self.spans for spell in self._within(span)]

    def _within(self, span: Span) -> list[Spell]:
        traces, source = self._traces(span), self.source
        spells = sorted((spell for trace in traces for spell in self._of(trace)), key=start_of)
        if source.together == "any":
            spells = _joined(spells)
        elif source.together == "all":
            failing = (spell for trace in traces for spell in self._of(trace, holds=False))
            spells = _apart_from(_joined(spells), _joined(sorted(failing, key=start_of)))
        if source.whenever and source.values is None and not isinstance(source.whenever, Visits):
            over = (span.since or 0) + _BRAKING
            spells = [s for s in spells if s.start > (span.since or 0) or s.end > over or len(s.shown_by) < 2]
        return spells

    def glitches(self) -> list[Glitch]:
        """Those that would have crossed its threshold."""
        limits = [abs(limit) for limit in (self.source.above, self.source.below) if limit is not None]
        return [g for g in super().glitches() if any(g.speed <= limit < abs(float(g.peak.value)) for limit in limits)]

    def _empty(self, trace: Trace) -> frozenset[Value]:
        """Nothing is near a range sensor that sees nothing, however short its reach."""
        return frozenset() if self.source.below is None else empty_readings(self.timeline, trace.signal)

    def _of(self, trace: OutlinedTrace, *, holds: bool = True) -> Iterator[Spell]:
        source, empty = self.source, self._empty(trace)
        named = (source.above, source.below, *(source.values or ()), *empty)
        limits = [each for each in named if isinstance(each, int | float)]
        return trace.spells(lambda value: (value not in empty and self._holds(value)) == holds, limits)

    def _holds(self, value: Value) -> bool:
        source = self.source
        if source.values is None and source.above is None and source.below is None:
            return True
        if isinstance(value, str):
            spellings = (value.casefold(), value.casefold().partition(":")[0])
            return any(isinstance(each, str) and each.casefold() in spellings for each in source.values or ())
        if source.values is not None:
            return value in source.values
        return (source.above is None or value > source.above) and (source.below is None or value < source.below)

    def under_way(self, stamp: int) -> Self:
        """Whole, not cut at the moment."""
        uncut = type(self)(self.context, self.source, self.window.over(replace(self.window.span, until=None)))
        part = type(self)(self.context, self.source, self.window.narrowed(since=stamp))
        begun = [spell for spell in uncut.iterate() if spell.start <= stamp]
        return part.holding([spell for spell in begun if stamp < spell.end + LINGER * (len(spell.shown_by) < 2)])

    def value(self, record: Spell, field: Field) -> Any:
        """One that the record or the scope cuts short has a length, but no end."""
        return None if field is Field.END and len(record.shown_by) < 2 else super().value(record, field)

    def length(self, record: Spell) -> int:
        return record.end - record.start

    def own_value(self, record: Spell, field: Field) -> Any:
        return record.name

    def require_coverage(self) -> tuple[Item, ...]:
        """Gives the reading that came nearest."""
        super().require_coverage()
        lasts = (next(trace.held(newest_first=True), None) for trace in self.traces())
        source, samples = self.source, [held.sample for held in lasts if held]
        states = [sample for sample in samples if isinstance(sample.value, str)]
        is_of_states = any(isinstance(value, str) for value in source.values or ())
        if len(states) == (0 if is_of_states else len(samples)):  # it would be "no" whatever the readings
            raise UnknownError(Cause.NOT_RECORDED if is_of_states else Cause.NOT_A_NUMBER, samples[-1])
        if source.values or states or (source.above is None) == (source.below is None):
            return (max(samples, key=start_of),)
        samples = [
            held.sample
            for trace in self.traces()
            for empty in [self._empty(trace)]
            for held in (
                trace.contenders(1, highest=source.below is None) if trace.signal.kind == "number" else trace.held()
            )
            if held.sample.value not in empty
        ]
        nearest = (min if source.above is None else max)(samples, key=lambda sample: float(sample.value), default=None)
        return (nearest,) if nearest else ()


def _from_its_start(held: Held) -> Sample:
    return held.sample if held.sample.stamp == held.since else replace(held.sample, stamp=held.since)


def _joined(spells: list[Spell]) -> list[Spell]:
    joined: list[Spell] = []
    for spell in spells:
        if not joined or spell.start > joined[-1].end:
            joined.append(spell)
        elif spell.end > joined[-1].end:
            joined[-1] = replace(joined[-1], end=spell.end, shown_by=(joined[-1].shown_by[0], *spell.shown_by[1:]))
    return joined


def _apart_from(spells: list[Spell], holes: list[Spell]) -> list[Spell]:
    """Each is in order. A piece begins with the reading that ended a hole, and ends with one that began the next."""
    pieces, at = [], 0
    for spell in spells:
        left: Stretch = spell.start, spell.end
        first = spell.shown_by[0]
        while at < len(holes) and holes[at].end <= spell.start:
            at += 1
        for hole in (holes[each] for each in range(at, len(holes))):
            if hole.start >= spell.end:
                break
            pieces.append(replace(spell, start=left[0], end=hole.start, shown_by=(first, hole.shown_by[0])))
            left, first = (hole.end, spell.end), hole.shown_by[-1]
        pieces.append(replace(spell, start=left[0], shown_by=(first, *spell.shown_by[1:])))
    return [piece for piece in pieces if piece.start < piece.end]
