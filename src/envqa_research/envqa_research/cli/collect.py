import argparse
import json
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from random import Random
from typing import TYPE_CHECKING

from envqa.cli import options, worker_options
from envqa.io.skipped import Skipped
from envqa.records import InputError
from envqa.workers import Workers

if TYPE_CHECKING:
    from envqa_sim.scripts.loading import Script


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scripts",
        nargs="*",
        metavar="SCRIPT",
        help="an ALFRED trajectory, an Env-QA instruction file, a folder of them, or generated[:KIND[:COUNT]]; "
        "with none, --limit generated episodes of Env-QA's kinds",
    )
    parser.add_argument("--out", type=options.path, required=True, metavar="DIR", help="the folder of bags")
    options.add_simulator(parser)
    parser.add_argument(
        "--rooms", nargs="+", metavar="ROOM", help="for generated scripts, such as FloorPlan10 kitchen-3"
    )
    parser.add_argument("--limit", type=options.positive, metavar="N", help="play only the first N scripts")
    parser.add_argument("--shuffle", action="store_true", help="play in a seeded order, so that --limit is a sample")
    parser.add_argument(
        "--vary",
        action="store_true",
        help="give each script its own seed, and so its room another look; AI2-THOR draws new materials and lights",
    )
    parser.add_argument(
        "--look",
        choices=("plain", "varied", "held-out"),
        default="plain",
        help="the embedded simulator's textures, light and shapes (default: plain)",
    )
    options.add_extra_topics(parser)
    worker_options.add_workers(parser, "play")
    parser.add_argument("--json", action="store_true", help="print the counts as one JSON object")


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from envqa.records.camera import Extras
    from envqa_research.datasets.collection import collecting
    from envqa_sim.choice import open_simulator, rooms_for_generated_scripts
    from envqa_sim.recording import Counts

    started, total, skipped = time.monotonic(), Counts(), Skipped()
    extras = Extras(arguments.depth, arguments.masks, arguments.tf)
    simulator, why = open_simulator(arguments.sim, arguments.scenes, depth=extras.depth, vary=arguments.vary)
    with closing(simulator):
        rooms = arguments.rooms or rooms_for_generated_scripts(simulator)
        found: Iterable[Script] = _scripts(arguments, rooms, skipped)
        if arguments.shuffle:
            found = sorted(found, key=lambda script: Random(f"{arguments.seed} {script.label}").random())
        scripts = list(islice(found, arguments.limit))
        if arguments.vary:
            scripts = [replace(s, seed=Random(f"{s.seed} {s.label}").getrandbits(31)) for s in scripts]
        workers = Workers(arguments.workers, arguments.cluster)
        with collecting(
            simulator,
            arguments.scenes,
            scripts,
            arguments.out,
            workers,
            extras=extras,
            vary=arguments.vary,
            look=arguments.look,
        ) as results:
            shown = tqdm(results, why, len(scripts), unit="episode", delay=0.5, disable=None)
            for script, result in zip(scripts, shown, strict=True):
                if isinstance(result, Counts):
                    total.add(result)
                else:
                    skipped.add(script.label, result)
    if not total.episodes:
        first = next(iter(skipped), None)
        raise InputError(f"{first.what}: {first.why}" if first else "the scripts hold nothing to play")
    for what, reason, _ in skipped:
        print(f"Skipped {what}: {reason}", file=sys.stderr)
    print(f"Collected {why}", file=sys.stderr)
    if arguments.json:
        more = {"seconds": round(time.monotonic() - started, 2), "renderer": simulator.renderer}
        print(json.dumps(vars(total) | more | {"skipped": skipped.as_json()}))
    else:
        print(
            f"{total.episodes} episodes in {arguments.out} ({total.resumed} were already there), "
            f"{total.completed} of them complete. {total.failed_steps} of {total.steps} steps failed."
        )
    return 0


def _scripts(arguments: argparse.Namespace, rooms: Sequence[str] | None, skipped: Skipped) -> Iterator["Script"]:
    from envqa_sim.scripts.loading import load_scripts

    labels = set()
    for name in arguments.scripts or [f"generated:envqa:{arguments.limit or 1}"]:
        for script in load_scripts(name, seed=arguments.seed, rooms=rooms):
            if isinstance(script, InputError):
                skipped.add(*str(script).partition(": ")[::2])
            elif script.label in labels:
                skipped.add(script.label, "an earlier script has the same label")
            else:
                labels.add(script.label)
                yield script
