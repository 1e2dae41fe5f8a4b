import argparse
from collections.abc import Iterable
from functools import cache

from envqa.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_memory(parser)
    options.add_search_settings(parser)
    options.add_checkpoints(parser, "perceived")


def run(arguments: argparse.Namespace) -> int:
    from envqa.store import Store, default_memory_path
    from envqa_vision.loading import Models
    from envqa_vision.vlm.indexing import index_frames

    models = Models(**options.answerer_settings(arguments))
    path = arguments.memory or default_memory_path()
    Store(path, writable=False).close()  # refuses a file that is not there, where opening it to write would make one
    with Store(path) as memory:
        if perceived := _worked_through(filter(None, models.stories().catch_up(memory)), "Perceiving", "episode"):
            print(f"{path}: perceived {perceived:,} more episodes.")
        before, frames = memory.vectors(models.search_model).counts()
        work = index_frames(memory, models.search_model, cache(models.embedder))
        new = _worked_through(work, "Indexing", "frame", frames - before)
        searchable = memory.vectors(models.search_model).counts()[0]
        print(f"{path}: indexed {new:,} more with {models.search_model}; {searchable:,} frames are searchable.")
    return 0


def _worked_through(work: Iterable[object], label: str, unit: str, total: int | None = None) -> int:
    from tqdm import tqdm

    return sum(1 for _ in tqdm(work, label, total, unit=unit, delay=1, leave=False, disable=None))
