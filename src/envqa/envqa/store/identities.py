"""Whether a record is one that is stored already, or another of the same id, which is then told apart by a number."""

import sqlite3
from collections.abc import Callable
from sqlite3 import Row

from envqa.records import Episode, Outcome, Run, Step
from envqa.records.names import LONGEST_PAUSE, MARK, given_id, may_recur
from envqa.records.stamps import END_OF_TIME, SECOND
from envqa.records.types import Medium
from envqa.store.run_reader import NAMESAKES
from envqa.store.run_writer import Owner

_SKEW = 2 * SECOND
LATE = 60 * SECOND  # a record may be stamped so long after the one that it names
_CORRECTION = 3600 * SECOND
_COLUMNS = {
    "steps": 'start, "end", outcome, action, args',
    "episodes": 'start, "end", announced',
    "frames": "stamp",
    "sightings": "stamp",
    "runs": "NULL",
}


class Identities:
    """Each method gives the id under which the record is stored or, if it is not yet, will be."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def of_run(self, run: Run) -> str:
        """A live run is called after its start, which a step of its clock moves."""
        row = self._db.execute("SELECT id FROM runs WHERE run = ? AND id NOT NULL", (run.run,)).fetchone()
        if row and (run.medium is not Medium.LIVE or given_id(row[0]) == given_id(run.id)):
            return str(row[0])
        return self._find("runs", run.id, Owner(run.run, -1), lambda _: False)

    def of_step(self, step: Step, args: str, owner: Owner) -> str:
        """`args` are the step's, as they are stored."""
        is_running = step.outcome is Outcome.RUNNING

        def is_same(stored: Row) -> bool:
            start, end = stored["start"], stored["end"]
            is_alike = (stored["action"], stored["args"]) == (step.action, args)
            if abs(step.start - start) <= _SKEW * (end is None):
                return True
            if end is None and stored["outcome"] in (Outcome.RUNNING, Outcome.UNKNOWN):
                is_going_on = stored["outcome"] == Outcome.RUNNING and stored["run"] == step.run
                return is_going_on or (is_alike and not is_running and step.start > start)
            if step.start < (end or start) and (step.end or step.start + _SKEW) > start:
                return True
            # A message that gives no times is stamped when it comes, however long after the step.
            is_correction = step.end is None and not is_running and step.outcome != stored["outcome"]
            return is_correction and is_alike and 0 < step.start - start < _CORRECTION

        return self._find("steps", step.id, owner, is_same)

    def of_parent(self, child: Step, owner: Owner) -> str:
        return self._find("steps", child.parent_id, owner, lambda row: is_within(child, row["start"], row["end"]))

    def of_episode(self, episode: Episode, owner: Owner) -> str:
        def is_same(stored: Row) -> bool:
            if stored["end"] is None or not stored["announced"]:
                return _is_near(episode.id, stored, episode.start, LONGEST_PAUSE)
            if stored["start"] == episode.start or not may_recur(episode.id):
                return True
            return bool(episode.start < stored["end"] and (episode.end or episode.start + _SKEW) > stored["start"])

        return self._find("episodes", episode.id, owner, is_same)

    def of_episode_at(self, name: str, stamp: int, owner: Owner) -> str:
        """For another record that names it."""
        found = [row for row in self._namesakes("episodes", name) if row["lane"] == owner.lane]
        holding = (row for row in found if row["start"] <= stamp <= (row["end"] or END_OF_TIME))
        row = max(holding, key=lambda row: row["start"], default=None) if owner.run else None
        if row and (row["end"] is not None or _is_near(name, row, stamp, LONGEST_PAUSE)):
            return str(row["id"])

        def is_near(stored: Row) -> bool:
            return _is_near(name, stored, stamp, LATE if stored["announced"] and stored["end"] else LONGEST_PAUSE)

        return self._find("episodes", name, owner, is_near)

    def sole_episode(self, name: str) -> Row | None:
        """If it has no namesake, any record of its lane that names it within its time is of it."""
        found = self._namesakes("episodes", name)
        return found[0] if len(found) == 1 and found[0]["id"] == name else None

    def of_frame(self, name: str, stamp: int, owner: Owner) -> str:
        return self._find("frames", name, owner, lambda stored: abs(stored["stamp"] - stamp) < LATE)

    def of_sighting(self, name: str, stamp: int, owner: Owner) -> str:
        return self._find(
            "sightings", name, owner, lambda stored: stored["stamp"] == stamp or stored["run"] == owner.run
        )

    def _find(self, table: str, name: str, owner: Owner, is_same: Callable[[Row], bool]) -> str:
        """Where nobody described the run, an id is all that there is to go by."""
        found = self._namesakes(table, name)
        for row in reversed(found):
            if row["lane"] == owner.lane and (is_same(row) if owner.run else row["id"] == name):
                return str(row["id"])
        taken = {row["id"] for row in found}
        if table in ("episodes", "runs"):  # either's id may be asked for
            taken.update(row["id"] for row in self._namesakes("runs" if table == "episodes" else "episodes", name))
        if name not in taken:
            return name
        return next(free for n in range(2, len(taken) + 2) if (free := f"{name}{MARK}{n}") not in taken)

    def _namesakes(self, table: str, name: str) -> list[Row]:
        statement = f"SELECT id, run, lane, {_COLUMNS[table]} FROM {table} WHERE {NAMESAKES} ORDER BY rowid"
        return self._db.execute(statement, {"id": name}).fetchall()


def is_within(child: Step, start: int, end: int | None) -> bool:
    """Of a step with its parent's id."""
    return start - _SKEW <= child.start <= (end or child.start) + LATE


def _is_near(name: str, episode: Row, stamp: int, pause: int) -> bool:
    """An episode that is still open may last for most of a day."""
    end = episode["start"] + 2 * LONGEST_PAUSE if episode["end"] is None else episode["end"]
    return bool(episode["start"] - pause <= stamp <= end + pause) or not may_recur(name)
