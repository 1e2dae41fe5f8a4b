"""Indexing frames for the QA node, in a process of its own at a low priority.

A thread would share the interpreter with the log answerer, and importing torch alone holds that for seconds.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from envqa.answering.loading import Models
from envqa.records import InputError
from envqa.records.errors import StorageError
from envqa.store import Store
from envqa_vision.vlm.indexing import index_frames

NICENESS = 10
IDLE_SECONDS = 1.0
AFTER_A_STORAGE_ERROR_SECONDS = 10.0


class Indexer:
    """It ends when this process does, however that ends."""

    def __init__(self, memory: Path, models: Models, warn: Callable[[str], object]) -> None:
        threads = str(max(1, (os.cpu_count() or 1) // 2))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, memory, models.search_model, models.device],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OMP_NUM_THREADS": threads} | dict(os.environ),
            process_group=0,  # Ctrl-C is for the node
            text=True,
        )
        self._warn = warn
        self.failure = ""  # why it has stopped

    def watch(self) -> None:
        if not self.failure and (status := self._process.poll()) is not None:
            self.failure = self._process.communicate()[0].strip() or f"the indexer ended with status {status}"
            self._warn(f"Frames are no longer indexed for search: {self.failure}")

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()


def main(path: Path, models: Models) -> None:
    os.nice(NICENESS)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    embedder = cache(models.embedder)
    while True:
        try:
            while not (path.exists() and path.stat().st_size):  # the recorder has yet to create it
                time.sleep(IDLE_SECONDS)
            with Store(path) as memory:
                while True:
                    for _ in index_frames(memory, models.search_model, embedder):
                        pass
                    time.sleep(IDLE_SECONDS)
        except StorageError:
            time.sleep(AFTER_A_STORAGE_ERROR_SECONDS)
        except InputError as error:
            print(error, flush=True)
            os._exit(1)


def _end_with_the_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Models(search_model=sys.argv[2], device=sys.argv[3]))
