"""The outlines of a signal's blocks: their extremes, the times of motion, and the spikes that may be glitches."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from envqa.records.outlines.kinds import Entry, Outline, token
from envqa.records.stamps import END_OF_TIME, SECOND
from envqa.records.types import Quantity, Readings, Signal

AT_REST = 0.03  # m/s or rad/s, which is above the noise of odometry at rest
FLICKER = SECOND  # a number that is back over its threshold within this has only wavered
SPIKE = 0.5  # m/s above what is read on either side
LONGEST_SPIKE = 3 * SECOND  # a disagreement that lasts may as well be the positions' fault, or a slow simulator's
_OF_MOTION = (Quantity.SPEED, Quantity.TURN_RATE, Quantity.COMMANDED_SPEED, Quantity.COMMANDED_TURN_RATE)


def _blocks(blocks: Iterable[Readings]) -> Iterator[Entry]:
    """Each extreme has the stamp of its first reading. A state goes by its token."""
    for block in blocks:
        values: Sequence[Any] = (
            [token(str(each)) for each in block.values] if block.signal.kind == "state" else block.values
        )
        extremes = min(values), max(values)
        stamps = (block.start + block.offsets[values.index(each)] for each in extremes)
        mean = math.nan if block.mean is None else block.mean
        yield block.start, block.run, block.end, *stamps, *extremes, values[0], values[-1], mean


def _motion(blocks: Iterable[Readings]) -> Iterator[Entry]:
    """One that goes on as its block ends has no end here, since that depends on how long the topic was heard."""
    for block in blocks:
        found: list[list[int]] = []
        for at in np.flatnonzero(np.diff(np.abs(block.values) > AT_REST, prepend=False)).tolist():
            stamp = block.start + block.offsets[at]
            if found and found[-1][1] == END_OF_TIME:
                found[-1][1] = stamp
            elif found and stamp - found[-1][1] <= FLICKER:
                found[-1][1] = END_OF_TIME
            else:
                found.append([stamp, END_OF_TIME])
        yield from ((block.start, block.run, since, until) for since, until in found)


def floors(stamps: Sequence[int], sizes: Sequence[float], at: int) -> tuple[float, float]:
    """The least sizes just before that reading, and just after it."""
    first, last = (bisect_right(stamps, stamps[at] + reach) for reach in (-LONGEST_SPIKE, LONGEST_SPIKE))
    return min(sizes[max(first - 1, 0) : at + 1]), min(sizes[at:last])


def spikes(block: Readings) -> Iterator[tuple[int, float, float, float]]:
    """The peaks that stand out, each with its stamp, its size and its floors. Beyond the block may lie anything."""
    times, levels = np.add(block.offsets, block.start), np.abs(block.values)
    lows = np.append(times[levels < levels.max() - SPIKE / 2], block.end)
    may_fall = lows.take(np.searchsorted(lows, times), mode="clip") <= times + LONGEST_SPIKE
    stamps, sizes = times.tolist(), levels.tolist()
    for at in np.flatnonzero(may_fall & (levels > SPIKE)).tolist():
        if (size := sizes[at]) < max(sizes[max(at - 1, 0) : at + 2]):
            continue
        stamp, (before, after) = stamps[at], floors(stamps, sizes, at)
        is_first, is_last = stamp - LONGEST_SPIKE < stamps[0], stamp + LONGEST_SPIKE >= block.end
        if size > SPIKE + max(0 if is_first else before, 0 if is_last else after):
            yield stamp, size, before, after


def _spikes(blocks: Iterable[Readings]) -> Iterator[Entry]:
    """A block has a spike if the `tail` of the one `before` it is below that, or the `head` of the one `after` it."""
    for block in blocks:
        before = after = -math.inf
        for _, size, earlier, later in spikes(block):
            if earlier > (floor := size - SPIKE):
                before = max(before, floor)
            else:
                after = max(after, floor if later > floor else math.inf)
        head = tail = 0.0
        if (length := block.end - block.start) > LONGEST_SPIKE:
            first, last = (bisect_right(block.offsets, each) for each in (LONGEST_SPIKE, length - LONGEST_SPIKE))
            head, tail = (float(np.abs(values).min()) for values in (block.values[:first], block.values[last - 1 :]))
        yield block.start, block.run, block.end, head, tail, before, after


def _spikes_in_brief(entries: Iterable[Entry]) -> Iterator[Entry]:
    """What blocks of the same day tell of each other is settled, and those without a spike are left out."""
    blocks = list(map(tuple, entries))
    for at, (start, run, end, head, tail, before, after) in enumerate(blocks):
        is_first, is_last, has_spike = at == 0, at == len(blocks) - 1, False
        if not is_first:
            _, its_run, _, _, its_tail, *_ = blocks[at - 1]
            has_spike, before = its_tail * (its_run == run) <= before, -math.inf
        if not is_last:
            its_start, its_run, _, its_head, *_ = blocks[at + 1]
            has_spike |= its_head * (its_run == run and its_start < end + SECOND) <= after
            after = -math.inf
        if has_spike or is_first or is_last:
            yield start, run, end, head, tail, before, math.inf if has_spike else after


BLOCKS = Outline("blocks", "start run end least_at greatest_at", "least greatest first last mean", _blocks)
MOTION = Outline("motion", "start run since until", "", _motion)
SPIKES = Outline("spikes", "start run end", "head tail before after", _spikes, _spikes_in_brief)
OF_READINGS = (BLOCKS, MOTION, SPIKES)


def telling_blocks(outline: bytes) -> list[int]:
    """The starts of enough blocks to hold every value. Of those that keep to one, the first does for all."""
    firsts = dict[object, int]()
    for start, _, _, _, _, least, greatest, _, _, _ in BLOCKS.unpacked(outline):
        firsts.setdefault(least if least == greatest else (start,), start)
    return list(firsts.values())


def outlines_of(signal: Signal) -> tuple[Outline[Readings], ...]:
    if signal.kind != "number" or signal.quantity not in _OF_MOTION:
        return (BLOCKS,)
    return OF_READINGS if signal.quantity is Quantity.SPEED else (BLOCKS, MOTION)
