"""Brief spikes in a measured speed that the positions of the same topic contradict, as odometry gives after a blow."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from envqa.query.results import Glitch, Sample
from envqa.records.points import is_odometry
from envqa.records.stamps import END_OF_TIME, SECOND
from envqa.records.timeline import Span, Timeline
from envqa.records.types import Quantity, Readings, Shows, Signal

_LONGEST = 3 * SECOND  # a disagreement that lasts may as well be the positions' fault, or a slow simulator's
_STRIDE = SECOND // 2  # over which positions give a speed
_MARGIN, _FACTOR = 0.5, 1.5  # m/s, and times their speed: a real dart, which few poses blur, stays within these
_SPARSE, _SPARSE_METRES = SECOND * 5 // 4, 0.2  # poses further apart in both do not tell how fast it went between


class _Mend(NamedTuple):
    glitch: Glitch
    speeds: dict[int, float]  # by the positions, at the stamps of its readings


class Glitches:
    """For one unchanging view of a timeline."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._known: dict[tuple[Signal, int, int], list[_Mend]] = {}

    def mended(self, block: Readings) -> Readings:
        """With the positions' speed in place of each."""
        if not (speeds := {stamp: speed for mend in self._of(block) for stamp, speed in mend.speeds.items()}):
            return block
        values = (speeds.get(block.start + at, value) for at, value in zip(block.offsets, block.values, strict=True))
        return replace(block, values=tuple(values), mean=None)

    def within(self, signal: Signal, span: Span) -> list[Glitch]:
        blocks = self._timeline.readings(signal, span) if signal.quantity is Quantity.SPEED else ()
        episode = self._timeline.episode(span.episode) if span.episode else None
        since = max(span.since or 0, episode.start if episode else 0)
        until = min(span.until or END_OF_TIME, episode.end + 1 if episode and episode.end else END_OF_TIME)
        found = (mend.glitch for block in blocks for mend in self._of(block))
        return list({each.start: each for each in found if since < each.end and each.start < until}.values())

    def _of(self, block: Readings) -> list[_Mend]:
        if block.signal.quantity is not Quantity.SPEED:
            return []
        if (key := (block.signal, block.run, block.start)) not in self._known:
            self._known[key] = list(filter(None, (self._judged(block, stamp) for stamp in _spikes(block))))
        return self._known[key]

    def _judged(self, block: Readings, stamp: int) -> _Mend | None:
        own, signal = self._timeline.within(self._timeline.part_of(block.run)), block.signal
        around = Span(since=max(stamp - _LONGEST - SECOND, 0), until=stamp + _LONGEST + SECOND)
        heard = (each for each in own.coverage(around, [Shows.POSES]) if each.source == signal.topic)
        if not any(each.loss is None and each.start <= stamp <= each.end - _STRIDE for each in heard):
            return None
        way, blocks = _Way(own, signal.topic, around), list(own.readings(signal, around))
        read = {b.start + at: float(value) for b in blocks for at, value in zip(b.offsets, b.values, strict=True)}
        fastest = max(way.speed(stamp + quarters * SECOND // 4) for quarters in range(-4, 5))
        if abs(read[stamp]) <= _MARGIN + _FACTOR * fastest or not way.is_known:
            return None
        stamps = [*read, blocks[-1].end + 1]
        sound = [
            at
            for at, (since, until) in enumerate(pairwise(stamps))
            if until - since > _LONGEST or abs(read[since]) <= 1.1 * way.speed(since) + 0.05
        ]
        cut = bisect_left(sound, stamps.index(stamp))
        first, after = [-1, *sound][cut] + 1, [*sound, len(read)][cut]
        start, end = stamps[first], stamps[after]
        if not start <= stamp < end <= start + _LONGEST:
            return None
        speeds = {each: math.copysign(round(way.speed(each), 2), read[each]) for each in stamps[first:after]}
        worst = max(speeds, key=lambda each: abs(read[each]))
        peak = Sample(signal=signal, stamp=worst, value=read[worst], run=block.run)
        return _Mend(Glitch(peak=peak, start=start, end=end, speed=abs(speeds[worst])), speeds)


def _spikes(block: Readings) -> Iterator[int]:
    """The peaks that are worth a look at the poses. What lies beyond the block may be anything."""
    offsets, sizes = block.offsets, [abs(float(value)) for value in block.values]
    for at, (offset, size) in enumerate(zip(offsets, sizes, strict=True)):
        if size <= _MARGIN or size < max(sizes[max(at - 1, 0) : at + 2]):
            continue
        first, last = bisect_right(offsets, offset - _LONGEST) - 1, bisect_right(offsets, offset + _LONGEST)
        before = min(sizes[first : at + 1]) if first >= 0 else 0
        after = min(sizes[at:last]) if block.start + offset + _LONGEST < block.end else 0
        if size > _MARGIN + max(before, after):
            yield block.start + offset


class _Way:
    """The metres driven by each moment. A robot that stands has no poses, and a jump is no part of its way."""

    def __init__(self, timeline: Timeline, topic: str, span: Span) -> None:
        every = list(timeline.poses(span))
        poses = [pose for pose in every if pose.source == topic]
        self._stamps, self._metres = [pose.stamp for pose in poses], [0.0]
        # A topic's poses are not stored while another's stand for them.
        self.is_known = not any(p.source != topic and (not poses or is_odometry(p.frame_id)) for p in every)
        for a, b in pairwise(poses):
            metres = 0 if b.jumped else math.dist((a.x, a.y, a.z), (b.x, b.y, b.z))
            self._metres.append(self._metres[-1] + metres)
            self.is_known &= b.stamp - a.stamp <= _SPARSE or metres <= _SPARSE_METRES

    def speed(self, stamp: int) -> float:
        return (self._at(stamp + _STRIDE // 2) - self._at(stamp - _STRIDE // 2)) * SECOND / _STRIDE

    def _at(self, stamp: int) -> float:
        at = bisect_right(self._stamps, stamp)
        if at in (0, len(self._stamps)):
            return self._metres[max(at - 1, 0)]
        (since, until), (before, after) = self._stamps[at - 1 : at + 1], self._metres[at - 1 : at + 1]
        return before + (after - before) * (stamp - since) / (until - since)
