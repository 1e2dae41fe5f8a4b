"""The models behind the camera's answerers. Importing this costs nothing: torch is imported when one is loaded."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from typing_extensions import Self

from envqa.answering.loading import ModelSettings
from envqa.ithor.actions import Action
from envqa.records.errors import MissingExtraError
from envqa.records.vocabulary import Names, Vocabulary
from envqa_vision.models import WEIGHTS
from envqa_vision.perceived.stories import Perception, Stories
from envqa_vision.t5.answerer import VideoReader
from envqa_vision.trained import TrainingDomain
from envqa_vision.tsea.answerer import EventReader
from envqa_vision.vlm.calibration import calibration_of

if TYPE_CHECKING:
    from envqa_vision.models.checkpoint import Card
    from envqa_vision.perceived.model.perceiver import Perceiver
    from envqa_vision.vlm.grasps.naming import Namer
    from envqa_vision.vlm.indexing import Embedder
    from envqa_vision.vlm.looking import FrameReader, ObjectFinder

EMBEDDED_BY_A_QUESTION = 64  # frames; a few if an indexer is at work, since it will get to the rest
EMBEDDED_BESIDE_AN_INDEXER = 2
EMBEDDED_IF_TEMPORARY = 1000


class Models(ModelSettings):
    @classmethod
    def of(cls, settings: ModelSettings) -> Self:
        return cls(**asdict(settings))

    def object_finder(self, *, beside_an_indexer: bool = False) -> "ObjectFinder":
        from envqa_vision.vlm.looking import ObjectFinder
        from envqa_vision.vlm.search import FrameSearch

        most_embedded = EMBEDDED_BESIDE_AN_INDEXER if beside_an_indexer else EMBEDDED_BY_A_QUESTION
        search = FrameSearch(self.search_model, self.embedder, most_embedded, EMBEDDED_IF_TEMPORARY)
        return ObjectFinder(search, self.vlm, None if self.vlm_server else calibration_of(self.vlm_model))

    def namer(self) -> "Namer":
        from envqa_vision.vlm.grasps.naming import Namer

        return Namer(self.search_model, self.embedder)

    def embedder(self) -> "Embedder":
        return self._embedder

    @cached_property
    def _embedder(self) -> "Embedder":
        with models_extra():
            from envqa_vision.models.image_text import ImageTextModel

            return ImageTextModel(self.search_model, self.device)

    def vlm(self) -> "FrameReader":
        with models_extra():
            if self.vlm_server:
                from envqa_vision.vlm.model.vision_server import VisionServer

                return VisionServer(self.vlm_server, self.vlm_model)
            from envqa_vision.vlm.model.vision_language import VisionLanguageModel

            return VisionLanguageModel(self.vlm_model, self.device)

    def t5(self) -> VideoReader:
        with models_extra():
            from envqa_vision.t5.model.reader import T5Reader

            return T5Reader(self.path_of("t5"), self.device)

    def tsea(self) -> EventReader:
        with models_extra():
            from envqa_vision.tsea.model.reader import TseaReader

            return TseaReader(self.path_of("tsea"), self.device)

    def stories(self) -> Stories:
        return Stories(lambda: self.perception, self.perceiver)

    def perceiver(self) -> "Perceiver":
        with models_extra():
            from envqa_vision.perceived.model.perceiver import Perceiver

            return Perceiver(self.path_of("perceived"), self.device)

    @cached_property
    def perception(self) -> Perception:
        card, path = self.card_of("perceived"), self.path_of("perceived")
        from envqa_vision.models.tensor_files import checksum

        words = {kind: card.words(kind, path) for kind in ("acts", "steps", "names")}
        key, *earlier = (f"perceived {each}" for each in (checksum(path), *card.vocabulary.get("predecessors", ())))
        training = TrainingDomain(card.frames, also_knows=card.config.get("also_knows", ()))
        return perception_of(key, training, words)._replace(earlier_keys=earlier)

    def path_of(self, model: str) -> Path:
        chosen = getattr(self, f"{model}_checkpoint")
        return Path(chosen).expanduser() if chosen else WEIGHTS / f"{model}.safetensors"

    def card_of(self, model: str) -> "Card":
        with models_extra():
            from envqa_vision.models.checkpoint import read_card

        return read_card(self.path_of(model), model)

    def training(self, model: str) -> TrainingDomain:
        card = self.card_of(model)
        return TrainingDomain(card.frames, frozenset(card.words("question_words", self.path_of(model))))


def perception_of(key: str, training: TrainingDomain, words: Mapping[str, Sequence[str]]) -> Perception:
    """`words` is the checkpoint's vocabulary."""
    acts = [act.split() for act in words["acts"] if act]
    actions = frozenset({Action.GOTO.value, *words["steps"], *(action for action, *_ in acts)})
    names = frozenset({*filter(None, words["names"]), *(extra for _, *extras in acts for extra in extras)})
    return Perception(key, training, Vocabulary(actions, Names(sorted(names))))


@contextmanager
def models_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise MissingExtraError("Looking at frames", "models", error) from None
