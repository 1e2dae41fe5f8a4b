"""Opening a memory file: create it, upgrade it, or refuse it untouched."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from envqa.memory.schema import APPLICATION_ID, FORMAT_VERSION, MIGRATIONS
from envqa.records.errors import StorageError

LOCK_WAIT_SECONDS = 10.0

_CAUSES = {
    sqlite3.SQLITE_NOTADB: "not an envqa memory (it is not a SQLite file)",
    sqlite3.SQLITE_CORRUPT: "the memory file is damaged",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: "the memory file or its folder is read-only",
    sqlite3.SQLITE_BUSY: "another program keeps the memory file locked",
    sqlite3.SQLITE_CANTOPEN: "cannot open the memory file; check the permissions on it and on its folder",
    sqlite3.SQLITE_IOERR: "the disk could not be read or written; it may be full",
}


@contextmanager
def explained(path: Path | None) -> Iterator[None]:
    """Turn the SQLite errors that a user can mend into messages."""
    try:
        yield
    except sqlite3.Error as error:
        cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if cause is None:
            raise
        raise StorageError(f"{path}: {cause}") from error


def connect(path: Path | None, *, writable: bool) -> sqlite3.Connection:
    """With no path the memory lasts only as long as the connection, and spills to a temporary file if it grows."""
    address = "" if path is None else _address(path, writable)
    with explained(path):
        connection = sqlite3.connect(address, uri=True, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
        try:
            version = _version(connection, path)
            if version == 0 and not writable:
                raise StorageError(f"{path}: not an envqa memory (the file is empty)")
            if version < FORMAT_VERSION:
                _migrate(connection, path)
            if writable:  # only now, so that a new file is never seen with a header but no tables
                _use_write_ahead_log(connection)
            connection.execute(f"PRAGMA query_only = {not writable}")
        except BaseException:
            connection.close()
            raise
    return connection


def _address(path: Path, writable: bool) -> str:
    if path.is_dir():
        raise StorageError(f"{path}: this is a folder, and a memory is a file")
    if writable:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"{path}: cannot make its folder: {error.strerror}") from None
    elif not path.exists():
        raise StorageError(f"{path}: no such memory file; `envqa up` or `envqa import` makes one")
    # Readers ask for "rw" too, which lets the last one to leave fold the log back in; SQLite falls back to reading.
    return f"{path.absolute().as_uri()}?mode={'rwc' if writable else 'rw'}"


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
    return int(version)


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    # Changing the journal mode does not wait for locks, and the nodes of one launch file open a new memory together.
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    connection.execute("PRAGMA synchronous = NORMAL")


def _migrate(connection: sqlite3.Connection, path: Path | None) -> None:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        for script in MIGRATIONS[_version(connection, path) :]:
            for statement in script.split(";\n"):  # executescript() would commit, and give up the lock
                connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
