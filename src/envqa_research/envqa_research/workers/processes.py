"""Workers as processes on this machine. Not a ProcessPoolExecutor, where one death ends all and names no item."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from contextlib import closing, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import NamedTuple

from envqa_research.workers.job import GRACE, Session, WorkerDiedError


class _Worker(NamedTuple):
    process: BaseProcess
    pipe: Connection


class Processes:
    def __init__(self, count: int) -> None:
        self.size = count
        self._workers: list[_Worker] = []

    def launch(self) -> _Worker:
        context = multiprocessing.get_context("spawn")  # neither OpenGL nor CUDA survives a fork
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, max(1, _cores() // self.size)))
        self._workers.append(worker := _Worker(process, ours))
        with theirs:
            process.start()
        return worker

    def send(self, worker: _Worker, request: bytes) -> None:
        with suppress(ConnectionError):  # `receive` tells of its death
            worker.pipe.send_bytes(request)

    def wait(self, seconds: float) -> _Worker | None:
        busy = [worker for worker in self._workers if not worker.pipe.closed]
        ready = wait([worker.pipe for worker in busy], seconds)
        return next((worker for worker in busy if worker.pipe in ready), None)

    def receive(self, worker: _Worker) -> bytes:
        try:
            return worker.pipe.recv_bytes()
        except (EOFError, OSError):
            worker.pipe.close()
            worker.process.join(GRACE)
            raise WorkerDiedError(_cause(worker.process.exitcode or 0)) from None

    def dismiss(self, worker: _Worker) -> None:
        worker.pipe.close()

    def close(self) -> None:
        started = [worker for worker in self._workers if worker.process.pid]
        for process, pipe in started:
            if not pipe.closed:
                process.terminate()
        deadline = time.monotonic() + GRACE
        for process, pipe in started:
            process.join(max(0, deadline - time.monotonic()))
            process.kill()
            process.join()
            pipe.close()


def _serve(pipe: Connection, threads: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that the session is closed
    threading.Thread(target=_follow_parent, daemon=True).start()
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))  # before the job imports torch
    os.set_inheritable(pipe.fileno(), False)  # or a simulator that outlived this process would hide its death
    with closing(Session()) as session, suppress(EOFError, ConnectionError):
        while True:
            pipe.send_bytes(session.reply(pipe.recv_bytes()))


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _cause(status: int) -> str:
    if status == -signal.SIGKILL:
        return "killed, perhaps for lack of memory"
    return signal.strsignal(-status) or f"signal {-status}" if status < 0 else f"exit status {status}"
