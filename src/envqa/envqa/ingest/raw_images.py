"""`sensor_msgs/Image` as RGB, through cv_bridge where it works and otherwise through rosbags-image."""

import contextlib
import io
from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envqa.ingest.jpeg import check_size
from envqa.records import InputError
from envqa.records.errors import MissingExtraError

Decoder = Callable[[Any], NDArray[np.uint8]]


def to_rgb(message: Any) -> NDArray[np.uint8]:
    check_size(message.width, message.height)
    decode = cv_bridge_decoder() or bag_decoder()
    try:
        return decode(_packed(message))
    except InputError:
        raise
    except Exception as error:  # the two libraries and OpenCV share no base class
        raise InputError(f"cannot decode an image in {message.encoding!r}: {' '.join(str(error).split())}") from None


@cache
def cv_bridge_decoder() -> Decoder | None:
    """None unless it really converts: one built for another numpy or OpenCV imports, then fails on first use."""
    blue = _image("bgr8", 1, 1, np.array([255, 0, 0], np.uint8))
    try:
        with contextlib.redirect_stderr(io.StringIO()):  # numpy prints a page about modules built for its version 1
            from cv_bridge import CvBridge

            bridge = CvBridge()
            works = bridge.imgmsg_to_cv2(blue, "rgb8").tolist() == [[[0, 0, 255]]]
    except Exception:
        return None
    return (lambda message: bridge.imgmsg_to_cv2(message, "rgb8")) if works else None


def bag_decoder() -> Decoder:
    try:
        from rosbags.image import image_to_cvimage
    except ImportError as error:
        raise MissingExtraError("Decoding raw images", "camera", error) from None
    return lambda message: np.asarray(image_to_cvimage(message, "rgb8"), np.uint8)


def _packed(message: Any) -> Any:
    """The image without padding after its rows, which rosbags-image would read as pixels."""
    data = np.frombuffer(message.data, np.uint8)
    row_bytes = message.width * _bytes_per_pixel(message.encoding)
    stride = max(message.step, row_bytes)  # some drivers give the size of a pixel as the step
    if data.size < stride * message.height:
        raise InputError(
            f"an image has {data.size} bytes, and its size and encoding call for {stride * message.height}"
        )
    rows = data[: stride * message.height].reshape(message.height, stride)[:, :row_bytes]
    return _image(message.encoding, message.width, message.height, rows.ravel(), message.is_bigendian)


def _bytes_per_pixel(encoding: str) -> int:
    colours = encoding.removesuffix("8").removesuffix("16")
    if colours in ("rgb", "bgr", "rgba", "bgra", "mono") or colours.startswith("bayer_"):
        channels = len(colours) if colours.startswith(("rgb", "bgr")) else 1
        return channels * (2 if encoding.endswith("16") else 1)
    if encoding in ("yuv422", "yuv422_yuy2", "uyvy", "yuyv"):
        return 2
    raise InputError(f"{encoding!r} is not the encoding of a colour or grey photograph")


def _image(encoding: str, width: int, height: int, data: NDArray[np.uint8], is_bigendian: int = 0) -> Any:
    step = data.size // height
    return SimpleNamespace(
        encoding=encoding, width=width, height=height, step=step, data=data, is_bigendian=is_bigendian
    )
