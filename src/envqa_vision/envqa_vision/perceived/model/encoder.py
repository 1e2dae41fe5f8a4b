"""SigLIP's frozen image tower, which gives a vector for any region of a crop that it has looked at."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from envqa.records import Frame
from envqa_vision.detection.base import decode_or_black
from envqa_vision.detection.changes import GRID
from envqa_vision.models.device import mixed_precision, to_device
from envqa_vision.models.hub import expanded, loading
from envqa_vision.perceived.model.glances import WHOLE, Cue, Glance, Region, Square, regions_of_view

_VIEW_SIDE, _CLOSE_UP_SIDE = 224, 160  # pixels. A crop has few of its own, and half the patches name it as well.
_DECODED_SIDE = 448
_LEAST_WEIGHT = 1e-4


class Vectors(NamedTuple):
    acts: Tensor  # acts x cues x width; zeros for a cue that an act lacks
    views: Tensor  # views x regions x width


class RegionEncoder:
    """It keeps its work on the latest glances, so that a story that is retold pays only for new ones."""

    def __init__(self, name: str, device: torch.device) -> None:
        self._name, self._device = name, device
        self._patches: dict[tuple[bytes, Square], Tensor] = {}

    @cached_property
    def network(self) -> Any:
        from transformers import SiglipVisionModel

        with loading(self._name):
            model = SiglipVisionModel.from_pretrained(expanded(self._name), use_safetensors=True, dtype=torch.float)
        return getattr(model, "vision_model", model).to(self._device)

    @torch.no_grad()
    def look(self, frames: Sequence[Frame], glances: Sequence[Glance], most: int | None = None) -> bool:
        """Takes at most so many new glances. Returns whether none is left."""
        wanted = dict.fromkeys((frames[glance.frame].jpeg, glance.square) for glance in glances)
        self._patches = {key: patches for key, patches in self._patches.items() if key in wanted}
        for key in [key for key in wanted if key not in self._patches][:most]:
            with mixed_precision(self._device):
                seen = self.network(self._pixels(*key), interpolate_pos_encoding=True)
            self._patches[key] = seen.last_hidden_state.half()
        return len(self._patches) == len(wanted)

    @torch.no_grad()
    def vectors(self, frames: Sequence[Frame], acts: Sequence[dict[Cue, Region]], views: Sequence[Glance]) -> Vectors:
        self.look(frames, glances_in(acts, views))
        of_acts = torch.zeros(len(acts), len(Cue), self.network.config.hidden_size, device=self._device)
        for row, regions in zip(of_acts, acts, strict=True):
            for _, group in groupby(regions, lambda cue: regions[cue].glance):  # noqa: B023
                cues = list(group)
                row[cues] = self._pooled(frames, [regions[cue] for cue in cues])
        of_views = [self._pooled(frames, regions_of_view(view)) for view in views]
        return Vectors(of_acts, torch.stack(of_views))

    def _pixels(self, jpeg: bytes, square: Square) -> Tensor:
        left, top, side = (round(_DECODED_SIDE * share) for share in square)
        crop = decode_or_black(jpeg, _DECODED_SIDE)[top : top + side, left : left + side]
        size = _VIEW_SIDE if square == WHOLE else _CLOSE_UP_SIDE
        scaled = cv2.resize(crop, (size, size), interpolation=cv2.INTER_AREA if side > size else cv2.INTER_CUBIC)
        return to_device(torch.from_numpy(scaled), self._device).permute(2, 0, 1)[None] / 127.5 - 1

    def _pooled(self, frames: Sequence[Frame], regions: Sequence[Region]) -> Tensor:
        """SigLIP's own pooling, with its attention drawn to each of the regions, which are of one glance."""
        (frame, square), head = regions[0].glance, self.network.head
        patches = self._patches[frames[frame].jpeg, square].float()
        weights = np.stack([_on_patches(region, round(patches.shape[1] ** 0.5)) for region in regions])
        shares = to_device(torch.from_numpy(weights), self._device).flatten(1)
        probes, means = head.probe.expand(len(regions), 1, -1), (shares @ patches[0] / shares.sum(1, True))[:, None]
        drawn = head.attention(probes.transpose(0, 1), patches, patches, attn_mask=shares.log())[0][0]
        is_even = torch.tensor([[region.is_even] for region in regions], device=self._device)
        pooled = head.attention(probes, means, means)[0][:, 0].where(is_even, drawn)
        return functional.normalize((pooled + head.mlp(head.layernorm(pooled))).float(), dim=1)


def glances_in(acts: Sequence[dict[Cue, Region]], views: Sequence[Glance]) -> list[Glance]:
    return [*(region.glance for regions in acts for region in regions.values()), *views]


def _on_patches(region: Region, count: int) -> Any:
    fine = 10 * GRID
    left, top, side = (round(fine * share) for share in region.glance.square)
    weights = cv2.resize(region.weights.astype(np.float32), (fine, fine))[top : top + side, left : left + side]
    coarse = cv2.resize(weights, (count, count), interpolation=cv2.INTER_AREA)
    return coarse / (coarse.max() + 1e-9) + _LEAST_WEIGHT
