"""A floor plan being furnished: who stands where, and what floor must stay free."""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np

from envqa_sim.embedded.catalogue import CATALOGUE
from envqa_sim.embedded.geometry import HEADINGS, Bounds, Point, Thing, ahead
from envqa_sim.embedded.things import new_thing

_TRIES = 60


class CrowdedError(Exception):
    """Something that the room needs does not fit, so the plan is begun again."""


@dataclass(frozen=True, slots=True)
class Anchor:
    """A place on the floor and a heading: the middle of the back of a piece of furniture."""

    x: float
    z: float
    yaw: float

    def moved(self, right: float = 0.0, forward: float = 0.0, turn: float = 0.0) -> "Anchor":
        dx, dz = ahead(self.yaw)
        return Anchor(self.x + right * dz + forward * dx, self.z - right * dx + forward * dz, (self.yaw + turn) % 360)

    def box(self, size: Point, bottom: float = 0.0) -> Bounds:
        corners = (self.moved(side * size[0] / 2, forward) for side in (-1, 1) for forward in (0, size[2]))
        flat = Bounds.enclosing(np.array([(corner.x, bottom, corner.z) for corner in corners]))
        return flat._replace(y1=bottom + size[1])


class FloorPlan:
    def __init__(self, chance: random.Random, widths: tuple[float, float], depths: tuple[float, float]) -> None:
        width, depth = round(chance.uniform(*widths), 1), round(chance.uniform(*depths), 1)
        self.chance = chance
        self.walls = Bounds(-width / 2, 0.0, -depth / 2, width / 2, round(chance.uniform(2.5, 2.9), 1), depth / 2)
        self.things: list[Thing] = []
        self._bodies: list[Bounds] = []
        self._aisles: list[Bounds] = []
        self.add("Floor", Anchor(0.0, -depth / 2, 0.0), (width, 0.1, depth), bottom=-0.1)

    def add(self, kind: str, site: Anchor, size: Point | None = None, bottom: float = 0.0, **fields: Any) -> Thing:
        size = size or CATALOGUE[kind].size
        middle = site.moved(forward=size[2] / 2)
        thing = {**new_thing(kind, self.name(kind), (middle.x, bottom, middle.z), site.yaw, size), **fields}
        self.things.append(thing)
        return thing

    def name(self, kind: str) -> str:
        return f"{kind}_{self.chance.getrandbits(32):08x}"

    def size(self, kind: str, spread: float = 0.12) -> Point:
        """Its typical size, varied."""
        overall = self.chance.uniform(1 - spread / 2, 1 + spread / 2)
        x, y, z = (
            side * overall * self.chance.uniform(1 - spread / 2, 1 + spread / 2) for side in CATALOGUE[kind].size
        )
        return x, y, z

    def maybe(self, probability: float) -> bool:
        return self.chance.random() < probability

    def wall(self, yaw: float) -> tuple[Anchor, float]:
        """The middle of the wall that faces `yaw`, and its length."""
        width, _, depth = self.walls.size
        length, across = (depth, width) if yaw % 180 else (width, depth)
        return Anchor(0.0, 0.0, yaw % 360).moved(forward=-across / 2), length

    def claim(self, site: Anchor, size: Point, bottom: float = 0.0, aisle: float = 0.8) -> Anchor | None:
        """Take the space if it is free, and keep `aisle` metres in front of it clear."""
        body = site.box(size, bottom).grown(-0.002, -0.002)
        front = site.moved(forward=size[2]).box((size[0], size[1], aisle), bottom).grown(-0.002, -0.002)
        is_indoors = all(self.walls.contains(corner) for box in (body, front) for corner in (box[:3], box[3:]))
        if not is_indoors or any(map(body.overlaps, self._bodies + self._aisles)):
            return None
        if aisle and any(map(front.overlaps, self._bodies)):
            return None
        self._bodies.append(body)
        self._aisles += [front] * bool(aisle)
        return site

    def by_a_wall(self, size: Point, bottom: float = 0.0, aisle: float = 0.8) -> Anchor | None:
        for _ in range(_TRIES):
            middle, length = self.wall(self.chance.choice(HEADINGS))
            slack = (length - size[0]) / 2
            if site := self.claim(middle.moved(self.chance.uniform(-slack, slack)), size, bottom, aisle):
                return site
        return None

    def in_the_open(self, size: Point, aisle: float) -> Anchor | None:
        """With `aisle` metres free all round."""
        for _ in range(_TRIES):
            x, z = (self.chance.uniform(-side / 2, side / 2) for side in self.walls.size[::2])
            site = Anchor(x, z, self.chance.choice(HEADINGS))
            around = site.box(size).grown(aisle)
            is_free = not any(map(around.overlaps, self._bodies)) and self.claim(site, size, aisle=0)
            if is_free:
                self._aisles.append(around)
                return site
        return None


def needed(site: Anchor | None) -> Anchor:
    if site is None:
        raise CrowdedError
    return site
