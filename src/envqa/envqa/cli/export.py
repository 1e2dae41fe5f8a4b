import argparse
from pathlib import Path

from envqa.cli import options
from envqa.package_data import CONFIG
from envqa.records import Episode, InputError
from envqa.records.pddl import format_plan
from envqa.records.timeline import Span, StepFilter
from envqa.store import Store, default_memory_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_memory(parser)
    parser.add_argument(
        "--format",
        choices=("pddl", "mcap"),
        help="pddl (the default): the top-level steps, as a plan. mcap: every record, as a bag",
    )
    parser.add_argument(
        "--episode", metavar="ID", help="an id, a label or latest (default: the latest for a plan, all for a bag)"
    )
    parser.add_argument(
        "--out",
        type=options.path,
        metavar="PATH",
        help="the plan's file (default: standard output); or the bag's folder, or its .mcap file",
    )
    parser.add_argument("--problem", type=options.path, metavar="FILE", help="also write the episode's PDDL problem")
    parser.add_argument("--domain", type=options.path, metavar="FILE", help="also write the household PDDL domain")


def run(arguments: argparse.Namespace) -> int:
    implied = "mcap" if arguments.out and arguments.out.suffix == ".mcap" else "pddl"
    (_export_bag if (arguments.format or implied) == "mcap" else _export_plan)(arguments)
    return 0


def _export_bag(arguments: argparse.Namespace) -> None:
    from envqa.io.export.bag_writer import BagWriter
    from envqa.store.contents import records_in

    if not arguments.out:
        raise InputError("a bag needs --out, with the name of a new folder or .mcap file")
    if arguments.problem or arguments.domain:
        raise InputError("--problem and --domain go with --format pddl")
    with Store(arguments.memory or default_memory_path(), writable=False) as memory, memory.snapshot():
        episode = _episode(memory, arguments.episode) if arguments.episode else None
        with BagWriter(arguments.out) as bag:
            if not (count := bag.export(records_in(memory, episode))):
                raise InputError(f"{memory.path}: the memory is empty")
    print(f"Wrote {count:,} records to {arguments.out}.")


def _export_plan(arguments: argparse.Namespace) -> None:
    from envqa.io.export.pddl_problem import format_problem

    _check_destinations([path for path in (arguments.out, arguments.problem, arguments.domain) if path])
    texts: dict[Path, str] = {}
    with Store(arguments.memory or default_memory_path(), writable=False) as memory, memory.snapshot():
        episode = _episode(memory, arguments.episode or "latest")
        plan = format_plan(episode, memory.steps(StepFilter(span=Span(episode=episode.id), top_level=True)))
        if arguments.problem:
            texts[arguments.problem] = format_problem(episode, memory)
    if arguments.domain:
        texts[arguments.domain] = (CONFIG / "household.pddl").read_text()
    if arguments.out:
        texts[arguments.out] = plan
    for path, text in texts.items():
        path.write_text(text, encoding="utf-8")
    if not arguments.out:
        print(plan, end="")


def _episode(memory: Store, name: str) -> Episode:
    if (episode := memory.episode(name)) is None:
        which = "episodes" if name == "latest" else f"episode with the id or label {name!r}"
        raise InputError(f"{memory.path}: the memory has no {which}")
    return episode


def _check_destinations(paths: list[Path]) -> None:
    """All of them before any is written, since a file left by a failed export would block the next."""
    for number, path in enumerate(paths):
        if path.is_file():
            raise InputError(f"{path}: already exists, and export never overwrites")
        if path.is_dir():
            raise InputError(f"{path}: this is a folder; name a file")
        if not path.parent.is_dir():
            raise InputError(f"{path}: there is no folder {path.parent}")
        if not path.exists() and path.resolve() in (earlier.resolve() for earlier in paths[:number]):
            raise InputError(f"{path}: the plan, the problem and the domain each need a file of their own")
