"""Choosing how and where an object stands in or on a receptacle."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from envqa_sim.embedded.catalogue import WALL_HUNG
from envqa_sim.embedded.geometry import Array, Bounds, Point, Thing, ahead, stacked
from envqa_sim.embedded.interiors import FRONT_OPENING, HANGERS, TOP_OPENING, VESSELS, facing, screens, spaces
from envqa_sim.embedded.sight import clear_lines, occluders
from envqa_sim.embedded.things import local_bounds, stood_at, turned
from envqa_sim.embedded.world import World
from envqa_sim.interface import REACH

_LIE_FLAT = ("Sliced", "Towel", "BaseballBat", "TennisRacket")  # endings of type names
_ONE_SEAT = VESSELS | {"CoffeeMachine", "StoveBurner", "Toaster"}  # things may overhang these
_NEAREST_FIRST = frozenset({"Fridge", "Microwave", "SinkBasin"})  # as Unity does, to judge by ALFRED's boxes
_KEPT_CLEAR = frozenset({"Sink", "SinkBasin", "BathtubBasin", "StoveBurner"})  # though they lie flush with a counter
_NOT_IN_THE_WAY = WALL_HUNG | {"Floor", "ShowerCurtain", "ShowerDoor", "ShowerGlass", "ShowerHead"}
_SHORTLIST = 160  # spots whose line of sight is tested
_SPACING = 0.04
_MOST_ACROSS = 28  # candidates along one side of a surface


def placed(world: World, thing: Thing, receptacle: Thing) -> tuple[Thing, bool]:
    """The object at the best spot for the agent to see it, and whether it fits there without touching anything."""
    if receptacle["objectType"] in HANGERS:
        return hung(thing, receptacle), not receptacle["receptacleObjectIds"]
    if receptacle["objectType"] == "Floor":
        receptacle = floor_patch(receptacle, world.room.walls, world.agent.position[::2], REACH)
    ignored = {thing["objectId"], *world.contents(thing["objectId"]), *world.holders(receptacle["objectId"])}
    others = [other for i, other in world.things.items() if i not in ignored]
    in_the_way = obstacles(receptacle, others)
    neighbours = (world.bounds(i) for i in receptacle["receptacleObjectIds"] if i not in ignored)
    hiding = np.vstack(
        [occluders(world, receptacle["objectId"], ignored), stacked([*screens(receptacle), *neighbours])]
    )
    choices = []
    for preference, attitude in enumerate(_attitudes(thing, receptacle, world.agent.yaw)):
        size = Bounds.of(attitude).size
        bases, crowding = spots(receptacle, size, in_the_way)
        costs = 100 * (crowding > 0) + 200 * crowding + _viewing_costs(world, receptacle, bases, size)
        shortlist = np.argsort(costs, kind="stable")[:_SHORTLIST]
        bases, crowding, costs = bases[shortlist], crowding[shortlist], costs[shortlist]
        if receptacle["objectType"] not in _ONE_SEAT:
            costs += 6 * ~clear_lines(world.agent.eye, _middles(bases, size), hiding)
        best = int(costs.argmin())
        choices.append((costs[best] + preference, preference, stood_at(attitude, bases[best]), not crowding[best]))
        if costs[best] < 3:
            break
    return min(choices)[2:]


def floor_patch(floor: Thing, walls: Bounds, middle: Sequence[float], radius: float) -> Thing:
    """The floor cut down to a square that lies inside the walls, as near to `middle` (x, z) as it can."""
    low, high = walls[:3:2], walls[3::2]
    centre = np.clip(middle, low, high)
    return {
        **floor,
        "slabs": [[*np.maximum(centre - radius, low).tolist(), *np.minimum(centre + radius, high).tolist()]],
    }


def hung(thing: Thing, hanger: Thing) -> Thing:
    is_roll = thing["objectType"] == "ToiletPaper"
    size = local_bounds(thing).size
    upright = turned(thing, facing(hanger), 0 if is_roll else int(np.argmax(size)))
    box, (x, z) = Bounds.of(hanger), ahead(facing(hanger))
    if (Bounds.of(upright).size[0] < Bounds.of(upright).size[2]) != (box.size[0] < box.size[2]) and not is_roll:
        upright = turned(upright, facing(hanger) + 90)
    height = Bounds.of(upright).size[1]
    bottom = box.centre[1] - height / 2 if is_roll else box.y0 + 0.04 - height
    return stood_at(upright, (box.centre[0] + 0.02 * x, bottom, box.centre[2] + 0.02 * z))


def obstacles(receptacle: Thing, things: Iterable[Thing]) -> Array:
    """The boxes that something in or on the receptacle must keep out of."""
    own, boxes = Bounds.of(receptacle), []
    is_enclosed = receptacle["openable"] or receptacle["objectType"] in TOP_OPENING | _ONE_SEAT | {"Shelf"}
    for thing in things:
        kind = thing["objectType"]
        if thing["objectId"] == receptacle["objectId"] or kind in _NOT_IN_THE_WAY or thing["isSliced"]:
            continue
        box = Bounds.of(thing)
        if is_enclosed and receptacle["objectType"] != "Toilet":
            may_be_next_to_it = receptacle["objectType"] == "StoveBurner" and thing["pickupable"]
            if may_be_next_to_it or receptacle["objectId"] in (thing["parentReceptacles"] or ()):
                boxes.append(box)
        elif kind in _KEPT_CLEAR:
            boxes.append(box._replace(y1=box.y1 + 0.15))
        elif kind == "CounterTop" and receptacle["objectType"] == "Floor":
            boxes.append(box._replace(y0=own.y1))
        elif kind not in ("CounterTop", "Shelf"):
            boxes.append(box)
    return stacked(boxes)


def spots(receptacle: Thing, size: Point, in_the_way: Array) -> tuple[Array, Array]:
    """Places for the middle of an object's underside, and for each the share of the object that would not fit."""
    may_overhang = receptacle["objectType"] in _ONE_SEAT
    all_bases, all_crowding = [], []
    for space in spaces(receptacle):
        xs, zs = _across(space.x0, space.x1, size[0]), _across(space.z0, space.z1, size[2])
        bases = np.stack(np.meshgrid(xs, [space.y0], zs), axis=-1).reshape(-1, 3)
        near = in_the_way[((in_the_way[:, :3] < space[3:]) & (in_the_way[:, 3:] > space[:3])).all(axis=1)]
        excess = 0.0 if may_overhang else float(np.maximum(np.subtract(size, space.size) - 0.02, 0).sum()) / max(size)
        all_bases.append(bases)
        all_crowding.append(overlap_shares(bases, size, near) + excess)
    return np.vstack(all_bases), np.concatenate(all_crowding)


