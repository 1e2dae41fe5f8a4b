"""A detector, new or from its checkpoint."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from envqa.models import checkpoint, settings
from envqa.models.detection.base import Detector
from envqa.models.detection.config import DetectorConfig
from envqa.models.detection.faster_rcnn import FasterRcnn
from envqa.models.detection.light import LightDetector


def new_detector(config: DetectorConfig, names: Sequence[str], *, pretrained: bool = True) -> Detector:
    if config.architecture == "light":
        return LightDetector(config, names)
    return FasterRcnn(config, names, pretrained=pretrained)


def load_detector(path: Path, device: torch.device) -> Detector:
    """Ready to detect, and no longer fit to be trained."""
    card = checkpoint.read_card(path, "detector")
    config = settings.build(DetectorConfig, card.config, str(path))
    detector = new_detector(config, card.words("names", path), pretrained=False)
    checkpoint.load_weights(path, detector.state_dict())
    detector.eval().requires_grad_(False)
    for block in [module for module in detector.modules() if isinstance(module, nn.Sequential)]:
        if len(block) > 1 and isinstance(block[0], nn.Conv2d) and isinstance(block[1], nn.BatchNorm2d):
            block[0], block[1] = fuse_conv_bn_eval(block[0], block[1]), nn.Identity()
    return detector.to(device)
