"""An image on its way from a simulator to a topic or a bag."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True, kw_only=True)
class CameraImage:
    stamp: int
    frame_id: str
    rgb: NDArray[np.uint8] = field(repr=False)  # height x width x 3, top row first
    field_of_view: float  # vertical, in degrees
