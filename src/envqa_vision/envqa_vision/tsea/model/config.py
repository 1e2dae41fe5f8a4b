"""TSEA's shape. The limits are the paper's."""

from dataclasses import dataclass

from envqa_vision.models.settings import may_be_zero

MOST_FRAMES, MOST_EVENTS, MOST_WORDS = 400, 30, 24


@dataclass(frozen=True)
class TseaConfig:
    width: int = 300
    objects: int = 30  # of a frame, the nearest to its centre first
    least_score: float = may_be_zero(0.0, below=1)  # of a detection that counts as an object
    dropout: float = may_be_zero(0.1, below=1)
    # The paper's three ablations
    segmentation: bool = True
    focus: bool = True
    multi_step: bool = True
    event_context: bool = False  # a GRU across the events, which the paper does not have

    def __post_init__(self) -> None:
        if self.width % 2:
            raise ValueError(f"width is {self.width}, and must be even")
