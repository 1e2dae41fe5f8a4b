"""From the models' scores to a probability that means what it says."""

import math
from typing import NamedTuple

UNLIKELY_BELOW = 0.3
_FEWEST_VIEWS, _MOST_VIEWS = 3, 63  # that were fitted; the line is not drawn beyond them


class Calibration(NamedTuple):
    """The log-odds that a frame shows a thing are linear in a score, and in the logarithm of the number of views."""

    slope: float = 1.0
    bias: float = 0.0
    length: float = 0.0  # the more views were searched, the likelier is one that misleads
    no_below: float = UNLIKELY_BELOW
    yes_from: float = 0.7

    def probability(self, score: float, views: int = 1) -> float:
        views = min(max(views, _FEWEST_VIEWS), _MOST_VIEWS)
        return 0.5 + math.tanh((self.slope * score + self.length * math.log(views) + self.bias) / 2) / 2


# Printed by measurements/accuracy/sight_accuracy.py.
OF_A_MATCH = Calibration(59.8, -1.73, -0.55, no_below=0.45, yes_from=0.55)

# Fitted to one look at the best frame, for 110 things in three ALFRED episodes.
_OF_A_LOOK = {
    "HuggingFaceTB/SmolVLM2-500M-Video-Instruct": Calibration(1.207, -2.008),
    "HuggingFaceTB/SmolVLM2-256M-Video-Instruct": Calibration(1.551, 1.473),
}


def calibration_of(vlm_model: str) -> Calibration | None:
    """None for a model that was never measured, which is taken at its word."""
    return _OF_A_LOOK.get(vlm_model)
