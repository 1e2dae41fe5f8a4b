"""Opening a memory file: create it, upgrade it, or refuse it untouched."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from envqa.records.errors import LockedError, StorageError
from envqa.store import migration
from envqa.store.schema import APPLICATION_ID, FORMAT_VERSION, MIGRATIONS

LOCK_WAIT_SECONDS = 10.0
UPGRADE_WAIT_SECONDS = 600.0

_READ_ONLY = "the memory file or its folder is read-only"
_CAUSES = {
    sqlite3.SQLITE_NOTADB: "not an envqa memory (it is not a SQLite file)",
    sqlite3.SQLITE_CORRUPT: "the memory file is damaged",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_BUSY: "another program keeps the memory file locked",
    sqlite3.SQLITE_CANTOPEN: "cannot open the memory file; check the permissions on it and on its folder",
    sqlite3.SQLITE_IOERR: "the disk could not be read or written; it may be full",
}
_WRITERS_SETTINGS = (
    "synchronous = NORMAL",
    "secure_delete = ON",  # always, since a frame that the disk budget dropped may be forgotten later
    f"journal_size_limit = {8 * 2**20}",
    # A batch of steps touches a page of the index for each of its deeds. With room for them, each is written once.
    f"cache_size = -{16 * 2**10}",
)


class FrozenConnection(sqlite3.Connection):
    """Reads a file that nobody has open, without the files that SQLite would put beside it. It sees no changes."""


@contextmanager
def explained(path: Path | None) -> Iterator[None]:
    """Turn the SQLite errors that a user can mend into messages."""
    try:
        yield
    except sqlite3.Error as error:
        if _code(error) not in _CAUSES:
            raise
        kind = LockedError if is_busy(error) else StorageError
        raise kind(f"{path or 'the temporary memory, in TMPDIR'}: {_CAUSES[_code(error)]}") from error


@contextmanager
def waiting(connection: sqlite3.Connection, seconds: float) -> Iterator[None]:
    """How long SQLite itself waits for a lock."""
    connection.execute(f"PRAGMA busy_timeout = {round(seconds * 1000)}")
    try:
        yield
    finally:
        connection.execute(f"PRAGMA busy_timeout = {round(LOCK_WAIT_SECONDS * 1000)}")


def is_busy(error: sqlite3.Error) -> bool:
    return _code(error) == sqlite3.SQLITE_BUSY


def log_of(path: Path) -> Path:
    return Path(f"{os.path.realpath(path)}-wal")


def state_of(path: Path) -> tuple[int, int]:
    """A file's size and time of change; zeros if there is none."""
    try:
        status = path.stat()
    except OSError:
        return 0, 0
    return status.st_size, status.st_mtime_ns


def connect(path: Path | None, *, writable: bool) -> sqlite3.Connection:
    """With no path the memory lasts only as long as the connection, and spills to a temporary file if it grows."""
    with explained(path):
        if path is None:
            return _open("", path, writable)
        _check(path, writable)
        address = path.absolute().as_uri()
        if writable:
            return _open(f"{address}?mode=rwc", path, writable)
        if _may_write(path) or log_of(path).exists():
            try:  # "rw" lets the last reader to leave fold the log back in; SQLite falls back to reading
                return _open(f"{address}?mode=rw", path, writable)
            except sqlite3.OperationalError as error:
                if _code(error) not in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL) or state_of(log_of(path))[0]:
                    raise
        return _open(f"{address}?immutable=1", path, writable, FrozenConnection)  # on a read-only or full disk


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _may_write(path: Path) -> bool:
    real = Path(os.path.realpath(path))
    return all(os.access(part, os.W_OK) for part in (real, real.parent) if part.exists())


def _check(path: Path, writable: bool) -> None:
    try:
        if path.is_dir():
            raise StorageError(f"{path}: this is a folder, and a memory is a file")
        if not writable and not path.exists():
            raise StorageError(f"{path}: no such memory file; `envqa up` or `envqa import` makes one")
        path.parent.mkdir(parents=True, exist_ok=True)
        if writable and not _may_write(path):  # SQLite would open it, and fail only at the first write
            raise StorageError(f"{path}: {_READ_ONLY}")
    except OSError as error:
        raise StorageError(f"{path}: cannot use its folder: {error.strerror}") from None


def _open(
    address: str, path: Path | None, writable: bool, kind: type[sqlite3.Connection] = sqlite3.Connection
) -> sqlite3.Connection:
    # A temporary memory cannot be opened again, so threads may take turns with its one connection.
    connection = sqlite3.connect(
        address,
        timeout=LOCK_WAIT_SECONDS,
        isolation_level=None,
        check_same_thread=path is not None,
        factory=kind,
        uri=True,
    )
    try:
        connection.row_factory = sqlite3.Row
        version = _version(connection, path)
        if version == 0 and not writable:
            raise StorageError(f"{path}: not an envqa memory (the file is empty)")
        if version < FORMAT_VERSION and writable:
            _upgrade(connection, path)
        elif version < FORMAT_VERSION:
            migration.show_as_current(connection)
        if writable:  # only now, so that a new file is never seen with a header but no tables
            _use_write_ahead_log(connection)
            for setting in _WRITERS_SETTINGS if path else ():
                connection.execute(f"PRAGMA {setting}")
        connection.execute(f"PRAGMA query_only = {not writable}")
    except BaseException:
        connection.close()
        raise
    return connection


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
    if version and version not in MIGRATIONS:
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
