"""What an episode's detections tell of where its acts were done, beyond what the step reader points at."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from envqa_vision.detection.base import Detector
from envqa_vision.detection.survey import Survey
from envqa_vision.perceived.model.presence import by_frame, type_scores

_APPROACH = range(2, 11)  # frames before an act
_UNDETECTED = 0.02  # the score of a place that the detector missed


class Surroundings(NamedTuple):
    places: Tensor  # a row an act: the log likelihood of each name as its place
    room: Tensor  # log probabilities of the kinds of room


def places_approached(survey: Survey, detector: Detector, frames: Sequence[int], names: int) -> Tensor:
    """For an act at each of the frames, the log of each type's mean score on the way there: frames x names.

    From close by, one table top is like another; a few steps back, all of the furniture is in view. The last name is
    for no place, which nothing in view speaks against.
    """
    scores = by_frame(survey, type_scores(survey, detector))
    before = torch.tensor(frames).view(-1, 1) - torch.arange(len(scores))
    weights = ((before >= _APPROACH.start) & (before < _APPROACH.stop) & survey.key_frames()).float()
    means = (weights @ scores).float() / weights.sum(1, keepdim=True).clamp(min=1)
    return functional.pad((functional.pad(means, (0, names - 1 - means.shape[1])) + _UNDETECTED).log(), (0, 1))


def room_showing(presence: Tensor, usual: Tensor) -> Tensor:
    """Naive Bayes, from the logit of each type's being in view: in this episode, and in each kind of room."""
    chances, usual = presence.sigmoid(), usual[:, : len(presence)]
    fits = chances * functional.logsigmoid(usual) + (1 - chances) * functional.logsigmoid(-usual)
    return fits.sum(1).log_softmax(0)
