"""The records of one source within one window.

A source need only say how to `read` its records. Everything else is worked out from them here, and a source
overrides whatever it can get more quickly from the timeline's indexes and totals.
"""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from itertools import groupby, islice
from typing import Any, Generic, TypeVar

from typing_extensions import Self

from envqa.engine.calendar import value_at
from envqa.engine.context import Context
from envqa.engine.windows import Window
from envqa.engine.world.places import Places
from envqa.engine.world.positions import Whereabouts
from envqa.query.base import CALENDAR, Field
from envqa.query.results import Cause, Item, Result, UnknownError, start_of, truth
from envqa.query.sources import DONE, BaseSource
from envqa.records import Outcome
from envqa.records.stamps import has_clock, has_date
from envqa.records.timeline import Span, Total

S = TypeVar("S", bound=BaseSource)
R = TypeVar("R", bound=Item)

MOST_CITED = 20
SAMPLE_CITED = 3
_OVERLAPPING = 6  # records that may be under way together
_OF_ANY_RECORD = {*CALENDAR, Field.START, Field.END, Field.ROBOT, Field.RUN, Field.EPISODE, Field.TASK, Field.PLACE}
_UNRECORDED = {Field.END: Cause.NO_END, Field.PLACE: Cause.NO_PLACE, Field.REASON: Cause.NO_REASON}


