"""The `t5` answerer: DeChant's model, which sees an episode's frames and the question, and nothing else."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import repeat
from typing import Protocol

from envqa.answering.base import Turn
from envqa.answering.evidence import frame_evidence
from envqa.ithor.names import english
from envqa.records import Frame
from envqa.records.answers import Answer, Question, Status
from envqa.records.timeline import Span, Timeline
from envqa_vision.questions.forms import Reading
from envqa_vision.t5.forms import FORMS
from envqa_vision.trained import MAX_FRAMES, NO_FRAMES, NOTHING_TOLD, TrainingDomain, last_frames

CITED_FRAMES = 3

_KINDS = (
    "I know only nine kinds of question, about iTHOR's objects by their whole names. "
    'Try "was there a coffee table?", "did you pick up the mug?" or "what did you do?"'
)


class VideoReader(Protocol):
    def watch(self, frames: Sequence[Frame]) -> object: ...

    def replies(self, frames: Sequence[Frame], questions: Sequence[str]) -> list[tuple[str, float, list[Frame]]]: ...


class T5Answerer:
    def __init__(self, training: Callable[[], TrainingDomain], load: Callable[[], VideoReader]) -> None:
        """`training` is cheap. The model is loaded only once it is of use."""
        self._training, self._reader = cache(training), cache(load)
        self._watched: list[str] = []

    def keep_up(self, timeline: Timeline, /) -> None:
        """Encode the latest episode's new frames, so that a question pays only for T5."""
        episode = timeline.episode("latest")
        if episode and episode.renderer in self._training().frames:
            frame_ids = timeline.frame_ids(Span(episode=episode.id))[-MAX_FRAMES:]
            if frame_ids and frame_ids != self._watched:
                self._reader().watch(last_frames(episode, timeline))
                self._watched = frame_ids

    def suits(self, turn: Turn, timeline: Timeline) -> bool:
        question = turn.question
        episode = timeline.episode(question.episode or "latest")
        return bool(episode and episode.renderer in self._training().frames and self._read(question).text)

    def answer(self, question: Question, timeline: Timeline) -> Answer:
        return self.answer_all([question], timeline)[0]

    def answer_all(self, questions: Sequence[Question], timeline: Timeline) -> list[Answer]:
        readings = list(map(self._read, questions))
        answers = self._look([reading for reading in readings if reading.text], questions[0], timeline)
        return [
            next(answers) if text else Answer(status=Status.NOT_UNDERSTOOD, sentence=f"{remark} {_KINDS}".strip())
            for text, remark in readings
        ]

    def _read(self, question: Question) -> Reading:
        return FORMS.read(question.text, self._training().question_words)

    def _look(self, readings: Sequence[Reading], first: Question, timeline: Timeline) -> Iterator[Answer]:
        episode = timeline.episode(first.episode or "latest")
        if not (frames := last_frames(episode, timeline)):
            yield from repeat(NO_FRAMES, len(readings))
            return
        replies = self._reader().replies(frames, [reading.text for reading in readings])
        for (text, remark), (short, probability, attended) in zip(readings, replies, strict=True):
            spoken = " ".join(map(english, short.split())) if text.startswith("was there") else short
            answer = Answer(
                status=Status.ANSWERED,
                answer=short,
                sentence=f"{self._training().judgement(spoken, first, episode, frames)} {remark}".strip(),
                confidence=probability,
                understood_as=text,
                evidence=tuple(frame_evidence(frame, timeline) for frame in attended[:CITED_FRAMES]),
            )
            yield answer if short else replace(NOTHING_TOLD, understood_as=text)
