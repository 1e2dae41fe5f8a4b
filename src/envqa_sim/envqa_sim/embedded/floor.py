"""Where the agent can stand."""

import math
from collections.abc import Iterable

import numpy as np

from envqa_sim.embedded.catalogue import WALL_HUNG
from envqa_sim.embedded.geometry import Array, Bounds, Mask, Thing, ahead, floor_distances, point, stacked
from envqa_sim.embedded.interiors import slabs, slid
from envqa_sim.embedded.things import local_bounds
from envqa_sim.interface import GRID

AGENT_RADIUS = 0.17  # Unity's is 0.2, but a box is larger than the furniture in it
AGENT_HEIGHT = 0.901  # of its position above the floor
_WALL_CLEARANCE = 0.24
_HEADROOM = 1.3  # what hangs higher is above a counter, or too shallow to matter
_NO_OBSTACLE = frozenset({"Floor", "Curtains", "DogBed", "ShowerCurtain", "ShowerDoor", "ShowerHead", "Faucet"})

Cell = tuple[int, int]


class Floor:
    """The free floor among the furniture. Portable things, doors and open drawers never block the way."""

    def __init__(self, walls: Bounds, things: Iterable[Thing]) -> None:
        self._walls = walls
        self._square: list[tuple[str, Bounds]] = []
        self._askew: list[Thing] = []
        for thing in things:
            if not _is_obstacle(thing, walls):
                continue
            if thing["objectOrientedBoundingBox"] and _is_level_and_askew(thing):
                self._askew.append(thing)
            else:
                closed = slid(thing, 0.0) if thing["objectType"] == "Drawer" else thing
                self._square += [(thing["objectId"], slab) for slab in slabs(closed)]
        self._boxes = stacked(box for _, box in self._square)
        self.points = self._largest_region()  # n x 2: the (x, z) that can be walked to

    def obstacle_at(self, x: float, z: float) -> str | None:
        """The id of what an agent standing there would touch, or "a wall"."""
        if not self._walls.covers(x, z, -_WALL_CLEARANCE):
            return "a wall"
        ids = [object_id for object_id, _ in self._square] + [thing["objectId"] for thing in self._askew]
        touched = np.flatnonzero(self._touching(np.array([[x, z]]))[0])
        return ids[touched[0]] if touched.size else None

    def _touching(self, places: Array) -> Mask:
        distances = [floor_distances(places, self._boxes)]
        for thing in self._askew:
            (x, _, z), (sine, cosine) = point(thing["position"]), ahead(thing["rotation"]["y"])
            local = (places - (x, z)) @ np.array([[cosine, sine], [-sine, cosine]])
            distances.append(floor_distances(local, stacked([local_bounds(thing)])))
        return np.hstack(distances) < AGENT_RADIUS

    def _largest_region(self) -> Array:
        inner = self._walls.grown(-_WALL_CLEARANCE)
        cells = [(i, k) for i in _lines(inner.x0, inner.x1) for k in _lines(inner.z0, inner.z1)]
        touching = self._touching(np.array(cells).reshape(-1, 2) * GRID)
        free = {cells[index] for index in np.flatnonzero(~touching.any(axis=1))}
        largest: list[Cell] = []
        while free:
            largest = max(largest, _take_region(free), key=len)
        return np.array(sorted(largest), dtype=np.float64).reshape(-1, 2) * GRID


def _is_obstacle(thing: Thing, walls: Bounds) -> bool:
    if thing["pickupable"] or thing["objectType"] in _NO_OBSTACLE:
        return False
    box = Bounds.of(thing)
    if thing["objectType"] in WALL_HUNG:  # it marks an inner wall, unless one box takes in several windows
        return min(box.size[::2]) < 0.3
    return box.y0 < walls.y0 + _HEADROOM


def _lines(low: float, high: float) -> range:
    return range(math.ceil(low / GRID), math.floor(high / GRID) + 1)


def _take_region(free: set[Cell]) -> list[Cell]:
    region = [min(free)]
    free.remove(region[0])
    for i, k in region:
        neighbours = free.intersection(((i + 1, k), (i - 1, k), (i, k + 1), (i, k - 1)))
        free -= neighbours
        region += neighbours
    return region


def _is_level_and_askew(thing: Thing) -> bool:
    about_x, yaw, about_z = point(thing["rotation"])
    return 3 < yaw % 90 < 87 and min(ahead(about_x)[1], ahead(about_z)[1]) > 0.99
