"""Which file a write-ahead log belongs to.

SQLite finds a log by its name alone. If a backup takes a memory's place, it applies the old file's log to the backup,
and so destroys it. The `-owner` file therefore describes the log's own file, for as long as there is a log. It is also
the lock under which logs are opened, committed to and removed. Wherever it leaves a doubt, the log is kept.
"""

import fcntl
import os
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zlib import crc32

import msgspec

from envqa.records.errors import LockedError
from envqa.store.files import DESCRIPTORS, PRIVATE_FILE, Names, State, state_of

_HEAD = 2**19  # bytes. They hold the file's size and the root of every table, so two memories differ in them
_SECTOR = 512  # what a power failure cannot tear
_LOG_HEADER, _FRAME_HEADER = struct.Struct(">8xI4xQ8x"), struct.Struct(">IIQ8x")  # see sqlite.org/fileformat.html
_LOOK_SECONDS = 0.001


class Owner(msgspec.Struct, frozen=True, array_like=True):
    log: int  # its inode
    salt: int  # changes whenever SQLite starts the log afresh; 0 while it is empty
    file: State
    sectors: list[int]  # the checksums of the file's head


def salt_of(log: int) -> int:
    header = os.pread(log, _LOG_HEADER.size, 0)
    return _LOG_HEADER.unpack(header)[1] if len(header) == _LOG_HEADER.size else 0


def described(file: int, log: int) -> Owner:
    return Owner(state_of(log).inode, salt_of(log), state_of(file), _checksums(os.pread(file, _HEAD, 0)))


def is_foreign(log: int, file: int, owner: Owner | None) -> bool:
    """Whether the log is known to be another file's. Without the lock, only a no is certain."""
    if owner is None or owner.log != state_of(log).inode:  # as when the whole folder was copied
        return False
    salt = salt_of(log)
    if owner.file.inode != state_of(file).inode:  # the salt's first half counts the fresh starts
        return not (salt and owner.salt) or (salt >> 32) - (owner.salt >> 32) in (0, 1)
    return salt == owner.salt and not comes_from(owner, file, log) and salt_of(log) == salt


def comes_from(owner: Owner, file: int, log: int) -> bool:
    """Whether all that has changed in the file's head was copied there from the log, which is all that SQLite does."""
    if state_of(file) == owner.file:
        return True
    now, before = _checksums(os.pread(file, _HEAD, 0)), owner.sectors
    unexplained = set(enumerate(now)) - set(enumerate(before))
    unexplained -= {(number, crc32(bytes(_SECTOR))) for number in range(len(before), len(now))}  # yet to be written
    has_shrunk = len(now) < len(before)
    for start, page, file_size in _frames(log) if unexplained or has_shrunk else ():
        unexplained -= set(enumerate(_checksums(page), start // _SECTOR))
        has_shrunk &= not 0 < file_size <= len(now) * _SECTOR
    return not (unexplained or has_shrunk)


class OwnerFile:
    def __init__(self, names: Names) -> None:
        self._names = names

    def read(self) -> Owner | None:
        with suppress(OSError, msgspec.DecodeError):
            data = self._names.owner.read_bytes()
            if data[:4] == _seal(data[4:]):
                return msgspec.msgpack.decode(data[4:], type=Owner)
        return None

    def write(self, owner: Owner) -> None:
        """Under the lock. On a full disk it is left empty or torn, which reads as no description."""
        data = msgspec.msgpack.encode(owner)
        with suppress(OSError), self._names.owner.open("r+b", buffering=0) as file:
            size = 0
            try:
                size = file.write(_seal(data) + data)
            finally:
                file.truncate(size)

    def clear_foreign_log(self, file: int | None) -> None:
        """Under the lock. `file` is the one that has the memory's name now, if any has."""
        with suppress(FileNotFoundError), self._names.log.open("rb", buffering=0) as log:
            if file is None or is_foreign(log.fileno(), file, self.read()):
                self.part_with(log.fileno())

    def part_with(self, log: int) -> None:
        """Under the lock. The log follows its file if that was renamed within the folder, and is otherwise deleted."""
        names, owner = self._names, self.read()
        moved = self._new_name(owner, log) if owner and salt_of(log) else None
        for name, suffix in ((names.log_index, "-shm"), (names.log, "-wal")):
            with suppress(FileNotFoundError):
                name.rename(f"{moved}{suffix}") if moved else name.unlink()
        with suppress(OSError):
            os.truncate(names.owner, 0)

    @contextmanager
    def locked(self, seconds: float) -> Iterator[None]:
        """Whoever can neither make nor open the file goes without the lock."""
        deadline = time.monotonic() + seconds
        while (descriptor := self._open()) is not None and not self._lock(descriptor):
            os.close(descriptor)
            if time.monotonic() >= deadline:
                raise LockedError(f"{self._names.memory}: another program keeps the memory file locked")
            time.sleep(_LOOK_SECONDS)
        try:
            yield
        finally:
            if descriptor is not None:
                with suppress(OSError):
                    if not self._names.log.exists() and self._has_the_name(descriptor):
                        self._names.owner.unlink()
                fcntl.flock(descriptor, fcntl.LOCK_UN)  # closing is not enough if the process has forked
                os.close(descriptor)

    def _open(self) -> int | None:
        with suppress(OSError):
            return os.open(self._names.owner, os.O_RDONLY | os.O_NOFOLLOW)
        try:
            descriptor = os.open(self._names.owner, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, PRIVATE_FILE)
        except OSError:
            return None
        with suppress(OSError):  # as SQLite does with the log, so that all who share the memory can use it
            memory = self._names.memory.stat()
            os.fchmod(descriptor, memory.st_mode & 0o666)
            os.fchown(descriptor, memory.st_uid, memory.st_gid)
        return descriptor

    def _lock(self, descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return self._has_the_name(descriptor)  # its last holder may have removed it

    def _has_the_name(self, descriptor: int) -> bool:
        return state_of(descriptor).inode == state_of(self._names.owner).inode

    def _new_name(self, owner: Owner, log: int) -> Path | None:
        with suppress(OSError):
            for path in self._names.memory.parent.iterdir():
                if path == self._names.memory or path.is_symlink() or state_of(path).inode != owner.file.inode:
                    continue
                if path.is_file() and owner.log == state_of(log).inode and not Path(f"{path}-wal").exists():
                    file = DESCRIPTORS.take(self._names._replace(memory=path, log=Path(f"{path}-wal")))
                    try:  # a deleted file's inode may have gone to another
                        return path if comes_from(owner, file, log) else None
                    finally:
                        DESCRIPTORS.give_back(file)
        return None


def _frames(log: int) -> Iterator[tuple[int, bytes, int]]:
    """Where each page goes in the file, the page if that is in the head, and the file's size if it ends a commit."""
    if len(header := os.pread(log, _LOG_HEADER.size, 0)) < _LOG_HEADER.size:
        return
    (page_size, salt), place = _LOG_HEADER.unpack(header), _LOG_HEADER.size
    while len(header := os.pread(log, _FRAME_HEADER.size, place)) == _FRAME_HEADER.size:
        number, pages, frames_salt = _FRAME_HEADER.unpack(header)
        start, place = (number - 1) * page_size, place + _FRAME_HEADER.size
        if frames_salt == salt:
            yield start, os.pread(log, page_size, place) if start < _HEAD else b"", pages * page_size
        place += page_size


def _checksums(data: bytes) -> list[int]:
    return [crc32(data[start : start + _SECTOR]) for start in range(0, len(data), _SECTOR)]


def _seal(data: bytes) -> bytes:
    return crc32(data).to_bytes(4, "big")
