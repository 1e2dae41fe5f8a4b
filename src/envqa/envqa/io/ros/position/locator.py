"""A robot's messages about where it is, as poses."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any, NamedTuple

from envqa.io.ros import decoding, topics
from envqa.io.ros.position import thinning
from envqa.io.ros.position.choice import Choice
from envqa.io.ros.position.conventions import GPS_RANK, SPEED_RANK, TF_RANK, is_body, is_fixed, leaf, rank_of
from envqa.io.ros.position.gate import Gate, Look, Reading
from envqa.io.ros.position.reckoning import Reckoning
from envqa.io.ros.position.thinning import Grain, apart
from envqa.io.ros.position.tracks import BRISK, Clock, Track
from envqa.io.ros.position.tree import FIELDS, Tree, frames_of, read_transform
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

_STAMP = ("header.stamp.sec", "header.stamp.nanosec")
_ODOMETRY = (
    *(f"pose.pose.position.{axis}" for axis in "xyz"),
    *(f"pose.pose.orientation.{axis}" for axis in "xyzw"),
    *(f"twist.twist.{part}" for part in ("linear.x", "linear.y", "angular.z")),
)
_read_odometry = attrgetter(*_ODOMETRY)
_is_odometry = lru_cache(maxsize=4096)(is_odometry)


class Heard(NamedTuple):
    is_located: bool
    is_news: bool  # a review may be due


_NOTHING, _PASSED_OVER, _LOOKED_AT = Heard(False, False), Heard(True, False), Heard(True, True)

Getter = Callable[..., Callable[[Any], tuple[Any, ...]]]  # as `attrgetter`, for a message in another form
Follower = Callable[[Any], Heard | None]  # gives None for a message that it has left to `Locator.hear`


class Locator:
    """Odometry tells how far the robot went. The map, or failing that GPS, tells where it was."""

    def __init__(self, interval: int, robot: RobotMap, timing: Timing, on_pose: Callable[[Pose], None]) -> None:
        """`on_pose` hears the poses of the sources in use, kept or not."""
        self._interval, self._robot, self._timing, self._on_pose = interval, robot, timing, on_pose
        self.tree = Tree(robot.frame)
        self._travel, self._position = Choice(self.catch_up, may_rest=False), Choice(self.catch_up, may_rest=True)
        self._gates: dict[tuple[str, str | None], Gate] = {}  # by topic and frame; transforms have no one frame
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
        elif message_type == topics.ODOMETRY.type:
            decoding.check_pose((reading := _read_odometry(message))[:7])
            if not is_body(frame := message.header.frame_id.lstrip("/")):
                self._pass(self._gate(topic, frame), topic, decoding.stamp_of(message.header.stamp), reading)
        else:
            self._from_pose(topic, message_type, message)

    def follower(self, topic: str, message_type: str, message: Any, getter: Getter) -> Follower:
        """For odometry or moving transforms with the same frames as this message, which was just heard."""
        if message_type in TRANSFORMS:
            return self._transform_follower(topic, message, getter)
        if is_body(frame := message.header.frame_id.lstrip("/")):
            raise ValueError(f"{topic} is not of the robot")
        gate, stamp_in, reading_in = self._gate(topic, frame), getter(*_STAMP), getter(*_ODOMETRY)

        def follow(data: Any) -> Heard | None:
            reading = reading_in(data)
            return self._pass(gate, topic, _stamp(stamp_in(data)), reading) if math.isfinite(sum(reading)) else None

        return follow

    def catch_up(self) -> None:
        """With each source's very latest reading."""
        for gate in self._gates.values():
            gate.catch_up()

    @property
    def next_review(self) -> int:
        return self._reviewed + _REVIEWED

    def take(self, now: int) -> list[Pose]:
        found = self._review(now) if abs(now - self._reviewed) >= _REVIEWED else []
        for choice in (self._travel, self._position):
            if choice.chosen and choice.chosen.waiting:
                found += choice.take()
        return found

    def finish(self, now: int) -> tuple[list[Pose], list[Pose]]:
        """What was waiting, and where each track ended."""
        self.catch_up()
        self._is_urgent = True
        waiting = [*self._review(now), *self.take(now)]
        return waiting, [*self._travel.close(), *self._position.close()]

    def start_afresh(self, unless_kept_since: int | None = None) -> None:
        """Each track's next pose is kept, even if the robot has not moved."""
        self.catch_up()
        for gate in self._gates.values():
            gate.forget()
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

    def _gate(self, topic: str, frame: str | None) -> Gate:
        if (gate := self._gates.get((topic, frame))) is None:
            look: Look = (
                partial(self._by_transform, topic) if frame is None else partial(self._by_odometry, topic, frame)
            )
            gate = Gate(self._interval, look)
            if len(self._gates) < 2 * _MOST_TRACKS:
                self._gates[topic, frame] = gate
        return gate

    def _pass(self, gate: Gate, topic: str, own_stamp: int | None, reading: Reading) -> Heard:
        readings = self.readings
        stamp, clock = self._timing(topic, own_stamp)
        if gate.hear(reading, stamp, clock):
            self.readings += 1
            return _PASSED_OVER
        return _LOOKED_AT if self.readings > readings else _NOTHING

    def _from_transforms(self, topic: str, message: Any) -> None:
        tree = self.tree
        followed, moving = (tree.body, tree.lead), tree.hear(message.transforms, is_static=topic.endswith("_static"))
        if followed != (tree.body, tree.lead):
            for gate in (gate for (_, frame), gate in self._gates.items() if frame is None):
                gate.forget()
        if moving:
            self._pass(self._gate(topic, None), topic, decoding.stamp_of(moving.header.stamp), read_transform(moving))

    def _transform_follower(self, topic: str, message: Any, getter: Getter) -> Follower:
        tree, gate, shape, edges, lead = self.tree, self._gate(topic, None), self.tree.shapes, [], None
        for at, (child, parent) in enumerate(map(frames_of, message.transforms)):
            read = getter(*(f"transforms.{at}.{path}" for path in FIELDS))
            edges += [(child, parent, read)] * tree.has(child)
            if child == tree.lead:
                lead = getter(*(f"transforms.{at}.{path}" for path in _STAMP)), read

        def follow(data: Any) -> Heard | None:
            if tree.shapes != shape:
                return None
            tree.move(edges, data := bytes(data))
            return self._pass(gate, topic, _stamp(lead[0](data)), lead[1](data)) if lead else _NOTHING

        return follow

    def _by_transform(self, topic: str, reading: Reading, stamp: int, clock: Clock) -> Track | None:
        first = None
        for frame, x, y, z, yaw in self.tree.body_poses(reading):
            track = self._add(TF_RANK, self._pose(topic, stamp, frame, x, y, z, yaw), clock)
            first = first or track
        return first

    def _by_odometry(self, topic: str, frame: str, reading: Reading, stamp: int, clock: Clock) -> Track | None:
        x, y, z, qx, qy, qz, qw = reading[:7]
        pose = self._pose(topic, stamp, frame, x, y, z, decoding.yaw_of(qx, qy, qz, qw))
        return self._from_stated(pose, clock, reading[7:])

    def _from_pose(self, topic: str, message_type: str, message: Any) -> None:
        own_stamp, frame = decoding.stamp_of(message.header.stamp), message.header.frame_id.lstrip("/")
        pose = decoding.pose_from(message.header, message.pose if message_type == GOAL else message.pose.pose, 0)
        if is_body(frame) or (message_type == GOAL and not (is_fixed(frame) or leaf(frame) == leaf(self._robot.frame))):
            return  # it is of something that the robot sees or holds
        self.catch_up()
        stamp, clock = self._timing(topic, own_stamp)
        self._from_stated(self._pose(topic, stamp, frame, pose.x, pose.y, pose.z, pose.yaw), clock, ())

    def _from_stated(self, pose: Pose, clock: Clock, twist: Reading) -> Track | None:
        topic, frame = pose.source, pose.frame_id
        if not _is_odometry(frame):
            return self._add(rank_of(topic, frame), self._on_map(pose), clock)
        track = self._add(rank_of(topic, frame), pose, clock)
        if track and track.is_frozen and clock and twist:
            reckoned = self._reckonings.setdefault(topic, Reckoning(pose)).advance(pose.stamp, clock[0], twist)
            self._add(SPEED_RANK, self._named(reckoned), clock)
        elif self._reckonings.pop(topic, None):
            self._travel.tracks.pop((topic, frame, SPEED_RANK), None)
        # The map's correction is for the odometry in the tree, which may be another estimate than this.
        is_in_use = track is self._travel.chosen and not self.tree.body
        if is_in_use and (placed := self._on_map(pose)) is not pose:
            self._add(TF_RANK, placed, clock)
        return track

    def _pose(self, topic: str, stamp: int, frame: str, x: float, y: float, z: float = 0.0, yaw: float = 0.0) -> Pose:
        place = self._robot.place_at(x, y, frame) if self._robot.places else ""
        return Pose(stamp=stamp, x=x, y=y, z=z, yaw=yaw, frame_id=frame, place=place, source=topic)

    def _on_map(self, pose: Pose) -> Pose:
        return pose if (placed := self.tree.on_map(pose)) is pose else self._named(placed)

    def _named(self, pose: Pose) -> Pose:
        return replace(pose, place=self._robot.place_at(pose.x, pose.y, pose.frame_id))

    def _from_fix(self, topic: str, message: Any) -> None:
        latitude, longitude = message.latitude, message.longitude
        if message.status.status < 0 or not (abs(latitude) < 90 and abs(longitude) <= 180 and (latitude or longitude)):
            return
        self._gps_frame = self._gps_frame or geographic_frame(latitude, longitude)
        stamp, clock = self._timing(topic, decoding.stamp_of(message.header.stamp))
        x, y = metres_in(self._gps_frame, latitude, longitude)
        (best, unknown, worst), variance = _GPS_METRES, float(message.position_covariance[0])
        least = min(max(2 * math.sqrt(variance), best), worst) if variance > 0 else unknown
        self._add(
            GPS_RANK, self._pose(topic, stamp, self._gps_frame, x, y), clock, thinning.WHOLE._replace(least=least)
        )

    def _add(self, rank: int, pose: Pose, clock: Clock, grain: Grain | None = None) -> Track | None:
        self.readings += 1
        choice = self._travel if _is_odometry(pose.frame_id) and rank != GPS_RANK else self._position
        if (track := choice.tracks.get(key := (pose.source, pose.frame_id, rank))) is None:
            if len(choice.tracks) >= _MOST_TRACKS:
                return None
            is_off_the_map = choice is self._position and leaf(pose.frame_id) != leaf(self._robot.frame)
            track = choice.tracks[key] = Track(pose.source, rank + GPS_RANK * is_off_the_map, pose, self._interval)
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
            lag, odometer = abs(pose.stamp - odometry.heard) / SECOND, odometry.odometer + odometry.unseen
            driven = odometer - metres + BRISK * lag if marked is odometry else None
            self._marks[track] = odometry, odometer - BRISK * lag * (odometry.moved == odometry.heard)
        else:
            self._marks.pop(track, None)
        grain = grain or (thinning.FOR_POSITION if odometry else thinning.WHOLE)
        if odometry and pose.stamp - odometry.moved > _AT_REST:  # so whatever changes a little is noise
            grain = _at_rest(grain)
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


@lru_cache(maxsize=64)
def _at_rest(grain: Grain) -> Grain:
    return grain._replace(least=max(4 * grain.least, 0.2))


def _stamp(parts: tuple[int, ...]) -> int | None:
    return stamp if (stamp := parts[0] * SECOND + parts[1]) > 0 else None