def overlap_shares(bases: Array, size: Point, boxes: Array) -> Array:
    """For an object of `size` at each base: the share of its footprint that other boxes take."""
    low = (bases - (size[0] / 2, -0.004, size[2] / 2))[:, None]
    high = (bases + np.array((size[0] / 2, max(size[1], 0.01), size[2] / 2)))[:, None]
    common = np.maximum(np.minimum(high, boxes[:, 3:]) - np.maximum(low, boxes[:, :3]), 0.0)
    areas = common[..., 0] * common[..., 2] * (common[..., 1] > 0)
    return np.asarray(areas.sum(axis=1) / max(size[0] * size[2], 1e-6))


def _across(low: float, high: float, width: float) -> Array:
    slack = high - low - width
    if slack <= 0:
        return np.array([(low + high) / 2])
    count = min(int(slack / _SPACING), _MOST_ACROSS) // 2 * 2 + 3  # odd, so that the middle is among them
    return np.linspace(low + width / 2, high - width / 2, count)


def _attitudes(thing: Thing, receptacle: Thing, agent_yaw: float) -> Iterator[Thing]:
    """Ways to hold it as it is set down, the most natural first."""
    size, kind = local_bounds(thing).size, receptacle["objectType"]
    yaw = facing(receptacle) if kind in FRONT_OPENING else round(agent_yaw / 90) * 90 + 180.0
    axis = None
    is_long = max(size) > 2.5 * sorted(size)[1]
    if kind in ("Cup", "Mug") and is_long:
        axis = int(np.argmax(size))
    elif kind in ("Toaster", "Microwave", "Fridge") and thing["objectType"].endswith("Sliced"):
        axis = 1
    elif thing["objectType"].endswith(_LIE_FLAT) or (is_long and max(size) < 0.4 and min(size) < 0.03):
        axis = int(np.argmin(size))
    yield turned(thing, yaw, axis)
    yield turned(thing, yaw + 90, axis)
    if receptacle["openable"] and not thing["receptacle"]:  # a bottle goes into a drawer on its side
        yield from (turned(thing, yaw + turn, int(np.argmin(size))) for turn in (0, 90))


def _viewing_costs(world: World, receptacle: Thing, bases: Array, size: Point) -> Array:
    """Under 3 for a spot that is in the frame and within reach. A receptacle for one thing takes it in the middle."""
    if receptacle["objectType"] in _ONE_SEAT:
        return np.asarray(np.linalg.norm((bases - bases.mean(axis=0))[:, ::2], axis=1))
    off_centre = np.minimum(world.agent.off_centre(_middles(bases, size)), 6.0)
    distances = np.linalg.norm((bases - world.agent.eye)[:, ::2], axis=1)
    taste = 0.7 * (off_centre + distances)
    if receptacle["objectType"] in _NEAREST_FIRST:
        taste = np.linalg.norm(bases - world.agent.position, axis=1)
    return np.asarray(taste + 8 * (off_centre > 0.9) + 8 * (distances > REACH - 0.05))


def _middles(bases: Array, size: Point) -> Array:
    return np.asarray(bases + np.array((0.0, 0.6 * size[1] + 0.005, 0.0)))
