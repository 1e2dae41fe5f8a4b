"""Steps by their arguments. An index finds those that mention a name, and whatever else is asked is tested here."""

import sqlite3
from collections.abc import Collection, Iterator
from heapq import merge
from itertools import groupby, islice
from operator import itemgetter

from msgspec.structs import replace

from envqa.records.pddl import Deed
from envqa.records.timeline import StepFilter, Tally, Total
from envqa.store import conditions, rows
from envqa.store.conditions import FEW_NAMES, Conditions
from envqa.store.tallied import STEPS

_PLACE = itemgetter(3, -1)  # a row's start and serial
_NAMES_A_STEP = 2  # so many names can be looked up in the index in the time that it takes to test a step
_FIRST_PAGE = 64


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
    """In pages, since SQLite would sort every match before giving the first.

    Where there are many names, as of all mugs, one is soon met among the nearest steps. Only then is the index read.
    """
    names, (sign, way) = _rarest(where), ("<", "DESC") if newest_first else (">", "ASC")
    order, verdicts = f"ORDER BY start {way}, serial {way}", dict[tuple[str, str], bool]()
    to_walk = len(names) // _NAMES_A_STEP if names and len(names) > FEW_NAMES else 0
    size, last = _FIRST_PAGE if to_walk or not limit else limit + 2, None
    while True:
        is_walking = names is None or to_walk > 0
        wanted = conditions.of_steps(where) if names is None or is_walking else conditions.of_mentions(where, names)
        if last:
            wanted.add(f"start {sign}= ? AND (start, serial) {sign} (?, ?)", last[0], *last)
        if is_walking:
            statement = f"SELECT {rows.STEP}, serial FROM steps WHERE {wanted} {order} LIMIT ?"
        else:
            page = f"SELECT serial FROM mentions WHERE {wanted} {order} LIMIT ?"
            statement = f"SELECT {rows.STEP}, serial FROM ({page}) CROSS JOIN steps USING (serial) {order}"
        count, most = 0, size if limit or to_walk > 0 else -1
        for row in db.execute(statement, (*wanted.values, most)):
            count += 1
            if last != (last := _PLACE(row)):  # a step may have several of the names
                if (is_allowed := verdicts.get(deed := row[1:3])) is None:
                    is_allowed = verdicts[deed] = _allows(where, Deed(deed[0], rows.words(deed[1])))
                if is_allowed:
                    yield row
        if count != most:
            return
        to_walk, size = to_walk - size, size * 3
        verdicts.clear()
