"""Poses for odometry that fills in only its speed."""

import math
from dataclasses import replace

from envqa.io.video.thinning import BREAK
from envqa.records import Pose
from envqa.records.stamps import SECOND

_CREEP = 0.01  # metres a second, of noise at rest


class Reckoning:
    def __init__(self, pose: Pose) -> None:
        self._pose, self._own_stamp = pose, 0
        self._twist: tuple[float, ...] = (0.0, 0.0, 0.0)

    def advance(self, stamp: int, own_stamp: int, twist: tuple[float, ...]) -> Pose:
        """`twist` is the speed ahead and to the left, and the rate of turning."""
        last, now = self._pose, twist
        now = now if math.isfinite(sum(now)) else (0.0, 0.0, 0.0)
        elapsed = own_stamp - self._own_stamp if 0 < own_stamp - self._own_stamp <= BREAK else stamp - last.stamp
        seconds = elapsed / SECOND if 0 < elapsed <= BREAK else 0
        ahead, left, turn = ((one + other) / 2 for one, other in zip(self._twist, now, strict=True))
        moving = seconds if math.hypot(ahead, left) > _CREEP else 0
        cos, sin = (moving * part(last.yaw + turn * seconds / 2) for part in (math.cos, math.sin))
        x, y = last.x + ahead * cos - left * sin, last.y + ahead * sin + left * cos
        self._pose = replace(last, stamp=stamp, x=x, y=y, yaw=math.remainder(last.yaw + turn * seconds, math.tau))
        self._own_stamp, self._twist = own_stamp, now
        return self._pose
