"""The detector's mean average precision, by COCO's own evaluator."""

import contextlib
import io
from collections.abc import Sequence
from random import Random
from statistics import fmean
from typing import Any

import torch
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from torchvision.ops import box_convert

from envqa_research.training.data.clips import Clip
from envqa_research.training.sharing import own_share, pooled
from envqa_vision.detection.base import Detector
from envqa_vision.detection.config import MOST_OBJECTS

LEAST_SIDE = 16  # pixels. An object whose box has less area than such a square is neither sought nor held against it.
_BATCH = 16


def mean_average_precision(detector: Detector, clips: Sequence[Clip], most_frames: int) -> dict[str, Any]:
    """At an overlap of 0.5, on a fixed sample of the frames. A type that the detector never learnt scores 0."""
    frames = [(clip, index) for clip in clips for index in range(len(clip.stamps))]
    sample = list(enumerate(Random(0).sample(frames, min(most_frames, len(frames)))))
    true = [row for number, (clip, index) in sample for row in _true_rows(number, clip, index)]
    found, share = [], list(own_share(sample))
    for batch in (share[start : start + _BATCH] for start in range(0, len(share), _BATCH)):
        view = detector.view(detector.pixels([clip.jpeg(index) for _, (clip, index) in batch]))
        for (number, (clip, _)), detections in zip(batch, detector.detect(view), strict=True):
            boxes = box_convert(detections.boxes.cpu() * torch.tensor(clip.size * 2), "xyxy", "xywh").tolist()
            names = [detector.aspects.names[label] for label in detections.labels.tolist()]
            found += [(number, *row) for row in zip(names, boxes, detections.scores.tolist(), strict=True)]
    by_type = average_precisions(true, pooled(found), len(sample))
    return {"map50": fmean(by_type.values()) if by_type else 0.0, "frames": len(sample), "types": by_type}


def average_precisions(true: Sequence[Any], found: Sequence[Any], frames: int) -> dict[str, float]:
    """A row is a frame's number, a type, a box (left, top, width and height in pixels) and a score."""
    names = sorted({name for _, name, _, _ in true})
    with contextlib.redirect_stdout(io.StringIO()):
        judge = COCOeval(_as_coco(true, names, frames), _as_coco(found, names, frames), "bbox")
        judge.params.iouThrs, judge.params.maxDets = judge.params.iouThrs[:1], [MOST_OBJECTS]
        judge.params.areaRng, judge.params.areaRngLbl = [[LEAST_SIDE**2, float("inf")]], ["all"]
        judge.evaluate()
        judge.accumulate()
    precisions = judge.eval["precision"][0, :, :, 0, 0].mean(0).tolist()
    return {name: precision for name, precision in zip(names, precisions, strict=True) if precision >= 0}


def _true_rows(number: int, clip: Clip, index: int) -> list[Any]:
    boxes = clip.boxes()
    edges, looks = box_convert(boxes.edges[boxes.frames == index], "xyxy", "xywh"), boxes.looks[boxes.frames == index]
    return [(number, clip.looks[look].type, box, 1.0) for box, look in zip(edges.tolist(), looks.tolist(), strict=True)]


def _as_coco(rows: Sequence[Any], names: Sequence[str], frames: int) -> Any:
    coco, ids = COCO(), {name: number for number, name in enumerate(names)}
    coco.dataset = {
        "images": [{"id": number} for number in range(frames)],
        "categories": [{"id": number} for number in ids.values()],
        "annotations": [
            {"id": row, "image_id": frame, "category_id": ids[name], "bbox": box, "score": score}
            | {"area": box[2] * box[3], "iscrowd": 0}
            for row, (frame, name, box, score) in enumerate(rows, start=1)
            if name in ids
        ],
    }
    coco.createIndex()
    return coco
