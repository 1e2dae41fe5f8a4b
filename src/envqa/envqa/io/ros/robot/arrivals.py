"""Where the robot is, to hold against a navigator's word that it has arrived."""

import math

from envqa.records import Pose
from envqa.records.points import Point, is_odometry
from envqa.records.stamps import SECOND

FAR_METRES = 1.0  # the planner may end 0.5 m from a goal, the controller 0.25 m from that, and AMCL lag by 0.25 m
_SPEED = 2.0  # metres a second, for a time of which there is no pose


class Positions:
    def __init__(self) -> None:
        self._poses: dict[str, tuple[Pose, Pose | None]] = {}  # the latest in each frame, and the odometry then
        self._odometry: Pose | None = None

    def hear(self, pose: Pose) -> None:
        if is_odometry(pose.frame_id):
            self._odometry = pose
        self._poses[pose.frame_id.strip("/")] = pose, self._odometry

    def metres_to(self, target: Point, frame: str) -> float | None:
        pose, _ = self._poses.get(frame.strip("/"), (None, None))
        return math.dist(target, (pose.x, pose.y)) if pose else None

    def drift(self, frame: str, stamp: int) -> float:
        """How far the robot may be, then, from its pose. AMCL is silent at rest, which odometry can vouch for."""
        (pose, then), now = self._poses[frame.strip("/")], self._odometry
        if not (then and now and then.frame_id == now.frame_id):
            return reach(stamp - pose.stamp)
        unseen = reach(pose.stamp - then.stamp) + reach(stamp - now.stamp)
        return min(reach(stamp - pose.stamp), math.dist((then.x, then.y), (now.x, now.y)) + unseen)


def reach(nanoseconds: int) -> float:
    return _SPEED * abs(nanoseconds) / SECOND
