"""The auxiliary loss: the bridge learns to name objects and steps from the simulator's labels, without T5."""

import math
from collections.abc import Sequence
from random import Random
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from envqa_research.training.data.feature_cache import CachedEpisode
from envqa_research.training.data.sources import FrameLabels
from envqa_research.training.loop import Phase
from envqa_research.training.schedule import Schedule
from envqa_research.training.sharing import own_share, pooled
from envqa_vision.t5.model.grounding import ARGUMENTS, GroundedBridge, GroundingLogits
from envqa_vision.t5.model.word_tokens import believe

_UNKNOWN = -100
_CELL_WEIGHT = 2.0
_SEEN_WEIGHT = 3.0


class Targets(NamedTuple):
    covered: Tensor  # frames x cells x objects: where boxes lie
    clear: Tensor  # frames x objects: which are large enough to demand
    boxed: Tensor  # frames: whether its boxes are known
    held: Tensor  # frames
    steps: Tensor  # frames x (1 + ARGUMENTS)
    seen: Tensor  # objects: 1, 0, or -1 where neither is certain


def label_vocabulary(episodes: Sequence[CachedEpisode]) -> dict[str, list[str]]:
    deeds = {deed for episode in episodes for deed in episode.summary.deeds}
    objects = {name for deed in deeds for name in deed.args}.union(*(e.summary.seen or () for e in episodes))
    return {"actions": sorted({deed.action for deed in deeds}), "objects": ["", *sorted(objects)]}


class GroundingPhase(Phase):
    name = "grounding"

    def __init__(
        self,
        bridge: GroundedBridge,
        schedule: Schedule,
        vocabulary: dict[str, list[str]],
        episodes: Sequence[CachedEpisode],
        held_out: Sequence[CachedEpisode],
    ) -> None:
        super().__init__()
        self.bridge, self.schedule = bridge, schedule
        self._actions, self._objects = ({n: i for i, n in enumerate(vocabulary[k])} for k in ("actions", "objects"))
        self._episodes, self._held_out = episodes, held_out

    def examples(self, rng: Random) -> Sequence[CachedEpisode]:
        return rng.sample(self._episodes, len(self._episodes))

    def forward(self, batch: Sequence[CachedEpisode]) -> Tensor:
        # A mirrored map is close to the map of the mirrored frame, and as good an example.
        mirrored = (torch.rand(len(batch)) < 0.5).tolist()
        return torch.stack([_loss(*pair) for pair in self._read(batch, mirrored)]).mean()

    def held_out_figures(self) -> dict[str, float]:
        marks = pooled([_marks(*self._read([episode], [False])[0]) for episode in own_share(self._held_out)])
        figures = {name: fmean(mark[name] for mark in marks) for name in marks[0]}
        return {"score": fmean(figures[name] for name in ("steps", "narration", "seen"))} | figures

    def _read(
        self, episodes: Sequence[CachedEpisode], mirrored: Sequence[bool]
    ) -> list[tuple[GroundingLogits, Targets]]:
        device = self.bridge.objects.weight.device
        maps = [(e.maps().flip(2) if flip else e.maps()) for e, flip in zip(episodes, mirrored, strict=True)]
        targets = [
            self._targets(e, m.shape[1], m.shape[2], flip) for e, m, flip in zip(episodes, maps, mirrored, strict=True)
        ]
        precision = torch.get_autocast_dtype(device.type) if torch.is_autocast_enabled(device.type) else torch.float32
        readings = self.bridge([part.to(device, precision) for part in maps])
        return [(r, Targets(*(t.to(device) for t in target))) for r, target in zip(readings, targets, strict=True)]

    def _targets(self, episode: CachedEpisode, rows: int, columns: int, mirrored: bool) -> Targets:
        labels, summary = episode.labels(), episode.summary
        covered = np.zeros((len(labels), rows, columns, len(self._objects)), bool)
        clear = np.zeros((len(labels), len(self._objects)), bool)
        for frame, label in enumerate(labels):
            for name, is_clear, left, top, right, bottom in label.boxes:
                if (index := self._objects.get(name)) is not None:
                    covered[frame, _cells(top, bottom, rows), _cells(left, right, columns), index] = True
                    clear[frame, index] |= is_clear
        seen = [
            1 if name in (summary.seen or ()) else -1 if summary.seen is None or name in summary.glimpsed else 0
            for name in self._objects
        ]
        cells = torch.from_numpy(covered)
        return Targets(
            (cells.flip(2) if mirrored else cells).flatten(1, 2),
            torch.from_numpy(clear),
            torch.tensor([label.held is not None for label in labels]),
            torch.tensor(
                [_UNKNOWN if label.held is None else self._objects.get(label.held, _UNKNOWN) for label in labels]
            ),
            torch.tensor([self._step(label) for label in labels]),
            torch.tensor(seen),
        )

    def _step(self, label: FrameLabels) -> list[int]:
        if not label.step:
            return [_UNKNOWN] * (1 + ARGUMENTS)
        action, *args = (*label.step, *[""] * ARGUMENTS)
        return [self._actions.get(action, _UNKNOWN), *(self._objects.get(name, _UNKNOWN) for name in args[:ARGUMENTS])]


def _cells(start: float, end: float, count: int) -> slice:
    first = min(int(start * count), count - 1)
    return slice(first, max(first + 1, math.ceil(end * count)))


def _loss(reading: GroundingLogits, targets: Targets) -> Tensor:
    # An object must show in some cell of its box, and in none outside.
    inside = reading.cells.masked_fill(~targets.covered, -1e4).logsumexp(1)
    outside = reading.cells.masked_fill(targets.covered, -1e4).logsumexp(1)
    misses = functional.softplus(-inside) * targets.clear + functional.softplus(outside) * targets.boxed[:, None]
    cells = misses.sum() / targets.clear.sum().clamp(min=1)

    # Each step weighs alike, however many frames it has.
    _, run, lengths = targets.steps.unique_consecutive(dim=0, return_inverse=True, return_counts=True)
    logits = (reading.actions, *reading.arguments.unbind(1))
    by_frame = sum(map(_cross_entropy, logits, targets.steps.unbind(1)), start=cells.new_zeros(()))
    steps = (by_frame / lengths[run]).sum() / len(lengths)

    seen = functional.binary_cross_entropy_with_logits(
        reading.seen, targets.seen.clamp(min=0).float(), (targets.seen >= 0).float()
    )
    held = _cross_entropy(reading.held, targets.held).mean()
    return torch.stack([_CELL_WEIGHT * cells, steps, held, _SEEN_WEIGHT * seen]).sum()


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(logits, targets, reduction="none", ignore_index=_UNKNOWN)


def _marks(reading: GroundingLogits, targets: Targets) -> dict[str, float]:
    named = torch.cat([reading.actions.argmax(-1, keepdim=True), reading.arguments.argmax(-1)], dim=1)
    beliefs = believe(reading)
    story = torch.cat([beliefs.actions.argmax(-1, keepdim=True), beliefs.arguments.argmax(-1)], dim=1)
    holding, sighted = targets.held > 0, reading.seen > 0
    shares = {
        "steps": (named == targets.steps).all(1),
        "actions": named[:, 0] == targets.steps[:, 0],
        "narration": torch.tensor([torch.equal(story, targets.steps.unique_consecutive(dim=0))]),
        "held": (reading.held.argmax(-1) == targets.held)[holding],
        "seen": (sighted == (targets.seen == 1))[(sighted & (targets.seen == 0)) | (targets.seen == 1)],
    }
    return {name: float(hits.float().mean().nan_to_num()) for name, hits in shares.items()}
