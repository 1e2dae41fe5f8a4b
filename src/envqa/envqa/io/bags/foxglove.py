"""Foxglove's schemas, as the fields of the ROS types that say the same."""

from collections.abc import Callable
from typing import Any, NamedTuple

from envqa.io.ros import topics
from envqa.io.ros.robot.definitions import GOAL, LOG

Fields = dict[str, Any]

_LEVELS = {"UNKNOWN": 0, "DEBUG": 10, "INFO": 20, "WARNING": 30, "ERROR": 40, "FATAL": 50}  # in Foxglove's order
_TRANSFORMS = "tf2_msgs/msg/TFMessage"


class Counterpart(NamedTuple):
    type: str
    fields: Callable[[Fields], Fields]


def _stamped(fields: Fields, frame: str = "frame_id") -> Fields:
    return fields | {"header": {"stamp": fields.get("timestamp"), "frame_id": fields.get(frame)}}


def _log(fields: Fields) -> Fields:
    level = fields["level"]
    levels: dict[str | int, int] = dict([*_LEVELS.items(), ("WARN", 30), *enumerate(_LEVELS.values())])
    level = levels[level.upper() if isinstance(level, str) else level]
    return fields | {"stamp": fields.get("timestamp"), "level": level, "msg": fields["message"]}


def _transform(fields: Fields) -> Fields:
    translation = fields.get("translation") or dict.fromkeys("xyz", 0.0)
    transform = {"translation": translation, "rotation": fields.get("rotation")}
    return _stamped(fields, "parent_frame_id") | {"transform": transform}


def _fix(fields: Fields) -> Fields:
    return _stamped(fields) | {"status": {"status": 0}}  # Foxglove has no way to say that there is no fix


COUNTERPARTS = {
    "foxglove.Log": Counterpart(LOG, _log),
    "foxglove.CompressedImage": Counterpart(topics.COMPRESSED_IMAGE.type, _stamped),
    "foxglove.CompressedVideo": Counterpart(topics.COMPRESSED_IMAGE.type, _stamped),
    "foxglove.RawImage": Counterpart(topics.IMAGE.type, _stamped),
    "foxglove.PoseInFrame": Counterpart(GOAL, _stamped),
    "foxglove.LocationFix": Counterpart("sensor_msgs/msg/NavSatFix", _fix),
    "foxglove.FrameTransform": Counterpart(_TRANSFORMS, lambda fields: {"transforms": [_transform(fields)]}),
    "foxglove.FrameTransforms": Counterpart(
        _TRANSFORMS, lambda fields: {"transforms": [_transform(each) for each in fields["transforms"]]}
    ),
}
