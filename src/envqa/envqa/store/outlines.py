"""Keeping the outlines of poses and readings (see `records.outlines`), and reading those of a period.

Triggers mark a quarter of an hour as stale whenever one of its records changes, and a writer outlines it again before
it commits. Only the quarter that was marked last is left, since more is likely to come. A reader never trusts a stale
quarter, but outlines it for itself, as it does the quarters that its period cuts.
"""

import json
import sqlite3
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import groupby, pairwise, starmap
from typing import Any

from envqa.records.outlines.kinds import QUARTER, Outline
from envqa.records.outlines.legs import LEGS
from envqa.records.outlines.poses import STAYS, STRIDES, Fix
from envqa.records.outlines.readings import OF_READINGS, outlines_of
from envqa.records.stamps import END_OF_TIME
from envqa.records.timeline import Part, Span
from envqa.store import rows
from envqa.store.conditions import Conditions, within

POSES = 0  # in place of a signal
_OF_POSES = (LEGS, STAYS, STRIDES)
_BRIEF = "{} in brief"
_DAY = 96 * QUARTER
_OF_SERIES = "lane = ? AND signal = ?"
_IS_DUE = "SELECT 1 FROM stale GROUP BY lane, signal HAVING count(*) > 1"
_STALE = """
DELETE FROM stale WHERE :all OR serial NOT IN (SELECT max(serial) FROM stale GROUP BY lane, signal)
RETURNING lane, signal, quarter
"""
_LANES = """
SELECT lane FROM lanes WHERE EXISTS (SELECT * FROM outlines WHERE lane = lanes.lane AND signal = :signal)
OR EXISTS (SELECT * FROM stale WHERE lane = lanes.lane AND signal = :signal)
"""
_DAYS = f"""
SELECT day, data FROM outlines WHERE {_OF_SERIES} AND day BETWEEN ? AND ? AND kind = ?
AND day NOT IN (SELECT value FROM json_each(?))
"""
_BLOCKS = f"SELECT {rows.READINGS} FROM readings WHERE {_OF_SERIES} AND start BETWEEN ? AND ? ORDER BY start"


def quarter_of(stamp: str) -> str:
    """In SQL, whose remainder of a negative number is negative."""
    return f"{stamp} - ({stamp} % {QUARTER} + {QUARTER}) % {QUARTER}"


def _marks(table: str, row: str) -> str:
    signal, time = (POSES, "stamp") if table == "poses" else (f"{row}.signal", "start")
    values = f"{row}.lane, {signal}, {quarter_of(f'{row}.{time}')}"
    return f"INSERT INTO stale (lane, signal, quarter) VALUES ({values}) ON CONFLICT DO NOTHING"


MARKING = [
    (f"{table}_{name}", f"{event} ON {table}", [_marks(table, row) for row in which])
    for table in ("poses", "readings")
    for name, event, *which in (
        ("added", "INSERT", "new"),
        ("changed", "UPDATE", "old", "new"),
        ("removed", "DELETE", "old"),
    )
]


def fixes(db: sqlite3.Connection, where: Conditions) -> Iterator[Fix]:
    cursor = db.cursor()
    cursor.row_factory = None
    statement = f"SELECT {', '.join(Fix.__struct_fields__)} FROM poses WHERE {where} ORDER BY stamp, serial"
    return starmap(Fix, cursor.execute(statement, where.values))


