"""Camera frames and occupancy grids, small enough to be part of the page."""

import base64
import io
from functools import lru_cache
from typing import NamedTuple

from PIL import Image

from envqa.io.video.jpeg import decode
from envqa.records import Frame, InputError
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span, Timeline

_FRAME_PIXELS, _QUALITY = 480, 70
_MOST_BYTES = 24_000  # of a frame
_GRID_PIXELS = 1600
_OFFSETS = (-3 * SECOND, 0, 3 * SECOND)
_FARTHEST = 30 * SECOND


class Picture(NamedTuple):
    stamp: int
    camera: str
    uri: str


def frames_near(timeline: Timeline, stamp: int) -> list[Picture]:
    """Those nearest to just before the moment, to the moment itself and to just after it."""
    chosen: dict[str, Frame] = {}
    for wanted in (stamp + offset for offset in _OFFSETS):
        near = [
            *timeline.frames(Span(since=stamp - _FARTHEST, until=wanted), newest_first=True, limit=len(_OFFSETS)),
            *timeline.frames(Span(since=wanted, until=stamp + _FARTHEST), limit=len(_OFFSETS)),
        ]
        if unused := {abs(frame.stamp - wanted): frame for frame in near if frame.id not in chosen}:
            frame = unused[min(unused)]
            chosen[frame.id] = frame
    frames = sorted(chosen.values(), key=lambda frame: frame.stamp)
    return [Picture(frame.stamp, frame.camera, uri) for frame in frames if (uri := _small(frame.jpeg))]


def _small(jpeg: bytes) -> str:
    """Empty for a damaged frame, which is no reason to have no report."""
    try:
        image = decode(jpeg)
    except InputError:
        return ""
    side = _FRAME_PIXELS
    while True:
        image.thumbnail((side, side))
        image.save(buffer := io.BytesIO(), "JPEG", quality=_QUALITY, optimize=True)
        if buffer.tell() <= _MOST_BYTES:
            return _uri("jpeg", buffer.getvalue())
        side = side * 4 // 5


@lru_cache(maxsize=4)  # a live page asks again and again
def grid_image(png: bytes) -> tuple[str, int, int]:
    """With its width and height in cells."""
    with Image.open(io.BytesIO(png)) as image:
        width, height = image.size
        if max(image.size) > _GRID_PIXELS:
            image.thumbnail((_GRID_PIXELS, _GRID_PIXELS), Image.Resampling.BOX)  # which keeps a trace of thin walls
            image.quantize(8).save(buffer := io.BytesIO(), "PNG", optimize=True)
            png = buffer.getvalue()
    return _uri("png", png), width, height


def _uri(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
