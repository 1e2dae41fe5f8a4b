"""The vocabulary that shapes are written in.

A sketch fills an object's bounding box. Coordinates are fractions of that box: x across, y up, and z from the back to
the front. An extent is either a pair (from, to), or one number for a centred width.
"""

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import TypeVar

import numpy as np

from envqa_sim.embedded.geometry import Point
from envqa_sim.embedded.render import parts
from envqa_sim.embedded.render.appearance import Appearance
from envqa_sim.embedded.render.blocks import Block, Span, carve
from envqa_sim.embedded.render.meshes import MESH_INDEX, Floats
from envqa_sim.embedded.render.paints import LIQUIDS, RGB, Paint
from envqa_sim.embedded.render.parts import Role
from envqa_sim.interface import Metadata

Extent = float | Span
T = TypeVar("T")

_ACCENTS = tuple(RGB[name] for name in ("blue", "green", "red", "yellow", "orange", "purple", "white", "black"))
# Where the mesh's own x, y and z axes go, for each direction that its top may point in.
_POSTURES = {
    "y": (1, 0, 0, 0, 1, 0, 0, 0, 1),
    "-y": (-1, 0, 0, 0, -1, 0, 0, 0, 1),
    "z": (1, 0, 0, 0, 0, -1, 0, 1, 0),
    "-z": (1, 0, 0, 0, 0, 1, 0, -1, 0),
    "x": (0, 1, 0, -1, 0, 0, 0, 0, 1),
    "y, sideways": (0, 0, 1, 0, 1, 0, -1, 0, 0),
    "y, backwards": (-1, 0, 0, 0, 1, 0, 0, 0, -1),
    "y, leftwards": (0, 0, -1, 0, 1, 0, 1, 0, 0),
}


def at(centre: float, width: float) -> Span:
    return centre - width / 2, centre + width / 2


def spread(count: int, first: float = 0.0, last: float = 1.0) -> list[float]:
    """The middles of `count` equal stretches."""
    return [first + (last - first) * (index + 0.5) / count for index in range(count)]


def around(count: int, radius: float, phase: float = 0.0) -> list[tuple[float, float]]:
    angles = (phase + math.tau * index / count for index in range(count))
    return [(0.5 + radius * math.cos(angle), 0.5 + radius * math.sin(angle)) for angle in angles]


def _span(extent: Extent) -> Span:
    return extent if isinstance(extent, tuple) else (0.5 - extent / 2, 0.5 + extent / 2)


