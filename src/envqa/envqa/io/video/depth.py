"""Telling depth from photographs. A model that is shown depth describes it as a dark room."""

import io
import re
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

COMPRESSED_FORMAT = "16UC1; compressedDepth png"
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


def compress(metres: NDArray[np.float32]) -> bytes:
    """As compressed_depth_image_transport does it: millimetres in a PNG, with 0 for no reading."""
    millimetres = np.where(metres < 65.535, np.rint(metres * 1000), 0).astype(np.uint16)
    png = io.BytesIO()
    Image.fromarray(millimetres).save(png, "PNG", compress_level=1)
    return bytes(_DEPTH_HEADER_BYTES) + png.getvalue()
