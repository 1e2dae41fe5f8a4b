"""A memory: a Timeline that can also be written."""

import os
import sqlite3
import threading
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from typing_extensions import Self

from envqa.records import Record
from envqa.records.errors import StorageError
from envqa.records.timeline import Timeline
from envqa.store import outlines, removal
from envqa.store.connection import LOCK_WAIT_SECONDS, connect, connect_temporary, explained
from envqa.store.file_connection import FileConnection, Writer
from envqa.store.files import ROBOTS_MEMORY, SIMULATORS_MEMORY, state_of
from envqa.store.forgotten import digest
from envqa.store.reader import SqliteTimeline
from envqa.store.tallied import settle
from envqa.store.turns import Turns
from envqa.store.writer import RecordWriter

# Episodes without a clock lie one after another, far below zero.
_UNCLOCKED_START = -(2**62)
_UNCLOCKED_SPACING = 2**32

SYNC_SECONDS = 0.75
_SETTLING_SECONDS = 0.25  # for `rm -r`, or two `mv` in a row, to finish before a new file is made


def default_memory_path(namespace: str = "", *, simulated: bool = False) -> Path:
    """Each ROS namespace has its own, and so has a simulator, or robots would remember each other's deeds."""
    folder = Path(os.environ.get("ROS_HOME") or Path.home() / ".ros") / "envqa" / namespace.strip("/")
    return folder / (SIMULATORS_MEMORY if simulated else ROBOTS_MEMORY)


def edition_of(timeline: Timeline) -> tuple[int, int]:
    """Changes when something is forgotten or the file is replaced. What was worked out before is then void."""
    return timeline.identity if isinstance(timeline, Store) else 0, timeline.forgettings()


