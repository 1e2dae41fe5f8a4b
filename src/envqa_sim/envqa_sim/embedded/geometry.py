"""Boxes, rays and rotations in Unity's axes: metres, y up, degrees clockwise from z."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Point = tuple[float, float, float]
Thing = Mapping[str, Any]  # one entry of the metadata's `objects`
HEADINGS = (0.0, 90.0, 180.0, 270.0)


class Bounds(NamedTuple):
    """An axis-aligned box."""

    x0: float
    y0: float
    z0: float
    x1: float
    y1: float
    z1: float

    @classmethod
    def around(cls, centre: Sequence[float], size: Sequence[float]) -> "Bounds":
        (x, y, z), (width, height, depth) = centre, size
        return cls(x - width / 2, y - height / 2, z - depth / 2, x + width / 2, y + height / 2, z + depth / 2)

    @classmethod
    def of(cls, thing: Thing) -> "Bounds":
        box = thing["axisAlignedBoundingBox"]
        return cls.around(point(box["center"]), point(box["size"]))

    @classmethod
    def enclosing(cls, points: Array) -> "Bounds":
        return cls(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())

    @property
    def centre(self) -> Point:
        return (self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2, (self.z0 + self.z1) / 2

    @property
    def size(self) -> Point:
        return self.x1 - self.x0, self.y1 - self.y0, self.z1 - self.z0

    @property
    def area(self) -> float:
        return (self.x1 - self.x0) * (self.z1 - self.z0)

    def grown(self, sideways: float, upright: float = 0.0) -> "Bounds":
        x0, y0, z0, x1, y1, z1 = self
        return Bounds(x0 - sideways, y0 - upright, z0 - sideways, x1 + sideways, y1 + upright, z1 + sideways)

    def covers(self, x: float, z: float, margin: float = 0.0) -> bool:
        return self.x0 - margin <= x <= self.x1 + margin and self.z0 - margin <= z <= self.z1 + margin

    def contains(self, place: Sequence[float], margin: float = 0.0) -> bool:
        return self.covers(place[0], place[2], margin) and self.y0 - margin <= place[1] <= self.y1 + margin

    def overlaps(self, other: "Bounds") -> bool:
        return all(self[axis] < other[axis + 3] and other[axis] < self[axis + 3] for axis in range(3))

    def as_metadata(self) -> dict[str, Any]:
        x0, y0, z0, x1, y1, z1 = self
        corners = [[x, y, z] for x in (x1, x0) for y in (y1, y0) for z in (z1, z0)]
        return {"cornerPoints": corners, "center": xyz(self.centre), "size": xyz(self.size)}

    def corners(self) -> Array:
        """8 x 3, in the order of AI2-THOR's oriented boxes: round the bottom, then round the top."""
        ring = ((self.x1, self.z1), (self.x0, self.z1), (self.x0, self.z0), (self.x1, self.z0))
        return np.array([(x, y, z) for y in (self.y0, self.y1) for x, z in ring])


def point(vector: Mapping[str, float]) -> Point:
    return vector["x"], vector["y"], vector["z"]


def xyz(values: Iterable[float]) -> dict[str, float]:
    x, y, z = values
    return {"x": float(x), "y": float(y), "z": float(z)}


def ahead(yaw: float) -> tuple[float, float]:
    """The unit (x, z) of a heading, exact at right angles so that walking stays on the grid."""
    return round(math.sin(math.radians(yaw)), 12), round(math.cos(math.radians(yaw)), 12)


def rotation_matrix(euler: Sequence[float], sine_and_cosine: Callable[[float], tuple[float, float]] = ahead) -> Array:
    """Unity turns about z, then x, then y. The columns are the local right, up and forward."""
    (sx, cx), (sy, cy), (sz, cz) = map(sine_and_cosine, euler)
    return np.array(
        [
            [cy * cz + sy * sx * sz, sy * sx * cz - cy * sz, sy * cx],
            [cx * sz, cx * cz, -sx],
            [cy * sx * sz - sy * cz, sy * sz + cy * sx * cz, cy * cx],
        ]
    )


def stacked(boxes: Iterable[Bounds]) -> Array:
    return np.array(list(boxes), dtype=np.float64).reshape(-1, 6)


def entry_fractions(starts: Array, ends: Array, boxes: Array) -> Array:
    """Segments x boxes: how far along each segment it enters each box; 0 if it starts inside, inf if it misses."""
    starts, ends = np.atleast_2d(starts)[:, None], np.atleast_2d(ends)[:, None]
    direction = ends - starts
    direction = np.where(np.abs(direction) < 1e-12, 1e-12, direction)
    low, high = (boxes[:, :3] - starts) / direction, (boxes[:, 3:] - starts) / direction
    enters = np.maximum(np.minimum(low, high).max(axis=2), 0.0)
    leaves = np.minimum(np.maximum(low, high).min(axis=2), 1.0)
    return np.where(enters <= leaves, enters, np.inf)


def floor_distances(places: Array, boxes: Array) -> Array:
    """Places (x, z) x boxes: the distance over the floor from each place to each box."""
    x, z = places[:, :1], places[:, 1:]
    across = np.maximum(np.maximum(boxes[:, 0] - x, x - boxes[:, 3]), 0.0)
    along = np.maximum(np.maximum(boxes[:, 2] - z, z - boxes[:, 5]), 0.0)
    return np.asarray(np.hypot(across, along))
