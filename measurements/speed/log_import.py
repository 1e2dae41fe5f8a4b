"""Time and peak memory of `envqa import` on a generated action log, and the longest wait of another writer."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

from envqa.store import Store


def rows(count):
    chance, start = random.Random(0), datetime(2026, 1, 1, tzinfo=timezone.utc)
    for number in range(count):
        start += timedelta(seconds=chance.randint(5, 40))
        yield {
            "start": start.isoformat(),
            "end": (start + timedelta(seconds=4)).isoformat(),
            "action": chance.choice(("navigate", "pick_up", "deliver", "dock")),
            "args": f"item_{chance.randrange(50)} ward_{chance.randrange(10)}",
            "outcome": "failed" if chance.random() < 0.05 else "succeeded",
            "task": f"round {number // 20 % 30}",
        }


def write_log(path, count):
    with path.open("w") as file:
        if path.suffix == ".csv":
            print(*next(rows(1)), sep=",", file=file)
        for row in rows(count):
            print(",".join(row.values()) if path.suffix == ".csv" else json.dumps(row), file=file)


def measure(log, memory_path):
    with Store(memory_path) as memory:
        command = [sys.executable, "-m", "envqa", "import", log, "--memory", memory_path]
        child, longest_wait = subprocess.Popen(command), 0.0
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            asked = time.perf_counter()
            with memory.transaction():
                longest_wait = max(longest_wait, time.perf_counter() - asked)
            time.sleep(0.5)
    usage = ended[2]
    print(
        f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB at the peak; "
        f"another writer waited {longest_wait:.2f} s at most"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="+")
    parser.add_argument("--format", choices=("csv", "jsonl"), default="csv")
    arguments = parser.parse_args()
    for count in arguments.rows:
        with tempfile.TemporaryDirectory() as folder:
            write_log(log := Path(folder) / f"log.{arguments.format}", count)
            measure(log, Path(folder) / "memory.db")
