"""What a click on a thing offers to do with it."""

from collections.abc import Iterator
from typing import NamedTuple

from envqa.ithor.actions import THROWS, Action
from envqa.ithor.names import english
from envqa.ithor.room_state import LIQUIDS
from envqa.records.pddl import Deed
from envqa_sim.interface import REACH
from envqa_sim.room import Room, is_shut, name_of
from envqa_sim.scripts.skills.states import CHANGES, is_able, is_done
from envqa_sim.scripts.skills.throwing import THROWING_RANGE
from envqa_sim.scripts.skills.walking import is_carried

# {0} is what is held.
_LABELS = {
    Action.FIND: "Found it",
    Action.PICK_UP: "Pick up",
    Action.MOVE: "Put the {0} here",
    Action.PUT_NEAR: "Put the {0} near it",
    Action.OPEN: "Open",
    Action.CLOSE: "Close",
    Action.TURN_ON: "Turn on",
    Action.TURN_OFF: "Turn off",
    Action.DIRTY: "Make dirty",
    Action.CLEAN: "Clean",
    Action.FILL: "Fill with {liquid}",
    Action.EMPTY: "Empty",
    Action.SLICE: "Slice",
    Action.BREAK: "Break",
    Action.USE_UP: "Use up",
    Action.PUSH: "Push",
    Action.THROW: "Throw the {0}",
    Action.THROW_TO_HIT: "Throw the {0} at it",
    Action.THROW_TO_BREAK: "Throw the {0} hard at it",
}


class Offer(NamedTuple):
    action: Action
    target: str = ""
    liquid: str = ""


class Event(NamedTuple):
    """A deed, with the instances that it names."""

    deed: Deed
    object_ids: tuple[str, ...] = ()


def offers(room: Room, target: str) -> Iterator[Offer]:
    """However far away it is."""
    thing, held = room[target], room.held_id
    if thing["objectType"] == "Floor":
        yield from (Offer(action, target) for action in (Action.MOVE, Action.THROW) if held)
        yield Offer(Action.FIND, target)
        return
    apart = not is_carried(room, target)
    if thing["pickupable"] and not held:
        yield Offer(Action.PICK_UP, target)
    if held and apart and room[room.basin(target)]["receptacle"] and not is_shut(thing):
        yield Offer(Action.MOVE, target)
    yield from changes(room, target)
    if apart and (thing["pickupable"] or thing["moveable"]):
        yield Offer(Action.PUSH, target)
    if held and apart:
        yield from (Offer(Action.PUT_NEAR, target), Offer(Action.THROW_TO_HIT, target))
        if thing["breakable"] and not thing["isBroken"]:
            yield Offer(Action.THROW_TO_BREAK, target)
    if target == held:
        yield Offer(Action.THROW, target)
    yield Offer(Action.FIND, target)


def changes(room: Room, target: str) -> Iterator[Offer]:
    for action in CHANGES:
        in_the_hand = action is Action.SLICE and target == room.held_id
        if is_able(room, action, target) and not is_done(room, action, target) and not in_the_hand:
            yield from (Offer(action, target, liquid) for liquid in (LIQUIDS if action is Action.FILL else [""]))


def is_in_reach(room: Room, offer: Offer) -> bool:
    return room.distance(offer.target) <= (THROWING_RANGE if offer.action in THROWS else REACH)


def label(room: Room, offer: Offer) -> str:
    held = english(name_of(room[room.held_id])) if room.held_id else ""
    return _LABELS[offer.action].format(held, liquid=offer.liquid)


def intended(room: Room, offer: Offer) -> Event:
    """The step that the offer is, if it goes well. A knob stands for its burner."""
    if offer.action is Action.WAIT:
        return Event(Deed(Action.WAIT))
    if offer.action is Action.THROW:
        object_ids: tuple[str, ...] = (room.held_id,)
    elif offer.action in (Action.MOVE, Action.PUT_NEAR, *THROWS):
        object_ids = (room.held_id, offer.target)
    else:
        burners = [key for key in room.named("stoveburner") if room.switch(key) == offer.target]
        object_ids = (burners[0] if burners and offer.action in CHANGES else offer.target,)
    names = [name_of(room[key]).removesuffix("basin") for key in object_ids]
    return Event(Deed(offer.action, (*names, *filter(None, [offer.liquid]))), object_ids)
