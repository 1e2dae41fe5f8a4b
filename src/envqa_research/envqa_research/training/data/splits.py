"""Which episodes are learnt from, which are held out, and which a control is shown."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from random import Random

from envqa.records import InputError
from envqa_research.training.data.cache import Cached, E
from envqa_sim.room_names import is_generated, is_unseen, room_kind


def refuse_overlap(episodes: Sequence[Cached], tests: Mapping[str, Sequence[Cached]]) -> None:
    labels = {episode.label for episode in episodes}
    for name, members in tests.items():
        if shared := next((episode.label for episode in members if episode.label in labels), None):
            raise InputError(f"{name}: the test episode {shared} is among the training episodes")


def refuse_reserved(rooms: Iterable[str]) -> None:
    if reserved := [room for room in rooms if _is_reserved(room)]:
        raise InputError(f"the training episodes include {reserved[0]}, an unseen room, which is kept for reporting")


def split_by_room(episodes: Sequence[E], held_out_share: float, seed: int) -> tuple[list[E], list[E]]:
    """The episodes to learn from, and those of other rooms, on which the best epoch is chosen.

    Each kind of room gives up its share.
    """
    rooms = sorted({episode.scene for episode in episodes}, key=lambda room: Random(f"{seed} {room}").random())
    refuse_reserved(rooms)
    if len(rooms) < 2:
        raise InputError(f"training needs two rooms or more, so as to hold some out, and has only {rooms[0]!r}")
    kinds: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for room in rooms:
        kinds[kind_of_room(room), is_generated(room)].append(room)
    places = {room: index / len(alike) for alike in kinds.values() for index, room in enumerate(alike)}
    held_out = set(
        sorted(rooms, key=places.__getitem__)[: min(max(1, round(held_out_share * len(rooms))), len(rooms) - 1)]
    )
    return [e for e in episodes if e.scene not in held_out], [e for e in episodes if e.scene in held_out]


def exchanged(episodes: Sequence[E]) -> list[E]:
    """For each episode another of the set, always the same: whose frames a control is shown."""
    order = Random(0).sample(range(len(episodes)), len(episodes))
    partner = dict(zip(order, order[1:] + order[:1], strict=True))
    return [episodes[partner[index]] for index in range(len(episodes))]


def kind_of_room(room: str) -> str:
    try:
        return room_kind(room)
    except InputError:  # a room of the user's own
        return ""


def _is_reserved(room: str) -> bool:
    return bool(kind_of_room(room)) and is_unseen(room)
