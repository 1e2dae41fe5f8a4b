"""Options that `questions`, `eval` and `score` share."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from envqa.cli import options
from envqa_research.suites.questions import DEFAULT_PER_TYPE


def add_suite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--suite", choices=("dechant", "envqa"), required=True, help="whose questions and scores")


def add_generation(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bags", nargs="+", type=options.path, metavar="BAGS", help="bags, or folders to search")
    add_suite(parser)
    parser.add_argument(
        "--per-type",
        type=options.positive,
        default=DEFAULT_PER_TYPE,
        metavar="N",
        help="questions of each type for an episode, at most (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0, help="varies the questions")


def add_scoring(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--baseline", type=options.path, metavar="FILE", help="training questions to fit the question-only baseline on"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object instead of a table")


def progress(bags: list[Path]) -> Iterable[Path]:
    """In a log file, as under `ros2 launch`, the bar is redrawn less often."""
    from tqdm import tqdm

    return tqdm(bags, unit="bag", delay=1, mininterval=0.2 if sys.stderr.isatty() else 10)
