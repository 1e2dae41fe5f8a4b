"""The agent's camera, and what lies within its view."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from envqa_sim.embedded.render.meshes import Floats
from envqa_sim.embedded.render.parts import rotation
from envqa_sim.interface import FIELD_OF_VIEW, Metadata

_SIN, _COS = math.sin(math.radians(FIELD_OF_VIEW / 2)), math.cos(math.radians(FIELD_OF_VIEW / 2))
_INWARD_NORMALS = np.array([(_COS, 0, _SIN), (-_COS, 0, _SIN), (0, _COS, _SIN), (0, -_COS, _SIN), (0, 0, 1)]).T


def vector(xyz: Metadata) -> Floats:
    return np.array((xyz["x"], xyz["y"], xyz["z"]), dtype=float)


class Camera(NamedTuple):
    position: Floats
    axes: Floats  # columns: right, up, forward

    @classmethod
    def of(cls, metadata: Metadata) -> "Camera":
        agent = metadata["agent"]
        return cls(vector(metadata["cameraPosition"]), rotation(agent["cameraHorizon"], agent["rotation"]["y"]))

    def may_see(self, centres: Floats, edges: Floats) -> NDArray[np.bool_]:
        """For boxes, each given by its centre and a matrix whose columns are its edges."""
        normals = self.axes @ _INWARD_NORMALS
        reach = np.abs(edges.transpose(0, 2, 1) @ normals).sum(axis=1) / 2
        return np.asarray(((centres - self.position) @ normals + reach > 0).all(axis=1))
