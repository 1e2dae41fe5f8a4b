"""Several lanes' records as one selection. Whatever depends on what came before a record is left to its lane."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from itertools import chain, groupby
from typing import Any

from typing_extensions import Self

from envqa.engine.context import Context
from envqa.engine.selection import AnySelection, Selection
from envqa.engine.windows import Window
from envqa.engine.world.positions import Whereabouts
from envqa.query.base import Field
from envqa.query.results import Cause, Item, Result, UnknownError, start_of
from envqa.query.sources import Source
from envqa.records import Outcome
from envqa.records.stamps import has_clock, has_date
from envqa.records.timeline import Span, Total

# One lane may lack a kind of record that another has. The result's gaps tell of that.
ABSENCES = (
    Cause.NO_STEPS,
    Cause.NO_POSES,
    Cause.NO_LOG,
    Cause.NO_SIGHTINGS,
    Cause.NO_SIGNAL,
    Cause.NOT_WATCHED,
    Cause.NOT_RECORDED,
)


def order_of(context: Context, item: Item) -> tuple[int, int, int]:
    """A lane without dates comes, all together, after whatever the memory held when it was begun."""
    if has_date(start := start_of(item)) or not has_clock(start):
        return start, 0, 0
    number = context.lane_of(item.run)
    recency = next((lane.recency for lane in context.lanes if lane.number == number and lane.line), 0)
    return recency or start, number, start


class MergedSelection(Selection[Any, Any]):
    def __init__(self, context: Context, source: Source, window: Window, lanes: dict[int, AnySelection]) -> None:
        super().__init__(context, source, window)
        self._lanes = lanes

    def _of(self, record: Item) -> AnySelection:
        return self._lanes[self.context.lane_of(record.run)]

    def _with(self, change: Callable[[AnySelection], AnySelection]) -> Self:
        part = copy(self)
        part._lanes, part._latest = {lane: change(each) for lane, each in self._lanes.items()}, None
        return part

    def _in_order(self, items: Iterable[Item]) -> tuple[Item, ...]:
        return tuple(sorted(items, key=lambda item: order_of(self.context, item), reverse=True))

    def read(self, newest_first: bool, limit: int | None) -> Iterator[Item]:
        found = (each.iterate(newest_first, limit) for each in self._lanes.values())
        return heapq.merge(*found, key=lambda item: order_of(self.context, item), reverse=newest_first)

    def stretches(self) -> Iterator[Iterable[Item]]:
        if self._held is None:
            stretches = chain.from_iterable(each.stretches() for each in self._lanes.values())
            return (run for stretch in stretches for passes, run in groupby(stretch, self.passes) if passes)
        by_lane = (sorted(stretch, key=lambda item: self.context.lane_of(item.run)) for stretch in super().stretches())
        return (run for stretch in by_lane for _, run in groupby(stretch, self._of))

    def own_value(self, record: Item, field: Field) -> Any:
        return self._of(record).own_value(record, field)

    def value(self, record: Item, field: Field) -> Any:
        return self._of(record).value(record, field)

    def locate(self, record: Item) -> Whereabouts | None:
        return self._of(record).locate(record)

    def places_of(self, record: Item) -> set[str]:
        return self._of(record).places_of(record)

    def length(self, record: Item) -> int | None:
        return self._of(record).length(record)

    def span_of(self, record: Item) -> Span:
        return self._of(record).span_of(record)

    def unchecked(self, record: Item) -> frozenset[str]:
        return self._of(record).unchecked(record)

    def at_place(self, names: frozenset[str]) -> Self:
        return self._with(lambda each: each.at_place(names)) if self._held is None else super().at_place(names)

    def under_way(self, stamp: int) -> Self:
        return self._with(lambda each: each.under_way(stamp)) if self._held is None else super().under_way(stamp)

    def parts(self) -> Iterable[AnySelection]:
        if self.is_whole:
            return self._lanes.values()
        records = list(self.iterate())
        return [each.holding([r for r in records if self._of(r) is each]) for each in self._lanes.values()]

    def count(self) -> int:
        return sum(each.count() for each in self.parts())

    def total(self) -> Total:
        return Total.of([each.total() for each in self.parts()])

    def totals(self, field: Field) -> dict[Any, Total] | None:
        found = defaultdict[Any, list[Total]](list)
        for each in self._lanes.values() if self.is_whole else ():
            if (totals := each.totals(field) if each.latest() else {}) is None:
                return None
            for value, total in totals.items():
                found[value].append(total)
        return {value: Total.of(totals) for value, totals in found.items()} if self.is_whole else None

    def extremes(self, count: int, *, longest: bool) -> list[Item]:
        found = self._in_order(record for each in self.parts() for record in each.extremes(count, longest=longest))
        return heapq.nsmallest(
            count, reversed(found), lambda record: (self.length(record) or 0) * (-1 if longest else 1)
        )

    def tally(self, field: Field) -> dict[Any, int]:
        return sum((Counter(each.tally(field)) for each in self.parts()), Counter())

    def distinct(self, field: Field) -> list[Any]:
        return list(dict.fromkeys(value for each in self.parts() for value in each.distinct(field)))

    def attempts(self) -> Counter[tuple[str, Outcome]]:
        return sum((each.attempts() for each in self.parts()), Counter())

    def require_coverage(self) -> tuple[Item, ...]:
        related, absences = list[Item](), []
        for each in self._lanes.values():
            try:
                related += each.require_coverage()
            except UnknownError as error:
                if error.result.cause not in ABSENCES or error.result.evidence:
                    raise
                absences.append(error)
        if absences and len(absences) == len(self._lanes):
            raise absences[-1]
        return tuple(related)

    def denial(self) -> Result:
        denials = [each.denial() for each in self._lanes.values()]
        return max(reversed(denials), key=lambda denial: (bool(denial.related), bool(denial.evidence)))

    def others(self) -> tuple[Item, ...]:
        return self._in_order(item for each in self._lanes.values() for item in each.others() if self.passes(item))[:3]

    def uncounted(self) -> tuple[Item, ...]:
        if not self.is_whole:
            return super().uncounted()
        return self._in_order(item for each in self._lanes.values() for item in each.uncounted())[:3]

    def unrecorded(self, field: Field) -> Result:
        own = self._of(self.latest()[0])
        return own.holding([record for record in self.cited() if self._of(record) is own]).unrecorded(field)
