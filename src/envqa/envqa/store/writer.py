"""Records as rows."""

import json
import sqlite3
import time
from dataclasses import replace
from typing import Any

from envqa.records import Episode, Frame, Note, Pose, Record, Sighting, Step
from envqa.records.stamps import END_OF_TIME, has_clock
from envqa.store import removal
from envqa.store.forgotten import Forgotten
from envqa.store.schema import padding_before


class RecordWriter:
    """Writes within one transaction, for which it remembers the names and deeds that it has met."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._deeds: dict[tuple[str, tuple[str, ...]], int] = {}
        self._names: set[tuple[str, str]] = set()
        self._forgotten = Forgotten(connection)
        self.kept_out = 0

    def write(self, record: Record) -> bool:
        """Whether the record was new."""
        placed = record
        if isinstance(record, Frame | Pose) and not record.episode:
            placed = replace(record, episode=self._episode_at(record.stamp))
        if self._forgotten.covers(record) or (placed is not record and self._forgotten.covers(placed)):
            self.kept_out += 1
            return False
        return self._store(placed)

    def _store(self, record: Record) -> bool:
        match record:
            case Step():
                return self._step(record)
            case Sighting():
                return self._sighting(record)
            case Episode():
                return self._episode(record)
            case Frame():
                return self._frame(record)
            case Pose():
                self._name("object", record.place)
                return self._insert("poses", _columns(record))
            case Note():
                return self._insert("notes", _columns(record))

    def _frame(self, frame: Frame) -> bool:
        row = _columns(frame)
        del row["jpeg"]
        if new := self._insert("frames", row):
            padding = padding_before(frame.jpeg)
            self._db.execute("INSERT INTO pixels VALUES (last_insert_rowid(), zeroblob(?), ?)", (padding, frame.jpeg))
        return new

    def _step(self, step: Step) -> bool:
        row = _columns(step) | {"deed": self._deed(step.action, step.args)}
        del row["action"], row["args"]
        if step.episode:
            self._imply_episode(step)
        if self._insert("steps", row):
            return True
        # A publisher's history, replayed, must not take a finished step back to "running".
        # Where messages are not numbered, only a later start tells a new attempt from the old one's beginning.
        reopens = "sequence = :sequence AND :outcome = 'running' AND outcome != 'running' AND :start <= start"
        self._update("steps", row, f"source != :source OR sequence <= :sequence AND NOT ({reopens})")
        return False

    def _deed(self, action: str, args: tuple[str, ...]) -> int:
        if (action, args) not in self._deeds:
            key = (action, json.dumps(args))
            found = self._db.execute("SELECT id FROM deeds WHERE action = ? AND args = ?", key).fetchone()
            if found is None:
                found = self._db.execute("INSERT INTO deeds (action, args) VALUES (?, ?) RETURNING id", key).fetchone()
                self._name("action", action)
                for position, name in enumerate(args):
                    self._insert("deed_args", {"name": name, "position": position, "deed": found[0]})
                    self._name("object", name)
            self._deeds[action, args] = found[0]
        return self._deeds[action, args]

    def _name(self, kind: str, name: str) -> None:
        if name and (kind, name) not in self._names:
            self._insert("names", {"kind": kind, "name": name})
            self._names.add((kind, name))

    def _sighting(self, sighting: Sighting) -> bool:
        self._name("object", sighting.type)
        self._name("object", sighting.place)
        row = _columns(sighting) | {
            "states": json.dumps(sighting.states),
            "attributes": json.dumps(sighting.attributes),
            "box": sighting.box and json.dumps(sighting.box),
        }
        if self._insert("sightings", row):
            return True
        self._update("sightings", row)
        return False

    def _imply_episode(self, step: Step) -> None:
        """A robot may name episodes in its steps and never publish them."""
        self._db.execute(
            'INSERT INTO episodes (id, start, "end", announced, recency) VALUES (?, ?, ?, 0, ?) '
            'ON CONFLICT DO UPDATE SET start = min(start, excluded.start), "end" = max("end", excluded."end"), '
            "recency = min(recency, excluded.recency) WHERE NOT announced",
            (step.episode, step.start, step.start if step.end is None else step.end, _recency(step.start)),
        )

    def _episode(self, episode: Episode) -> bool:
        self._name("task", episode.task)
        row = _columns(episode) | {"announced": 1, "recency": _recency(episode.start)}
        known = self._db.execute("SELECT announced FROM episodes WHERE id = ?", (episode.id,)).fetchone()
        if known is None:
            self._insert("episodes", row)
        else:
            self._update("episodes", row, 'NOT announced OR "end" IS NULL OR :end IS NOT NULL')
        self._claim_frames_and_poses(episode.id)
        return known is None or not known[0]

    def _claim_frames_and_poses(self, episode: str) -> None:
        """Their messages name no episode, and may have overtaken the one that starts or ends it."""
        start, end = self._db.execute(
            'SELECT start, coalesce("end", ?) FROM episodes WHERE id = ?', (END_OF_TIME, episode)
        ).fetchone()
        left_open = 'SELECT id FROM episodes WHERE "end" IS NULL AND start < ?'  # by a crash
        unclaimed = f"stamp BETWEEN ? AND ? AND (episode = '' OR episode IN ({left_open}))"
        for table in ("frames", "poses"):
            self._move(table, "", "episode = ? AND stamp > ?", episode, end)
            self._move(table, episode, unclaimed, start, end, start)

    def _move(self, table: str, episode: str, where: str, *values: object) -> None:
        """Only now may a row turn out to be one that was forgotten."""
        camera = "camera" if table == "frames" else "NULL"
        statement = f"UPDATE {table} SET episode = ? WHERE {where} RETURNING serial, stamp, {camera}"
        moved = self._db.execute(statement, (episode, *values)).fetchall()
        if gone := [serial for serial, *seen in moved if self._forgotten.covers_observation(episode, *seen)]:
            removal.delete_rows(self._db, table, gone)

    def _episode_at(self, stamp: int) -> str:
        found = self._db.execute(
            'SELECT id, "end" FROM episodes WHERE announced AND start <= ? ORDER BY start DESC LIMIT 1', (stamp,)
        ).fetchone()
        return found[0] if found and (found[1] is None or stamp <= found[1]) else ""

    def _insert(self, table: str, row: dict[str, Any]) -> bool:
        columns, places = '", "'.join(row), ", ".join("?" * len(row))
        statement = f'INSERT INTO {table} ("{columns}") VALUES ({places}) ON CONFLICT DO NOTHING'
        return self._db.execute(statement, tuple(row.values())).rowcount > 0

    def _update(self, table: str, row: dict[str, Any], condition: str = "TRUE") -> None:
        assignments = ", ".join(f'"{column}" = :{column}' for column in row if column != "id")
        self._db.execute(f"UPDATE {table} SET {assignments} WHERE id = :id AND ({condition})", row)


def _columns(record: Record) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__dataclass_fields__}


def _recency(start: int) -> int:
    return start if has_clock(start) else time.time_ns()
