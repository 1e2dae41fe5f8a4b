"""When messages were first heard, on a simulated clock.

That is the time of a message without a stamp, and part of its id if it has none. A publisher's history is heard
again after every restart, and only the time of publishing, which is on the wall clock, stays the same.
"""

from envqa.store.store import Store

KEPT = 100_000  # more than the publishers' histories hold


class Receipts:
    def __init__(self, memory: Store) -> None:
        self._memory = memory
        self._unwritten: dict[int, int] = {}
        self._tick, self._heard_in_tick = -1, 0

    def first_heard(self, published: int, now: int) -> int:
        if published not in self._unwritten:
            with self._memory.snapshot():
                statement = "SELECT heard FROM receipts WHERE published = ?"
                if row := self._memory.connection.execute(statement, (published,)).fetchone():
                    return int(row["heard"])
            # A nanosecond apart, or two like messages that come before the clock ticks again would be taken for one.
            self._tick, self._heard_in_tick = now, self._heard_in_tick + 1 if now == self._tick else 0
            self._unwritten[published] = now + self._heard_in_tick
            if len(self._unwritten) > KEPT:
                del self._unwritten[next(iter(self._unwritten))]
        return self._unwritten[published]

    def write(self) -> None:
        """In the transaction that writes those messages' records."""
        if self._unwritten:
            db = self._memory.connection
            db.executemany("INSERT OR IGNORE INTO receipts (published, heard) VALUES (?, ?)", self._unwritten.items())
            db.execute("DELETE FROM receipts WHERE serial <= (SELECT max(serial) FROM receipts) - ?", (KEPT,))

    def written(self) -> None:
        self._unwritten.clear()
