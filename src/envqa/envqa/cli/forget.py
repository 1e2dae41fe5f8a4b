import argparse
import json
import sys
from collections import Counter

from envqa.cli import options
from envqa.records import InputError, stamps
from envqa.store import Store, default_memory_path
from envqa.store.forgetting import Forgetting, Selection

_KINDS = ("episodes", "steps", "sightings", "frames", "poses", "notes", "readings", "maps")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_period(parser)
    parser.add_argument(
        "--episode", action="append", metavar="ID", help="latest, an id, or a label, which stands for its latest run"
    )
    parser.add_argument(
        "--camera", action="append", metavar="TOPIC", help="only this camera's frames; alone, all of them so far"
    )
    options.add_memory(parser)
    parser.add_argument("--yes", action="store_true", help="do not ask first, as it does on a terminal")
    parser.add_argument("--json", action="store_true", help="print the counts as one JSON object")


def run(arguments: argparse.Namespace) -> int:
    selection = _selection(arguments)
    path = arguments.memory or default_memory_path()
    Store(path, writable=False).close()  # refuses a file that is not there, which a writer would make
    with Store(path) as memory:
        forgetting = Forgetting(memory)
        if selection is None and not forgetting.unfinished():
            raise InputError("say what to forget: --since or --until, --episode, or --camera")
        rules = forgetting.rules_for(selection) if selection else []
        if rules and not arguments.yes and sys.stdin.isatty():
            print(f"Forget for good, in {path}: {_listed(forgetting.count(rules))}? [y/N] ", end="", file=sys.stderr)
            sys.stderr.flush()
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                print("Nothing was forgotten.", file=sys.stderr)
                return 1
        counts = forgetting.forget(rules)
    if arguments.json:
        print(json.dumps({kind: counts[kind] for kind in _KINDS}))
    else:
        print(f"Forgotten in {path}: {_listed(counts)}.")
    return 0


def _selection(arguments: argparse.Namespace) -> Selection | None:
    times = {name: getattr(arguments, name) for name in ("since", "until")}
    period = {name: stamps.from_iso(text) for name, text in times.items() if text is not None}
    episode, camera = _only(arguments.episode, "episode"), _only(arguments.camera, "camera")
    if not period and episode is None and camera is None:
        return None
    if period and episode is not None:
        raise InputError("give an episode or a period, not both")
    if not period:  # a camera's frames without a clock too
        period = {"since": -stamps.END_OF_TIME}
    selection = Selection(episode=episode, camera=camera, **period)
    if selection.since >= selection.until:
        raise InputError(f"the period is empty: {stamps.to_iso(selection.since)} is not before {arguments.until}")
    return selection


def _only(given: list[str] | None, option: str) -> str | None:
    """Were the last to count, as with other options, the first would seem forgotten and not be."""
    if given and len(set(given)) > 1:
        raise InputError(f"--{option} is given {len(given)} times; forget one {option} at a time")
    return given[0] if given else None


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{kind} {counts[kind]}" for kind in _KINDS)
