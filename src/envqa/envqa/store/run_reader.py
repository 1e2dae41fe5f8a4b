"""Whose the records are, and when they were being heard: the lanes, the runs and their coverage."""

import sqlite3
from collections.abc import Callable, Collection, Hashable, Iterator
from functools import partial
from heapq import merge
from typing import Any, TypeVar

from msgspec.structs import replace

from envqa.records import Coverage, Episode, Run, Step
from envqa.records.names import MARK
from envqa.records.stamps import END_OF_TIME, FIRST_DATE, SECOND
from envqa.records.timeline import WHOLE, Lane, Part, Span, TaskFilter
from envqa.records.types import Loss, Shows
from envqa.store import conditions, rows
from envqa.store.conditions import Conditions, of_part
from envqa.store.forgotten import Forgotten
from envqa.store.memo import Memo

T = TypeVar("T")

SLACK = 5 * SECOND  # a record may come so long after its run's end, which is written only once a second
NAMESAKES = f"(id = :id OR id > :id || '{MARK}' AND id < :id || '{MARK}:')"

_AS_EPISODE = """id, start, "end", '' AS task, '' AS label, '' AS scene, '' AS renderer, run"""
_IS_BARE = "id NOT NULL AND NOT EXISTS (SELECT * FROM episodes WHERE episodes.run = runs.run)"
# Each is found from the one before, without reading its rows.
_KINDS = """
WITH RECURSIVE kinds (kind) AS (
    SELECT min(shows) FROM coverage UNION ALL SELECT (SELECT min(shows) FROM coverage WHERE shows > kind) FROM kinds
    WHERE kind NOT NULL
) SELECT kind FROM kinds WHERE kind NOT NULL
"""
_OF_LANE = "EXISTS (SELECT * FROM runs WHERE runs.lane = lanes.lane AND {})"
_HAS_STRAYS = "lane = 0 AND (EXISTS (SELECT * FROM episodes WHERE run = 0) OR NOT EXISTS (SELECT * FROM runs))"
_LANES = f"""
SELECT lane, robot, line, (SELECT coalesce(min(recency), 0) FROM runs WHERE runs.lane = lanes.lane),
    NOT ({_OF_LANE.format("id NOT NULL")} OR {_HAS_STRAYS}) FROM lanes
WHERE ({_OF_LANE.format("TRUE")} OR {_HAS_STRAYS})
"""
# An episode that is known only from its steps has shrunk to those that are left, so it may have reached its neighbours.
_EXTENT = """
SELECT iif(announced, start, (SELECT max(start) FROM steps WHERE start < episodes.start AND +lane = episodes.lane)),
       iif(announced, "end" + 1, (SELECT min(start) FROM steps WHERE start > episodes."end" AND +lane = episodes.lane))
FROM episodes WHERE id = ?
"""


