"""Finds the objects of AI2-THOR 5.0.0 that ALFRED's ids, from 2.1.0, stand for."""

import math

from envqa.ithor.names import english, is_piece_id, object_type, record_name, record_name_of_id
from envqa_sim.room import Extent, Point, Room
from envqa_sim.scripts.cues import StepFailedError
from envqa_sim.scripts.robot import require

MAX_DRIFT = 0.75  # metres between where an object was and the box of the one that stands for it
SAME_SPOT = 0.1  # the same, for furniture that has changed its type
HEIGHT_WEIGHT = 0.3  # pivots moved up and down between the versions far more than sideways

# Some of these were given another of these types: every cart, for one, is now a side table.
_FURNITURE = ("cart", "coffeetable", "desk", "diningtable", "dresser", "shelf", "sidetable", "tvstand")


class IdMap:
    def __init__(self, start: Room) -> None:
        self._start = start  # an id holds the position at which its object started
        self._known: dict[str, str] = {}

    def resolve(self, old_id: str, room: Room) -> str:
        """Raises StepFailedError if there is no such object."""
        if old_id not in self._known:
            whole, _, last = old_id.rpartition("|")
            self._known[old_id] = self._piece(whole, last, room) if is_piece_id(old_id) else self._whole(old_id)
        return self._known[old_id]

    def _piece(self, old_whole: str, suffix: str, room: Room) -> str:
        """The one with the same number, unless the pieces fell otherwise and only others are in view."""
        pieces = room.pieces(self._whole(old_whole))
        require(pieces, f"the {english(record_name_of_id(old_whole))} has not been sliced")
        taken = set(self._known.values())
        return min(pieces, key=lambda key: (key in taken, not room[key]["visible"], not key.endswith(suffix)))

    def _whole(self, old_id: str) -> str:
        """The object of the same type that started nearest to the position in the id."""
        room, name, old = self._start, record_name_of_id(old_id), position_in(old_id)
        near = [key for key in of_same_type(room, old_id) if room.extent(key).ground_gap(Extent(old)) <= MAX_DRIFT]
        if not near and name in _FURNITURE:
            furniture = (key for other in _FURNITURE for key in room.named(other))
            near = [key for key in furniture if room.extent(key).ground_gap(Extent(old)) <= SAME_SPOT]
        require(near, f"this version of the room has no {english(name)} there")

        def drift(key: str) -> float:
            new = Point.of(room[key]["position"])
            return math.hypot(new.ground_distance(old), HEIGHT_WEIGHT * (new.y - old.y))

        return min(near, key=drift)


def of_same_type(room: Room, old_id: str) -> list[str]:
    return room.named(record_name(object_type(record_name_of_id(old_id)) or ""))


def position_in(object_id: str) -> Point:
    try:
        x, y, z = map(float, object_id.split("|")[1:4])
    except ValueError:
        raise StepFailedError(f"{object_id!r:.60} is not an object id") from None
    return Point(x, y, z)
