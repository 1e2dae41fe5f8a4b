"""The few low-polygon meshes that every shape is put together from. Each fills the unit cube about the origin."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Profile = Sequence[tuple[float, float]]  # radius and height, from the middle of the base out, up and in again


class Mesh(NamedTuple):
    vertices: Floats
    normals: Floats
    faces: NDArray[np.int64]


def _points(text: str) -> Profile:
    return [(float(radius), float(height)) for radius, height in (point.split(",") for point in text.split())]


def _arc(start: float, stop: float, count: int, radius: float = 1.0, centre: float = 0.0) -> Profile:
    angles = np.radians(np.linspace(start, stop, count))
    return list(zip(centre + radius * np.cos(angles), radius * np.sin(angles), strict=True))


_ROUND = {
    "cylinder": _points("0,0 1,0 1,1 0,1"),
    "cone": _points("0,0 1,0 0,1"),
    "taper": _points("0,0 1,0 .6,1 0,1"),
    "ball": _arc(-90, 90, 8),
    "dome": [(0.0, 0.0), *_arc(0, 90, 4)],
    "ring": _arc(-180, 180, 5, 0.12, 0.88),
    "tube": _points(".88,0 1,0 1,1 .88,1 .88,0"),
    "apple": _points("0,.08 .35,0 .75,.2 1,.58 .88,.88 .45,1 0,.86"),
    "egg": _points("0,0 .6,.08 .95,.3 .97,.5 .75,.78 .4,.95 0,1"),
    "bowl": _points("0,0 .45,0 .82,.4 1,1 .93,1 .74,.45 .4,.14 0,.12"),
    "dish": _points("0,0 .6,0 1,1 .93,1 .6,.3 0,.3"),
    "basin": _points("0,0 .7,0 .95,.3 1,1 .92,1 .86,.35 .62,.06 0,.06"),
    "beaker": _points("0,0 .72,0 1,1 .91,1 .66,.07 0,.07"),
    "can": _points("0,0 1,0 1,1 .9,1 .9,.07 0,.07"),
    "barrel": _points("0,0 .75,0 1,.35 1,.65 .9,1 .82,1 .88,.5 .68,.08 0,.08"),
    "bottle": _points("0,0 1,0 1,.55 .8,.66 .36,.76 .34,1 0,1"),
    "flask": _points("0,0 .6,0 1,.2 .95,.42 .34,.68 .3,1 0,1"),
    "slender": _points("0,0 1,0 1,.38 .7,.6 .36,.8 .34,1 0,1"),
    "jar": _points("0,0 .95,0 1,.1 1,.75 .6,.9 .5,1 0,1"),
    "urn": _points("0,0 .5,0 .9,.3 1,.55 .5,.82 .7,1 .58,1 .35,.8 0,.8"),
    "waisted": _points("0,0 1,0 .62,.35 .6,.6 .95,1 .85,1 .5,.6 0,.55"),
    "shade": _points(".96,0 1,0 .6,1 .56,1 .96,0"),
    "bat": _points("0,0 .7,0 .7,.02 .36,.04 .42,.35 .95,.68 1,.97 0,1"),
}
_SQUARE = {
    "slab": _points("0,0 1,0 1,1 0,1"),
    "cushion": _points("0,0 .9,0 1,.22 1,.78 .9,1 0,1"),
    "pillow": _points("0,0 .65,.1 1,.45 1,.55 .65,.9 0,1"),
    "bin": _points("0,0 .8,0 1,1 .93,1 .75,.05 0,.05"),
    "tub": _points("0,0 .92,0 1,1 .93,1 .84,.06 0,.04"),
}
_FLAT = ("box", "sheet", "blade", "rod", "disc", "shard", "fillet")
MESH_INDEX = {name: index for index, name in enumerate((*_FLAT, *_ROUND, *_SQUARE))}


def build_meshes() -> list[Mesh]:
    """In the order of MESH_INDEX."""
    circle, rounded = _circle(14), _rounded_square()
    flat = {
        "box": _prism([(1, -1), (1, 1), (-1, 1), (-1, -1)]),
        "sheet": _sheet(8),
        "blade": _prism([(1, -1), (1, 1), (-0.3, 0.7), (-1, 0.2), (-1, -1)]),
        "rod": _lathe(_ROUND["cylinder"], *_circle(6)),
        "disc": _lathe(_points("1,1 0,1"), *circle),
        "shard": _prism([(1, -0.5), (-0.2, 1), (-1, -1)]),
        "fillet": _prism([(-1, -1), (1, -1), (-0.05, -0.72), (-0.72, -0.05), (-1, 1)]),
    }
    return [
        *(flat[name] for name in _FLAT),
        *(_lathe(profile, *circle) for profile in _ROUND.values()),
        *(_lathe(profile, *rounded) for profile in _SQUARE.values()),
    ]


def _circle(count: int) -> tuple[Floats, Floats]:
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    return directions, directions


def _rounded_square() -> tuple[Floats, Floats]:
    angles = np.radians([corner + step for corner in range(0, 360, 90) for step in (2, 45, 88)])
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    return 0.76 * np.sign(directions) + 0.24 * directions, directions


def _lathe(profile: Profile, section: Floats, outwards: Floats) -> Mesh:
    """The profile swept round the y axis along a cross-section. Gentle bends are shaded smoothly."""
    points = np.array(profile)
    steps = np.diff(points, axis=0)
    slopes = steps[:, ::-1] * (1, -1) / np.linalg.norm(steps, axis=1, keepdims=True)
    count = len(section)
    here, following = np.arange(count), (np.arange(count) + 1) % count
    vertices, normals, faces = [], [], []
    for band, slope in enumerate(slopes):
        for end, neighbour in ((band, max(band - 1, 0)), (band + 1, min(band + 1, len(slopes) - 1))):
            radius, height = points[end]
            out, up = slope + slopes[neighbour] if slope @ slopes[neighbour] > 0.55 else slope
            vertices.append(np.insert(section * radius, 1, height, axis=1))
            normals.append(np.insert(outwards * out, 1, up, axis=1))
        low, high = 2 * band * count, (2 * band + 1) * count
        if points[band, 0] > 1e-6:
            faces.append(np.column_stack([low + here, high + here, low + following]))
        if points[band + 1, 0] > 1e-6:
            faces.append(np.column_stack([low + following, high + here, high + following]))
    return _fitted(np.concatenate(vertices), np.concatenate(normals), np.concatenate(faces))


def _prism(outline: Profile) -> Mesh:
    """An outline in x and z, all of which is in sight of its first point, drawn out along y."""
    top, bottom = ([(x, y, z) for x, z in outline] for y in (1, -1))
    sides = [[bottom[a], top[a], top[b], bottom[b]] for a, b in pairwise([*range(len(outline)), 0])]
    triangles = np.array(
        [(face[0], *pair) for face in ([top[0], *top[:0:-1]], bottom, *sides) for pair in pairwise(face[1:])],
        dtype=float,
    )
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]).repeat(3, axis=0)
    return _fitted(triangles.reshape(-1, 3), normals, np.arange(len(normals)).reshape(-1, 3))


def _sheet(cells: int) -> Mesh:
    """One face, towards +z. Light is worked out at vertices, so a wall needs many for it to fall off."""
    side = cells + 1
    vertices = np.array([(x / cells, y / cells, 0) for y in range(side) for x in range(side)])
    corners = [y * side + x for y in range(cells) for x in range(cells)]
    faces = [face for c in corners for face in ((c, c + 1, c + side + 1), (c, c + side + 1, c + side))]
    return _fitted(vertices, np.tile([0.0, 0.0, 1.0], (len(vertices), 1)), np.array(faces))


def _fitted(vertices: Floats, normals: Floats, faces: NDArray[np.int64]) -> Mesh:
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    extent = np.where(high > low, high - low, 1.0)
    normals = normals * extent
    return Mesh((vertices - (low + high) / 2) / extent, normals / np.linalg.norm(normals, axis=1)[:, None], faces)
