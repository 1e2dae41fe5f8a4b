import argparse
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from envqa.cli import bag_options, log_options, options, worker_options
from envqa.records import InputError
from envqa.workers import HERE, Workers

if TYPE_CHECKING:
    from envqa.io.bags.bag_records import BagSettings
    from envqa.io.importer import ImportReport
    from envqa.io.logs.settings import LogSettings
    from envqa.store import Store


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        type=options.path,
        metavar="PATH",
        help="a bag, a video, an action log, a traj_data.json, or a folder",
    )
    options.add_memory(parser)
    parser.add_argument("--json", action="store_true", help="print the counts as one JSON object")
    worker_options.add_workers(parser, "read bags")
    bag_options.add_arguments(parser)
    log_options.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from envqa.store import Store, default_memory_path

    settings = log_options.settings(arguments), bag_options.settings(arguments)
    workers = Workers(arguments.workers, arguments.cluster)
    with Store(arguments.memory or default_memory_path(), lazily=True) as memory:  # a refusal leaves no file
        try:
            report = import_with_progress(arguments.paths, memory, *settings, workers)
        except KeyboardInterrupt:
            print(
                "envqa import: interrupted. What is stored stays, and the same command adds the rest.", file=sys.stderr
            )
            raise
        with memory.transaction():  # even if there was nothing to store, there is now a memory to ask
            pass
    if memory.kept_out:
        report.skipped.add("records", "`envqa forget` removed them", memory.kept_out)
        print(f"Skipped {memory.kept_out} records that `envqa forget` removed", file=sys.stderr)
    skipped = report.skipped.as_json()
    if arguments.json:
        print(json.dumps(vars(report) | {"skipped": skipped}))
    else:
        print(
            f"Read {report.inputs} and skipped {sum(skip.total for skip in report.skipped)}. New in {memory.path}: "
            f"episodes {report.episodes}, steps {report.steps}, frames {report.frames}."
        )
        if report.unused:
            print(printable(f"Topics not used: {', '.join(sorted(report.unused))}."))
    return 0


def import_with_progress(
    paths: list[Path],
    memory: "Store",
    log_settings: "LogSettings",
    bag_settings: "BagSettings | None" = None,
    workers: Workers = HERE,
) -> "ImportReport":
    from tqdm import tqdm

    from envqa.io.importer import import_paths

    def progress(inputs: list[Path]) -> Iterable[Path]:
        return tqdm(inputs, desc="Importing", unit="file", delay=1, leave=False, disable=None)

    shared = memory.path.parent if workers.cluster and memory.path else None
    report = import_paths(paths, memory, progress, log_settings, bag_settings, workers, shared)
    if not report.inputs:
        first, *others = report.skipped
        raise InputError(f"{first.what}: {first.why}" + (f"; nor could {len(others)} more be read" if others else ""))
    for what, why, total in report.skipped:
        print(printable(f"Skipped {what}: {why}") + (f" ({total} times)" if total > 1 else ""), file=sys.stderr)
    for path, columns in report.ignored.items():
        print(
            printable(f"Ignored in {path}: the column{'s' * (len(columns) > 1)} {', '.join(columns)}"), file=sys.stderr
        )
    return report


def printable(line: str) -> str:
    """Recorded text must not be able to steer the terminal."""
    return "".join(c if c.isprintable() else " " for c in line)