class Selection(ABC, Generic[S, R]):
    def __init__(self, context: Context, source: S, window: Window) -> None:
        self.context, self.source, self.window, self.timeline = context, source, window, context.timeline
        self.is_picked = False
        self._tests: tuple[Callable[[R], bool], ...] = ()
        self._held: list[list[R]] | None = None
        self._passed: R | None = None  # the last to end before a moment at which none was under way
        self._latest: list[R] | None = None
        self._asked = frozenset[str]()  # the places that it was narrowed to, by which a record then goes

    @abstractmethod
    def read(self, newest_first: bool, limit: int | None) -> Iterator[R]:
        """In order of time. It may give more than `limit`, and must give all if there is none."""

    @abstractmethod
    def own_value(self, record: R, field: Field) -> Any:
        """Of the fields that depend on the kind of record."""

    @property
    def is_whole(self) -> bool:
        """Whether it is all that `read` gives, so that the timeline's own totals hold for it."""
        return self._held is None and not self._tests

    @property
    def is_tested(self) -> bool:
        return bool(self._tests)

    def parts(self) -> Iterable["AnySelection"]:
        """Each lane's share of the records."""
        return [self]

    def passing(self, test: Callable[[R], bool]) -> Self:
        part = copy(self)
        part._tests, part._latest = (*self._tests, test), None
        return part

    def holding(self, *stretches: list[R]) -> Self:
        part = copy(self)
        part._held, part._tests, part._latest = list(stretches), (), None
        return part

    def iterate(self, newest_first: bool = False, limit: int | None = None) -> Iterator[R]:
        records = self._untested(newest_first, None if self._tests else limit)
        return islice(filter(self.passes, records) if self._tests else records, limit)

    def stretches(self) -> Iterator[Iterable[R]]:
        """Runs of records with none left out between them."""
        for stretch in [self.read(False, None)] if self._held is None else self._held:
            yield from (run for passes, run in groupby(stretch, self.passes) if passes)

    def _untested(self, newest_first: bool, limit: int | None) -> Iterator[R]:
        if self._held is None:
            return self.read(newest_first, limit)
        held = [record for stretch in self._held for record in stretch]
        return reversed(held) if newest_first else iter(held)

    def passes(self, record: R) -> bool:
        return all(test(record) for test in self._tests)

    def latest(self) -> list[R]:
        """The last two, newest first: enough to tell one from several."""
        if self._latest is None:
            self._latest = list(self.iterate(True, 2))
        return self._latest

    def cited(self) -> tuple[R, ...]:
        """As evidence for an answer about them all. Where they are too many to be checked, a sample does as well."""
        if len(latest := self.latest()) < 2:
            return tuple(latest)
        records = list(self.iterate(True, MOST_CITED + 1))[::-1]
        return tuple(records if len(records) <= MOST_CITED else records[-SAMPLE_CITED:])

    def under_way(self, stamp: int) -> Self:
        """Its window ends just after the stamp. Only the latest record may lack an end, as a crash leaves others."""
        ends = ((record, self.value(record, Field.END)) for record in self.recent(stamp) if start_of(record) <= stamp)
        part = self.holding([r for at, (r, end) in enumerate(ends) if (not at if end is None else end > stamp)][::-1])
        part._passed = None if part.latest() else next(iter(self.latest()), None)
        return part

    def recent(self, stamp: int) -> list[R]:
        """The records that may be under way then, newest first."""
        return list(self.iterate(True, _OVERLAPPING))

    def value(self, record: R, field: Field) -> Any:
        """None where it was not recorded."""
        if field not in _OF_ANY_RECORD:
            return self.own_value(record, field) or None
        if field is Field.EPISODE:
            return self.context.episode_of(record) or ((run := self.context.run(record.run)) and run.id) or None
        if field is Field.RUN:
            return ((run := self.context.run(record.run)) and run.id) or None
        if field is Field.ROBOT:
            return self.context.robot_of(record)
        if field is Field.TASK:
            return self.context.task_of(self.context.episode_of(record))
        if field is Field.PLACE:
            own = found.places[0] if (found := self.locate(record)) else None
            named = self._asked and (self._asked.intersection(getattr(record, "args", ())) or self.places_of(record))
            return own if own in (asked := self._asked.intersection(named)) else min(asked, default=own)
        if not has_clock(start := start_of(record)):
            return None
        if field in CALENDAR:
            return value_at(start, field) if has_date(start) else None
        return start if field is Field.START else getattr(record, "end", None)

    def locate(self, record: R) -> Whereabouts | None:
        return Places(self.context).of_moment(self.context.episode_of(record), start_of(record))

    def places_of(self, record: R) -> set[str]:
        """Any of these is where it happened."""
        return set(found.places) if (found := self.locate(record)) else set()

    def at_place(self, names: frozenset[str]) -> Self:
        part = self.passing(lambda record: not names.isdisjoint(self.places_of(record)))
        part._asked = names
        return part

    def length(self, record: R) -> int | None:
        end = self.value(record, Field.END)
        return None if end is None else end - start_of(record)

    def span_of(self, record: R) -> Span:
        start, episode = start_of(record), self.context.episode_of(record)
        return Span(episode=episode or None, since=start, until=start + (self.length(record) or 0) + 1)

    def count(self) -> int:
        return sum(1 for _ in self.iterate())

    def total(self) -> Total:
        lengths = [length for record in self.iterate() if (length := self.length(record)) is not None]
        return Total(len(lengths), len(lengths), sum(lengths))

    def extremes(self, count: int, *, longest: bool) -> list[R]:
        """The earlier comes first in a tie."""
        timed = (record for record in self.iterate() if self.length(record) is not None)
        return sorted(timed, key=lambda record: (self.length(record) or 0) * (-1 if longest else 1))[:count]

    def totals(self, field: Field) -> dict[Any, Total] | None:
        """Of each value, if they can be had without reading the records."""
        return None

    def _of_its_robot(self) -> dict[Any, Total] | None:
        """The totals by robot. The first lane may also hold records of no run, which are of no robot."""
        if not (self.is_whole and self.latest()) or any(lane.robot and not lane.number for lane in self.context.lanes):
            return None
        return {self.value(self.latest()[0], Field.ROBOT): self.total()}

    def tally(self, field: Field) -> dict[Any, int]:
        """In order of each value's first record."""
        if (totals := self.totals(field)) is not None:
            return {value: total.count for value, total in totals.items()}
        return Counter(self.value(record, field) for record in self.iterate())

    def distinct(self, field: Field) -> list[Any]:
        return list(self.tally(field))

    def groups(self, field: Field) -> dict[Any, Self]:
        runs = defaultdict(list)
        for stretch in self.stretches():
            for value, run in groupby(stretch, lambda record: self.value(record, field)):
                runs[value].append(list(run))
        return {value: self.holding(*stretches) for value, stretches in runs.items()}

    def require_coverage(self) -> tuple[Item, ...]:
        """For an empty selection: raises UnknownError unless a record would have been there. Gives what is related."""
        return ()

    def denial(self) -> Result:
        """That there is none, with what that rests on."""
        return truth(False, missing=self.source, related=self.uncounted())

    def others(self) -> tuple[Item, ...]:
        """The latest that match but for their outcome."""
        return ()

    def uncounted(self) -> tuple[Item, ...]:
        """Attempts that a list or a count of deeds leaves out, and should tell of."""
        if self._passed:
            return (self._passed,)
        is_of_deeds = getattr(self.source, "outcomes", None) == DONE or getattr(self.source, "ids", None)
        is_chosen = (self.is_picked or self.window.nearest) and self.latest()
        return self.others() if is_of_deeds and not is_chosen else ()

    def attempts(self) -> Counter[tuple[str, Outcome]]:
        """Of steps, by action and outcome."""
        return Counter((self.value(step, Field.ACTION), self.value(step, Field.OUTCOME)) for step in self.iterate())

    def unchecked(self, record: R) -> frozenset[str]:
        return frozenset()

    def unrecorded(self, field: Field) -> Result:
        """What can be said where no record has the field."""
        records = self.cited()
        is_unclocked = field in (*CALENDAR, Field.START, Field.END) and not has_clock(start_of(records[-1]))
        raise UnknownError(Cause.NO_CLOCK if is_unclocked else _UNRECORDED.get(field, Cause.NOT_RECORDED), *records)


AnySelection = Selection[Any, Any]
