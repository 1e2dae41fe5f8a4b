"""Records that wait to be written together, and outlast a spell in which the file cannot be written."""

import time
from collections import deque
from collections.abc import Iterable

from envqa.records import Episode, Frame, Record, Step
from envqa.records.errors import LockedError, StorageError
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
        self._frame_bytes = 0
        self._locked_since: float | None = None
        self._next_try = 0.0
        self.receipts = Receipts(memory)
        self.error = ""  # why the last commit failed
        self.lost = 0  # records that there was no room to hold

    def __len__(self) -> int:
        return len(self._events) + len(self._observations) + len(self._frames)

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            if isinstance(record, Frame):
                self._add_frame(record)
                continue
            is_event = isinstance(record, Step | Episode)
            queue, limit = (self._events, MAX_EVENTS) if is_event else (self._observations, MAX_OBSERVATIONS)
            queue.append(record)
            if len(queue) > limit:
                queue.popleft()
                self.lost += 1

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

    def _add_frame(self, frame: Frame) -> None:
        self._frames.append(frame)
        self._frame_bytes += len(frame.jpeg)
        while self._frame_bytes > MAX_FRAME_BYTES:
            self._frame_bytes -= len(self._frames.popleft().jpeg)
            self.lost += 1

    def _write_all(self, max_wait: float | None) -> None:
        try:
            # Episodes come last, to claim the frames and poses that overtook them on the way here.
            with self._memory.following(create=True):
                if len(self):
                    self._write(max_wait, self._observations, self._frames, self._events)
        except LockedError:
            raise
        except StorageError:
            if self._events and len(self._events) < len(self):  # a disk with no room for frames may have some for these
                self._write(max_wait, self._events)
            raise
        self.error, self._frame_bytes, self._locked_since, self._next_try = "", 0, None, 0.0

    def _write(self, max_wait: float | None, *queues: deque[Record] | deque[Frame]) -> None:
        with self._memory.transaction(max_wait):
            self.receipts.write()
            self._memory.write(record for queue in queues for record in queue)
        self.receipts.written()
        for queue in queues:
            queue.clear()
