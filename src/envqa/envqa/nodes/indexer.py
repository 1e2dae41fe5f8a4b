"""Indexing frames for the QA node, in a process of its own at a low priority.

A thread would share the interpreter with the log answerer, and importing torch alone holds that for seconds.
"""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from envqa import extensions
from envqa.answering.loading import ModelSettings
from envqa.nodes.supervisor import module_command


class Indexer:
    """It ends when this process does, however that ends."""

    def __init__(self, memory: Path, models: ModelSettings, warn: Callable[[str], object]) -> None:
        program = extensions.require(extensions.PROGRAMS, "indexer", "Indexing frames").module
        threads = str(max(1, (os.cpu_count() or 1) // 2))
        self._process = subprocess.Popen(
            [*module_command(program), memory, models.search_model, models.device],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OMP_NUM_THREADS": threads} | dict(os.environ),
            start_new_session=True,  # Ctrl-C is for the node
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
