"""The detector's preset: its shape, and how it is trained."""

from envqa.records.validation import AmountOrZero, Count, Fraction, Settings
from envqa_research.training.schedule import Schedule
from envqa_vision.detection.config import DetectorConfig


class Preset(Settings, frozen=True):
    model: DetectorConfig
    schedule: Schedule  # its batches count frames
    frames_an_epoch: Count  # drawn afresh, in favour of rare objects
    test_frames: Count = 3000  # a sample of each test set
    held_out_share: Fraction = 0.08  # of the training rooms
    save_seconds: AmountOrZero = 300.0
