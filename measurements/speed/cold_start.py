"""`envqa ask --memory` in a new process, against a Python that only imports sqlite3."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from measurements.speed.figures import Figure
from measurements.speed.fleet_month import Size, cached_memory


def measure(folder: Path, quick: bool) -> Iterator[Figure]:
    size, repeats = (Size(1, 1, 300, 0), 1) if quick else (Size(), 11)
    memory = cached_memory(size)
    ask = [Path(sys.executable).with_name("envqa"), "ask", "Where did you put the mug?", "--memory", memory]
    bare = [sys.executable, "-c", "import sqlite3"]
    _seconds(ask)  # so that the source is compiled, as pip would have done
    ours, baseline = map(median, zip(*((_seconds(ask), _seconds(bare)) for _ in range(repeats)), strict=True))
    yield Figure("`envqa ask --memory` from a cold start", ours, "s", baseline, limit=1)


def _seconds(command: list) -> float:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=environment)
    return time.perf_counter() - started
