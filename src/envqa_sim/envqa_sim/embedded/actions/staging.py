"""Setting a room up before an episode."""

import contextlib
from collections import Counter
from collections.abc import Mapping
from typing import Any

from envqa_sim.embedded.actions import states
from envqa_sim.embedded.actions.handling import check_hand_is_empty, pick_up
from envqa_sim.embedded.actions.registry import action, vector
from envqa_sim.embedded.catalogue import CATALOGUE, OPEN_WHEN_NEW
from envqa_sim.embedded.geometry import Point
from envqa_sim.embedded.scene import linked
from envqa_sim.embedded.things import is_loose, new_thing, object_id, posed
from envqa_sim.embedded.world import RefusedError, World

_FLAG_OF_ABILITY = {
    "openable": "isOpen", "toggleable": "isToggled", "breakable": "isBroken", "sliceable": "isSliced",
    "canFillWithLiquid": "isFilledWithLiquid", "dirtyable": "isDirty", "cookable": "isCooked",
    "canBeUsedUp": "isUsedUp",
}  # fmt: skip


@action("SetObjectPoses", takes_time=False)
def set_poses(world: World, *, object_poses: list[Any], place_stationary: bool = True) -> None:
    """Loose objects that are not listed vanish, a repeated name makes a copy, and all get new ids."""
    poses = [_pose(entry) for entry in object_poses]
    removed = list(filter(is_loose, world.things.values()))
    loose = {thing["name"]: thing for thing in removed}
    for thing in removed:
        world.remove(thing["objectId"])
    if unknown := [name for name, _, _ in poses if name not in loose]:
        raise RefusedError(f"no pickupable or moveable object is named {unknown[0]}")  # Unity too has removed them all
    uses: Counter[str] = Counter()
    for index, (name, position, rotation) in enumerate(poses):
        thing = {
            **posed(loose[name], position, rotation),
            "name": f"{name}_copy_{index}" if uses[name] else name,
            "objectId": world.unused_id(object_id(loose[name]["objectType"], position)),
            "isPickedUp": False,
            "isMoving": False,
        }
        uses[name] += 1
        world.add(thing)
    for thing in linked(world.things.values()):
        world.change(thing["objectId"], **{key: thing[key] for key in ("parentReceptacles", "receptacleObjectIds")})


def _pose(entry: Any) -> tuple[str, Point, Point]:
    if not isinstance(entry, Mapping) or not isinstance(entry.get("objectName"), str):
        raise ValueError(f"each of objectPoses needs an objectName, a position and a rotation, unlike {entry!r:.80}")
    return entry["objectName"], vector(entry.get("position"), "position"), vector(entry.get("rotation"), "rotation")


@action("SetObjectStates", takes_time=False)
def set_states(world: World, *, set_object_states: Any) -> None:
    """For every object that has the ability, or every one of `objectType`. A flag that is left out means false."""
    if not isinstance(set_object_states, Mapping):
        raise ValueError("SetObjectStates should be a map with a stateChange")
    wanted_type = set_object_states.get("objectType")
    ability = {key.lower(): key for key in _FLAG_OF_ABILITY}.get(str(set_object_states.get("stateChange")).lower())
    if ability is None:
        raise RefusedError(f"stateChange should be one of {', '.join(_FLAG_OF_ABILITY)}")
    flag = _FLAG_OF_ABILITY[ability]
    value = bool(set_object_states.get(flag))
    for thing in list(world.things.values()):
        if thing[ability] and thing[flag] != value and wanted_type in (None, thing["objectType"]):
            with contextlib.suppress(RefusedError):  # such as an open microwave, which stays off
                _set_flag(world, thing["objectId"], flag, value)


def _set_flag(world: World, target: str, flag: str, value: bool) -> None:
    if flag == "isOpen":
        states.open_object(world, object_id=target, openness=float(value), force_action=True)
    elif flag == "isToggled":
        (states.turn_on if value else states.turn_off)(world, object_id=target, force_action=True)
    elif flag == "isFilledWithLiquid":
        world.change(target, isFilledWithLiquid=value, fillLiquid="water" if value else None)
    elif flag in ("isBroken", "isSliced"):
        if value:  # neither can be undone
            (states.break_object if flag == "isBroken" else states.slice_object)(
                world, object_id=target, force_action=True
            )
    elif value or flag == "isDirty":
        world.change(target, **{flag: value})


@action("CreateObject", takes_time=False)
def create(
    world: World,
    *,
    object_type: str,
    randomize_object_appearance: bool = False,
    object_variation: int = 0,
    force_action: bool = False,
) -> str:
    """A new portable object, in the agent's hand."""
    if object_type not in CATALOGUE or "pickupable" not in CATALOGUE[object_type].abilities:
        raise RefusedError(f"{object_type!r:.40} is not a type of object that can be picked up")
    check_hand_is_empty(world)
    number = len(world.things)
    while f"{object_type}|{number}" in world.things:
        number += 1
    thing = new_thing(object_type, f"{object_type}_created{number}", world.hand_position())
    is_open = object_type in OPEN_WHEN_NEW
    world.add({**thing, "objectId": f"{object_type}|{number}", "isOpen": is_open, "openness": float(is_open)})
    pick_up(world, object_id=f"{object_type}|{number}", force_action=True)
    return f"{object_type}|{number}"


@action("DisableTemperatureDecay", takes_time=False)
def disable_temperature_decay(world: World) -> None:
    world.temperature_decays = False
