"""Which types an episode showed, from all of its detections and from what goes with what."""

import torch
from torch import Tensor, nn

from envqa_vision.detection.base import Detector
from envqa_vision.detection.survey import Survey

_BEST = 4  # frames
_LARGE = 0.07**2  # of the frame's area


def evidence_of(survey: Survey, detector: Detector) -> Tensor:
    """For each type, its scores in its best few frames: among all boxes, and among the large ones."""
    types = detector.read_on_cpu(survey.features).exp()[:, : len(detector.aspects.names)]
    scores = types / types.amax(1, keepdim=True) * survey.scores[:, None]
    is_large = (survey.boxes[:, 2:] - survey.boxes[:, :2]).prod(1, keepdim=True) >= _LARGE
    best = []
    for counted in (scores, scores * is_large):
        by_frame = counted.new_zeros(max(len(survey.stamps), _BEST), counted.shape[1])
        by_frame.scatter_reduce_(0, survey.frames[:, None].expand_as(counted), counted, "amax")
        best.append(by_frame.topk(_BEST, dim=0).values.T)
    return torch.cat(best, dim=1)


class Presence(nn.Module):
    def __init__(self, types: int) -> None:
        super().__init__()
        self.own = nn.Sequential(nn.Linear(4 * _BEST, 15), nn.GELU(), nn.Linear(15, 1))
        self.company = nn.Sequential(nn.Dropout(0.2), nn.Linear(types, 15), nn.GELU(), nn.Linear(15, types))

    def forward(self, evidence: Tensor) -> Tensor:
        """Logits."""
        own = self.own(torch.cat([4 * evidence, (evidence + 1e-3).log() / 2], dim=-1))[..., 0]
        return (own + self.company(evidence[..., 1]) + 4 * evidence[..., 0]).float()  # type: ignore[no-any-return]
