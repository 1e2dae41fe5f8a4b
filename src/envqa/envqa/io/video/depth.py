"""Telling depth from photographs. A model that is shown depth describes it as a dark room."""

import re
from functools import lru_cache
from typing import Any

NOT_A_PHOTOGRAPH = "depth is not a photograph, and is not stored"

_DEPTH_WORDS = {"depth", "disparity"}
_DEVICE_WORDS = {"cam", "camera", "sensor"}  # as in depth_camera/image_raw, which is that device's colour image
_PHOTOGRAPH = re.compile(r"rgb|colou?r|ir|infra(red)?\d?")
_DEPTH_FORMAT = re.compile(r"(16[US]|32[FS]|64F)C1|depth", re.I)
_PNG = b"\x89PNG"
_DEPTH_HEADER_BYTES = 12  # compressed_depth_image_transport's, before its PNG


@lru_cache(maxsize=1024)
def is_depth_topic(topic: str) -> bool:
    """The last part of the name that says either way decides."""
    for part in reversed(topic.split("/")):
        words = set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", part).lower()))
        if words & _DEPTH_WORDS and not words & _DEVICE_WORDS:
            return True
        if _PHOTOGRAPH.fullmatch(part.lower()):
            break
    return False


def is_depth(topic: str, message: Any) -> bool:
    layout = message.encoding if hasattr(message, "encoding") else message.format
    if is_depth_topic(topic) or _DEPTH_FORMAT.search(layout):
        return True
    if layout.startswith("mono16") and "depth" in topic.lower():
        return not any(_PHOTOGRAPH.fullmatch(part) for part in topic.lower().split("/"))
    return hasattr(message, "format") and bytes(message.data[_DEPTH_HEADER_BYTES : _DEPTH_HEADER_BYTES + 4]) == _PNG
