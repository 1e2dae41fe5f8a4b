"""A detector that two cores can train: a small network proposes boxes, and another looks closely at each.

Looking at a box's own pixels, at one size, is what lets it learn a hundred types from few examples.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torchvision.ops import batched_nms, box_iou, generalized_box_iou_loss, roi_align

from envqa_vision.detection.base import Detections, Detector, Truth
from envqa_vision.detection.config import FEATURE_WIDTH, MOST_OBJECTS, DetectorConfig
from envqa_vision.detection.layers import convolution, stage
from envqa_vision.detection.proposer import MAP_WIDTH, SCENE_WIDTH, Proposals, Proposer, best

_CROP = 32  # pixels a side
_MARGIN, _LEAST_MARGIN = 0.1, 0.012  # around a box: shares of its own side, and of the frame's
_SHAPE_WIDTH = 32
_LEAST_PROPOSAL, _LEAST_SCORE = 0.2, 0.04
_SAME_OBJECT = 0.5  # intersection over union
_TAUGHT_OBJECTS, _TAUGHT_PROPOSALS = 8, 3  # boxes looked at, for each training frame
_SHAKE = 0.08  # of a true box's sides


class Features(NamedTuple):
    images: Tensor
    proposals: Proposals


class LightDetector(Detector):
    def __init__(self, config: DetectorConfig, names: Sequence[str]) -> None:
        super().__init__(config, names)
        self.proposer = Proposer()
        self.crop = nn.Sequential(
            convolution(3, 48, stride=2, kernel=5),
            convolution(48, 48),
            stage(48, 96, 1),
            stage(96, 160, 1),
            convolution(160, 64, kernel=1),
        )
        self.shape = nn.Sequential(nn.Linear(6, _SHAPE_WIDTH), nn.BatchNorm1d(_SHAPE_WIDTH), nn.ReLU())
        joined = 64 * (_CROP // 8) ** 2 + 4 * MAP_WIDTH + SCENE_WIDTH + _SHAPE_WIDTH
        self.join = _dense(joined)
        self.mix = _dense(FEATURE_WIDTH)
        self.box_head = nn.Linear(FEATURE_WIDTH, 4)
        nn.init.zeros_(self.box_head.weight)
        self.to(memory_format=torch.channels_last)

    def view(self, images: Tensor) -> Features:
        scaled = images.float().sub_(120).div_(64)
        return Features(scaled.contiguous(), self.proposer(scaled))

    def describe(self, view: Features, boxes: Sequence[Tensor]) -> Tensor:
        frames = torch.cat([box.new_full((len(box), 1), frame) for frame, box in enumerate(boxes)])
        edges = torch.cat(list(boxes))
        sides = _sides(edges)
        margins = (_MARGIN * sides + _LEAST_MARGIN).repeat(1, 2) * edges.new_tensor([-1, -1, 1, 1])
        regions = torch.cat([frames, edges + margins], dim=1)
        crops = roi_align(view.images, regions, _CROP, view.images.shape[-1], sampling_ratio=2, aligned=True)
        around = view.proposals.map.float()
        parts = [
            self.crop(crops.contiguous(memory_format=torch.channels_last)).flatten(1),
            roi_align(around, regions, 2, around.shape[-1], sampling_ratio=2, aligned=True).flatten(1),
            view.proposals.scene[frames[:, 0].long()],
            self.shape(torch.cat([edges, sides.log() / 3], dim=1)),
        ]
        features = self.join(torch.cat(parts, dim=1))
        return (features + self.mix(features)).float()  # type: ignore[no-any-return]

    def detect(self, view: Features) -> list[Detections]:
        boxes, promises = zip(*best(view.proposals, MOST_OBJECTS, _LEAST_PROPOSAL), strict=True)
        features = self.describe(view, boxes)
        confidence, labels = self.read(features)[:, : len(self.aspects.names)].max(1)
        columns = self._refined(torch.cat(boxes), features).clamp(0, 1), confidence.exp() * torch.cat(promises).sqrt()
        counts = [len(box) for box in boxes]
        found = zip(*(column.split(counts) for column in (*columns, labels, features)), strict=True)
        return [_distinct(Detections(*frame)) for frame in found]

    def loss(self, images: Tensor, truths: Sequence[Truth]) -> Tensor:
        view = self.view(images)
        weights = [(truth.rarities / 2).sqrt().clamp(0.2, 2) for truth in truths]
        proposing = self.proposer.loss(view.proposals, [truth.boxes for truth in truths], weights)
        boxes = self._taught_boxes(view.proposals, truths)
        matched = [self._matched(box, truth) for box, truth in zip(boxes, truths, strict=True)]
        true_boxes, targets, is_object = (torch.cat(column) for column in zip(*matched, strict=True))
        features = self.describe(view, boxes)
        misses = generalized_box_iou_loss(self._refined(torch.cat(boxes), features)[is_object], true_boxes[is_object])
        return proposing + self.aspect_loss(features, targets) + 3 * misses.sum() / len(features)  # type: ignore[no-any-return]

    def _taught_boxes(self, proposals: Proposals, truths: Sequence[Truth]) -> list[Tensor]:
        """The batch's rarer objects, shaken, and a few of each frame's own proposals."""
        rarities = torch.cat([truth.rarities for truth in truths])
        draws = rarities / torch.empty_like(rarities).exponential_()
        chosen = torch.zeros_like(draws, dtype=torch.bool)
        chosen[draws.topk(min(_TAUGHT_OBJECTS * len(truths), int(rarities.count_nonzero()))).indices] = True
        taught = []
        by_frame = chosen.split([len(truth.boxes) for truth in truths])
        for truth, picked, (proposed, _) in zip(truths, by_frame, best(proposals, 16, 0), strict=True):
            boxes = truth.boxes[picked]
            shaken = boxes + torch.randn_like(boxes) * (_SHAKE * _sides(boxes).repeat(1, 2) + 0.002)
            taught.append(torch.cat([shaken.clamp(0, 1), proposed[torch.randperm(len(proposed))[:_TAUGHT_PROPOSALS]]]))
        return taught

    def _matched(self, boxes: Tensor, truth: Truth) -> tuple[Tensor, Tensor, Tensor]:
        """For each box: its object's box and target, and whether it has an object."""
        true_boxes = torch.cat([truth.boxes, boxes.new_tensor([[2, 2, 3, 3]])])
        targets = torch.cat([truth.targets, self.aspects.background()[None].to(boxes.device)])
        overlaps, owners = box_iou(boxes, true_boxes).max(1)
        is_object = overlaps >= 0.45
        owners = owners.masked_fill(~is_object, len(truth.boxes))
        return true_boxes[owners], targets[owners], is_object

    def _refined(self, boxes: Tensor, features: Tensor) -> Tensor:
        return boxes + 0.1 * self.box_head(features).float() * _sides(boxes).repeat(1, 2)  # type: ignore[no-any-return]


def _dense(width: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(width, FEATURE_WIDTH, bias=False), nn.BatchNorm1d(FEATURE_WIDTH), nn.ReLU())


def _sides(boxes: Tensor) -> Tensor:
    return (boxes[:, 2:] - boxes[:, :2]).clamp(min=0.004)


def _distinct(found: Detections) -> Detections:
    kept = batched_nms(found.boxes, found.scores, found.labels, _SAME_OBJECT)
    kept = kept[found.scores[kept] >= _LEAST_SCORE]
    return Detections(*(column[kept] for column in found))
