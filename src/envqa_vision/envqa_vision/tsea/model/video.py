"""A video as TSEA's input: each frame's objects, and the event that the frame belongs to."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from envqa_vision.detection.config import FEATURE_WIDTH
from envqa_vision.detection.survey import Survey
from envqa_vision.tsea.model.config import MOST_EVENTS, MOST_FRAMES, TseaConfig

WHOLE, EMPTY = -1, -2  # the labels of the whole image, and of a slot without an object
FOCUS = 30 / 400  # from the vertical midline to a box's centre
_CENTRAL = 0.2  # from the frame's centre to a box's, along both axes


class Video(NamedTuple):
    """Frames x slots. The slots are in order of distance from the centre, so each shows much the same over time."""

    features: Tensor
    boxes: Tensor  # from 0 to 1
    labels: Tensor
    events: Tensor  # a number a frame
    frames: Tensor  # which of the video's frames these are


def video_of(survey: Survey, config: TseaConfig) -> Video:
    """Of its key frames. The whole image's feature is the mean of its objects'."""
    frames, slots = evenly(torch.where(survey.key_frames())[0]), config.objects
    features = torch.zeros(len(frames), slots, FEATURE_WIDTH, dtype=torch.half)
    boxes, labels = torch.tensor([0.0, 0, 1, 1]).repeat(len(frames), slots, 1), torch.full((len(frames), slots), EMPTY)
    labels[:, 0] = WHOLE
    distances = distance_from_centre(survey.boxes)
    for row, frame in enumerate(frames.tolist()):
        (own,) = torch.where((survey.frames == frame) & (survey.scores >= config.least_score))
        if len(own):
            features[row, 0] = survey.features[own].float().mean(0)
            own = own[distances[own].argsort()[: slots - 1]]
            filled = np.s_[row, 1 : 1 + len(own)]
            features[filled], boxes[filled], labels[filled] = (
                survey.features[own],
                survey.boxes[own],
                survey.labels[own],
            )
    return Video(features, boxes, labels, segment(boxes, labels), frames)


def evenly(frames: Tensor) -> Tensor:
    return frames[torch.linspace(0, len(frames) - 1, min(len(frames), MOST_FRAMES)).round().long()]


def distance_from_centre(boxes: Tensor) -> Tensor:
    """Sideways counts thrice, since focus attention keeps a column."""
    offsets = ((boxes[..., :2] + boxes[..., 2:]) / 2 - 0.5).abs()
    return 3 * offsets[..., 0] + offsets[..., 1]


def segment(boxes: Tensor, labels: Tensor) -> Tensor:
    """An event begins where the set of types near the centre changes. Of too many, those that change least merge."""
    is_central = (((boxes[..., :2] + boxes[..., 2:]) / 2 - 0.5).abs() <= _CENTRAL).all(-1) & (labels >= 0)
    types = [set(row[kept].tolist()) for row, kept in zip(labels, is_central, strict=True)]
    changes = {
        at: len(types[at] ^ types[at - 1]) / len(types[at] | types[at - 1])
        for at in range(1, len(types))
        if types[at] != types[at - 1]
    }
    starts = [0, *changes, len(types)]
    while len(starts) - 1 > MOST_EVENTS:
        # Short events go first, so that a long walk does not become one event with all that follows it.
        del starts[min(range(1, len(starts) - 1), key=lambda i: changes[starts[i]] * (starts[i + 1] - starts[i - 1]))]
    return torch.repeat_interleave(torch.tensor(starts).diff())


def in_focus(video: Video) -> Tensor:
    return (((video.boxes[..., 0] + video.boxes[..., 2]) / 2 - 0.5).abs() <= FOCUS) & (video.labels != EMPTY)
