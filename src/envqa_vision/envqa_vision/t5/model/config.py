"""The model's shape. The defaults are the paper's."""

from envqa.records.validation import Count, CountOrZero, Fraction, Settings
from envqa_vision.t5.model.encoder_config import EncoderConfig
from envqa_vision.t5.model.frame_selection import SelectionConfig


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
