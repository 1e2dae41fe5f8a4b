"""A thread for slow work, whose results a node's coroutines can await."""

import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rclpy.exceptions import InvalidHandle
from rclpy.node import Node
from rclpy.task import Future


class Worker:
    """Runs jobs one at a time on one thread, as SQLite connections and OpenGL contexts require."""

    def __init__(self, node: Node, name: str) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future] | None] = queue.SimpleQueue()
        self._results: queue.SimpleQueue[tuple[Future, Any]] = queue.SimpleQueue()
        self._unfinished = 0
        self._is_watched = False  # by the executor, which then needs no waking
        self._finished = node.create_guard_condition(self._deliver)
        self._thread = threading.Thread(target=self._work, name=name, daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[], Any]) -> Future:
        """The future gets the job's result, or the exception that it raised as a result.

        If something else completes the future first, the job is passed over or its result dropped.
        """
        future = Future()
        self._unfinished += 1
        self._jobs.put((job, future))
        return future

    def hurry(self, job: Callable[[], Any], max_wait: float) -> Future:
        """As `submit`, but an idle worker is waited for, so many seconds at most.

        For a quick job that spares the executor several rounds, which cost more than the job does.
        """
        self._is_watched = not self._unfinished
        future = self.submit(job)
        if self._is_watched:
            with suppress(queue.Empty):
                self._complete(*self._results.get(timeout=max_wait))
            self._is_watched = False
            self._deliver()  # it may have finished just too late
        return future

    def finish(self, seconds: float) -> None:
        """Wait for the jobs submitted so far."""
        self._jobs.put(None)
        self._thread.join(seconds)

    def _work(self) -> None:
        while item := self._jobs.get():
            job, future = item
            try:
                result = None if future.done() else job()
            except Exception as error:
                result = error
            except BaseException as error:  # such as a panic in a Rust extension, which would end this thread
                result = RuntimeError(repr(error))
            self._results.put((future, result))
            if not self._is_watched:
                with suppress(InvalidHandle):  # the job has outlasted the node
                    self._finished.trigger()

    def _deliver(self) -> None:
        """On the executor's thread, so that futures are only ever completed there."""
        while not self._results.empty():
            self._complete(*self._results.get())

    def _complete(self, future: Future, result: Any) -> None:
        self._unfinished -= 1
        if not future.done():
            future.set_result(result)
