"""The detector's objective, on frames drawn so that rare objects and states come up often."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from random import Random

import torch
from torch import Tensor

from envqa_research.suites.observation import MIN_CLEAR_PIXELS
from envqa_research.training.data.clips import Boxes, BoxLabel, Clip
from envqa_research.training.detector.preset import Preset
from envqa_research.training.detector.scoring import mean_average_precision
from envqa_research.training.loop import Phase
from envqa_vision.detection.base import Detector, Truth

Example = tuple[int, int]  # a clip and one of its frames

_BALANCE = 0.6  # 0: objects are drawn as they come; 1: every type and state as often
_RAREST = 12  # times the mean
_UNREMARKABLE = {"hot", "cold"}
_HELD_OUT_FRAMES = 400


def names_in(clips: Sequence[Clip]) -> list[str]:
    return sorted({name for clip in clips for look in clip.looks for name in (look.type, look.place) if name})


class DetectionPhase(Phase):
    name = "detection"

    def __init__(self, detector: Detector, preset: Preset, clips: Sequence[Clip], held_out: Sequence[Clip]) -> None:
        super().__init__()
        self.detector, self.schedule = detector, preset.schedule
        self._clips, self._held_out, self._frames_an_epoch = clips, held_out, preset.frames_an_epoch
        self._boxes = [clip.boxes() for clip in clips]
        self._rarities = _rarities(clips, self._boxes)

    def examples(self, rng: Random) -> Sequence[Example]:
        frames = [(number, index) for number, clip in enumerate(self._clips) for index in range(len(clip.stamps))]
        weights = torch.cat(list(map(_frame_weights, self._clips, self._boxes, self._rarities)))
        return rng.choices(frames, cum_weights=list(accumulate(weights.tolist())), k=self._frames_an_epoch)

    def forward(self, batch: Sequence[Example]) -> Tensor:
        images = self.detector.pixels([self._clips[number].jpeg(index) for number, index in batch])
        truths = [Truth(*(column.to(images.device) for column in self._truth(*example))) for example in batch]
        if torch.rand(()) < 0.5:
            images = images.flip(3)
            truths = [truth._replace(boxes=_mirrored(truth.boxes)) for truth in truths]
        exposures = 1 + 0.08 * torch.randn(len(batch), 1, 1, 1, device=images.device)
        return self.detector.loss((images * exposures).clamp_(0, 255), truths)

    def held_out_figures(self) -> dict[str, float]:
        return {"score": mean_average_precision(self.detector, self._held_out, _HELD_OUT_FRAMES)["map50"]}

    def _truth(self, number: int, index: int) -> Truth:
        clip, boxes, aspects = self._clips[number], self._boxes[number], self.detector.aspects
        (rows,) = torch.where(boxes.frames == index)
        targets = [aspects.target(*clip.looks[look]) for look in boxes.looks[rows].tolist()]
        return Truth(
            boxes.edges[rows] / torch.tensor(clip.size * 2),
            torch.stack(targets) if targets else torch.zeros(0, aspects.width),
            self._rarities[number][rows],
        )


def _mirrored(boxes: Tensor) -> Tensor:
    return torch.stack([1 - boxes[:, 2], boxes[:, 1], 1 - boxes[:, 0], boxes[:, 3]], dim=1)


def _kind(look: BoxLabel) -> tuple[str, ...]:
    return (look.type, *(state for state in look.states if state not in _UNREMARKABLE))


def _rarities(clips: Sequence[Clip], all_boxes: Sequence[Boxes]) -> list[Tensor]:
    """For each box of each clip. They average about 1."""
    counts: Counter[tuple[str, ...]] = Counter()
    for clip, boxes in zip(clips, all_boxes, strict=True):
        for look, count in zip(clip.looks, boxes.looks.bincount(minlength=len(clip.looks)).tolist(), strict=True):
            counts[_kind(look)] += count
    mean = sum(count ** (1 - _BALANCE) for count in counts.values()) / max(counts.total(), 1)
    rarities = []
    for clip, boxes in zip(clips, all_boxes, strict=True):
        by_look = torch.tensor([min(counts[_kind(look)] ** -_BALANCE / mean, _RAREST) for look in clip.looks])
        sides = boxes.edges[:, 2:] - boxes.edges[:, :2]
        clearness = (sides.prod(1) / (4 * MIN_CLEAR_PIXELS)).clamp(max=1) * (sides.amin(1) / 8).clamp(max=1)
        rarities.append(by_look[boxes.looks] * clearness * (sides.prod(1) >= MIN_CLEAR_PIXELS))
    return rarities


def _frame_weights(clip: Clip, boxes: Boxes, rarities: Tensor) -> Tensor:
    """A frame at the end of a step shows something from nearby, and often in a new state."""
    ends = {step.end for step in clip.steps}
    weights = torch.full((len(clip.stamps),), 0.2).index_add_(0, boxes.frames, rarities)
    return weights * torch.tensor([2.0 if stamp in ends else 1.0 for stamp in clip.stamps])
