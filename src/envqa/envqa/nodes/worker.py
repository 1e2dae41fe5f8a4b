"""A thread for slow work, whose results a node's coroutines can await."""

import queue
import threading
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.task import Future


class Worker:
    """Runs jobs one at a time on one thread, as SQLite connections and OpenGL contexts require."""

    def __init__(self, node: Node, name: str) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future] | None] = queue.SimpleQueue()
        self._results: queue.SimpleQueue[tuple[Future, Any]] = queue.SimpleQueue()
        self._finished = node.create_guard_condition(self._deliver)
        self._thread = threading.Thread(target=self._work, name=name, daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[], Any], future: Future | None = None) -> Future:
        """The future gets the job's result, or the exception that it raised as a result.

        If something else completes the future first, the job is passed over or its result dropped.
        """
        future = Future() if future is None else future
        self._jobs.put((job, future))
        return future

    def finish(self, seconds: float) -> None:
        """Wait for the jobs submitted so far."""
        self._jobs.put(None)
        self._thread.join(seconds)

    def _work(self) -> None:
        while item := self._jobs.get():
            job, future = item
            if not future.done():
                try:
                    result = job()
                except Exception as error:
                    result = error
                except BaseException as error:  # such as a panic in a Rust extension, which would end this thread
                    result = RuntimeError(repr(error))
                self._results.put((future, result))
                self._finished.trigger()

    def _deliver(self) -> None:
        """On the executor's thread, so that futures are only ever completed there."""
        while not self._results.empty():
            future, result = self._results.get()
            if not future.done():
                future.set_result(result)
