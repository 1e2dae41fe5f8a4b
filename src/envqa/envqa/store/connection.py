"""Opening a memory file: create it, upgrade it, or refuse it untouched."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from envqa.records.errors import LockedError, StorageError
from envqa.store import migration
from envqa.store.file_connection import (
    LOCK_WAIT_SECONDS,
    FileConnection,
    FrozenReader,
    Reader,
    ReplacedError,
    Writer,
    waiting,
)
from envqa.store.files import (
    DESCRIPTORS,
    PRIVATE_FILE,
    ROBOTS_MEMORY,
    SIMULATORS_MEMORY,
    Names,
    make_folders,
    names_of,
    state_of,
)
from envqa.store.ownership import OwnerFile
from envqa.store.schema import APPLICATION_ID, FORMAT_VERSION, KNOWN_FORMATS

__all__ = ["LOCK_WAIT_SECONDS", "connect", "connect_temporary", "explained", "is_busy", "waiting"]

UPGRADE_WAIT_SECONDS = 600.0

_READ_ONLY = "the memory file or its folder is read-only"
_DAMAGED = "the memory file is damaged"
# SQLite's own words, since Python 3.10 does not pass on its codes.
_BUSY, _FULL, _CANNOT_OPEN = "database is locked", "database or disk is full", "unable to open database file"
_IO_ERROR = "disk I/O error"
_CAUSES = {
    "file is not a database": "not an envqa memory (it is not a SQLite file)",
    "database disk image is malformed": _DAMAGED,
    "malformed database schema": _DAMAGED,
    "attempt to write a readonly database": _READ_ONLY,
    _FULL: "the disk is full",
    _BUSY: "another program keeps the memory file locked",
    _CANNOT_OPEN: "cannot open the memory file; check the permissions on it and on its folder",
    _IO_ERROR: "the disk could not be read or written; it may be full",
}
_MODES = {Writer: "mode=rw", Reader: "mode=ro", FrozenReader: "immutable=1"}
_OPTIONS: dict[str, Any] = {"isolation_level": None, "check_same_thread": False, "cached_statements": 512}
_WRITERS_SETTINGS = (
    "synchronous = NORMAL",  # a commit does not wait for the disk; `Store.sync` does
    "secure_delete = ON",  # always, since a frame that the disk budget dropped may be forgotten later
    f"journal_size_limit = {8 * 2**20}",
    # A batch of steps touches a page of the index for each of its names. With room for them, each is written once.
    f"cache_size = -{16 * 2**10}",
)
_STEPS_A_CHECK, _LEAST_CHECKS = 250, 32  # of SQLite's virtual machine, which takes about a dozen for a row


class LongReadError(Exception):
    """The reading was given up."""


@contextmanager
def explained(path: Path | None) -> Iterator[None]:
    """Turn the SQLite errors that a user can mend into messages."""
    try:
        yield
    except sqlite3.Error as error:
        if not _fault(error):
            raise
        kind = LockedError if is_busy(error) else StorageError
        raise kind(f"{path or 'the temporary memory, in TMPDIR'}: {_CAUSES[_fault(error)]}") from error


def is_busy(error: sqlite3.Error) -> bool:
    return _fault(error) == _BUSY


def is_interrupted(error: Exception) -> bool:
    return isinstance(error, sqlite3.OperationalError) and str(error) == "interrupted"


@contextmanager
def reading_limited(connection: sqlite3.Connection, seconds: float) -> Iterator[None]:
    """Raises LongReadError. Time alone does not do that, since a first question spends it on loading the code."""
    end, checks = time.monotonic() + seconds, count()
    connection.set_progress_handler(lambda: next(checks) >= _LEAST_CHECKS and time.monotonic() > end, _STEPS_A_CHECK)
    try:
        yield
    except sqlite3.OperationalError as error:
        raise LongReadError if is_interrupted(error) else error from None
    finally:
        connection.set_progress_handler(None, 0)


def connect_temporary() -> sqlite3.Connection:
    """The memory lasts only as long as the connection, and spills to a temporary file if it grows."""
    with explained(None):
        connection: sqlite3.Connection = sqlite3.connect("", **_OPTIONS)
        connection.row_factory = sqlite3.Row
        migration.migrate(connection, lambda: 0)
        return connection


def connect(path: Path, *, writable: bool, in_use: "threading.RLock") -> FileConnection:
    """`in_use` is to be held while the connection is used."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            with explained(path):
                return _connect(path, writable, in_use)
        except ReplacedError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.01)
        except OSError as error:
            raise StorageError(f"{path}: {_CAUSES[_CANNOT_OPEN]} ({error.strerror})") from None


