"""Which of a source's poses are worth storing."""

import math
from dataclasses import replace
from typing import NamedTuple

from envqa.io.video.thinning import Pace
from envqa.records import Pose
from envqa.records.stamps import SECOND

_REST = SECOND * 3 // 10  # without a move, after which the robot has stopped
_CUT = 0.004  # of a path's length, that its chord may lack
_TURNED = math.radians(1)


class Grain(NamedTuple):
    """A pose is kept once the robot has gone `stride` metres or turned by `turn`."""

    stride: float
    turn: float
    keeps_length: bool = True
    least: float = 0.01  # metres; anything less is no move


EVERY_MOVE = Grain(0, 0)  # a simulator's steps each have their pose
WHOLE = Grain(0.15, math.radians(20))
FOR_LENGTH = Grain(0.45, math.radians(45))  # beside a track that tells the position
FOR_POSITION = Grain(0.15, math.radians(30), keeps_length=False, least=0.03)  # beside one that tells the length


def apart(one: Pose, other: Pose) -> float:
    return math.hypot(one.x - other.x, one.y - other.y, one.z - other.z)


def _turn(one: Pose, other: Pose) -> float:
    return abs(math.remainder(one.yaw - other.yaw, math.tau))


class KeyPoses:
    """Keeps corners, stops and changes of place, and between them a pose for each stride or second of moving."""

    def __init__(self, interval: int) -> None:
        self._pace = Pace(interval)
        self.kept: Pose | None = None
        self._moved: Pose | None = None  # the latest that was a move, kept or not
        self._length = 0.0  # of the path from the one to the other
        self.metres = 0.0  # in all, without jumps

    def take(self, pose: Pose, grain: Grain) -> list[Pose]:
        is_due, kept, moved = self._pace.admits(pose.stamp), self.kept, self._moved
        if kept is None or moved is None:
            return self.keep(pose)
        if pose.jumped or self._pace.resumed:
            self.metres += 0 if pose.jumped else apart(moved, pose)
            return [*self.flush(), *self.keep(pose)]
        if not is_due:
            return []
        step = apart(moved, pose)
        if step < grain.least and _turn(moved, pose) < _TURNED and pose.place == kept.place:
            return self.flush() if pose.stamp - moved.stamp >= _REST else []
        is_corner = grain.keeps_length and apart(kept, pose) < (self._length + step) * (1 - _CUT)
        found = self.flush() if is_corner else []
        kept = found[0] if found else kept
        self._moved, self._length, self.metres = pose, self._length + step, self.metres + step
        is_far = apart(kept, pose) >= grain.stride or _turn(kept, pose) >= grain.turn
        if is_far or pose.place != kept.place or pose.stamp - kept.stamp >= SECOND:
            found += self.keep(pose)
        return found

    def keep(self, pose: Pose) -> list[Pose]:
        self.kept = self._moved = pose
        self._length = 0.0
        return [pose]

    def flush(self) -> list[Pose]:
        """The latest move, unless that is kept already."""
        return self.keep(self._moved) if self._moved and self._moved is not self.kept else []

    def close(self, last: Pose) -> list[Pose]:
        found = self.flush()
        return found + self.keep(last) if self.kept and last.stamp > self.kept.stamp else found


class KeyFixes(KeyPoses):
    """A receiver at rest wanders, so a fix is a move only if it and the one before are beyond its error."""

    _SLOWEST = 0.05  # metres a second; anything slower is drift
    _STRAY = 3.0  # metres; one wild fix says little of the others
    _LOOKED_BACK = 15 * SECOND

    def __init__(self, interval: int) -> None:
        super().__init__(interval)
        self._recent: list[Pose] = []
        self._noise, self._samples = 0.0, 0
        self._was_beyond = False

    def take(self, pose: Pose, grain: Grain) -> list[Pose]:
        if not self._pace.admits(pose.stamp):
            return []
        self._note(pose)
        if self.kept is None or pose.jumped:
            return self.keep(pose)
        metres = apart(self.kept, pose)
        was_beyond, self._was_beyond = self._was_beyond, metres >= max(grain.least, 2 * self._noise)
        before = self._recent[-2:][0]
        if not (was_beyond and self._was_beyond) or apart(before, pose) > 3 * apart(self.kept, before):
            return []
        self._was_beyond = False
        if self._is_drift(pose):
            return self.keep(replace(pose, jumped=True))
        self.metres += metres
        return self.keep(pose)

    def close(self, last: Pose) -> list[Pose]:
        if self.kept is None or last.stamp <= self.kept.stamp:
            return []
        is_at_rest = not self.metres or last.stamp - self.kept.stamp > self._LOOKED_BACK
        # Where it never moved, the way to the last fix is none, and the distance is known to be zero.
        stayed = [replace(self.kept, stamp=last.stamp - 1, jumped=False)] * is_at_rest
        return stayed + self.keep(replace(last, jumped=is_at_rest))

    def _note(self, pose: Pose) -> None:
        """Steady driving cancels out of the second difference, and scatter does not."""
        if len(self._recent) > 1 and not self._pace.resumed:
            first, middle = self._recent[-2:]
            bend = math.hypot(pose.x - 2 * middle.x + first.x, pose.y - 2 * middle.y + first.y)
            self._samples = min(self._samples + 1, 30)
            bend = min(bend, 3 * self._noise + self._STRAY)
            self._noise += (bend - self._noise) / self._samples
        self._recent.append(pose)
        while len(self._recent) > 2 and pose.stamp - self._recent[0].stamp > self._LOOKED_BACK:
            del self._recent[0]

    def _is_drift(self, pose: Pose) -> bool:
        first = self._recent[0]
        reach = max(apart(each, pose) for each in self._recent)
        return reach < self._SLOWEST * (pose.stamp - first.stamp) / SECOND
