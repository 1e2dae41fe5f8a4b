"""The model's shape. The defaults are the paper's."""

from dataclasses import dataclass, field

from envqa_vision.models.settings import may_be_zero
from envqa_vision.t5.model.encoder_config import EncoderConfig
from envqa_vision.t5.model.frame_selection import SelectionConfig


@dataclass(frozen=True)
class GroundingConfig:
    """Teaches the bridge to name objects and steps. T5 then reads those beliefs instead of a token a frame."""

    width: int = 128  # of the recurrent layers that read across frames
    dropout: float = may_be_zero(0.2, below=1)


@dataclass(frozen=True)
class ModelConfig:
    encoder: EncoderConfig
    selection: SelectionConfig = field(default_factory=SelectionConfig)
    bridge_channels: tuple[int, ...] = (1024, 128, 32)
    grounding: GroundingConfig | None = None
    language_model: str = "google-t5/t5-base"
    lora_rank: int = may_be_zero(0)  # 0: all of T5 is fine-tuned
    dropout: float = may_be_zero(0.1, below=1)  # in T5

    def __post_init__(self) -> None:
        if len(self.bridge_channels) != 3:
            raise ValueError(f"bridge_channels should list three layers, not {len(self.bridge_channels)}")