class RunReader:
    def __init__(self, connection: sqlite3.Connection, part: Part = WHOLE) -> None:
        self._db, self._part, self._memo = connection, part, Memo(connection)

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        return self._memo.get((self._part, key), compute)

    def lanes(self) -> list[Lane]:
        every = self._memo.get("lanes", lambda: [Lane(*row) for row in self._db.execute(f"{_LANES} ORDER BY lane")])
        return [lane for lane in every if self._part.lanes is None or lane.number in self._part.lanes]

    def lane_of(self, run: int) -> int:
        return (self.part_of(run).lanes or (0,))[0]

    def part_of(self, run: int) -> Part:
        def read() -> Part:
            row = run and self._db.execute('SELECT lane, start, "end" FROM runs WHERE run = ?', (run,)).fetchone()
            return Part((row[0],), run, row[1], row[2] + SLACK) if row else Part((0,), run)

        return self._memo.get(("part", run), read)

    def run(self, key: int) -> Run | None:
        def read() -> Run | None:
            row = self._db.execute(f"SELECT {rows.RUN} FROM runs WHERE run = ?", (key,)).fetchone()
            return rows.run(row) if row else None

        return self._memo.get(("run", key), read)

    def runs(self, span: Span, *, newest_first: bool = False, limit: int | None = None) -> Iterator[Run]:
        span = self._placed(span)
        where, way = _overlapping(span), "DESC" if newest_first else "ASC"
        where.add(str(conditions.of_lanes(span.part)) if len(span.part.lanes or ()) == 1 else "TRUE")  # by their index
        where.add("run = (SELECT run FROM episodes WHERE id = ?)", span.episode)
        statement = f"SELECT {rows.RUN} FROM runs WHERE {where} ORDER BY recency {way}, id {way} LIMIT ?"
        return map(rows.run, self._db.execute(statement, (*where.values, -1 if limit is None else limit)))

    def coverage(self, span: Span, shows: Collection[str]) -> list[Coverage]:
        return list(self.remembered(("coverage", span, *shows), lambda: self._coverage(self._placed(span), shows)))

    def _coverage(self, span: Span, shows: Collection[str]) -> list[Coverage]:
        first, last = (span.episode and self._db.execute(_EXTENT, (span.episode,)).fetchone()) or (None, None)
        since = max(stamp for stamp in (span.since, first, span.part.since, -END_OF_TIME) if stamp is not None)
        until = min(stamp for stamp in (span.until, last, span.part.until, END_OF_TIME) if stamp is not None)
        where = _overlapping(replace(span, since=since, until=until))
        where.one_of("shows IN ({})", [Shows.EVERYTHING, *shows])
        where.add(str(conditions.of_lanes(span.part)))
        found = self._db.execute(f"SELECT {rows.COVERAGE} FROM coverage WHERE {where}", where.values)
        forgotten = self._forgotten(replace(span, since=since, until=until), Shows.FRAMES in shows)
        return sorted((*map(rows.coverage, found), *forgotten), key=lambda stretch: stretch.start)

    def _forgotten(self, span: Span, of_frames: bool) -> Iterator[Coverage]:
        """One episode or run loses nothing when another is forgotten."""
        if not self._memo.get("forgot", lambda: Forgotten(self._db).is_any):
            return
        where, lanes = Conditions(), span.part.lanes
        where.add("since < ? AND until > ?", span.until, span.since)
        where.add("(camera IS NULL OR ?)", of_frames)
        where.add("episode IS NULL AND ? NOT NULL", span.episode)
        where.add("coalesce(run, ?) = ?", span.part.run, span.part.run)
        where.one_of("(lane IS NULL OR lane IN ({}))", lanes)
        runs = f"SELECT * FROM runs WHERE {of_part(Part(lanes))}"
        was_recorded = """medium = 'earlier' OR start < forgotten.until AND "end" >= forgotten.since"""
        where.add(f"(EXISTS ({runs} AND ({was_recorded})) OR NOT EXISTS ({runs}))")
        statement = f"SELECT since, until, run, lane FROM forgotten WHERE {where}"
        for since, until, run, lane in self._db.execute(statement, where.values):
            is_dated_only = lane is None and lanes is not None and 0 not in lanes
            if (start := max(since, FIRST_DATE) if is_dated_only else since) < until:
                yield Coverage(source="", shows="", start=start, end=until - 1, loss=Loss.FORGOTTEN, run=run or 0)

    def was_forgotten(self, step: Step) -> bool:
        return any(Forgotten(self._db).has_step(step, lane) for lane in self._part.lanes or ())

    def shown(self) -> frozenset[str]:
        def read() -> frozenset[str]:
            where = of_part(self._part)
            where.add(str(conditions.of_lanes(self._part)))
            has_any = f"EXISTS (SELECT * FROM coverage WHERE shows = kind AND {where} AND loss = '')"
            return frozenset(kind for (kind,) in self._db.execute(f"{_KINDS} AND {has_any}", where.values))

        return self.remembered("shown", read)

    def episodes(self) -> list[Episode]:
        return list(self.episodes_in(Span()))

    def episodes_in(self, span: Span, *, newest_first: bool = False, with_runs: bool = False) -> Iterator[Episode]:
        where, way = conditions.of_tasks(TaskFilter(span=self._placed(span))), "DESC" if newest_first else "ASC"
        statements = [f"SELECT {rows.EPISODE} FROM episodes WHERE {where} ORDER BY start {way}, rowid {way}"]
        if with_runs:
            order = f"start {way}, recency {way}, id {way}"
            statements.append(f"SELECT {_AS_EPISODE} FROM runs WHERE {where} AND {_IS_BARE} ORDER BY {order}")
        found = (map(rows.episode, self._db.execute(statement, where.values)) for statement in statements)
        return merge(*found, key=lambda episode: episode.start, reverse=newest_first)

    def episode(self, name: str) -> Episode | None:
        searches = [("id = :id", "id = :id"), ("label = :id AND label != ''", "FALSE")]
        for search in searches + [("TRUE", _IS_BARE)] * (name == "latest"):
            if found := self._named(name, *search, limit=1):
                return found[0]
        return None

    def namesakes(self, name: str) -> list[Episode]:
        return self._named(name, NAMESAKES, NAMESAKES, limit=-1)[::-1]

    def _named(self, name: str, of_episodes: str, of_runs: str, limit: int) -> list[Episode]:
        """The latest first."""
        part = str(of_part(self._part)).replace("?", ":run")
        statements = (
            f"SELECT {rows.EPISODE}, recency FROM episodes WHERE {of_episodes} AND {part} "
            "ORDER BY recency DESC, rowid DESC",
            f"SELECT {_AS_EPISODE}, recency FROM runs WHERE {of_runs} AND {part} ORDER BY recency DESC, id DESC",
        )
        values = {"id": name, "run": self._part.run}
        found = [dict(row) for each in statements for row in self._db.execute(f"{each} LIMIT {limit}", values)]
        found.sort(key=lambda row: -row.pop("recency"))
        return [Episode(**row) for row in found]

    def _placed(self, span: Span) -> Span:
        """Within this reader's part. A run's id may stand where an episode's does."""
        if span.episode and (row := self._memo.get(("id", span.episode), partial(self._run_called, span.episode))):
            span = replace(span, episode=None, part=common(span.part, self.part_of(row[0])))
        if self._part is WHOLE or span.part == self._part:
            return span
        return replace(span, part=common(span.part, self._part))

    def _run_called(self, name: str) -> Any:
        return self._db.execute("SELECT run FROM runs WHERE id = ?", (name,)).fetchone()


def common(one: Part, other: Part) -> Part:
    if one == WHOLE or other in (WHOLE, one):
        return other if one == WHOLE else one
    lanes = tuple(lane for lane in one.lanes or () if lane in (other.lanes or ()))
    are_apart = None not in (one.run, other.run) and one.run != other.run
    return replace(other if one.run is None else one, lanes=() if are_apart else lanes)


def _overlapping(span: Span) -> Conditions:
    where = of_part(span.part)
    where.add('"end" >= ?', span.since)
    where.add("start < ?", span.until)
    return where
