"""Keeps a vocabulary up with the table of names, by reading only the rows that are new."""

import sqlite3
from collections.abc import Callable, Iterable

from envqa.records.types import INFERRED, Shows
from envqa.records.vocabulary import Vocabulary

REMOVAL = "removal"  # the kind of a row that is written anew whenever names are deleted

_MAY_HAVE_PLANS = f"""
SELECT EXISTS (SELECT * FROM coverage WHERE shows = '{Shows.ACTIONS}') OR NOT EXISTS (SELECT * FROM runs)
"""
_LEADERS = f"""
SELECT DISTINCT action, json_extract(args, '$[0]') FROM steps
WHERE serial > ? AND source GLOB '{INFERRED}*action*' AND json_array_length(args) = 3  -- either of PlanSys2's topics
"""
_FOLLOWS = "SELECT EXISTS (SELECT * FROM mentions WHERE lane IN (SELECT lane FROM lanes) AND name = ? AND position > 0)"


class VocabularyReader:
    """Of one connection."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db, self._whole, self._of_run = connection, Vocabulary(), Vocabulary()
        self._last: tuple[int, str, str] | None = None  # the row
        self._last_step = 0
        self._run_version: object = None

    def whole(self) -> Vocabulary:
        rows = self._rows_from(self._last[0] if self._last else 0)
        if self._last:
            if rows == [self._last]:
                return self._whole
            # The last row is missing after a rollback, too.
            if rows[:1] != [self._last] or any(kind == REMOVAL for _, kind, _ in rows[1:]):
                self._whole, self._last_step, rows = Vocabulary(), 0, self._rows_from(0)
        self._last = rows[-1] if rows else None
        _add(self._whole, [row[1:] for row in rows])
        self._whole.leaders = self._leaders()
        return self._whole

    def of_run(self, version: object, read: Callable[[], list[tuple[str, str]]]) -> Vocabulary:
        """`read` gives the run's kinds and names, and is called only if it or the table has a new version."""
        whole = self.whole()
        if (version, self._last) != self._run_version:
            old, new, names = self._of_run, Vocabulary(), read()
            _add(new, names)
            has_grown = old.actions <= new.actions and old.objects <= new.objects and old.tasks <= new.tasks
            _add(old, names if has_grown else ())
            self._run_version, self._of_run = (version, self._last), old if has_grown else new
            self._of_run.leaders = frozenset(pair for pair in whole.leaders if pair[1] in new.objects)
        return self._of_run

    def _rows_from(self, first: int) -> list[tuple[int, str, str]]:
        return list(
            map(tuple, self._db.execute("SELECT id, kind, name FROM names WHERE id >= ? ORDER BY id", (first,)))
        )

    def _leaders(self) -> frozenset[tuple[str, str]]:
        if not self._db.execute(_MAY_HAVE_PLANS).fetchone()[0]:
            return frozenset()
        found = {*self._whole.leaders, *map(tuple, self._db.execute(_LEADERS, (self._last_step,)))}
        self._last_step = self._db.execute("SELECT coalesce(max(serial), 0) FROM steps").fetchone()[0]
        return frozenset(pair for pair in found if pair[1] and not self._db.execute(_FOLLOWS, pair[1:]).fetchone()[0])


def _add(vocabulary: Vocabulary, names: Iterable[tuple[str, str]]) -> None:
    found: dict[str, list[str]] = {"action": [], "object": [], "task": [], REMOVAL: []}
    for kind, name in names:
        if name:
            found[kind].append(name)
    if not vocabulary.actions.issuperset(found["action"]):
        vocabulary.actions = vocabulary.actions.union(found["action"])
    vocabulary.objects.extend(found["object"])
    vocabulary.tasks.extend(found["task"])
