"""Occupancy grids as maps."""

import io
import math
from typing import Any
from zlib import crc32

import numpy as np
from PIL import Image

from envqa.io.ros import decoding
from envqa.io.ros.position.conventions import leaf
from envqa.io.ros.robot.definitions import GRID
from envqa.records import InputError
from envqa.records.stamps import SECOND
from envqa.records.types import Map

_INTERVAL = 600 * SECOND  # SLAM sends its map again every few seconds
_NAMES = ("map", "grid_map", "projected_map")
# By a cell's byte, with map_saver's thresholds. Unknown is -1.
_GREYS = np.array([254] * 26 + [205] * 39 + [0] * 36 + [205] * 155, np.uint8)


def is_map(topic: str, message_type: str) -> bool:
    """Costmaps and masks have the same type."""
    return message_type == GRID and leaf(topic) in _NAMES


class Maps:
    def __init__(self) -> None:
        self._waiting: tuple[Any, int] | None = None
        self._topic = ""
        self._stored: int | None = None
        self._digest: tuple[object, ...] = ()

    def hear(self, topic: str, message: Any, stamp: int) -> None:
        info = message.info
        if not info.width * info.height:
            return  # SLAM has not begun
        if len(message.data) != info.width * info.height or not 0 < info.resolution < math.inf:
            raise InputError("a map's size or resolution does not fit its cells")
        decoding.pose_from(message.header, info.origin, stamp)  # fails now, and not when it is due
        self._topic = min(self._topic or topic, topic, key=lambda name: (len(name), name))
        if topic == self._topic:
            self._waiting = message, max(stamp, (self._stored or 0) + 1)

    def take(self, now: int | None) -> list[Map]:
        """None is the end of the recording."""
        if not self._waiting or not (now is None or self._stored is None or now - self._stored >= _INTERVAL):
            return []
        (message, stamp), self._waiting = self._waiting, None
        info, cells = message.info, np.ascontiguousarray(message.data, np.int8).view(np.uint8)
        origin = decoding.pose_from(message.header, info.origin, stamp)
        digest = crc32(cells.data), info.width, info.resolution, origin.x, origin.y, origin.yaw
        if digest == self._digest:
            return []
        self._digest, self._stored, png = digest, stamp, io.BytesIO()
        Image.fromarray(_GREYS[cells].reshape(info.height, info.width)[::-1]).save(png, "PNG", compress_level=3)
        frame, resolution = origin.frame_id.lstrip("/") or "map", round(float(info.resolution), 7)
        x, y, yaw = origin.x, origin.y, origin.yaw
        return [Map(stamp=stamp, frame_id=frame, resolution=resolution, x=x, y=y, yaw=yaw, png=png.getvalue())]
