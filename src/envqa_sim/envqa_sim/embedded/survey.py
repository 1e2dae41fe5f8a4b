"""What a real room's metadata leaves out: its walls, the outline of its counters and the way that fixtures face."""

from collections.abc import Sequence
from itertools import combinations
from statistics import median

import numpy as np

from envqa_sim.embedded.catalogue import WALL_HUNG
from envqa_sim.embedded.floor import Floor
from envqa_sim.embedded.geometry import HEADINGS, Array, Bounds, Thing, ahead, floor_distances, point, stacked, xyz
from envqa_sim.embedded.interiors import HANGERS, facing
from envqa_sim.embedded.scene import Scene, furnished_room

_LOWEST_CEILING = 2.5
_COUNTER_DEPTH = 0.64
_DEEPEST_WORKTOP = 0.95  # a deeper box may hold a corner
_DEEPEST_DRAWER = 0.55  # unless it is about as wide
_DEEPEST_ARM = 1.05
_SIDES = (0, 2, 3, 5)  # of a Bounds, by index
_DEEPEST_TABLE = 1.25
_BACKED_BY_A_WALL = frozenset({"Bed", "Dresser", "Fridge", "Toilet", "Television", "ShelvingUnit"})
_OPEN_FLOOR = 1.0  # metres beyond the last object, on a side where nothing shows the wall
_FRONTED = frozenset({"Cabinet", "Drawer", "Shelf", "Fridge"})
_UNEVEN = frozenset(
    {"ArmChair", "Bed", "Desk", "DiningTable", "Dresser", "SideTable", "Sofa", "TVStand", "CoffeeTable"}
)


def surveyed_room(name: str, things: Sequence[Thing]) -> Scene:
    mend = {"CounterTop": _with_outline, "Desk": _with_outline, "BathtubBasin": _within_its_tub}
    things = [mend[kind](thing, things) if (kind := thing["objectType"]) in mend else thing for thing in things]
    walls = _walls(things)
    things = [_with_floor_level(thing, walls) for thing in things]
    free = Floor(walls, things).points
    things = [_with_support_height(_facing_the_room(thing, walls, free), things) for thing in things]
    return furnished_room(name, walls, things)


def _walls(things: Sequence[Thing]) -> Bounds:
    """The floor's box often runs on past the walls, so a side is drawn in to whatever hangs or stands against it."""
    floor = next(Bounds.of(thing) for thing in things if thing["objectType"] == "Floor")
    others = [thing for thing in things if thing["objectType"] != "Floor"]
    standing = [Bounds.of(thing).y0 for thing in others if thing["moveable"] or thing["objectType"] == "Fridge"]
    level = floor.y1 if not standing or abs(min(standing) - floor.y1) < 0.15 else min(standing)
    top = max([level + _LOWEST_CEILING, *(min(Bounds.of(thing).y1, level + 4) + 0.05 for thing in others)])
    x0, z0, x1, z1 = (_wall(others, floor, side) for side in _SIDES)
    return Bounds(x0, level, z0, x1, top, z1)


