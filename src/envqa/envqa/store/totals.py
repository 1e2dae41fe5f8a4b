"""Counts and durations of steps: from the running totals wherever a filter allows, and else from the steps."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from envqa.records.timeline import Part, Span, StepFilter, Tally
from envqa.store import conditions, rows
from envqa.store.conditions import Conditions
from envqa.store.triggers import BUCKET_SHIFTS

_LENGTH = 'iif(start >= 0, "end" - start, NULL)'
_SUMS = f"count(*) AS count, count({_LENGTH}) AS timed, total({_LENGTH}) AS duration"
_UNINDEXED = "+deed, +outcome"  # or SQLite would read the whole index of deeds, to spare itself a sort
_ACTION = "(SELECT action FROM deeds WHERE id = deed) AS action"
_FIRST_STEP = (
    "SELECT serial FROM steps WHERE deed = deed_totals.deed AND +outcome = deed_totals.outcome "
    "AND (parent_id = '') = top_level AND +lane = deed_totals.lane ORDER BY start, serial LIMIT 1"
)
_EXACTLY_ORDERED = 500  # steps. A bucket does not know which came first, and among few steps counts often tie.
_ALL_TIME = (-(2**63), 2**63)

Statement = tuple[str, list[Any]]


def count(db: sqlite3.Connection, where: StepFilter) -> int:
    if _is_of_actions(where):
        return sum(tally.count for tally in _added_up(db, _in_buckets(where)))
    if _is_of_all_time(where):
        wanted = _in_deed_totals(where)
        return int(db.execute(f"SELECT total(count) FROM deed_totals WHERE {wanted}", wanted.values).fetchone()[0])
    wanted = conditions.of_steps(where)
    return int(db.execute(f"SELECT count(*) FROM steps WHERE {wanted}", wanted.values).fetchone()[0])


def by_deed(db: sqlite3.Connection, where: StepFilter) -> list[Tally]:
    if _is_of_all_time(where):
        wanted = _in_deed_totals(where)
        sums = "sum(count), sum(timed), total(duration)"
        source = (
            f"(SELECT totals.*, start FROM (SELECT *, ({_FIRST_STEP}) AS serial FROM deed_totals WHERE {wanted}) "
            "AS totals CROSS JOIN steps USING (serial)) GROUP BY deed, outcome"
        )
    else:
        wanted = conditions.of_steps(where)
        sums, source = _SUMS, f"steps WHERE {wanted} GROUP BY {_groups(where)}"
    statement = f"SELECT {rows.DEED}, outcome, {sums} FROM {source} ORDER BY min(start), min(serial)"
    return list(map(rows.tally, db.execute(statement, wanted.values)))


def by_action(db: sqlite3.Connection, where: StepFilter) -> list[Tally]:
    if not _is_of_actions(where):
        return _added_up(db, [_from_deed_totals(where) if _is_of_all_time(where) else _from_steps(where)])
    tallies = _added_up(db, _in_buckets(where))
    is_few = sum(tally.count for tally in tallies) <= _EXACTLY_ORDERED
    return _added_up(db, [_from_steps(where)]) if is_few else tallies


def _in_buckets(where: StepFilter) -> list[Statement]:
    since, until = where.span.since, where.span.until
    period = (_ALL_TIME[0] if since is None else since, _ALL_TIME[1] if until is None else until)
    return list(_parts(where, *period, BUCKET_SHIFTS)) or [_from_steps(where)]


def _added_up(db: sqlite3.Connection, parts: Sequence[Statement]) -> list[Tally]:
    statement = (
        "SELECT action, '[]', outcome, sum(count), sum(timed), total(duration) "
        f"FROM ({' UNION ALL '.join(part for part, _ in parts)}) GROUP BY action, outcome "
        "ORDER BY min(first), action, outcome"
    )
    return list(map(rows.tally, db.execute(statement, [value for _, values in parts for value in values])))


def _parts(where: StepFilter, since: int, until: int, shifts: Sequence[int]) -> Iterator[Statement]:
    """The widest buckets that fit in the period, narrower ones on either side, and the steps of what is left."""
    if since >= until:
        return
    if not shifts:
        edge = replace(where.span, since=since, until=until if until < _ALL_TIME[1] else None)
        yield _from_steps(replace(where, span=edge), are_few=True)
        return
    shift, *narrower = shifts
    first, last = -(-since >> shift), until >> shift
    if first >= last:
        yield from _parts(where, since, until, narrower)
        return
    yield from _parts(where, since, first << shift, narrower)
    yield _from_buckets(where, shift, first, last)
    yield from _parts(where, last << shift, until, narrower)


def _from_buckets(where: StepFilter, shift: int, first: int, last: int) -> Statement:
    wanted = _of_kind(where)
    wanted.add("shift = ? AND bucket >= ? AND bucket < ?", shift, first, last)
    wanted.one_of("action IN ({})", where.actions)
    columns = "action, outcome, count, timed, duration, bucket << shift AS first"
    return f"SELECT {columns} FROM action_totals WHERE {wanted}", wanted.values


def _from_deed_totals(where: StepFilter) -> Statement:
    wanted = _in_deed_totals(where)
    first = f"(SELECT start FROM steps WHERE serial = ({_FIRST_STEP})) AS first"
    return f"SELECT {_ACTION}, outcome, count, timed, duration, {first} FROM deed_totals WHERE {wanted}", wanted.values


def _from_steps(where: StepFilter, *, are_few: bool = False) -> Statement:
    wanted, groups = conditions.of_steps(where, are_few=are_few), _UNINDEXED if are_few else _groups(where)
    columns = f"{_ACTION}, outcome, {_SUMS}, min(start) AS first"
    return f"SELECT {columns} FROM steps WHERE {wanted} GROUP BY {groups}", wanted.values


def _groups(where: StepFilter) -> str:
    """Named deeds come from their index already in groups."""
    are_named = (where.deeds or where.actions) and where.span.episode is None
    return "deed" if are_named and where.outcomes is not None and len(where.outcomes) == 1 else _UNINDEXED


def _in_deed_totals(where: StepFilter) -> Conditions:
    wanted = _of_kind(where)
    conditions.restrict_deeds(wanted, where)
    return wanted


def _of_kind(where: StepFilter) -> Conditions:
    wanted = conditions.of_part(where.span.part)
    wanted.one_of("outcome IN ({})", where.outcomes)
    wanted.add("top_level = ?", where.top_level)
    return wanted


def _is_of_all_time(where: StepFilter) -> bool:
    rest = replace(where, actions=None, args=(), mentions=(), deeds=None, outcomes=None, top_level=None)
    return rest == StepFilter(span=Span(part=Part(where.span.part.lanes)))


def _is_of_actions(where: StepFilter) -> bool:
    period = Span(since=where.span.since, until=where.span.until, part=Part(where.span.part.lanes))
    return where == StepFilter(span=period, actions=where.actions, outcomes=where.outcomes, top_level=where.top_level)
