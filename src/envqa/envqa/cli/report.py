import argparse
import os
import tempfile
from pathlib import Path

from envqa.cli import bag_options, log_options, options
from envqa.cli.import_ import import_with_progress, printable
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
    parser.add_argument("--since", metavar="TIME", help="from this time on, in ISO 8601 (local without a zone)")
    parser.add_argument("--until", metavar="TIME", help="up to but not including this time")
    parser.add_argument("--title", help="the page's heading (default: the task, or the run's or the file's name)")
    parser.add_argument("--vocabulary", type=options.path, metavar="FILE", help="a site's own synonyms and effects")
    bag_options.add_arguments(parser)
    log_options.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from envqa.query.scope import Scope
    from envqa.report.page import page_of
    from envqa.report.subject import subject_of
    from envqa.store import Store, default_memory_path

    _check(arguments)  # before bags are read for nothing
    scope = Scope(episode=arguments.episode, since=arguments.since, until=arguments.until)
    path = None if arguments.recordings else arguments.memory or default_memory_path()
    with Store(path, writable=path is None) as memory:
        if arguments.recordings:
            settings = log_options.settings(arguments), bag_options.settings(arguments)
            import_with_progress(arguments.recordings, memory, *settings)
        with memory.snapshot():
            subject = subject_of(memory, scope, arguments.vocabulary)
            episode = memory.episode(arguments.episode) if arguments.episode else None
            own = episode and (episode.task or episode.label or episode.id)
            title = arguments.title or own or _name(arguments.recordings or [path])
            page = page_of(subject, title).encode(errors="replace")
    _write(arguments.out, page)
    print(printable(f"Wrote {arguments.out} ({len(page) / 1e6:.1f} MB)."))
    return 0


def _check(arguments: argparse.Namespace) -> None:
    if (arguments.robot or arguments.robot_name or arguments.definitions) and not arguments.recordings:
        raise InputError("--robot, --robot-name and --definitions tell how to read a bag, so they go with --from")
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


def _name(paths: list[Path]) -> str:
    """Without their folders, which are no business of the reader's."""
    first, *others = (path.resolve().name for path in paths)
    return f"{first} and {len(others)} more" if others else first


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