def _wall(things: Sequence[Thing], floor: Bounds, side: int) -> float:
    """`side` indexes a Bounds. Distances are counted outwards, so that one rule serves all four."""
    outwards, axis = (1 if side > 2 else -1), side % 3
    reaches, anchors = [], []
    for thing in things:
        box, kind = Bounds.of(thing), thing["objectType"]
        is_flat_on_it = kind in WALL_HUNG and box.size[axis] < box.size[2 - axis]
        if kind in WALL_HUNG and not is_flat_on_it:
            reaches.append(outwards * box.centre[axis])
            continue
        # A window is set into its wall, and shows only if the wall is no nearer than its inner face.
        reaches.append(outwards * box[(side + 3) % 6] + 0.03 if kind == "Window" else outwards * box[side])
        backs_on_it = kind in _BACKED_BY_A_WALL and ahead(facing(thing))[axis // 2] == -outwards
        runs_along_it = kind in ("CounterTop", "Bathtub", "Sink") and box.size[axis] < box.size[2 - axis]
        if is_flat_on_it or backs_on_it or runs_along_it or kind in HANGERS or kind == "Cabinet":
            anchors.append(reaches[-1])
    edge = outwards * floor[side]
    farthest = max(reaches, default=edge)
    if any(anchor > farthest - 0.3 for anchor in anchors):
        return outwards * min(farthest, edge + 0.3)
    return outwards * min(edge, farthest + _OPEN_FLOOR)


def _with_floor_level(thing: Thing, walls: Bounds) -> Thing:
    """The floor's box can take in a step or a platform."""
    return {**thing, "supportHeight": walls.y0 - Bounds.of(thing).y0} if thing["objectType"] == "Floor" else thing


def _within_its_tub(basin: Thing, things: Sequence[Thing]) -> Thing:
    """A basin's box can run on far past its tub."""
    box = Bounds.of(basin)
    for tub in (Bounds.of(thing) for thing in things if basin["objectId"] == f"{thing['objectId']}|BathtubBasin"):
        if box.area > tub.area and box.overlaps(tub):
            return {**basin, "axisAlignedBoundingBox": _clipped(box, tub.grown(-0.1)).as_metadata()}
    return basin


def _with_outline(counter: Thing, things: Sequence[Thing]) -> Thing:
    """The box of an L or a U takes in the floor between its arms. Keep the arms that have things on or under them."""
    box = Bounds.of(counter)
    depth = min(box.size[::2])
    signs = _signs_of_top(counter, things) if depth > _DEEPEST_WORKTOP else []
    is_built_in = counter["objectType"] == "CounterTop" and sum(sign.y0 < box.y0 - 0.1 for sign in signs) > 2
    if signs and (depth > _DEEPEST_TABLE or is_built_in):
        parts = _arms(box, signs)
    elif counter["objectType"] == "CounterTop":
        parts = [box]
    else:
        return counter
    return {**counter, "slabs": [[part.x0, part.z0, part.x1, part.z1] for part in parts]}


def _arms(box: Bounds, signs: Sequence[Bounds]) -> list[Bounds]:
    def is_beside(sign: Bounds, side: int) -> bool:
        return abs(sign.centre[side % 3] - box[side]) < _DEEPEST_ARM - 0.2

    def cost(sides: Sequence[int]) -> float:
        missed = sum(not any(is_beside(sign, side) for side in sides) for sign in signs)
        return missed + sum(1 + 3 * _bare_length(_arm(box, side, _COUNTER_DEPTH), signs) for side in sides)

    chosen = min((sides for count in (2, 3) for sides in combinations(_SIDES, count)), key=cost)
    parts = []
    for side in chosen:
        own = [sign for sign in signs if [other for other in chosen if is_beside(sign, other)] == [side]]
        depth = max([_COUNTER_DEPTH, *(abs(sign[(side + 3) % 6] - box[side]) for sign in own)])
        parts.append(_arm(box, side, min(depth, _DEEPEST_ARM)))
    for sign in sorted(signs, key=lambda sign: -sign.area):
        if not any(part.covers(*sign.centre[::2]) for part in parts):
            parts.append(_clipped(sign.grown(0.03 if sign.area > 0.1 else 0.12), box))
    return parts


def _arm(box: Bounds, side: int, depth: float) -> Bounds:
    limits = list(box)
    limits[(side + 3) % 6] = box[side] + (-depth if side > 2 else depth)
    return _clipped(Bounds(*limits), box)


def _bare_length(arm: Bounds, signs: Sequence[Bounds]) -> float:
    inset = arm.grown(-_COUNTER_DEPTH / 2)
    middle_line = np.linspace(inset[:3:2], inset[3::2], 12)
    return float((floor_distances(middle_line, stacked(signs)).min(axis=1) > 0.25).mean()) * max(arm.size[::2])


def _signs_of_top(counter: Thing, things: Sequence[Thing]) -> list[Bounds]:
    """The boxes of what stands on it or is built in under it."""
    top = Bounds.of(counter)
    boxes = [(thing, Bounds.of(thing)) for thing in things if thing is not counter]
    smaller = [box for thing, box in boxes if thing["objectType"] == "CounterTop" and box.area < top.area]
    return [
        box
        for thing, box in boxes
        if top.covers(*box.centre[::2])
        and not any(other.covers(*box.centre[::2]) for other in smaller)
        and thing["objectType"] not in WALL_HUNG | {"CounterTop", "StoveKnob", "Chair"}
        and (
            abs(box.y0 - top.y1) < 0.05
            or counter["objectId"] in (thing["parentReceptacles"] or ())
            or (thing["objectType"] in ("Cabinet", "Drawer", "SinkBasin") and box.y1 < top.y1 + 0.05)
        )
    ]


def _clipped(box: Bounds, limit: Bounds) -> Bounds:
    return Bounds(*np.maximum(box[:3], limit[:3]).tolist(), *np.minimum(box[3:], limit[3:]).tolist())


def _facing_the_room(thing: Thing, walls: Bounds, free: Array) -> Thing:
    """Built-in fixtures often have no rotation, whichever way they face."""
    kind, box = thing["objectType"], Bounds.of(thing)
    if kind in WALL_HUNG or kind in HANGERS:
        headings = (90.0, 270.0) if box.size[0] < box.size[2] else (0.0, 180.0)
        yaw = max(
            headings, key=lambda heading: float(np.dot(ahead(heading), np.subtract(walls.centre, box.centre)[::2]))
        )
    elif kind in _FRONTED and len(free):
        yaw = min(HEADINGS, key=lambda heading: _doubt(thing, heading, free))
    else:
        return thing
    return thing if thing["objectOrientedBoundingBox"] else {**thing, "rotation": xyz((0.0, yaw, 0.0))}


def _doubt(thing: Thing, heading: float, free: Array) -> float:
    """How unlikely it is that this side is the front: roughly, metres from it to the free floor."""
    box, (x, z) = Bounds.of(thing), ahead(heading)
    half = abs(x) * box.size[0] / 2 + abs(z) * box.size[2] / 2
    offsets = free - box.centre[::2]
    forward, sideways = offsets @ (x, z) - half, np.abs(offsets @ (z, -x))
    doubt = float(np.where(forward > 0, forward + 3 * np.maximum(sideways - 0.13, 0), 5.0).min())
    if thing["objectType"] == "Cabinet":  # its pivot is the hinge of its door
        pivot = float(np.dot(np.subtract(point(thing["position"]), box.centre)[::2], (x, z)))
        doubt += 1.5 * (abs(half - pivot) > 0.1)
    if thing["objectType"] == "Drawer" and 2 * half > max(_DEEPEST_DRAWER, 1.5 * box.area / max(2 * half, 1e-6)):
        doubt += 1.5
    if facing(thing) == heading:
        doubt -= 1.0 if heading else 0.3
    return doubt


def _with_support_height(thing: Thing, things: Sequence[Thing]) -> Thing:
    """A box takes in headboards, backs and hutches, so the surface is where the room's own objects stand."""
    if thing["objectType"] not in _UNEVEN:
        return thing
    box = Bounds.of(thing)
    shelved = stacked(Bounds.of(other) for other in things if other["objectType"] in ("Drawer", "Shelf", "Cabinet"))
    heights = [
        item.y0 - box.y0
        for item in (Bounds.of(other) for other in things if thing["objectId"] in (other["parentReceptacles"] or ()))
        if 0.3 * box.size[1] < item.y0 - box.y0 < box.size[1] + 0.02
        and not ((shelved[:, :3] < item.centre) & (item.centre < shelved[:, 3:])).all(axis=1).any()
    ]
    return {**thing, "supportHeight": median(sorted(heights)[: len(heights) // 2 + 1])} if heights else thing
