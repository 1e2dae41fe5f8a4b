"""Records as rows."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from envqa.records import Episode, Frame, Note, Pose, Record, Run, Sighting, Step
from envqa.records.pddl import as_json
from envqa.records.readings import outside
from envqa.records.types import Account, ClockStep, Map, Readings, Signal, time_of
from envqa.store import removal, rows
from envqa.store.blocks import packed
from envqa.store.episode_writer import EpisodeWriter
from envqa.store.forgotten import Forgotten
from envqa.store.identities import Identities
from envqa.store.run_writer import ECHO, Owner, RunWriter
from envqa.store.schema import padding_before
from envqa.store.step_writer import StepWriter

_PLACED = (Pose, Frame, Sighting)
_ADOPTED = "iif(run = 0, :run, run)"  # a file that is imported again takes over what format 2 had of it
_NEW_POSE = f"INSERT INTO poses ({rows.POSE}, lane) VALUES ({'?, ' * 11}?) ON CONFLICT DO NOTHING"
_ECHOED = f"""
SELECT stamp, run FROM notes WHERE stamp BETWEEN :stamp - {ECHO} AND :stamp + {ECHO} AND +lane = :lane AND run != :run
AND (source = :source OR '' IN (source, :source)) AND text = :text ORDER BY abs(stamp - :stamp), stamp LIMIT 1
"""
_TOUCHING = """
SELECT serial, start, "end", run FROM readings WHERE signal = :signal AND lane = :lane AND "end" >= :start
AND start <= :end AND start >= (
    SELECT coalesce(max(start), :start) FROM readings WHERE signal = :signal AND lane = :lane AND start <= :start
)
"""


class RecordWriter:
    """Writes within one transaction, for which it remembers the names that it has met."""

    def __init__(self, connection: sqlite3.Connection, records: Sequence[Record]) -> None:
        self._db, self._records = connection, records
        self._signals: dict[Signal, int] = {}
        self._names: set[tuple[str, str]] = set()
        self._forgotten = Forgotten(connection)
        self._runs, self._ids = RunWriter(connection), Identities(connection)
        self._episodes = EpisodeWriter(connection, self._ids, self._forgotten)
        self._steps = StepWriter(connection, self._ids, [each.id for each in records if isinstance(each, Step)])
        self._owner = Owner(0)  # of the record in hand
        self.kept_out = 0

    def write(self) -> list[Record]:
        """Gives those that were new."""
        new = list(filter(self._write, self._records))
        self._flush()
        return new

    def _flush(self) -> None:
        self._episodes.flush()
        self._steps.flush()

    def _write(self, record: Record) -> bool:
        owner = self._owner = self._runs.owner(record.run)
        if isinstance(record, Step):
            stamp, episode = record.start, record.episode and self._episodes.named(record.episode, record.start, owner)
        elif isinstance(record, _PLACED):
            stamp, episode = record.stamp, self._episode_of(record)
        elif isinstance(record, Account):
            self._flush()
            return self._account(record)
        elif isinstance(record, Readings):
            for part in self._forgotten.left_of(record, owner.lane):
                self._readings(part)
            return False
        else:
            stamp, episode = time_of(record), ""
        if self._forgotten.is_any and self._is_forgotten(record, episode):
            self.kept_out += 1
            return False
        self._runs.take_in(owner, stamp)
        match record:
            case Step():
                if episode:
                    self._episodes.imply(episode, record, owner)
                return self._steps.write(record, episode, owner)
            case Pose():
                return self._pose(record, episode)
            case Sighting():
                return self._sighting(record, episode)
            case Frame():
                return self._frame(record, episode)
            case Episode():
                self._name("task", record.task)
                return self._episodes.write(record, owner)
            case Note():
                return self._note(record)
            case Map():
                return self._insert("maps", self._columns(record))

    def _episode_of(self, record: Pose | Frame | Sighting) -> str:
        if record.episode:
            return self._episodes.named(record.episode, record.stamp, self._owner)
        return "" if isinstance(record, Sighting) else self._episodes.under_way(record.stamp, self._owner)

    def _is_forgotten(self, record: Record, episode: str) -> bool:
        """Under the episode that it names, or under the one that this memory has for it."""
        forms = [record]
        if isinstance(record, Step | Pose | Frame | Sighting) and record.episode != episode:
            forms.append(replace(record, episode=episode))
        is_forgotten = any(self._forgotten.covers(each, self._owner.lane) for each in forms)
        if is_forgotten and isinstance(record, Step) and not record.parent_id:
            removal.note_cut(self._db, episode, record.end or record.start)
        return is_forgotten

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

    def _frame(self, frame: Frame, episode: str) -> bool:
        row = self._columns(frame) | {"id": self._ids.of_frame(frame.id, frame.stamp, self._owner), "episode": episode}
        del row["jpeg"]
        if new := self._insert("frames", row):
            padding = padding_before(frame.jpeg)
            self._db.execute("INSERT INTO pixels VALUES (last_insert_rowid(), zeroblob(?), ?)", (padding, frame.jpeg))
        elif frame.run:
            self._db.execute("UPDATE frames SET run = :run WHERE id = :id AND run = 0", row)
        return new

    def _pose(self, pose: Pose, episode: str) -> bool:
        self._name("object", pose.place)
        values = (pose.stamp, pose.x, pose.y, pose.z, pose.yaw, pose.frame_id, episode, pose.place, int(pose.jumped))
        if self._db.execute(_NEW_POSE, (*values, pose.run, pose.source, self._owner.lane)).rowcount:
            return True
        same = " AND ".join(f"{column} = :{column}" for column in ("stamp", "lane", "frame_id", "x", "y", "yaw"))
        named = "iif(:place = '', place, :place)"  # by a new robot file
        changes = f"place = {named}, jumped = jumped AND :jumped, run = {_ADOPTED}"  # a longer file saw the way here
        self._db.execute(f"UPDATE poses SET {changes} WHERE {same}", self._columns(pose))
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
        echo = self._owner.is_shared and self._db.execute(_ECHOED, row).fetchone()  # in another recording of the robot
        if echo and (echo["run"] or echo["stamp"] != note.stamp):
            return False
        if self._insert("notes", row):
            return True
        same = "stamp = :stamp AND lane = :lane AND source = :source AND text = :text"
        self._db.execute(f"UPDATE notes SET count = :count, run = {_ADOPTED} WHERE {same}", row)
        return False

    def _name(self, kind: str, name: str) -> None:
        if name and (kind, name) not in self._names:
            self._insert("names", {"kind": kind, "name": name})
            self._names.add((kind, name))

    def _sighting(self, sighting: Sighting, episode: str) -> bool:
        self._name("object", sighting.type)
        self._name("object", sighting.place)
        row = self._columns(sighting) | {
            "id": self._ids.of_sighting(sighting.id, sighting.stamp, self._owner),
            "image_id": sighting.image_id and self._ids.of_frame(sighting.image_id, sighting.stamp, self._owner),
            "episode": episode,
            "states": as_json(sighting.states),
            "attributes": as_json(sighting.attributes),
            "box": sighting.box and json.dumps(sighting.box),
        }
        if self._insert("sightings", row):
            return True
        changes = ", ".join(f"{column} = :{column}" for column in row if column not in ("id", "run"))
        self._db.execute(f"UPDATE sightings SET {changes}, run = {_ADOPTED} WHERE id = :id", row)
        return False

    def _insert(self, table: str, row: dict[str, Any]) -> bool:
        return self._db.execute(_insertion(table, *row), tuple(row.values())).rowcount > 0

    def _columns(self, record: Record) -> dict[str, Any]:
        return {name: getattr(record, name) for name in record.__dataclass_fields__} | {"lane": self._owner.lane}


@lru_cache
def _insertion(table: str, *columns: str) -> str:
    names = '", "'.join(columns)
    return f'INSERT INTO {table} ("{names}") VALUES ({", ".join("?" * len(columns))}) ON CONFLICT DO NOTHING'
