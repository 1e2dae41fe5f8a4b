"""Counts and durations of steps and tasks: from the running totals wherever a filter allows, and else from the rows."""

import sqlite3
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from envqa.records.stamps import END_OF_TIME
from envqa.records.timeline import Slots, Span, StepFilter, Tally, TaskFilter, Total
from envqa.store import conditions, rows
from envqa.store.conditions import Conditions
from envqa.store.file_connection import FileConnection
from envqa.store.schema import FORMAT_VERSION
from envqa.store.tallied import ALL_NAMES, STEPS, TASKS, WIDTHS

_ALL_TIME = (-(END_OF_TIME // WIDTHS[0]) * WIDTHS[0], END_OF_TIME // WIDTHS[0] * WIDTHS[0])
_SUMS = "sum(count), sum(timed), total(duration)"
_IN_STRETCH = "{0} >= column2 AND {0} < column3"

Stretch = tuple[int, int, int]  # the width of its buckets, or 0 where it has none, and its ends


class Totals:
    """Of the steps or the tasks that meet a filter, whatever their arguments are."""

    def __init__(self, db: sqlite3.Connection, where: StepFilter | TaskFilter) -> None:
        self._db, self._where, span = db, where, where.span
        self._of, self._names = (STEPS, where.actions) if isinstance(where, StepFilter) else (TASKS, where.tasks)
        has_totals = not isinstance(db, FileConnection) or db.version == FORMAT_VERSION
        self._widths = WIDTHS if has_totals and _is_tallied(where) else ()
        self._period = (
            _ALL_TIME[0] if span.since is None else span.since,
            _ALL_TIME[1] if span.until is None else span.until,
        )

    def total(self) -> Total:
        parts, values = self._parts(self._period, self._widths)
        count, timed, duration = self._db.execute(f"SELECT {_SUMS} FROM ({parts})", values).fetchone()
        return Total(count or 0, timed or 0, round(duration))

    def by_name(self) -> list[Tally]:
        """And by outcome, in order of each one's first."""
        (parts, values), of = self._parts(self._period, self._widths, is_named=True), self._of
        groups = f"SELECT name AS own, outcome AS went, {_SUMS}, min(bucket) AS since FROM ({parts}) GROUP BY 1, 2"
        if not self._widths:
            found = self._db.execute(f"{groups} ORDER BY since, min(key)", values)
        else:
            own = self._rows_of("own")
            first = (
                f"SELECT rowid FROM {of.table} WHERE {own} AND +{of.outcome} = went AND start >= max(since, ?) "
                "ORDER BY start, rowid LIMIT 1"
            )
            statement = (
                f"SELECT groups.* FROM ({groups}) AS groups CROSS JOIN {of.table} AS first ON first.rowid = ({first}) "
                "ORDER BY first.start, first.rowid"
            )
            found = self._db.execute(statement, (*values, *own.values, self._period[0]))
        return [rows.tally((name, "[]", *sums)) for name, *sums, _ in found]

    def by_slot(self, slots: Slots) -> dict[int, Total]:
        """In order of each one's first. The stamps must be positive."""
        widths = tuple(width for width in self._widths if not (slots.width % width or slots.offset % width))
        parts, values = self._parts(self._period, widths)
        statement = f"SELECT (bucket + ?) / ? % ?, {_SUMS} FROM ({parts}) GROUP BY 1 ORDER BY min(bucket)"
        found = self._db.execute(statement, (slots.offset, slots.width, slots.cycle, *values))
        return {slot: Total(count, timed, round(duration)) for slot, count, timed, duration in found}

    def extreme(self, *, longest: bool) -> int | None:
        """The rowid of the first that is so long, or so short. Each bucket leads to a narrower one."""
        period, widths = self._period, self._widths
        length, way = ("longest", "DESC") if longest else ("shortest", "ASC")
        while True:
            parts, values = self._parts(period, widths)
            order = f"{length} {way}, bucket, key"
            statement = f"SELECT key, width, bucket FROM ({parts}) WHERE {length} NOT NULL ORDER BY {order} LIMIT 1"
            key, width, bucket = self._db.execute(statement, values).fetchone() or (None, 0, 0)
            if not width:
                return key
            period, widths = (bucket, bucket + width), widths[widths.index(width) + 1 :]

    def _parts(
        self, period: tuple[int, int], widths: Sequence[int], *, is_named: bool = False
    ) -> tuple[str, list[Any]]:
        """A statement that gives the period's buckets, and the rows beside them as buckets of one."""
        of, selects, values = self._of, [], list[Any]()
        buckets, edges = _stretches(*period, widths)
        if buckets:
            wanted = self._buckets(is_named)
            selects.append(
                "SELECT name, outcome, count, timed, duration, shortest, longest, bucket, width, NULL AS key "
                f"FROM (VALUES {', '.join(['(?, ?, ?)'] * len(buckets))}) CROSS JOIN totals "
                f"WHERE kind = '{of.kind}' AND width = column1 AND {_IN_STRETCH.format('bucket')} AND {wanted}"
            )
            values += (*(number for stretch in buckets for number in stretch), *wanted.values)
        if edges or not buckets:
            wanted, edges = self._rows_of(None), edges or [(0, 0, 0)]
            selects.append(
                f"SELECT {of.name} AS name, {of.outcome} AS outcome, 1 AS count, {of.length} NOT NULL AS timed, "
                f"{of.length} AS duration, {of.length} AS shortest, {of.length} AS longest, start AS bucket, "
                f"0 AS width, {of.table}.rowid AS key FROM (VALUES {', '.join(['(?, ?, ?)'] * len(edges))}) "
                f"CROSS JOIN {of.table} WHERE {_IN_STRETCH.format('start')} AND {wanted}"
            )
            values += (*(number for stretch in edges for number in stretch), *wanted.values)
        return " UNION ALL ".join(selects), values

    def _buckets(self, is_named: bool) -> Conditions:
        where, wanted = self._where, conditions.of_lanes(self._where.span.part)
        if self._names is not None:
            wanted.one_of("name IN ({})", self._names)
        elif is_named:
            wanted.add(f"name IN (SELECT name FROM names WHERE kind = '{self._of.kind}' UNION ALL SELECT '')")
        else:
            wanted.add(f"name = {ALL_NAMES}")
        wanted.one_of("+outcome IN ({})", where.outcomes)
        wanted.add("+top_level = ?", where.top_level if isinstance(where, StepFilter) else None)
        return wanted

    def _rows_of(self, name: str | None) -> Conditions:
        """At any time. `name` is SQL for the one action or task that is wanted."""
        where = self._where
        span = Span(episode=where.span.episode, part=where.span.part)
        if isinstance(where, TaskFilter):
            wanted = conditions.of_tasks(replace(where, span=span, tasks=None if name else where.tasks))
            wanted.add(f"task = {name}" if name else "TRUE")
            return wanted
        if not name:
            return conditions.of_steps(replace(where, span=span))
        wanted = conditions.of_action_index(where)
        wanted.add(f"action = {name}")
        return wanted


def _is_tallied(where: StepFilter | TaskFilter) -> bool:
    part = where.span.part
    if where.span.episode is not None or where.ids is not None or (part.run, part.since, part.until) != (None,) * 3:
        return False
    if isinstance(where, TaskFilter):
        return not where.besides
    return (where.parent_id, where.reason_words, where.after, where.before) == (None,) * 4


def _stretches(since: int, until: int, widths: Sequence[int]) -> tuple[list[Stretch], list[Stretch]]:
    """The widest buckets that fit in the period with narrower ones on either side, and what is then left."""
    buckets, edges = [], [(0, since, until)]
    for width in widths:
        left = []
        for _, since, until in edges:
            first, last = since + -since % width, until - until % width
            if first < last:
                buckets.append((width, first, last))
                left += [(0, since, first), (0, last, until)]
            else:
                left.append((0, since, until))
        edges = [edge for edge in left if edge[1] < edge[2]]
    return buckets, edges
