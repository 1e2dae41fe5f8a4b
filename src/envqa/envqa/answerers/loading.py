"""The models behind the camera's answerers. Importing this costs nothing: torch is imported when one is loaded."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from envqa.answerers.calibration import SIGLIP, SMOLVLM_500M, Calibration, calibration_of
from envqa.answerers.t5 import Training, VideoReader
from envqa.models import WEIGHTS
from envqa.records import InputError
from envqa.records.errors import MissingExtraError

if TYPE_CHECKING:
    from envqa.answerers.indexing import Embedder
    from envqa.answerers.looking import Eyes, FrameReader

EMBEDDED_BY_A_QUESTION = 64  # frames; a few if an indexer is at work, since it will get to the rest
EMBEDDED_BESIDE_AN_INDEXER = 2


@dataclass(frozen=True)
class Models:
    device: str = "auto"
    vlm_model: str = SMOLVLM_500M
    vlm_server: str = ""  # empty: the model runs here
    search_model: str = SIGLIP
    t5_checkpoint: str = ""  # empty: the one that is shipped

    def eyes(self, *, beside_an_indexer: bool = False) -> "Eyes":
        from envqa.answerers.looking import Eyes
        from envqa.answerers.search import FrameSearch

        most_embedded = EMBEDDED_BESIDE_AN_INDEXER if beside_an_indexer else EMBEDDED_BY_A_QUESTION
        calibration = Calibration() if self.vlm_server else calibration_of(self.search_model, self.vlm_model)
        return Eyes(FrameSearch(self.search_model, self.embedder, most_embedded), self.vlm, calibration)

    def embedder(self) -> "Embedder":
        with _models_extra():
            from envqa.models.image_text import ImageTextModel

            return ImageTextModel(self.search_model, self.device)

    def vlm(self) -> "FrameReader":
        with _models_extra():
            if self.vlm_server:
                from envqa.models.vision_server import VisionServer

                return VisionServer(self.vlm_server, self.vlm_model)
            from envqa.models.vision_language import VisionLanguageModel

            return VisionLanguageModel(self.vlm_model, self.device)

    def t5(self) -> VideoReader:
        with _models_extra():
            from envqa.models.t5.reader import T5Reader

            return T5Reader(self.t5_path, self.device)

    @cached_property
    def t5_training(self) -> Training:
        with _models_extra():
            from envqa.models.checkpoint import read_card

        card = read_card(self.t5_path, "t5")
        if "question_words" not in card.vocabulary:
            raise InputError(f"{self.t5_path}: the checkpoint does not list the words of its questions")
        return Training(card.frames, frozenset(card.vocabulary["question_words"]))

    @property
    def t5_path(self) -> Path:
        return Path(self.t5_checkpoint).expanduser() if self.t5_checkpoint else WEIGHTS / "t5.safetensors"


@contextmanager
def _models_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise MissingExtraError("Looking at frames", "models", error) from None
