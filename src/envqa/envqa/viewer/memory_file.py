"""The memory on disk, which may not exist yet, and which others may write or replace."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from envqa.store.overview import Overview


class MemoryFile:
    """For any number of threads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # Only a connection that stays open can tell of others' commits, and it must stay on one thread.
        self._watching = ThreadPoolExecutor(1, "memory-watcher")
        self._watcher: Overview | None = None
        self._watched: int | None = None

    @contextmanager
    def reading(self) -> Iterator[Overview]:
        """One moment of the memory. It is empty until the recorder has made the file."""
        with Overview(None if self._inode() is None else self.path) as memory, memory.snapshot():
            yield memory

    def revision(self) -> str:
        """Changes whenever the memory does."""
        return self._watching.submit(self._revision).result()

    def close(self) -> None:
        self._watching.submit(self._watch, None)
        self._watching.shutdown()

    def _revision(self) -> str:
        if (inode := self._inode()) != self._watched:
            self._watch(inode)
        if self._watcher is None:
            return "none"
        # In a folder that it may not write to, a connection sees no commits, but the file's time still changes.
        return f"{inode}.{self._watcher.data_version()}.{self.path.stat().st_mtime_ns}"

    def _watch(self, inode: int | None) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher = self._watched = None
        if inode is not None:
            self._watcher, self._watched = Overview(self.path), inode

    def _inode(self) -> int | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_ino if status.st_size else None
