"""What a simulator gives out, or a memory holds, as serialised messages. The same bytes go to a topic or into a bag."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envqa.io.ros import topics
from envqa.io.ros.robot.definitions import LOCALISATION, LOG
from envqa.io.ros.topics import Topic
from envqa.io.ros.typestore import typestore
from envqa.io.video import depth, jpeg
from envqa.ithor.room_state import ObjectState, RoomState
from envqa.records import Box, Episode, Frame, Note, Pose, Sighting, Step
from envqa.records.camera import CameraImage, Extras, Mask, Mount
from envqa.records.stamps import SECOND

Emission = Episode | Step | Sighting | Pose | CameraImage | RoomState

_ROSOUT = Topic("rosout", LOG, 1000, latched=True)
_POSE = Topic("pose", LOCALISATION, 300)
_LOG_LEVELS = {"debug": 10, "info": 20, "warn": 30, "error": 40, "fatal": 50}
_LAST_TIME = 2**31 * SECOND - 1
_LEGEND_VERSION = 1
_TO_OPTICAL = (-0.5, 0.5, -0.5, 0.5)  # from x forward and z up, to z forward and y down


class MessageEncoder:
    """Numbers the steps of one source as it encodes them."""

    def __init__(self, source: str, *, compress: bool, odom_frame_id: str = "odom", base_frame_id: str = "base_link"):
        self._source = source
        self._sequence = 0
        self._compress = compress
        self._frame_ids = (odom_frame_id, base_frame_id)
        self._legend: tuple[str, int] | None = None  # the episode and the length of the last one sent
        self._optical_frame_id: str | None = None  # whose fixed transform has been sent

    @property
    def topics(self) -> tuple[Topic, ...]:
        image = topics.COMPRESSED_IMAGE if self._compress else topics.IMAGE
        return topics.EPISODES, topics.STEPS, topics.SIGHTINGS, topics.TRUTH, topics.ODOMETRY, topics.CAMERA_INFO, image

    def extra_topics(self, extras: Extras) -> list[Topic]:
        return [
            *[topics.DEPTH_INFO, topics.COMPRESSED_DEPTH if self._compress else topics.DEPTH] * extras.depth,
            *[topics.LEGEND, topics.MASK_INFO, topics.MASK] * extras.masks,
            *[topics.STATIC_TF, topics.TF] * extras.tf,
        ]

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
                yield from self._camera_messages(emission)

    def _camera_messages(self, image: CameraImage) -> Iterator[tuple[Topic, dict[str, Any]]]:
        if image.mount:  # first, so that the image can be placed as soon as it arrives
            yield from self._transforms(image, image.mount)
        info = _camera_info(image)
        yield topics.CAMERA_INFO, info
        if self._compress:
            yield topics.COMPRESSED_IMAGE, _compressed(image, "rgb8; jpeg compressed bgr8", jpeg.encode(image.rgb))
        else:
            yield topics.IMAGE, _raw_image(image, "rgb8", image.rgb)
        if image.depth is not None:
            yield topics.DEPTH_INFO, info
            if self._compress:
                yield topics.COMPRESSED_DEPTH, _compressed(image, depth.COMPRESSED_FORMAT, depth.compress(image.depth))
            else:
                yield topics.DEPTH, _raw_image(image, "32FC1", image.depth.astype("<f4"))
        if image.mask:
            if self._legend != (legend := (image.mask.episode, len(image.mask.legend))):
                self._legend = legend
                yield topics.LEGEND, _legend(image.stamp, image.mask)
            yield topics.MASK_INFO, info
            yield topics.MASK, _raw_image(image, "16UC1", image.mask.pixels.astype("<u2"))

    def _transforms(self, image: CameraImage, mount: Mount) -> Iterator[tuple[Topic, dict[str, Any]]]:
        (odom, base), stamp, pose = self._frame_ids, image.stamp, mount.base
        link = re.sub(r"(_optical)?(_frame)?$", "", image.frame_id, count=1) + "_link"
        if self._optical_frame_id != image.frame_id:
            self._optical_frame_id = image.frame_id
            fixed = _transform(stamp, link, image.frame_id, (0.0, 0.0, 0.0), _TO_OPTICAL)
            yield topics.STATIC_TF, {"transforms": [fixed]}
        turn = 0.0, 0.0, math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
        tilt = 0.0, math.sin(mount.pitch / 2), 0.0, math.cos(mount.pitch / 2)
        body = _transform(stamp, odom, base, (pose.x, pose.y, pose.z), turn)
        yield topics.TF, {"transforms": [body, _transform(stamp, base, link, (0.0, 0.0, mount.height), tilt)]}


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


def _transform(stamp: int, parent: str, child: str, offset: tuple[float, ...], rotation: tuple[float, ...]) -> Any:
    parts = _message("geometry_msgs/msg/Vector3", *offset), _message("geometry_msgs/msg/Quaternion", *rotation)
    transform = _message("geometry_msgs/msg/Transform", *parts)
    return _message("geometry_msgs/msg/TransformStamped", _header(stamp, parent), child, transform)


def _raw_image(image: CameraImage, encoding: str, pixels: NDArray[Any]) -> dict[str, Any]:
    height, width = pixels.shape[:2]
    data = pixels.ravel().view(np.uint8)
    layout = {"height": height, "width": width, "encoding": encoding, "is_bigendian": 0, "step": len(data) // height}
    return {"header": _header(image.stamp, image.frame_id), "data": data} | layout


def _compressed(image: CameraImage, layout: str, data: bytes) -> dict[str, Any]:
    return {"header": _header(image.stamp, image.frame_id), "format": layout, "data": np.frombuffer(data, np.uint8)}


def _legend(stamp: int, mask: Mask) -> dict[str, Any]:
    objects = {number: {"id": object_id, "type": name} for number, (object_id, name) in mask.legend.items()}
    legend = {"version": _LEGEND_VERSION, "episode": mask.episode, "stamp": stamp, "objects": objects}
    return {"data": json.dumps(legend)}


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
