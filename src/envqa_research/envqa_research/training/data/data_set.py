"""From folders of episodes to cached ones."""

import sys
from collections.abc import Sequence
from pathlib import Path

from accelerate import PartialState

from envqa.io.importer import find_inputs
from envqa.records import InputError
from envqa.workers import HERE, Workers
from envqa_research.training.data.cache import Cache, E
from envqa_research.training.sharing import own_share, pooled, with_progress


def cached_episodes(
    paths: Sequence[Path], cache: Cache[E], workers: Workers = HERE, *, strict: bool = False
) -> list[E]:
    """Adds whatever is not cached yet. An unreadable episode is named and skipped, or if `strict`, refused."""
    sources = find_inputs(paths)
    faults: list[tuple[str, str]] = []
    if missing := [source for source in own_share(sources) if not cache.holds(source)]:
        with cache.adding(missing, workers) as reasons:
            tried = zip(with_progress(missing, "Reading episodes"), reasons, strict=True)
            faults = [(str(source), reason) for source, reason in tried if reason]
    unreadable = dict(pooled(faults))
    if len(unreadable) == len(sources) or (strict and unreadable):
        raise InputError(next(iter(unreadable.values())))
    for reason in unreadable.values() if PartialState().is_main_process else ():
        print(f"Skipped {reason}", file=sys.stderr)
    return [cache.episode(source) for source in sources if str(source) not in unreadable]


def cached_sets(
    data: Sequence[Path], tests: Sequence[Path], cache: Cache[E], workers: Workers
) -> tuple[list[E], dict[str, list[E]]]:
    """The training episodes, and each test set's by the name of its folder."""
    test_sets = {path.resolve().name: cached_episodes([path], cache, workers, strict=True) for path in tests}
    return cached_episodes(data, cache, workers), test_sets
