"""JPEG, the one form in which frames are stored."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from envqa.records import InputError

QUALITY = 90
MAX_PIXELS = 8192 * 8192


def encode(rgb: NDArray[np.uint8]) -> bytes:
    return _saved(Image.fromarray(rgb))


def as_jpeg(data: bytes) -> bytes:
    """A JPEG unchanged, or a PNG converted. The codec is told from the bytes, since a message's `format` can lie."""
    with _opened(data) as image:
        if image.format != "PNG":
            return data
        if image.mode.startswith("I"):
            return encode((np.asarray(image) >> 8).astype(np.uint8))
        return _saved(image.convert("RGB"))


def thumbnail(jpeg: bytes, width: int) -> NDArray[np.uint8]:
    """RGB, from `width` to twice that across. The decoder skips most of its work at such a size."""
    with _opened(jpeg) as image:
        image.draft("RGB", (width, 1))
        return np.asarray(image.convert("RGB").reduce(max(1, image.width // width)))


def check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise InputError(f"an image of {width}x{height} is empty or over the limit of {MAX_PIXELS:,} pixels")


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(data), formats=("JPEG", "PNG")) as image:
            check_size(*image.size)
            yield image
    except UnidentifiedImageError:
        raise InputError("the image is neither a JPEG nor a PNG") from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"the image is damaged: {error}") from None


def _saved(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=QUALITY)
    return buffer.getvalue()
