"""From the models' scores to a probability that means what it says."""

import math
from typing import NamedTuple

UNLIKELY_BELOW = 0.3


class Calibration(NamedTuple):
    """The log-odds that a frame shows a thing are linear in a score."""

    slope: float = 1.0
    bias: float = 0.0
    no_below: float = UNLIKELY_BELOW
    yes_from: float = 0.7

    def probability(self, score: float) -> float:
        return 0.5 + math.tanh((self.slope * score + self.bias) / 2) / 2


# Printed by measurements/accuracy/sight_accuracy.py.
OF_A_MATCH = Calibration(64.2, -2.79, no_below=0.48, yes_from=0.52)

# Fitted to one look at the best frame, for 110 things in three ALFRED episodes.
_OF_A_LOOK = {
    "HuggingFaceTB/SmolVLM2-500M-Video-Instruct": Calibration(1.207, -2.008),
    "HuggingFaceTB/SmolVLM2-256M-Video-Instruct": Calibration(1.551, 1.473),
}


def calibration_of(vlm_model: str) -> Calibration | None:
    """None for a model that was never measured, which is taken at its word."""
    return _OF_A_LOOK.get(vlm_model)
