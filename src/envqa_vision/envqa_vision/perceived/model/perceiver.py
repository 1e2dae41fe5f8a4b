"""A trained checkpoint, ready to turn frames into stories."""

import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PIL import Image

from envqa.records import Frame
from envqa.records.validation import validated
from envqa_vision.detection.loading import load_detector
from envqa_vision.detection.survey import Surveyor
from envqa_vision.models import checkpoint
from envqa_vision.models.device import choose_device
from envqa_vision.perceived.model.network import LabelSet, ReaderConfig
from envqa_vision.perceived.model.story import Story
from envqa_vision.perceived.model.story_builder import StoryBuilder

_FRAMES_A_GLANCE = 16  # that cost as much


class Perceiver:
    def __init__(self, path: Path, device: str = "auto") -> None:
        card, place = checkpoint.read_card(path, "perceived"), choose_device(device)
        detector = load_detector(checkpoint.detector_beside(path, card), place)
        vocabulary = labels_of(card, path)
        self.story_builder = StoryBuilder(validated(card.config, ReaderConfig, path), detector, vocabulary)
        checkpoint.load_weights(path, self.story_builder.state_dict())
        self.story_builder.eval().to(place)
        self._renderers = {*card.frames, ""}  # frames that name none may be of any
        self.surveyor = Surveyor(detector, every_frame=True)

    def watch(self, frames: Sequence[Frame], most: int, renderer: str = "") -> bool:
        """Does the work for at most so many more frames, or as much on what they show. Returns whether none is left."""
        if not self.surveyor.watch(frames, most):
            return False
        survey, glances = self.surveyor.survey(frames), -(-most // _FRAMES_A_GLANCE)
        return self.story_builder.look_ahead(survey, frames, glances, is_foreign=renderer not in self._renderers)

    def story(self, frames: Sequence[Frame], renderer: str = "") -> Story:
        """Of one or more frames. If they go on from the last call's, only the new ones pass through the detector."""
        survey = self.surveyor.survey(frames)
        return self.story_builder.story(survey, frames, _size(frames), is_foreign=renderer not in self._renderers)


def labels_of(card: checkpoint.Card, path: Path) -> LabelSet:
    kinds = [kind for kind in LabelSet._fields if kind in card.vocabulary or kind not in LabelSet._field_defaults]
    return LabelSet(**{kind: card.words(kind, path) for kind in kinds})


def _size(frames: Sequence[Frame]) -> tuple[int, int]:
    for frame in frames:
        with suppress(OSError):
            return Image.open(io.BytesIO(frame.jpeg), formats=("JPEG",)).size
    return 0, 0
