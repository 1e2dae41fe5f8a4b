"""What a command reads: a memory, recordings, or the running system."""

import argparse
import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from envqa.cli import bag_options, log_options, options
from envqa.cli.import_ import import_with_progress
from envqa.records import InputError

if TYPE_CHECKING:
    from envqa.store import Store


def add_arguments(parser: argparse.ArgumentParser, verb: str) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--memory", type=options.path, metavar="FILE", help=f"{verb} this memory, not the running system"
    )
    source.add_argument(
        "--from",
        dest="recordings",
        action="append",
        type=options.path,
        metavar="PATH",
        help=f"{verb} a bag, a video, a log, a trajectory or a folder of them; may be repeated",
    )
    source.add_argument("--namespace", default="", help="the running system's namespace")
    options.add_answerer_settings(parser)
    add_reading_options(parser)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    bag_options.add_arguments(parser)
    log_options.add_arguments(parser)


def is_live(arguments: argparse.Namespace) -> bool:
    return not (arguments.memory or arguments.recordings)


def check(arguments: argparse.Namespace, doing: str) -> None:
    check_reading_options(arguments)
    if is_live(arguments):
        from envqa.nodes.requirements import require_ros

        if given := options.answerer_settings(arguments):
            raise InputError(f"the running QA node has its own {min(given)}; set it there, or give --memory or --from")
        require_ros(f"Without --memory or --from, {doing}")


def check_reading_options(arguments: argparse.Namespace) -> None:
    """Passed over, `--timezone` or `--robot-name` would seem to have changed the answer."""
    add_reading_options(parser := argparse.ArgumentParser())
    given = [name for name in vars(parser.parse_args([])) if getattr(arguments, name)]
    if given and not arguments.recordings:
        raise InputError(
            f"--{given[0].replace('_', '-')} tells how to read a recording; such options go with --from, or with import"
        )


@contextlib.contextmanager
def opened(arguments: argparse.Namespace, path: Path | None = None) -> Iterator["Store"]:
    """The file of --memory, only for reading. Or a new memory that holds --from, in `path` if it needs a file."""
    from envqa.store import Store

    with Store(arguments.memory or path, writable=bool(arguments.recordings)) as memory:
        if arguments.recordings:
            settings = log_options.settings(arguments), bag_options.settings(arguments)
            import_with_progress(arguments.recordings, memory, *settings)
        yield memory


def title(arguments: argparse.Namespace) -> str:
    """Without their folders, which are no business of the reader's."""
    first, *others = (path.resolve().name for path in arguments.recordings or [arguments.memory])
    return f"{first} and {len(others)} more" if others else first
