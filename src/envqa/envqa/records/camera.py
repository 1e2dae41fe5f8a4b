"""An image on its way from a simulator to a topic or a bag."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from envqa.records.types import Pose


class Extras(NamedTuple):
    """What a simulator gives out only when it is asked to."""

    depth: bool = False
    masks: bool = False
    tf: bool = False


NO_EXTRAS = Extras()


class Mask(NamedTuple):
    """Which object each pixel shows. It is the room's true state, so it never enters a memory."""

    pixels: NDArray[np.uint16]  # 0 where there is none. An object keeps its number throughout the episode
    episode: str
    legend: Mapping[int, tuple[str, str]]  # each number's object id and type


class Mount(NamedTuple):
    """Where the camera is."""

    base: Pose
    height: float  # metres above the floor
    pitch: float  # radians below level


@dataclass(frozen=True, slots=True, kw_only=True)
class CameraImage:
    stamp: int
    frame_id: str
    rgb: NDArray[np.uint8] = field(repr=False)  # height x width x 3, top row first
    field_of_view: float  # vertical, in degrees
    depth: NDArray[np.float32] | None = field(default=None, repr=False)  # metres along the optical axis, or +inf
    mask: Mask | None = field(default=None, repr=False)
    mount: Mount | None = None
