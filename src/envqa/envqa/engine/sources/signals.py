"""Signals' readings, and the stretches of time in which they met a condition."""

import heapq
from collections.abc import Iterator
from typing import Any, Self

from msgspec.structs import replace

from envqa.engine.context import Context
from envqa.engine.selection import Selection
from envqa.engine.windows import Window
from envqa.engine.world.traces import Trace
from envqa.query.base import Field
from envqa.query.results import Cause, Item, Sample, Spell, UnknownError
from envqa.query.sources import Signals, SignalSpells
from envqa.records.timeline import Span
from envqa.records.types import Value


def traces(context: Context, names: frozenset[str], span: Span) -> list[Trace]:
    return [Trace(context.timeline, signal, span) for signal in context.signals if signal.name in names]


def _require(context: Context, names: frozenset[str], window: Window) -> tuple[Item, ...]:
    found = traces(context, names, window.of_stamps(with_edge=True))
    if not found:
        raise UnknownError(Cause.NO_SIGNAL, unchecked=names)
    if not any(any(trace.held()) for trace in found):
        raise UnknownError(Cause.NOT_RECORDED)
    return ()


class SignalSelection(Selection[Signals, Sample]):
    """A reading that still held as the window began counts from then."""

    def traces(self) -> list[Trace]:
        return traces(self.context, self.source.names, self.window.of_stamps(with_edge=True))

    def read(self, newest_first: bool, limit: int | None) -> Iterator[Sample]:
        def samples(trace: Trace) -> Iterator[Sample]:
            return (s if s.stamp == since else replace(s, stamp=since) for s, since, _ in trace.held(newest_first))

        return heapq.merge(*map(samples, self.traces()), key=lambda sample: sample.stamp, reverse=newest_first)

    def under_way(self, stamp: int) -> Self:
        return type(self)(self.context, self.source, self.window.narrowed(since=stamp))

    def value(self, record: Sample, field: Field) -> Any:
        return record.value if field is Field.VALUE else super().value(record, field)

    def own_value(self, record: Sample, field: Field) -> Any:
        return record.signal.name

    def require_coverage(self) -> tuple[Item, ...]:
        return _require(self.context, self.source.names, self.window)


class SignalSpellSelection(Selection[SignalSpells, Spell]):
    def read(self, newest_first: bool, limit: int | None) -> Iterator[Spell]:
        found = traces(self.context, self.source.names, self.window.of_stamps(with_edge=False))
        spells = sorted(
            (spell for trace in found for spell in trace.spells(self._holds)), key=lambda spell: spell.start
        )
        return reversed(spells) if newest_first else iter(spells)

    def _holds(self, value: Value) -> bool:
        source = self.source
        if isinstance(value, str):
            spellings = (value.casefold(), value.casefold().partition(":")[0])
            return any(isinstance(each, str) and each.casefold() in spellings for each in source.values or ())
        number = abs(value) if source.size else value
        if source.values is not None:
            return number in source.values
        return (source.above is None or number > source.above) and (source.below is None or number < source.below)

    def under_way(self, stamp: int) -> Self:
        """Whole, not cut at the moment."""
        uncut = type(self)(self.context, self.source, self.window.over(replace(self.window.span, until=None)))
        part = self.holding([spell for spell in uncut.iterate() if spell.start <= stamp < spell.end])
        part.window = self.window.narrowed(since=stamp)
        return part

    def own_value(self, record: Spell, field: Field) -> Any:
        return record.name

    def require_coverage(self) -> tuple[Item, ...]:
        return _require(self.context, self.source.names, self.window)
