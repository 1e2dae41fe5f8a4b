"""Things in motion: thrown, dropped and pushed. A motion is a generator that moves its object one tick a turn."""

from collections.abc import Iterator

import numpy as np

from envqa_sim.embedded.catalogue import WALL_HUNG
from envqa_sim.embedded.damage import shatter
from envqa_sim.embedded.geometry import Array, Bounds, entry_fractions, stacked
from envqa_sim.embedded.interiors import HANGERS, slabs, spaces, support_levels
from envqa_sim.embedded.placement import floor_patch, obstacles, spots
from envqa_sim.embedded.things import base_of, is_shut, shifted, stood_at
from envqa_sim.embedded.world import World

TICK = 0.01  # seconds
GRAVITY = 9.81
_PUSH_TIME = 0.02  # Unity applies a force for one of its fixed steps
_FRICTION = 3.0  # metres a second lost each second
_BREAKING_SPEED = 2.5
_BREAKING_FALL = 0.6  # metres
_THROWING_SPEEDS = (2.0, 8.0)
_LONGEST_SLIDE = 0.4
_AIRY = frozenset({"Floor", "Curtains", "ShelvingUnit", "Shelf", "Sink", "SinkBasin", "BathtubBasin", "Bathtub"})
_BUILT_IN = frozenset({"Drawer", "Shelf", "Cabinet"})
_SOFT = frozenset({"ArmChair", "Bed", "DogBed", "Ottoman", "Sofa"})


def start(world: World, object_id: str, motion: Iterator[None]) -> None:
    world.motions[object_id] = motion
    world.change(object_id, isMoving=True)


def advance(world: World, ticks: int) -> None:
    for _ in range(ticks):
        for object_id, motion in list(world.motions.items()):
            if next(motion, "over") and world.motions.get(object_id) is motion:
                stop(world, object_id)


def stop(world: World, object_id: str) -> None:
    world.motions.pop(object_id, None)
    world.change(object_id, isMoving=False)


def come_to_rest(world: World) -> None:
    while world.motions:
        advance(world, 1)


def flight(world: World, object_id: str, force: float) -> Iterator[None]:
    """An arc from the hand to the first thing on the camera's axis."""
    ids, boxes = _solids(world, object_id)
    eye, forward, origin = world.agent.eye, world.agent.axes[:, 2], np.array(world.bounds(object_id).centre)
    outside = ~((boxes[:, :3] < eye) & (eye < boxes[:, 3:])).all(axis=1)
    ids, boxes = [ids[index] for index in np.flatnonzero(outside)], boxes[outside]
    reach = 4.0 * float(entry_fractions(eye, eye + 4.0 * forward, boxes).min(initial=1.0))
    if reach < np.linalg.norm(origin - eye) + 0.1:  # the hand is already at it, or past it
        origin = eye + 0.5 * reach * forward
    aim = eye + (reach + 0.02) * forward
    speed = float(np.clip(force * _PUSH_TIME / max(world.things[object_id]["mass"], 1e-3), *_THROWING_SPEEDS))
    duration = max(float(np.linalg.norm(aim - origin)) / speed, TICK)
    velocity = (aim - origin) / duration + (0.0, GRAVITY * duration / 2, 0.0)
    return _fly(world, object_id, origin, velocity, (ids, boxes), is_hard=speed > _BREAKING_SPEED)


def _fly(
    world: World, object_id: str, origin: Array, velocity: Array, solids: tuple[list[str], Array], is_hard: bool
) -> Iterator[None]:
    (ids, boxes), here, elapsed = solids, origin, 0.0
    while True:
        elapsed += TICK
        there = origin + velocity * elapsed - (0.0, GRAVITY * elapsed**2 / 2, 0.0)
        entries = entry_fractions(here, there, boxes)[0]
        entries[entries == 0] = np.inf
        struck = ids[int(entries.argmin())] if np.isfinite(entries).any() else None
        if struck or not world.room.walls.contains(there.tolist()):
            break
        world.move(shifted(world.things[object_id], (there - world.bounds(object_id).centre).tolist()))
        here = there
        yield
    direction = velocity * (1, 0, 1) / max(float(np.linalg.norm(velocity[::2])), 1e-6)
    rebound = here - direction * (0.03 + max(world.bounds(object_id).size) / 2)
    world.move(shifted(world.things[object_id], (rebound - world.bounds(object_id).centre).tolist()))
    if struck in world.things:
        _strike(world, str(struck), direction, is_hard)
        is_hard = is_hard and world.things[str(struck)]["objectType"] not in _SOFT
    yield from fall(world, object_id, breaks=is_hard)


def _strike(world: World, object_id: str, direction: Array, is_hard: bool) -> None:
    world.struck.append(object_id)
    thing = world.things[object_id]
    if is_hard and thing["breakable"] and not thing["isBroken"]:
        shatter(world, object_id)
    elif thing["pickupable"]:
        start(world, object_id, slide(world, object_id, direction, force=35 * thing["mass"]))


