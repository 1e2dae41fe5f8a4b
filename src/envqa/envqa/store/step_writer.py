"""Steps as rows. New ones wait, and are stored many at once."""

import json
import sqlite3
from collections.abc import Iterable

from envqa.records import Step
from envqa.records.names import MARK, given_id
from envqa.records.pddl import as_json
from envqa.records.types import INFERRED
from envqa.store import rows
from envqa.store.identities import Identities, is_within
from envqa.store.run_writer import ECHO, Owner
from envqa.store.triggers import STEPS_ADDED

_TAKEN = f"""
SELECT value FROM json_each(?) WHERE EXISTS (SELECT * FROM steps WHERE id = value)
OR EXISTS (SELECT * FROM steps WHERE id > value || '{MARK}' AND id < value || '{MARK}:')
"""
_INSERT = f"INSERT INTO steps ({rows.STEP}, lane) VALUES ({'?, ' * 12}?)"
_NAME = """
INSERT INTO names (kind, name) SELECT ?1, value FROM json_each(?2)
WHERE value != '' AND NOT EXISTS (SELECT * FROM names WHERE kind = ?1 AND name = value)
"""
_ECHOED = f"""
SELECT id, start FROM steps WHERE start BETWEEN :start - {ECHO} AND :start + {ECHO} AND +lane = :lane AND run != :run
AND +action = :action AND args = :args AND source = :source ORDER BY abs(start - :start), start, serial LIMIT 1
"""
_IS_OPEN = "({0}outcome = 'running' OR {0}outcome = 'unknown' AND {1} IS NULL)"
_REOPENS = "sequence = :sequence AND " + _IS_OPEN.format(":", ":end") + " AND NOT " + _IS_OPEN.format("", '"end"')
# A publisher's history, replayed, must not take a finished step back to "running", nor the end of a shorter recording
# take its outcome. Where messages are not numbered, only a later start tells a new attempt.
_UPDATE = f"""
UPDATE steps SET action = :action, args = :args, start = :start, "end" = :end, outcome = :outcome, reason = :reason,
    episode = :episode, parent_id = :parent_id, source = :source, sequence = :sequence, lane = :lane,
    run = iif(run = 0, :run, run)
WHERE id = :id AND (source != :source OR sequence <= :sequence AND NOT ({_REOPENS} AND :start <= start))
"""


class StepWriter:
    """For one transaction. Call `flush` before anything else reads or changes steps, and at the end."""

    def __init__(self, connection: sqlite3.Connection, ids: Identities, coming: Iterable[str]) -> None:
        """`coming` has the id of every step that it will be given."""
        self._db, self._ids = connection, ids
        listed = json.dumps(list(coming))
        self._taken = {name for (name,) in connection.execute(_TAKEN, (listed,))} if listed != "[]" else set()
        self._waiting: dict[str, tuple[Step, int]] = {}  # by id, each with its lane
        self._rows: list[tuple[object, ...]] = []
        self._actions: dict[str, None] = {}
        self._objects: list[str] = []

    def write(self, step: Step, episode: str, owner: Owner) -> bool:
        """Whether it was new. `episode` is the id that this memory has for it."""
        name, args = step.id, as_json(step.args)
        may_echo = owner.is_shared and step.source.startswith(INFERRED)
        self._actions[step.action] = None
        self._objects += step.args
        if is_in_doubt := name in self._taken or may_echo or MARK in name:
            self._store_waiting()
            row = {field: getattr(step, field) for field in Step.__slots__}
            row |= {"id": self._ids.of_step(step, args, owner), "args": args, "episode": episode, "lane": owner.lane}
            if may_echo:  # as when a bag was made beside the live recorder
                row.update(self._db.execute(_ECHOED, row).fetchone() or {})
            name = str(row["id"])
            self._taken.add(given_id(name))
        self._taken.add(name)
        parent = step.parent_id and self._parent(step, owner)
        if is_in_doubt and self._db.execute("SELECT * FROM steps WHERE id = ?", (name,)).fetchone():
            self._db.execute(_UPDATE, row | {"parent_id": parent})
            return False
        if not is_in_doubt:
            self._waiting[name] = step, owner.lane
        self._rows.append((
            name, step.action, args, step.start, step.end, str(step.outcome), step.reason, episode, parent, step.source,
            step.sequence, step.run, owner.lane,
        ))  # fmt: skip
        if is_in_doubt:
            self._store_waiting()
        return True

    def flush(self) -> None:
        self._store_waiting()
        for kind, names in (("action", list(self._actions)), ("object", list(dict.fromkeys(self._objects)))):
            if names:
                self._db.execute(_NAME, (kind, json.dumps(names)))
        self._actions, self._objects = {}, []

    def _parent(self, child: Step, owner: Owner) -> str:
        if waiting := self._waiting.get(child.parent_id):
            parent, lane = waiting
            if lane == owner.lane and is_within(child, parent.start, parent.end):
                return parent.id
            self._store_waiting()
        return self._ids.of_parent(child, owner)

    def _store_waiting(self) -> None:
        if self._rows:
            (last,) = self._db.execute("SELECT coalesce(max(serial), 0) FROM steps").fetchone()
            self._db.executemany(_INSERT, self._rows)
            for statement in STEPS_ADDED:
                self._db.execute(statement, (last,))
            self._rows, self._waiting = [], {}
