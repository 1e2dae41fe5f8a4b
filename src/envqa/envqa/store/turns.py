"""Taking turns at the write lock.

SQLite has no queue for it, and its own waiting looks only ten times a second, so one busy writer starves the rest.
Here a writer that waits looks often, and one that has held the lock for long stays away for a moment.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from envqa.store.connection import LOCK_WAIT_SECONDS, is_busy, waiting
from envqa.store.files import names_of, state_of

_LOOK_SECONDS = 0.002
_REST_SHARE = 0.2  # of the time for which the lock was held
_LONGEST_REST_SECONDS = 0.05


class Turns:
    def __init__(self, path: Path | None) -> None:
        self._log = path and names_of(path).log
        self._rested = 0.0

    @contextmanager
    def transaction(self, connection: sqlite3.Connection, max_wait: float | None = None) -> Iterator[None]:
        """Waits `max_wait` seconds at most. By default it waits for as long as the lock's holder is seen to work."""
        if (rest := self._rested - time.monotonic()) > 0:  # even to sleep for no time gives up the processor
            time.sleep(rest)
        with waiting(connection, 0):
            self._begin(connection, max_wait)
        began = time.monotonic()
        with connection:
            yield
            connection.commit()  # by name, since leaving the block would pass over a Writer's checks
        if self._log:
            ended = time.monotonic()
            self._rested = ended + min((ended - began) * _REST_SHARE, _LONGEST_REST_SECONDS)

    def _begin(self, connection: sqlite3.Connection, max_wait: float | None) -> None:
        deadline = time.monotonic() + (LOCK_WAIT_SECONDS if max_wait is None else max_wait)
        seen = None
        while True:
            try:
                connection.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                if not is_busy(error):
                    raise
                if max_wait is None and self._log and seen != (seen := state_of(self._log)):
                    deadline = time.monotonic() + LOCK_WAIT_SECONDS
                if time.monotonic() > deadline:
                    raise
            time.sleep(_LOOK_SECONDS)
