"""A survey as the step reader's input: a row for each frame, and a token for each object or change in it."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_convert, box_iou, roi_align

from envqa_vision.detection.base import Detector
from envqa_vision.detection.changes import GRID, MOST_REGIONS, STILL
from envqa_vision.detection.survey import Survey

_COARSE = 6  # cells a side, of the change that the reader sees whole
FRAME_WIDTH = _COARSE**2 + 7
TOKEN_WIDTH = 21
_LEAST_SCORE = 0.08


class ReaderInputs(NamedTuple):
    frames: Tensor  # frames x FRAME_WIDTH
    # A row a token
    owners: Tensor  # its frame
    aspects: Tensor  # the detector's probabilities
    partners: Tensor  # the token that was in its spot a frame ago, or the other side of a change; -1: none
    geometry: Tensor  # tokens x TOKEN_WIDTH: its box, and how that lies to the changes before and after its frame


def inputs_of(survey: Survey, detector: Detector) -> ReaderInputs:
    key = survey.key_frames()
    kept = key[survey.frames] & (survey.scores >= _LEAST_SCORE)
    objects, regions = int(kept.sum()), len(survey.region_frames)
    owners = torch.cat([survey.frames[kept], survey.region_frames, survey.region_frames])
    boxes = torch.cat([survey.boxes[kept], survey.region_boxes, survey.region_boxes])
    features = torch.cat([survey.features[kept].float(), *survey.region_features.float().unbind(1)])
    kinds = torch.repeat_interleave(torch.eye(3), torch.tensor([objects, regions, regions]), dim=0)
    scores = functional.pad(survey.scores[kept], (0, 2 * regions))
    aspects = detector.read_on_cpu(features).exp()

    partners, likeness = _partners(survey, owners[:objects], boxes[:objects])
    others = objects + torch.arange(2 * regions).roll(regions)
    partners, likeness = torch.cat([partners, others]), functional.pad(likeness, (0, 2 * regions), value=1)
    types = aspects[:, detector.aspects.slots["type"]]
    agreement = (types * types[partners]).sum(1) * (partners >= 0)

    shapes = box_convert(boxes, "xyxy", "cxcywh")
    off_centre = (shapes[:, :2] - 0.5).abs()
    covers_centre = (off_centre < shapes[:, 2:] / 2).all(1)
    columns = [kinds, 2 * shapes[:, :2] - 1, shapes[:, 2:].clamp(min=0.004).log() / 2 + 1, 4 * off_centre]
    singles = [
        covers_centre,
        scores,
        likeness,
        agreement,
        *_to_change(survey, owners, boxes),
        *_to_change(survey, owners + 1, boxes),
    ]
    geometry = torch.cat([*columns, torch.stack([single.float() for single in singles], dim=1)], dim=1)
    return ReaderInputs(_frame_rows(survey, key), owners, aspects.half(), partners, geometry)


def _frame_rows(survey: Survey, key: Tensor) -> Tensor:
    changed = survey.grids.float() / 255
    gaps = survey.stamps.diff(prepend=survey.stamps[:1]).float()
    periods = gaps / gaps[len(gaps) // 2 :].median().clamp(min=1)  # above 1 where frames were too alike to keep
    singles = [
        survey.stillness,
        (survey.stillness >= STILL).float(),
        (5 * survey.gains).clamp(-2, 2),
        (5 * survey.gains).abs().clamp(max=2),
        (changed.mean((1, 2)) + 1e-4).log() / 4 + 1,
        (periods - 1).clamp(-1, 3),
        key.float(),
    ]
    coarse = functional.avg_pool2d(changed[:, None], GRID // _COARSE).flatten(1).sqrt()
    return torch.cat([coarse, torch.stack(singles, dim=1)], dim=1)


def _partners(survey: Survey, owners: Tensor, boxes: Tensor) -> tuple[Tensor, Tensor]:
    partners, likeness = torch.full_like(owners, -1), torch.zeros(len(owners))
    for frame in torch.where(survey.stillness >= STILL)[0].tolist():
        (now,), (before,) = torch.where(owners == frame), torch.where(owners == frame - 1)
        if len(now) and len(before):
            likeness[now], best = box_iou(boxes[now], boxes[before]).nan_to_num().max(1)
            partners[now] = before[best].masked_fill(likeness[now] < 0.3, -1)
    return partners, likeness


def _to_change(survey: Survey, frames: Tensor, boxes: Tensor) -> list[Tensor]:
    """For each box and the change into its entry of `frames`: whether the camera was still, how much of the box
    changed, and its best overlap with a changed region, as a share of both and of the region alone."""
    still = functional.pad(survey.stillness >= STILL, (0, 1))[frames]
    grids = functional.pad(survey.grids.float() / 255, (0, 0, 0, 0, 0, 1))[:, None]
    changed = roi_align(grids, torch.cat([frames[:, None], boxes], dim=1), 1, GRID, aligned=True).flatten()
    regions = torch.tensor([2.0, 2, 3, 3]).repeat(len(grids), MOST_REGIONS, 1)  # out of sight, where there is none
    ranks = torch.arange(len(survey.region_frames)) - torch.searchsorted(survey.region_frames, survey.region_frames)
    regions[survey.region_frames, ranks] = survey.region_boxes
    regions, boxes = regions[frames], boxes[:, None]
    shared = _area(torch.cat([regions[..., :2].maximum(boxes[..., :2]), regions[..., 2:].minimum(boxes[..., 2:])], -1))
    # A region in the hand tells nothing of what a box holds.
    is_set_down = (regions[..., 3] < 0.9) | ((regions[..., 0] + regions[..., 2] - 1).abs() > 0.1)
    overlaps, held = shared / (_area(regions) + _area(boxes) - shared), shared / _area(regions) * is_set_down
    return [still, changed.sqrt() * still, overlaps.amax(1), held.amax(1)]


def _area(boxes: Tensor) -> Tensor:
    return (boxes[..., 2:] - boxes[..., :2]).clamp(min=0).prod(-1)
