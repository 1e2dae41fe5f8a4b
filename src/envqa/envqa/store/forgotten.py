"""What was forgotten, and so must be neither kept nor stored again. It holds times and digests, and no content."""

import hashlib
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from envqa.records import Coverage, Episode, Frame, Note, Outcome, Pose, Record, Run, Step
from envqa.records.names import given_id
from envqa.records.readings import outside
from envqa.records.stamps import FIRST_DATE
from envqa.records.types import Readings, time_of
from envqa.store.tables import TABLES

# Every simulation, and every boot without a clock, passes through the same times. Those are forgotten run by run.
_IS_WHOSE = f"iif(lane IS NULL, :time >= {FIRST_DATE} OR :lane = 0, lane = :lane) AND coalesce(run, :run) = :run"


class ForgetRule(NamedTuple):
    """A period, a run or an episode, of which a camera narrows each to its own frames.

    With an episode, the period is the episode's, and covers the frames, poses and notes that name none.
    """

    since: int
    until: int
    episode: bytes | None = None  # a digest
    camera: str | None = None
    run: int | None = None
    lane: int | None = None
    reach: int | None = None  # after which the episode's number may be another's

    def conditions(self, episode_id: str | None) -> Iterator[tuple[str, str, dict[str, object]]]:
        """Tables, each with a WHERE clause and its values. `Forgotten.covers` is the same test, for a record."""
        values = self._asdict() | {"episode": episode_id}
        for table in TABLES.values():
            period = f"{table.time} >= :since AND {table.time} < :until AND {self.whose(table.time)}"
            if table.name == "readings":  # which are cut, and what is left of them written again
                clauses = [f'start < :until AND "end" >= :since AND {self.whose(table.time)}']
            elif self.episode is None or not table.episode:
                clauses = [period] * (self.episode is None or table.goes_by_time)
            else:
                clauses = [f"{table.episode} = :episode", *[f"episode = '' AND {period}"] * table.goes_by_time]
            for clause in clauses:
                if self.camera is None:
                    yield table.name, clause, values
                elif table.name == "frames":
                    yield table.name, f"{clause} AND camera = :camera", values

    def whose(self, time: str) -> str:
        if self.lane is None:
            return f"(+{time} >= {FIRST_DATE} OR +lane = 0)"
        return "+lane = :lane" if self.run is None else "+run = :run"


class Forgotten:
    """For one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self.is_any = bool(connection.execute("SELECT * FROM forgotten").fetchone())

    def covers(self, record: Record, lane: int) -> bool:
        if not self.is_any:
            return False
        episode, time = record.id if isinstance(record, Episode) else getattr(record, "episode", ""), time_of(record)
        if isinstance(record, Frame | Pose | Note):
            return self.covers_observation(episode, time, record.run, lane, getattr(record, "camera", None))
        covered = self._by_rule(episode, time, record.run, lane)
        if isinstance(record, Step) and (covered := covered or self.has_step(record, lane)):
            self.add_step(record.id, time, record.end, record.outcome, record.source, record.sequence, lane)
        return covered

    def left_of(self, block: Readings, lane: int) -> list[Readings]:
        values = {"time": block.start, "end": block.end, "run": block.run, "lane": lane}
        statement = (
            f"SELECT since, until FROM forgotten WHERE camera IS NULL AND since <= :end AND :time < until "
            f"AND {_IS_WHOSE}"
        )
        parts = [block]
        for since, until in self._db.execute(statement, values) if self.is_any else ():
            parts = [left for part in parts for left in outside(part, since, until)]
        return parts

    def covers_all(self, record: Run | Coverage, lane: int) -> bool:
        values = {"time": record.start, "end": record.end, "run": record.run, "lane": lane}
        statement = (
            "SELECT * FROM forgotten WHERE camera IS NULL AND episode IS NULL AND since <= :time AND :end < until "
            f"AND {_IS_WHOSE}"
        )
        return self.is_any and bool(self._db.execute(statement, values).fetchone())

    def covers_observation(self, episode: str, stamp: int, run: int, lane: int, camera: str | None = None) -> bool:
        """A frame, a pose or a note."""
        return self.is_any and self._by_rule(episode, stamp, run, lane, camera, loose=not episode)

    def add_step(
        self, step_id: str, start: int, end: int | None, outcome: str, source: str, sequence: int, lane: int
    ) -> None:
        """By id as well, since another message of the same step may leave out its start, its episode or its run."""
        until = None if outcome == Outcome.RUNNING else max(start, end or start)
        self._db.execute(
            "INSERT INTO forgotten_steps VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
            "until = coalesce(max(until, excluded.until), until, excluded.until), "
            "source = excluded.source, sequence = max(sequence * (source = excluded.source), excluded.sequence)",
            (_step_digest(step_id, lane), until, digest(source), sequence),
        )

    def _by_rule(
        self, episode: str, time: int, run: int, lane: int, camera: str | None = None, *, loose: bool = False
    ) -> bool:
        """A forgotten run keeps all of its time out of its lane, as from a split or a publisher's history."""
        values = {"episode": digest(given_id(episode)), "time": time, "camera": camera, "loose": loose, "lane": lane}
        is_in_reach = "(reach IS NULL OR :time BETWEEN since AND reach)"
        statement = (
            f"SELECT * FROM forgotten WHERE (camera IS NULL OR camera = :camera) "
            f"AND ({_IS_WHOSE} OR lane = :lane) "
            f"AND (episode = :episode AND {is_in_reach} "
            "OR (episode IS NULL OR :loose) AND since <= :time AND :time < until)"
        )
        return bool(self._db.execute(statement, values | {"run": run}).fetchone())

    def has_step(self, step: Step, lane: int) -> bool:
        """A step that starts after the forgotten one ended is a new one, from a publisher that reuses ids."""
        statement = "SELECT * FROM forgotten_steps WHERE id = ? AND (until IS NULL OR ? <= until)"
        return bool(self._db.execute(statement, (_step_digest(step.id, lane), step.start)).fetchone())


def digest(name: str) -> bytes:
    return hashlib.blake2b(name.encode(), digest_size=12).digest()


def _step_digest(step_id: str, lane: int) -> bytes:
    return digest(given_id(step_id) + f"\0{lane}" * bool(lane))
