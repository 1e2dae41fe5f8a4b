"""The FrameVectors protocol over SQLite. The rows are plain, so a file needs no extension to be opened or pruned."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence

from envqa.records import Frame
from envqa.records.timeline import Span
from envqa.store.conditions import within
from envqa.store.schema import padding_before


class SqliteVectors:
    def __init__(
        self,
        connection: sqlite3.Connection,
        model: str,
        frame: Callable[[str], Frame | None],
        placed: Callable[[Span], Span],
    ) -> None:
        self._db, self._model, self._frame, self._placed = connection, model, frame, placed

    def numbers(self, span: Span) -> list[int]:
        where = within(self._placed(span))
        ordered = f"SELECT serial FROM frames WHERE {where} ORDER BY stamp, serial"
        # As one value, since a Python row for each frame would take longer than the search.
        (listed,) = self._db.execute(f"SELECT json_group_array(serial) FROM ({ordered})", where.values).fetchone()
        return list(json.loads(listed))

    def frame(self, number: int) -> Frame | None:
        row = self._db.execute("SELECT id FROM frames WHERE serial = ?", (number,)).fetchone()
        return self._frame(row[0]) if row else None

    def stored(self, numbers: Sequence[int]) -> Iterator[tuple[int, bytes]]:
        statement = "SELECT frame, data FROM json_each(?) CROSS JOIN vectors ON frame = value AND model = ?"
        return map(tuple, self._db.execute(statement, (json.dumps(numbers), self._model)))

    def counts(self) -> tuple[int, int]:
        statement = "SELECT (SELECT count(*) FROM vectors WHERE model = ?), (SELECT count(*) FROM frames)"
        indexed, frames = self._db.execute(statement, (self._model,)).fetchone()
        return indexed, frames

    def lacking(self, limit: int) -> list[int]:
        statement = (
            "SELECT serial FROM frames WHERE NOT EXISTS (SELECT * FROM vectors WHERE frame = serial AND model = ?) "
            "ORDER BY stamp DESC LIMIT ?"
        )
        return [number for (number,) in self._db.execute(statement, (self._model, limit))]

    def keep(self, number: int, data: bytes) -> None:
        self._db.execute(
            "INSERT OR IGNORE INTO vectors SELECT serial, ?, zeroblob(?), ? FROM frames WHERE serial = ?",
            (self._model, padding_before(data), data, number),
        )
