"""Workers as processes on this machine. Each has an executor of its own, so that a death belongs to one item."""

import atexit
import os
import re
import signal
import threading
import time
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait

import loky

from envqa.workers.job import Session, WorkerDiedError

_session = Session()  # used only in a worker


class Processes:
    def __init__(self, count: int) -> None:
        self.size = count
        self._workers: list[loky.ProcessPoolExecutor] = []
        self._replies: dict[Executor, Future[bytes]] = {}  # what each busy worker owes

    def launch(self) -> Executor:
        threads = os.environ.get("OMP_NUM_THREADS", str(max(1, loky.cpu_count() // self.size)))
        # loky would take a model that is loaded late for a leak, and restart the worker without its session.
        environment = {"OMP_NUM_THREADS": threads, "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}
        worker: Executor = loky.ProcessPoolExecutor(1, initializer=_prepare, initargs=(os.getpid(),), env=environment)
        self._workers.append(worker)
        return worker

    def send(self, worker: Executor, request: bytes) -> None:
        try:
            self._replies[worker] = worker.submit(_reply, request)
        except BrokenExecutor as death:  # between two items
            self._replies[worker] = Future()
            self._replies[worker].set_exception(death)

    def wait(self, seconds: float) -> object | None:
        wait(self._replies.values(), seconds, FIRST_COMPLETED)
        return next((worker for worker, reply in self._replies.items() if reply.done()), None)

    def receive(self, worker: Executor) -> bytes:
        try:
            return self._replies.pop(worker).result()
        except BrokenExecutor as death:
            raise WorkerDiedError(_cause(death)) from None

    def dismiss(self, worker: Executor) -> None:
        worker.shutdown()

    def close(self) -> None:
        for worker in self._workers:
            worker.shutdown(kill_workers=worker in self._replies)


def _prepare(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    atexit.register(_session.close)
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()


def _reply(request: bytes) -> bytes:
    return _session.reply(request)


def _follow(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)


def _cause(death: Exception) -> str:
    status = int(found[1]) if (found := re.search(r"\((-?\d+)\)}", str(death))) else 0
    if status == -signal.SIGKILL:
        return "killed, perhaps for lack of memory"
    return signal.strsignal(-status) or f"signal {-status}" if status < 0 else f"exit status {status}"