def is_behind(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT EXISTS (SELECT * FROM stale)").fetchone()[0])


def refresh(db: sqlite3.Connection, *, with_last: bool = False) -> None:
    """Within a transaction."""
    if not (with_last or db.execute(_IS_DUE).fetchone()):
        return
    stale = sorted(map(tuple, db.execute(_STALE, {"all": with_last})))
    for (lane, signal, day), cells in groupby(stale, lambda cell: (cell[0], cell[1], cell[2] // _DAY * _DAY)):
        key, row = (lane, signal, day), f"{_OF_SERIES} AND day = ?"
        kinds: Collection[Outline[Any]] = OF_READINGS if signal else _OF_POSES
        kept = {name: data for name, data in db.execute(f"SELECT kind, data FROM outlines WHERE {row}", key)}  # noqa: C416
        for _, _, quarter in cells:
            found = _outlined(db, lane, signal, quarter)
            for kind in kinds:
                data = kept.get(kind.name, b"")
                earlier, later = _between(kind, data, day, quarter), _between(kind, data, quarter + QUARTER, day + _DAY)
                kept[kind.name] = b"".join((earlier, found.get(kind.name, b""), later))
        kept |= {_BRIEF.format(kind.name): kind.in_brief(kept[kind.name]) for kind in kinds}
        db.execute(f"DELETE FROM outlines WHERE {row}", key)
        db.executemany("INSERT INTO outlines VALUES (?, ?, ?, ?, ?)", [(*key, *e) for e in kept.items() if e[1]])


def _outlined(db: sqlite3.Connection, lane: int, signal: int, quarter: int) -> dict[str, bytes]:
    until = min(quarter + QUARTER, END_OF_TIME)
    if signal:
        blocks = list(map(rows.readings, db.execute(_BLOCKS, (lane, signal, quarter, until - 1))))
        return {kind.name: kind.of(blocks) for kind in outlines_of(blocks[0].signal)} if blocks else {}
    found = list(fixes(db, within(Span(since=quarter, until=until, part=Part((lane,))))))
    return {kind.name: kind.of(found) for kind in _OF_POSES}


def read(
    db: sqlite3.Connection,
    kind: Outline[Any],
    signal: int,
    span: Span,
    cuts: Collection[int],
    records: Callable[[int, int], Iterable[Any]],
    *,
    briefly: bool = True,
) -> bytes:
    """`records` gives those of the span between two stamps. No entry of poses reaches over one of the cuts."""
    since = max(stamp for stamp in (span.since, span.part.since, -END_OF_TIME) if stamp is not None)
    until = min(stamp for stamp in (span.until, span.part.until, END_OF_TIME) if stamp is not None)

    def afresh(start: int, end: int) -> bytes:
        edges = start, *sorted(cut for cut in cuts if start < cut < end), end
        return b"".join(kind.of(records(*piece)) for piece in pairwise(edges))

    lanes = span.part.lanes or [lane for (lane,) in db.execute(_LANES, {"signal": signal})]
    if len(lanes) != 1 or span.episode is not None or since >= until or span.part.lanes == ():
        return afresh(since, until)
    series = lanes[0], signal
    statement = f"SELECT quarter FROM stale WHERE {_OF_SERIES} AND quarter BETWEEN ? AND ?"
    stale = {each for (each,) in db.execute(statement, (*series, max(since - QUARTER + 1, -END_OF_TIME), until - 1))}
    if signal == POSES:
        edges = (stamp for stamp in (since, until, *cuts) if since <= stamp <= until and abs(stamp) != END_OF_TIME)
        stale.update(stamp - stamp % QUARTER for stamp in edges if stamp % QUARTER)
    cut = {stamp - stamp % _DAY for stamp in (since, until, *cuts) if stamp % _DAY} | {q - q % _DAY for q in stale}
    period = max(since - _DAY + 1, -END_OF_TIME), until - 1

    def of_days(name: str, besides: Iterable[int]) -> dict[int, bytes]:
        others = json.dumps([day for day in besides if period[0] <= day <= period[1]])
        return {day: data for day, data in db.execute(_DAYS, (*series, *period, name, others))}  # noqa: C416

    briefs = of_days(_BRIEF.format(kind.name), cut) if briefly and kind.has_brief and until - since >= _DAY else {}
    days = sorted((briefs | of_days(kind.name, briefs)).items())

    def stored(start: int, end: int) -> Iterator[bytes | memoryview]:
        for day, data in days:
            if start < day + _DAY and day < end:
                part = data if start <= day and day + _DAY <= end else _between(kind, data, start, end)
                is_own = span.part.run is None or {*_column(kind, part, 1)} <= {span.part.run}
                yield part if is_own else afresh(max(start, day), min(end, day + _DAY))

    parts, start = list[bytes | memoryview](), since
    for quarter in sorted(stale):
        parts += stored(start, quarter)
        start = min(quarter + QUARTER, until)
        parts.append(afresh(max(quarter, since), start))
    return b"".join((*parts, *stored(start, until)))


def _column(kind: Outline[Any], data: bytes | memoryview, number: int) -> memoryview:
    return memoryview(data).cast("q")[number :: len(kind.columns)]


def _between(kind: Outline[Any], data: bytes, since: int, until: int) -> memoryview:
    """Entries of poses are in order only from one quarter to the next."""
    times, size = _column(kind, data, 0), 8 * len(kind.columns)
    return memoryview(data)[size * bisect_left(times, since) : size * bisect_left(times, until)]
