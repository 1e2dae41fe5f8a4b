"""The models behind the camera's answerers. Importing this costs nothing: torch is imported when one is loaded."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from envqa.answerers.t5 import Training, VideoReader
from envqa.answerers.vlm import FrameReader
from envqa.models import WEIGHTS
from envqa.records import InputError
from envqa.records.errors import MissingExtraError


@dataclass(frozen=True)
class Models:
    device: str = "auto"
    vlm_model: str = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
    t5_checkpoint: str = ""  # empty: the one that is shipped

    def vlm(self) -> FrameReader:
        with _models_extra():
            from envqa.models.vision_language import VisionLanguageModel

            return VisionLanguageModel(self.vlm_model, self.device)

    def t5(self) -> VideoReader:
        with _models_extra():
            from envqa.models.t5.reader import T5Reader

            return T5Reader(self._t5_path, self.device)

    @cached_property
    def t5_training(self) -> Training:
        with _models_extra():
            from envqa.models.checkpoint import read_card

        card = read_card(self._t5_path, "t5")
        if "question_words" not in card.vocabulary:
            raise InputError(f"{self._t5_path}: the checkpoint does not list the words of its questions")
        return Training(card.frames, frozenset(card.vocabulary["question_words"]))

    @property
    def _t5_path(self) -> Path:
        return Path(self.t5_checkpoint).expanduser() if self.t5_checkpoint else WEIGHTS / "t5.safetensors"


@contextmanager
def _models_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise MissingExtraError("Looking at frames", "models", error) from None
