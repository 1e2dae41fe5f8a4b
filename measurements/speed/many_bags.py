"""Importing a hundred bags on two workers, against one process."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from envqa.store import Store
from envqa.store.contents import records_in
from measurements.speed import telemetry_bags
from measurements.speed.bag_answers import timed
from measurements.speed.figures import Figure


def measure(folder: Path, quick: bool) -> Iterator[Figure]:
    count, seconds = (10 if quick else 100), 36
    command = "-m", "envqa", "import", telemetry_bags.bags(count, seconds), "--memory"
    alone, _ = timed(*command, folder / "alone.db")
    shared, _ = timed(*command, folder / "shared.db", "--workers", 2)
    if _digest(folder / "alone.db") != _digest(folder / "shared.db"):
        raise RuntimeError("the workers' memory is another")
    yield Figure(f"Importing {count} bags of {seconds} s on two workers", shared, "s", alone, ratio=1 / 1.6)


def _digest(path: Path) -> bytes:
    digest = hashlib.sha256()
    with Store(path, writable=False) as memory:
        for record in records_in(memory):
            digest.update(repr(record).encode())
    return digest.digest()
