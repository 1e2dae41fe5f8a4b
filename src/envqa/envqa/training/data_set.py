"""From folders of episodes to cached ones, split by room."""

import sys
from collections.abc import Sequence
from pathlib import Path
from random import Random

from accelerate import PartialState

from envqa.household.rooms import is_unseen
from envqa.ingest.importer import find_inputs
from envqa.records import InputError
from envqa.training.feature_cache import CachedEpisode, FeatureCache
from envqa.training.sharing import own_share, pooled


def cached_episodes(paths: Sequence[Path], cache: FeatureCache, *, strict: bool = False) -> list[CachedEpisode]:
    """Encodes whatever is not cached yet. An unreadable episode is named and skipped, or if `strict`, refused."""
    sources = find_inputs(paths)
    faults: list[tuple[str, str]] = []
    for source in own_share(sources, "Encoding frames"):
        if not cache.holds(source):
            _ = cache.encoder  # missing weights are no fault of this episode
            try:
                cache.add(source)
            except InputError as error:
                faults.append((str(source), str(error)))
    unreadable = dict(pooled(faults))
    if len(unreadable) == len(sources) or (strict and unreadable):
        raise InputError(next(iter(unreadable.values())))
    for reason in unreadable.values() if PartialState().is_main_process else ():
        print(f"Skipped {reason}", file=sys.stderr)
    return [cache.episode(source) for source in sources if str(source) not in unreadable]


def split_by_room(
    episodes: Sequence[CachedEpisode], held_out_share: float, seed: int
) -> tuple[list[CachedEpisode], list[CachedEpisode]]:
    """The episodes to learn from, and those of other rooms, on which the best epoch is chosen."""
    rooms = sorted({episode.scene for episode in episodes}, key=lambda room: Random(f"{seed} {room}").random())
    if reserved := [room for room in rooms if _is_reserved(room)]:
        raise InputError(f"the training episodes include {reserved[0]}, an unseen room, which is kept for reporting")
    if len(rooms) < 2:
        raise InputError(f"training needs two rooms or more, so as to hold some out, and has only {rooms[0]!r}")
    held_out = set(rooms[: min(max(1, round(held_out_share * len(rooms))), len(rooms) - 1)])
    return [e for e in episodes if e.scene not in held_out], [e for e in episodes if e.scene in held_out]


def _is_reserved(room: str) -> bool:
    try:
        return is_unseen(room)
    except InputError:  # a room of the user's own
        return False
