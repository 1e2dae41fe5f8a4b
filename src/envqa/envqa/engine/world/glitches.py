"""Brief spikes in a measured speed that the positions of the same topic contradict, as odometry gives after a blow."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import structs

from envqa.engine.world.entries import entries
from envqa.query.results import Glitch, Sample
from envqa.records.outlines.readings import LONGEST_SPIKE, SPIKE, SPIKES, floors, spikes
from envqa.records.points import is_odometry
from envqa.records.stamps import END_OF_TIME, SECOND
from envqa.records.timeline import Span, Timeline
from envqa.records.types import Quantity, Readings, Shows, Signal

_STRIDE = SECOND // 2  # over which positions give a speed
_BLOCK = 600 * SECOND  # as long as a recorder lets one grow
_FACTOR = 1.5  # times their speed: a real dart, which few poses blur, stays within that and a SPIKE more
_SPARSE, _SPARSE_METRES = SECOND * 5 // 4, 0.2  # poses further apart in both do not tell how fast it went between


class _Mend(NamedTuple):
    glitch: Glitch
    speeds: dict[int, float]  # by the positions, at the stamps of its readings


class Glitches:
    """For one unchanging view of a timeline."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._known: dict[tuple[Signal, int, int], list[_Mend]] = {}
        self._suspects: dict[tuple[Signal, Span], list[int]] = {}

    def mended(self, block: Readings) -> Readings:
        """With the positions' speed in place of each."""
        if not (speeds := {stamp: speed for mend in self._of(block) for stamp, speed in mend.speeds.items()}):
            return block
        values = (speeds.get(block.start + at, value) for at, value in zip(block.offsets, block.values, strict=True))
        return replace(block, values=tuple(values), mean=None)

    def suspects(self, signal: Signal, span: Span) -> list[int]:
        """The starts of the only blocks that may have one."""
        if signal.quantity is Quantity.SPEED and (signal, span) not in self._suspects:
            since, until = span.since and span.since - _BLOCK, span.until and min(span.until + _BLOCK, END_OF_TIME)
            around = structs.replace(span, since=since, until=until)  # since a block without its neighbours is suspect
            blocks = entries(SPIKES, self._timeline.signal_outline(SPIKES, signal, around))
            one, other = blocks[:-1], blocks[1:]
            is_same_run = one["run"] == other["run"]
            before, after = np.zeros((2, len(blocks)))
            before[1:] = one["tail"] * is_same_run
            after[:-1] = other["head"] * (is_same_run & (other["start"] < one["end"] + SECOND))
            is_suspect = (before <= blocks["before"]) | (after <= blocks["after"])
            is_suspect &= blocks["start"] < (span.until or END_OF_TIME)
            is_suspect[: max(int(np.searchsorted(blocks["start"], span.since or 0, "right")) - 1, 0)] = False
            self._suspects[signal, span] = blocks["start"][is_suspect].tolist()
        return self._suspects.get((signal, span), [])

    def within(self, signal: Signal, span: Span) -> list[Glitch]:
        if not (suspects := self.suspects(signal, span)):
            return []
        blocks = self._timeline.within(span.part).blocks(signal, suspects)
        episode = self._timeline.episode(span.episode) if span.episode else None
        since = max(span.since or 0, episode.start if episode else 0)
        until = min(span.until or END_OF_TIME, episode.end + 1 if episode and episode.end else END_OF_TIME)
        found = (mend.glitch for block in blocks for mend in self._of(block))
        return list({each.start: each for each in found if since < each.end and each.start < until}.values())

    def _of(self, block: Readings) -> list[_Mend]:
        if block.signal.quantity is not Quantity.SPEED:
            return []
        if (key := (block.signal, block.run, block.start)) not in self._known:
            self._known[key] = list(filter(None, (self._judged(block, stamp) for stamp, *_ in spikes(block))))
        return self._known[key]

    def _judged(self, block: Readings, stamp: int) -> _Mend | None:
        own, signal = self._timeline.within(self._timeline.part_of(block.run)), block.signal
        around = Span(since=max(stamp - LONGEST_SPIKE - SECOND, 0), until=stamp + LONGEST_SPIKE + SECOND)
        blocks = list(own.readings(signal, around))
        read = {b.start + at: float(value) for b in blocks for at, value in zip(b.offsets, b.values, strict=True)}
        if not _stands_out(read, stamp, blocks[-1].end):  # it only seemed to, at the edge of its block
            return None
        heard = (each for each in own.coverage(around, [Shows.POSES]) if each.source == signal.topic)
        if not any(each.loss is None and each.start <= stamp <= each.end - _STRIDE for each in heard):
            return None
        way = _Way(own, signal.topic, around)
        fastest = max(way.speed(stamp + quarters * SECOND // 4) for quarters in range(-4, 5))
        if abs(read[stamp]) <= SPIKE + _FACTOR * fastest or not way.is_known:
            return None
        stamps = [*read, blocks[-1].end + 1]
        sound = [
            at
            for at, (since, until) in enumerate(pairwise(stamps))
            if until - since > LONGEST_SPIKE or abs(read[since]) <= 1.1 * way.speed(since) + 0.05
        ]
        cut = bisect_left(sound, stamps.index(stamp))
        first, after = [-1, *sound][cut] + 1, [*sound, len(read)][cut]
        start, end = stamps[first], stamps[after]
        if not start <= stamp < end <= start + LONGEST_SPIKE:
            return None
        speeds = {each: math.copysign(round(way.speed(each), 2), read[each]) for each in stamps[first:after]}
        worst = max(speeds, key=lambda each: abs(read[each]))
        peak = Sample(signal=signal, stamp=worst, value=read[worst], run=block.run)
        return _Mend(Glitch(peak=peak, start=start, end=end, speed=abs(speeds[worst])), speeds)


def _stands_out(read: dict[int, float], stamp: int, end: int) -> bool:
    stamps = list(read)
    before, after = floors(stamps, list(map(abs, read.values())), stamps.index(stamp))
    known = before * (stamps[0] <= stamp - LONGEST_SPIKE), after * (stamp + LONGEST_SPIKE < end)
    return abs(read[stamp]) > SPIKE + max(known)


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
