"""Encoded frames kept in RAM while serving, so that each frame passes through the encoder once."""

import hashlib
from collections import OrderedDict
from collections.abc import Sequence
from typing import TypeVar

import torch
from torch import Tensor

from envqa.records import Frame
from envqa_vision.t5.model.encoder import FrameEncoder
from envqa_vision.t5.model.frame_selection import Outline, SelectionConfig, outline, select

MAX_MAPS = 1000
MAX_OUTLINES = 3000

T = TypeVar("T")


class FrameCache:
    def __init__(self, encoder: FrameEncoder, selection: SelectionConfig) -> None:
        self._encoder = encoder
        self._selection = selection
        self._outlines: OrderedDict[bytes, Outline] = OrderedDict()
        self._maps: OrderedDict[bytes, Tensor] = OrderedDict()

    def maps(self, frames: Sequence[Frame]) -> tuple[list[Frame], Tensor]:
        """The frames that the model looks at, and their maps."""
        # By content: an id is unique only within one memory, and a model may be asked about several.
        keys = [hashlib.blake2b(frame.jpeg, digest_size=16).digest() for frame in frames]
        for key, frame in zip(keys, frames, strict=True):
            if key not in self._outlines:
                self._outlines[key] = outline(frame.jpeg)
        chosen = select(_used(self._outlines, keys, MAX_OUTLINES), self._selection)
        if new := {keys[index]: frames[index].jpeg for index in chosen if keys[index] not in self._maps}:
            self._maps.update(zip(new, map(torch.clone, self._encoder.encode(list(new.values()))), strict=True))
        maps = _used(self._maps, [keys[index] for index in chosen], MAX_MAPS)
        return [frames[index] for index in chosen], torch.stack(maps)


def _used(cache: OrderedDict[bytes, T], keys: Sequence[bytes], limit: int) -> list[T]:
    values = [cache[key] for key in keys]
    for key in keys:
        cache.move_to_end(key)
    while len(cache) > limit:
        cache.popitem(last=False)
    return values
