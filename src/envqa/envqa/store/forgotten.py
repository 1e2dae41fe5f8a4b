"""What was forgotten, and so must be neither kept nor stored again. It holds times and digests, and no content."""

import hashlib
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from envqa.records import Episode, Frame, Note, Outcome, Pose, Record, Sighting, Step

# A record belongs to the moment in this column.
TIME_COLUMNS = {
    "frames": "stamp",
    "poses": "stamp",
    "notes": "stamp",
    "sightings": "stamp",
    "steps": "start",
    "episodes": "start",
}


class ForgetRule(NamedTuple):
    """A period or an episode, of which a camera narrows either to its own frames.

    With an episode, the period is the episode's, and covers the frames, poses and notes that name none.
    """

    since: int
    until: int
    episode: bytes | None = None  # a digest
    camera: str | None = None

    def conditions(self, episode_id: str | None) -> Iterator[tuple[str, str, dict[str, object]]]:
        """Tables, each with a WHERE clause and its values. `Forgotten.covers` is the same test, for a record."""
        values = self._asdict() | {"episode": episode_id}
        for table, time in TIME_COLUMNS.items():
            period = f"{time} >= :since AND {time} < :until"
            if self.episode is None or table == "notes":
                clauses = [period]
            elif table in ("frames", "poses"):
                clauses = ["episode = :episode", f"episode = '' AND {period}"]
            else:
                clauses = ["id = :episode" if table == "episodes" else "episode = :episode"]
            for clause in clauses:
                if self.camera is None:
                    yield table, clause, values
                elif table == "frames":
                    yield table, f"{clause} AND camera = :camera", values


class Forgotten:
    """For one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._any = bool(connection.execute("SELECT * FROM forgotten").fetchone())

    def covers(self, record: Record) -> bool:
        if not self._any:
            return False
        match record:
            case Frame():
                return self.covers_observation(record.episode, record.stamp, record.camera)
            case Pose():
                return self.covers_observation(record.episode, record.stamp)
            case Note():
                return self.covers_observation("", record.stamp)
            case Sighting():
                return self._by_rule(record.episode, record.stamp)
            case Episode():
                return self._by_rule(record.id, record.start)
            case Step():
                covered = self._by_rule(record.episode, record.start) or self._by_id(record)
                if covered:
                    self.add_step(record.id, record.start, record.end, record.outcome, record.source, record.sequence)
                return covered

    def covers_observation(self, episode: str, stamp: int, camera: str | None = None) -> bool:
        """A frame, a pose or a note."""
        return self._any and self._by_rule(episode, stamp, camera, loose=not episode)

    def add_step(self, step_id: str, start: int, end: int | None, outcome: str, source: str, sequence: int) -> None:
        """By id as well, since another message of the same step may leave out its start or its episode."""
        until = None if outcome == Outcome.RUNNING else max(start, end or start)
        self._db.execute(
            "INSERT INTO forgotten_steps VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
            "until = coalesce(max(until, excluded.until), until, excluded.until), "
            "source = excluded.source, sequence = max(sequence * (source = excluded.source), excluded.sequence)",
            (digest(step_id), until, digest(source), sequence),
        )

    def _by_rule(self, episode: str, time: int, camera: str | None = None, *, loose: bool = False) -> bool:
        values = {"episode": digest(episode), "time": time, "camera": camera, "loose": loose}
        statement = (
            "SELECT * FROM forgotten WHERE (camera IS NULL OR camera = :camera) "
            "AND (episode = :episode OR (episode IS NULL OR :loose) AND since <= :time AND :time < until)"
        )
        return bool(self._db.execute(statement, values).fetchone())

    def _by_id(self, step: Step) -> bool:
        """A step that starts after the forgotten one ended is a new one, from a publisher that reuses ids."""
        statement = "SELECT * FROM forgotten_steps WHERE id = ? AND (until IS NULL OR ? <= until)"
        return bool(self._db.execute(statement, (digest(step.id), step.start)).fetchone())


def digest(name: str) -> bytes:
    return hashlib.blake2b(name.encode(), digest_size=12).digest()
