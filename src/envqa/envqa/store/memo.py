"""What every question reads of the runs and their coverage, kept for as long as the memory does not change."""

import sqlite3
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

_MOST_KEPT = 2000


class Memo:
    """Of one connection. It keeps nothing outside a snapshot, where another may write at any moment."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db, self._kept = connection, dict[Hashable, Any]()
        self._version: tuple[int, int] | None = None
        self._own_changes: int | None = None  # at the snapshot's start

    @contextmanager
    def in_snapshot(self) -> Iterator[None]:
        version = self._db.execute("PRAGMA data_version").fetchone()[0], self._db.total_changes
        if version != self._version or len(self._kept) > _MOST_KEPT:
            self._version, self._kept = version, {}
        self._own_changes = version[1]
        try:
            yield
        finally:
            self._own_changes = None

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        if self._own_changes != self._db.total_changes:
            return compute()
        if key not in self._kept:
            self._kept[key] = compute()
        found: T = self._kept[key]
        return found
