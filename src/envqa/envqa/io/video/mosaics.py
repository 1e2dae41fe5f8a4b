"""Bayer and YUV pixels as RGB, without OpenCV."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]

# Cameras send BT.601's narrow range, as OpenCV assumes, and Pillow expects the full one.
_LEVELS = np.arange(256)
_LUMA, _CHROMA = (_LEVELS - 16) * 255 / 219, (_LEVELS - 128) * 255 / 224 + 128
_FULL_RANGE = np.concatenate([_LUMA, _CHROMA, _CHROMA]).round().clip(0, 255).astype(int).tolist()


def from_yuv(y: Pixels, u: Pixels, v: Pixels) -> Image.Image:
    """The two colour planes may be smaller than the first."""
    size = (y.shape[1], y.shape[0])
    planes = [Image.fromarray(np.ascontiguousarray(p)).resize(size, Image.Resampling.NEAREST) for p in (y, u, v)]
    return Image.merge("YCbCr", planes).point(_FULL_RANGE).convert("RGB")


def from_bayer(mosaic: Pixels, pattern: str) -> Image.Image:
    """Bilinear. `pattern` names the top left four pixels row by row, as ROS does: "rggb"."""
    height, width = mosaic.shape
    padded = np.pad(mosaic, 1, mode="reflect").astype(np.uint16)
    rgb = np.empty((height, width, 3), np.uint8)
    for row, column in np.ndindex(2, 2):
        for channel, colour in enumerate("rgb"):
            near = [
                (r, c) for r, c in np.ndindex(3, 3) if pattern[(row + r - 1) % 2 * 2 + (column + c - 1) % 2] == colour
            ]
            sources = [padded[row + r : height + r : 2, column + c : width + c : 2] for r, c in near]
            own = (1, 1) in near
            rgb[row::2, column::2, channel] = mosaic[row::2, column::2] if own else sum(sources) // len(sources)
    return Image.fromarray(rgb)
