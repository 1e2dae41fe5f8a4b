"""Jobs for workers to import."""

import os
import signal
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from envqa.records.errors import MissingExtraError
from envqa.workers import Job


def diary(folder, **settings):
    """Each worker notes that it started and that it closed, and obeys its items."""
    return Job(partial(_keep_diary, Path(folder)), **settings)


@contextmanager
def _keep_diary(folder):
    (folder / f"started-{os.getpid()}").touch()
    try:
        yield partial(_obey, folder)
    finally:
        (folder / f"closed-{os.getpid()}").touch()


def _obey(folder, order):
    if order == "die" or (order == "die once" and not (folder / "died").exists()):
        (folder / "died").touch()
        die()
    if order == "wait for the last":
        while not (folder / "last").exists():
            time.sleep(0.01)
    if order == "last":
        (folder / "last").touch()
    if order == "hang":
        time.sleep(3600)
    if order == "refuse":
        raise MissingExtraError("This", "that", ImportError("no such module"))
    if order == "open":
        (folder / "absent").read_text()
    if order == "divide":
        return 1 / 0
    return os.environ.get("CUDA_VISIBLE_DEVICES") if order == "gpu" else order.upper()


def die():
    os.kill(os.getpid(), signal.SIGKILL)
