"""A preset: the model's shape, and how it is trained."""

from typing import Literal

from envqa.records.validation import AmountOrZero, Count, Fraction, Settings
from envqa_research.training.schedule import Schedule
from envqa_vision.t5.model.config import ModelConfig


class Preset(Settings, frozen=True):
    model: ModelConfig
    answering: Schedule | None = None  # its batches count questions
    grounding: Schedule | None = None  # its batches count episodes
    language_from: str = ""  # in place of answering: a grounded checkpoint whose T5 is taken, or "included"
    held_out_share: Fraction = 0.08  # of the training rooms
    judged_by: Literal["mean", "narration"] = "mean"  # the held-out score, for plateaus and the best epoch
    seen_within_reach: bool = False  # object questions as in the authors' code
    types_apart: bool = False  # a batch holds questions of one type, so that long answers do not drown short ones
    episodes_together: bool = False  # a batch holds all the questions of a few episodes, which is quicker
    order_questions: Count = 1  # of each "before" type, for an episode and epoch: they take the longest to learn
    length_balance: Fraction = 0.0  # 0: tokens weigh alike in the loss; near 1: answers do
    object_dropout: Fraction = 0.0  # how often object tokens are spared where they cannot matter
    save_seconds: AmountOrZero = 600.0

    def __post_init__(self) -> None:
        if (self.grounding is None) != (self.model.grounding is None):
            raise ValueError("grounding and model.grounding go together: set both or neither")
        if self.language_from and not self.grounding:
            raise ValueError("language_from needs grounding: without it, T5 can read only the bridge that it knows")
        if bool(self.answering) == bool(self.language_from):
            raise ValueError("T5 is either trained or taken from a checkpoint: set one of answering and language_from")
        if self.types_apart and self.episodes_together:
            raise ValueError("types_apart and episodes_together each say what a batch holds: set one")
