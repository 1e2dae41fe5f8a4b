"""What the answerers with trained models share. Each knows only the kind of frames that it learnt from."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from envqa.records import Episode, Frame
from envqa.records.answers import Answer, Question, Status
from envqa.records.timeline import Footage, Span

MAX_FRAMES = 1000  # of a longer episode, the last so many are used
NOTHING_TOLD = Answer(status=Status.UNKNOWN, sentence="The frames told me nothing.")
NO_FRAMES = Answer(status=Status.UNKNOWN, sentence="I have no camera frames to look at.")
_FRAME_KINDS = {"": "a real camera", "unity": "Unity", "embedded": "the embedded simulator"}


class TrainingDomain(NamedTuple):
    """What a checkpoint was taught. Reading this loads no model."""

    frames: Collection[str]  # renderers
    question_words: Collection[str] = ()
    also_knows: Collection[str] = ()  # renderers that it was not trained on, and was measured to do well on

    def knows(self, episode: Episode | None) -> bool:
        return (episode.renderer if episode else "") in (*self.frames, *self.also_knows)

    def was_trained_on(self, episode: Episode | None) -> bool:
        return (episode.renderer if episode else "") in self.frames

    def judgement(self, words: str, question: Question, episode: Episode | None, frames: Sequence[Frame]) -> str:
        source = "the camera" if question.episode else "the camera in my latest episode"
        cut = f" I looked at the last {MAX_FRAMES} frames only." if len(frames) == MAX_FRAMES else ""
        return f"Judging by {source}: {words}.{self.warning(episode)}{cut}"

    def warning(self, episode: Episode | None) -> str:
        """A sentence to append, if the episode's frames are of another kind."""
        return "" if self.knows(episode) else f" Do not rely on that: {self.mismatch(episode)}"

    def mismatch(self, episode: Episode | None) -> str:
        renderer = episode.renderer if episode else ""
        trained_on = " and ".join(_FRAME_KINDS.get(kind, kind) for kind in self.frames)
        return f"I was trained on frames from {trained_on}, and these are from {_FRAME_KINDS.get(renderer, renderer)}."


def last_frames(episode: Episode | None, footage: Footage, limit: int = MAX_FRAMES) -> list[Frame]:
    """Of one camera, which should not change as frames arrive: of those that have many, the first by name."""
    frames = list(footage.frames(Span(episode=episode.id if episode else None), newest_first=True, limit=limit))
    counts = Counter(frame.camera for frame in frames)
    camera = min((name for name in counts if 2 * counts[name] >= max(counts.values())), default="")
    return [frame for frame in reversed(frames) if frame.camera == camera]
