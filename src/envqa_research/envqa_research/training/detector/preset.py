"""The detector's preset: its shape, and how it is trained."""

from dataclasses import dataclass

from envqa_research.training.schedule import Schedule
from envqa_vision.detection.config import DetectorConfig
from envqa_vision.models.settings import may_be_zero


@dataclass(frozen=True)
class Preset:
    model: DetectorConfig
    schedule: Schedule  # its batches count frames
    frames_an_epoch: int  # drawn afresh, in favour of rare objects
    test_frames: int = 3000  # a sample of each test set
    held_out_share: float = may_be_zero(0.08, below=1)  # of the training rooms
    save_seconds: float = may_be_zero(300.0)
