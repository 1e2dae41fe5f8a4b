"""Which frozen image encoder to use. Apart from the encoder, so that it can be read without torch."""

from typing import Literal

from envqa.records.validation import Count, Settings

UNTRAINED = "untrained"


class EncoderConfig(Settings, frozen=True):
    library: Literal["timm", "open_clip"]
    architecture: str
    weights: str  # a tag of that library, or for tests "untrained"
    size: Count = 224  # frames are scaled to this many pixels each way
    stages: Count = 1  # timm only: how many of the last stages' maps are stacked

    def __post_init__(self) -> None:
        if self.library == "open_clip" and self.stages != 1:
            raise ValueError("stages must be 1 with open_clip")
        if not self.weights:
            raise ValueError(f"weights is empty; name them, or say {UNTRAINED!r} if that is really meant")
