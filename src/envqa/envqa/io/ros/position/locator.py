"""A robot's messages about where it is, as poses."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from envqa.io.ros import decoding, topics
from envqa.io.ros.position import thinning
from envqa.io.ros.position.choice import Choice
from envqa.io.ros.position.conventions import GPS_RANK, SPEED_RANK, TF_RANK, is_body, is_fixed, leaf, rank_of
from envqa.io.ros.position.reckoning import Reckoning
from envqa.io.ros.position.thinning import Grain, apart
from envqa.io.ros.position.tracks import BRISK, Clock, Track
from envqa.io.ros.position.tree import Tree
from envqa.io.ros.robot.definitions import FIX, GOAL, TRANSFORMS
from envqa.io.ros.robot.robot_map import RobotMap
from envqa.records import Pose
from envqa.records.points import geographic_frame, is_odometry, metres_in
from envqa.records.stamps import SECOND

_REVIEWED = SECOND // 4
_MOST_TRACKS = 50
_AGREED_METRES = 0.3
_AT_REST = 3 * SECOND
_GPS_METRES = (0.2, 2.0, 5.0)  # the least move: with the best fix, with one of unknown error, and with the worst

# A topic and a message's own stamp give its time on the timeline, and its clock.
Timing = Callable[[str, int | None], tuple[int, Clock]]


class Locator:
    """Odometry tells how far the robot went. The map, or failing that GPS, tells where it was."""

    def __init__(self, interval: int, robot: RobotMap, timing: Timing, on_pose: Callable[[Pose], None]) -> None:
        """`on_pose` hears every pose of the sources in use, kept or not."""
        self._interval, self._robot, self._timing, self._on_pose = interval, robot, timing, on_pose
        self.tree = Tree(robot.frame)
        self._travel, self._position = Choice(may_rest=False), Choice(may_rest=True)
        self._reckonings: dict[str, Reckoning] = {}
        self._marks: dict[Track, tuple[Track, float]] = {}  # the odometer at each map track's last pose
        self._gps_frame = ""
        self._by_tree: Pose | None = None
        self._agrees = False  # the tree, with the localiser's topic
        self._filled = self._reviewed = 0
        self._is_urgent = False
        self.readings = 0

    def hear(self, topic: str, message_type: str, message: Any) -> None:
        if message_type in TRANSFORMS:
            self._from_transforms(topic, message)
        elif message_type == FIX:
            self._from_fix(topic, message)
        else:
            self._from_pose(topic, message_type, message)

    def take(self, now: int) -> list[Pose]:
        found = self._review(now) if abs(now - self._reviewed) >= _REVIEWED else []
        return [*found, *self._travel.take(), *self._position.take()]

    def finish(self, now: int) -> tuple[list[Pose], list[Pose]]:
        """What was waiting, and where each track ended."""
        self._is_urgent = True
        waiting = [*self._review(now), *self.take(now)]
        return waiting, [*self._travel.close(), *self._position.close()]

    def start_afresh(self, unless_kept_since: int | None = None) -> None:
        """Each track's next pose is kept, even if the robot has not moved."""
        for track in self._tracks():
            if unless_kept_since is None or not track.keys.kept or track.keys.kept.stamp < unless_kept_since:
                track.start_afresh()

    def _tracks(self) -> list[Track]:
        return [*self._travel.tracks.values(), *self._position.tracks.values()]

    def _review(self, now: int) -> list[Pose]:
        self._reviewed, has_travelled = now, any(track.has_travelled for track in self._tracks())
        return [
            pose
            for choice in (self._travel, self._position)
            for pose in choice.review(now, has_travelled=has_travelled, is_urgent=self._is_urgent)
        ]

    def _from_transforms(self, topic: str, message: Any) -> None:
        tree = self.tree
        if header := tree.hear(message.transforms, is_static=topic.endswith("_static")):
            stamp, clock = self._timing(topic, decoding.stamp_of(header.stamp))
            for frame in filter(None, dict.fromkeys((tree.odometry_of(tree.body), tree.map_of(tree.body)))):
                if pose := tree.place(tree.body, frame, stamp):
                    self._add(topic, TF_RANK, pose, clock)

    def _from_pose(self, topic: str, message_type: str, message: Any) -> None:
        own_stamp, frame = decoding.stamp_of(message.header.stamp), message.header.frame_id.lstrip("/")
        pose = decoding.pose_from(message.header, message.pose if message_type == GOAL else message.pose.pose, 0)
        if is_body(frame) or (message_type == GOAL and not (is_fixed(frame) or leaf(frame) == leaf(self._robot.frame))):
            return  # it is of something that the robot sees or holds
        stamp, clock = self._timing(topic, own_stamp)
        pose = replace(pose, stamp=stamp, frame_id=frame)
        if not is_odometry(frame):
            self._add(topic, rank_of(topic, frame), self.tree.on_map(pose), clock)
            return
        track = self._add(topic, rank_of(topic, frame), pose, clock)
        if track and track.is_frozen and clock and message_type == topics.ODOMETRY.type:
            reckoning = self._reckonings.setdefault(topic, Reckoning(pose))
            self._add(topic, SPEED_RANK, reckoning.advance(stamp, own_stamp or 0, message.twist.twist), clock)
        elif self._reckonings.pop(topic, None):
            self._travel.tracks.pop((topic, frame, SPEED_RANK), None)
        # The map's correction is for the odometry in the tree, which may be another estimate than this.
        is_in_use = track is self._travel.chosen and not self.tree.body
        if is_in_use and (placed := self.tree.on_map(pose)) is not pose:
            self._add(topic, TF_RANK, placed, clock)

    def _from_fix(self, topic: str, message: Any) -> None:
        latitude, longitude = message.latitude, message.longitude
        if message.status.status < 0 or not (abs(latitude) < 90 and abs(longitude) <= 180 and (latitude or longitude)):
            return
        self._gps_frame = self._gps_frame or geographic_frame(latitude, longitude)
        stamp, clock = self._timing(topic, decoding.stamp_of(message.header.stamp))
        x, y = metres_in(self._gps_frame, latitude, longitude)
        (best, unknown, worst), variance = _GPS_METRES, float(message.position_covariance[0])
        least = min(max(2 * math.sqrt(variance), best), worst) if variance > 0 else unknown
        pose = Pose(stamp=stamp, x=x, y=y, frame_id=self._gps_frame)
        self._add(topic, GPS_RANK, pose, clock, thinning.WHOLE._replace(least=least))

    def _add(self, topic: str, rank: int, pose: Pose, clock: Clock, grain: Grain | None = None) -> Track | None:
        self.readings += 1
        choice = self._travel if is_odometry(pose.frame_id) and rank != GPS_RANK else self._position
        pose = replace(pose, source=topic, place=self._robot.place_at(pose.x, pose.y, pose.frame_id))
        if (track := choice.tracks.get(key := (topic, pose.frame_id, rank))) is None:
            if len(choice.tracks) >= _MOST_TRACKS:
                return None
            is_off_the_map = choice is self._position and leaf(pose.frame_id) != leaf(self._robot.frame)
            track = choice.tracks[key] = Track(topic, rank + GPS_RANK * is_off_the_map, pose, self._interval)
            self._reviewed, self._is_urgent = 0, self._is_urgent or clock is None
        if choice is self._travel:
            is_placed = self._position.chosen and not self._position.chosen.is_gps
            grain = thinning.FOR_LENGTH if is_placed else thinning.WHOLE
            track.hear(pose, clock, grain if clock else thinning.EVERY_MOVE)
        elif rank == TF_RANK:
            self._place(track, pose, clock, grain)
            self._fill_in(track, pose)
        elif track is not self._position.chosen or self._is_news(track, pose):
            self._place(track, pose, clock, grain)
        if choice.chosen in (track, None) and not track.is_gps:
            self._on_pose(pose)
        return track

    def _place(self, track: Track, pose: Pose, clock: Clock, grain: Grain | None) -> None:
        odometry, driven = self._travel.chosen, None
        if odometry and (odometry.is_blank or odometry.is_silent(pose.stamp)):
            odometry = None
        if odometry:
            marked, metres = self._marks.get(track, (None, 0.0))
            lag = abs(pose.stamp - odometry.last.stamp) / SECOND
            driven = odometry.odometer - metres + BRISK * lag if marked is odometry else None
            self._marks[track] = odometry, odometry.odometer - BRISK * lag * (odometry.moved == odometry.last.stamp)
        else:
            self._marks.pop(track, None)
        grain = grain or (thinning.FOR_POSITION if odometry else thinning.WHOLE)
        if odometry and pose.stamp - odometry.moved > _AT_REST:  # so whatever changes a little is noise
            grain = grain._replace(least=max(4 * grain.least, 0.2))
        track.hear(pose, clock, grain if clock else thinning.EVERY_MOVE, driven)

    def _is_news(self, track: Track, pose: Pose) -> bool:
        """A localiser's pose comes late, so one just after the tree's would seem to go back."""
        self._agrees = self._by_tree is not None and apart(self._by_tree, pose) <= _AGREED_METRES
        return not (self._agrees and pose.stamp - self._filled < _REVIEWED and pose.place != track.last.place)

    def _fill_in(self, track: Track, pose: Pose) -> None:
        """AMCL speaks only now and then. In between, the tree tells when the robot came to a place."""
        self._by_tree, chosen = pose, self._position.chosen
        if not (chosen and chosen is not track and self._agrees and pose.stamp > chosen.last.stamp):
            return
        last = chosen.last
        if pose.frame_id == last.frame_id and (pose.place != last.place or apart(last, pose) > _AGREED_METRES):
            chosen.insert(replace(pose, jumped=track.last.jumped))
            self._filled = pose.stamp
