"""How one phase of training is optimised."""

import math
from dataclasses import dataclass

from envqa_vision.models.settings import may_be_zero


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int  # in each process
    learning_rate: float
    least_learning_rate: float
    decay: str = "plateau"  # plateau: the rate falls when the held-out score has stopped rising; cosine; linear
    optimiser: str = "adamw"  # or muon
    batches_per_step: int = 1
    warm_up_steps: int = may_be_zero(0)
    weight_decay: float = may_be_zero(0.0)
    max_gradient_norm: float = may_be_zero(0.0)  # 0: not clipped
    plateau_factor: float = may_be_zero(0.75, below=1)
    plateau_epochs: int = 2

    def __post_init__(self) -> None:
        if self.decay not in ("plateau", "cosine", "linear"):
            raise ValueError(f"decay is {self.decay!r}, not plateau, cosine or linear")
        if self.optimiser not in ("adamw", "muon"):
            raise ValueError(f"optimiser is {self.optimiser!r}, not adamw or muon")

    def rate(self, step: int, done: float, plateaus: int) -> float:
        """`done` is the share of the phase that is over."""
        shares = {"plateau": self.plateau_factor**plateaus, "cosine": (1 + math.cos(math.pi * done)) / 2}
        share = shares.get(self.decay, 1 - done)
        warmth = min(1.0, (step + 1) / (self.warm_up_steps + 1))
        return warmth * max(self.least_learning_rate, self.learning_rate * share)
