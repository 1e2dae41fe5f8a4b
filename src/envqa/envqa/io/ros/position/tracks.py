"""One source's poses in one frame, and how plausible they have been."""

import math
from collections import deque
from dataclasses import replace

from envqa.io.ros.hearing import Rhythm
from envqa.io.ros.position.thinning import Grain, KeyFixes, KeyPoses, apart
from envqa.io.video.thinning import BREAK
from envqa.records import Pose
from envqa.records.points import is_geographic, is_odometry
from envqa.records.stamps import SECOND

_RESET_METRES = 0.5
_CORRECTION_METRES = 0.9
_TOP_SPEED = 20.0  # metres a second; a leap any faster is a reset, unless it was going as fast before
BRISK = 2.0
_WAITING = 1000  # key poses that are held, in case the source is called on
_ZIGZAG = 1.4  # times the length of its path as seen once a second

# A pose's own stamp, and how often the time of receipt had jumped. None where episodes say where each path ends.
Clock = tuple[int, int] | None


class Track:
    def __init__(self, topic: str, rank: int, first: Pose, interval: int) -> None:
        self.topic, self.rank, self.first, self.last = topic, rank, first, first
        self.is_gps = is_geographic(first.frame_id)
        self._is_on_map, self._interval = not is_odometry(first.frame_id), interval
        self.keys = (KeyFixes if self.is_gps else KeyPoses)(interval)
        self.waiting = deque[Pose](maxlen=_WAITING)
        self.is_frozen = True  # every pose has been the same
        self._has_left = False  # the place of its first
        self.odometer = 0.0
        self.unseen = 0.0  # metres that it has gone since `last`, by readings that were passed over
        self.heard = self.moved = first.stamp  # when it last was, and last did
        self._rhythm, self._clock, self._speeds = Rhythm(first.stamp), (0, 0), (0.0, 0.0)
        self._count = 0
        self._coarse, self._coarse_metres = first, 0.0

    @property
    def is_blank(self) -> bool:
        return self.is_frozen and not (self.first.x or self.first.y or self.first.z or self.is_gps)

    @property
    def has_travelled(self) -> bool:
        return self.keys.metres > 10 if self.is_gps else self._has_left

    @property
    def is_erratic(self) -> bool:
        return self.keys.metres > _ZIGZAG * (self._coarse_metres + apart(self._coarse, self.last)) + 0.5

    def is_silent(self, now: int) -> bool:
        return now - self.heard > max(BREAK, 4 * self._rhythm.period)

    def hear(self, pose: Pose, clock: Clock, grain: Grain, driven: float | None = None) -> None:
        """`driven` is the most that odometry says it went since the last pose."""
        last, before = self.last, self.keys.metres
        metres = math.hypot(last.x - pose.x, last.y - pose.y, last.z - pose.z)
        if clock is not None and (not self.keys.kept or self._jumps(pose, metres, clock, driven)):
            pose = replace(pose, jumped=True)
        elif metres:
            self.odometer += metres
        if not self._has_left and (metres or pose.yaw != last.yaw):
            self.is_frozen, self._has_left = False, apart(self.first, pose) > 0.5
        if pose.jumped or pose.stamp - self._coarse.stamp >= SECOND:
            self._coarse_metres += apart(self._coarse, self.last if pose.jumped else pose)
            self._coarse = pose
        self._rhythm.beat(pose.stamp)
        self.heard, self.unseen = pose.stamp, 0.0
        self.last, self._clock, self._count = pose, clock or (0, 0), self._count + 1
        self.waiting += self.keys.take(pose, grain)
        if self.keys.metres > before:
            self.moved = pose.stamp

    def insert(self, pose: Pose) -> None:
        """Another source's pose, which says nothing of this one's health."""
        self.waiting += [*self.keys.flush(), *self.keys.keep(pose)]
        self.last = pose

    def start_afresh(self) -> None:
        self.keys = type(self.keys)(self._interval)

    def _jumps(self, pose: Pose, metres: float, clock: tuple[int, int], driven: float | None) -> bool:
        (own_stamp, jumps), is_on_map = clock, self._is_on_map
        least = _CORRECTION_METRES if is_on_map else _RESET_METRES
        if jumps != self._clock[1] or 0 < own_stamp < self._clock[0] - SECOND:
            return metres > least  # only the clock has jumped, unless the robot has too
        if self.is_gps:
            return False  # a stray fix is never confirmed by the next
        # A simulation may outrun the wall clock.
        seconds = max(pose.stamp - self.last.stamp, own_stamp - self._clock[0], 1) / SECOND
        speeds, self._speeds = self._speeds, (self._speeds[1], metres / seconds)
        if metres <= least:
            return False
        if is_on_map and driven is not None:
            return metres > least + 1.05 * driven
        if is_on_map and self._count > 2:
            return metres > least + max(BRISK, 2 * min(speeds)) * seconds
        return metres > max(_TOP_SPEED, 2 * min(speeds)) * seconds
