"""A sentence that says what to do next for an instruction."""

from collections.abc import Sequence

from envqa.ithor.actions import Action
from envqa.ithor.names import english, with_article
from envqa.records.pddl import Deed
from envqa_sim.drive.matching import CARRYINGS
from envqa_sim.interface import FIELD_OF_VIEW, REACH
from envqa_sim.navigation import bearing, turn_between
from envqa_sim.room import Room, name_of
from envqa_sim.scripts.skills.states import CHANGES, is_done

_ELSEWHERE = "Put it down somewhere else."
_WHEN_HELD = {Action.THROW: "Throw it, or click the floor to aim.", Action.MOVE_OUT: _ELSEWHERE}


def hint(due: Deed, room: Room, wanted: Sequence[str]) -> str:
    action = Action(due.action)
    if action is Action.WAIT:
        return "Press Space."
    if room.held_id and _needs_a_free_hand(due, room, wanted):
        return _ELSEWHERE
    if not wanted:
        return "Nothing in the room suits this step. Tick it if it cannot be done."
    if action in CHANGES and is_done(room, action, wanted[0]):
        remedy = "Undo that first." if CHANGES[action].undo else "Tick this step."
        return f"The {name(room, wanted[0])} is already {CHANGES[action].result}. {remedy}"
    if wanted[0] == room.held_id:
        return _WHEN_HELD.get(action, "You are holding it.")
    return f"The {name(room, wanted[0])} is {_whereabouts(room, wanted[0])}."


def name(room: Room, object_id: str) -> str:
    return english(name_of(room[object_id]).removesuffix("basin"))


def _needs_a_free_hand(due: Deed, room: Room, wanted: Sequence[str]) -> bool:
    if due.action in (Action.TIDY, Action.PICK_UP):
        return True
    is_held = room.held_id in wanted[:1]
    return (
        is_held
        if due.action in (Action.PUSH, Action.SLICE)
        else due.action in CARRYINGS and due.args[0] != name_of(room[room.held_id])
    )


def _whereabouts(room: Room, object_id: str) -> str:
    turn = turn_between(room.heading, bearing(room.position, room.extent(object_id).centre)[0])
    side = "to your right" if turn > 0 else "to your left"
    way = "ahead" if abs(turn) <= FIELD_OF_VIEW / 2 else "behind you" if abs(turn) > 135 else side
    distance = room.distance(object_id)
    where = f"{distance:.1f} m {way}" if distance > REACH else f"within reach, {way}"
    if hiders := room.hiders(object_id):
        return f"shut in {with_article(name(room, hiders[0]))}, {where}"
    parent = room.parent(object_id) if room[object_id]["pickupable"] else ""
    return f"{where} ({name(room, parent)})" if parent else where
