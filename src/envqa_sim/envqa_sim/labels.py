"""Metadata as records: what the camera sights, where the agent stands, and the room's true state."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

from envqa.ithor.axes import ros_pose
from envqa.ithor.room_state import COLOURS, MATERIALS, ObjectState
from envqa.records import Box, Pose, Sighting
from envqa.records.camera import Mask
from envqa_sim.interface import View
from envqa_sim.room import Room, Thing, is_piece, name_of, whole_id

# The ability, the state, and the words for when the state does and does not hold.
_TWO_WAY_STATES = (
    ("openable", "isOpen", "open", "closed"),
    ("toggleable", "isToggled", "on", "off"),
    ("dirtyable", "isDirty", "dirty", "clean"),
    ("breakable", "isBroken", "broken", "intact"),
    ("sliceable", "isSliced", "sliced", "whole"),
    ("canBeUsedUp", "isUsedUp", "used_up", "unused"),
    ("cookable", "isCooked", "cooked", "raw"),
)
_TEMPERATURES = {"Hot": "hot", "Cold": "cold"}


def states(room: Room, object_id: str) -> tuple[str, ...]:
    """One word of each of `STATE_GROUPS` that applies."""
    thing = room[object_id]
    if (switch := room.switch(object_id)) != object_id:
        thing = {**thing, "toggleable": True, "isToggled": room[switch]["isToggled"]}
    elif is_piece(thing):
        thing = {**thing, **_fate_of_whole(room.listed.get(whole_id(thing)))}
    words = [yes if thing[state] else no for ability, state, yes, no in _TWO_WAY_STATES if thing[ability]]
    if thing["canFillWithLiquid"]:
        unnamed = "wine" if thing["objectType"] == "WineBottle" else "water"  # what starts full has no `fillLiquid`
        words.append((thing["fillLiquid"] or unnamed) if thing["isFilledWithLiquid"] else "empty")
    if temperature := _TEMPERATURES.get(thing["temperature"]):
        words.append(temperature)
    if object_id == room.held_id:
        words.append("held")
    return tuple(words)


def attributes(thing: Thing) -> tuple[str, ...]:
    return _attributes(thing.get("colour"), tuple(thing["salientMaterials"] or ()))


def sightings(room: Room, boxes: Mapping[str, Box], *, stamp: int, episode: str, image_id: str) -> Iterator[Sighting]:
    for number, (object_id, box) in enumerate(boxes.items()):
        thing = room.things.get(object_id)
        if thing is None or thing["objectType"] == "Floor":
            continue
        parent = room.parent(object_id)
        yield Sighting(
            id=f"{episode}/{stamp}/{number}",
            stamp=stamp,
            type=name_of(thing),
            object_id=object_id,
            place=name_of(room[parent]) if parent else "",
            states=states(room, object_id),
            attributes=attributes(thing),
            episode=episode,
            image_id=image_id,
            box=box,
        )


class MaskNumbers:
    """Gives each object one number for a whole episode."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._legend: dict[int, tuple[str, str]] = {}

    def mask(self, view: View, room: Room, episode: str) -> Mask:
        """The whole room is numbered at once, so the legend grows only when something is cut into pieces."""
        for object_id in sorted(room.listed.keys() - self._numbers.keys()):
            self._numbers[object_id] = number = len(self._numbers) + 1
            self._legend[number] = object_id, name_of(room[object_id])
        table = np.zeros(max(view.legend, default=0) + 1, np.uint16)
        table[list(view.legend)] = [self._numbers[object_id] for object_id in view.legend.values()]
        return Mask(table[view.mask], episode, dict(self._legend))


def pose(room: Room, *, stamp: int, episode: str) -> Pose:
    return ros_pose(room.position.x, room.position.z, room.heading, stamp=stamp, episode=episode)


def object_states(room: Room) -> tuple[ObjectState, ...]:
    return tuple(_object_state(room, object_id) for object_id in room.things)


def _object_state(room: Room, object_id: str) -> ObjectState:
    thing = room[object_id]
    centre = room.extent(object_id).centre
    ground = ros_pose(centre.x, centre.z, 0.0, stamp=0)
    return ObjectState(
        id=object_id,
        type=name_of(thing),
        parent_id=room.parent(object_id),
        states=states(room, object_id),
        attributes=attributes(thing),
        portable=thing["pickupable"],
        position=(ground.x, ground.y, centre.y),
    )


def _fate_of_whole(whole: Thing | None) -> dict[str, bool]:
    """AI2-THOR marks the vanished whole as sliced or broken, and not its pieces."""
    if whole and whole["isBroken"]:
        return {"breakable": True, "isBroken": True}
    return {"sliceable": True, "isSliced": True}


@lru_cache(maxsize=1024)
def _attributes(colour: str | None, materials: tuple[str, ...]) -> tuple[str, ...]:
    known = (word for word in map(str.lower, materials) if word in MATERIALS)
    return (*([f"colour:{colour}"] if colour in COLOURS else []), *(f"material:{word}" for word in known))
