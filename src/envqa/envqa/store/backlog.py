"""Records that wait to be written together, and outlast a spell in which the file cannot be written."""

import time
from collections import deque
from collections.abc import Iterable
from itertools import chain

from envqa.records import Episode, Frame, Record, Step
from envqa.records.errors import LockedError, StorageError
from envqa.records.types import Account, AnyRecord, ClockStep, moved
from envqa.store.accounts import Accounts
from envqa.store.connection import LOCK_WAIT_SECONDS
from envqa.store.receipts import Receipts
from envqa.store.store import Store

# Only a long outage reaches these. Each kind has its own limit, so that frames never crowd out steps.
MAX_FRAME_BYTES = 128 * 2**20
MAX_OBSERVATIONS = 100_000
MAX_EVENTS = 200_000
RETRY_SECONDS = 1.0
_PATIENCE_SECONDS = 0.02  # the recorder has messages to take


class Backlog:
    def __init__(self, memory: Store) -> None:
        self._memory = memory
        self._events: deque[Record] = deque()
        self._observations: deque[Record] = deque()
        self._frames: deque[Frame] = deque()
        self._accounts = Accounts(memory.generation)
        self._frame_bytes = 0
        self._locked_since: float | None = None
        self._next_try = 0.0
        self.receipts = Receipts(memory)
        self.error = ""  # why the last commit failed
        self.lost = 0  # records that there was no room to hold

    def __len__(self) -> int:
        """Without the runs and their coverage, of which only the latest state is held."""
        return len(self._events) + len(self._observations) + len(self._frames)

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            if isinstance(record, Account):
                self._add_account(record)
            elif isinstance(record, Frame):
                self._add_frame(record)
            elif isinstance(record, Step | Episode):
                self._queue(record, self._events, MAX_EVENTS)
            else:
                self._queue(record, self._observations, MAX_OBSERVATIONS)

    def commit(self) -> None:
        """If the file can be had at once. Another writer's turn is an error only once it has lasted long.

        Call it often, even with nothing to write: it also notices a replaced file, and puts commits on the disk.
        """
        now = time.monotonic()
        if now < self._next_try:
            return
        try:
            self._write_all(_PATIENCE_SECONDS)
            self._memory.sync(if_due=True)
        except LockedError as error:
            self._locked_since = self._locked_since or now
            if now - self._locked_since > LOCK_WAIT_SECONDS:
                self.error = str(error)
        except StorageError as error:
            self.error, self._next_try = str(error), time.monotonic() + RETRY_SECONDS

    def flush(self) -> None:
        """Waits for the file, and for the disk."""
        try:
            self._write_all(None)
            self._memory.sync()
        except StorageError as error:
            self.error = str(error)

    def _add_account(self, record: Account) -> None:
        self._accounts.add(record)
        if isinstance(record, ClockStep):
            self._events, self._observations = _after(record, self._events), _after(record, self._observations)
            self._frames = _after(record, self._frames)

    def _queue(self, record: Record, queue: deque[Record], limit: int) -> None:
        queue.append(record)
        if len(queue) > limit:
            self._lose(queue.popleft())

    def _lose(self, record: Record) -> None:
        self._accounts.lose(record)
        self.lost += 1

    def _add_frame(self, frame: Frame) -> None:
        self._frames.append(frame)
        self._frame_bytes += len(frame.jpeg)
        while self._frame_bytes > MAX_FRAME_BYTES:
            self._frame_bytes -= len(self._frames[0].jpeg)
            self._lose(self._frames.popleft())

    def _write_all(self, max_wait: float | None) -> None:
        try:
            with self._memory.following(create=True):
                if len(self) or self._accounts.has_news(self._memory.generation):
                    self._write(max_wait, is_whole=True)
        except LockedError:
            raise
        except StorageError:
            if self._observations or self._frames:  # a disk with no room for frames may have some for steps
                self._write(max_wait, is_whole=False)
            raise
        self.error, self._frame_bytes, self._locked_since, self._next_try = "", 0, None, 0.0

    def _write(self, max_wait: float | None, *, is_whole: bool) -> None:
        # Episodes come last, to claim the frames and poses that overtook them on the way here.
        queues = (self._observations, self._frames, self._events) if is_whole else (self._events,)
        with self._memory.transaction(max_wait):
            self._accounts.follow(self._memory.generation)
            coverage = self._accounts.coverage(is_whole=is_whole)
            self._memory.write(chain(self._accounts.runs(), *queues, coverage))
            self.receipts.write()
        self.receipts.written()
        self._accounts.written(chain(*queues), is_whole=is_whole)
        for queue in queues:
            queue.clear()


def _after(step: ClockStep, queue: deque[AnyRecord]) -> deque[AnyRecord]:
    return deque(moved(record, step.by) if record.run == step.run else record for record in queue)
