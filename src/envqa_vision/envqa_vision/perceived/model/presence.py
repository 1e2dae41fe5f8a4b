"""Which types an episode showed, from all of its detections and from what goes with what."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from envqa_vision.detection.base import Detector
from envqa_vision.detection.survey import Survey

_BEST = 4  # frames
_LARGE = 0.07**2  # of the frame's area


def type_scores(survey: Survey, detector: Detector) -> Tensor:
    """Each detection's score as each type."""
    types = detector.read_on_cpu(survey.features).exp()[:, : len(detector.aspects.names)]
    return types / types.amax(1, keepdim=True) * survey.scores[:, None]


def by_frame(survey: Survey, scores: Tensor) -> Tensor:
    """From a row a detection to the best of each frame."""
    best = scores.new_zeros(len(survey.stamps), scores.shape[1])
    return best.scatter_reduce_(0, survey.frames[:, None].expand_as(scores), scores, "amax")


def evidence_of(survey: Survey, detector: Detector) -> Tensor:
    """For each type, its scores in its best few frames: among all boxes, and among the large ones."""
    scores = type_scores(survey, detector)
    is_large = (survey.boxes[:, 2:] - survey.boxes[:, :2]).prod(1, keepdim=True) >= _LARGE
    padded = (functional.pad(by_frame(survey, counted).T, (0, _BEST)) for counted in (scores, scores * is_large))
    return torch.cat([each.topk(_BEST).values for each in padded], dim=1)


class Presence(nn.Module):
    def __init__(self, types: int) -> None:
        super().__init__()
        self.own = nn.Sequential(nn.Linear(4 * _BEST, 15), nn.GELU(), nn.Linear(15, 1))
        self.company = nn.Sequential(nn.Dropout(0.2), nn.Linear(types, 15), nn.GELU(), nn.Linear(15, types))

    def forward(self, evidence: Tensor) -> Tensor:
        """Logits."""
        own = self.own(torch.cat([4 * evidence, (evidence + 1e-3).log() / 2], dim=-1))[..., 0]
        return (own + self.company(evidence[..., 1]) + 4 * evidence[..., 0]).float()  # type: ignore[no-any-return]
