"""Parts: a table with a row for each placed and painted mesh, which is all that the canvas draws."""

import math
from enum import IntEnum

from envqa_sim.embedded.geometry import rotation_matrix
from envqa_sim.embedded.render.meshes import Floats

# The columns. MATRIX takes the unit mesh to its size and orientation; the rest, from RGBA on, are a Paint.
MESH, ROLE, MATRIX, CENTRE, RGBA = 0, 1, slice(2, 11), slice(11, 14), slice(14, 18)
TEXTURE, PERIOD, SPECULAR, SHININESS, EMISSION = range(18, 23)
COLUMNS = 23


class Role(IntEnum):
    OWN = 0  # counts towards its object's box
    SCENERY = 1  # hides things, but belongs to no object
    EFFECT = 2  # water, light and shadow: seen, but neither hides nor belongs


def moved(parts: Floats, turn: Floats, shift: Floats) -> Floats:
    result = parts.copy()
    result[:, MATRIX] = (turn @ parts[:, MATRIX].reshape(-1, 3, 3)).reshape(-1, 9)
    result[:, CENTRE] = parts[:, CENTRE] @ turn.T + shift
    return result


def rotation(x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Floats:
    """Of Euler angles in degrees. Unlike the world's, it is not rounded, which could shift a pixel."""
    return rotation_matrix((x, y, z), lambda angle: (math.sin(math.radians(angle)), math.cos(math.radians(angle))))
