"""`sensor_msgs/Image` as a picture. cv_bridge and OpenCV are used where they work, and neither is needed."""

import contextlib
import io
import re
from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from envqa.io.video import mosaics
from envqa.io.video.jpeg import WhiteLevel, check_size
from envqa.records import InputError

Decoder = Callable[[Any], NDArray[np.uint8]]

_OTHER_NAMES = {"uyvy": "yuv422", "yuyv": "yuv422_yuy2", "8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8"}
_CHANNELS = re.compile(r"(rgba?|bgra?|mono|bayer_(?:rggb|bggr|gbrg|grbg))(8|16)")
_PILLOW_MODES = {"rgb": "RGB", "bgr": "BGR", "rgba": "RGBX", "bgra": "BGRX"}
_YUV_422 = {"yuv422": (1, 0, 2), "yuv422_yuy2": (0, 1, 3)}  # where Y, U and V first come in a row
_YUV_420 = {"nv12": (0, 1), "nv21": (1, 0)}  # where U and V come, in the rows that follow those of Y


def to_picture(message: Any, white: WhiteLevel | None = None) -> Image.Image:
    """RGB or grey. `white` belongs to the camera, and brings 16 bits down to 8."""
    check_size(message.width, message.height)
    encoding = _OTHER_NAMES.get(name := message.encoding.strip().lower(), name)
    if encoding in (*_YUV_422, *_YUV_420):
        return _from_yuv(message, encoding)
    if not (parts := _CHANNELS.fullmatch(encoding)):
        raise InputError(f"{message.encoding!r:.40} is not the encoding of a colour or grey photograph")
    colours, sample_bytes = parts[1], int(parts[2]) // 8
    channels = len(colours) if colours in _PILLOW_MODES else 1
    rows = _rows(message, message.height, message.width * channels * sample_bytes)
    if sample_bytes == 2:
        samples = rows.view(">u2" if message.is_bigendian else "<u2").reshape(message.height, message.width, channels)
        rows = (white or WhiteLevel()).scaled(samples).reshape(message.height, -1)
    if colours == "mono":
        return Image.fromarray(rows)
    if colours not in _PILLOW_MODES:
        return from_bayer(rows, colours.removeprefix("bayer_"))
    if bridge := cv_bridge_decoder():
        return _through(bridge, f"{colours}8", message.width, rows)
    picture = Image.new("RGB", (message.width, message.height), None)  # `Image.frombytes` would first paint it black
    picture.frombytes(rows.data, "raw", _PILLOW_MODES[colours])
    return picture


def from_bayer(mosaic: NDArray[np.uint8], pattern: str) -> Image.Image:
    if min(mosaic.shape) > 2 and (decode := cv_bridge_decoder() or opencv_decoder()):
        return _through(decode, f"bayer_{pattern}8", mosaic.shape[1], mosaic)
    return mosaics.from_bayer(mosaic, pattern)


@cache
def cv_bridge_decoder() -> Decoder | None:
    """None unless it really converts: one built for another numpy or OpenCV imports, then fails on first use."""
    blue = _image("bgr8", 1, np.array([[255, 0, 0]], np.uint8))
    try:
        with contextlib.redirect_stderr(io.StringIO()):  # numpy prints a page about modules built for its version 1
            from cv_bridge import CvBridge

            bridge = CvBridge()
            works = bridge.imgmsg_to_cv2(blue, "rgb8").tolist() == [[[0, 0, 255]]]
    except Exception:
        return None
    return (lambda message: bridge.imgmsg_to_cv2(message, "rgb8")) if works else None


@cache
def opencv_decoder() -> Decoder | None:
    """From the `camera` extra. It is quicker than `mosaics`."""
    try:
        from rosbags.image import image_to_cvimage
    except ImportError:
        return None
    return lambda message: np.asarray(image_to_cvimage(message, "rgb8"), np.uint8)


def _from_yuv(message: Any, encoding: str) -> Image.Image:
    if message.width % 2 or (encoding in _YUV_420 and message.height % 2):
        raise InputError(f"an image in {encoding} cannot be {message.width}x{message.height}: its pixels come in pairs")
    if encoding in _YUV_420:
        rows = _rows(message, message.height * 3 // 2, message.width)
        return mosaics.from_yuv(rows[: message.height], *(rows[message.height :, i::2] for i in _YUV_420[encoding]))
    rows = _rows(message, message.height, 2 * message.width)
    if decode := opencv_decoder():  # not cv_bridge, whose older versions lack one of the two orders
        return _through(decode, encoding, message.width, rows)
    y, u, v = _YUV_422[encoding]
    return mosaics.from_yuv(rows[:, y::2], rows[:, u::4], rows[:, v::4])


def _rows(message: Any, count: int, row_bytes: int) -> NDArray[np.uint8]:
    """Without the padding after each."""
    data = np.frombuffer(message.data, np.uint8)
    # Drivers give the size of a pixel, or of the whole image, as the step.
    packed = message.step < row_bytes or data.size == row_bytes * count
    stride = row_bytes if packed else message.step
    needed = stride * (count - 1) + row_bytes
    if data.size < needed or (message.step < row_bytes and data.size != needed):
        raise InputError(f"an image has {data.size} bytes, and its size and encoding call for {stride * count}")
    return np.ascontiguousarray(np.ndarray((count, row_bytes), np.uint8, data, strides=(stride, 1)))


def _through(decode: Decoder, encoding: str, width: int, rows: NDArray[np.uint8]) -> Image.Image:
    try:
        return Image.fromarray(decode(_image(encoding, width, rows)))
    except Exception as error:  # the two libraries and OpenCV share no base class
        raise InputError(f"cannot decode an image in {encoding!r}: {' '.join(str(error).split())}") from None


def _image(encoding: str, width: int, rows: NDArray[np.uint8]) -> Any:
    height, step = rows.shape
    return SimpleNamespace(encoding=encoding, width=width, height=height, step=step, data=rows.ravel(), is_bigendian=0)
