"""The entries of an outline, as an array with a field for each column."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envqa.query.results import Stretch
from envqa.records.outlines.kinds import Outline

Array = NDArray[Any]


@cache
def _type(kind: Outline[Any]) -> np.dtype[Any]:
    return np.dtype([(name, f"<{code}") for name, code in kind.columns])


def entries(kind: Outline[Any], data: bytes) -> Array:
    return np.frombuffer(data, _type(kind))


def series(goes_on: Array) -> tuple[Array, Array]:
    """The first and the last index of each, given whether each entry but the first continues the one before it."""
    breaks = np.flatnonzero(~goes_on)
    return np.concatenate(([0], breaks + 1)), np.concatenate((breaks, [len(goes_on)]))


def distinct(values: Array) -> list[int]:
    """The index of each value's first entry. It is quick where values come in long series."""
    firsts = series(values[1:] == values[:-1])[0][: len(values)]
    found: dict[Any, int] = {}
    for at, value in zip(firsts.tolist(), values[firsts].tolist(), strict=True):
        found.setdefault(value, at)
    return list(found.values())


def joined(starts: Array, ends: Array, within: int) -> tuple[Array, Array]:
    """The union of these stretches, in which a pause of up to `within` is no break."""
    if not len(starts):
        return starts, ends
    order = np.argsort(starts, kind="stable")
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    firsts, lasts = series(starts[1:] - ends[:-1] <= within)
    return starts[firsts], ends[lasts]


def stretches(starts: Array, ends: Array) -> Iterator[Stretch]:
    return zip(starts.tolist(), ends.tolist(), strict=True)
