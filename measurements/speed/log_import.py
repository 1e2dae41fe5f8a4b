"""Importing an action log whose arguments seldom repeat, against `csv` and `executemany` into one plain table."""

import csv
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime, timedelta, timezone
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from envqa.io.importer import import_paths
from envqa.store import Store
from measurements.speed.figures import Figure
from measurements.speed.fleet_month import PLACES, THINGS

_ROWS_A_TASK = 20


def measure(folder: Path, quick: bool) -> Iterator[Figure]:
    count, runs = (1000, 1) if quick else (50_000, 3)
    small, large = (write_log(folder / f"{rows}.csv", rows) for rows in (count, 10 * count))
    ours, theirs = (median(seconds(work, small) for _ in range(runs)) for work in (import_log, fill_plain_table))
    ours_large, theirs_large = seconds(import_log, large), median(seconds(fill_plain_table, large) for _ in range(runs))
    yield Figure(f"Importing an action log of {count:,} rows", ours, "s", baseline=theirs, ratio=15)
    yield Figure(f"The same of {10 * count:,} rows", ours_large, "s", baseline=theirs_large, ratio=15)
    yield Figure("Ten times the rows, against the smaller log", ours_large, "s", baseline=ours, ratio=10)


def write_log(path: Path, count: int) -> Path:
    """A robot fetches one of 48,000 things, and takes it to one of 2,000 places."""
    random, start, thing = Random(0), datetime(2026, 1, 1, tzinfo=timezone.utc), ""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("start", "end", "action", "args", "outcome", "task"))
        for number in range(count):
            start += timedelta(seconds=random.randint(10, 20))
            end, action = (
                start + timedelta(seconds=random.randint(2, 9)),
                ("navigate", "pick_up", "deliver")[number % 3],
            )
            thing = random.choice(THINGS) if action == "pick_up" else thing
            args = f"{'' if action == 'navigate' else thing} {random.choice(PLACES)}".strip()
            outcome, task = "failed" if random.random() < 0.03 else "succeeded", f"round {number // _ROWS_A_TASK % 30}"
            writer.writerow((start.isoformat(), end.isoformat(), action, args, outcome, task))
    return path


def seconds(work: Callable[[Path, Path], None], log: Path) -> float:
    with TemporaryDirectory(dir=log.parent) as room:
        began = time.perf_counter()
        work(log, Path(room) / "new.db")
        return time.perf_counter() - began


def import_log(log: Path, database: Path) -> None:
    with Store(database) as memory:
        report = import_paths([log], memory)
    if report.steps != int(log.stem):
        raise RuntimeError(f"{report.steps} steps were stored of {log.stem} rows")


def fill_plain_table(log: Path, database: Path) -> None:
    with log.open(newline="") as file, closing(sqlite3.connect(database)) as db, db:
        rows = csv.reader(file)
        db.execute(f"CREATE TABLE steps ({', '.join(next(rows))})")
        db.executemany("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)", rows)