def _connect(path: Path, writable: bool, in_use: "threading.RLock") -> FileConnection:
    _check(path, writable)
    names = names_of(path)
    if writable:
        _create(names)
        return _open(path, names, Writer, in_use)
    if _may_write(path) or names.log.exists():
        try:
            return _open(path, names, Reader, in_use)
        except PermissionError:  # the log is another file's, and cannot be cleared away
            pass
        except sqlite3.OperationalError as error:
            if _fault(error) not in (_IO_ERROR, _FULL) or state_of(names.log).size:
                raise
    return _open(path, names, FrozenReader, in_use)  # on a read-only or full disk


def _fault(error: sqlite3.Error) -> str:
    return next((words for words in _CAUSES if str(error).startswith(words)), "")


def _may_write(path: Path) -> bool:
    real = Path(os.path.realpath(path))
    return all(os.access(part, os.W_OK) for part in (real, real.parent) if part.exists())


def _check(path: Path, writable: bool) -> None:
    try:
        if path.is_dir():
            raise StorageError(f"{path}: this is a folder, and a memory is a file")
        if not writable and not path.exists():
            raise StorageError(f"{path}: no such memory file; {_where_to_find_one(path)}")
        make_folders(path.parent)
        if writable and not _may_write(path):  # SQLite would open it, and fail only at the first write
            raise StorageError(f"{path}: {_READ_ONLY}")
    except OSError as error:
        raise StorageError(f"{path}: cannot use its folder: {error.strerror}") from None


def _where_to_find_one(path: Path) -> str:
    if path.name == ROBOTS_MEMORY and (simulators := path.with_name(SIMULATORS_MEMORY)).exists():
        return f"for the simulator's, give --memory {simulators}"
    return "`envqa up` or `envqa import` makes one"


def _create(names: Names) -> None:
    """SQLite would let everyone read it. It gives the log the file's own mode."""
    if not names.memory.exists():
        with (owner := OwnerFile(names)).locked(LOCK_WAIT_SECONDS), suppress(FileExistsError):
            if not names.memory.exists():
                owner.clear_foreign_log(None)
                names.memory.touch(PRIVATE_FILE, exist_ok=False)


def _open(path: Path, names: Names, kind: type[FileConnection], in_use: "threading.RLock") -> FileConnection:
    file = DESCRIPTORS.take(names)
    try:
        address = f"{names.memory.as_uri()}?{_MODES[kind]}"
        connection = kind(address, timeout=LOCK_WAIT_SECONDS, uri=True, **_OPTIONS)
    except BaseException:
        DESCRIPTORS.give_back(file)
        raise
    connection.bind(path.absolute(), names, file, in_use)
    try:
        connection.row_factory = sqlite3.Row
        with connection.attaching():
            connection.version = _version(connection, path)
        (_prepare_to_write if kind is Writer else _prepare_to_read)(connection, path)
    except BaseException:
        connection.close()
        raise
    return connection


def _prepare_to_read(connection: FileConnection, path: Path) -> None:
    if connection.version == 0:
        raise StorageError(f"{path}: not an envqa memory (the file is empty)")
    if connection.version < FORMAT_VERSION:
        migration.show_as_current(connection)
    connection.execute(f"PRAGMA cache_size = -{16 * 2**10}")
    connection.execute("PRAGMA query_only = ON")


def _prepare_to_write(connection: FileConnection, path: Path) -> None:
    if connection.version < FORMAT_VERSION:
        _upgrade(connection, path)
    with connection.attaching():  # only now, so that a new file is never seen with a header but no tables
        _use_write_ahead_log(connection)
        connection.version = _version(connection, path)
    for setting in _WRITERS_SETTINGS:
        connection.execute(f"PRAGMA {setting}")


def _version(connection: sqlite3.Connection, path: Path | None) -> int:
    # One statement, so that a file that another process is creating is seen whole or not at all.
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != APPLICATION_ID and (application or version or tables):
        raise StorageError(f"{path}: not an envqa memory (it is another program's SQLite file)")
    if version > FORMAT_VERSION:
        raise StorageError(
            f"{path}: the memory has format {version}, and this envqa reads up to {FORMAT_VERSION}; upgrade envqa"
        )
    if version and version not in KNOWN_FORMATS:
        raise StorageError(f"{path}: the memory has format {version}, which no release wrote; import into a new file")
    return int(version)


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    # Changing the journal mode does not wait for locks, and the nodes of one launch file open a new memory together.
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not is_busy(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _upgrade(connection: sqlite3.Connection, path: Path | None) -> None:
    deadline = time.monotonic() + UPGRADE_WAIT_SECONDS
    while (version := _version(connection, path)) < FORMAT_VERSION:
        try:
            migration.migrate(connection, lambda: _version(connection, path))
        except sqlite3.OperationalError as error:
            if not (is_busy(error) and version and time.monotonic() < deadline):  # another process may be upgrading it
                raise
