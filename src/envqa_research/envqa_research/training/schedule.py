"""How one phase of training is optimised."""

import math
from typing import Literal

from envqa.records.validation import Amount, AmountOrZero, Count, CountOrZero, Fraction, Settings


class Schedule(Settings, frozen=True):
    epochs: Count
    batch_size: Count  # in each process
    learning_rate: Amount
    least_learning_rate: Amount
    decay: Literal["plateau", "cosine", "linear"] = "plateau"  # on a plateau of the held-out score, the rate falls
    optimiser: Literal["adamw", "muon"] = "adamw"
    batches_per_step: Count = 1
    warm_up_steps: CountOrZero = 0
    weight_decay: AmountOrZero = 0.0
    max_gradient_norm: AmountOrZero = 0.0  # 0: not clipped
    plateau_factor: Fraction = 0.75
    plateau_epochs: Count = 2

    def rate(self, step: int, done: float, plateaus: int) -> float:
        """`done` is the share of the phase that is over."""
        shares = {"plateau": self.plateau_factor**plateaus, "cosine": (1 + math.cos(math.pi * done)) / 2}
        share = shares.get(self.decay, 1 - done)
        warmth = min(1.0, (step + 1) / (self.warm_up_steps + 1))
        return warmth * max(self.least_learning_rate, self.learning_rate * share)
