"""A log's steps in order of time, each with an id that its content gives it.

They wait in a temporary database, which spills to disk. So a log of any length is sorted in little memory, and has
been read to its end before anything is stored.
"""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import msgspec

from envqa.io.logs.outcomes import Verdict
from envqa.io.logs.pairing import pair_rows
from envqa.records import Outcome, Step
from envqa.records.pddl import Deed, as_json, short_form

_TABLE = """
CREATE TABLE steps (
    line, robot, key, id, action, args, start, "end", finish, duration, outcome, reason, carries_on, episode, task,
    paired DEFAULT 0
)
"""
# Of identical rows, those that are still running come last, so that each keeps its number when it is finished.
_NUMBER = "row_number() OVER (PARTITION BY start, key ORDER BY outcome = 'running', finish, rowid {way})"
_STEPS = """
SELECT key, {number}, action, args, start, coalesce("end", start + duration), outcome, reason, episode, task
FROM steps WHERE robot = ? ORDER BY start, finish, rowid {way}
"""
_OUTCOMES = {outcome.value: outcome for outcome in Outcome}
_WORDS = msgspec.json.Decoder(tuple[str, ...])


class Entry(NamedTuple):
    """What one row says."""

    line: int
    robot: str
    id: str  # shared by the rows of one step
    deed: Deed
    identity: Deed  # what the step's id is made of
    start: int
    end: int | None
    duration: int | None
    verdict: Verdict
    episode: str
    task: str


def content_id(start: int, *content: str) -> str:
    """The start comes first, so that a log is appended to the memory's index and not scattered over it."""
    return f"log-{start // 1000}-{hashlib.blake2b(as_json(content).encode(), digest_size=6).hexdigest()}"


class OrderedSteps:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute(_TABLE)
        self._rises = 0  # less the falls: negative if the newest row comes first
        self.has_marks = False  # rows that mark a start or an end

    def close(self) -> None:
        self._db.close()

    @property
    def _way(self) -> int:
        return -1 if self._rises < 0 else 1

    def fill(self, entries: Iterable[Entry], skip: Callable[[int, str], None]) -> None:
        """Takes the rows in the order of the file. `skip` gets the line and cause of each that makes no step."""
        with self._db:
            self._db.executemany(f"INSERT INTO steps VALUES ({'?, ' * 15}0)", self._rows(entries))
            if self.has_marks:
                for line, cause in pair_rows(self._db, self._way):
                    skip(line, cause)
            self._db.execute("CREATE INDEX by_robot ON steps (robot, start, finish)")

    def _rows(self, entries: Iterable[Entry]) -> Iterator[tuple[object, ...]]:
        previous = None
        for line, robot, shared_id, deed, identity, start, end, duration, verdict, episode, task in entries:
            if previous is not None:
                self._rises += (start > previous) - (start < previous)
            previous = start
            self.has_marks |= verdict.outcome is Outcome.RUNNING or not deed.action
            # The end and the outcome are left out of the id, so that a row may be completed later.
            key = content_id(start, short_form(identity), episode)
            times = (start, end, start + (duration or 0) if end is None else end, duration)
            went = (str(verdict.outcome), verdict.reason, int(verdict.carries_on))
            yield line, robot, key, shared_id, deed.action, as_json(deed.args), *times, *went, episode, task

    def robots(self) -> list[str]:
        return [robot for (robot,) in self._db.execute("SELECT robot FROM steps GROUP BY robot ORDER BY min(rowid)")]

    def steps(self, robot: str, run: int) -> Iterator[tuple[Step, str]]:
        """Each with its task. Steps with the same times keep the order of the file."""
        way = "ASC" if self._way > 0 else "DESC"
        statement = _STEPS.format(way=way, number=_NUMBER.format(way=way) if self.has_marks else "NULL")
        rows, moment, numbers = self._db.execute(statement, (robot,)), None, dict[str, int]()
        for key, number, action, args, start, end, outcome, reason, episode, task in rows:
            if number is None:  # SQLite's own numbering sorts everything twice more
                if start != moment:
                    moment, numbers = start, {}
                number = numbers[key] = numbers.get(key, 0) + 1
            step = Step(
                id=f"{key}-{number}",
                action=action,
                args=_WORDS.decode(args),
                start=start,
                end=end,
                outcome=_OUTCOMES[outcome],
                reason=reason,
                episode=episode,
                run=run,
            )
            yield step, task
