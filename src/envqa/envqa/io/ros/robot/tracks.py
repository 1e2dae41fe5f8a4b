"""Odometry and localisation as poses."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from envqa.io.ros.robot.robot_map import RobotMap
from envqa.io.video.thinning import BREAK, KeyPoses, Pace
from envqa.records import Pose
from envqa.records.stamps import SECOND

_LEAP_METRES = 0.5
_TOP_SPEED = 20.0  # metres a second; a leap any faster is a reset or a correction


@dataclass
class _Track:
    topic: str
    pace: Pace
    key_poses: KeyPoses = field(default_factory=KeyPoses)
    heard: Pose | None = None
    kept: int = 0
    clock: tuple[int, int] = (0, 0)  # the last pose's own stamp, and how often the time of receipt had jumped


class Tracks:
    """One track for each frame, since two estimates of one path would zigzag if they were mixed."""

    def __init__(self, interval: int, robot: RobotMap) -> None:
        self._interval, self._robot = interval, robot
        self._tracks: dict[str, _Track] = {}

    def key_pose(self, topic: str, pose: Pose, clock: tuple[int, int] | None) -> Pose | None:
        """`clock` is as in `_Track`. It is None where episodes already say where one path ends and the next begins."""
        track = self._tracks.get(pose.frame_id)
        if track and track.heard and track.topic != topic and pose.stamp - track.heard.stamp <= BREAK:
            return None
        if track is None or track.topic != topic:
            track = self._tracks[pose.frame_id] = _Track(topic, Pace(self._interval))
        jumped = clock is not None and _jumps(track, pose, clock)
        pose = replace(pose, place=self._robot.place_at(pose.x, pose.y, pose.frame_id), jumped=jumped)
        track.heard, track.clock = pose, clock or (0, 0)
        if (track.pace.admits(pose.stamp) or jumped) and track.key_poses.keeps(
            pose, afresh=track.pace.resumed or jumped
        ):
            track.kept = pose.stamp
            return pose
        return None

    def start_afresh(self, unless_kept_since: int | None = None) -> None:
        """Each track's next pose is kept, even if the robot has not moved."""
        self._tracks = {
            frame: track
            for frame, track in self._tracks.items()
            if unless_kept_since is not None and track.kept >= unless_kept_since
        }

    def last_poses(self) -> Iterator[Pose]:
        """Where each track ended, unless that is kept already."""
        return (track.heard for track in self._tracks.values() if track.heard and track.heard.stamp > track.kept)


def _jumps(track: _Track, pose: Pose, clock: tuple[int, int]) -> bool:
    last, (own_stamp, jumps) = track.heard, clock
    if last is None:
        return True
    metres = math.dist((pose.x, pose.y, pose.z), (last.x, last.y, last.z))
    if jumps != track.clock[1] or 0 < own_stamp < track.clock[0] - SECOND:
        return metres > _LEAP_METRES  # only the clock has jumped, unless the robot has too
    elapsed = max(pose.stamp - last.stamp, own_stamp - track.clock[0])  # a simulation may outrun the wall clock
    return metres > max(_LEAP_METRES, _TOP_SPEED * elapsed / SECOND)
