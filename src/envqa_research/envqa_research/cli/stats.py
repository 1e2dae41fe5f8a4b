"""`envqa stats`"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from envqa.cli import options
from envqa.records import InputError
from envqa_research.cli import suite_options
from envqa_research.suites.questions import DEFAULT_PER_TYPE

if TYPE_CHECKING:
    from envqa_research.stats.videos import Video

_OWN_PAGE = b'<meta name="generator" content="envqa stats">'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "collection",
        nargs="*",
        metavar="COLLECTION",
        help="bags or folders of them; or, unplayed, a JSON file of instruction lists or generated:KIND:COUNT",
    )
    parser.add_argument("--out", type=options.path, metavar="FILE", help="write the figures as one HTML page")
    parser.add_argument("--images", type=options.path, metavar="DIR", help="write each figure as an SVG file")
    parser.add_argument("--json", action="store_true", help="print every count, as one JSON object")
    asking = parser.add_argument_group("questions, which are by default those of `envqa questions`")
    asking.add_argument("--questions", type=options.path, metavar="FILE", help="count this file's instead")
    asking.add_argument("--suite", choices=("dechant", "envqa"), default="envqa", help="whose (default: envqa)")
    asking.add_argument(
        "--per-type", type=options.positive, default=DEFAULT_PER_TYPE, metavar="N", help="for an episode, at most"
    )
    drawing = parser.add_argument_group("lists; generated ones are those of `envqa collect`")
    drawing.add_argument("--rooms", nargs="+", metavar="ROOM", help="only in these, such as FloorPlan10 kitchen-3")
    drawing.add_argument("--scenes", type=options.path, metavar="DIR", help="iTHOR room metadata")
    parser.add_argument("--seed", type=int, default=0, help="varies generated lists and questions")


def run(arguments: argparse.Namespace) -> int:
    from envqa_research.stats import figures
    from envqa_research.stats.counts import count
    from envqa_research.suites.files import read_questions, write_whole
    from envqa_research.suites.suite import SUITES

    if not (arguments.collection or arguments.questions):
        raise InputError("give bags, instruction lists, generated:KIND:COUNT or --questions")
    if arguments.out:
        _require_replaceable(arguments.out)
    suite = SUITES[arguments.suite]
    questions = read_questions(arguments.questions, suite) if arguments.questions else None
    found = list(_videos(arguments))
    videos = [video for video in found if not isinstance(video, InputError)]
    faults = [str(fault) for fault in found if isinstance(fault, InputError)]
    if faults and not videos:
        raise InputError(faults[0])
    for fault in faults:
        print(f"Skipped {fault}", file=sys.stderr)
    counts = count(videos, questions)
    numbers, drawn = counts.as_json() | {"skipped": faults}, figures.figures(counts, suite.types)
    if arguments.out:
        names = [Path(name).resolve().name for name in arguments.collection or [arguments.questions]]
        title = ", ".join(names[:3]) + f" and {len(names) - 3} more" * (len(names) > 3)
        write_whole(arguments.out, figures.page(title, numbers, drawn))
    for name, image in drawn.items() if arguments.images else ():
        write_whole(arguments.images / f"{name}.svg", image + "\n")
    if arguments.json:
        print(json.dumps(numbers))
        return 0
    print(figures.headline(numbers), end="\n\n")
    for name, *cells, most in figures.table(numbers) if drawn else ():
        print(f"{name:8}{''.join(f'{cell:>12}' for cell in cells)}   {most}")
    if pairs := figures.pairs_line(numbers):
        print(f"\n{pairs}")
    if not drawn:
        print("There are no events and no questions, and so no figures.", file=sys.stderr)
    elif not (arguments.out or arguments.images):
        print("For the figures, add --out stats.html or --images DIR.", file=sys.stderr)
    return 0


def _videos(arguments: argparse.Namespace) -> Iterator["Video | InputError"]:
    from envqa_research.evaluation.recordings import distinct_bags
    from envqa_research.stats.videos import planned_videos, recorded_videos
    from envqa_research.suites.suite import SUITES
    from envqa_sim.scripts.generation.generated import PREFIX
    from envqa_sim.scripts.loading import load_scripts

    names = list({Path(name).resolve(): name for name in arguments.collection}.values())
    lists = [name for name in names if name.partition(":")[0] == PREFIX or name.lower().endswith(".json")]
    for name in lists:
        scripts = list(load_scripts(name, seed=arguments.seed, rooms=arguments.rooms))
        yield from (script for script in scripts if isinstance(script, InputError))
        usable = [one for one in scripts if not isinstance(one, InputError)]
        if not (chosen := [one for one in usable if not arguments.rooms or one.scene in arguments.rooms]) and usable:
            yield InputError(f"{name}: none of its lists is for {' or '.join(arguments.rooms)}")
        yield from planned_videos(chosen, arguments.scenes)
    paths = [options.path(name) for name in names if name not in lists]
    for bag in suite_options.progress(distinct_bags(paths)) if paths else ():
        try:
            yield from recorded_videos(bag, SUITES[arguments.suite], seed=arguments.seed, per_type=arguments.per_type)
        except InputError as error:
            yield error


def _require_replaceable(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path}: --out should name a file; --images takes a folder")
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if _OWN_PAGE not in file.read(1000):
                raise InputError(f"{path}: exists and is no page of `envqa stats`, so it is kept")
