"""The Timeline protocol over SQLite."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

from envqa.memory import losses
from envqa.memory.vectors import SqliteVectors
from envqa.records import Box, Episode, Frame, Note, Outcome, Pose, Sighting, Step
from envqa.records.pddl import Deed
from envqa.records.timeline import Loss, SightingFilter, Span, StepFilter, Tally, Vocabulary
from envqa.records.types import INFERRED

_MOST_PARAMETERS = 500  # longer lists travel as one JSON array, since SQLite limits their number


class _Conditions:
    """A WHERE clause. Recorded text only ever travels as a parameter."""

    def __init__(self) -> None:
        self._clauses: list[str] = []
        self.values: list[Any] = []

    def __bool__(self) -> bool:
        return bool(self._clauses)

    def __str__(self) -> str:
        return " AND ".join(self._clauses) or "TRUE"

    def add(self, clause: str, *values: Any) -> None:
        """A value of None leaves the clause out."""
        if None not in values:
            self._clauses.append(clause)
            self.values += values

    def one_of(self, clause: str, names: Collection[str] | None) -> None:
        """`{}` in the clause stands for the names."""
        if names is not None and len(names) > _MOST_PARAMETERS:
            self.add(clause.format("SELECT value FROM json_each(?)"), json.dumps(list(names)))
        elif names is not None:
            self.add(clause.format(", ".join("?" * len(names))), *names)


def _within(span: Span, column: str = "stamp") -> _Conditions:
    conditions = _Conditions()
    conditions.add("episode = ?", span.episode)
    conditions.add(f"{column} >= ?", span.since)
    conditions.add(f"{column} < ?", span.until)
    return conditions


_IDS_OF_DEEDS = (
    "SELECT deeds.id FROM json_each(?) AS wanted CROSS JOIN deeds "
    "ON action = json_extract(wanted.value, '$[0]') AND args = json_extract(wanted.value, '$[1]')"
)

_LEADERS = f"""
SELECT DISTINCT action, json_extract(args, '$[0]') AS leader FROM deeds WHERE json_array_length(args) = 3
AND (SELECT source FROM steps WHERE deed = deeds.id LIMIT 1) GLOB '{INFERRED}*action*'  -- either of PlanSys2's topics
AND NOT EXISTS (SELECT * FROM deed_args WHERE name = leader AND position > 0)
"""


@lru_cache(maxsize=1 << 14)
def _deed_as_json(deed: Deed) -> str:
    return json.dumps((deed.action, json.dumps(deed.args)), ensure_ascii=False)


def _sighting_conditions(where: SightingFilter) -> _Conditions:
    conditions = _within(where.span)
    conditions.one_of("type IN ({})", where.types)
    conditions.one_of("place IN ({})", where.places)
    conditions.add("object_id = ?", where.object_id)
    return conditions


def _run_conditions(span: Span, tasks: Collection[str] | None) -> _Conditions:
    conditions = _within(Span(since=span.since, until=span.until), "start")
    conditions.add("id = ?", span.episode)
    conditions.one_of("task IN ({})", tasks)
    return conditions


def _step_conditions(where: StepFilter) -> _Conditions:
    deeds = _Conditions()
    deeds.one_of("action IN ({})", where.actions)
    for position, names in enumerate(where.args):
        deeds.one_of(f"id IN (SELECT deed FROM deed_args WHERE position = {position} AND name IN ({{}}))", names)
    for names in where.mentions:
        deeds.one_of("id IN (SELECT deed FROM deed_args WHERE name IN ({}))", names)

    conditions = _within(where.span, "start")
    if deeds:
        conditions.add(f"deed IN (SELECT id FROM deeds WHERE {deeds})", *deeds.values)
    if where.deeds is not None:
        conditions.add(f"deed IN ({_IDS_OF_DEEDS})", f"[{','.join(map(_deed_as_json, where.deeds))}]")
    conditions.one_of("outcome IN ({})", where.outcomes)
    if where.outcomes is not None and Outcome.SUCCEEDED not in where.outcomes:
        conditions.add("outcome != 'succeeded'")  # selects the partial index
    if where.top_level is not None:
        conditions.add("parent_id = ''" if where.top_level else "+parent_id != ''")
    conditions.add("parent_id != '' AND parent_id = ?", where.parent_id)  # the first half selects the partial index
    for sign, step in ((">", where.after), ("<", where.before)):
        if step:
            serial = "(SELECT serial FROM steps WHERE id = ?)"
            conditions.add(f"start {sign}= ? AND (start, serial) {sign} (?, {serial})", step.start, step.start, step.id)
    return conditions


class SqliteTimeline:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._vocabulary = Vocabulary(frozenset(), frozenset())
        self._vocabulary_version: tuple[Any, ...] = ()

    def vocabulary(self) -> Vocabulary:
        """The same object until a name is added or removed, so callers can cache what they derive from it."""
        version = tuple(self._db.execute("SELECT (SELECT max(id) FROM names), (SELECT count(*) FROM names)").fetchone())
        if version != self._vocabulary_version:
            rows = self._db.execute("SELECT kind, name FROM names").fetchall()
            names = (frozenset(name for kind, name in rows if kind == k) for k in ("action", "object", "task"))
            actions, objects, tasks = names
            leaders = frozenset((action, name) for action, name in self._db.execute(_LEADERS))
            self._vocabulary, self._vocabulary_version = Vocabulary(actions, objects, tasks, leaders), version
        return self._vocabulary

    def episodes(self) -> list[Episode]:
        return [_episode(row) for row in self._db.execute("SELECT * FROM episodes ORDER BY start, rowid")]

    def episode(self, name: str) -> Episode | None:
        for condition in ("id = :name", "label = :name AND label != ''", *(["TRUE"] if name == "latest" else [])):
            statement = f"SELECT * FROM episodes WHERE {condition} ORDER BY recency DESC, rowid DESC LIMIT 1"
            if row := self._db.execute(statement, {"name": name}).fetchone():
                return _episode(row)
        return None

    def runs(self, span: Span, tasks: Collection[str] | None, *, newest_first: bool = False) -> Iterator[Episode]:
        where, way = _run_conditions(span, tasks), "DESC" if newest_first else "ASC"
        statement = f"SELECT * FROM episodes WHERE {where} ORDER BY start {way}, rowid {way}"
        return map(_episode, self._db.execute(statement, where.values))

    def task_counts(self, span: Span, tasks: Collection[str] | None) -> dict[str, int]:
        where = _run_conditions(span, tasks)
        statement = f"SELECT task, count(*) FROM episodes WHERE {where} GROUP BY task ORDER BY min(start)"
        return {task: count for task, count in self._db.execute(statement, where.values)}  # noqa: C416

    def deeds(self, actions: Collection[str] | None, mentioning: Collection[str] | None) -> list[Deed]:
        where = _Conditions()
        where.one_of("id IN (SELECT deed FROM deed_args WHERE name IN ({}))", mentioning)
        where.one_of("+action IN ({})" if where else "action IN ({})", actions)  # a name narrows more than an action
        rows = self._db.execute(f"SELECT action, args FROM deeds WHERE {where}", where.values)
        return [Deed(action, _words(args)) for action, args in rows]

    def step(self, step_id: str) -> Step | None:
        row = self._db.execute(f"SELECT {_STEP_COLUMNS} FROM steps WHERE id = ?", (step_id,)).fetchone()
        return _step(row) if row else None

    def steps(self, where: StepFilter, *, newest_first: bool = False, limit: int | None = None) -> Iterator[Step]:
        return map(_step, self._rows(_STEP_COLUMNS, "steps", _step_conditions(where), newest_first, limit, "start"))

    def count_steps(self, where: StepFilter) -> int:
        conditions = _step_conditions(where)
        return int(self._db.execute(f"SELECT count(*) FROM steps WHERE {conditions}", conditions.values).fetchone()[0])

    def tally(self, where: StepFilter) -> list[Tally]:
        conditions = _step_conditions(where)
        length = 'CASE WHEN start >= 0 THEN "end" - start END'
        rows = self._db.execute(
            f"SELECT {_DEED_COLUMNS}, outcome, count(*), count({length}), total({length}) FROM steps "
            f"WHERE {conditions} GROUP BY +deed, +outcome ORDER BY min(start), min(serial)",
            conditions.values,
        )
        return [
            Tally(Deed(action, _words(args)), Outcome(outcome), count, timed, round(duration))
            for action, args, outcome, count, timed, duration in rows
        ]

    def episodes_with(self, where: StepFilter) -> list[str]:
        conditions = _step_conditions(where)
        statement = f"SELECT episode FROM steps WHERE {conditions} GROUP BY +episode ORDER BY min(start)"
        return [episode for (episode,) in self._db.execute(statement, conditions.values) if episode]

    def last_sightings(self, where: SightingFilter) -> list[Sighting]:
        conditions = _sighting_conditions(where)
        # With max(), SQLite takes the other columns from the row that has it.
        statement = f"SELECT *, max(stamp) FROM sightings WHERE {conditions} GROUP BY +type, +object_id ORDER BY stamp"
        return [_sighting(row) for row in self._db.execute(statement, conditions.values)]

    def sightings(
        self, where: SightingFilter, *, newest_first: bool = False, limit: int | None = None
    ) -> Iterator[Sighting]:
        return map(_sighting, self._rows("*", "sightings", _sighting_conditions(where), newest_first, limit))

    def frames(self, span: Span, *, newest_first: bool = False, limit: int | None = None) -> Iterator[Frame]:
        return (Frame(**row) for row in self._rows(_FRAME_COLUMNS, "frames", _within(span), newest_first, limit))

    def frame_ids(self, span: Span) -> list[str]:
        return [row["id"] for row in self._rows("id", "frames", _within(span), False, None)]

    def frame(self, frame_id: str) -> Frame | None:
        row = self._db.execute(f"SELECT {_FRAME_COLUMNS} FROM frames WHERE id = ?", (frame_id,)).fetchone()
        return Frame(**row) if row else None

    def frame_id_at(self, episode: str, stamp: int) -> str:
        row = self._rows("id", "frames", _within(Span(episode=episode, until=stamp + 1)), True, 1).fetchone()
        return row["id"] if row else ""

    def poses(self, span: Span, *, newest_first: bool = False, limit: int | None = None) -> Iterator[Pose]:
        rows = self._rows("*", "poses", _within(span), newest_first, limit)
        return (Pose(**_fields(Pose, row, jumped=bool(row["jumped"]))) for row in rows)

    def pose_at(self, episode: str, stamp: int) -> Pose | None:
        return next(self.poses(Span(episode=episode, until=stamp + 1), newest_first=True, limit=1), None)

    def notes(self, span: Span, *, newest_first: bool = False, limit: int | None = None) -> Iterator[Note]:
        conditions = _within(Span(since=span.since, until=span.until))
        conditions.add(
            'EXISTS (SELECT * FROM episodes WHERE id = ? AND stamp BETWEEN start AND coalesce("end", stamp))',
            span.episode,
        )
        rows = self._rows("stamp, text, level, source", "notes", conditions, newest_first, limit)
        return (Note(**row) for row in rows)

    def derived(self, model: str, episode: str) -> bytes | None:
        row = self._db.execute("SELECT data FROM derived WHERE model = ? AND episode = ?", (model, episode)).fetchone()
        return row["data"] if row else None

    def vectors(self, model: str) -> SqliteVectors:
        return SqliteVectors(self._db, model, self.frame)

    def forgettings(self) -> int:
        return self._db.execute("SELECT max(serial) FROM forgotten").fetchone()[0] or 0

    def loss(self, span: Span, kind: str) -> Loss | None:
        return losses.loss_in(self._db, span, kind)

    def _rows(
        self, columns: str, table: str, where: _Conditions, newest_first: bool, limit: int | None, time: str = "stamp"
    ) -> sqlite3.Cursor:
        way = "DESC" if newest_first else "ASC"
        statement = f"SELECT {columns} FROM {table} WHERE {where} ORDER BY {time} {way}, serial {way} LIMIT ?"
        return self._db.execute(statement, (*where.values, -1 if limit is None else limit))


_FRAME_COLUMNS = "id, stamp, camera, episode, (SELECT jpeg FROM pixels WHERE frame = serial) AS jpeg"
_DEED_COLUMNS = "(SELECT action FROM deeds WHERE id = deed) AS action, (SELECT args FROM deeds WHERE id = deed) AS args"
_STEP_COLUMNS = f"*, {_DEED_COLUMNS}"


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))


def _fields(kind: type[Episode | Step | Sighting | Pose], row: sqlite3.Row, **decoded: Any) -> dict[str, Any]:
    return {name: row[name] for name in kind.__dataclass_fields__} | decoded


def _episode(row: sqlite3.Row) -> Episode:
    return Episode(**_fields(Episode, row))


def _step(row: sqlite3.Row) -> Step:
    return Step(**_fields(Step, row, args=_words(row["args"]), outcome=Outcome(row["outcome"])))


def _sighting(row: sqlite3.Row) -> Sighting:
    box = Box(*json.loads(row["box"])) if row["box"] else None
    states, attributes = _words(row["states"]), _words(row["attributes"])
    return Sighting(**_fields(Sighting, row, states=states, attributes=attributes, box=box))
