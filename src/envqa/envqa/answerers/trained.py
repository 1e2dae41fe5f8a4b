"""What the answerers with trained models share. Each knows only the kind of frames that it learnt from."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from envqa.records import Episode, Frame
from envqa.records.answers import Answer, Status
from envqa.records.timeline import Footage, Span

NO_FRAMES = Answer(status=Status.UNKNOWN, sentence="I have no camera frames to look at.")
_FRAME_KINDS = {"": "a real camera", "unity": "Unity", "embedded": "the embedded simulator"}


class Training(NamedTuple):
    """What a checkpoint was taught. Reading this loads no model."""

    frames: Collection[str]  # renderers
    question_words: Collection[str] = ()

    def knows(self, episode: Episode | None) -> bool:
        return (episode.renderer if episode else "") in self.frames

    def warning(self, episode: Episode | None) -> str:
        """A sentence to append, if the episode's frames are of another kind."""
        return "" if self.knows(episode) else f" Do not rely on that: {self.mismatch(episode)}"

    def mismatch(self, episode: Episode | None) -> str:
        renderer = episode.renderer if episode else ""
        trained_on = " and ".join(_FRAME_KINDS.get(kind, kind) for kind in self.frames)
        return f"I was trained on frames from {trained_on}, and these are from {_FRAME_KINDS.get(renderer, renderer)}."

    def objection(self, text: str) -> str:
        """A network replies to anything, so a word that it was never taught would silently be dropped."""
        strange = next((word for word in re.findall(r"\w+", text.lower()) if word not in self.question_words), None)
        return f'I was not trained on the word "{strange}".' if strange else ""


def last_frames(episode: Episode | None, footage: Footage, limit: int) -> list[Frame]:
    """Of one camera, which should not change as frames arrive: of those that have many, the first by name."""
    frames = list(footage.frames(Span(episode=episode.id if episode else None), newest_first=True, limit=limit))
    counts = Counter(frame.camera for frame in frames)
    camera = min((name for name in counts if 2 * counts[name] >= max(counts.values())), default="")
    return [frame for frame in reversed(frames) if frame.camera == camera]
