"""Dictionaries and lists, from JSON or protobuf, as messages with attributes."""

import base64
import math
from types import SimpleNamespace
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys.store import Typestore

from envqa.io.ros.robot.definitions import LOG, LOG_ROS1

_OTHER_NAMES = {"sec": ("secs", "seconds"), "nanosec": ("nsec", "nsecs", "nanos")}
_REQUIRED = {LOG: ("level", "msg"), LOG_ROS1: ("level", "msg")}
_FLAT = {  # what a robot on a floor may leave out
    "geometry_msgs/msg/Point": {"z": 0.0},
    "geometry_msgs/msg/Quaternion": {"x": 0.0, "y": 0.0, "z": 0.0, "w": 1.0},
}
_BYTES = ("uint8", "byte", "char", "octet")


def as_object(value: Any) -> Any:
    """A message that is no object has its value in `data`, as those of std_msgs do."""
    return _plain(value if isinstance(value, dict) else {"data": value})


def as_ros(store: Typestore, message_type: str, fields: Any) -> Any:
    """As that type's own deserialiser gives it. A real number that is left out is NaN, since 0 would be a reading."""
    if not isinstance(fields, dict) or not all(name in fields for name in _REQUIRED.get(message_type, ())):
        raise TypeError(message_type)
    fields, values = _FLAT.get(message_type, {}) | fields, []
    for name, description in store.fielddefs[message_type][1]:
        given = next((fields[each] for each in (name, *_OTHER_NAMES.get(name, ())) if each in fields), None)
        values.append(_field(store, description[0], description[1], given))
    return store.types[message_type](*values)


def _field(store: Typestore, kind: Nodetype, detail: Any, value: Any) -> Any:
    if kind == Nodetype.NAME:
        return as_ros(store, detail, {} if value is None else value)
    if kind == Nodetype.BASE:
        return _scalar(detail[0], value)
    (item_kind, item), length = detail
    base = item[0] if item_kind == Nodetype.BASE else ""
    if base in _BYTES and isinstance(value, str | bytes):
        return np.frombuffer(base64.b64decode(value) if isinstance(value, str) else value, np.uint8)
    if not isinstance(value, list | None):
        raise TypeError(value)
    items = [_field(store, item_kind, item, each) for each in value or [None] * length * (kind == Nodetype.ARRAY)]
    return items if base in ("", "string") else np.array(items, np.uint8 if base in _BYTES else base)


def _scalar(base: str, value: Any) -> Any:
    if base == "string":
        if not isinstance(value, str | None):
            raise TypeError(value)
        return _plain(value or "")
    if base.startswith("float"):
        return math.nan if value is None else float(value)
    number = 0 if value is None else int(value)
    if base == "bool":
        return bool(number)
    limits = np.iinfo(np.int16 if base in _BYTES else base)  # a `byte` is signed in ROS 1, and not in ROS 2
    if not limits.min <= number <= limits.max:
        raise ValueError(number)
    return number


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return SimpleNamespace(**{_plain(name): _plain(each) for name, each in value.items()})
    if isinstance(value, list):
        return [_plain(each) for each in value]
    if isinstance(value, str) and not value.isascii():
        return value.encode(errors="replace").decode()  # JSON can spell half of a surrogate pair
    return value
