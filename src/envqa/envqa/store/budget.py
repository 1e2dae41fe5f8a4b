"""Keeping a memory within a size, by dropping what is oldest and least needed."""

import json
import time
from collections import Counter

from envqa.store import removal
from envqa.store.store import Store

# A table is touched only once those before it are empty. Frames go in the order of their storing, so that a
# recorder whose clock is behind the file's does not lose each frame as it comes.
_ORDER = {
    "frames": "serial",
    "poses": "stamp",
    "notes": "stamp",
    "sightings": "stamp",
    "derived": "(SELECT start FROM episodes WHERE id = episode)",
    "steps": "start",
    "episodes": "start",
    "receipts": "published",
}
_LARGE_ROWS = ("frames", "derived")
_ANSWERED_FROM = ("frames", "poses", "notes", "sightings", "steps")
_NOTE_THE_GAP = (
    "INSERT INTO dropped SELECT ?, min({age}), max({age}) + 1 FROM {table} "
    "WHERE rowid IN (SELECT value FROM json_each(?)) "
    "ON CONFLICT DO UPDATE SET since = min(since, excluded.since), until = max(until, excluded.until)"
)
_TURN_SECONDS = 0.02
_SPARE_SHARE = 0.01


class Budget:
    def __init__(self, memory: Store, limit: int) -> None:
        """`limit` is in bytes."""
        self._memory = memory
        self.limit = limit
        self.dropped = Counter[str]()

    def trim(self, max_wait: float | None = None) -> bool:
        """Do one short transaction's share of the work. Whether it did any."""
        with self._memory.snapshot():
            if sum(removal.page_bytes(self._memory.connection)) <= self.limit:
                return False
        dropped = Counter[str]()
        with self._memory.transaction(max_wait):
            db = self._memory.connection
            deadline = time.monotonic() + _TURN_SECONDS
            while removal.page_bytes(db)[0] > self.limit * (1 - _SPARE_SHARE) and self._drop_oldest(dropped):
                if time.monotonic() > deadline:
                    break
            if dropped.keys() & {"sightings", "steps", "episodes"}:
                removal.delete_unused_names(db)
            released = removal.release_pages(db)
        self.dropped += dropped
        return released or bool(dropped)

    def _drop_oldest(self, dropped: Counter[str]) -> bool:
        db = self._memory.connection
        for table, age in _ORDER.items():
            statement = f"SELECT rowid FROM {table} ORDER BY {age} LIMIT {1 if table in _LARGE_ROWS else 20}"
            if rowids := [rowid for (rowid,) in db.execute(statement)]:
                if table in _ANSWERED_FROM:
                    column = "stamp" if table == "frames" else age
                    db.execute(_NOTE_THE_GAP.format(age=column, table=table), (table, json.dumps(rowids)))
                removal.delete_rows(db, table, rowids)
                dropped[table] += len(rowids)
                if table == "steps":
                    self._drop_episodes_before_the_steps()
                return True
        return False

    def _drop_episodes_before_the_steps(self) -> None:
        first = "(SELECT min(start) FROM steps)"
        self._memory.connection.execute(f'DELETE FROM episodes WHERE start < {first} AND "end" < {first}')
