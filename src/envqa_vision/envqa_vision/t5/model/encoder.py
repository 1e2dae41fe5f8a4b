"""A frozen image encoder: frames to their last convolutional maps."""

import io
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor, nn

from envqa_vision.models.device import fast_precision, to_device
from envqa_vision.models.folding import fold_batch_norms
from envqa_vision.models.hub import loading
from envqa_vision.t5.model.config import UNTRAINED, EncoderConfig

_BATCH = 16
_CPU_BATCH = 4  # the maps of more no longer fit in its cache
_MAP_CELL = 32  # pixels
_LONGEST_SIDE = 3  # times the shorter; a longer frame is squashed to that
Backbone = tuple[nn.Module, Callable[[Tensor], list[Tensor]], Sequence[float], Sequence[float]]  # with mean and spread


def encoder_precision(config: EncoderConfig, device: torch.device, wanted: torch.dtype | None = None) -> torch.dtype:
    """The one wanted, or else the device's fastest. But bfloat16 would move CLIP's features by 17%."""
    precision = wanted or fast_precision(device)
    if precision is torch.bfloat16 and config.is_clip:
        return torch.float16 if device.type == "cuda" else torch.float32
    return precision


class FrameEncoder:
    def __init__(self, config: EncoderConfig, device: torch.device, precision: torch.dtype | None = None) -> None:
        self._size = config.size
        self._device, self._precision = device, encoder_precision(config, device, precision)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)  # an untrained encoder must be the same in training and serving
            network, self._stages, mean, spread = (_timm if config.library == "timm" else _open_clip)(config)
        fold_batch_norms(network.eval().requires_grad_(False))
        network.to(device, self._precision, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._mean, self._spread = (255 * torch.tensor(v, device=device).view(1, 3, 1, 1) for v in (mean, spread))

    @cached_property
    def map_shape(self) -> torch.Size:
        """Rows, columns and channels."""
        return self._maps(np.zeros((1, self._size, self._size, 3), np.uint8)).shape[1:]

    def encode(self, jpegs: Sequence[bytes]) -> Tensor:
        """Frames x rows x columns x channels, in float16 on the CPU.

        A frame that is not square is encoded whole and in proportion, and its map is pooled to a square one's shape.
        """
        size = _CPU_BATCH if self._device.type == "cpu" else _BATCH
        batches = (map(self._scaled, jpegs[start : start + size]) for start in range(0, len(jpegs), size))
        alike = (np.stack(list(images)) for batch in batches for _, images in groupby(batch, np.shape))
        # They stay on a GPU until the last, so that it works on one batch while the CPU decodes the next.
        return torch.cat([self._maps(images) for images in alike]).cpu()

    @torch.no_grad()
    def _maps(self, images: NDArray[np.uint8]) -> Tensor:
        pixels = to_device(torch.from_numpy(images), self._device).permute(0, 3, 1, 2)
        stages = self._stages(((pixels - self._mean) / self._spread).to(self._precision))
        side = min(stages[-1].shape[2:])
        maps = torch.cat([nn.functional.adaptive_max_pool2d(stage, (side, side)) for stage in stages], dim=1)
        return maps.permute(0, 2, 3, 1).half()

    def _scaled(self, jpeg: bytes) -> Any:
        with Image.open(io.BytesIO(jpeg), formats=("JPEG",)) as image:
            excess = (min(side / min(image.size), _LONGEST_SIDE) - 1 for side in image.size)
            width, height = (self._size + _MAP_CELL * round(self._size * share / _MAP_CELL) for share in excess)
            return np.asarray(image.convert("RGB").resize((width, height), Image.Resampling.BICUBIC))


def _timm(config: EncoderConfig) -> Backbone:
    import timm

    trained = config.weights != UNTRAINED
    name = f"{config.architecture}.{config.weights}" if trained else config.architecture
    with loading(f"timm/{name}"):
        network: Any = timm.create_model(name, trained, features_only=True, out_indices=tuple(range(-config.stages, 0)))
    return network, network, network.pretrained_cfg["mean"], network.pretrained_cfg["std"]


def _open_clip(config: EncoderConfig) -> Backbone:
    import open_clip

    weights = None if config.weights == UNTRAINED else config.weights
    source = open_clip.get_pretrained_cfg(config.architecture, weights or "").get("hf_hub", config.architecture)
    with loading(source.strip("/")):
        network = open_clip.create_model(
            config.architecture, pretrained=weights, require_pretrained=bool(weights)
        ).visual
    del network.attnpool  # over a third of its weights

    def stages(pixels: Tensor) -> list[Tensor]:
        return list(
            network.forward_intermediates(pixels, config.stages, intermediates_only=True)["image_intermediates"]
        )

    return network, stages, open_clip.OPENAI_DATASET_MEAN, open_clip.OPENAI_DATASET_STD
