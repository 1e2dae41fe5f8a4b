"""Totals by the local day, hour and so on, from a timeline that knows only stamps."""

import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any, TypeVar

import numpy as np
from msgspec.structs import replace

from envqa.engine.windows import midnights
from envqa.engine.world.entries import Array
from envqa.query.base import Field
from envqa.query.scope import Weekday
from envqa.records.stamps import SECOND, has_date
from envqa.records.timeline import Slots, StepFilter, TaskFilter, Timeline, Total

Filter = TypeVar("Filter", StepFilter, TaskFilter)

_HOUR, _DAY = 3600, 86400
_EPOCH = datetime(1970, 1, 1)
_WEEKDAYS = list(Weekday)
_VALUES: dict[Field, Callable[[datetime], Any]] = {
    Field.HOUR: lambda moment: moment.hour,
    Field.DAY: lambda moment: moment.date().isoformat(),
    Field.WEEKDAY: lambda moment: _WEEKDAYS[moment.weekday()],
    Field.WEEK: lambda moment: (moment.date() - timedelta(moment.weekday())).isoformat(),
    Field.MONTH: lambda moment: f"{moment:%Y-%m}",
}


def value_at(stamp: int, field: Field) -> Any:
    return _VALUES[field](datetime.fromtimestamp(stamp // SECOND))


def totals_by(timeline: Timeline, where: Filter, field: Field, first: int, last: int) -> dict[Any, Total]:
    """In order of each value's first record. Both stamps have a date, and all the records lie between them."""
    width, cycle = (_HOUR, {"cycle": 24}) if field is Field.HOUR else (_DAY, {})
    found, value = defaultdict[Any, list[Total]](list), _VALUES[field]
    for since, until, offset in _offsets(first // SECOND, last // SECOND):
        span = replace(
            where.span,
            since=where.span.since if since is None else since * SECOND,
            until=where.span.until if until is None else until * SECOND,
        )
        slots = Slots(width * SECOND, offset * SECOND, **cycle)
        for slot, total in timeline.totals_by_slot(replace(where, span=span), slots).items():
            found[value(_EPOCH + timedelta(0, slot * width))].append(total)
    return {key: Total.of(totals) if totals[1:] else totals[0] for key, totals in found.items()}


def totals_of(starts: Array, ends: Array, field: Field) -> dict[Any, Total] | None:
    """Of stretches in order, each by the day on which it began. None for another field, or without dates."""
    if field not in _VALUES or field is Field.HOUR or not (len(starts) and has_date(int(starts[0]))):
        return None
    days, found = midnights(int(starts.min()), int(starts.max())), defaultdict[Any, list[Total]](list)
    which, lengths = np.searchsorted(days, starts, "right") - 1, np.zeros(len(days), np.int64)
    np.add.at(lengths, which, ends - starts)
    for day, count, length in zip(days, np.bincount(which).tolist(), lengths.tolist(), strict=False):
        if count:
            found[value_at(day, field)].append(Total(count, count, length))
    return {key: Total.of(totals) for key, totals in found.items()}


def _offsets(first: int, last: int) -> Iterator[tuple[int | None, int | None, int]]:
    """The stretches in which the clocks are not changed, each with its distance from UTC. All are in seconds."""
    since, offset = None, _offset_at(first)
    for day in range(first, last, _DAY):
        if (later := _offset_at(end := min(day + _DAY, last))) != offset:
            change = day + bisect_left(range(day, end), True, key=lambda second: _offset_at(second) == later)
            yield since, change, offset
            since, offset = change, later
    yield since, None, offset


def _offset_at(second: int) -> int:
    return time.localtime(second).tm_gmtoff
