"""How what the person does bears on an instruction. Success is read from the room, by the scripts' own rules."""

from collections.abc import Collection

from envqa.ithor.actions import THROWS, Action
from envqa.records.pddl import Deed
from envqa_sim.drive.offers import Event
from envqa_sim.room import ENCLOSURES, Room, name_of
from envqa_sim.scripts.arranging import object_names
from envqa_sim.scripts.bindings import instances
from envqa_sim.scripts.skills.placing import is_near
from envqa_sim.scripts.skills.states import CHANGES, is_able, is_done

_PLACINGS = (Action.MOVE, Action.PUT_NEAR)
CARRYINGS = (*_PLACINGS, *THROWS, Action.MOVE_OUT)
_LESSER_THROWS = {Action.THROW_TO_BREAK: THROWS[:2], Action.THROW_TO_HIT: THROWS[:1]}


def fulfilment(instruction: Deed, event: Event, room: Room, origin: Collection[str]) -> tuple[str, ...] | None:
    """The instances that the instruction names, if the event has just completed it.

    `origin` is all that the last thing to be picked up was in or on.
    """
    if is_instruction(instruction, event, room):
        return tuple(_as_named(room, *pair) for pair in zip(object_names(instruction), event.object_ids, strict=False))
    if event.deed.action not in (*_PLACINGS, *THROWS):
        return None
    (action, names), moved = instruction, event.object_ids[0]
    if action == Action.TIDY:
        emptied = (key for key in instances(room, names[0]) if not room.contents(room.basin(key)))
        return next(((key,) for key in emptied if room.basin(key) in origin), None)
    if event.deed.action in THROWS or action not in (*_PLACINGS, Action.MOVE_OUT) or names[0] != event.deed.args[0]:
        return None
    holds = {
        Action.MOVE: lambda key: room.basin(key) == room.parent(moved),
        Action.MOVE_OUT: lambda key: room.basin(key) in origin and room.basin(key) not in room.ancestors(moved),
        Action.PUT_NEAR: lambda key: is_near(room, moved, key),
    }[Action(action)]
    return next(((moved, key) for key in instances(room, names[1]) if key != moved and holds(key)), None)


def is_instruction(instruction: Deed, event: Event, room: Room) -> bool:
    """A knob may be named for its burner, and a throw that does more than was asked will do."""
    action, names = event.deed
    wanted = tuple(name.removesuffix("basin") for name in instruction.args)
    if instruction.action in _LESSER_THROWS.get(Action(action), ()):
        return wanted == names[: len(wanted)]
    by_switch = tuple(name_of(room[room.switch(key)]) for key in event.object_ids)
    return instruction.action == action and (wanted == names or (action in CHANGES and wanted == by_switch))


def is_towards(instruction: Deed, event: Event, room: Room, origin: Collection[str]) -> bool:
    """Whether the event starts on the instruction: it fetches its object, or opens what might hide that."""
    action, subjects = event.deed.action, [key for name in instruction.args[:1] for key in instances(room, name)]
    if action == Action.OPEN:
        return room[event.object_ids[0]]["objectType"] in ENCLOSURES and (
            any(room[key]["pickupable"] for key in subjects)
            or (instruction.action in (Action.TIDY, Action.FIND) and event.object_ids[0] in subjects)
        )
    if action == Action.PICK_UP and instruction.action == Action.TIDY:
        return any(room.basin(key) in origin for key in subjects)
    fetches = action == Action.PICK_UP and instruction.action in CARRYINGS
    misses = action in THROWS and instruction.action in THROWS
    return (fetches or misses) and event.object_ids[0] in subjects


def sought(instruction: Deed, room: Room) -> list[str]:
    """The things to go to next for the instruction, the nearest first."""
    action, names = instruction.action, object_names(instruction)
    if not names:
        return []
    things = instances(room, names[0])
    if action in CARRYINGS and room.held_id in things:
        things = instances(room, names[1]) if names[1:] and action != Action.MOVE_OUT else [room.held_id]
        things = [key for key in things if action != Action.THROW_TO_BREAK or not room[key]["isBroken"]]
    elif action == Action.MOVE_OUT:
        places = set(map(room.basin, instances(room, names[1])))
        things = [key for key in things if places.intersection(room.ancestors(key))]
    elif action == Action.TIDY:
        things = [key for place in things for key in room.contents(room.basin(place))]
    elif action in CHANGES:
        able = [key for key in things if is_able(room, Action(action), key)]
        things = [key for key in able if not is_done(room, Action(action), key)] or able
    return sorted(things, key=room.distance)


def _as_named(room: Room, name: str, object_id: str) -> str:
    """The sink that the instruction names for the basin that was clicked, and the knob for its burner."""
    named = instances(room, name)
    if object_id in named or room.switch(object_id) in named:
        return object_id if object_id in named else room.switch(object_id)
    return room.nearest(named, object_id) if named else object_id  # an egg that was thrown is now its pieces
