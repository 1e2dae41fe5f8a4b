"""A log's steps in order of time, each with an id that its content gives it.

They wait in a temporary database, which spills to disk. So a log of any length is sorted in little memory, and has
been read to its end before anything is stored.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator

from envqa.records import Episode, Outcome, Step
from envqa.records.pddl import short_form

# A row that says "running" and the row that ends the same attempt get the same number, and the second replaces it.
_STEPS = """
SELECT key, row_number() OVER (PARTITION BY start, key, outcome = 'running' ORDER BY finish, rowid * :way),
    action, args, start, "end", outcome, reason, episode, task
FROM steps ORDER BY start, finish, rowid * :way
"""
_EPISODES = """
SELECT episode, min(start), max(finish), (
    SELECT task FROM steps WHERE episode = outer.episode AND episode != '' AND task != '' ORDER BY start, task LIMIT 1
) FROM steps AS outer WHERE episode != '' GROUP BY episode
"""


def content_id(start: int, *content: object) -> str:
    """The start comes first, so that a log is appended to the memory's index and not scattered over it."""
    return f"log-{start // 1000}-{hashlib.blake2b(json.dumps(content).encode(), digest_size=6).hexdigest()}"


class OrderedSteps:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute('CREATE TABLE steps (key, action, args, start, "end", finish, outcome, reason, episode, task)')
        self._rises = 0  # less the falls: negative if the newest row comes first
        self.count = 0

    def close(self) -> None:
        self._db.close()

    def fill(self, steps: Iterable[tuple[Step, str]]) -> None:
        """Takes each step with its task, in the order of the file."""
        with self._db:
            self._db.executemany("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", self._rows(steps))
            self._db.execute("CREATE INDEX by_episode ON steps (episode, start, task) WHERE episode != ''")

    def _rows(self, steps: Iterable[tuple[Step, str]]) -> Iterator[tuple[object, ...]]:
        previous = None
        for step, task in steps:
            if previous is not None:
                self._rises += (step.start > previous) - (step.start < previous)
            previous = step.start
            self.count += 1
            # The end and the outcome are left out of the id, so that a row may be completed later.
            key = content_id(step.start, short_form(step), step.episode)
            times = (step.start, step.end, step.start if step.end is None else step.end)
            yield key, step.action, json.dumps(step.args), *times, step.outcome.value, step.reason, step.episode, task

    def steps(self) -> Iterator[tuple[Step, str]]:
        """Each with its task. Steps with the same times keep the order of the file."""
        rows = self._db.execute(_STEPS, {"way": -1 if self._rises < 0 else 1})
        for key, number, action, args, start, end, outcome, reason, episode, task in rows:
            step = Step(
                id=f"{key}-{number}",
                action=action,
                args=tuple(json.loads(args)),
                start=start,
                end=end,
                outcome=Outcome(outcome),
                reason=reason,
                episode=episode,
            )
            yield step, task

    def named_episodes(self) -> Iterator[Episode]:
        for name, start, end, task in self._db.execute(_EPISODES):
            yield Episode(id=name, start=start, end=end, task=task or "")
