"""PDDL steps with objects by name: what each takes, and how it is carried out."""

from collections.abc import Callable
from functools import partial

from envqa.ithor.actions import Action, action_named, argument_count
from envqa.ithor.names import object_type, record_name
from envqa.ithor.room_state import LIQUIDS
from envqa.records import InputError
from envqa.records.pddl import Deed
from envqa_sim.scripts.bindings import Bindings
from envqa_sim.scripts.cues import Cues, StepFailedError, Targets
from envqa_sim.scripts.robot import Robot
from envqa_sim.scripts.skills import appliances, carrying, placing, states, throwing
from envqa_sim.scripts.skills.walking import approach

WAITING_FRAMES = 4

# The verbs that need no more than the instances that their arguments name.
_ONE_OBJECT: dict[Action, Callable[[Robot, str], Cues]] = {
    Action.FIND: states.find,
    Action.TOGGLE: states.toggle,
    Action.PICK_UP: carrying.pick_up,
    Action.THROW: throwing.throw,
    Action.PUSH: throwing.push,
}
_TWO_OBJECTS: dict[Action, Callable[[Robot, str, str], Cues]] = {
    Action.PUT: carrying.put,
    Action.PUT_NEAR: placing.put_near,
    Action.THROW_TO_HIT: throwing.throw_to_hit,
}


def understand(deed: Deed) -> Deed:
    """The deed as records spell it. Raises InputError for an unknown action, object or liquid."""
    action = action_named(deed.action)
    if action is None:
        raise InputError(f"unknown action {deed.action!r}; the actions are {', '.join(Action)}")
    if action is Action.FILL and len(deed.args) in (1, 2):
        return Deed(action, (_name(deed.args[0]), _liquid(*deed.args[1:])))
    if len(deed.args) != (count := argument_count(action)):
        raise InputError(
            f"{action} takes {('no arguments', 'one argument', 'two arguments')[count]}, not {len(deed.args)}"
        )
    return Deed(action, tuple(map(_name, deed.args)))


def carry_out(robot: Robot, bindings: Bindings, deed: Deed, *, afresh: bool = False) -> Cues:
    """With `afresh`, a state that already holds is first undone, where otherwise the step would fail."""
    action = Action(deed.action)
    if action in _ONE_OBJECT:
        object_id = bindings.choose(robot.room, deed.args[0])
        yield Targets((object_id,))
        yield from _ONE_OBJECT[action](robot, object_id)
    elif action in _TWO_OBJECTS:
        object_id = bindings.choose(robot.room, deed.args[0])
        other_id = bindings.choose_other(robot.room, deed.args[1], object_id)
        yield Targets((object_id, other_id))
        yield from _TWO_OBJECTS[action](robot, object_id, other_id)
    elif action in states.CHANGES and not (action is Action.CLEAN and _can_wash(robot, deed.args[0])):
        yield from _change(robot, bindings, action, *deed.args, afresh=afresh)
    else:
        yield from _OTHER_VERBS[action](robot, bindings, *deed.args)


def _name(word: str) -> str:
    known = object_type(word)
    if known is None:
        raise InputError(f"unknown object {word!r}; objects go by their iTHOR type, such as mug or countertop")
    return record_name(known)


def _liquid(word: str = LIQUIDS[0]) -> str:
    if word.lower() not in LIQUIDS:
        raise InputError(f"unknown liquid {word!r}; the liquids are {', '.join(LIQUIDS)}")
    return word.lower()


def _change(robot: Robot, bindings: Bindings, action: Action, name: str, *liquid: str, afresh: bool) -> Cues:
    room, undo = robot.room, states.CHANGES[action].undo if afresh else None
    object_id = bindings.choose(
        room, name, lambda key: states.is_able(room, action, key) and (undo or not states.is_done(room, action, key))
    )
    yield Targets((object_id,))
    if action is Action.SLICE and object_id == room.held_id:
        yield from carrying.free_hand(robot)
    if undo and states.is_able(room, action, object_id):
        yield from states.ensure(robot, undo, object_id)
    yield from states.change(robot, action, object_id, *liquid)


