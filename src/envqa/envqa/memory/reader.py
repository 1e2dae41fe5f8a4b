"""The Timeline protocol over SQLite."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

from envqa.records import Box, Episode, Frame, Note, Outcome, Pose, Sighting, Step
from envqa.records.timeline import SightingFilter, Span, StepFilter, Vocabulary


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
        if names is not None:
            self.add(clause.format(", ".join("?" * len(names))), *names)


def _within(span: Span, column: str = "stamp") -> _Conditions:
    conditions = _Conditions()
    conditions.add("episode = ?", span.episode)
    conditions.add(f"{column} >= ?", span.since)
    conditions.add(f"{column} < ?", span.until)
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
    conditions.one_of("outcome IN ({})", where.outcomes)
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
        connection.row_factory = sqlite3.Row
        self._db = connection
        self._vocabulary = Vocabulary(frozenset(), frozenset())
        self._vocabulary_version: tuple[Any, ...] = ()

    def vocabulary(self) -> Vocabulary:
        """The same object until a name is added or removed, so callers can cache what they derive from it."""
        version = tuple(self._db.execute("SELECT max(id), count(*) FROM names").fetchone())
        if version != self._vocabulary_version:
            rows = self._db.execute("SELECT kind, name FROM names").fetchall()
            actions, objects = (frozenset(name for kind, name in rows if kind == k) for k in ("action", "object"))
            self._vocabulary, self._vocabulary_version = Vocabulary(actions, objects), version
        return self._vocabulary

    def episodes(self) -> list[Episode]:
        return [_episode(row) for row in self._db.execute("SELECT * FROM episodes ORDER BY start, rowid")]

    def episode(self, name: str) -> Episode | None:
        for condition in ("id = :name", "label = :name AND label != ''", *(["TRUE"] if name == "latest" else [])):
            statement = f"SELECT * FROM episodes WHERE {condition} ORDER BY recency DESC, rowid DESC LIMIT 1"
            if row := self._db.execute(statement, {"name": name}).fetchone():
                return _episode(row)
        return None

    def step(self, step_id: str) -> Step | None:
        row = self._db.execute(f"SELECT {_STEP_COLUMNS} FROM steps WHERE id = ?", (step_id,)).fetchone()
        return _step(row) if row else None

    def steps(self, where: StepFilter, *, newest_first: bool = False, limit: int | None = None) -> Iterator[Step]:
        return map(_step, self._rows(_STEP_COLUMNS, "steps", _step_conditions(where), newest_first, limit, "start"))

    def count_steps(self, where: StepFilter) -> int:
        conditions = _step_conditions(where)
        return int(self._db.execute(f"SELECT count(*) FROM steps WHERE {conditions}", conditions.values).fetchone()[0])

    def sightings(
        self, where: SightingFilter, *, newest_first: bool = False, limit: int | None = None
    ) -> Iterator[Sighting]:
        conditions = _within(where.span)
        conditions.one_of("type IN ({})", where.types)
        conditions.one_of("place IN ({})", where.places)
        conditions.add("object_id = ?", where.object_id)
        return map(_sighting, self._rows("*", "sightings", conditions, newest_first, limit))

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
        columns = "stamp, x, y, z, yaw, frame_id, episode"
        return (Pose(**row) for row in self._rows(columns, "poses", _within(span), newest_first, limit))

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

    def _rows(
        self, columns: str, table: str, where: _Conditions, newest_first: bool, limit: int | None, time: str = "stamp"
    ) -> sqlite3.Cursor:
        way = "DESC" if newest_first else "ASC"
        statement = f"SELECT {columns} FROM {table} WHERE {where} ORDER BY {time} {way}, serial {way} LIMIT ?"
        return self._db.execute(statement, (*where.values, -1 if limit is None else limit))


_FRAME_COLUMNS = "id, stamp, camera, episode, jpeg"
_STEP_COLUMNS = (
    "*, (SELECT action FROM deeds WHERE id = deed) AS action, (SELECT args FROM deeds WHERE id = deed) AS args"
)


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))


def _fields(kind: type[Episode | Step | Sighting], row: sqlite3.Row, **decoded: Any) -> dict[str, Any]:
    return {name: row[name] for name in kind.__dataclass_fields__} | decoded


def _episode(row: sqlite3.Row) -> Episode:
    return Episode(**_fields(Episode, row))


def _step(row: sqlite3.Row) -> Step:
    return Step(**_fields(Step, row, args=_words(row["args"]), outcome=Outcome(row["outcome"])))


def _sighting(row: sqlite3.Row) -> Sighting:
    box = Box(*json.loads(row["box"])) if row["box"] else None
    states, attributes = _words(row["states"]), _words(row["attributes"])
    return Sighting(**_fields(Sighting, row, states=states, attributes=attributes, box=box))
