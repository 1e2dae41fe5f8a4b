"""Scattering portable objects over a furnished plan."""

import numpy as np

from envqa_sim.embedded.catalogue import OPEN_WHEN_NEW, WALL_HUNG
from envqa_sim.embedded.floor import Floor
from envqa_sim.embedded.generation.plan import CrowdedError, FloorPlan
from envqa_sim.embedded.geometry import Array, Bounds, Point, Thing, ahead, floor_distances, stacked
from envqa_sim.embedded.interiors import FRONT_OPENING, facing
from envqa_sim.embedded.placement import obstacles, spots
from envqa_sim.embedded.things import new_thing, stood_at

_EASY_REACH = 1.05  # metres from where the agent can stand
_HIGHEST_SURFACE = 1.7
_HAS_A_FRONT = frozenset({"AlarmClock", "DeskLamp", "Laptop", "Pillow", "Statue", "TeddyBear"})


def scatter(plan: FloorPlan, wishes: str) -> None:
    """Each line of `wishes` is `Type Type ...: Receptacle Receptacle ...`.

    A type that ends in `?` is left out of half of the rooms, and one that ends in `+` comes twice in half of them.
    A receptacle that is named twice is twice as likely.
    """
    standing = Floor(plan.walls, plan.things).points
    _check_reach(plan, standing)
    for line in wishes.strip().splitlines():
        kinds, places = (part.split() for part in line.split(":"))
        for wish in kinds:
            count = {"?": int(plan.maybe(0.5)), "+": 1 + plan.maybe(0.5)}.get(wish[-1], 1)
            for index in range(count):
                if not _place(plan, wish.rstrip("?+"), places, standing) and index == 0 and wish[-1] != "?":
                    raise CrowdedError


def _check_reach(plan: FloorPlan, standing: Array) -> None:
    for thing in plan.things:
        box = Bounds.of(thing)
        is_near = floor_distances(standing, stacked([box]))[:, 0] < _EASY_REACH
        if thing["objectType"] in FRONT_OPENING | WALL_HUNG | {"Drawer", "Shelf"}:
            offsets = standing - box.centre[::2]
            is_near &= offsets @ ahead(facing(thing)) > np.maximum(0.8 * np.linalg.norm(offsets, axis=1), 0.6)
        if not is_near.any():
            raise CrowdedError


def _place(plan: FloorPlan, kind: str, places: list[str], standing: Array) -> bool:
    size, name = plan.size(kind, 0.2), plan.name(kind)
    for place in plan.chance.sample(places, len(places)):
        receptacles = [thing for thing in plan.things if thing["objectType"] == place]
        for receptacle in plan.chance.sample(receptacles, min(3, len(receptacles))):
            is_square = kind in _HAS_A_FRONT or receptacle["openable"] or place in ("Shelf", "StoveBurner")
            yaw = facing(receptacle) if is_square else plan.chance.uniform(0, 360)
            extent = Bounds.of(new_thing(kind, name, (0.0, 0.0, 0.0), yaw, size)).grown(0.015).size
            bases, crowding = spots(receptacle, extent, obstacles(receptacle, plan.things))
            is_indoors = (np.abs(bases[:, ::2]) + np.divide(extent[::2], 2) <= plan.walls[3::2]).all(axis=1)
            bases = bases[(crowding == 0) & is_indoors & (bases[:, 1] < _HIGHEST_SURFACE)]
            if base := _choose(plan, kind, bases, receptacle, standing):
                thing = stood_at(new_thing(kind, name, base, yaw, size), base)
                opened = {"isOpen": True, "openness": 1.0} if kind in OPEN_WHEN_NEW else {}
                plan.things.append({**thing, **opened, "parentReceptacles": [receptacle["objectId"]]})
                return True
    return False


def _choose(plan: FloorPlan, kind: str, bases: Array, receptacle: Thing, standing: Array) -> Point | None:
    if receptacle["objectType"] == "Floor":  # out of the way, by a wall
        bases = bases[(np.abs(bases[:, ::2]) > np.subtract(plan.walls[3::2], 0.33)).any(axis=1)]
    elif receptacle["objectType"] in FRONT_OPENING | {"Shelf"} and len(bases):  # near the front, where it shows
        forward = bases[:, ::2] @ ahead(facing(receptacle))
        bases = bases[forward > forward.max() - 0.1]
    elif receptacle["objectType"] == "Bed" and kind == "Pillow" and len(bases):
        forward = bases[:, ::2] @ ahead(facing(receptacle))
        bases = bases[forward < forward.min() + 0.15]
    for index in plan.chance.sample(range(len(bases)), min(len(bases), 12)):
        if np.linalg.norm(standing - bases[index, ::2], axis=1).min() < _EASY_REACH:
            x, y, z = bases[index].tolist()
            return x, y, z
    return None
