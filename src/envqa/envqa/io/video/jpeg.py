"""JPEG, the one form in which frames are stored."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from envqa.io.limits import MAX_IMAGE_SIDE, MAX_PIXELS
from envqa.records import InputError

QUALITY = 90
UNKNOWN_CODEC = "the image is neither a JPEG nor a PNG"
OVER_LIMIT = f"over the limit of {MAX_PIXELS:,} pixels, or {MAX_IMAGE_SIDE:,} a side"


class WhiteLevel:
    """A sensor of 10, 12 or 14 bits fills only part of 16, so white is the least of those that it has kept within."""

    def __init__(self) -> None:
        self._bits = 8

    def scaled(self, samples: NDArray[np.uint16]) -> NDArray[np.uint8]:
        """Rows, columns and perhaps channels. A few hot pixels do not count, and nor does alpha."""
        some = np.atleast_3d(samples)[::3, ::3, :3]
        bits = int(np.quantile(some, 0.999, method="higher")).bit_length()
        self._bits = max(self._bits, bits + bits % 2)
        return np.asarray(np.minimum(samples >> (self._bits - 8), 255), np.uint8)


def encode(picture: NDArray[np.uint8] | Image.Image) -> bytes:
    buffer = io.BytesIO()
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(buffer, "JPEG", quality=QUALITY)
    return buffer.getvalue()


def has_known_codec(data: Any) -> bool:
    """By the first bytes of a message's data."""
    return bytes(data[:4]).startswith((b"\xff\xd8", b"\x89PNG"))


def as_jpeg(data: bytes, white: WhiteLevel | None = None) -> bytes:
    """A JPEG unchanged, or a PNG converted. The codec is told from the bytes, since a message's `format` can lie."""
    with _opened(data) as image:
        return encode(decode(data, white)) if image.format == "PNG" else data


def decode(data: bytes, white: WhiteLevel | None = None) -> Image.Image:
    """RGB or grey."""
    with _opened(data) as image:
        if image.mode.startswith("I"):
            return Image.fromarray((white or WhiteLevel()).scaled(np.asarray(image, np.uint16)))
        return image.convert("L" if image.mode == "L" else "RGB")


def thumbnail(jpeg: bytes, width: int) -> NDArray[np.uint8]:
    """RGB, from `width` to twice that across. The decoder skips most of its work at such a size."""
    with _opened(jpeg) as image:
        image.draft("RGB", (width, 1))
        return np.asarray(image.convert("RGB").reduce(max(1, image.width // width)))


def thumbnail_scale(full_width: int, width: int) -> int:
    """The side of the square in a picture that becomes one pixel of its `thumbnail`."""
    by_decoder = next((scale for scale in (8, 4, 2) if full_width // width >= scale), 1)
    return by_decoder * max(1, -(-full_width // by_decoder) // width)


def check_size(width: int, height: int) -> None:
    if not width * height:
        raise InputError(f"an image of {width}x{height} is empty")
    if width * height > MAX_PIXELS or max(width, height) > MAX_IMAGE_SIDE:
        raise InputError(f"an image of {width}x{height} is {OVER_LIMIT}")


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of a size that `check_size` refuses
            image = Image.open(io.BytesIO(data), formats=("JPEG", "PNG"))
        with image:
            check_size(*image.size)
            yield image
    except UnidentifiedImageError:
        raise InputError(UNKNOWN_CODEC) from None
    except Image.DecompressionBombError:
        raise InputError(f"an image is {OVER_LIMIT}") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"the image is damaged: {error}") from None
