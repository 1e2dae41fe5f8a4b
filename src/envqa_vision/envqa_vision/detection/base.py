"""What the two detectors have in common. Boxes are left, top, right and bottom, from 0 to 1."""

import io
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor, nn

from envqa_vision.detection.aspects import Aspects
from envqa_vision.detection.config import FEATURE_WIDTH, DetectorConfig
from envqa_vision.models.device import to_device

_ASPECT_WEIGHTS = {"type": 1.0, "place": 0.3, "colour": 0.3, "material": 0.3}  # in the loss
_STATE_WEIGHT = 0.6


class Detections(NamedTuple):
    """A frame's objects, the surest first."""

    boxes: Tensor
    scores: Tensor
    labels: Tensor  # indexes into the names
    features: Tensor


class Truth(NamedTuple):
    """A frame's true objects."""

    boxes: Tensor
    targets: Tensor  # see `Aspects.target`
    rarities: Tensor  # how much there is to learn from each; 0 for one too small to name


class Detector(nn.Module):
    def __init__(self, config: DetectorConfig, names: Sequence[str]) -> None:
        super().__init__()
        self.config, self.aspects = config, Aspects(names)
        self.aspect_head = nn.Linear(FEATURE_WIDTH, self.aspects.width)
        weights = [
            _ASPECT_WEIGHTS.get(name, _STATE_WEIGHT) for name, words in self.aspects.words.items() for _ in words
        ]
        self.aspect_weights: Tensor
        self.register_buffer("aspect_weights", torch.tensor(weights), persistent=False)

    @property
    def device(self) -> torch.device:
        return self.aspect_weights.device

    def view(self, images: Tensor) -> Any:
        """Whatever `detect` and `describe` need of a batch of frames, which are bytes in channels first."""
        raise NotImplementedError

    def detect(self, view: Any) -> list[Detections]:
        raise NotImplementedError

    def describe(self, view: Any, boxes: Sequence[Tensor]) -> Tensor:
        """The features of any boxes, which are given frame by frame."""
        raise NotImplementedError

    def loss(self, images: Tensor, truths: Sequence[Truth]) -> Tensor:
        raise NotImplementedError

    def read(self, features: Tensor) -> Tensor:
        """The log probability of each word of each aspect."""
        return self.aspects.log_probabilities(self.aspect_head(features))

    @torch.no_grad()
    def read_on_cpu(self, features: Tensor) -> Tensor:
        """`read`, for features that are kept on the CPU. So is the result."""
        return self.read(to_device(features, self.device).float()).cpu()

    def aspect_loss(self, features: Tensor, targets: Tensor) -> Tensor:
        return -(self.read(features) * targets * self.aspect_weights).sum() / max(len(features), 1)

    def pixels(self, jpegs: Sequence[bytes]) -> Tensor:
        return self.batch([decode(jpeg, self.config.size) for jpeg in jpegs])

    def batch(self, pictures: Sequence[NDArray[np.uint8]]) -> Tensor:
        return to_device(torch.from_numpy(np.stack(pictures)), self.device).permute(0, 3, 1, 2)


def decode_or_black(jpeg: bytes, size: int) -> NDArray[np.uint8]:
    try:
        return decode(jpeg, size)
    except (OSError, ValueError):
        return np.zeros((size, size, 3), np.uint8)


def decode(jpeg: bytes, size: int) -> NDArray[np.uint8]:
    with Image.open(io.BytesIO(jpeg), formats=("JPEG",)) as image:
        image.draft("RGB", (size, size))
        return np.asarray(image.convert("RGB").resize((size, size), Image.Resampling.BILINEAR))
