"""Records that wait to be written together, and outlast a spell in which the file cannot be written."""

from collections import deque
from collections.abc import Iterable

from envqa.memory.store import Memory
from envqa.records import Frame, Pose, Record, Sighting
from envqa.records.errors import StorageError

# Only a long outage reaches these. Each kind has its own limit, so that frames never crowd out steps.
MAX_FRAMES = 1000
MAX_OBSERVATIONS = 100_000
MAX_EVENTS = 200_000


class Backlog:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._events: deque[Record] = deque(maxlen=MAX_EVENTS)
        self._observations: deque[Record] = deque(maxlen=MAX_OBSERVATIONS)
        self._frames: deque[Record] = deque(maxlen=MAX_FRAMES)
        self.error = ""  # why the last commit failed

    def __len__(self) -> int:
        return len(self._events) + len(self._observations) + len(self._frames)

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            if isinstance(record, Frame):
                self._frames.append(record)
            else:
                (self._observations if isinstance(record, Sighting | Pose) else self._events).append(record)

    def commit(self) -> None:
        if not len(self):
            return
        try:
            # Episodes come last, to claim the frames and poses that overtook them on the way here.
            self._memory.write([*self._observations, *self._frames, *self._events])
        except StorageError as error:
            self.error = str(error)
            return
        self.error = ""
        for queue in (self._events, self._observations, self._frames):
            queue.clear()
