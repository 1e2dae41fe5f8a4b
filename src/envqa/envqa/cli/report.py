import argparse
import os
import tempfile
from pathlib import Path

from envqa.cli import options, sources
from envqa.cli.import_ import printable
from envqa.records import InputError, stamps


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    options.add_memory(source)
    source.add_argument(
        "--from",
        dest="recordings",
        nargs="+",
        action="extend",
        type=options.path,
        metavar="PATH",
        help="bags, videos, action logs or folders of them, in place of a memory",
    )
    parser.add_argument("--out", type=options.path, metavar="FILE", required=True, help="the page, as a new file")
    parser.add_argument("--episode", metavar="ID", help="only this run or episode: latest, an id or a label")
    options.add_period(parser)
    parser.add_argument("--title", help="the page's heading (default: the task, or the run's or the file's name)")
    parser.add_argument("--vocabulary", type=options.path, metavar="FILE", help="a site's own synonyms and effects")
    sources.add_reading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from envqa.query.scope import Scope
    from envqa.report.page import page_of
    from envqa.report.subject import subject_of
    from envqa.store import default_memory_path

    _check(arguments)  # before bags are read for nothing
    scope = Scope(episode=arguments.episode, since=arguments.since, until=arguments.until)
    if not arguments.recordings:
        arguments.memory = arguments.memory or default_memory_path()
    with sources.opened(arguments) as memory, memory.snapshot():
        subject = subject_of(memory, scope, arguments.vocabulary)
        episode = memory.episode(arguments.episode) if arguments.episode else None
        own = episode and (episode.task or episode.label or episode.id)
        title = arguments.title or own or sources.title(arguments)
        page = page_of(subject, title).encode(errors="replace")
    _write(arguments.out, page)
    print(printable(f"Wrote {arguments.out} ({len(page) / 1e6:.1f} MB)."))
    return 0


def _check(arguments: argparse.Namespace) -> None:
    sources.check_reading_options(arguments)
    since, until = (None if text is None else stamps.from_iso(text) for text in (arguments.since, arguments.until))
    if since is not None and until is not None and since >= until:
        raise InputError(f"the period is empty: {arguments.since} is not before {arguments.until}")
    if arguments.episode == "":
        raise InputError("--episode needs latest, an id or a label")
    _check_destination(arguments.out)


def _check_destination(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; name a file")
    if os.path.lexists(path):
        raise InputError(f"{path}: already exists, and report never overwrites")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path}: the folder {path.parent} cannot be written to")


def _write(path: Path, page: bytes) -> None:
    """It appears whole or not at all, and only its owner can read it, since it may hold a camera's frames."""
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=path.parent) as folder:
        draft = Path(folder, "report")
        draft.touch(0o600)
        with draft.open("wb") as file:
            file.write(page)
            file.flush()
            os.fsync(file.fileno())
        _check_destination(path)
        draft.rename(path)
