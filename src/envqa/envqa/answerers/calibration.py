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
    no_below: float = 0.3
    yes_from: float = 0.6

    def probability(self, score: float, look: float) -> float:
        return chance(self.search * score + self.look * look + self.bias)

    def is_settled(self, probability: float) -> bool:
        return not self.no_below <= probability < self.yes_from


# Printed by benchmarks/sight_accuracy.py. With any other pair of models, the look alone decides.
FITTED: dict[tuple[str, str], Calibration] = {}


def chance(log_odds: float) -> float:
    return 0.5 + math.tanh(log_odds / 2) / 2
