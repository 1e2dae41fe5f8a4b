"""The one simulator interface: AI2-THOR 5.0's actions and metadata, in Unity's axes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from envqa.records import Box, InputError

FIELD_OF_VIEW = 60.0  # degrees, as in ALFRED
FRAME_SIZE = 300  # pixels each way, as in ALFRED
CAMERA_HEIGHT = 0.675  # metres above the agent's position
GRID = 0.25  # metres between the points where the agent can stand
REACH = 1.5  # metres over the floor: AI2-THOR's visibility distance
HIGHEST_LOOK, LOWEST_LOOK = -30.0, 60.0  # degrees below level

Metadata = Mapping[str, Any]


class SimulatorError(InputError):
    """The simulator could not start, or hung or died. A later `reset` tries to start it afresh."""


@dataclass(frozen=True, slots=True)
class View:
    rgb: NDArray[np.uint8]  # height x width x 3, top row first
    boxes: Mapping[str, Box]  # by objectId, for the objects that have pixels in the frame
    mask: NDArray[np.uint16] = field(default_factory=lambda: np.zeros((0, 0), np.uint16))  # 0 where there is no object
    legend: Mapping[int, str] = field(default_factory=dict)  # the objectId of each number in `mask`, in this view only
    depth: NDArray[np.float32] | None = None  # metres along the camera's axis, or +inf; None unless it was asked for


class Simulator(Protocol):
    @property
    def renderer(self) -> str:
        """Either "unity" or "embedded"."""

    def reset(self, scene: str, seed: int = 0) -> Metadata:
        """Load a room, such as FloorPlan10. Raises InputError if there is no such room."""

    def step(self, action: str, **arguments: Any) -> Metadata:
        """Send one action. One that is refused has `lastActionSuccess` false and an `errorMessage`.

        The metadata returned is a snapshot: later steps do not change it. Raises ValueError for an action or an
        argument that does not exist, and SimulatorError if the simulator is lost.
        """

    def view(self) -> View:
        """What the camera sees now. Apart from `step`, so that queries and planning cost no rendering."""

    def close(self) -> None: ...
