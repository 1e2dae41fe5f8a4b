"""From the models' scores to a probability that means what it says."""

import math
from typing import NamedTuple

SIGLIP = "google/siglip-base-patch16-224"
SMOLVLM_256M = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
SMOLVLM_500M = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"


class Calibration(NamedTuple):
    """The log-odds that a frame shows a thing are linear in its search score and in the look's own log-odds."""

    search: float = 0.0
    look: float = 1.0
    bias: float = 0.0
    likely_from: float = math.inf  # the score at which the search alone would say yes
    no_below: float = 0.3
    yes_from: float = 0.7

    def probability(self, score: float, look: float) -> float:
        return 0.5 + math.tanh((self.search * score + self.look * look + self.bias) / 2) / 2

    def leaves_open(self, score: float, look: float) -> bool:
        """A small thing is easily overlooked, so a look that contradicts the search is not enough for a no."""
        probability = self.probability(score, look)
        return probability < self.yes_from and (probability >= self.no_below or score >= self.likely_from)


# Printed by measurements/accuracy/sight_accuracy.py. With no search model named, the look alone decides.
_FITTED = {
    (SIGLIP, SMOLVLM_500M): Calibration(67.833, 0.95, -5.951, 0.0644),
    (SIGLIP, SMOLVLM_256M): Calibration(69.391, 0.666, -3.827, 0.0644),
    ("", SMOLVLM_500M): Calibration(0, 1.207, -2.008),
    ("", SMOLVLM_256M): Calibration(0, 1.551, 1.473),
}


def calibration_of(search_model: str, vlm_model: str) -> Calibration:
    """A model that was never measured is taken at its word."""
    return _FITTED.get((search_model, vlm_model)) or _FITTED.get(("", vlm_model)) or Calibration()
