"""Which robot each topic is of.

A namespace is as often a part of one robot, as in /wheel/odom, as it is a robot. So namespaces and TF prefixes are
taken for several robots only where each has something that a robot has one of, and its name is not that of a part.
"""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from envqa.io.ros import topics
from envqa.io.ros.position.conventions import ROBOT_WORD, is_body, is_fixed, is_robot, leaf, locates
from envqa.io.ros.position.maps import is_map
from envqa.io.ros.robot import definitions as types

_PART = re.compile(
    r"wheel|encoder|laser|lidar|scan|radar|sonar|visual|vision|stereo|rgbd|depth|cam(era|\d|$|_)|zed|realsense|[td]\d{3}"
    r"|odom|slam|loam|rtabmap|cartographer|mapping|locali[sz]|estimat|filter|fus(ed|ion)|ground_?truth|mocap|vicon|gazebo"
    r"|control|driv(e|er)|planner|server|node|sensor|platform|mavros|fmu|velodyne|ouster|livox|novatel|ublox|hardware"
    r"|(^|_)(imu|gps|gnss|ins|rtk|ekf|ukf|vio|vo|lio|icp|gicp|kiss|vins|rf2o|ndt|dlio|dlo|amcl|base|arm|nav2?|gt|sim|raw"
    r"|local|global|front|rear|left|right|mobile|leg|legs|diff|ackermann|model|state)\d*($|_)",
    re.IGNORECASE,
)
_A_ROBOT = re.compile(r"robot|bot($|_|\d)|rover|drone|vehicle|(^|_)(amr|agv|uav|ugv|tb)|\d$", re.IGNORECASE)
_NAVIGATOR = re.compile(r"/(navigate_to_pose/_action|move_base)/status$")
_LOCATING = (topics.ODOMETRY.type, types.LOCALISATION)
_ODOMETRY = "odometry"
_BODY = "body"


class _Share(NamedTuple):
    """Of a TF message, what one robot needs."""

    owner: str
    transforms: list[Any]


class Fleet:
    """A robot goes by its prefix: its namespace below the recording's own, or the first part of its frames' names."""

    def __init__(self, namespace: str = "/") -> None:
        self._namespace = namespace.strip("/")
        self._has = defaultdict[str, set[str]](set)
        self._framed: set[str] = set()
        self._known: set[tuple[str, str, str]] = set()
        self.several: frozenset[str] = frozenset()  # their prefixes; empty while there is one robot

    def learn(self, topic: str, message_type: str, message: Any = None) -> None:
        if message_type not in types.TRANSFORMS:
            self._learn(topic, message_type, message, _frame_prefix(topic, message_type, message))
        elif not (topic.endswith("_static") or isinstance(message, _Share)):
            for child, parent, _ in _transforms(message):
                if frame := _robot_in(child, parent):
                    self._learn(topic, message_type, message, frame)

    def shares(self, topic: str, message_type: str, message: Any) -> list[Any] | None:
        """A TF message that several robots have in common, as one for each. None for any other message."""
        if message_type not in types.TRANSFORMS or not self.several or isinstance(message, _Share):
            return None
        if self.owner(topic, message_type):
            return None
        everyone, found = sorted(self.several | ({""} & self._has.keys())), defaultdict[str, list[Any]](list)
        for child, parent, transform in _transforms(message):
            own = self._owner_of(_robot_in(child, parent) + "/", child, parent + "/")
            # A frame without a prefix is the world's, or else that of the robot without one.
            for owner in [own] if own else everyone if is_fixed(child) else [""] * ("" in everyone):
                found[owner].append(transform)
        return [_Share(*share) for share in found.items()]

    def _learn(self, topic: str, message_type: str, message: Any, frame: str) -> None:
        if (topic, message_type, frame) in self._known:
            return
        self._known.add((topic, message_type, frame))
        prefix = self._prefix(topic)
        if (sign := _sign(topic, message_type)) is None or (message_type in _LOCATING and not (prefix or message)):
            return  # until a message has shown its frame
        if sign == _BODY and not frame:  # any number of things may have a pose
            return
        self._has[prefix or frame].add(sign)
        if frame and (prefix or frame).endswith(frame):
            self._framed.add(prefix or frame)
        apart = {each for each in self._has if each and any(self._differ(each, other) for other in self._has)}
        self.several |= apart

    def owner(self, topic: str, message_type: str, message: Any = None) -> str:
        """Empty for a lone robot, and for what is of none of several."""
        if not self.several:
            return ""
        if isinstance(message, _Share):
            return message.owner
        paths = [self._relative(topic), _frame_prefix(topic, message_type, message) + "/"]
        if message_type in (types.LOG, types.LOG_ROS1) and message:
            paths.append(self._relative(message.name.replace(".", "/")))
        return self._owner_of(*paths)

    def owners(self, topic: str, message_type: str, message: Any = None) -> list[str]:
        """A map that is of none of several robots is of each that has no map of its own."""
        owner = self.owner(topic, message_type, message)
        if owner or not self.several or not is_map(topic, message_type):
            return [owner]
        mapped = {self.owner(name, kind) for name, kind, _ in self._known if is_map(name, kind)}
        return sorted((self.several - mapped) | ({""} & self._has.keys()))

    def _owner_of(self, *paths: str) -> str:
        owners = (each for path in paths for each in sorted(self.several, key=len)[::-1] if path.startswith(f"{each}/"))
        return next(owners, "")

    @property
    def lone(self) -> str:
        """The prefix of the robot that was found first, unless that has none."""
        return next(iter(self._has), "") if self.several or len(self._has) == 1 else ""

    def name(self, owner: str) -> str:
        parts = (owner or ("" if self.several else self.lone) or self._namespace).split("/")
        return "_".join(parts) if parts[-1] == "robot" else parts[-1]

    def _differ(self, one: str, other: str) -> bool:
        if one == other:
            return False
        shared, is_named = self._has[one] & self._has[other], self._is_named(one)
        if not other:  # a second odometry beside the robot's own is most often another estimate of the same
            return bool(shared - {_ODOMETRY}) or (bool(shared) and is_named)
        return bool(shared) or (is_named and self._is_named(other))

    def _is_named(self, prefix: str) -> bool:
        return prefix in self._framed or bool(_A_ROBOT.search(prefix))

    def _relative(self, name: str) -> str:
        return name.lstrip("/").removeprefix(f"{self._namespace}/" if self._namespace else "")

    def _prefix(self, topic: str) -> str:
        parts = _NAVIGATOR.sub("/", "/" + self._relative(topic)).split("/")[1:-1]
        return "/".join(takewhile(_may_be_a_robot, parts))


