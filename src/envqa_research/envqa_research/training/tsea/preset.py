"""TSEA's preset: its shape, and how it is trained."""

from dataclasses import dataclass

from envqa_research.training.schedule import Schedule
from envqa_vision.models.settings import may_be_zero
from envqa_vision.tsea.model.config import TseaConfig


@dataclass(frozen=True)
class Preset:
    model: TseaConfig
    word_vectors: str  # a GloVe text file, or a Hugging Face model
    schedule: Schedule  # its batches count videos
    questions_a_video: int = 32  # in each epoch
    guidance: float = may_be_zero(0.0)  # the weight of the losses that read the true steps
    held_out_share: float = may_be_zero(0.08, below=1)  # of the training rooms
    save_seconds: float = may_be_zero(300.0)
