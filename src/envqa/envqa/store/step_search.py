"""Steps by their arguments. An index finds those that mention a name, and whatever else is asked is tested here."""

import sqlite3
from collections.abc import Collection, Iterator
from heapq import merge
from itertools import groupby, islice
from operator import itemgetter

from msgspec.structs import replace

from envqa.records.pddl import Deed
from envqa.records.timeline import Part, Span, StepFilter, Tally, Total
from envqa.store import conditions, rows
from envqa.store.conditions import FEW_NAMES, Conditions
from envqa.store.tallied import STEPS
from envqa.store.totals import Totals

_PLACE = itemgetter(3, -1)  # a row's start and serial
_OF_STEPS = f"SELECT {rows.STEP}, serial FROM steps WHERE {{0}} {{1}} LIMIT ?"
_ARGUMENTS = "SELECT args, start, serial FROM steps WHERE {0} {1} LIMIT ?"
_OF_MENTIONS = (
    f"SELECT {rows.STEP}, serial FROM (SELECT serial FROM mentions WHERE {{0}} {{1}} LIMIT ?) "
    "CROSS JOIN steps USING (serial) {1}"
)
_FIRST_WALK = 64
_MANY_NAMES = 100
_MOST_VERDICTS = 1000


def is_of_arguments(where: StepFilter) -> bool:
    return bool(where.mentions or where.args or where.test)


def search(db: sqlite3.Connection, where: StepFilter, newest_first: bool, limit: int | None) -> Iterator[sqlite3.Row]:
    """Rows of `rows.STEP` and the serial."""
    if not where.implying:
        return islice(_search(db, where, newest_first, limit), limit)
    found = (_search(db, each, newest_first, limit) for each in _alternatives(where))
    return islice((next(same) for _, same in groupby(merge(*found, key=_PLACE, reverse=newest_first), _PLACE)), limit)


def tally(db: sqlite3.Connection, where: StepFilter) -> list[Tally]:
    found = {}
    for each in _alternatives(where):
        wanted = conditions.of_steps(each)
        if (names := _rarest(each)) is not None:
            mentions, wanted = conditions.of_mentions(each, names), Conditions()
            wanted.add(f"serial IN (SELECT serial FROM mentions WHERE {mentions})", *mentions.values)
        statement = (
            f"SELECT action, args, outcome, count(*), count({STEPS.length}), total({STEPS.length}), min(start), "
            f"min(serial) FROM steps WHERE {wanted} GROUP BY args, +action, +outcome"
        )
        for *row, start, serial in db.execute(statement, wanted.values):
            if _allows(each, (counted := rows.tally(row)).deed):
                found[start, serial] = counted
    return [found[first] for first in sorted(found)]


def total(db: sqlite3.Connection, where: StepFilter) -> Total:
    """From the index alone, if each mention is one that settles the test."""
    if where.settled_by and len(where.mentions) == 1 and not (where.args or where.implying or where.is_narrow):
        position, actions = where.settled_by
        sure, wanted = Conditions(), conditions.of_mentions(where, where.mentions[0])
        sure.add("position = iif(? < 0, arity, 0) + ?", position, position)
        sure.one_of("action IN ({})", actions)
        statement = f"SELECT count(*), count(length), total(length), total({sure}) FROM mentions WHERE {wanted}"
        count, timed, duration, settled = db.execute(statement, (*sure.values, *wanted.values)).fetchone()
        if settled == count:
            return Total(count, timed, round(duration))
    return Total.of(tally(db, where))


def _alternatives(where: StepFilter) -> list[StepFilter]:
    return [where, replace(where, actions=where.implying, mentions=where.mentions[1:])] if where.implying else [where]


def _rarest(where: StepFilter) -> Collection[str] | None:
    """The names to look up, unless another index narrows more."""
    groups = [*where.mentions, *(names for names in where.args if names is not None)]
    return None if where.is_narrow else min(groups, key=len, default=None)


def _allows(where: StepFilter, deed: Deed) -> bool:
    for names in where.mentions:
        if not any(map(names.__contains__, deed.args)):
            return False
    for at, allowed in enumerate(where.args):
        if allowed is not None and not (at < len(deed.args) and deed.args[at] in allowed):
            return False
    return where.test is None or where.test(deed)


def _search(db: sqlite3.Connection, where: StepFilter, newest_first: bool, limit: int | None) -> Iterator[sqlite3.Row]:
    verdicts, last = dict[tuple[str, str], bool](), None
    for row in _candidates(db, where, newest_first, limit):
        if last != (last := row[-1]):  # a step may have several of the names
            if (is_allowed := verdicts.get(deed := row[1:3])) is None:
                is_allowed = _allows(where, Deed(deed[0], rows.words(deed[1])))
                if len(verdicts) < _MOST_VERDICTS:
                    verdicts[deed] = is_allowed
            if is_allowed:
                yield row


def _candidates(
    db: sqlite3.Connection, where: StepFilter, newest_first: bool, limit: int | None
) -> Iterator[sqlite3.Row]:
    """Where there are many names, as of all mugs, one is soon met among the nearest steps. The index comes after."""
    names, pages, size = _rarest(where), _Pages(db, newest_first), limit and limit + 2
    if names is None:
        yield from pages.read(_OF_STEPS, conditions.of_steps(where), size)
        return
    if len(names) > FEW_NAMES and (limit or _are_few(db, where, names)):
        is_other = frozenset(names).isdisjoint
        for count, row in enumerate(pages.read(_ARGUMENTS, conditions.of_steps(where), _FIRST_WALK), 1):
            if not is_other(rows.words(row[0])):
                yield db.execute(f"SELECT {rows.STEP}, serial FROM steps WHERE serial = ?", row[-1:]).fetchone()
            if count == len(names):
                break
        else:
            return
    yield from pages.read(_OF_MENTIONS, conditions.of_mentions(where, names), size)


def _are_few(db: sqlite3.Connection, where: StepFilter, names: Collection[str]) -> bool:
    """Whether it is quicker to look at each step of its actions and its time than to look up each name."""
    period = Span(since=where.span.since, until=where.span.until, part=Part(where.span.part.lanes))
    steps = StepFilter(span=period, actions=where.actions, outcomes=where.outcomes)
    return len(names) > _MANY_NAMES and Totals(db, steps).total().count < len(names)


class _Pages:
    """Without a limit, SQLite might sort every match before giving the first. Each reading goes on from the last."""

    def __init__(self, db: sqlite3.Connection, newest_first: bool) -> None:
        self._db, (self._sign, way) = db, ("<", "DESC") if newest_first else (">", "ASC")
        self._order = f"ORDER BY start {way}, serial {way}"
        self._last: sqlite3.Row | None = None

    def read(self, statement: str, wanted: Conditions, size: int | None) -> Iterator[sqlite3.Row]:
        """Each page is larger than the one before. Without a size, there is only one."""
        while True:
            where, values, count = str(wanted), wanted.values, 0
            if last := self._last:
                where += f" AND start {self._sign}= ? AND (start, serial) {self._sign} (?, ?)"
                values = [*values, last["start"], last["start"], last["serial"]]
            for row in self._db.execute(statement.format(where, self._order), (*values, size or -1)):
                self._last, count = row, count + 1
                yield row
            if count != size:
                return
            size *= 4
