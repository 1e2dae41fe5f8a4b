"""A connection that knows which files it has open, and never writes to one that has taken their place."""

import itertools
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

from msgspec.structs import replace

from envqa.records.errors import LockedError, StorageError
from envqa.store.files import DESCRIPTORS, Names, seeming_in_use, state_of
from envqa.store.ownership import OwnerFile, described, is_foreign, salt_of

LOCK_WAIT_SECONDS = 10.0

_OPEN = WeakSet["FileConnection"]()
_OPEN_LOCK = threading.RLock()
_IDENTITIES = itertools.count(1)


class ReplacedError(LockedError):
    """Trying again reaches the new file."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path}: the memory file was deleted or replaced while it was in use; try again")


class FileConnection(sqlite3.Connection):
    """SQLite opens the file at once, and the log at the first read, which belongs inside `attaching`."""

    _is_bound = False
    _closing_wait = 1.0  # seconds

    def bind(self, path: Path, names: Names, file: int, in_use: "threading.RLock") -> None:
        """Takes over `file`, which came from DESCRIPTORS before SQLite opened the file.

        Unless `in_use` is held, another thread may close this connection once its file has been overwritten.
        """
        self._path, self._names, self._file, self._in_use = path, names, file, in_use
        self._owner = OwnerFile(names)
        self._seen = state_of(file)  # when it was last known to be the log's file
        self._log: int | None = None
        self._log_inodes = (0, 0)
        self._noted: object = None
        self._is_bound = True
        self.identity = 0  # the same for all of this process's connections to one file, until that is replaced
        self.version = 0  # of the file's format

    def __del__(self) -> None:
        self._closing_wait = 0.0  # the collector may have broken in on this very thread while it holds the lock
        self.close()

    @contextmanager
    def attaching(self) -> Iterator[None]:
        with self._owner.locked(LOCK_WAIT_SECONDS):
            if not self._has_moved():
                self._owner.clear_foreign_log(self._file)
            if self._has_moved() or not self._has_its_log():
                raise ReplacedError(self._path)
            self._join_the_others()
            yield
            if self._log is None:
                with suppress(FileNotFoundError):
                    self._log = os.open(self._names.log, os.O_RDONLY)
                    self._log_inodes = self._inodes_by_name()
            self._note_owner()

    def is_replaced(self) -> bool:
        """Whether the file or its log was deleted, moved or overwritten. It takes microseconds, as a rule."""
        if self._seems_current():
            return False
        if not self._is_bound or self._has_moved() or not self._has_its_log():
            return True
        with self._owner.locked(LOCK_WAIT_SECONDS):
            return not self._seems_current()

    def is_at_work(self) -> bool:
        return self._is_bound and self.in_transaction

    def is_behind(self) -> bool:
        """Whether the file has got a log, which this connection does not read."""
        return self._log is None and self._names.log.exists()

    def has_unfolded_commits(self) -> bool:
        return self._is_bound and self._log is not None and bool(state_of(self._log).size)

    def close(self) -> None:
        if not self._is_bound:
            super().close()
            return
        try:
            with suppress(StorageError, sqlite3.Error, OSError), self._owner.locked(self._closing_wait):
                self._take_leave()
        finally:
            self._release()

    def _take_leave(self) -> None:
        """Under the lock."""
        raise NotImplementedError

    def _close_quietly(self) -> None:
        """SQLite would copy the log into whatever the file now holds, and delete any log of its name."""
        with seeming_in_use(self._file):
            super().close()

    def _release(self) -> None:
        if self._is_bound:
            self._close_quietly()
            self._is_bound = False
            if self._log is not None:
                os.close(self._log)
            DESCRIPTORS.give_back(self._file)

    def _inodes_by_name(self) -> tuple[int, int]:
        return state_of(self._names.log).inode, state_of(self._names.log_index).inode

    def _has_moved(self) -> bool:
        return state_of(self._path).inode != self._seen.inode

    def _has_its_log(self) -> bool:
        return self._log is None or self._inodes_by_name() == self._log_inodes

    def _seems_current(self) -> bool:
        state = state_of(self._path)
        if not self._is_bound or state.inode != self._seen.inode or not self._has_its_log():
            return False
        if state == self._seen:
            return True
        if self._log is None:  # then a change cannot be told from another file, unless a writer is at work
            return self.is_behind()
        # Whoever clears the log away also clears its description, so the log is looked for again.
        if is_foreign(self._log, self._file, self._owner.read()) or not self._has_its_log():
            return False
        self._seen = state
        return True

    def _join_the_others(self) -> None:
        """SQLite shares a log's index among a process's connections to one inode, so any on an older log must go."""
        with _OPEN_LOCK:
            for other in list(_OPEN):
                if other is self or not other._is_bound or other._file != self._file:
                    continue
                if not other._has_its_log():
                    other._give_way()
                elif other._log is not None or other._seen == self._seen:
                    self.identity = self.identity or other.identity
            self.identity = self.identity or next(_IDENTITIES)
            _OPEN.add(self)

    def _give_way(self) -> None:
        if not self._in_use.acquire(blocking=False):
            raise ReplacedError(self._path)
        try:
            if self.is_at_work():
                raise ReplacedError(self._path)
            self._release()
        finally:
            self._in_use.release()

    def _note_owner(self) -> None:
        """Under the lock, with the log known to be this file's."""
        self._seen = state_of(self._file)
        if self._log is None or self._noted == (now := (self._log_inodes[0], salt_of(self._log), self._seen)):
            return
        owner = self._owner.read()
        # Also for each new salt: the file's time is too coarse to show every change, and the old log is gone.
        if not owner or (owner.log, owner.salt, owner.file) != now:
            owner = described(self._file, self._log)
            if owner.salt:  # or after a power failure, the file might be older than its description
                with suppress(OSError):
                    os.fsync(self._file)
            self._owner.write(owner)
        self._noted = now


