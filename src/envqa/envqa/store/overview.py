"""A memory seen from afar: counts, extents and samples, whose size does not grow with the memory's."""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

from msgspec.structs import replace

from envqa.records import Pose, Step
from envqa.records.points import is_geographic, is_odometry
from envqa.records.timeline import WHOLE, Part, Span
from envqa.store import rows
from envqa.store.conditions import Conditions, of_levels, of_part, within
from envqa.store.store import Store
from envqa.store.tables import TABLES

IN_EPISODES, BY_TIME = ("steps", "frames", "poses", "sightings"), ("notes", "readings")  # the last two name no episode
_TIME_COLUMNS = {name: TABLES[name].time for name in (*IN_EPISODES, *BY_TIME)}
_SEARCHED = {
    "episodes": "task || ' ' || label || ' ' || scene || ' ' || id",
    "runs": "id || ' ' || (SELECT robot FROM lanes WHERE lanes.lane = runs.lane)",
}
_FAILED = "outcome != 'succeeded' AND outcome = 'failed' AND parent_id = ''"  # the first part selects the partial index
_EXTREMES = ("min", "max")
_ENDS_SAMPLED = 100
_FRAMES_SAMPLED = 600
_FEW_STEPS = 10_000
_OVERLAPPING = 1000  # a step is missed if so many others have begun since it did


class Listing(NamedTuple):
    """The episodes or the runs whose names have every word."""

    table: Literal["episodes", "runs"]
    words: str = ""
    part: Part = WHOLE


class Page(NamedTuple):
    ids: list[str]
    skipped: int
    total: int


class LogSearch(NamedTuple):
    span: Span
    words: str = ""
    levels: Collection[str] | None = None
    source: str = ""


@dataclass(frozen=True, slots=True)
class LogLine:
    serial: int
    stamp: int
    level: str
    source: str
    text: str
    count: int
    run: int


@dataclass(frozen=True, slots=True)
class StepCount:
    """Of top-level steps."""

    steps: int
    failed: int


@dataclass(frozen=True, slots=True)
class FrameHeader:
    id: str
    stamp: int
    camera: str
    episode: str


