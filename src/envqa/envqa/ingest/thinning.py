"""Which frames and poses are worth storing. The choice never depends on the steps."""

import math

import numpy as np
from numpy.typing import NDArray

from envqa.ingest import jpeg
from envqa.records import Pose
from envqa.records.stamps import SECOND

THUMBNAIL_WIDTH = 64
CHANGED_LEVELS = 16  # of 255, in one pixel of a thumbnail, where a sensor's noise has averaged out
MOVED_METRES = 0.01
TURNED_RADIANS = math.radians(1)
BREAK = 2 * SECOND


class Pace:
    """Passes a stream's stamps at no more than one an interval."""

    def __init__(self, interval: int) -> None:
        self._interval = interval * 0.95  # so that jitter does not halve a stream of just that rate
        self._last_heard: int | None = None
        self._last_passed = 0
        self.resumed = False  # whether the latest stamp followed a silence or a jump back in time

    def admits(self, stamp: int) -> bool:
        self.resumed = self._last_heard is None or not -self._interval <= stamp - self._last_heard <= BREAK
        self._last_heard = stamp
        if self.resumed or stamp - self._last_passed >= self._interval:
            self._last_passed = stamp
            return True
        return False


class KeyFrames:
    """Keeps a camera's frame when any part of it differs from the last one kept."""

    def __init__(self) -> None:
        self._last: NDArray[np.int16] | None = None

    def keeps(self, image: bytes, *, afresh: bool = False) -> bool:
        small = jpeg.thumbnail(image, THUMBNAIL_WIDTH).astype(np.int16)
        last = None if afresh else self._last
        if last is not None and last.shape == small.shape and np.abs(small - last).max() < CHANGED_LEVELS:
            return False
        self._last = small
        return True


class KeyPoses:
    """Keeps a pose when the robot has moved or turned since the last one kept."""

    def __init__(self) -> None:
        self._last: Pose | None = None

    def keeps(self, pose: Pose, *, afresh: bool = False) -> bool:
        if self._last is not None and not afresh:
            moved = math.dist((pose.x, pose.y, pose.z), (self._last.x, self._last.y, self._last.z))
            turned = abs(math.remainder(pose.yaw - self._last.yaw, math.tau))
            if moved < MOVED_METRES and turned < TURNED_RADIANS:
                return False
        self._last = pose
        return True