def _go_to(robot: Robot, bindings: Bindings, name: str) -> Cues:
    object_id = bindings.choose(robot.room, name)
    yield Targets((object_id,))
    yield from approach(robot, robot.room.outermost(object_id), Deed(Action.GOTO, (name,)))


def _move(robot: Robot, bindings: Bindings, name: str, place: str) -> Cues:
    """Where the usual receptacle is full or out of sight, another of its type takes over."""
    object_id = bindings.choose(robot.room, name)
    tried: list[str] = []
    while True:
        receptacle_id = bindings.choose_other(robot.room, place, object_id, lambda key: key not in tried)
        yield Targets((object_id, receptacle_id))
        if object_id in robot.room.ancestors(receptacle_id):
            yield from carrying.take_out(robot, receptacle_id, object_id)
        yield from carrying.fetch(robot, object_id)
        try:
            yield from carrying.put(robot, object_id, receptacle_id)
        except StepFailedError:
            tried.append(receptacle_id)
            others = set(robot.room.named(place)) - {object_id}
            if robot.room.held_id != object_id or len(tried) >= min(len(others), carrying.MAX_PLACES_TRIED):
                raise
        else:
            return


def _move_out(robot: Robot, bindings: Bindings, name: str, place: str) -> Cues:
    room = robot.room
    containers = set(map(room.basin, room.named(place)))
    object_id = bindings.choose(room, name, lambda key: containers.intersection(room.ancestors(key)))
    container_id = bindings.choose_other(
        room, place, object_id, lambda key: room.basin(key) in room.ancestors(object_id)
    )
    yield Targets((object_id, container_id))
    yield from carrying.take_out(robot, object_id, container_id)


def _throw_to_break(robot: Robot, bindings: Bindings, name: str, target: str) -> Cues:
    room = robot.room
    object_id = bindings.choose(room, name)
    target_id = bindings.choose_other(
        room, target, object_id, lambda key: room[key]["breakable"] > room[key]["isBroken"]
    )
    yield Targets((object_id, target_id))
    yield from throwing.throw_to_break(robot, object_id, target_id)


def _tidy(robot: Robot, bindings: Bindings, name: str) -> Cues:
    room = robot.room
    receptacle_id = bindings.choose(room, name, lambda key: room.contents(room.basin(key)))
    yield Targets((receptacle_id,))
    yield from carrying.tidy(robot, receptacle_id)


def _can_wash(robot: Robot, name: str) -> bool:
    """ALFRED washes what it holds in the sink. Env-QA wipes a thing where it lies."""
    return robot.room.held_id in robot.room.named(name) and bool(robot.room.named("sinkbasin"))


def _treat(
    routine: Callable[[Robot, str, str], Cues], appliance: str, robot: Robot, bindings: Bindings, name: str
) -> Cues:
    object_id = bindings.choose(robot.room, name)
    yield Targets((object_id,))
    yield from routine(robot, object_id, bindings.choose(robot.room, appliance))


def _wait(robot: Robot, bindings: Bindings) -> Cues:
    for _ in range(WAITING_FRAMES):
        yield from robot.act("Pass")


_OTHER_VERBS: dict[Action, Callable[..., Cues]] = {
    Action.GOTO: _go_to,
    Action.MOVE: _move,
    Action.MOVE_OUT: _move_out,
    Action.THROW_TO_BREAK: _throw_to_break,
    Action.TIDY: _tidy,
    Action.CLEAN: partial(_treat, appliances.wash, "sinkbasin"),
    Action.HEAT: partial(_treat, appliances.heat, "microwave"),
    Action.COOL: partial(_treat, appliances.cool, "fridge"),
    Action.WAIT: _wait,
}
