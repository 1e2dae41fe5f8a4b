"""What a simulator gives out, or a memory holds, as serialised messages. The same bytes go to a topic or into a bag."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from envqa.io.ros import topics
from envqa.io.ros.robot.definitions import LOCALISATION, LOG
from envqa.io.ros.topics import Topic
from envqa.io.ros.typestore import typestore
from envqa.io.video import jpeg
from envqa.ithor.room_state import ObjectState, RoomState
from envqa.records import Box, Episode, Frame, Note, Pose, Sighting, Step
from envqa.records.camera import CameraImage
from envqa.records.stamps import SECOND

Emission = Episode | Step | Sighting | Pose | CameraImage | RoomState

_ROSOUT = Topic("rosout", LOG, 1000, latched=True)
_POSE = Topic("pose", LOCALISATION, 300)
_LOG_LEVELS = {"debug": 10, "info": 20, "warn": 30, "error": 40, "fatal": 50}
_LAST_TIME = 2**31 * SECOND - 1


class MessageEncoder:
    """Numbers the steps of one source as it encodes them."""

    def __init__(self, source: str, *, compress: bool, odom_frame_id: str = "odom", base_frame_id: str = "base_link"):
        self._source = source
        self._sequence = 0
        self._compress = compress
        self._frame_ids = (odom_frame_id, base_frame_id)

    @property
    def topics(self) -> tuple[Topic, ...]:
        image = topics.COMPRESSED_IMAGE if self._compress else topics.IMAGE
        return topics.EPISODES, topics.STEPS, topics.SIGHTINGS, topics.TRUTH, topics.ODOMETRY, topics.CAMERA_INFO, image

    def encode(self, emission: Emission) -> Iterator[tuple[Topic, bytes]]:
        for topic, fields in self._messages(emission):
            yield topic, serialised(topic, fields)

    def _messages(self, emission: Emission) -> Iterator[tuple[Topic, dict[str, Any]]]:
        match emission:
            case Sighting() | Episode():
                yield _record_fields(emission)
            case Step():
                self._sequence += 1
                yield _record_fields(replace(emission, source=self._source, sequence=self._sequence))
            case RoomState(stamp=stamp, objects=objects):
                yield topics.TRUTH, _fields(emission, stamp=_time(stamp), objects=[_object(o) for o in objects])
            case Pose():
                yield topics.ODOMETRY, _odometry(emission, *self._frame_ids)
            case CameraImage():
                yield topics.CAMERA_INFO, _camera_info(emission)
                if self._compress:
                    yield topics.COMPRESSED_IMAGE, _compressed_image(emission)
                else:
                    yield topics.IMAGE, _raw_image(emission)


def record_message(record: Episode | Step | Sighting | Frame | Pose | Note) -> tuple[Topic, bytes]:
    """A stored record, as nearly as a standard message can hold it."""
    topic, fields = _record_fields(record)
    return topic, serialised(topic, fields)


def serialised(topic: Topic, fields: dict[str, Any]) -> bytes:
    return bytes(typestore().serialize_cdr(_message(topic.type, **fields), topic.type))


def _record_fields(record: Episode | Step | Sighting | Frame | Pose | Note) -> tuple[Topic, dict[str, Any]]:
    match record:
        case Episode() | Step():
            topic = topics.STEPS if isinstance(record, Step) else topics.EPISODES
            return topic, _fields(record, start=_time(record.start), end=_time(record.end))
        case Sighting():
            return topics.SIGHTINGS, _fields(record, stamp=_time(record.stamp), box=_region(record.box))
        case Pose():
            odometry = _odometry(record, record.frame_id, "base_link")
            if "odom" in record.frame_id:
                return topics.ODOMETRY, odometry
            return _POSE, {name: odometry[name] for name in ("header", "pose")}
        case Frame():
            parts = re.findall(r"[A-Za-z_][A-Za-z0-9_]*", record.camera) or ["camera"]
            topic = topics.COMPRESSED_IMAGE._replace(name="/".join((*parts, "compressed")))
            header = _header(record.stamp, record.id.rpartition("@")[0])
            return topic, {"header": header, "format": "jpeg", "data": np.frombuffer(record.jpeg, np.uint8)}
        case Note():
            said = {"level": _LOG_LEVELS.get(record.level, 20), "name": record.source, "msg": record.text}
            return _ROSOUT, said | {"stamp": _time(record.stamp), "file": "", "function": "", "line": 0}


def _message(message_type: str, *values: Any, **fields: Any) -> Any:
    return typestore().types[message_type](*values, **fields)


def _fields(record: Episode | Step | Sighting | RoomState | ObjectState, **converted: Any) -> dict[str, Any]:
    """These records have the same field names as their messages."""
    return {name: getattr(record, name) for name in record.__dataclass_fields__ if name != "run"} | converted


def _time(stamp: int | None) -> Any:
    """Zero, which ROS takes as unknown, for a stamp that a message cannot hold."""
    return _message("builtin_interfaces/msg/Time", *divmod(stamp if stamp and 0 < stamp <= _LAST_TIME else 0, SECOND))


def _header(stamp: int, frame_id: str) -> Any:
    return _message("std_msgs/msg/Header", _time(stamp), frame_id)


def _region(box: Box | None) -> Any:
    left, top, right, bottom = box or (0, 0, 0, 0)
    return _message("sensor_msgs/msg/RegionOfInterest", left, top, bottom - top, right - left, do_rectify=False)


def _object(state: ObjectState) -> Any:
    position = _message("geometry_msgs/msg/Point", *state.position)
    return _message("envqa_interfaces/msg/ObjectState", **_fields(state, position=position))


def _odometry(pose: Pose, odom_frame_id: str, base_frame_id: str) -> dict[str, Any]:
    position = _message("geometry_msgs/msg/Point", pose.x, pose.y, pose.z)
    heading = _message("geometry_msgs/msg/Quaternion", 0.0, 0.0, math.sin(pose.yaw / 2), math.cos(pose.yaw / 2))
    placed = _message("geometry_msgs/msg/Pose", position, heading)
    zero = _message("geometry_msgs/msg/Vector3", 0.0, 0.0, 0.0)  # the agent moves in jumps, and rests between them
    still = _message("geometry_msgs/msg/Twist", zero, zero)
    return {
        "header": _header(pose.stamp, odom_frame_id),
        "child_frame_id": base_frame_id,
        "pose": _message("geometry_msgs/msg/PoseWithCovariance", placed, np.zeros(36)),
        "twist": _message("geometry_msgs/msg/TwistWithCovariance", still, np.zeros(36)),
    }


def _raw_image(image: CameraImage) -> dict[str, Any]:
    height, width, _ = image.rgb.shape
    layout = {"height": height, "width": width, "encoding": "rgb8", "is_bigendian": 0, "step": 3 * width}
    return {"header": _header(image.stamp, image.frame_id), "data": image.rgb.ravel()} | layout


def _compressed_image(image: CameraImage) -> dict[str, Any]:
    data = np.frombuffer(jpeg.encode(image.rgb), np.uint8)
    return {"header": _header(image.stamp, image.frame_id), "format": "rgb8; jpeg compressed bgr8", "data": data}


def _camera_info(image: CameraImage) -> dict[str, Any]:
    height, width, _ = image.rgb.shape
    focal = height / 2 / math.tan(math.radians(image.field_of_view) / 2)
    projection = np.array([[focal, 0, (width - 1) / 2, 0], [0, focal, (height - 1) / 2, 0], [0, 0, 1, 0]])
    return {
        "header": _header(image.stamp, image.frame_id),
        "height": height,
        "width": width,
        "distortion_model": "plumb_bob",
        "d": np.zeros(5),
        "k": projection[:, :3].ravel(),
        "r": np.eye(3).ravel(),
        "p": projection.ravel(),
        "binning_x": 0,
        "binning_y": 0,
        "roi": _region(None),
    }
