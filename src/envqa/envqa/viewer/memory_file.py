"""The memory on disk, which may not exist yet, and which others may write or replace."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from envqa.store.files import state_of
from envqa.store.overview import Overview


class MemoryFile:
    """For any number of threads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # Only a connection that stays open can tell of others' commits, and it must stay on one thread.
        self._watching = ThreadPoolExecutor(1, "memory-watcher")
        self._watcher: Overview | None = None

    @contextmanager
    def reading(self) -> Iterator[Overview]:
        """One moment of the memory. It is empty until the recorder has made the file."""
        with Overview(self.path if state_of(self.path).size else None) as memory, memory.snapshot():
            yield memory

    def revision(self) -> str:
        """Changes whenever the memory does. From then on, readings of one file have one identity."""
        return self._watching.submit(self._revision).result()

    def close(self) -> None:
        self._watching.submit(self._stop_watching)
        self._watching.shutdown()

    def _revision(self) -> str:
        if not state_of(self.path).size:
            self._stop_watching()
            return "none"
        self._watcher = self._watcher or Overview(self.path)
        with self._watcher.snapshot():
            return f"{self._watcher.identity}.{self._watcher.data_version()}"

    def _stop_watching(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher = None