class Overview(Store):
    """Read-only. Without a path, it is empty."""

    def __init__(self, path: Path | None) -> None:
        super().__init__(path, writable=path is None)

    def data_version(self) -> int:
        """Changes when any other connection commits. It means nothing to another connection."""
        return int(self._value("PRAGMA data_version"))

    def find(self, listing: Listing, limit: int, around: str = "") -> Page:
        """The latest. If the one to be `around` is not among them, its neighbours in their place."""
        where = self._listed(listing)
        table, values = listing.table, where.values
        is_newer = f"(recency, rowid) > (SELECT recency, rowid FROM {table} WHERE id = ?)"
        rank = self._value(f"SELECT count(*) FROM {table} WHERE {where} AND {is_newer}", *values, around)
        skipped = 0 if rank < limit else rank - rank % max(limit // 2, 1) - limit // 4
        statement = f"SELECT id FROM {table} WHERE {where} ORDER BY recency DESC, rowid DESC LIMIT ? OFFSET ?"
        ids = [row["id"] for row in self._db.execute(statement, (*values, limit, skipped))]
        return Page(ids, skipped, self._value(f"SELECT count(*) FROM {table} WHERE {where}", *values))

    def beside(self, listing: Listing, name: str, *, newer: bool) -> str | None:
        """The id of the next one in the list."""
        where, (sign, way) = self._listed(listing), (">", "ASC") if newer else ("<", "DESC")
        where.add(f"(recency, rowid) {sign} (SELECT recency, rowid FROM {listing.table} WHERE id = ?)", name or None)
        found = f"SELECT id FROM {listing.table} WHERE {where} ORDER BY recency {way}, rowid {way} LIMIT 1"
        return cast(str | None, self._value(f"SELECT ({found})", *where.values))

    def _listed(self, listing: Listing) -> Conditions:
        where = of_part(listing.part)
        where.add("id NOT NULL")  # as a forgotten run's is
        if listing.table == "runs":  # one with a single episode, as a collected bag is, is listed as that
            where.add("(SELECT count(*) FROM (SELECT 1 FROM episodes WHERE episodes.run = runs.run LIMIT 2)) != 1")
        self._search(where, _SEARCHED[listing.table], listing.words)
        return where

    def _search(self, where: Conditions, text: str, words: str) -> None:
        """For every word, in either case. SQLite's own `lower` is much the quicker, and knows only ASCII."""
        for word in _folded(words).split():
            where.add(f"instr({'lower' if word.isascii() else 'folded'}({text}), ?)", word)
        self._db.create_function("folded", 1, _folded, deterministic=True)

    def log_page(self, search: LogSearch, anchor: tuple[int, int], limit: int, *, earlier: bool) -> list[LogLine]:
        """In order: the lines up to a stamp and a serial, or those after."""
        where, (sign, way) = within(self._placed(search.span)), ("<=", "DESC") if earlier else (">", "ASC")
        of_levels(where, self._placed(search.span).part, search.levels)
        where.add("source = ?", search.source or None)
        where.add(f"stamp {sign[0]}= ? AND (stamp, serial) {sign} (?, ?)", anchor[0], *anchor)
        self._search(where, "text || ' ' || source", search.words)
        columns = "serial, stamp, level, source, text, count, run"
        statement = f"SELECT {columns} FROM notes WHERE {where} ORDER BY stamp {way}, serial {way} LIMIT ?"
        found = [LogLine(*row) for row in self._db.execute(statement, (*where.values, limit))]
        return found[::-1] if earlier else found

    def log_marks(self, span: Span, level: str, column: int) -> list[int]:
        """The stamp of the level's first line in each stretch of so many nanoseconds."""
        where = within(span := self._placed(span))
        of_levels(where, span.part, [level])
        statement = f"SELECT min(stamp) FROM notes WHERE {where} GROUP BY stamp / ?"
        return [stamp for (stamp,) in self._db.execute(statement, (*where.values, column))]

    def under_way(self, span: Span, stamp: int, most: int) -> list[Step]:
        """The top-level steps that had not ended before then, from the one that began last."""
        where, values = self._within(span, "steps")
        last = f"SELECT * FROM steps WHERE {where} AND start <= ? AND parent_id = '' ORDER BY start DESC, serial DESC"
        found = f"""SELECT id FROM ({last} LIMIT {_OVERLAPPING}) WHERE "end" >= ? OR outcome = 'running' LIMIT ?"""
        ids = self._db.execute(found, (*values, stamp, stamp, most)).fetchall()
        return [step for row in ids if (step := self.step(row["id"]))]

    def next_failure(self, span: Span, stamp: int, step: Step | None, *, back: bool) -> Step | None:
        """In the order in which they ended. Of those that ended at that stamp, `step` says how far it has got."""
        where, values = self._within(span, "steps")
        (sign, way), end = ("<", "DESC") if back else (">", "ASC"), 'coalesce("end", start)'
        is_next = f"({end}, serial) {sign} (?, (SELECT serial FROM steps WHERE id = ?))"
        found = f"SELECT id FROM steps WHERE {where} AND {_FAILED} AND {is_next} ORDER BY {end} {way}, serial {way}"
        return self.step(self._value(f"SELECT ({found} LIMIT 1)", *values, stamp, step and step.id) or "")

    def reach(self, table: str, span: Span, count: int) -> int | None:
        """The stamp from which on the span has only so many records. None if it has no more in all."""
        (where, values), column = self._within(span, table), _TIME_COLUMNS[table]
        found = f"SELECT {column} FROM {table} WHERE {where} ORDER BY {column} DESC LIMIT 1 OFFSET ?"
        return cast(int | None, self._value(f"SELECT ({found})", *values, count))

    def holds(self, table: str, span: Span) -> bool:
        where, values = self._within(span, table)
        return bool(self._value(f"SELECT EXISTS (SELECT * FROM {table} WHERE {where})", *values))

    def extent(self, span: Span, tables: Collection[str] = tuple(_TIME_COLUMNS)) -> tuple[int, int] | None:
        """The first and last stamps of the span's records."""
        found = []
        for table in tables:
            (where, values), column = self._within(span, table), _TIME_COLUMNS[table]
            found += [self._value(f"SELECT {end}({column}) FROM {table} WHERE {where}", *values) for end in _EXTREMES]
            if "end" in TABLES[table].times:
                last = f'SELECT "end" FROM {table} WHERE {where} ORDER BY start DESC LIMIT {_ENDS_SAMPLED}'
                found.append(self._value(f'SELECT max("end") FROM ({last})', *values))
        stamps = [stamp for stamp in found if stamp is not None]
        return (min(stamps), max(stamps)) if stamps else None

    def count(self, span: Span) -> StepCount:
        where, values = self._within(span, "steps")
        # Where no step has a parent, an index alone gives the count.
        nested = self._value("SELECT EXISTS (SELECT * FROM steps WHERE parent_id != '')")
        top_level = "parent_id = ''" if nested else "TRUE"
        steps = self._value(f"SELECT count(*) FROM steps WHERE {where} AND {top_level}", *values)
        # It is quicker to read a few steps than to look for them among all failures.
        are_few = span.episode and span.since is None and steps < _FEW_STEPS
        is_failed = "+outcome = 'failed' AND parent_id = ''" if are_few else _FAILED
        failed = self._value(f"SELECT count(*) FROM steps WHERE {where} AND {is_failed}", *values)
        return StepCount(steps, failed)

    def histogram(self, span: Span, edges: list[int]) -> list[StepCount]:
        """The steps that start between each edge and the next."""
        return [self.count(replace(span, since=since, until=until)) for since, until in pairwise(edges)]

    def cameras(self, span: Span) -> list[str]:
        where, values = self._within(span, "frames")
        return sorted(name for (name,) in self._db.execute(f"SELECT DISTINCT camera FROM frames WHERE {where}", values))

    def frame_header(self, span: Span, camera: str, *, last: bool) -> FrameHeader | None:
        """The camera's first or last frame in the span."""
        where, values = self._within(span, "frames")
        way = "DESC" if last else "ASC"
        statement = (
            f"SELECT id, stamp, camera, episode FROM frames WHERE {where} AND camera = ? "
            f"ORDER BY stamp {way}, serial {way} LIMIT 1"
        )
        row = self._db.execute(statement, (*values, camera)).fetchone()
        return FrameHeader(**row) if row else None

    def pose_frame(self, span: Span) -> str | None:
        """The coordinate frame in which to draw the span: a map's, or else GPS's, as odometry drifts."""
        where, values = self._within(span, "poses")
        last = f"SELECT frame_id FROM poses WHERE {where} ORDER BY stamp DESC LIMIT {_FRAMES_SAMPLED}"
        counts = dict(self._db.execute(f"SELECT frame_id, count(*) FROM ({last}) GROUP BY 1", values).fetchall())
        return max(
            counts, key=lambda name: (counts[name] > 1, not is_odometry(name), is_geographic(name)), default=None
        )

    def last_pose(self, span: Span, frame_id: str) -> Pose | None:
        return self._pose(span, frame_id, "DESC", 0)

    def sampled_poses(self, span: Span, frame_id: str, most: int) -> tuple[list[Pose], int]:
        """Every nth pose and the last, and n. Poses are kept by movement, so these are spread along the path."""
        where, values = self._within(span, "poses")
        total = self._value(f"SELECT count(*) FROM poses WHERE {where} AND frame_id = ?", *values, frame_id)
        stride = max(1, -(-total // most))
        poses = []
        pose = self._pose(span, frame_id, "ASC", 0)
        while pose:
            poses.append(pose)
            rest = replace(span, since=pose.stamp + 1)
            pose = self._pose(rest, frame_id, "ASC", stride - 1)
        if (last := self.last_pose(span, frame_id)) and last != poses[-1]:
            poses.append(last)
        return poses, stride

    def jumps(self, span: Span) -> list[int]:
        """The stamps of the poses to which the way was not seen."""
        where, values = self._within(span, "poses")
        statement = f"SELECT stamp FROM poses WHERE {where} AND jumped ORDER BY stamp"
        return [row["stamp"] for row in self._db.execute(statement, values)]

    def _pose(self, span: Span, frame_id: str, way: str, skipped: int) -> Pose | None:
        where, values = self._within(span, "poses")
        # The inner query passes over poses in an index, without reading them.
        found = f"SELECT serial FROM poses WHERE {where} AND frame_id = ? ORDER BY stamp {way} LIMIT 1 OFFSET ?"
        statement = f"SELECT {rows.POSE} FROM poses WHERE serial = ({found})"
        row = self._db.execute(statement, (*values, frame_id, skipped)).fetchone()
        return rows.pose(row) if row else None

    def _value(self, statement: str, *values: Any) -> Any:
        return self._db.execute(statement, values).fetchone()[0]

    def _within(self, span: Span, table: str) -> tuple[str, list[Any]]:
        conditions = within(self._placed(span), _TIME_COLUMNS[table])
        return str(conditions), conditions.values


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
