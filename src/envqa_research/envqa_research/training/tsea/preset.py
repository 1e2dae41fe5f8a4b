"""TSEA's preset: its shape, and how it is trained."""

from envqa.records.validation import AmountOrZero, Count, Fraction, Settings
from envqa_research.training.schedule import Schedule
from envqa_vision.tsea.model.config import TseaConfig


class Preset(Settings, frozen=True):
    model: TseaConfig
    word_vectors: str  # a GloVe text file, or a Hugging Face model
    schedule: Schedule  # its batches count videos
    questions_a_video: Count = 32  # in each epoch
    guidance: AmountOrZero = 0.0  # the weight of the losses that read the true steps
    held_out_share: Fraction = 0.08  # of the training rooms
    save_seconds: AmountOrZero = 300.0
