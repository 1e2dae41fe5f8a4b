"""Keeping a memory within a size, by dropping what is oldest and least needed."""

import json
import time
from collections import Counter

from envqa.records.types import Shows
from envqa.store import removal
from envqa.store.store import Store
from envqa.store.tables import TABLES
from envqa.store.tallied import settle

REPEATS = "repeated_notes"
_CHOSEN = "rowid IN (SELECT value FROM json_each(?))"
_NOTE_THE_GAP = f"""
INSERT INTO coverage (source, shows, start, "end", loss, count, number, run, lane)
SELECT '', ?, min({{time}}), max({{last}}), 'dropped', 0, 0, run, lane FROM {{table}} WHERE {_CHOSEN} GROUP BY run
ON CONFLICT DO UPDATE SET start = min(start, excluded.start), "end" = max("end", excluded."end")
"""
_FIRST_OF_ITS_KIND = (
    "SELECT serial FROM notes WHERE stamp = :repeats AND lane = :lane AND source = :source AND level = :level LIMIT 1"
)
_TURN_SECONDS = 0.02
_SPARE_SHARE = 0.01
_ROWS_AT_ONCE = 20


def _order() -> dict[str, str]:
    """A table is touched only once those before it are empty.

    Large rows go in the order of their storing, so that a recorder whose clock is behind the file's does not lose each
    frame as it comes.
    """
    order = {}
    for table in TABLES.values():
        if table.name == "steps":
            order["derived"] = "(SELECT start FROM episodes WHERE id = episode)"
        order[table.name] = "serial" if table.is_large else table.time
    return order | {"receipts": "published"}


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
            while removal.page_bytes(db)[0] > self.limit * (1 - _SPARE_SHARE):
                if not (self._drop_repeats(dropped) or self._drop_oldest(dropped)) or time.monotonic() > deadline:
                    break
                settle(db)  # or the note of what went would count as still to be dropped
            if dropped.keys() & {"readings", "sightings", "steps", "episodes"}:
                removal.delete_unused_names(db)
            released = removal.release_pages(db)
        self.dropped += dropped
        return released or bool(dropped)

    def _drop_repeats(self, dropped: Counter[str]) -> bool:
        """They are then counted with the line that they repeat. If that is gone, they take its place."""
        db = self._memory.connection
        lines = db.execute(
            f"SELECT * FROM notes WHERE repeats NOT NULL ORDER BY stamp LIMIT {_ROWS_AT_ONCE}"
        ).fetchall()
        gone = []
        for line in map(dict, lines):
            if db.execute(
                f"UPDATE notes SET count = count + :count WHERE serial = ({_FIRST_OF_ITS_KIND})", line
            ).rowcount:
                gone.append(line["serial"])
            else:
                db.execute("UPDATE notes SET repeats = NULL WHERE serial = :serial", line)
        db.execute(_NOTE_THE_GAP.format(time="stamp", last="stamp", table="notes"), (Shows.REPEATS, json.dumps(gone)))
        removal.delete_rows(db, "notes", gone)
        dropped.update([REPEATS] * len(gone))
        return bool(lines)

    def _drop_oldest(self, dropped: Counter[str]) -> bool:
        db = self._memory.connection
        for name, age in _order().items():
            table = TABLES.get(name)
            is_large = table.is_large if table else name == "derived"
            statement = f"SELECT rowid FROM {name} ORDER BY {age} LIMIT {1 if is_large else _ROWS_AT_ONCE}"
            if rowids := [rowid for (rowid,) in db.execute(statement)]:
                if table:
                    last, shows = ('"end"', Shows.SIGNAL) if name == "readings" else (table.time, name)
                    db.execute(
                        _NOTE_THE_GAP.format(time=table.time, last=last, table=name), (shows, json.dumps(rowids))
                    )
                removal.delete_rows(db, name, rowids)
                dropped[name] += len(rowids)
                if name == "steps":
                    self._drop_episodes_before_the_steps()
                return True
        return False

    def _drop_episodes_before_the_steps(self) -> None:
        first = "(SELECT min(start) FROM steps)"
        self._memory.connection.execute(f'DELETE FROM episodes WHERE start < {first} AND "end" < {first}')
