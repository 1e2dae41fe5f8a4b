"""What a node reports about its memory file being deleted or replaced."""

import time
from collections.abc import Callable
from pathlib import Path

WARNING_SECONDS = 600.0


class Replacements:
    def __init__(self, path: Path, warn: Callable[[str], object]) -> None:
        self._path, self._warn = path, warn
        self._count = 0
        self._warning, self._until = "", 0.0

    def see(self, generation: int) -> bool:
        """Takes a store's generation. Whether it is news."""
        if generation == self._count:
            return False
        self._count, self._until = generation, time.monotonic() + WARNING_SECONDS
        self._warning = (
            f"The memory file was deleted or replaced at {time.strftime('%X')}. "
            f"Whatever is at {self._path} now is the memory."
        )
        self._warn(self._warning)
        return True

    @property
    def warning(self) -> str:
        return self._warning if time.monotonic() < self._until else ""

    @property
    def values(self) -> dict[str, object]:
        return {"memory_replaced": self._count}
