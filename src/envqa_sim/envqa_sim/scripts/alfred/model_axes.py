"""Some of iTHOR's models were turned about their pivots between AI2-THOR 2.1.0 and 5.0.0."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from envqa_sim.room import Point

# The turn that lays the new model where the old one lay, found from Unity's boxes in ALFRED's training split.
_TURNS = {
    **dict.fromkeys(("fork", "pen", "pencil", "spoon", "spraybottle"), (0, 90, 0)),
    **dict.fromkeys(("knife", "ladle", "spatula"), (0, 270, 0)),
    "butterknife": (0, 90, 90),
    "tennisracket": (90, 0, 0),
}


def new_rotation(name: str, old: Point) -> Point:
    """ALFRED's Euler angles for an object of this record name, as 5.0.0 needs them."""
    if name not in _TURNS:
        return old
    m = _matrix(old) @ _matrix(_TURNS[name])
    x = math.asin(np.clip(-m[1, 2], -1, 1))
    if abs(m[1, 2]) > 0.9999:  # y and z then turn about the same axis
        y, z = math.atan2(-m[2, 0], m[0, 0]), 0.0
    else:
        y, z = math.atan2(m[0, 2], m[2, 2]), math.atan2(m[1, 0], m[1, 1])
    return Point(*(math.degrees(angle) % 360 for angle in (x, y, z)))


def _matrix(angles: Sequence[float]) -> NDArray[np.float64]:
    """Unity turns about z, then x, then y."""
    matrix = np.eye(3)
    for axis in (2, 0, 1):
        i, j, angle = (axis + 1) % 3, (axis + 2) % 3, math.radians(angles[axis])
        turn = np.eye(3)
        turn[[i, i, j, j], [i, j, i, j]] = math.cos(angle), -math.sin(angle), math.sin(angle), math.cos(angle)
        matrix = turn @ matrix
    return matrix
