"""Episodes as rows, and which of them another record belongs to."""

import sqlite3
import time
from dataclasses import dataclass

from envqa.records import Episode, Step
from envqa.records.names import LONGEST_PAUSE
from envqa.records.stamps import END_OF_TIME, has_date
from envqa.store import removal
from envqa.store.forgotten import Forgotten
from envqa.store.identities import LATE, Identities
from envqa.store.run_writer import Owner

_ANNOUNCE = """
INSERT INTO episodes (id, start, "end", task, label, scene, renderer, announced, recency, run, lane)
VALUES (?, ?, ?, ?, ?, ?, ?, 1, ?, ?, ?)
ON CONFLICT DO UPDATE SET start = ?2, "end" = ?3, task = ?4, label = ?5, scene = ?6, renderer = ?7, announced = 1,
    recency = ?8, run = iif(run = 0, ?9, run), lane = ?10
WHERE NOT announced OR "end" IS NULL OR ?3 IS NOT NULL
"""
_IMPLY = """
INSERT INTO episodes (id, start, "end", announced, recency, run, lane) VALUES (?, ?, ?, 0, ?, ?, ?)
ON CONFLICT DO UPDATE SET start = min(start, excluded.start), "end" = max("end", excluded."end"),
    recency = min(recency, excluded.recency)
WHERE NOT announced
"""
_ANNOUNCED = "FROM episodes WHERE announced AND +lane = ?2"
_LAST_BEGUN = f'SELECT id, start, "end", run {_ANNOUNCED} AND start <= ?1 ORDER BY start DESC, rowid DESC LIMIT 1'
_NEXT_START = f"SELECT (SELECT start {_ANNOUNCED} AND start > ?1 ORDER BY start LIMIT 1)"


@dataclass(slots=True)
class _Stretch:
    """For so long, the records of that run are of that episode."""

    episode: str
    run: int
    since: int
    until: int
    is_implied: bool = False  # it ends where its steps do


class EpisodeWriter:
    """For one transaction. Records come in runs of one episode, so it remembers the last that it looked up.

    Call `flush` before anything else reads or changes episodes, and at the end.
    """

    def __init__(self, connection: sqlite3.Connection, ids: Identities, forgotten: Forgotten) -> None:
        self._db, self._ids, self._forgotten = connection, ids, forgotten
        self._named: _Stretch | None = None
        self._timed: _Stretch | None = None

    def flush(self) -> None:
        if (last := self._named) and last.is_implied:
            self._db.execute('UPDATE episodes SET "end" = ?1 WHERE id = ?2 AND "end" < ?1', (last.until, last.episode))
        self._named = self._timed = None

    def write(self, episode: Episode, owner: Owner) -> bool:
        """Whether it was new."""
        self.flush()
        name = self._ids.of_episode(episode, owner)
        known = self._db.execute("SELECT announced FROM episodes WHERE id = ?", (name,)).fetchone()
        described = (episode.start, episode.end, episode.task, episode.label, episode.scene, episode.renderer)
        self._db.execute(_ANNOUNCE, (name, *described, _recency(episode.start, owner), episode.run, owner.lane))
        if self._db.execute("SELECT EXISTS (SELECT * FROM frames) OR EXISTS (SELECT * FROM poses)").fetchone()[0]:
            self._claim_frames_and_poses(name, owner)
        return known is None or not known[0]

    def named(self, name: str, stamp: int, owner: Owner) -> str:
        """The id that this memory has for it."""
        last = self._named
        if last and last.episode == name and last.run == owner.run and last.since <= stamp <= last.until + LATE:
            return name
        self.flush()
        return self._ids.of_episode_at(name, stamp, owner)

    def imply(self, name: str, step: Step, owner: Owner) -> None:
        """A robot may name episodes in its steps and never publish them. `name` is what `named` has just given."""
        end = step.start if step.end is None else step.end
        if last := self._named:
            if last.is_implied and end > last.until:
                last.until = end
            return
        self._db.execute(_IMPLY, (name, step.start, end, _recency(step.start, owner), step.run, owner.lane))
        if (row := self._ids.sole_episode(name)) and row["lane"] == owner.lane:
            until = row["start"] + LONGEST_PAUSE if row["end"] is None else row["end"]
            self._named = _Stretch(name, owner.run, row["start"], until, not row["announced"])

    def under_way(self, stamp: int, owner: Owner) -> str:
        """One that another run left open, as a crash does, is over."""
        last = self._timed
        if not (last and last.run == owner.run and last.since <= stamp < last.until):
            key = (stamp, owner.lane)
            name, since, end, run = self._db.execute(_LAST_BEGUN, key).fetchone() or ("", stamp, None, None)
            until = self._db.execute(_NEXT_START, key).fetchone()[0]
            last = self._timed = _Stretch(name, owner.run, since, END_OF_TIME if until is None else until)
            if end is not None and stamp <= end:
                last.until = min(last.until, end + 1)
            elif end is not None or run != owner.run:
                last.episode, last.since = "", stamp
        return last.episode

    def _claim_frames_and_poses(self, episode: str, owner: Owner) -> None:
        """Their messages name no episode, and may have overtaken the one that starts or ends it."""
        start, end = self._db.execute(
            'SELECT start, coalesce("end", ?) FROM episodes WHERE id = ?', (END_OF_TIME, episode)
        ).fetchone()
        left_open = 'SELECT id FROM episodes WHERE "end" IS NULL AND start < ?'  # by a crash
        unclaimed = f"stamp BETWEEN ? AND ? AND +lane = ? AND (episode = '' OR episode IN ({left_open}))"
        for table in ("frames", "poses"):
            self._move(table, "", "episode = ? AND stamp > ?", episode, end)
            self._move(table, episode, unclaimed, start, end, owner.lane, start)

    def _move(self, table: str, episode: str, where: str, *values: object) -> None:
        """Only now may a row turn out to be one that was forgotten."""
        camera = "camera" if table == "frames" else "NULL"
        statement = f"UPDATE {table} SET episode = ? WHERE {where} RETURNING serial, stamp, run, lane, {camera}"
        moved = self._db.execute(statement, (episode, *values)).fetchall()
        if gone := [serial for serial, *seen in moved if self._forgotten.covers_observation(episode, *seen)]:
            removal.delete_rows(self._db, table, gone)


def _recency(start: int, owner: Owner) -> int:
    return start if has_date(start) else owner.recency or time.time_ns()
