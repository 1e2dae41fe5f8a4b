"""The files that make up a memory, as the operating system sees them."""

import fcntl
import os
import struct
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

ROBOTS_MEMORY, SIMULATORS_MEMORY = "memory.db", "sim.db"
PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700
_SQLITES_SHARED_LOCK = (2**30 + 2, 510)  # its first byte and its length


class State(NamedTuple):
    """Zeros if there is no file. The device is left out, because its number may change when the machine starts."""

    inode: int = 0
    size: int = 0
    modified: int = 0


def state_of(file: str | Path | int) -> State:
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return State()
    return State(status.st_ino, status.st_size, status.st_mtime_ns)


class Names(NamedTuple):
    memory: Path
    log: Path
    log_index: Path
    owner: Path  # says which file the log belongs to


def names_of(path: Path) -> Names:
    real = os.path.realpath(path)
    return Names(*(Path(real + suffix) for suffix in ("", "-wal", "-shm", "-owner")))


def make_folders(folder: Path) -> None:
    """`mkdir(parents=True)` would give the mode to the last one only."""
    for missing in reversed([part for part in (folder, *folder.parents) if not part.is_dir()]):
        missing.mkdir(PRIVATE_FOLDER, exist_ok=True)


class Descriptors:
    """One for each memory file that this process uses.

    Closing any descriptor of a file drops all of the process's locks on it, and SQLite's with them. So one is kept for
    as long as the file has a log, which means that some connection may have it open.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._open: dict[int, Names] = {}
        self._users = Counter[int]()

    def take(self, names: Names) -> int:
        with self._lock:
            status = names.memory.stat()
            kept = (each for each in list(self._open) if os.path.samestat(os.fstat(each), status))
            if (descriptor := next(kept, None)) is None:
                descriptor = os.open(names.memory, os.O_RDONLY)
            self._users[descriptor] += 1
            self._open[descriptor] = names
            return descriptor

    def give_back(self, descriptor: int) -> None:
        with self._lock:
            self._users[descriptor] -= 1
            for each, names in list(self._open.items()):
                if self._users[each] or (names.log.exists() and state_of(names.memory).inode == state_of(each).inode):
                    continue
                if self._open.pop(each, None):
                    os.close(each)


DESCRIPTORS = Descriptors()


@contextmanager
def seeming_in_use(descriptor: int) -> Iterator[None]:
    """A connection that closes meanwhile does not take itself for the last, so it leaves the file and the log alone."""

    def lock(kind: int) -> None:
        with suppress(AttributeError, OSError):  # only Linux has locks that count against the process's own
            fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", kind, 0, *_SQLITES_SHARED_LOCK, 0))

    lock(fcntl.F_RDLCK)
    try:
        yield
    finally:
        lock(fcntl.F_UNLCK)
