"""Changing an object's state, and checking that it changed.

Interactions are forced, since the agent has already walked to where the simulator says that it can see the object,
and since Env-QA ignores AI2-THOR's rules on what goes where.
"""

from typing import Any, NamedTuple

from envqa.ithor.actions import Action
from envqa.ithor.room_state import LIQUIDS
from envqa.records.pddl import Deed
from envqa_sim.room import Room
from envqa_sim.scripts.cues import Capture, Cues
from envqa_sim.scripts.robot import Robot, require
from envqa_sim.scripts.skills.walking import approach, show


class StateChange(NamedTuple):
    ability: str  # the keys of the metadata that say whether it can be done, and whether it has been
    state: str
    value: bool
    result: str  # in English
    participle: str  # as in "cannot be opened"
    undo: Action | None = None


CHANGES = {
    Action.OPEN: StateChange("openable", "isOpen", True, "open", "opened", Action.CLOSE),
    Action.CLOSE: StateChange("openable", "isOpen", False, "closed", "closed", Action.OPEN),
    Action.TURN_ON: StateChange("toggleable", "isToggled", True, "on", "turned on", Action.TURN_OFF),
    Action.TURN_OFF: StateChange("toggleable", "isToggled", False, "off", "turned off", Action.TURN_ON),
    Action.DIRTY: StateChange("dirtyable", "isDirty", True, "dirty", "made dirty", Action.CLEAN),
    Action.CLEAN: StateChange("dirtyable", "isDirty", False, "clean", "cleaned", Action.DIRTY),
    Action.FILL: StateChange("canFillWithLiquid", "isFilledWithLiquid", True, "full", "filled", Action.EMPTY),
    Action.EMPTY: StateChange("canFillWithLiquid", "isFilledWithLiquid", False, "empty", "emptied", Action.FILL),
    Action.SLICE: StateChange("sliceable", "isSliced", True, "sliced", "sliced"),
    Action.BREAK: StateChange("breakable", "isBroken", True, "broken", "broken"),
    Action.USE_UP: StateChange("canBeUsedUp", "isUsedUp", True, "used up", "used up"),
}
_THOR_NAMES = {Action.FILL: "FillObjectWithLiquid", Action.EMPTY: "EmptyLiquidFromObject"}  # the others are ours too
# What must be done first, because AI2-THOR refuses the change otherwise.
PREREQUISITES = {
    (Action.OPEN, "Microwave"): Action.TURN_OFF,
    (Action.TURN_ON, "Microwave"): Action.CLOSE,
    (Action.TURN_ON, "Laptop"): Action.OPEN,
}


def control(room: Room, action: Action, object_id: str) -> str:
    """The object that the action is sent to."""
    return room.switch(object_id) if CHANGES[action].ability == "toggleable" else object_id


def is_able(room: Room, action: Action, object_id: str) -> bool:
    thing = room[control(room, action, object_id)]
    return thing[CHANGES[action].ability] and not (thing["isBroken"] and CHANGES[action].ability == "toggleable")


def is_done(room: Room, action: Action, object_id: str) -> bool:
    return bool(room[control(room, action, object_id)][CHANGES[action].state] == CHANGES[action].value)


def command(room: Room, action: Action, object_id: str, liquid: str) -> dict[str, Any]:
    """AI2-THOR's action, with its arguments."""
    name, target = _THOR_NAMES.get(action, action), control(room, action, object_id)
    sent = {"action": name, "objectId": target, "forceAction": True}
    return {**sent, "fillLiquid": liquid} if action is Action.FILL else sent


def change(robot: Robot, action: Action, object_id: str, liquid: str = LIQUIDS[0]) -> Cues:
    """Walk up to the object, open what hides it, and change it."""
    obstacle = "is broken" if robot.room[object_id]["isBroken"] else f"cannot be {CHANGES[action].participle}"
    require(is_able(robot.room, action, object_id), f"{robot.the(object_id)} {obstacle}")
    require(not is_done(robot.room, action, object_id), f"{robot.the(object_id)} is already {CHANGES[action].result}")
    target = control(robot.room, action, object_id)
    yield from within_reach(robot, target, _change_here(robot, action, target, liquid))
    if target != object_id:
        yield from show(robot, object_id)


def ensure(robot: Robot, action: Action, object_id: str) -> Cues:
    if not is_done(robot.room, action, object_id):
        yield from change(robot, action, object_id)


def toggle(robot: Robot, object_id: str) -> Cues:
    is_on = is_done(robot.room, Action.TURN_ON, object_id)
    yield from change(robot, Action.TURN_OFF if is_on else Action.TURN_ON, object_id)


def find(robot: Robot, object_id: str) -> Cues:
    yield from uncover(robot, object_id)
    yield Capture()  # dwell on it, which also gives the step an image where it was in view already


def uncover(robot: Robot, object_id: str) -> Cues:
    for hider in robot.room.hiders(object_id):
        yield from change(robot, Action.OPEN, hider)
    yield from approach(robot, object_id)


def within_reach(robot: Robot, object_id: str, cues: Cues) -> Cues:
    """Run the cues in sight of the object, and close again whatever had to be opened for that."""
    hiders = robot.room.hiders(object_id)
    yield from uncover(robot, object_id)
    yield from cues
    for hider in reversed(hiders):
        yield from change(robot, Action.CLOSE, hider)


def _change_here(robot: Robot, action: Action, object_id: str, liquid: str) -> Cues:
    if first := PREREQUISITES.get((action, robot.room[object_id]["objectType"])):
        yield from ensure(robot, first, object_id)
    deed = robot.deed(action, object_id)
    if action is Action.FILL:
        deed = Deed(action, (*deed.args, liquid))
    yield from robot.part(deed, _apply(robot, action, object_id, liquid))


def _apply(robot: Robot, action: Action, object_id: str, liquid: str) -> Cues:
    yield from robot.act(**command(robot.room, action, object_id, liquid))
    require(is_done(robot.room, action, object_id), f"{robot.the(object_id)} is still not {CHANGES[action].result}")
