"""Which of an episode's key frames a model looks at. The choice is made from pixels alone."""

import io
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from envqa.records.validation import Count, Settings

_SIDE = 75
_EDGE_LEVELS = 8
_SAME_LEVELS = 2
_STILL_SHARE = 0.25

Outline = NDArray[np.int16]


class SelectionConfig(Settings, frozen=True):
    moving_stride: Count = 1  # while the camera moves, every nth frame is taken
    max_frames: Count = 200  # past this, they are thinned evenly


def outline(jpeg: bytes) -> Outline:
    with Image.open(io.BytesIO(jpeg), formats=("JPEG",)) as image:
        image.draft("L", (_SIDE, _SIDE))
        return np.asarray(image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BOX), np.int16)


def select(outlines: Sequence[Outline], config: SelectionConfig) -> list[int]:
    """Indexes, in order. Something happened wherever the view changed under a still camera: both sides are taken."""
    chosen = {*range(0, len(outlines), config.moving_stride), *range(len(outlines))[-1:]}
    for index, (before, after) in enumerate(pairwise(outlines)):
        if config.moving_stride > 1 and _camera_is_still(before, after):
            chosen |= {index, index + 1}
    indexes = sorted(chosen)
    if len(indexes) > config.max_frames:
        return [indexes[i] for i in np.linspace(0, len(indexes) - 1, config.max_frames).round().astype(int)]
    return indexes


def _camera_is_still(before: Outline, after: Outline) -> bool:
    """Judged on edges, because a bare wall looks the same from everywhere."""
    edges = np.maximum(np.abs(np.diff(before, axis=0))[:, 1:], np.abs(np.diff(before, axis=1))[1:]) > _EDGE_LEVELS
    unchanged = np.abs(before - after)[1:, 1:] <= _SAME_LEVELS
    return bool((unchanged & edges).sum() >= _STILL_SHARE * edges.sum())
