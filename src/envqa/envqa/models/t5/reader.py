"""A checkpoint, ready to be asked about frames."""

from collections.abc import Sequence
from pathlib import Path

import torch

from envqa.models import checkpoint, settings
from envqa.models.device import choose_device, fast_precision, mixed_precision
from envqa.models.encoder import FrameEncoder
from envqa.models.frame_cache import FrameCache
from envqa.models.t5.config import ModelConfig
from envqa.models.t5.network import Network
from envqa.records import Frame


class T5Reader:
    def __init__(self, path: Path, device: str = "auto") -> None:
        card = checkpoint.read_card(path, "t5")
        config = settings.build(ModelConfig, card.config, str(path))
        self._device = choose_device(device)
        encoder = FrameEncoder(config.encoder, self._device)
        self.frames = FrameCache(encoder, config.selection)
        self._network = Network(config, encoder.map_shape, card.vocabulary).eval()
        checkpoint.load_weights(path, self._network.trained_weights())
        self._network.place(self._device, fast_precision(self._device))

    def watch(self, frames: Sequence[Frame]) -> None:
        self.frames.maps(frames)

    @torch.no_grad()
    def reply(self, frames: Sequence[Frame], question: str) -> tuple[str, float, list[Frame]]:
        """The answer, its probability, and the frames in order of the attention that they got."""
        looked_at, maps = self.frames.maps(frames)
        with mixed_precision(self._device):
            (reply,) = self._network.reply([question], self._network.tokens([maps]), cite=True)
        return reply.text, reply.probability, [looked_at[index] for index in reply.frames]