class Reader(FileConnection):
    """Opened read-only, because the last connection that could write would fold the log into the file."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._cursors = WeakSet[sqlite3.Cursor]()
        super().__init__(*arguments, **options)

    def execute(self, *arguments: Any) -> sqlite3.Cursor:
        self._cursors.add(cursor := super().execute(*arguments))
        return cursor

    def _close_quietly(self) -> None:
        with suppress(sqlite3.ProgrammingError):  # it is closed already
            for cursor in list(self._cursors):  # one that is half read would keep the files open
                cursor.close()
        super()._close_quietly()

    def _take_leave(self) -> None:
        """Only a connection that could write removes the log, if it is the last. An empty log changes nothing."""
        is_tidy = self._log is None or self.has_unfolded_commits() or not self._seems_current()
        self._close_quietly()
        if not is_tidy:
            with closing(sqlite3.connect(f"{self._names.memory.as_uri()}?mode=rw", timeout=0, uri=True)) as last:
                if not self._has_moved():
                    last.execute("PRAGMA user_version")


class FrozenReader(Reader):
    """Reads a file without the files that SQLite would put beside it. It sees no changes."""

    @contextmanager
    def attaching(self) -> Iterator[None]:
        self._join_the_others()
        yield

    def is_replaced(self) -> bool:
        state = state_of(self._path)
        return state.inode != self._seen.inode or (state != self._seen and not self._names.log.exists())

    def close(self) -> None:
        self._release()


class Writer(FileConnection):
    def commit(self) -> None:
        """Raises ReplacedError, and then leaves the transaction open."""
        with self._owner.locked(LOCK_WAIT_SECONDS):
            self._change(super().commit)

    def sync(self) -> None:
        """Puts every commit on the disk, and in the file itself as far as readers allow.

        A log that is empty harms no backup, whichever program opens it, and is not missed by a file that is moved.
        """
        if self._log is not None and self.has_unfolded_commits():
            try:
                os.fsync(self._log)
            except OSError as error:
                raise StorageError(f"{self._path}: the disk could not be written ({error.strerror})") from None
            with (
                suppress(LockedError, sqlite3.Error, OSError),
                self._owner.locked(0),
            ):  # on a full disk, the log has to do
                self._fold()

    def _fold(self) -> None:
        busy, frames, folded = self._change(lambda: self.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone())
        if not busy and frames == folded:  # in two steps, since the log is the proof of who changed the file
            with waiting(self, 0):
                self._change(lambda: self.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone())

    def _change(self, change: Callable[[], Any]) -> Any:
        """Under the lock."""
        if not self._seems_current():
            raise ReplacedError(self._path)
        self._note_owner()
        result = change()
        if self._log is not None and state_of(self._file) != self._seen:
            owner, salt = self._owner.read(), salt_of(self._log)
            # It may have been overwritten in that very moment. A log that was emptied or begun afresh cannot tell.
            owner = replace(owner, salt=salt) if owner and salt and owner.salt in (0, salt) else None
            if owner and is_foreign(self._log, self._file, owner):
                self._owner.write(owner)
                return result
        self._note_owner()
        return result

    def _take_leave(self) -> None:
        self.rollback()
        if self._log is None:
            return
        if self._seems_current():
            if self.has_unfolded_commits():  # the last to leave may be a reader, which would not fold them
                with suppress(sqlite3.Error):
                    self._fold()
            if self._seems_current():
                sqlite3.Connection.close(self)
            return
        by_name = state_of(self._names.log)
        if state_of(self._file) == self._seen and (self._has_moved() or not by_name.size):
            with suppress(sqlite3.Error), waiting(self, self._closing_wait):
                self.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # through its descriptors, wherever the file is now
        self._close_quietly()
        if by_name.inode == self._log_inodes[0] and state_of(self._names.memory).inode != self._seen.inode:
            self._owner.part_with(self._log)
        elif not self._has_moved():
            self._owner.clear_foreign_log(self._file)


@contextmanager
def waiting(connection: sqlite3.Connection, seconds: float) -> Iterator[None]:
    """How long SQLite itself waits for a lock."""
    connection.execute(f"PRAGMA busy_timeout = {round(seconds * 1000)}")
    try:
        yield
    finally:
        connection.execute(f"PRAGMA busy_timeout = {round(LOCK_WAIT_SECONDS * 1000)}")
