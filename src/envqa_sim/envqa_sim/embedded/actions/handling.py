"""Picking things up, putting them down, throwing and pushing."""

from typing import Any

import numpy as np

from envqa_sim.embedded import physics
from envqa_sim.embedded.actions.registry import action, vector
from envqa_sim.embedded.geometry import Bounds, Thing, ahead
from envqa_sim.embedded.interiors import spaces
from envqa_sim.embedded.placement import obstacles, overlap_shares, placed
from envqa_sim.embedded.things import is_loose, is_shut, stood_at, turned
from envqa_sim.embedded.world import RefusedError, World

# Receptacles that take nothing else, unless forced.
_MADE_FOR = {
    "CoffeeMachine": ("Mug",),
    "HandTowelHolder": ("HandTowel",),
    "StoveBurner": ("Kettle", "Pan", "Pot"),
    "Toaster": ("BreadSliced",),
    "ToiletPaperHanger": ("ToiletPaper",),
    "TowelHolder": ("Towel",),
}


@action("PickupObject")
def pick_up(world: World, *, object_id: str, force_action: bool = False, manual_interact: bool = False) -> None:
    thing = world.target(object_id, force_action)
    if not thing["pickupable"]:
        raise RefusedError(f"{object_id} cannot be picked up")
    if thing["isSliced"]:
        raise RefusedError(f"{object_id} has been sliced; pick up one of its pieces")
    check_hand_is_empty(world)
    physics.stop(world, object_id)
    world.set_parent(object_id, None)
    world.held = object_id
    world.change(object_id, isPickedUp=True)
    world.hold_up(turned(thing, world.agent.yaw + (180 if thing["openable"] or thing["toggleable"] else 0)))


def check_hand_is_empty(world: World) -> None:
    if world.held:
        raise RefusedError(f"the agent is already holding {world.held}")


@action("PutObject")
def put(
    world: World, *, object_id: str, force_action: bool = False, place_stationary: bool = True, random_seed: int = 0
) -> None:
    """`object_id` is the receptacle."""
    thing, receptacle = world.held_thing(), world.target(object_id, force_action)
    if not receptacle["receptacle"]:
        raise RefusedError(f"{object_id} is not a receptacle")
    if object_id in world.in_hand():
        raise RefusedError(f"{object_id} is in the agent's hand")
    if is_shut(receptacle):
        raise RefusedError(f"{object_id} is closed; open it first")
    allowed = _MADE_FOR.get(receptacle["objectType"])
    if allowed and thing["objectType"] not in allowed and not force_action:
        raise RefusedError(f"{object_id} takes only {' or '.join(allowed)}, not {thing['objectType']}")
    at_rest, fits = placed(world, thing, receptacle)
    if not fits and not force_action:
        raise RefusedError(f"there is no room for {thing['objectId']} in or on {object_id}")
    _set_down(world, at_rest, object_id)


def _set_down(world: World, thing: Thing, receptacle_id: str) -> None:
    if world.held == thing["objectId"]:
        world.release()
    physics.stop(world, thing["objectId"])
    world.move(thing)
    world.set_parent(thing["objectId"], receptacle_id)


@action("PlaceObjectAtPoint")
def place_at_point(world: World, *, object_id: str, position: Any) -> dict[str, float]:
    """On the surface just below `position`, wherever the object was."""
    thing, (x, y, z) = world.target(object_id, force=True), vector(position, "position")
    if not is_loose(thing) or thing["isSliced"]:
        raise RefusedError(f"{object_id} cannot be moved")
    own = {object_id, *world.contents(object_id), *world.in_hand()}
    others = [other for i, other in world.things.items() if i not in own]
    surfaces = [
        (abs(y - space.y0), space.area, space, other["objectId"])
        for other in others
        if other["receptacle"] and world.bounds(other["objectId"]).covers(x, z)
        for space in spaces(other)
        if space.covers(x, z, 0.01) and -0.02 <= y - space.y0 <= 0.3
    ]
    if not surfaces:
        raise RefusedError(f"there is no surface under ({x:.2f}, {y:.2f}, {z:.2f})")
    *_, space, receptacle_id = min(surfaces)
    at_rest = stood_at(turned(thing, round(thing["rotation"]["y"] / 90) * 90), (x, space.y0, z))
    size, in_the_way = Bounds.of(at_rest).size, obstacles(world.things[receptacle_id], others)
    if size[1] > space.size[1] + 0.02 or overlap_shares(np.array([(x, space.y0, z)]), size, in_the_way)[0] > 0:
        raise RefusedError(f"there is no room for {object_id} at ({x:.2f}, {y:.2f}, {z:.2f})")
    _set_down(world, at_rest, receptacle_id)
    return dict(at_rest["position"])


@action("DropHandObject")
def drop(world: World, *, force_action: bool = False) -> None:
    object_id = world.release()
    physics.start(world, object_id, physics.fall(world, object_id))


@action("ThrowObject")
def throw(world: World, *, move_magnitude: float = 0.0, force_action: bool = False) -> None:
    object_id = world.release()
    world.struck = []
    motion = physics.flight(world, object_id, move_magnitude) if move_magnitude > 0 else physics.fall(world, object_id)
    physics.start(world, object_id, motion)


@action("DirectionalPush")
def push_towards(
    world: World, *, object_id: str, move_magnitude: float, push_angle: float, force_action: bool = False
) -> None:
    """`push_angle` is clockwise from the agent's heading."""
    thing = world.target(object_id, force_action)
    if not is_loose(thing) or thing["isSliced"]:
        raise RefusedError(f"{object_id} is neither pickupable nor moveable")
    if object_id in world.in_hand():
        raise RefusedError(f"{object_id} is in the agent's hand; throw it instead")
    x, z = ahead(world.agent.yaw + push_angle)
    if object_id not in world.motions:
        physics.start(world, object_id, physics.slide(world, object_id, np.array((x, 0.0, z)), move_magnitude))


@action("PushObject")
def push(world: World, *, object_id: str, move_magnitude: float = 0.0, force_action: bool = False) -> None:
    push_towards(world, object_id=object_id, move_magnitude=move_magnitude, push_angle=0, force_action=force_action)


@action("PausePhysicsAutoSim", takes_time=False)
def pause_physics(world: World) -> None:
    world.physics_paused = True


@action("UnpausePhysicsAutoSim", takes_time=False)
def unpause_physics(world: World) -> None:
    world.physics_paused = False


@action("AdvancePhysicsStep", takes_time=False)
def advance_physics(world: World, *, time_step: float = 0.02) -> None:
    if not world.physics_paused:
        raise RefusedError("physics must be paused first, with PausePhysicsAutoSim")
    if not 0 < time_step <= 0.05:
        raise RefusedError(f"timeStep should be above 0 and at most 0.05, not {time_step:g}")
    physics.advance(world, max(1, round(time_step / physics.TICK)))
    world.time += time_step
