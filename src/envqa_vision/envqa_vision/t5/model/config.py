"""The model's shape, which can be read without torch. The defaults are the paper's."""

from typing import Literal

from envqa.records.validation import Count, CountOrZero, Fraction, Settings
from envqa_vision.t5.model.frame_selection import SelectionConfig

UNTRAINED = "untrained"
_STAGES = 5  # of a ResNet, with its stem


class EncoderConfig(Settings, frozen=True):
    library: Literal["timm", "open_clip"]
    architecture: str
    weights: str  # a tag of that library, or for tests "untrained"
    size: Count = 224  # a frame's shorter side is scaled to this many pixels
    stages: Count = 1  # how many of the last stages' maps are stacked

    def __post_init__(self) -> None:
        if self.stages > _STAGES:
            raise ValueError(f"stages is {self.stages}, and an encoder has at most {_STAGES}")
        if not self.weights:
            raise ValueError(f"weights is empty; name them, or say {UNTRAINED!r} if that is really meant")

    @property
    def is_clip(self) -> bool:
        return self.library == "open_clip" or "clip" in f"{self.architecture}.{self.weights}"


class GroundingConfig(Settings, frozen=True):
    """Teaches the bridge to name objects and steps. T5 then reads those beliefs instead of a token a frame."""

    width: Count = 128  # of the recurrent layers that read across frames
    dropout: Fraction = 0.2


class ModelConfig(Settings, frozen=True):
    encoder: EncoderConfig
    selection: SelectionConfig = SelectionConfig()
    bridge_channels: tuple[Count, Count, Count] = (1024, 128, 32)
    grounding: GroundingConfig | None = None
    language_model: str = "google-t5/t5-base"
    lora_rank: CountOrZero = 0  # 0: all of T5 is fine-tuned
    dropout: Fraction = 0.1  # in T5
