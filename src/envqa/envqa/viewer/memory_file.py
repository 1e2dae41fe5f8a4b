"""The memory on disk, which may not exist yet, and which others may write or replace."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from envqa.store.files import state_of
from envqa.store.overview import Overview


class Revision(NamedTuple):
    path: Path
    replacements: int  # of the file, by another or by none
    forgettings: int = 0
    version: str = "none"


class MemoryFile:
    """For any number of threads."""

    def __init__(self, path: Path | Callable[[], Path]) -> None:
        """A running system may be started again on another memory, and so is asked each time."""
        self._where = (lambda: path) if isinstance(path, Path) else path
        # Only a connection that stays open can tell of others' commits, and it must stay on one thread.
        self._watching = ThreadPoolExecutor(1, "memory-watcher")
        self._watcher: Overview | None = None
        self._left = 0  # files

    @property
    def path(self) -> Path:
        return self._where()

    @contextmanager
    def reading(self) -> Iterator[Overview]:
        """One moment of the memory. It is empty until the recorder has made the file."""
        with Overview(path if state_of(path := self.path).size else None) as memory, memory.snapshot():
            yield memory

    def revision(self) -> Revision:
        """Changes whenever the memory does. From then on, readings of one file have one identity."""
        return self._watching.submit(self._revision).result()

    def close(self) -> None:
        self._watching.submit(self._stop_watching)
        self._watching.shutdown()

    def _revision(self) -> Revision:
        exists = bool(state_of(path := self.path).size)
        if self._watcher and not (exists and self._watcher.path == path):
            self._stop_watching()
        if not exists:
            return Revision(path, self._left)
        memory = self._watcher = self._watcher or Overview(path)
        with memory.snapshot():
            version = f"{memory.identity}.{memory.data_version()}"
            return Revision(path, self._left + memory.generation, memory.forgettings(), version)

    def _stop_watching(self) -> None:
        if self._watcher:
            self._left += self._watcher.generation + 1
            self._watcher.close()
        self._watcher = None
