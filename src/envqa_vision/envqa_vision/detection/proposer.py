"""The light detector's first stage: where there may be objects, of whatever type."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import box_convert, generalized_box_iou_loss, nms

from envqa_vision.detection.layers import convolution, stage

MAP_WIDTH, SCENE_WIDTH = 64, 128
_SIDE = 256
_STRIDES = (8, 16, 32)
_LARGEST = (44, 110, 2 * _SIDE)  # pixels a side, of the objects that each level finds
_REACH = 1.0  # strides from an object's centre, within which a cell answers for it
_CANDIDATES = 150
_OVERLAP = 0.6


class Proposals(NamedTuple):
    boxes: Tensor  # frames x cells x 4
    logits: Tensor  # of each box's overlap with its object
    map: Tensor  # at a stride of 16
    scene: Tensor  # a vector a frame


class Proposer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = convolution(3, 32, stride=4, kernel=4)
        self.stages = nn.ModuleList([stage(32, 48, 1), stage(48, 96, 2), stage(96, 128, 2), stage(128, SCENE_WIDTH, 1)])
        self.laterals = nn.ModuleList(nn.Conv2d(width, MAP_WIDTH, 1) for width in (48, 96, 128, SCENE_WIDTH))
        self.blends = nn.ModuleList(convolution(MAP_WIDTH, MAP_WIDTH) for _ in _STRIDES)
        self.heads = nn.ModuleList(nn.Conv2d(MAP_WIDTH, 5, 1) for _ in _STRIDES)
        with torch.no_grad():
            for name, weight in self.heads.named_parameters():
                weight.copy_(0.1 * weight if name.endswith("weight") else torch.tensor([0, 0, 1, 1, -4]))
        cells = [
            (stride * (column + 0.5) / _SIDE, stride * (row + 0.5) / _SIDE, stride / _SIDE, level)
            for level, stride in enumerate(_STRIDES)
            for row in range(_SIDE // stride)
            for column in range(_SIDE // stride)
        ]
        self.cells: Tensor  # centre, stride and level
        self.register_buffer("cells", torch.tensor(cells), persistent=False)

    def forward(self, images: Tensor) -> Proposals:
        maps = [self.stem(functional.interpolate(images, (_SIDE, _SIDE), mode="bilinear"))]
        for deeper in self.stages:
            maps.append(deeper(maps[-1]))
        levels = [self.laterals[-1](maps[-1])]
        for level in reversed(range(len(_STRIDES))):
            above = functional.interpolate(levels[0], scale_factor=2)
            levels.insert(0, self.blends[level](self.laterals[level](maps[level + 1]) + above))
        outputs = [
            head(level).permute(0, 2, 3, 1).flatten(1, 2) for head, level in zip(self.heads, levels, strict=False)
        ]
        raw, strides = torch.cat(outputs, dim=1).float(), self.cells[:, 2:3]
        centres, sides = self.cells[:, :2] + raw[..., :2] * strides, raw[..., 2:4].clamp(max=4).exp() * strides
        boxes = torch.cat([centres - sides / 2, centres + sides / 2], dim=-1)
        return Proposals(boxes, raw[..., 4], levels[1], maps[-1].mean((2, 3)))

    def loss(self, proposals: Proposals, truths: Sequence[Tensor], weights: Sequence[Tensor]) -> Tensor:
        """Each cell that answers for an object learns its box, and how well it has done so."""
        frames, cells, true_boxes, true_weights = [], [], [], []
        for frame, (boxes, weight) in enumerate(zip(truths, weights, strict=True)):
            answering, owners = self._assign(boxes)
            frames.append(torch.full_like(answering, frame))
            cells.append(answering)
            true_boxes.append(boxes[owners])
            true_weights.append(weight[owners])
        where, true, weight = (torch.cat(frames), torch.cat(cells)), torch.cat(true_boxes), torch.cat(true_weights)
        misses = generalized_box_iou_loss(proposals.boxes[where], true)
        quality = torch.zeros_like(proposals.logits).index_put(where, (1 - misses.detach()).clamp(min=0.2))
        emphasis = (proposals.logits.detach().sigmoid() - quality).abs() ** 1.5
        emphasis[where] *= weight
        finding = functional.binary_cross_entropy_with_logits(proposals.logits, quality, emphasis, reduction="sum")
        return (2 * finding + 3 * (misses * weight).sum()) / weight.sum().clamp(min=1)  # type: ignore[no-any-return]

    def _assign(self, boxes: Tensor) -> tuple[Tensor, Tensor]:
        """The cells that answer for an object, and for which: the one whose centre is nearest."""
        if not len(boxes):
            return (torch.zeros(0, dtype=torch.long, device=boxes.device),) * 2
        shapes = box_convert(boxes, "xyxy", "cxcywh")
        extent = torch.maximum(shapes[:, 2:].prod(1).sqrt(), shapes[:, 2:].amax(1) / 2) * _SIDE
        levels = torch.bucketize(extent, extent.new_tensor(_LARGEST))
        distances = torch.cdist(self.cells[:, :2], shapes[:, :2], p=1) / self.cells[:, 2:3]
        nearest, owners = distances.masked_fill(self.cells[:, 3:] != levels, torch.inf).min(1)
        (answering,) = torch.where(nearest <= 1.25 * _REACH)
        return answering, owners[answering]


def best(proposals: Proposals, count: int, least_score: float) -> list[tuple[Tensor, Tensor]]:
    """Each frame's distinct boxes and their scores."""
    chosen = []
    all_scores, cells = proposals.logits.detach().sigmoid().topk(_CANDIDATES)
    for boxes, scores, top in zip(proposals.boxes.detach(), all_scores, cells, strict=True):
        boxes, scores = boxes[top[scores >= least_score]].clamp(0, 1), scores[scores >= least_score]
        kept = nms(boxes, scores, _OVERLAP)[:count]
        chosen.append((boxes[kept], scores[kept]))
    return chosen
