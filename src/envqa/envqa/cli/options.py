"""Options that several subcommands share."""

import argparse
from pathlib import Path


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def path(text: str) -> Path:
    """A shell leaves the tilde in `--memory=~/robot.db` alone."""
    return Path(text).expanduser()


def add_memory(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--memory", type=path, metavar="FILE", help="the memory (default: ~/.ros/envqa/memory.db)")


def add_simulator(parser: argparse.ArgumentParser, *more_choices: str) -> None:
    parser.add_argument(
        "--sim",
        choices=("auto", "thor", "embedded", *more_choices),
        default="auto",
        help="auto takes AI2-THOR where it is installed and starts, else the embedded simulator",
    )
    parser.add_argument("--scenes", type=path, metavar="DIR", help="iTHOR room metadata, from `envqa data rooms`")
    parser.add_argument("--seed", type=int, default=0, help="varies generated episodes and the look of rooms")
