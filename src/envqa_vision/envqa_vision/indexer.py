"""The process that the QA node starts to index new frames for search, at a low priority."""

import os
import sys
import threading
import time
from functools import cache
from pathlib import Path

from envqa.records import InputError
from envqa.records.errors import StorageError
from envqa.store import Store
from envqa_vision.loading import Models
from envqa_vision.vlm.indexing import index_frames

NICENESS = 10
IDLE_SECONDS = 1.0
AFTER_A_STORAGE_ERROR_SECONDS = 10.0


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
