"""Writes a shift as a rosbag2 MCAP bag with zstd chunks, and its places as a robot file."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from rosbags.interfaces import Nodetype, Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from measurements.shifts.shift import Fields, Shift

DEFINITIONS = {
    "vision_msgs/msg/ObjectHypothesis": "string class_id\nfloat64 score",
    "vision_msgs/msg/ObjectHypothesisWithPose": "ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose",
    "vision_msgs/msg/Point2D": "float64 x\nfloat64 y",
    "vision_msgs/msg/Pose2D": "Point2D position\nfloat64 theta",
    "vision_msgs/msg/BoundingBox2D": "Pose2D center\nfloat64 size_x\nfloat64 size_y",
    "vision_msgs/msg/Detection2D": (
        "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox2D bbox\nstring id"
    ),
    "vision_msgs/msg/Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
    "amr_msgs/msg/LiftStatus": "std_msgs/Header header\nfloat32 height\nfloat32 payload_kg\nbool raised",
    "agri_msgs/msg/SprayerState": "std_msgs/Header header\nbool spraying\nfloat32 tank_level\nfloat32 pressure",
    "ward_msgs/msg/Drawer": "std_msgs/Header header\nbool open\nuint8 item_count",
}
LATCHED = ("/tf_static", "/map", "/amcl_pose", "/rosout", "/_action/status")
LATENCY = 2_000_000  # nanoseconds from a message's stamp to the recorder


@cache
def typestore() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    store.register({k: v for name, text in DEFINITIONS.items() for k, v in get_types_from_msg(text, name).items()})
    return store


def _value(field: Any, given: Any) -> Any:
    node, detail = field
    if node == Nodetype.NAME:
        return _empty(detail) if given is None else _message(detail, given)
    if node == Nodetype.BASE:
        return given if given is not None else {"string": "", "bool": False}.get(detail[0], 0)
    element, length = detail
    if element[0] == Nodetype.NAME or element[1][0] == "string":
        return [_value(element, item) for item in given or ()]
    return np.asarray([0] * (length if node == Nodetype.ARRAY else 0) if given is None else given, element[1][0])


def _message(kind: str, fields: Fields) -> object:
    store = typestore()
    values = {name: _value(field, fields.get(name)) for name, field in store.fielddefs[kind][1]}
    if unknown := fields.keys() - values.keys():
        raise ValueError(f"{kind} has no {', '.join(sorted(unknown))}")
    return store.types[kind](**values)


@cache
def _empty(kind: str) -> object:
    return _message(kind, {"w": 1} if kind == "geometry_msgs/msg/Quaternion" else {})


def _qos(topic: str) -> Qos:
    durability = QosDurability.TRANSIENT_LOCAL if topic.endswith(LATCHED) else QosDurability.VOLATILE
    never = QosTime(9223372036, 854775807)
    reliable, automatic = QosReliability.RELIABLE, QosLiveliness.AUTOMATIC
    return Qos(QosHistory.KEEP_LAST, 10, reliable, durability, never, never, automatic, never, False)


def write_bag(shift: Shift, path: Path) -> None:
    store = typestore()
    writer = Writer(path, version=9, storage_plugin=StoragePlugin.MCAP)
    writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    with writer:
        connections = {
            topic: writer.add_connection(topic, kind, typestore=store, offered_qos_profiles=[_qos(topic)])
            for topic, kind in sorted(shift.types.items())
        }
        for t, topic, fields in sorted(shift.messages, key=lambda message: message[0]):
            kind = shift.types[topic]
            data = store.serialize_cdr(_message(kind, fields), kind)
            writer.write(connections[topic], shift.nanoseconds(t) + LATENCY, data)


def write_robot_file(shift: Shift, path: Path) -> None:
    places = {name: {"x": x, "y": y, "radius": radius} for name, (x, y, radius) in shift.places.items()}
    path.write_text(yaml.safe_dump({"places": places}, default_flow_style=None, sort_keys=False), encoding="utf-8")
