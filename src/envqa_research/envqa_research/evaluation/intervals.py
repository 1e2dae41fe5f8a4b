"""A mean and its confidence interval, where questions about one episode are not independent."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class Mark(NamedTuple):
    episode: str
    score: float  # 0 to 1
    weight: float = 1.0


def mean(marks: Sequence[Mark]) -> float:
    return math.fsum(mark.score * mark.weight for mark in marks) / math.fsum(mark.weight for mark in marks)


def interval(marks: Sequence[Mark]) -> tuple[float, float]:
    """Wilson's 95% interval, at the sample size that the spread between episodes is worth.

    A bootstrap over episodes would claim certainty wherever every answer is right.
    """
    share, size = mean(marks), _effective_size(marks)
    centre = (share + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
    reach = _Z * math.sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2)) / (1 + _Z**2 / size)
    return max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach))


def _effective_size(marks: Sequence[Mark]) -> float:
    """From the cluster-robust variance. Where no spread shows, each episode counts as one trial."""
    share, total = mean(marks), math.fsum(mark.weight for mark in marks)
    residuals: dict[str, float] = defaultdict(float)
    for mark in marks:
        residuals[mark.episode] += mark.weight * (mark.score - share) / total
    episodes = len(residuals)
    spread = math.fsum(residual**2 for residual in residuals.values())
    if episodes == 1 or spread < 1e-18:
        return episodes
    return min(share * (1 - share) / (spread * episodes / (episodes - 1)), len(marks))
