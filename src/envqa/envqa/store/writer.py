"""Records as rows."""

import json
import sqlite3
import time
from dataclasses import replace
from typing import Any

from envqa.records import Episode, Frame, Note, Pose, Record, Run, Sighting, Step
from envqa.records.readings import outside
from envqa.records.stamps import END_OF_TIME, SECOND, has_date
from envqa.records.types import INFERRED, Account, ClockStep, Content, Map, Readings, Signal, time_of
from envqa.store import removal
from envqa.store.blocks import packed
from envqa.store.forgotten import Forgotten
from envqa.store.identities import Identities
from envqa.store.run_writer import Owner, RunWriter
from envqa.store.schema import padding_before

_END = '"end"'
_ADOPTED = "iif(run = 0, :run, run)"  # a file that is imported again takes over what format 2 had of it
_ECHO = SECOND // 2  # two recorders hear one message at slightly different times
_TOUCHING = """
SELECT serial, start, "end", run FROM readings WHERE signal = :signal AND lane = :lane AND "end" >= :start
AND start <= :end AND start >= (
    SELECT coalesce(max(start), :start) FROM readings WHERE signal = :signal AND lane = :lane AND start <= :start
)
"""


class RecordWriter:
    """Writes within one transaction, for which it remembers the names and deeds that it has met."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._deeds: dict[tuple[str, tuple[str, ...]], int] = {}
        self._signals: dict[Signal, int] = {}
        self._names: set[tuple[str, str]] = set()
        self._forgotten = Forgotten(connection)
        self._runs, self._ids = RunWriter(connection), Identities(connection)
        self._owner = Owner(0)  # of the record in hand
        self.kept_out = 0

    def write(self, record: Record) -> bool:
        """Whether the record was new."""
        owner = self._owner = self._runs.owner(record.run)
        if isinstance(record, Account):
            return self._account(record)
        if isinstance(record, Readings):
            for part in self._forgotten.left_of(record, owner.lane):
                self._readings(part)
            return False
        placed = self._placed(record)
        if self._forgotten.covers(record, owner.lane) or (
            placed is not record and self._forgotten.covers(placed, owner.lane)
        ):
            if isinstance(placed, Step) and not placed.parent_id:
                removal.note_cut(self._db, placed.episode, placed.end or placed.start)
            self.kept_out += 1
            return False
        self._runs.take_in(owner, time_of(record))
        return self._store(placed)

    def _account(self, record: Account) -> bool:
        if isinstance(record, ClockStep):
            self._runs.clock_step(record)
            return False
        is_forgotten = self._forgotten.covers_all(record, self._owner.lane)
        if isinstance(record, Run):
            for place in () if is_forgotten else record.places:
                self._name("object", place.name)
            return self._runs.run(record, None if is_forgotten else self._ids.of_run(record)) and not is_forgotten
        if not is_forgotten:
            self._runs.coverage(record)
        return False

    def _placed(self, record: Content) -> Content:
        """In its episode, by the id that this memory has for it."""
        if isinstance(record, Episode | Note | Readings | Map):
            return record
        if record.episode:
            episode = self._ids.of_episode_at(record.episode, time_of(record), self._owner)
        else:
            episode = self._episode_at(record.stamp) if isinstance(record, Frame | Pose) else ""
        return record if episode == record.episode else replace(record, episode=episode)

    def _store(self, record: Content) -> bool:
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
                return self._pose(record)
            case Note():
                return self._note(record)
            case Readings():
                return self._readings(record)
            case Map():
                return self._insert("maps", self._columns(record))

    def _frame(self, frame: Frame) -> bool:
        row = self._columns(frame) | {"id": self._ids.of_frame(frame.id, frame.stamp, self._owner)}
        del row["jpeg"]
        if new := self._insert("frames", row):
            padding = padding_before(frame.jpeg)
            self._db.execute("INSERT INTO pixels VALUES (last_insert_rowid(), zeroblob(?), ?)", (padding, frame.jpeg))
        elif frame.run:
            self._db.execute("UPDATE frames SET run = :run WHERE id = :id AND run = 0", row)
        return new

    def _pose(self, pose: Pose) -> bool:
        row = self._columns(pose)
        if self._insert("poses", row):
            return True
        same = " AND ".join(f"{column} = :{column}" for column in ("stamp", "lane", "frame_id", "x", "y", "yaw"))
        named = "iif(:place = '', place, :place)"  # by a new robot file
        changes = f"place = {named}, jumped = jumped AND :jumped, run = {_ADOPTED}"  # a longer file saw the way here
        self._db.execute(f"UPDATE poses SET {changes} WHERE {same}", row)
        return False

    def _readings(self, block: Readings) -> bool:
        """A block grows as it is heard. Blocks never overlap: what the robot has of its time already is left out."""
        self._runs.take_in(self._owner, block.start)
        if (signal := self._signals.get(block.signal)) is None:
            names = {name: getattr(block.signal, name) for name in block.signal.__dataclass_fields__}
            self._insert("signals", names)
            statement = "SELECT signal FROM signals WHERE name = :name AND topic = :topic AND kind = :kind"
            signal = self._signals[block.signal] = self._db.execute(statement, names).fetchone()[0]
        parts, key = [block], (signal, self._owner.lane)
        where = {"signal": signal, "lane": self._owner.lane, "start": block.start, "end": block.end}
        for serial, start, end, run in self._db.execute(_TOUCHING, where).fetchall():
            if run != block.run or start < block.start or end > block.end:
                parts = [left for part in parts for left in outside(part, start, end + 1)]
            else:  # an earlier state of this block, or what a shorter file had of it
                self._db.execute("DELETE FROM readings WHERE serial = ?", (serial,))
        for part in parts:
            extremes = (min(part.values), max(part.values)) if part.signal.kind != "state" else (None, None)
            self._db.execute(
                'INSERT INTO readings (signal, lane, start, "end", least, greatest, mean, run, data) '
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                (*key, part.start, part.end, *extremes, part.mean, part.run, packed(part)),
            )
        return False

    def _note(self, note: Note) -> bool:
        row = self._columns(note)
        echo = self._echo("notes", "stamp", "(source = :source OR '' IN (source, :source)) AND text = :text", row)
        if echo and (echo["run"] or echo["stamp"] != note.stamp):
            return False
        if self._insert("notes", row):
            return True
        same = "stamp = :stamp AND lane = :lane AND source = :source AND text = :text"
        self._db.execute(f"UPDATE notes SET count = :count, run = {_ADOPTED} WHERE {same}", row)
        return False

    def _step(self, step: Step) -> bool:
        deed, owner = self._deed(step.action, step.args), self._owner
        row = self._columns(step) | {"deed": deed, "id": self._ids.of_step(step, deed, owner)}
        del row["action"], row["args"]
        alike = "deed = :deed AND source = :source"
        if step.source.startswith(INFERRED) and (echo := self._echo("steps", "start", alike, row)):
            row |= {"id": echo["id"], "start": echo["start"]}
        if step.parent_id:
            row["parent_id"] = self._ids.of_parent(step, owner)
        if step.episode:
            self._imply_episode(step)
        if self._insert("steps", row):
            return True
        # A publisher's history, replayed, must not take a finished step back to "running", nor the end of a shorter
        # recording take its outcome. Where messages are not numbered, only a later start tells a new attempt.
        is_open = "({0}outcome = 'running' OR {0}outcome = 'unknown' AND {1} IS NULL)"
        reopens = f"sequence = :sequence AND {is_open.format(':', ':end')} AND NOT {is_open.format('', _END)}"
        self._update(
            "steps", row, f"source != :source OR sequence <= :sequence AND NOT ({reopens} AND :start <= start)"
        )
        return False

    def _echo(self, table: str, time: str, alike: str, row: dict[str, Any]) -> sqlite3.Row | None:
        """The same event in another recording of the same robot, as when a bag was made beside the live recorder."""
        if not self._owner.is_shared:
            return None
        near = f"{time} BETWEEN :{time} - {_ECHO} AND :{time} + {_ECHO}"
        statement = f"SELECT * FROM {table} WHERE {near} AND +lane = :lane AND run != :run AND {alike}"
        return min(self._db.execute(statement, row), key=lambda found: abs(found[time] - row[time]), default=None)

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
        row = self._columns(sighting) | {
            "id": self._ids.of_sighting(sighting.id, sighting.stamp, self._owner),
            "image_id": sighting.image_id and self._ids.of_frame(sighting.image_id, sighting.stamp, self._owner),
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
            'INSERT INTO episodes (id, start, "end", announced, recency, run, lane) VALUES (?, ?, ?, 0, ?, ?, ?) '
            'ON CONFLICT DO UPDATE SET start = min(start, excluded.start), "end" = max("end", excluded."end"), '
            "recency = min(recency, excluded.recency) WHERE NOT announced",
            (
                step.episode,
                step.start,
                step.start if step.end is None else step.end,
                self._recency(step.start),
                step.run,
                self._owner.lane,
            ),
        )

    def _episode(self, episode: Episode) -> bool:
        self._name("task", episode.task)
        name = self._ids.of_episode(episode, self._owner)
        row = self._columns(episode) | {"id": name, "announced": 1, "recency": self._recency(episode.start)}
        known = self._db.execute("SELECT announced FROM episodes WHERE id = ?", (name,)).fetchone()
        if known is None:
            self._insert("episodes", row)
        else:
            self._update("episodes", row, 'NOT announced OR "end" IS NULL OR :end IS NOT NULL')
        self._claim_frames_and_poses(name)
        return known is None or not known[0]

    def _claim_frames_and_poses(self, episode: str) -> None:
        """Their messages name no episode, and may have overtaken the one that starts or ends it."""
        start, end = self._db.execute(
            'SELECT start, coalesce("end", ?) FROM episodes WHERE id = ?', (END_OF_TIME, episode)
        ).fetchone()
        left_open = 'SELECT id FROM episodes WHERE "end" IS NULL AND start < ?'  # by a crash
        unclaimed = f"stamp BETWEEN ? AND ? AND +lane = ? AND (episode = '' OR episode IN ({left_open}))"
        for table in ("frames", "poses"):
            self._move(table, "", "episode = ? AND stamp > ?", episode, end)
            self._move(table, episode, unclaimed, start, end, self._owner.lane, start)

    def _move(self, table: str, episode: str, where: str, *values: object) -> None:
        """Only now may a row turn out to be one that was forgotten."""
        camera = "camera" if table == "frames" else "NULL"
        statement = f"UPDATE {table} SET episode = ? WHERE {where} RETURNING serial, stamp, run, lane, {camera}"
        moved = self._db.execute(statement, (episode, *values)).fetchall()
        if gone := [serial for serial, *seen in moved if self._forgotten.covers_observation(episode, *seen)]:
            removal.delete_rows(self._db, table, gone)

    def _episode_at(self, stamp: int) -> str:
        """One that another run left open, as a crash does, is over."""
        statement = (
            'SELECT id, "end", run FROM episodes WHERE announced AND start <= ? AND +lane = ? '
            "ORDER BY start DESC, rowid DESC"
        )
        found = self._db.execute(f"{statement} LIMIT 1", (stamp, self._owner.lane)).fetchone()
        return found[0] if found and (found[2] == self._owner.run if found[1] is None else stamp <= found[1]) else ""

    def _insert(self, table: str, row: dict[str, Any]) -> bool:
        columns, places = '", "'.join(row), ", ".join("?" * len(row))
        statement = f'INSERT INTO {table} ("{columns}") VALUES ({places}) ON CONFLICT DO NOTHING'
        return self._db.execute(statement, tuple(row.values())).rowcount > 0

    def _update(self, table: str, row: dict[str, Any], condition: str = "TRUE") -> None:
        assignments = ", ".join(f'"{column}" = :{column}' for column in row if column not in ("id", "run"))
        assignments += f", run = {_ADOPTED}"
        self._db.execute(f"UPDATE {table} SET {assignments} WHERE id = :id AND ({condition})", row)

    def _columns(self, record: Record) -> dict[str, Any]:
        return {name: getattr(record, name) for name in record.__dataclass_fields__} | {"lane": self._owner.lane}

    def _recency(self, start: int) -> int:
        return start if has_date(start) else self._owner.recency or time.time_ns()
