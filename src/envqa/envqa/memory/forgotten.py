"""What was forgotten, and so must be neither kept nor stored again. It holds times and digests, and no content."""

import hashlib
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from envqa.records import Episode, Frame, Note, Outcome, Pose, Record, Step

# A record belongs to the moment in this column.
TIME_COLUMNS = {
    "frames": "stamp",
    "poses": "stamp",
    "notes": "stamp",
    "sightings": "stamp",
    "steps": "start",
    "episodes": "start",
}


class Rule(NamedTuple):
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
        covered = self._by_rule(record)
        if isinstance(record, Step) and (covered or self._by_id(record)):
            self.add_step(record.id, record.start, record.end, record.outcome, record.source, record.sequence)
            return True
        return covered

    def covers_everything_at(self, stamp: int) -> bool:
        """Everything, that is, that names no episode."""
        return self.covers(Note(stamp=stamp, text=""))

    def add_step(self, step_id: str, start: int, end: int | None, outcome: str, source: str, sequence: int) -> None:
        """By id as well, since another message of the same step may leave out its start or its episode."""
        until = None if outcome == Outcome.RUNNING else max(start, end or start)
        self._db.execute(
            "INSERT INTO forgotten_steps VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
            "until = coalesce(max(until, excluded.until), until, excluded.until), "
            "source = excluded.source, sequence = max(sequence * (source = excluded.source), excluded.sequence)",
            (digest(step_id), until, digest(source), sequence),
        )

    def _by_rule(self, record: Record) -> bool:
        episode = record.id if isinstance(record, Episode) else "" if isinstance(record, Note) else record.episode
        values = {
            "time": record.start if isinstance(record, Step | Episode) else record.stamp,
            "camera": record.camera if isinstance(record, Frame) else None,
            "episode": digest(episode),
            "loose": isinstance(record, Frame | Pose | Note) and not episode,
        }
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
