"""A memory: a Timeline that can also be written."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from envqa.memory.connection import connect, explained
from envqa.memory.reader import SqliteTimeline
from envqa.memory.writer import RecordWriter
from envqa.records import Record

# Episodes without a clock lie one after another, far below zero.
_UNCLOCKED_START = -(2**62)
_UNCLOCKED_SPACING = 2**32


def default_memory_path() -> Path:
    return Path(os.environ.get("ROS_HOME") or Path.home() / ".ros") / "envqa" / "memory.db"


class Memory(SqliteTimeline):
    """One connection, for one thread. Any number may be open on a file, in any number of processes."""

    def __init__(self, path: Path | None = None, *, writable: bool = True) -> None:
        """Without a path, the memory is temporary. Raises InputError for a file that cannot be used."""
        self.path = path and path.expanduser()
        super().__init__(connect(self.path, writable=writable))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._begun("IMMEDIATE"):
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside it see one moment, whatever is written meanwhile."""
        with self._begun("DEFERRED"):
            yield

    def write(self, records: Iterable[Record]) -> list[Record]:
        with self.transaction():
            writer = RecordWriter(self._db)
            return [record for record in records if writer.write(record)]

    def keep_derived(self, model: str, episode: str, data: bytes, *, forgettings: int) -> None:
        """Replaces what the model had for the episode.

        `forgettings` is what `forgettings()` gave before the frames were read. If it has risen, nothing is kept.
        """
        with self.transaction():
            if forgettings == self.forgettings():
                self._db.execute("REPLACE INTO derived VALUES (?, ?, ?)", (model, episode, data))

    def unclocked_origin(self, episode: str) -> int:
        known, last = self._db.execute(
            "SELECT (SELECT start FROM episodes WHERE id = ?), (SELECT max(start) FROM episodes WHERE start < 0)",
            (episode,),
        ).fetchone()
        if known is not None:
            return int(known)
        return _UNCLOCKED_START if last is None else int(last) + _UNCLOCKED_SPACING

    def last_sequence(self, source: str) -> int:
        """The highest message number stored from a source of steps; 0 if there is none."""
        statement = "SELECT max(sequence) FROM steps WHERE source = ? AND sequence > 0"
        return self._db.execute(statement, (source,)).fetchone()[0] or 0

    @contextmanager
    def _begun(self, mode: str) -> Iterator[None]:
        if self._db.in_transaction:
            yield
            return
        with explained(self.path):
            self._db.execute(f"BEGIN {mode}")
            with self._db:
                yield