def fall(world: World, object_id: str, breaks: bool = False) -> Iterator[None]:
    """Straight down, and then aside to the nearest free spot of the surface that it meets."""
    walls, (x, top, z) = world.room.walls, base_of(world.things[object_id])
    x, top, z = np.clip((x, top, z), walls[:3], walls[3:]).tolist()  # a long object is held through a wall
    world.move(stood_at(world.things[object_id], (x, top, z)))
    receptacle = world.things[_surface_below(world, object_id)]
    ignored = {object_id, *world.contents(object_id), *world.in_hand()}
    in_the_way = obstacles(receptacle, (thing for i, thing in world.things.items() if i not in ignored))
    if receptacle["objectType"] == "Floor":
        receptacle = floor_patch(receptacle, walls, (x, z), 0.8)
    bases, crowding = spots(receptacle, world.bounds(object_id).size, in_the_way)
    rest = bases[(np.linalg.norm(bases - (x, top, z), axis=1) + 2 * (crowding > 0) + crowding).argmin()]
    ticks = max(1, round((2 * max(top - rest[1], 0.0) / GRAVITY) ** 0.5 / TICK))
    for tick in range(1, ticks + 1):
        share = tick / ticks
        world.move(stood_at(world.things[object_id], (x, top, z) + (rest - (x, top, z)) * (share, share**2, share)))
        yield
    world.set_parent(object_id, receptacle["objectId"])
    thing = world.things[object_id]
    breaks = breaks or (top - rest[1] > _BREAKING_FALL and receptacle["objectType"] not in _SOFT)
    if breaks and thing["breakable"] and not thing["isBroken"]:
        shatter(world, object_id)


def slide(world: World, object_id: str, direction: Array, force: float) -> Iterator[None]:
    """Along its surface until friction, a wall or another object stops it. What loses its footing falls."""
    thing, box = world.things[object_id], world.bounds(object_id)
    speed = min(force * _PUSH_TIME / max(thing["mass"], 1e-3), (2 * _FRICTION * _LONGEST_SLIDE) ** 0.5)
    parts = [
        i for i, t in world.things.items() if t["objectType"] in _BUILT_IN and box.contains(world.bounds(i).centre)
    ]
    parts = parts if thing["moveable"] else []
    body = box.grown(-0.005, -min(0.01, box.size[1] / 4))
    barriers = [b for b in map(Bounds._make, _solids(world, object_id)[1].tolist()) if not b.overlaps(body)]
    parent = world.things[thing["parentReceptacles"][0]] if thing["parentReceptacles"] else None
    is_penned = parent is not None and (parent["openable"] or support_levels(parent)[0] < Bounds.of(parent).y1 - 0.03)
    while speed > 0:
        offset = direction * speed * TICK
        body = Bounds.around((body.centre + offset).tolist(), body.size)
        is_supported = parent is None or any(space.covers(*body.centre[::2]) for space in spaces(parent))
        is_indoors = world.room.walls.covers(*body.centre[::2], -min(body.size[::2]) / 2)
        if (
            not is_indoors
            or any(map(body.overlaps, barriers))
            or (not is_supported and (is_penned or thing["moveable"]))
        ):
            return
        for moved in (object_id, *parts):
            world.move(shifted(world.things[moved], offset.tolist()))
        yield
        if not is_supported:
            world.move(shifted(world.things[object_id], (direction * 0.05).tolist()))
            world.set_parent(object_id, None)
            yield from fall(world, object_id)
            return
        speed -= _FRICTION * TICK


def _solids(world: World, moving: str) -> tuple[list[str], Array]:
    """What a moving object can strike. Furniture counts up to its surface, since its box takes in what is on it."""
    ignored = {moving, *world.contents(moving), *world.in_hand()}
    found = []
    for object_id, thing in world.things.items():
        kind = thing["objectType"]
        if object_id in ignored or kind in _AIRY or not world.is_exposed(object_id):
            continue
        if thing["receptacle"] and thing["isOpen"] and not thing["pickupable"]:
            continue
        is_furniture = thing["receptacle"] and thing["moveable"] and not thing["openable"] and thing["mass"] > 8
        for box in slabs(thing):
            margin = 0.02 if kind in WALL_HUNG else 0.0
            found.append((object_id, box._replace(y1=support_levels(thing)[0]) if is_furniture else box.grown(margin)))
    return [object_id for object_id, _ in found], stacked(box for _, box in found)


def _surface_below(world: World, object_id: str) -> str:
    (x, y, z), size = world.bounds(object_id).centre, world.bounds(object_id).size
    landings = [(-np.inf, i) for i, thing in world.things.items() if thing["objectType"] == "Floor"]
    for other_id, other in world.things.items():
        kind = other["objectType"]
        if not other["receptacle"] or other["pickupable"] or is_shut(other) or kind in HANGERS:
            continue
        if kind in ("Floor", "Toaster", "CoffeeMachine"):
            continue
        for space in spaces(other):
            if space.covers(x, z, 0.02) and space.y0 <= y < space.y1 and min(size[::2]) < min(space.size[::2]):
                landings.append((space.y0 + 0.3 * kind.endswith("Basin"), other_id))  # a basin is a hole in its counter
    return max(landings)[1]
