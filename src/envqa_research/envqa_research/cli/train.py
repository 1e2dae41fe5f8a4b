import argparse
import json
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from envqa.cli import options, worker_options
from envqa.records.errors import InputError, MissingExtraError
from envqa.workers import Workers
from envqa_research.suites.questions import DEFAULT_PER_TYPE

_MODELS = ("t5", "detector", "tsea", "perceived", "reader")
_READER_EPOCHS = 7
_ONLY_FOR = {"survey": ("reader",), "epochs": ("reader",), "replays": ("t5",), "detector": ("tsea", "perceived")}
_COLUMNS = {
    "accuracy": "model",
    "other_frames": "other frames",
    "baseline": "question only",
    "precision": "precision",
    "strict": "strict",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", choices=_MODELS)
    parser.add_argument(
        "data",
        nargs="+",
        type=options.path,
        metavar="PATH",
        help="bags; for t5 also ALFRED trajectories with raw_images/, and for tsea the folder of Env-QA's own files; "
        "for reader, folders of labelled questions and words",
    )
    parser.add_argument(
        "--preset", default="cpu", metavar="NAME", help="cpu (the default), paper, for t5 clip, or a YAML file"
    )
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
        "--detector",
        type=options.path,
        metavar="FILE",
        help="the detector under tsea or perceived (default: the one that is included)",
    )
    parser.add_argument(
        "--per-type",
        type=options.positive,
        default=DEFAULT_PER_TYPE,
        metavar="N",
        help=f"questions of each type for a test episode (default: {DEFAULT_PER_TYPE})",
    )
    parser.add_argument("--survey", type=options.path, metavar="CSV", help="the questions that reader's labels number")
    parser.add_argument("--epochs", type=options.positive, metavar="N", help=f"for reader (default: {_READER_EPOCHS})")
    parser.add_argument("--cache", type=options.path, metavar="DIR", help="default: ~/.cache/envqa/features")
    worker_options.add_workers(parser, "fill the cache")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true", help="print the scores as one JSON object")


def run(arguments: argparse.Namespace) -> int:
    for flag, models in _ONLY_FOR.items():
        if getattr(arguments, flag) and arguments.model not in models:
            raise InputError(f"--{flag} is for {' and '.join(models)}, not for {arguments.model}")
    if len({path.resolve().name for path in arguments.test}) < len(arguments.test):
        raise InputError("test sets are known by their folders' names, and two of those are the same")
    if arguments.model == "reader":
        return _train_reader(arguments)
    try:
        from envqa_research.training.data.cache import default_cache_folder
        from envqa_research.training.presets import read_preset
        from envqa_research.training.run import Request, checkpoint_in
        from envqa_research.training.sharing import join_processes

        recipe = import_module(f"envqa_research.training.{arguments.model}.run")
    except ImportError as error:
        raise MissingExtraError("Training", "train", error) from None
    request = Request(
        data=arguments.data,
        out=arguments.out or Path(),
        cache=arguments.cache or default_cache_folder(),
        tests=arguments.test,
        per_type=arguments.per_type,
        seed=arguments.seed,
        replays=arguments.replays,
        detector=arguments.detector,
        workers=Workers(arguments.workers, arguments.cluster),
    )
    accelerator = join_processes()
    preset = read_preset(recipe.Preset, arguments.model, arguments.preset)
    if arguments.features_only:
        episodes, tests = recipe.encode(request, preset)
        counts = {"episodes": len(episodes) + sum(map(len, tests.values())), "cache": str(request.cache)}
        accelerator.print(
            json.dumps(counts) if arguments.json else "{episodes} episodes are in {cache}".format(**counts)
        )
    else:
        card = recipe.train(request, preset, accelerator)
        path = checkpoint_in(request.out, card.model)
        result = {"checkpoint": str(path), "training": card.training, "scores": card.scores}
        accelerator.print(json.dumps(result) if arguments.json else _as_text(result))
    accelerator.end_training()
    return 0


def _train_reader(arguments: argparse.Namespace) -> int:
    try:
        from envqa_research.training.reader.train import train
    except ImportError as error:
        raise MissingExtraError("Training", "train", error) from None
    if not arguments.out:
        raise InputError("reader has no features to cache; give --out")
    report = partial(print, file=sys.stderr)
    path = train(arguments.data, arguments.survey, arguments.out, arguments.epochs or _READER_EPOCHS, report)
    print(json.dumps({"checkpoint": str(path)}) if arguments.json else f"Wrote {path}")
    return 0


def _as_text(result: dict[str, Any]) -> str:
    lines = []
    for name, card in result["scores"].items():
        if "map50" in card:
            lines.append(
                f"{name}: mAP@0.5 {card['map50']:.3f}, over {len(card['types'])} types in {card['frames']} frames"
            )
        else:
            lines += [*_table(name, card), ""]
    return "\n".join([*lines, f"Wrote {result['checkpoint']}"])


def _table(name: str, card: dict[str, Any]) -> list[str]:
    frames = " and ".join(renderer or "a camera" for renderer in card["renderers"])
    columns = [key for key in _COLUMNS if key in card["overall"]]
    return [
        f"{name}: {card['episodes']} episodes; the model was given frames alone ({frames})",
        f"{'':18}{'n':>6}" + "".join(f"{_COLUMNS[key]:>15}" for key in columns),
        *(
            f"{kind:18}{row['n']:6}" + "".join(f"{100 * row[key]:15.1f}" for key in columns)
            for kind, row in (card["types"] | {"mean": card["overall"]}).items()
        ),
    ]
