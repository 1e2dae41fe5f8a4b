"""The `t5` answerer: DeChant's model, which sees an episode's frames and the question, and nothing else."""

import re
from collections.abc import Callable, Sequence
from typing import Protocol

from envqa.answerers.base import frame_evidence
from envqa.answerers.trained import NO_FRAMES, Training, last_frames
from envqa.household.names import english
from envqa.records import Episode, Frame
from envqa.records.answers import Answer, Question, Status
from envqa.records.timeline import Span, Timeline

MAX_FRAMES = 1000  # of a longer episode, the last so many are used
CITED_FRAMES = 3

_SHAPES = re.compile(
    r"(was there|did you|which did you do first,?|what did you do just (before|after)) .+|what did you do"
)
_EXAMPLES = 'Try "was there a mug?", "did you pick up the mug?" or "what did you do?"'


class VideoReader(Protocol):
    def watch(self, frames: Sequence[Frame]) -> None: ...

    def reply(self, frames: Sequence[Frame], question: str) -> tuple[str, float, list[Frame]]: ...


def has_known_shape(text: str) -> bool:
    return bool(_SHAPES.fullmatch(_as_taught(text)[:-1]))


class T5Answerer:
    def __init__(self, training: Callable[[], Training], load: Callable[[], VideoReader]) -> None:
        """`training` is cheap. The model is loaded only once it is of use."""
        self._training = training
        self._load = load
        self._model: VideoReader | None = None
        self._watched: list[str] = []

    def keep_up(self, timeline: Timeline, /) -> None:
        """Encode the latest episode's new frames, so that a question pays only for T5."""
        episode = timeline.episode("latest")
        if episode and episode.renderer in self._training().frames:
            frame_ids = timeline.frame_ids(Span(episode=episode.id))[-MAX_FRAMES:]
            if frame_ids and frame_ids != self._watched:
                self._reader().watch(last_frames(episode, timeline, MAX_FRAMES))
                self._watched = frame_ids

    def suits(self, question: Question, timeline: Timeline) -> bool:
        episode = timeline.episode(question.episode or "latest")
        return bool(episode and episode.renderer in self._training().frames and not self._objection(question.text))

    def answer(self, question: Question, timeline: Timeline) -> Answer:
        if objection := self._objection(question.text):
            return Answer(status=Status.NOT_UNDERSTOOD, sentence=f"{objection} {_EXAMPLES}")
        episode = timeline.episode(question.episode or "latest")
        frames = last_frames(episode, timeline, MAX_FRAMES)
        if not frames:
            return NO_FRAMES
        text = _as_taught(question.text)
        short, probability, attended = self._reader().reply(frames, text)
        if not short:
            return Answer(status=Status.UNKNOWN, sentence="The frames told me nothing.", understood_as=text)
        spoken = " ".join(map(english, short.split())) if text.startswith("was there") else short
        source = "the camera" if question.episode else "the camera in my latest episode"
        return Answer(
            status=Status.ANSWERED,
            answer=short,
            sentence=f"Judging by {source}: {spoken}.{self._caveats(episode, frames)}",
            confidence=probability,
            understood_as=text,
            evidence=tuple(frame_evidence(frame, timeline) for frame in attended[:CITED_FRAMES]),
        )

    def _reader(self) -> VideoReader:
        self._model = self._model or self._load()
        return self._model

    def _objection(self, text: str) -> str:
        if not has_known_shape(text):
            return "I know only the nine kinds of question that I was trained on."
        return self._training().objection(text)

    def _caveats(self, episode: Episode | None, frames: Sequence[Frame]) -> str:
        cut = f" I looked at the last {MAX_FRAMES} frames only." if len(frames) == MAX_FRAMES else ""
        return self._training().warning(episode) + cut


def _as_taught(text: str) -> str:
    return " ".join(text.lower().split()).rstrip("?.! ") + "?"