class Sketch:
    def __init__(self, state: Metadata, look: Appearance, size: Point) -> None:
        self.state = state
        self.size = self.width, self.height, self.depth = size  # metres
        self.paint, self.material = look.paint, look.material
        self.variant = look.variant
        self.chance = random.Random(look.seed)
        self.accent = Paint(*self.chance.choice(_ACCENTS))
        self.pivot: Point = (0.5, 0.0, 0.5)  # where the metadata's `position` is
        self.floor = 0.0  # the room's, as a y of this sketch
        self.inwards: Point = (0.0, 0.0, 1.0)  # metres to the middle of the room
        self.upright = True
        self.joinery = look.paint  # that of the room's cabinets
        self.levels: Sequence[float] = ()  # the y of each surface that things stand on, from the lowest
        self.hollows: Sequence[Block] = ()  # space that is taken by drawers, basins and the like
        self._role = Role.OWN
        self._rows: list[Sequence[float]] = []

    @property
    def on(self) -> bool:
        return bool(self.state.get("isToggled"))

    @property
    def openness(self) -> float:
        return float(self.state.get("openness") or self.state.get("isOpen") or 0)

    def pick(self, *choices: T) -> T:
        """One choice for each variant; the last is for unseen rooms."""
        return choices[self.variant]

    def level(self, default: float) -> float:
        return self.levels[0] if self.levels else default

    def fractions(self, metres: float) -> Point:
        """A length as a fraction of each side, but at most a third."""
        return min(metres / self.width, 1 / 3), min(metres / self.height, 1 / 3), min(metres / self.depth, 1 / 3)

    def put(
        self, mesh: str, x: Extent = 1, y: Extent = 1, z: Extent = 1, paint: Paint | None = None, top: str = "y"
    ) -> None:
        """A mesh that fills the extents, with its top towards `top`."""
        (x0, x1), (y0, y1), (z0, z1) = _span(x), _span(y), _span(z)
        width, height, depth = self.size
        w, h, d = abs(x1 - x0) * width, abs(y1 - y0) * height, abs(z1 - z0) * depth
        if min(w, h, d) < 1e-5:
            return
        if mesh == "box":  # a texture is projected along the mesh's z, so that goes through the broadest faces
            top = "y" if d <= min(w, h) else "-z" if h <= w else "y, sideways"
        m = _POSTURES[top]
        matrix = (m[0] * w, m[1] * w, m[2] * w, m[3] * h, m[4] * h, m[5] * h, m[6] * d, m[7] * d, m[8] * d)
        centre = ((x0 + x1 - 1) / 2 * width, (y0 + y1 - 1) / 2 * height, (z0 + z1 - 1) / 2 * depth)
        self._rows.append((MESH_INDEX[mesh], self._role, *matrix, *centre, *(paint or self.paint)))

    def box(self, x: Extent = 1, y: Extent = 1, z: Extent = 1, paint: Paint | None = None) -> None:
        self.put("box", x, y, z, paint)

    def carved(self, x: Extent = 1, y: Extent = 1, z: Extent = 1, paint: Paint | None = None) -> None:
        """A box, less the hollows."""
        for block in carve((_span(x), _span(y), _span(z)), self.hollows):
            self.box(*block, paint)

    def line(
        self, *points: Point, thick: float, paint: Paint | None = None, mesh: str = "rod", wide: float | None = None
    ) -> None:
        """A mesh from each point to the next, `thick` metres through, and as `wide` unless told."""
        for start, end in pairwise([self._metres(point) for point in points]):
            dx, dy, dz = (b - a for a, b in zip(start, end, strict=True))
            length, level = math.hypot(dx, dy, dz), math.hypot(dx, dz)
            if length < 1e-5:
                continue
            sx, sz = (dz / level, -dx / level) if level > 1e-6 else (1.0, 0.0)
            w, t = wide or thick, thick / length
            matrix = (sx * w, dx, -sz * dy * t, 0, dy, (sz * dx - sx * dz) * t, sz * w, dz, sx * dy * t)
            centre = ((a + b) / 2 for a, b in zip(start, end, strict=True))
            self._rows.append((MESH_INDEX[mesh], self._role, *matrix, *centre, *(paint or self.paint)))

    def legs(self, top: float, metres: float, inset: float = 0.04, splay: float = 0, mesh: str = "box") -> None:
        """Four of them, whose tops lean inwards by `splay`."""
        x, _, z = self.fractions(metres / 2)
        for across, along in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
            foot, head = (
                (0.5 + across * (0.5 - x - gap), y, 0.5 + along * (0.5 - z - gap))
                for y, gap in ((0.0, inset), (top, inset + splay))
            )
            self.line(foot, head, thick=metres, mesh=mesh)

    def liquid(self, x: Extent, y: float, z: Extent) -> None:
        """The surface of what the object is filled with, if it is."""
        if self.state.get("isFilledWithLiquid"):
            self.put("disc", x, at(y, 0.02), z, self.liquid_paint)

    @property
    def liquid_paint(self) -> Paint:
        return LIQUIDS.get(self.state.get("fillLiquid") or "water", LIQUIDS["water"])

    @contextmanager
    def turned(self, hinge: Point, x: float = 0, y: float = 0, z: float = 0) -> Iterator[None]:
        """Swings whatever is drawn within about the hinge, by Euler angles in degrees."""
        first = len(self._rows)
        yield
        if (x or y or z) and len(self._rows) > first:
            turn, centre = parts.rotation(x, y, z), np.array(self._metres(hinge))
            self._rows[first:] = parts.moved(np.array(self._rows[first:]), turn, centre - turn @ centre).tolist()

    @contextmanager
    def drawing(self, role: Role) -> Iterator[None]:
        before, self._role = self._role, role
        yield
        self._role = before

    @contextmanager
    def painted(self, paint: Paint) -> Iterator[None]:
        before, self.paint = self.paint, paint
        yield
        self.paint = before

    def finished(self) -> Floats:
        """The parts, in metres from the middle of the box."""
        return np.array(self._rows, dtype=float).reshape(-1, parts.COLUMNS)

    def _metres(self, point: Point) -> Point:
        return (point[0] - 0.5) * self.width, (point[1] - 0.5) * self.height, (point[2] - 0.5) * self.depth
