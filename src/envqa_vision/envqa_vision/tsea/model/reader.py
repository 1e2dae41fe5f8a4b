"""A trained TSEA checkpoint, ready to answer."""

from collections.abc import Sequence
from pathlib import Path

import torch

from envqa.records import Frame
from envqa.records.answers import ROLES
from envqa.records.validation import validated
from envqa_vision.detection.loading import load_detector
from envqa_vision.detection.survey import Surveyor
from envqa_vision.models import checkpoint, tensor_files
from envqa_vision.models.device import choose_device
from envqa_vision.tsea.model.config import TseaConfig
from envqa_vision.tsea.model.network import Tsea
from envqa_vision.tsea.model.video import video_of


class TseaReader:
    def __init__(self, path: Path, device: str = "auto") -> None:
        card, place = checkpoint.read_card(path, "tsea"), choose_device(device)
        self._surveyor = Surveyor(load_detector(checkpoint.detector_beside(path, card), place), every_frame=False)
        vocabulary = {kind: card.words(kind, path) for kind in ("words", "names", *ROLES)}
        weights = tensor_files.read(path)
        word_width = weights.get("word_vectors", torch.zeros(1)).shape[-1]
        self._network = Tsea(validated(card.config, TseaConfig, path), vocabulary, word_width)
        checkpoint.assign(weights, self._network.state_dict(), path)
        self._network.eval().to(place)

    @torch.no_grad()
    def reply(self, frames: Sequence[Frame], question: str) -> tuple[tuple[str, ...], float, list[Frame]]:
        """The role values, their probability, and the frames of the event that got most attention."""
        config = self._network.config
        video = video_of(self._surveyor.survey(frames), config)
        output = self._network([video], [[question]])
        ((roles, probability),) = self._network.said(output)
        events = video.events if config.segmentation else torch.arange(len(video.frames))
        attended = video.frames[events == int(output.attention[0, -1].argmax())]
        return roles, probability, [frames[index] for index in attended.tolist()]
