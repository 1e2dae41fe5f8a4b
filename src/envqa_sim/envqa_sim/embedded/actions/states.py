"""Changing the state of an object."""

from envqa.ithor.room_state import LIQUIDS
from envqa_sim.embedded.actions.registry import action
from envqa_sim.embedded.damage import PIECES, cut, shatter
from envqa_sim.embedded.geometry import Thing
from envqa_sim.embedded.interiors import slid
from envqa_sim.embedded.world import RefusedError, World


@action("OpenObject")
def open_object(world: World, *, object_id: str, openness: float = 1.0, force_action: bool = False) -> None:
    """As in Unity, opening what is open succeeds: the action sets how far."""
    thing = _able(world, object_id, force_action, "openable", "opened or closed")
    if not 0 <= openness <= 1:
        raise RefusedError(f"openness should be between 0 and 1, not {openness:g}")
    if openness and thing["objectType"] == "Microwave" and thing["isToggled"]:
        raise RefusedError(f"{object_id} is running; turn it off first")
    if thing["objectType"] == "Drawer":
        world.move(slid(thing, openness))
    world.change(object_id, isOpen=openness > 0, openness=float(openness))


@action("CloseObject")
def close_object(world: World, *, object_id: str, force_action: bool = False) -> None:
    open_object(world, object_id=object_id, openness=0.0, force_action=force_action)


@action("ToggleObjectOn")
def turn_on(world: World, *, object_id: str, force_action: bool = False) -> None:
    thing = _able(world, object_id, force_action, "toggleable", "turned on or off")
    _refuse_if(thing["isToggled"], thing, "is already on")
    _refuse_if(thing["isBroken"], thing, "is broken")
    _refuse_if(thing["objectType"] == "Microwave" and thing["isOpen"], thing, "is open; close it first")
    _switch(world, thing, True)


@action("ToggleObjectOff")
def turn_off(world: World, *, object_id: str, force_action: bool = False) -> None:
    thing = _able(world, object_id, force_action, "toggleable", "turned on or off")
    _refuse_if(not thing["isToggled"], thing, "is already off")
    _switch(world, thing, False)


@action("SliceObject")
def slice_object(world: World, *, object_id: str, force_action: bool = False) -> None:
    thing = _able(world, object_id, force_action, "sliceable", "sliced")
    _refuse_if(thing["objectType"] not in PIECES, thing, "cannot be sliced")
    _refuse_if(thing["isSliced"], thing, "is already sliced")
    _refuse_if(object_id == world.held, thing, "is in the agent's hand; put it down first")
    cut(world, object_id)


@action("BreakObject")
def break_object(world: World, *, object_id: str, force_action: bool = False) -> None:
    thing = _able(world, object_id, force_action, "breakable", "broken")
    _refuse_if(thing["isBroken"] or thing["isSliced"], thing, "is already broken")
    shatter(world, object_id)


@action("FillObjectWithLiquid")
def fill(world: World, *, object_id: str, fill_liquid: str, force_action: bool = False) -> None:
    thing = _able(world, object_id, force_action, "canFillWithLiquid", "filled or emptied")
    if fill_liquid.lower() not in LIQUIDS:
        raise RefusedError(f"the liquid should be one of {', '.join(LIQUIDS)}, not {fill_liquid!r:.40}")
    _refuse_if(thing["isFilledWithLiquid"], thing, "is already full")
    world.change(object_id, isFilledWithLiquid=True, fillLiquid=fill_liquid.lower())


@action("EmptyLiquidFromObject")
def empty(world: World, *, object_id: str, force_action: bool = False) -> None:
    thing = _able(world, object_id, force_action, "canFillWithLiquid", "filled or emptied")
    _refuse_if(not thing["isFilledWithLiquid"], thing, "is already empty")
    world.change(object_id, isFilledWithLiquid=False, fillLiquid=None)


def _add_flag_action(name: str, ability: str, verb: str, flag: str, value: bool, state: str) -> None:
    @action(name)
    def set_flag(world: World, *, object_id: str, force_action: bool = False) -> None:
        thing = _able(world, object_id, force_action, ability, verb)
        _refuse_if(thing[flag] == value, thing, f"is already {state}")
        world.change(object_id, **{flag: value})


_add_flag_action("CleanObject", "dirtyable", "cleaned", "isDirty", False, "clean")
_add_flag_action("DirtyObject", "dirtyable", "made dirty", "isDirty", True, "dirty")
_add_flag_action("UseUpObject", "canBeUsedUp", "used up", "isUsedUp", True, "used up")
_add_flag_action("CookObject", "cookable", "cooked", "isCooked", True, "cooked")


def _able(world: World, object_id: str, force: bool, ability: str, verb: str) -> Thing:
    thing = world.target(object_id, force)
    _refuse_if(not thing[ability], thing, f"cannot be {verb}")
    return thing


def _refuse_if(condition: bool, thing: Thing, reason: str) -> None:
    if condition:
        raise RefusedError(f"{thing['objectId']} {reason}")


def _switch(world: World, thing: Thing, on: bool) -> None:
    for object_id in (thing["objectId"], *(thing["controlledObjects"] or ())):
        if object_id in world.things:
            world.change(object_id, isToggled=on)
