"""Download AI2-THOR's Unity build, ALFRED, the iTHOR rooms or Env-QA's instructions."""

import argparse
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from envqa.cli import options
from envqa.records import InputError
from envqa.records.errors import MissingExtraError
from envqa_research.datasets import sources

_MAX_TIMEOUT = 3600


def add_arguments(parser: argparse.ArgumentParser) -> None:
    data_sets = parser.add_subparsers(dest="data_set", required=True, metavar="DATA_SET")
    thor = data_sets.add_parser("thor", help="AI2-THOR's Unity build (about 800 MB), into ~/.ai2thor/releases")
    thor.add_argument(
        "--platform",
        choices=("Linux64", "CloudRendering"),
        help="the build for an X server, or for a GPU without one (default: the one that suits this machine)",
    )
    thor.add_argument("--url", help="a mirror of the folder that holds builds/")
    alfred = data_sets.add_parser("alfred", help="ALFRED's trajectories (35 MB), into DIR/json_2.1.0")
    alfred.add_argument("--full", action="store_true", help="with Unity's frames (109 GB), into DIR/full_2.1.0")
    alfred.add_argument("--url", help="a mirror of the 7z archive")
    rooms = data_sets.add_parser("rooms", help="the 120 iTHOR rooms for --scenes (22 MB), into DIR/ithor")
    origin = rooms.add_mutually_exclusive_group()
    origin.add_argument("--url", help="a mirror of the folder that holds FloorPlan1_physics.json and the others")
    origin.add_argument("--from-thor", action="store_true", help="dump them from the AI2-THOR on this machine")
    lists = data_sets.add_parser("instructions", help="Env-QA's instructions (1 MB), as DIR/all_instructions.json")
    lists.add_argument("--url", help="a mirror of the file")
    for each in (alfred, rooms, lists):
        each.add_argument("--out", type=options.path, default=Path("data"), metavar="DIR", help="default: %(default)s")
    for each in (thor, alfred, rooms, lists):
        each.add_argument(
            "--timeout", type=float, default=30, metavar="SECONDS", help="for a silent server (default: %(default)s)"
        )
    parser.set_defaults(full=False, from_thor=False)


def run(arguments: argparse.Namespace) -> int:
    from envqa_research.datasets.staging import produce

    if not 0 < arguments.timeout <= _MAX_TIMEOUT:
        raise InputError(f"--timeout should be over 0 and at most {_MAX_TIMEOUT} seconds, not {arguments.timeout:g}")
    if arguments.data_set == "thor":
        target, is_new = _install_thor(arguments)
    else:
        source, make = _recipe(arguments)
        target = arguments.out / source.name
        print(sources.THOR_CREDIT if arguments.from_thor else source.credit, file=sys.stderr)
        is_new = produce(target, make)
    if not is_new:
        print(f"{target} is already there; delete it to get it again", file=sys.stderr)
    print(target)
    return 0


def _install_thor(arguments: argparse.Namespace) -> tuple[Path, bool]:
    from envqa_research.datasets.transfer import RetryPolicy
    from envqa_sim.interface import FRAME_SIZE
    from envqa_sim.thor.builds import needs_of, released_build, suitable_platform

    try:
        from envqa_research.datasets.thor_build import install_build
    except ImportError as error:
        raise MissingExtraError("AI2-THOR", "thor", error) from None
    build = released_build(arguments.platform or suitable_platform(FRAME_SIZE))
    print(sources.THOR_BUILD_CREDIT, file=sys.stderr)
    is_new = install_build(build, arguments.url, RetryPolicy(timeout=arguments.timeout))
    if needs := needs_of(build.platform, FRAME_SIZE):
        print(needs, file=sys.stderr)
    return build.executable.parent, is_new


def _recipe(arguments: argparse.Namespace) -> tuple[sources.Source, Callable[[Path], Path]]:
    from envqa_research.datasets.fetching import fetch_alfred, fetch_instructions, fetch_rooms
    from envqa_research.datasets.transfer import RetryPolicy

    if arguments.from_thor:
        return sources.ROOMS, _dump_from_thor
    source, fetch = {
        "alfred": (sources.ALFRED_FULL if arguments.full else sources.ALFRED_JSON, fetch_alfred),
        "rooms": (sources.ROOMS, fetch_rooms),
        "instructions": (sources.INSTRUCTIONS, fetch_instructions),
    }[arguments.data_set]
    if arguments.url is not None:
        source = replace(source, url=arguments.url)
    return source, partial(fetch, source, RetryPolicy(timeout=arguments.timeout))


def _dump_from_thor(work: Path) -> Path:
    from envqa_research.datasets.fetching import dump_rooms
    from envqa_sim.thor.simulator import ThorSimulator

    with closing(ThorSimulator()) as simulator:
        return dump_rooms(simulator.rooms, simulator.reset, work)
