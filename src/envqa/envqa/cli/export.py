import argparse
from pathlib import Path

from envqa.cli import options
from envqa.records import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_memory(parser)
    parser.add_argument("--format", choices=("pddl",), default="pddl", help="pddl: the top-level steps, as a plan")
    parser.add_argument("--episode", default="latest", metavar="ID", help="an id or a label (default: the latest)")
    parser.add_argument(
        "--out", type=options.path, metavar="FILE", help="where the plan goes (default: standard output)"
    )
    parser.add_argument("--problem", type=options.path, metavar="FILE", help="also write the episode's PDDL problem")
    parser.add_argument("--domain", type=options.path, metavar="FILE", help="also write the household PDDL domain")


def run(arguments: argparse.Namespace) -> int:
    from envqa.household.problem import format_problem
    from envqa.memory import Memory, default_memory_path
    from envqa.records.pddl import format_plan
    from envqa.records.timeline import Span, StepFilter
    from envqa.share import CONFIG

    _check_destinations([path for path in (arguments.out, arguments.problem, arguments.domain) if path])
    texts: dict[Path, str] = {}
    with Memory(arguments.memory or default_memory_path(), writable=False) as memory, memory.snapshot():
        episode = memory.episode(arguments.episode)
        if episode is None:
            which = (
                "episodes" if arguments.episode == "latest" else f"episode with the id or label {arguments.episode!r}"
            )
            raise InputError(f"{memory.path}: the memory has no {which}")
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
    return 0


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
