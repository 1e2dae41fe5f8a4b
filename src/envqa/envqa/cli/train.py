import argparse
import json
from typing import Any

from envqa.benchmark.questions import DEFAULT_PER_TYPE
from envqa.cli import options
from envqa.records.errors import InputError, MissingExtraError

_COLUMNS = {"accuracy": "model", "other_frames": "other frames", "baseline": "question only", "precision": "precision"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", choices=("t5",))
    parser.add_argument(
        "data", nargs="+", type=options.path, metavar="PATH", help="bags, or ALFRED trajectories with raw_images/"
    )
    parser.add_argument("--preset", default="cpu", metavar="NAME", help="cpu (the default), paper, or a YAML file")
    goal = parser.add_mutually_exclusive_group(required=True)
    goal.add_argument("--out", type=options.path, metavar="DIR", help="the run's folder; an interrupted run resumes")
    goal.add_argument("--features-only", action="store_true", help="fill the feature cache, and stop")
    parser.add_argument(
        "--test", nargs="+", default=[], type=options.path, metavar="PATH", help="sets to score once training is over"
    )
    parser.add_argument(
        "--replays", nargs="+", default=[], type=options.path, metavar="BAGS", help="tell what ALFRED's episodes showed"
    )
    parser.add_argument(
        "--per-type",
        type=options.positive,
        default=DEFAULT_PER_TYPE,
        metavar="N",
        help=f"questions of each type for a test episode (default: {DEFAULT_PER_TYPE})",
    )
    parser.add_argument("--cache", type=options.path, metavar="DIR", help="default: ~/.cache/envqa/features")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true", help="print the scores as one JSON object")


def run(arguments: argparse.Namespace) -> int:
    try:
        from envqa.training.feature_cache import default_cache_folder
        from envqa.training.sharing import join_processes
        from envqa.training.t5.preset import read_preset
        from envqa.training.t5.run import CHECKPOINT, Run, encode, train
    except ImportError as error:
        raise MissingExtraError("Training", "train", error) from None
    if len({path.resolve().name for path in arguments.test}) < len(arguments.test):
        raise InputError("test sets are known by their folders' names, and two of those are the same")
    settings = Run(
        preset=read_preset(arguments.preset),
        data=arguments.data,
        tests=arguments.test,
        replays=arguments.replays,
        cache=arguments.cache or default_cache_folder(),
        per_type=arguments.per_type,
        seed=arguments.seed,
    )
    accelerator = join_processes()
    if arguments.features_only:
        episodes, tests = encode(settings, accelerator)
        counts = {"episodes": len(episodes) + sum(map(len, tests.values())), "cache": str(settings.cache)}
        accelerator.print(
            json.dumps(counts) if arguments.json else "{episodes} episodes are in {cache}".format(**counts)
        )
    else:
        card = train(settings, arguments.out, accelerator)
        result = {"checkpoint": str(arguments.out / CHECKPOINT), "training": card.training, "scores": card.scores}
        accelerator.print(json.dumps(result) if arguments.json else _as_text(result))
    accelerator.end_training()
    return 0


def _as_text(result: dict[str, Any]) -> str:
    lines = []
    for name, card in result["scores"].items():
        frames = " and ".join(renderer or "a camera" for renderer in card["renderers"])
        lines.append(f"{name}: {card['episodes']} episodes; the model was given frames alone ({frames})")
        lines.append(f"{'':18}{'n':>6}" + "".join(f"{title:>15}" for title in _COLUMNS.values()))
        for kind, row in (card["types"] | {"mean": card["overall"]}).items():
            lines.append(f"{kind:18}{row['n']:6}" + "".join(f"{100 * row[key]:15.1f}" for key in _COLUMNS))
        lines.append("")
    return "\n".join([*lines, f"Wrote {result['checkpoint']}"])
