"""The agent's pose and what its camera takes in."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from envqa_sim.embedded.geometry import Array, Mask, Point, floor_distances, rotation_matrix
from envqa_sim.interface import CAMERA_HEIGHT, FIELD_OF_VIEW, REACH

HAND = (0.0, -0.16, 0.38)  # right of, above and ahead of the camera
SPREAD = math.tan(math.radians(FIELD_OF_VIEW / 2))

_FRUSTUM_NORMALS = np.array([[1, 0, SPREAD], [-1, 0, SPREAD], [0, 1, SPREAD], [0, -1, SPREAD], [0, 0, 1]])


@dataclass(frozen=True)
class Agent:
    position: Point
    yaw: float = 0.0
    horizon: float = 0.0
    standing: bool = True

    @cached_property
    def eye(self) -> Array:
        return np.add(self.position, (0.0, CAMERA_HEIGHT if self.standing else 0.0, 0.0))

    @cached_property
    def axes(self) -> Array:
        """Columns: the camera's right, up and forward."""
        return rotation_matrix((self.horizon, self.yaw, 0.0))

    def off_centre(self, places: Array) -> Array:
        """For each of n x 3 places: 0 in the middle of the frame, 1 at its edge, and more outside it."""
        local = (places - self.eye) @ self.axes
        sideways = np.abs(local[:, :2]).max(axis=1) / (SPREAD * np.maximum(local[:, 2], 1e-6))
        return np.where(local[:, 2] > 0, sideways, np.inf)

    def can_reach(self, boxes: Array) -> Mask:
        """For each of n x 6 boxes: whether some of it is in the frame, and some of it within reach."""
        normals = _FRUSTUM_NORMALS @ self.axes.T
        centres, halves = (boxes[:, :3] + boxes[:, 3:]) / 2 - self.eye, (boxes[:, 3:] - boxes[:, :3]) / 2
        in_frame = (centres @ normals.T + halves @ np.abs(normals).T >= 0).all(axis=1)
        return np.asarray(in_frame & (floor_distances(self.eye[None, ::2], boxes)[0] <= REACH))
