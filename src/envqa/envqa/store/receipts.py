"""The times of messages whose publishers' clocks do not give them: a simulated time, or the true one.

That is the time of a message without a stamp, and part of its id if it has none. A publisher's history is heard
again after every restart, and only the time of publishing, by the publisher's own clock, stays the same.
"""

from contextlib import suppress

from envqa.records.errors import StorageError
from envqa.records.stamps import FIRST_DATE, has_date
from envqa.store.store import Store

KEPT = 100_000  # more than the publishers' histories hold
VOID = 0  # the time of a message that is stored with an earlier simulation


class Receipts:
    def __init__(self, memory: Store) -> None:
        self._memory = memory
        self._known: dict[int, int] = {}  # since this recorder began
        self._unwritten: set[int] = set()
        self._is_voiding = False

    def find(self, published: int) -> int | None:
        if published in self._known:
            return self._known[published]
        heard = self._read("SELECT heard FROM receipts WHERE published = ?", published)
        return VOID if heard is not None and self._is_voiding and not has_date(heard) else heard

    def keep(self, published: int, heard: int) -> None:
        """One that only repeats a dated time of publishing is not worth writing, until the clock is stepped."""
        if self._known.get(published) != heard and (heard != published or not has_date(heard)):
            self._unwritten.add(published)
        self._known[published] = heard
        if len(self._known) > KEPT:
            del self._known[oldest := next(iter(self._known))]
            self._unwritten.discard(oldest)

    def move(self, by: int) -> None:
        """The recorder's clock has been put right."""
        self._known = {published: heard + by for published, heard in self._known.items()}
        self._unwritten = set(self._known)

    def last_undated(self) -> int:
        return self._read("SELECT max(heard) FROM receipts WHERE heard < ?", FIRST_DATE) or 0

    def void_undated(self) -> None:
        """The simulation has begun again, and what was heard so far is no part of it."""
        self._known = {published: heard if has_date(heard) else VOID for published, heard in self._known.items()}
        self._is_voiding = True

    def write(self) -> None:
        """In the transaction that writes those messages' records, and after them, since a ClockStep moves receipts."""
        db = self._memory.connection
        if self._is_voiding:
            db.execute("UPDATE receipts SET heard = ? WHERE heard < ?", (VOID, FIRST_DATE))
        if self._unwritten:
            db.executemany(
                "REPLACE INTO receipts (published, heard) VALUES (?, ?)",
                ((published, self._known[published]) for published in sorted(self._unwritten)),
            )
            db.execute("DELETE FROM receipts WHERE serial <= (SELECT max(serial) FROM receipts) - ?", (KEPT,))

    def written(self) -> None:
        self._unwritten, self._is_voiding = set(), False

    def _read(self, statement: str, value: int) -> int | None:
        with suppress(StorageError), self._memory.snapshot():  # the backlog reports it
            row = self._memory.connection.execute(statement, (value,)).fetchone()
            return row[0] if row else None
        return None