def _may_be_a_robot(name: str) -> bool:
    return bool(re.match(r"robot_?\d+$", name)) or not _PART.search(name)


def _sign(topic: str, message_type: str) -> str | None:
    """What a robot has just one of."""
    if message_type == topics.ODOMETRY.type:
        return _ODOMETRY
    if message_type == types.LOCALISATION:
        return "localisation" if topic.endswith("amcl_pose") else None
    if message_type in types.TRANSFORMS or (message_type in (types.GOAL, types.FIX) and locates(topic, message_type)):
        return _BODY
    if message_type in (topics.STEPS.type, topics.EPISODES.type):
        return message_type
    return "navigator" if _NAVIGATOR.search(topic) else None


def _transforms(message: Any) -> list[tuple[str, str, Any]]:
    """Each with its frame and its parent. A malformed message is left for its reader to refuse."""
    try:
        return [(t.child_frame_id.lstrip("/"), t.header.frame_id.lstrip("/"), t) for t in message.transforms]
    except (AttributeError, TypeError):
        return []


@lru_cache(maxsize=4096)
def _robot_in(frame: str, parent: str) -> str:
    """The robot whose body this transform moves, if the frame names one."""
    if is_robot(frame, parent):
        return leaf(frame)
    prefix = frame.rpartition("/")[0].partition("/")[0]
    return prefix if prefix and is_body(frame) and is_fixed(parent) and _may_be_a_robot(prefix) else ""


@lru_cache(maxsize=4096)
def _robot_named(topic: str) -> str:
    """As in /vrpn_client_node/robot1/pose."""
    return next((part for part in topic.split("/")[:-1] if ROBOT_WORD.search(part) and _may_be_a_robot(part)), "")


def _frame_prefix(topic: str, message_type: str, message: Any) -> str:
    if message_type in (types.GOAL, types.FIX):
        return _robot_named(topic)
    if message is None or message_type != topics.ODOMETRY.type:
        return ""
    frame = str(getattr(message, "child_frame_id", "")) or str(
        getattr(getattr(message, "header", None), "frame_id", "")
    )
    prefix = frame.strip("/").rpartition("/")[0].partition("/")[0]
    return prefix if prefix and _may_be_a_robot(prefix) else ""
