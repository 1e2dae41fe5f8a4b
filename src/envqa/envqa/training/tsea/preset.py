"""TSEA's preset: its shape, and how it is trained."""

from dataclasses import dataclass

from envqa.models.settings import may_be_zero
from envqa.models.tsea.config import TseaConfig
from envqa.training.schedule import Schedule


@dataclass(frozen=True)
class Preset:
    model: TseaConfig
    word_vectors: str  # a GloVe text file, or a Hugging Face model
    schedule: Schedule  # its batches count videos
    questions_a_video: int = 32  # in each epoch
    guidance: float = may_be_zero(0.0)  # the weight of the losses that read the true steps
    held_out_share: float = may_be_zero(0.08, below=1)  # of the training rooms
    save_seconds: float = may_be_zero(300.0)
