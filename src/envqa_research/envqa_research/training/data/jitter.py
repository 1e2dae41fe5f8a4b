"""A rendered clip, as a camera on a shaky mount would have taken it."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from envqa.records import Frame

# Standard deviations, drawn afresh for each frame
SHIFT = 0.005  # of the width, sideways and upwards
ROLL = 0.4  # degrees
EXPOSURE = 0.02
NOISE = 2.0  # levels of 255, in each pixel
_QUALITY = 85


def jittered(frames: Sequence[Frame], seed: str) -> list[Frame]:
    rng = np.random.default_rng(Random(seed).getrandbits(63))
    return [replace(frame, jpeg=_shaken(frame.jpeg, rng)) for frame in frames]


def _shaken(jpeg: bytes, rng: np.random.Generator) -> bytes:
    picture = np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))
    height, width = picture.shape[:2]
    shake = np.asarray(cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, ROLL), 1), np.float64)
    shake[:, 2] += rng.normal(0, SHIFT * width, 2)
    moved = cv2.warpAffine(picture, shake, (width, height), borderMode=cv2.BORDER_REPLICATE)
    noisy = moved * np.float32(rng.normal(1, EXPOSURE)) + NOISE * rng.standard_normal((height, width, 1), np.float32)
    return bytes(
        cv2.imencode(".jpg", noisy.clip(0, 255).round().astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1]
    )
