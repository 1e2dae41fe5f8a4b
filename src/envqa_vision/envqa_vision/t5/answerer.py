"""The `t5` answerer: DeChant's model, which sees an episode's frames and the question, and nothing else."""

import re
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
from envqa_vision.trained import MAX_FRAMES, NO_FRAMES, NOTHING_TOLD, TrainingDomain, last_frames

CITED_FRAMES = 3

_SHAPES = re.compile(
    r"(was there|did you|which did you do first,?|what did you do just (before|after)) .+|what did you do"
)
_EXAMPLES = 'Try "was there a mug?", "did you pick up the mug?" or "what did you do?"'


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
        return bool(episode and episode.renderer in self._training().frames and not self._objection(question.text))

    def answer(self, question: Question, timeline: Timeline) -> Answer:
        return self.answer_all([question], timeline)[0]

    def answer_all(self, questions: Sequence[Question], timeline: Timeline) -> list[Answer]:
        objections = [self._objection(question.text) for question in questions]
        answers = self._look([q for q, why in zip(questions, objections, strict=True) if not why], timeline)
        return [
            Answer(status=Status.NOT_UNDERSTOOD, sentence=f"{why} {_EXAMPLES}") if why else next(answers)
            for why in objections
        ]

    def _look(self, questions: Sequence[Question], timeline: Timeline) -> Iterator[Answer]:
        episode = timeline.episode(questions[0].episode or "latest")
        if not (frames := last_frames(episode, timeline)):
            yield from repeat(NO_FRAMES, len(questions))
            return
        texts = [_as_taught(question.text) for question in questions]
        for text, (short, probability, attended) in zip(texts, self._reader().replies(frames, texts), strict=True):
            spoken = " ".join(map(english, short.split())) if text.startswith("was there") else short
            answer = Answer(
                status=Status.ANSWERED,
                answer=short,
                sentence=self._training().judgement(spoken, questions[0], episode, frames),
                confidence=probability,
                understood_as=text,
                evidence=tuple(frame_evidence(frame, timeline) for frame in attended[:CITED_FRAMES]),
            )
            yield answer if short else replace(NOTHING_TOLD, understood_as=text)

    def _objection(self, text: str) -> str:
        if not _SHAPES.fullmatch(_as_taught(text)[:-1]):
            return "I know only the nine kinds of question that I was trained on."
        return self._training().objection(text)


def _as_taught(text: str) -> str:
    return " ".join(text.lower().split()).rstrip("?.! ") + "?"
