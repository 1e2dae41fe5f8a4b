"""A memory: a Timeline that can also be written."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from envqa.records import Record
from envqa.store.connection import FrozenConnection, connect, explained
from envqa.store.forgotten import digest
from envqa.store.reader import SqliteTimeline
from envqa.store.turns import Turns
from envqa.store.writer import RecordWriter

# Episodes without a clock lie one after another, far below zero.
_UNCLOCKED_START = -(2**62)
_UNCLOCKED_SPACING = 2**32


def default_memory_path(namespace: str = "") -> Path:
    """Each ROS namespace has its own, or two robots on one machine would remember each other's deeds."""
    return Path(os.environ.get("ROS_HOME") or Path.home() / ".ros") / "envqa" / namespace.strip("/") / "memory.db"


class Store(SqliteTimeline):
    """One connection, for one thread. Any number may be open on a file, in any number of processes."""

    def __init__(self, path: Path | None = None, *, writable: bool = True, lazily: bool = False) -> None:
        """Without a path, the memory is temporary. Raises InputError for a file that cannot be used.

        `lazily` leaves a file that does not exist yet to be made by the first write.
        """
        self.path = path and path.expanduser()
        self.kept_out = 0  # records that were not written because they had been forgotten
        self._writable = writable
        self._unmade = bool(lazily and self.path and not self.path.exists())
        self._turns = Turns(self.path)
        super().__init__(connect(None if self._unmade else self.path, writable=writable))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    @property
    def connection(self) -> sqlite3.Connection:
        """For the rest of this package."""
        return self._db

    @contextmanager
    def transaction(self, max_wait: float | None = None) -> Iterator[None]:
        """`max_wait` limits the wait for the lock, in seconds."""
        if self._db.in_transaction:
            yield
            return
        if self._unmade:
            self._reconnect()
        with explained(self.path), self._turns.transaction(self._db, max_wait):
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside it see one moment, whatever is written meanwhile."""
        if self._db.in_transaction:
            yield
            return
        if isinstance(self._db, FrozenConnection):
            self._reconnect()
        with explained(self.path):
            self._db.execute("BEGIN")
            with self._db:
                yield

    def write(self, records: Iterable[Record]) -> list[Record]:
        if self._unmade and not (records := list(records)):
            return []
        with self.transaction():
            writer = RecordWriter(self._db)
            new = [record for record in records if writer.write(record)]
        self.kept_out += writer.kept_out
        return new

    def keep_derived(self, model: str, episode: str, data: bytes, *, forgettings: int) -> None:
        """Replaces what the model had for the episode.

        `forgettings` is what `forgettings()` gave before the frames were read. If it has risen, nothing is kept.
        """
        with self.transaction():
            if forgettings == self.forgettings():
                self._db.execute("REPLACE INTO derived VALUES (?, ?, ?)", (model, episode, data))

    def keep_vectors(self, model: str, number: int, data: bytes) -> None:
        """Does nothing if the frame with that number has gone meanwhile."""
        with self.transaction():
            self.vectors(model).keep(number, data)

    def unclocked_origin(self, episode: str) -> int:
        known, last = self._db.execute(
            "SELECT (SELECT start FROM episodes WHERE id = ?), (SELECT max(start) FROM episodes WHERE start < 0)",
            (episode,),
        ).fetchone()
        if known is not None:
            return int(known)
        return _UNCLOCKED_START if last is None else int(last) + _UNCLOCKED_SPACING

    def last_sequence(self, source: str) -> int:
        """The highest message number heard from a source of steps; 0 if there is none."""
        statement = (
            "SELECT (SELECT max(sequence) FROM steps WHERE source = ? AND sequence > 0), "
            "(SELECT max(sequence) FROM forgotten_steps WHERE source = ?)"
        )
        with self.snapshot():
            return max(number or 0 for number in self._db.execute(statement, (source, digest(source))).fetchone())

    def _reconnect(self) -> None:
        connection = connect(self.path, writable=self._writable)
        self._db.close()
        self._db, self._unmade = connection, False
