"""Forgotten periods, across which nothing may be added up."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TypeVar

from envqa.engine.context import Context
from envqa.query.results import Sample
from envqa.records import Coverage, Pose
from envqa.records.timeline import Span
from envqa.records.types import Loss

R = TypeVar("R", Pose, Sample)


class Holes:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._of_lanes: dict[int, list[Coverage]] = {}

    def split(self, records: Iterable[R]) -> Iterator[Iterable[R]]:
        """Into the pieces that no forgotten period interrupts. The records are in order, and of one lane."""
        last: R | None = None
        number = 0

        def piece(record: R) -> int:
            nonlocal last, number
            number += last is not None and self._is_between(last, record)
            last = record
            return number

        return (each for _, each in groupby(records, piece))

    def _is_between(self, last: R, record: R) -> bool:
        """One that has records within it took only another episode of the same time."""
        if (lane := self._context.lane_of(record.run)) not in self._of_lanes:
            found = self._context.of(record).timeline.coverage(Span(), ())
            self._of_lanes[lane] = [each for each in found if each.loss is Loss.FORGOTTEN]
        if not (holes := self._of_lanes[lane]):
            return False
        since, until = (bisect_left(holes, each.stamp, key=lambda hole: hole.start) for each in (last, record))
        return any(hole.end <= record.stamp and hole.run in (0, record.run) for hole in holes[since:until])
