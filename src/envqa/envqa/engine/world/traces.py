"""A signal through time. Each value holds until the next, for as long as its topic was being heard."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from envqa.engine.stretches import union, without
from envqa.engine.world.glitches import Glitches
from envqa.query.results import Sample, Spell, Stretch
from envqa.records.outlines.readings import FLICKER
from envqa.records.stamps import END_OF_TIME, SECOND
from envqa.records.timeline import Span, Timeline
from envqa.records.types import MAX_RANGE, Loss, Quantity, Readings, Shows, Signal, Value

LINGER = 2 * SECOND  # a reading holds for so long after its topic was last heard
_SEAM = SECOND  # between two splits of a bag, across which a flag holds
_GONE = (Loss.UNHEARD, Loss.FORGOTTEN, Loss.DROPPED)


class Held(NamedTuple):
    """`since` and `until` are cut to the span."""

    sample: Sample
    since: int
    until: int


def shows_of(signal: Signal) -> list[str]:
    return [Shows.SIGNAL + signal.topic, Shows.SIGNAL]


def empty_readings(timeline: Timeline, signal: Signal) -> frozenset[Value]:
    """What a range sensor reads when nothing is within its reach."""
    if signal.quantity is not Quantity.RANGE:
        return frozenset()
    limits = (each for each in timeline.signals() if each.topic == signal.topic and each.name.endswith(f"/{MAX_RANGE}"))
    return frozenset(value for each in limits for block in timeline.readings(each, Span()) for value in block.values)


def _unsigned(block: Readings) -> Readings:
    numbers = list(map(float, block.values))
    mean = None if block.mean is None or min(numbers) < 0 < max(numbers) else abs(block.mean)
    return replace(block, values=tuple(map(abs, numbers)), mean=mean)


class Trace:
    """Within one lane. It is as recorded, unless it is `mending` glitches."""

    def __init__(
        self, timeline: Timeline, signal: Signal, span: Span, *, size: bool = False, mending: Glitches | None = None
    ) -> None:
        self._timeline, self.signal, self._span, self._size, self._mending = timeline, signal, span, size, mending
        episode = timeline.episode(span.episode) if span.episode else None
        self._since = max(span.since or 0, episode.start if episode else 0)
        self._until = min(span.until or END_OF_TIME, episode.end + 1 if episode and episode.end else END_OF_TIME)
        found = timeline.coverage(Span(since=self._since - LINGER, until=span.until, part=span.part), shows_of(signal))
        heard = union((each.start, each.end + 1) for each in found if each.loss is None and each.shows)
        heard = union([*heard, *((a, b) for (_, a), (b, _) in pairwise(heard) if b - a < _SEAM)])
        self._heard = without(heard, union((each.start, each.end + 1) for each in found if each.loss in _GONE))
        self._starts = [since for since, _ in self._heard]

    def blocks(self, newest_first: bool = False) -> Iterator[Readings]:
        return map(self._as_read, self._timeline.readings(self.signal, self._span, newest_first=newest_first))

    def held(self, newest_first: bool = False) -> Iterator[Held]:
        """The first may have been heard before the span."""
        blocks = self.blocks(newest_first)
        if newest_first:
            following = END_OF_TIME
            for block in blocks:
                yield from self._of(block, following, newest_first=True)
                following = block.start
        elif current := next(blocks, None):
            for block in blocks:
                yield from self._of(current, block.start)
                current = block
            yield from self._of(current, END_OF_TIME)

    def _as_read(self, block: Readings, *, may_glitch: bool = True) -> Readings:
        block = self._mending.mended(block) if self._mending and may_glitch else block
        return _unsigned(block) if self._size and self.signal.kind == "number" else block

    def _area(self, block: Readings, following: int) -> tuple[float, int]:
        """With the time that it is over. Between the kept readings of a number that keeps changing, it moves evenly."""
        is_whole = block.mean is not None and self._since <= block.start and block.end < self._until
        length = (block.end - block.start) * is_whole
        area, held = (block.mean or 0) * length, list(self._of(block, following))
        for at, (sample, since, until) in enumerate(held):
            since = max(since, block.end) if is_whole else since
            is_moving = at + 1 < len(held) and until - since <= LINGER and self.signal.kind == "number"
            value = (float(sample.value) + float(held[at + is_moving].sample.value)) / 2
            area, length = area + value * max(until - since, 0), length + max(until - since, 0)
        return area, length

    def _spells(self, readings: Iterable[Held], holds: Callable[[Value], bool]) -> Iterator[Spell]:
        """Each is shown by its first reading, and by the one that ended it unless the record ends first."""
        first: Sample | None = None
        ended_by: Sample | None = None
        start = end = 0
        wavering = FLICKER * (self.signal.kind == "number")
        for sample, since, until in readings:
            if first and since - end > wavering:
                yield self._spell(start, end, first, ended_by)
                first = None
            if not holds(sample.value):
                ended_by = sample if first and since == end else ended_by
                continue
            first, start = (first, start) if first else (sample, since)
            end, ended_by = until, None
        if first:
            yield self._spell(start, end, first, ended_by)

    def _spell(self, start: int, end: int, first: Sample, ended_by: Sample | None) -> Spell:
        return Spell(name=self.signal.name, start=start, end=end, shown_by=(first, *filter(None, [ended_by])))

    def _indexes(self, block: Readings) -> range:
        """Of the readings within the span, and of the last before it."""
        first = max(bisect_right(block.offsets, self._since - block.start) - 1, 0)
        return range(first, bisect_left(block.offsets, self._until - block.start))

    def _of(self, block: Readings, following: int, *, newest_first: bool = False) -> Iterator[Held]:
        start, offsets = block.start, block.offsets
        last = min(following, max(block.end + 1, self._heard_until(block.end)))
        for at in self._indexes(block)[:: -1 if newest_first else 1]:
            stamp, until = start + offsets[at], start + offsets[at + 1] if at + 1 < len(offsets) else last
            is_lingering = until == last and following > self._since >= until > self._since - LINGER
            if until > self._since or is_lingering:
                since = max(stamp, self._since)
                sample = Sample(signal=self.signal, stamp=stamp, value=block.values[at], run=block.run)
                yield Held(sample, since, max(min(until, self._until), since))

    def _heard_until(self, stamp: int) -> int:
        at = bisect_right(self._starts, stamp) - 1
        stretch: Stretch | None = self._heard[at] if at >= 0 else None
        return stretch[1] if stretch and stamp < stretch[1] else stamp
