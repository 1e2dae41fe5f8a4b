"""What a simulator gives out, as serialised messages. The same bytes go to a topic or into a bag."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from envqa.household.truth import ObjectState, RoomState
from envqa.ingest import jpeg, topics
from envqa.ingest.topics import Topic
from envqa.ingest.typestore import typestore
from envqa.records import Box, Episode, Pose, Sighting, Step
from envqa.records.camera import CameraImage
from envqa.records.stamps import SECOND

Emission = Episode | Step | Sighting | Pose | CameraImage | RoomState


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
            yield topic, bytes(typestore().serialize_cdr(_message(topic.type, **fields), topic.type))

    def _messages(self, emission: Emission) -> Iterator[tuple[Topic, dict[str, Any]]]:
        match emission:
            case Sighting(stamp=stamp, box=box):
                yield topics.SIGHTINGS, _fields(emission, stamp=_time(stamp), box=_region(box))
            case Step(start=start, end=end):
                self._sequence += 1
                numbered = _fields(emission, source=self._source, sequence=self._sequence)
                yield topics.STEPS, numbered | {"start": _time(start), "end": _time(end)}
            case Episode(start=start, end=end):
                yield topics.EPISODES, _fields(emission, start=_time(start), end=_time(end))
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


def _message(message_type: str, *values: Any, **fields: Any) -> Any:
    return typestore().types[message_type](*values, **fields)


def _fields(record: Episode | Step | Sighting | RoomState | ObjectState, **converted: Any) -> dict[str, Any]:
    """These records have the same field names as their messages."""
    return {name: getattr(record, name) for name in record.__dataclass_fields__} | converted


def _time(stamp: int | None) -> Any:
    return _message("builtin_interfaces/msg/Time", *divmod(stamp or 0, SECOND))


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
