"""Parts of a block of readings."""

from bisect import bisect_left
from dataclasses import replace

from envqa.records.types import Readings


def outside(block: Readings, since: int, until: int) -> list[Readings]:
    """What is left without that period. A value that was heard within it is not carried beyond."""
    first, last = (bisect_left(block.offsets, stamp - block.start) for stamp in (since, until))
    before = replace(
        block, end=min(block.end, since - 1), offsets=block.offsets[:first], values=block.values[:first], mean=None
    )
    if last == len(block.offsets):
        is_unchanged = first == last > 0 and block.end >= until  # so its value tells nothing of the period
        after = replace(block, start=until, offsets=(0,), values=block.values[-1:], mean=None) if is_unchanged else None
    else:
        origin = block.offsets[last]
        offsets = tuple(offset - origin for offset in block.offsets[last:])
        after = replace(block, start=block.start + origin, offsets=offsets, values=block.values[last:], mean=None)
    return [part for part in (before, after) if part and part.offsets]
