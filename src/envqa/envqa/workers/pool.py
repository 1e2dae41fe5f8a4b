"""Hands items to workers, replaces those that die, and puts the results in order."""

import logging
import pickle
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Generic

from envqa.records.errors import InputError, MissingExtraError
from envqa.workers.job import Backend, Item, Job, Lost, Result, WorkerDiedError

TRIES = 3  # for an item, and for starting a worker
_PATIENCE = 60.0  # seconds before the user is told that no worker has started

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Workers:
    count: int | None = None  # None: one, or on a cluster as many as fit
    cluster: str | None = None  # HOST:PORT of a Ray cluster's head

    @property
    def in_this_process(self) -> bool:
        return self.cluster is None and self.count in (None, 1)

    @contextmanager
    def map(self, job: Job[Item, Result], items: Sequence[Item]) -> Iterator[Iterator[Result | Lost]]:
        """The results, in the order of the items. An exception in the job ends it. No worker outlives the block."""
        if not items:
            yield iter(())
        elif self.in_this_process:
            with job.start() as do:
                yield map(do, items)
        else:
            with closing(self._backend(job.uses_gpu)) as backend:
                yield _Dispatcher(backend, job, items).results()

    def _backend(self, uses_gpu: bool) -> Backend:
        if self.cluster is None:
            from envqa.workers.processes import Processes

            return Processes(self.count or 1)
        try:
            from envqa.workers.cluster import Cluster
        except ImportError as error:
            raise MissingExtraError("--cluster", "cluster", error) from None
        return Cluster(self.cluster, self.count, uses_gpu)


HERE = Workers()


class _Dispatcher(Generic[Item, Result]):
    """A worker has one item at a time, so it is known which item a death belongs to."""

    def __init__(self, backend: Backend, job: Job[Item, Result], items: Sequence[Item]) -> None:
        self._backend, self._job, self._items = backend, pickle.dumps(job), items
        self._waiting = deque(range(len(items)))
        self._doing: dict[object, int | None] = {}  # by worker; None while it starts
        self._done: dict[int, Result | Lost] = {}
        self._deaths: Counter[int | None] = Counter()

    def results(self) -> Iterator[Result | Lost]:
        for _ in range(min(self._backend.size, len(self._items))):
            self._launch()
        for index in range(len(self._items)):
            while index not in self._done:
                if (worker := self._backend.wait(_PATIENCE)) is not None:
                    self._hear(worker)
                elif set(self._doing.values()) == {None}:
                    _log.warning("Still waiting for a worker to start.")
            yield self._done.pop(index)

    def _launch(self) -> None:
        self._give(self._backend.launch(), None, self._job)

    def _give(self, worker: object, index: int | None, request: bytes) -> None:
        self._doing[worker] = index
        self._backend.send(worker, request)

    def _hear(self, worker: object) -> None:
        index = self._doing.pop(worker)
        try:
            result, error = pickle.loads(self._backend.receive(worker))
        except WorkerDiedError as death:
            self._replace(index, str(death))
            return
        if error:
            raise error
        if index is None:
            self._deaths[None] = 0
        else:
            self._done[index] = result
        if self._waiting:
            index = self._waiting.popleft()
            self._give(worker, index, pickle.dumps(self._items[index]))
        else:
            self._backend.dismiss(worker)

    def _replace(self, index: int | None, how: str) -> None:
        self._deaths[index] += 1
        if index is None:
            if self._deaths[None] >= TRIES * min(self._backend.size, len(self._items)):
                raise InputError(f"workers die as they start ({how})")
        elif self._deaths[index] < TRIES:
            _log.warning("A worker died (%s), and its work is done again.", how)
            self._waiting.appendleft(index)
        else:
            self._done[index] = Lost(f"{TRIES} workers died on it ({how})")
        if self._waiting:
            self._launch()
