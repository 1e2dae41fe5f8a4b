"""A detector, new or from its checkpoint."""

from collections.abc import Sequence
from pathlib import Path

import torch

from envqa.records.validation import validated
from envqa_vision.detection.base import Detector
from envqa_vision.detection.config import DetectorConfig
from envqa_vision.detection.faster_rcnn import FasterRcnn
from envqa_vision.detection.light import LightDetector
from envqa_vision.models import checkpoint
from envqa_vision.models.folding import fold_batch_norms


def new_detector(config: DetectorConfig, names: Sequence[str], *, pretrained: bool = True) -> Detector:
    if config.architecture == "light":
        return LightDetector(config, names)
    return FasterRcnn(config, names, pretrained=pretrained)


def load_detector(path: Path, device: torch.device) -> Detector:
    """Ready to detect, and no longer fit to be trained."""
    card = checkpoint.read_card(path, "detector")
    config = validated(card.config, DetectorConfig, path)
    detector = new_detector(config, card.words("names", path), pretrained=False)
    checkpoint.load_weights(path, detector.state_dict())
    fold_batch_norms(detector.eval().requires_grad_(False))
    return detector.to(device)
