"""What a generator knows of one episode: the room's true states, and what the camera showed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from envqa.ithor.room_state import RoomState
from envqa.records import Episode, Pose, Record, Sighting

MIN_CLEAR_PIXELS = 64  # the area of a box; nobody could name a smaller object, or swear to its absence


@dataclass(frozen=True, slots=True)
class Observation:
    episode: Episode
    states: Sequence[RoomState]  # at the start, then after each top-level step
    sightings: Sequence[Sighting]
    poses: Sequence[Pose] = ()


def observations(records: Iterable[Record], truth: Iterable[RoomState]) -> list[Observation]:
    """One for each episode whose true states are recorded from its start."""
    episodes: dict[str, Episode] = {}
    sightings: dict[str, list[Sighting]] = defaultdict(list)
    poses: dict[str, list[Pose]] = defaultdict(list)
    for record in records:
        if isinstance(record, Episode):
            episodes[record.id] = record
        elif isinstance(record, Sighting):
            sightings[record.episode].append(record)
        elif isinstance(record, Pose):
            poses[record.episode].append(record)
    states: dict[str, list[RoomState]] = defaultdict(list)
    for state in truth:
        states[state.episode].append(state)
    return [
        Observation(episode, states[episode.id], sightings[episode.id], poses[episode.id])
        for episode in episodes.values()
        if states[episode.id] and not states[episode.id][0].action
    ]


def is_clear(sighting: Sighting) -> bool:
    box = sighting.box
    return box is None or (box.right - box.left) * (box.bottom - box.top) >= MIN_CLEAR_PIXELS
