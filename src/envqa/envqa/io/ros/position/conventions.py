"""What the names of topics and frames say about whose pose they hold, and how far to trust it."""

import re
from functools import lru_cache

from envqa.io.ros import topics
from envqa.io.ros.robot.definitions import FIX, GOAL, LOCALISATION, TRANSFORMS
from envqa.records.points import is_odometry

# The lowest rank is preferred. Those of topics lie around these.
BEST, TF_RANK, SPEED_RANK, GPS_RANK = 0, 3, 6, 7

ROBOT_WORD = re.compile(
    r"robot|bot($|_|\d)|turtle|rover|drone|vehicle|crazyflie|(^|_)(amr|agv|uav|ugv|usv|tb|cf|car)_?\d*$", re.IGNORECASE
)
_OF_ANOTHER = re.compile(
    r"initial_?pose|set_?(pose|point)|goal|target|marker|object|obstacle|aruco|apriltag|fiducial|landmark|waypoint"
    r"|look_?ahead|carrot|desired|command|reference|predict|detect|person|people|human|pedestrian|grasp|gripper"
    r"|effector|cartesian|base_station|(^|[/_])(tags?|dock|docking|cmd|ref|ee|eef|tcp|tool|hand|arm|head)\d*($|[/_])",
    re.IGNORECASE,
)
_A_THING = re.compile(r"(^|[/_])(box|ball|cube|cup|door|table|pallet|wand|board|cart|shelf|home)\d*($|[/_])", re.I)
_OWN_POSE = re.compile(
    r"(^|/)pose(_?stamped)?$|(robot|current|base|tracked|estimated|global|map|odom|vehicle|ekf|ndt|amcl|gnss)_pose"
    r"|slam|locali[sz]|ground_?truth|mocap|vicon|optitrack|vrpn",
    re.IGNORECASE,
)
_BODY = re.compile(r"base(_?(link|footprint|frame))?|body|chassis(_link)?", re.IGNORECASE)
_FIXED = re.compile(r"map|world|earth|utm|origin|mocap|vicon|optitrack|camera_init|^(enu|vision|global)$", re.I)
_SECOND_HAND = re.compile(r"nois|raw|visual|vio|laser|lidar|scan|icp|rf2o|cam|zed|t265|gps|gnss|imu", re.IGNORECASE)
_ODOMETRIES = (re.compile(r"filtered|ekf|fused|combined|local$"), re.compile(r"(^|/)odom(etry)?$|wheel|encoder"))
_PART = re.compile(r"wheel|encoder|control|driv|platform|base")


def leaf(name: str) -> str:
    return name.rpartition("/")[2]


@lru_cache(maxsize=4096)
def locates(topic: str, message_type: str) -> bool:
    """Whether the topic may say where the robot itself is."""
    if message_type in TRANSFORMS:
        return leaf(topic) in ("tf", "tf_static")
    if message_type == GOAL:
        return bool(_OWN_POSE.search(topic)) and not (_OF_ANOTHER.search(topic) or _A_THING.search(topic))
    return message_type == topics.ODOMETRY.type or (
        message_type in (LOCALISATION, FIX) and not _OF_ANOTHER.search(topic)
    )


@lru_cache(maxsize=4096)
def rank_of(topic: str, frame: str) -> int:
    if _OF_ANOTHER.search(topic) or _SECOND_HAND.search(topic):
        return TF_RANK + 2
    if not is_odometry(frame):
        return BEST if leaf(topic) == "amcl_pose" else TF_RANK + 1
    if leaf(topic) == "odom" and not _PART.search(topic):
        return BEST
    return next((rank for rank, name in enumerate(_ODOMETRIES, 1) if name.search(topic)), TF_RANK + 1)


@lru_cache(maxsize=4096)
def is_fixed(frame: str) -> bool:
    """To the ground, as opposed to the robot or a sensor."""
    return is_odometry(frame) or bool(_FIXED.search(leaf(frame)))


@lru_cache(maxsize=4096)
def is_body(frame: str) -> bool:
    return bool(_BODY.fullmatch(leaf(frame))) and not _OF_ANOTHER.search(frame)


def is_robot(frame: str, parent: str) -> bool:
    """A frame that is called after the robot itself, as in turtlesim and motion capture."""
    is_named = ROBOT_WORD.search(leaf(frame)) and not (is_fixed(frame) or _OF_ANOTHER.search(frame))
    return bool(is_named) and is_fixed(parent)


def is_carried(frame: str, parent: str) -> bool:
    """Whatever odometry follows goes with the robot, even if it is only its camera or its laser."""
    return is_odometry(parent) and bool(_SECOND_HAND.search(leaf(frame))) and not _OF_ANOTHER.search(frame)
