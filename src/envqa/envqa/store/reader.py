"""The Timeline protocol over SQLite."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from msgspec.structs import replace

from envqa.records import Frame, Note, Pose, Sighting, Step
from envqa.records.pddl import Deed
from envqa.records.timeline import (
    ANY_NOTE,
    WHOLE,
    NoteFilter,
    Part,
    SightingFilter,
    Slots,
    Span,
    StepFilter,
    Tally,
    TaskFilter,
    Total,
)
from envqa.records.types import Map, TaskRun
from envqa.records.vocabulary import Vocabulary
from envqa.store import conditions, rows, step_search
from envqa.store.conditions import FEW_NAMES, Conditions, of_part, within
from envqa.store.run_reader import SLACK, common
from envqa.store.schema import IS_LATE
from envqa.store.step_search import is_of_arguments
from envqa.store.tables import TABLES
from envqa.store.telemetry_reader import TelemetryReader
from envqa.store.totals import Totals
from envqa.store.vectors import SqliteVectors
from envqa.store.vocabulary_reader import VocabularyReader

_LAST_ROWS = "SELECT (SELECT max(serial) FROM steps), (SELECT max(serial) FROM sightings)"
_FEW_SIGHTINGS = 100  # are read sooner than the objects are counted
_SCANS_A_SEARCH = 3  # so many sightings can be read in the time of one search through an index


Filter = TypeVar("Filter", StepFilter, SightingFilter, TaskFilter)


class SqliteTimeline(TelemetryReader):
    def __init__(self, connection: sqlite3.Connection, part: Part = WHOLE) -> None:
        super().__init__(connection, part)
        self._vocabularies = VocabularyReader(connection)

    def within(self, part: Part) -> "SqliteTimeline":
        if (part := common(part, self._part)) == self._part:
            return self
        return self._memo.get(("view", part), partial(self._view, part))

    def _view(self, part: Part) -> "SqliteTimeline":
        view = SqliteTimeline(self._db, part)
        view._vocabularies, view._memo = self._vocabularies, self._memo
        return view

    def vocabulary(self) -> Vocabulary:
        """A run has its own, so that it is read as it would be alone."""
        if self._part.run is None:
            return self._memo.get("vocabulary", self._vocabularies.whole)
        version = (self._part.run, *self._db.execute(_LAST_ROWS).fetchone())
        return self._vocabularies.of_run(version, self._names_in_run)

    def _names_in_run(self) -> list[tuple[str, str]]:
        deeds = [tally.deed for tally in self.tally(StepFilter())]
        names = [("action", deed.action) for deed in deeds] + [("object", arg) for deed in deeds for arg in deed.args]
        where = within(Span(part=self._part))
        for table, column in (("sightings", "type"), ("sightings", "place"), ("poses", "place")):
            found = self._db.execute(f"SELECT DISTINCT +{column} FROM {table} WHERE {where}", where.values)
            names += (("object", name) for (name,) in found)
        names += (("object", place.name) for run in self.runs(Span()) for place in run.places)
        return [*names, *(("task", episode.task) for episode in self.episodes())]

    def _narrowed(self, where: Filter) -> Filter:
        return where if (span := self._placed(where.span)) is where.span else replace(where, span=span)

    def task_counts(self, span: Span, tasks: Collection[str] | None) -> dict[str, int]:
        counts = Counter[str]()
        for tally in self.task_tally(TaskFilter(span=span, tasks=tasks)):
            counts[tally.deed.action] += tally.count
        return counts

    def task_tally(self, where: TaskFilter) -> list[Tally]:
        return Totals(self._db, self._narrowed(where)).by_name()

    def task_runs(
        self, where: TaskFilter, *, newest_first: bool = False, limit: int | None = None
    ) -> Iterator[TaskRun]:
        return map(
            rows.task,
            self._rows(rows.TASK, "episodes", conditions.of_tasks(self._narrowed(where)), newest_first, limit, "start"),
        )

    def task_run_counts(self, where: TaskFilter) -> dict[str, int]:
        wanted = conditions.of_tasks(self._narrowed(where))
        statement = (
            f"SELECT {rows.RUN_NAME}, count(*) FROM episodes WHERE {wanted} GROUP BY 1 ORDER BY min(start), min(rowid)"
        )
        return {name: count for name, count in self._db.execute(statement, wanted.values)}  # noqa: C416

    def task_total(self, where: TaskFilter) -> Total:
        return Totals(self._db, self._narrowed(where)).total()

    def extreme_task(self, where: TaskFilter, *, longest: bool) -> TaskRun | None:
        key = Totals(self._db, self._narrowed(where)).extreme(longest=longest)
        row = self._db.execute(f"SELECT {rows.TASK} FROM episodes WHERE rowid = ?", (key,)).fetchone()
        return rows.task(row) if row else None

    def late_tasks(self, where: TaskFilter) -> list[tuple[int, TaskRun]]:
        wanted = conditions.of_tasks(self._narrowed(where), by_lane=False)
        found = self._db.execute(f"SELECT start, {rows.TASK} FROM episodes WHERE {IS_LATE} AND {wanted}", wanted.values)
        return [(row[0], rows.task(row[1:])) for row in found]

    def step(self, step_id: str) -> Step | None:
        row = self._db.execute(f"SELECT {rows.STEP} FROM steps WHERE id = ?", (step_id,)).fetchone()
        return rows.step(row) if row else None

    def steps(self, where: StepFilter, *, newest_first: bool = False, limit: int | None = None) -> Iterator[Step]:
        return map(rows.step, self._step_rows(self._narrowed(where), newest_first, limit))

    def _step_rows(self, where: StepFilter, newest_first: bool, limit: int | None) -> Iterator[sqlite3.Row]:
        if where.actions is not None and not where.actions:
            return iter(())
        if is_of_arguments(where):
            return step_search.search(self._db, where, newest_first, limit)
        return self._rows(rows.STEP, "steps", conditions.of_steps(where), newest_first, limit, "start")

    def has_steps(self, where: StepFilter) -> bool:
        if is_of_arguments(where := self._narrowed(where)):
            return any(self._step_rows(where, True, 1))
        wanted = conditions.of_steps(where)
        return bool(self._number(f"SELECT EXISTS (SELECT * FROM steps WHERE {wanted})", wanted.values))

    def count_steps(self, where: StepFilter) -> int:
        return self.step_total(where).count

    def step_total(self, where: StepFilter) -> Total:
        where = self._narrowed(where)
        return step_search.total(self._db, where) if is_of_arguments(where) else Totals(self._db, where).total()

    def totals_by_slot(self, where: StepFilter | TaskFilter, slots: Slots) -> dict[int, Total]:
        return Totals(self._db, replace(where, span=self._placed(where.span))).by_slot(slots)

    def tally(self, where: StepFilter) -> list[Tally]:
        return step_search.tally(self._db, self._narrowed(where))

    def first_arguments(self, where: StepFilter) -> dict[str | None, int]:
        wanted = conditions.of_steps(self._narrowed(where))
        statement = f"SELECT nullif(json_extract(args, '$[0]'), '') FROM steps WHERE {wanted} ORDER BY start, serial"
        return Counter(name for (name,) in self._db.execute(statement, wanted.values))

    def action_tally(self, where: StepFilter) -> list[Tally]:
        if not is_of_arguments(where):
            return Totals(self._db, self._narrowed(where)).by_name()
        totals = Total.by(self.tally(where), lambda tally: (tally.deed.action, tally.outcome))
        return [Tally(Deed(action), outcome, t.count, t.timed, t.duration) for (action, outcome), t in totals.items()]

    def extreme_step(self, where: StepFilter, *, longest: bool) -> Step | None:
        if is_of_arguments(where := self._narrowed(where)):
            timed = (row for row in self._step_rows(where, False, None) if row["start"] >= 0 and row["end"] is not None)
            row = (max if longest else min)(timed, key=lambda row: row["end"] - row["start"], default=None)
        else:
            key = Totals(self._db, where).extreme(longest=longest)
            row = self._db.execute(f"SELECT {rows.STEP} FROM steps WHERE serial = ?", (key,)).fetchone()
        return rows.step(row) if row else None

    def episodes_with(self, where: StepFilter) -> list[str]:
        if is_of_arguments(where := self._narrowed(where)):
            found = dict.fromkeys((row["episode"], row["run"]) for row in self._step_rows(where, False, None))
        else:
            wanted = conditions.of_steps(where)
            groups = "+episode, run * (episode = '') ORDER BY min(start), min(serial)"
            found = dict.fromkeys(
                self._db.execute(f"SELECT episode, run FROM steps WHERE {wanted} GROUP BY {groups}", wanted.values)
            )
        names = (episode or (run.id if (run := self.run(key)) else "") for episode, key in found)
        return list(dict.fromkeys(filter(None, names)))

    def types_seen(self, where: SightingFilter) -> list[str]:
        span, wanted = where.span, conditions.of_sightings(self._narrowed(where))
        # Over all time SQLite goes through the index of types, and passes over what is left of each that it has found.
        is_short = span.since is not None or span.episode is not None or self._part.run is not None
        statement = f"SELECT DISTINCT {'+' * is_short}type FROM sightings WHERE {wanted}"
        return [name for (name,) in self._db.execute(statement, wanted.values)]

    def last_sightings(self, where: SightingFilter) -> list[Sighting]:
        where = self._narrowed(where)
        wanted, objects = conditions.of_sightings(where), conditions.of_sightings(replace(where, span=Span()))
        read = wanted
        if where.span.episode is None and self._are_many(wanted, objects):
            period = within(where.span)
            last = (
                "SELECT serial FROM sightings WHERE place = sighted.place AND type = sighted.type "
                f"AND object_id = sighted.object_id AND {period} ORDER BY stamp DESC LIMIT 1"
            )
            read = Conditions()
            read.add(f"serial IN (SELECT ({last}) FROM sighted WHERE {objects})", *period.values, *objects.values)
        moments = (
            "SELECT type AS kind, object_id AS object, max(stamp) AS moment "
            f"FROM sightings WHERE {read} GROUP BY +type, +object_id"
        )
        written_last = (
            "SELECT max(+serial) FROM sightings "
            f"WHERE stamp = moment AND type = kind AND object_id = object AND {wanted}"
        )
        chosen = Conditions()
        chosen.add(f"serial IN (SELECT ({written_last}) FROM ({moments}))", *wanted.values, *read.values)
        return list(map(rows.sighting, self._rows(rows.SIGHTING, "sightings", chosen, False, None)))

    def _are_many(self, sightings: Conditions, objects: Conditions) -> bool:
        """Whether it is quicker to look up each object in each of its places than to read the sightings."""

        def are_over(count: int) -> bool:
            statement = f"SELECT EXISTS (SELECT * FROM (SELECT 1 FROM sightings WHERE {sightings} LIMIT 1 OFFSET ?))"
            return bool(self._number(statement, [*sightings.values, count]))

        counting = f"SELECT count(*) FROM sighted WHERE {objects}"
        return are_over(_FEW_SIGHTINGS) and are_over(_SCANS_A_SEARCH * self._number(counting, objects.values))

    def sightings(
        self, where: SightingFilter, *, newest_first: bool = False, limit: int | None = None
    ) -> Iterator[Sighting]:
        where = self._narrowed(where)
        if (limit or newest_first) and len(where.types or ()) > FEW_NAMES and where.span.episode is None:
            return islice(map(rows.sighting, self._of_many_types(where, newest_first, limit)), limit)
        return map(
            rows.sighting, self._rows(rows.SIGHTING, "sightings", conditions.of_sightings(where), newest_first, limit)
        )

    def _of_many_types(self, where: SightingFilter, newest_first: bool, limit: int | None) -> Iterator[sqlite3.Row]:
        """One of them is soon met among the nearest sightings. Only then is each looked up in the index."""
        types, count, last = frozenset(where.types or ()), 0, None
        any_type = conditions.of_sightings(replace(where, types=None))
        for last in self._rows("type, stamp, serial", "sightings", any_type, newest_first, len(types)):
            count += 1
            if last[0] in types:
                yield self._db.execute(f"SELECT {rows.SIGHTING} FROM sightings WHERE serial = ?", last[2:]).fetchone()
        if last and count == len(types):
            rest = conditions.of_sightings(where)
            rest.add(f"(+stamp, +serial) {'<' if newest_first else '>'} (?, ?)", *last[1:])
            yield from self._rows(rows.SIGHTING, "sightings", rest, newest_first, limit)

    def frames(self, span: Span, *, newest_first: bool = False, limit: int | None = None) -> Iterator[Frame]:
        return map(rows.frame, self._rows(rows.FRAME, "frames", within(self._placed(span)), newest_first, limit))

    def frame_ids(self, span: Span) -> list[str]:
        return [row["id"] for row in self._rows("id", "frames", within(self._placed(span)), False, None)]

    def frame(self, frame_id: str) -> Frame | None:
        row = self._db.execute(f"SELECT {rows.FRAME} FROM frames WHERE id = ?", (frame_id,)).fetchone()
        return rows.frame(row) if row else None

    def frame_id_at(self, episode: str, stamp: int) -> str:
        row = self._last_by("id", "frames", episode, stamp)
        return row["id"] if row else ""

    def poses(self, span: Span, *, newest_first: bool = False, limit: int | None = None) -> Iterator[Pose]:
        return map(rows.pose, self._rows(rows.POSE, "poses", within(self._placed(span)), newest_first, limit))

    def pose_at(self, episode: str, stamp: int) -> Pose | None:
        row = self._last_by(rows.POSE, "poses", episode, stamp)
        return rows.pose(row) if row else None

    def notes(
        self, span: Span, where: NoteFilter = ANY_NOTE, *, newest_first: bool = False, limit: int | None = None
    ) -> Iterator[Note]:
        found = self._rows(rows.NOTE, "notes", conditions.of_notes(self._placed(span), where), newest_first, limit)
        return map(rows.note, found)

    def count_notes(self, span: Span, where: NoteFilter) -> int:
        wanted = conditions.of_notes(self._placed(span), where)
        return self._number(f"SELECT total(count) FROM notes WHERE {wanted}", wanted.values)

    def note_sources(self) -> list[str]:
        where = of_part(self._part, indexed=False)
        statement = f"SELECT DISTINCT source FROM notes WHERE {where}"
        return self._memo.get(
            ("note sources", self._part), lambda: [name for (name,) in self._db.execute(statement, where.values)]
        )

    def map(self, span: Span) -> Map | None:
        where = within(replace(self._in_time(span), since=None))
        row = self._rows(rows.MAP, "maps", where, True, 1).fetchone()
        return rows.grid(row) if row else None

    def derived(self, model: str, episode: str) -> bytes | None:
        row = self._db.execute("SELECT data FROM derived WHERE model = ? AND episode = ?", (model, episode)).fetchone()
        return row["data"] if row else None

    def vectors(self, model: str) -> SqliteVectors:
        return SqliteVectors(self._db, model, self.frame, self._placed)

    def forgettings(self) -> int:
        return self._db.execute("SELECT max(serial) FROM forgotten").fetchone()[0] or 0

    def _last_by(self, columns: str, table: str, episode: str, stamp: int) -> Any:
        """What a run left behind does not show a moment after its end."""
        where = within(self._placed(Span(episode=episode or None, until=stamp + 1)))
        where.add("TRUE" if episode else "(run != 0 OR +episode = '')")
        last = f"SELECT serial FROM {table} WHERE {where} ORDER BY stamp DESC, serial DESC LIMIT 1"
        is_over = f'EXISTS (SELECT * FROM runs WHERE runs.run = {table}.run AND runs.run != 0 AND "end" < ?)'
        statement = f"SELECT {columns} FROM {table} WHERE serial = ({last}) AND NOT {is_over}"
        return self._db.execute(statement, (*where.values, stamp - SLACK)).fetchone()

    def _rows(
        self, columns: str, table: str, where: Conditions, newest_first: bool, limit: int | None, time: str = "stamp"
    ) -> sqlite3.Cursor:
        statement = _select(columns, table, where, newest_first, time)
        return self._db.execute(statement, (*where.values, -1 if limit is None else limit))

    def _number(self, statement: str, values: Sequence[Any]) -> int:
        return int(self._db.execute(statement, values).fetchone()[0])


def _select(columns: str, table: str, where: Conditions, newest_first: bool, time: str) -> str:
    """Its last parameter is the limit."""
    way = "DESC" if newest_first else "ASC"
    key = TABLES[table].key if table in TABLES else "serial"
    return f"SELECT {columns} FROM {table} WHERE {where} ORDER BY {time} {way}, {key} {way} LIMIT ?"