class Store(SqliteTimeline):
    """One connection, for one thread. Any number may be open on a file, in any number of processes.

    Each snapshot and transaction is of the file that has the path at its start.
    """

    def __init__(self, path: Path | None = None, *, writable: bool = True, lazily: bool = False) -> None:
        """Without a path, the memory is temporary. Raises InputError for a file that cannot be used.

        `lazily` leaves a file that does not exist yet to be made by the first write.
        """
        self.path = path and path.expanduser()
        self.kept_out = 0  # records that were not written because they had been forgotten
        self.generation = 0  # rises whenever it has left a file that was deleted or replaced
        self._writable = writable
        self._folder = Path.cwd() if self.path and not self.path.is_absolute() else None
        self._in_use = threading.RLock()
        self._turns = Turns(self.path)
        self._synced = time.monotonic()
        self._file: FileConnection | None = None  # without one, `_db` is temporary
        self._closed = self._has_written = False
        if self.path and not (lazily and not self.path.exists()):
            self._file = connect(self.path, writable=writable, in_use=self._in_use)
        super().__init__(self._file or connect_temporary())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """What was written is then on the disk."""
        with self._in_use:
            try:
                if not self._closed and isinstance(self._file, Writer):
                    self._outline_the_rest()
                    self.sync()
            finally:
                self._closed = True
                self._db.close()

    def _outline_the_rest(self) -> None:
        """That only spares readers some work, so it neither waits for the lock nor fails."""
        with suppress(StorageError), explained(self.path):
            if self._has_written and not self._db.in_transaction and outlines.is_behind(self._db):
                with self._turns.transaction(self._db, 0):
                    outlines.refresh(self._db, with_last=True)

    @property
    def connection(self) -> sqlite3.Connection:
        """For the functions of this package."""
        return self._db

    @property
    def identity(self) -> int:
        """The same for all of a process's stores that are open on one file. 0 without a file."""
        return self._file.identity if self._file else 0

    @contextmanager
    def following(self, *, create: bool = False) -> Iterator[None]:
        """Moves on to the file that now has the path, for reads that need no snapshot.

        If there is none that can be used, a reader raises StorageError. A writer sees an empty memory, unless it is to
        `create` one.
        """
        with self._in_use, explained(self.path):
            if self.path and not self._closed and not (self._file and self._file.is_at_work()):
                self._follow(create)
            yield

    @contextmanager
    def transaction(self, max_wait: float | None = None) -> Iterator[None]:
        """`max_wait` limits the wait for the lock, in seconds. If the file is replaced meanwhile, nothing is kept."""
        with self.following(create=True):
            if self._db.in_transaction:
                yield
                settle(self._db)
                return
            with self._turns.transaction(self._db, max_wait):
                yield
                settle(self._db)
                outlines.refresh(self._db)
            self._has_written = True
            self.sync(if_due=True)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside it see one moment, whatever is written meanwhile."""
        with self.following():
            if self._db.in_transaction:
                yield
                return
            while True:
                self._db.execute("BEGIN")
                with self._db:
                    if not self._file or self._file.version == self._db.execute("PRAGMA user_version").fetchone()[0]:
                        with self._memo.in_snapshot():
                            yield
                        return
                self._leave()  # a writer has upgraded it
                self._connect()

    def sync(self, *, if_due: bool = False) -> None:
        """Puts all commits on the disk. They are due there every `SYNC_SECONDS`."""
        if isinstance(self._file, Writer) and not (if_due and time.monotonic() < self._synced + SYNC_SECONDS):
            self._synced = time.monotonic()
            with self._in_use, explained(self.path):
                self._file.sync()

    def write(self, records: Iterable[Record]) -> list[Record]:
        if self.path and not self._file and not (records := list(records)):
            return []
        with self.transaction():
            writer = RecordWriter(self._db, list(records))
            new = writer.write()
        self.kept_out += writer.kept_out
        return new

    def data_version(self) -> int:
        """Changes whenever another connection has written."""
        with self.following():
            return int(self._db.execute("PRAGMA data_version").fetchone()[0])

    def retract_reading(self, checksum: int, keys: Collection[int]) -> None:
        """Removes what was made of the very same file with other options. `keys` are the runs that it gives now."""
        with self.transaction():
            removal.delete_misread(self._db, checksum, keys)

    def retract_steps(self, ids: Collection[str]) -> None:
        if ids:
            with self.transaction():
                self._db.executemany("DELETE FROM steps WHERE id = ?", [(name,) for name in ids])
                removal.delete_unused_names(self._db)

    def retract_superseded(self, run: int) -> None:
        with self.transaction():
            removal.delete_superseded(self._db, run)

    def retract_emptied_past(self) -> None:
        with self.transaction():
            removal.delete_emptied_past(self._db)

    def keep_derived(self, model: str, episode: str, data: bytes, *, forgettings: int) -> None:
        """Replaces what the model had for the episode.

        `forgettings` is what `forgettings()` gave before the frames were read. If it has risen, or the file has been
        replaced since it was last read, nothing is kept.
        """
        with self._same_file() as is_same:
            if is_same and forgettings == self.forgettings():
                self._db.execute("REPLACE INTO derived VALUES (?, ?, ?)", (model, episode, data))

    def keep_vectors(self, model: str, number: int, data: bytes) -> None:
        """Does nothing if the frame with that number has gone since the last read, or its file has."""
        with self._same_file() as is_same:
            if is_same:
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

    @contextmanager
    def _same_file(self) -> Iterator[bool]:
        """A transaction, unless the file is no longer the one that was last read. No file is made for it."""
        generation = self.generation
        with self.following():
            if generation != self.generation:
                yield False
                return
            with self.transaction():
                yield generation == self.generation

    def _follow(self, create: bool) -> None:
        if self._file and self._file.is_replaced():
            self._leave()
            self.generation += 1
            time.sleep(_SETTLING_SECONDS if self._writable else 0)
        elif self._file and self._file.is_behind():
            self._leave()
        if self._file:
            return
        if not self._writable:
            self._connect()
        elif create:
            self._wait_for_a_copy()
            self._connect()
        elif state_of(self._place).size:
            with suppress(StorageError):  # the next write reports it
                self._connect()

    def _wait_for_a_copy(self) -> None:
        """An empty file may be a copy that has just begun, and must not be made a new memory."""
        for _ in range(round(LOCK_WAIT_SECONDS / _SETTLING_SECONDS)):
            state = state_of(self._place)
            if not state.inode or state.size or time.time() - state.modified / 1e9 > LOCK_WAIT_SECONDS:
                return
            time.sleep(_SETTLING_SECONDS)

    @property
    def _place(self) -> Path:
        """The program may have changed its working folder."""
        assert self.path
        return self._folder / self.path if self._folder else self.path

    def _leave(self) -> None:
        self._db.close()
        self._file = None
        SqliteTimeline.__init__(self, connect_temporary())

    def _connect(self) -> None:
        self._file = connect(self._place, writable=self._writable, in_use=self._in_use)
        self._db.close()
        SqliteTimeline.__init__(self, self._file)
