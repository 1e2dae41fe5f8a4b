"""An episode as the detector sees it: the objects in its frames, and what changed from each frame to the next."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from envqa.records import Frame
from envqa_vision.detection.base import Detections, Detector, decode_or_black
from envqa_vision.detection.changes import NO_CHANGE, STILL, FrameChange, Picture, change_between
from envqa_vision.detection.config import FEATURE_WIDTH
from envqa_vision.models.device import mixed_precision, to_device

MOVING_STRIDE = 3  # while the camera moves, every nth frame is a key frame
# Frames from a key frame to a change under a still camera. A door, which hides that the camera is still, is opened
# just before such a change and closed just after.
_AROUND = (-1, 0, 1, 2)
_BATCH = 24


class Survey(NamedTuple):
    """On the CPU. A change belongs to the later of its two frames."""

    # A row a frame
    stamps: Tensor
    grids: Tensor
    stillness: Tensor
    gains: Tensor
    cells: Tensor
    # A row an object, in order of frames
    frames: Tensor
    boxes: Tensor
    scores: Tensor
    labels: Tensor
    features: Tensor
    # A row a changed region
    region_frames: Tensor
    region_boxes: Tensor
    region_features: Tensor  # before, and after

    def key_frames(self) -> Tensor:
        """A mask of the frames whose objects the networks read."""
        still = set(torch.where(self.stillness >= STILL)[0].tolist())
        return torch.tensor([_is_key_frame(index, still) for index in range(len(self.stamps))])


def _is_key_frame(index: int, still: set[int]) -> bool:
    return index % MOVING_STRIDE == 0 or any(index + offset in still for offset in _AROUND)


@dataclass(slots=True)
class _Watched:
    frame: Frame
    change: FrameChange
    detections: Detections | None = None
    region_features: list[Tensor] = field(default_factory=list)


class Surveyor:
    """Keeps its work on the latest run of frames, so that as more arrive it pays only for those."""

    def __init__(self, detector: Detector, *, every_frame: bool) -> None:
        """Without `every_frame`, objects are sought in the key frames alone."""
        self.detector, self._every_frame = detector, every_frame
        self._watched: list[_Watched] = []

    def survey(self, frames: Sequence[Frame]) -> Survey:
        """There must be at least one frame. A damaged one counts as black."""
        self.watch(frames, len(frames))
        return self._assembled()

    def watch(self, frames: Sequence[Frame], most: int) -> bool:
        """Does the work for at most so many more of the frames. Returns whether none is left."""
        if [watched.frame for watched in self._watched] != list(frames[: len(self._watched)]):
            self._watched = []
        new = frames[len(self._watched) :][:most]
        for start in range(0, len(new), _BATCH):
            self._watch(new[start : start + _BATCH])
        return len(self._watched) == len(frames)

    def _picture(self, frame: Frame) -> Picture:
        return decode_or_black(frame.jpeg, self.detector.config.size)

    def _watch(self, frames: Sequence[Frame]) -> None:
        first = len(self._watched)
        new = {index: self._watched[index] for index in range(max(0, first - max(_AROUND)), first)}
        pictures = {index: self._picture(watched.frame) for index, watched in new.items()}
        for index, frame in enumerate(frames, start=first):
            pictures[index] = self._picture(frame)
            new[index] = _Watched(frame, change_between(pictures[index - 1], pictures[index]) if index else NO_CHANGE)
        still = {index for index, watched in new.items() if watched.change.stillness >= STILL}
        undescribed = {index for index in still if index >= first}
        wanted = [
            index
            for index, watched in new.items()
            if {index, index + 1} & undescribed
            or (watched.detections is None and (self._every_frame or _is_key_frame(index, still)))
        ]
        if wanted:
            self._look([pictures[index] for index in wanted], wanted, new, undescribed)
        self._watched += [watched for index, watched in new.items() if index >= first]

    def _look(self, pictures: list[Picture], wanted: list[int], new: dict[int, _Watched], still: set[int]) -> None:
        detector = self.detector
        # Each frame is the "after" of its own change, and the "before" of the next one's.
        changes = [[new[i] for i in (index, index + 1) if i in still] for index in wanted]
        regions = [[box for watched in pair for box in watched.change.regions] for pair in changes]
        boxes = [to_device(torch.tensor(own).view(-1, 4), detector.device) for own in regions]
        with torch.inference_mode(), mixed_precision(detector.device):
            view = detector.view(detector.batch(pictures))
            found, features = detector.detect(view), detector.describe(view, boxes)
        owners = [watched for pair in changes for watched in pair]
        for watched, part in zip(owners, features.cpu().split([len(w.change.regions) for w in owners]), strict=True):
            watched.region_features.append(part)
        for index, detections in zip(wanted, found, strict=True):
            new[index].detections = new[index].detections or Detections(*(column.cpu() for column in detections))

    def _assembled(self) -> Survey:
        watched = self._watched
        found = [(index, w.detections) for index, w in enumerate(watched) if w.detections]
        boxes, scores, labels, features = (torch.cat(column) for column in zip(*(d for _, d in found), strict=True))
        region_features = [torch.stack(w.region_features, dim=1) for w in watched if w.region_features]
        return Survey(
            stamps=torch.tensor([w.frame.stamp for w in watched]),
            grids=torch.from_numpy(np.stack([w.change.grid for w in watched])),
            stillness=torch.tensor([w.change.stillness for w in watched]),
            gains=torch.tensor([w.change.gain for w in watched]),
            cells=torch.from_numpy(np.stack([w.change.cells for w in watched])),
            frames=torch.cat([torch.full((len(d.boxes),), index) for index, d in found]),
            boxes=boxes,
            scores=scores,
            labels=labels,
            features=features.half(),
            region_frames=torch.tensor([i for i, w in enumerate(watched) for _ in w.change.regions], dtype=torch.long),
            region_boxes=torch.tensor([box for w in watched for box in w.change.regions]).view(-1, 4),
            region_features=torch.cat([torch.zeros(0, 2, FEATURE_WIDTH), *region_features]).half(),
        )
