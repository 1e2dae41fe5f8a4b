"""The `tsea` answerer: Env-QA's model, which sees an episode's frames and the question, and nothing else."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Protocol

from envqa.answering.evidence import frame_evidence
from envqa.records import Frame
from envqa.records.answers import Answer, Question, Status
from envqa.records.timeline import Timeline
from envqa_vision.trained import NO_FRAMES, NOTHING_TOLD, TrainingDomain, last_frames
from envqa_vision.tsea.forms import FORMS
from envqa_vision.tsea.model.config import MOST_WORDS

_KINDS = (
    "I know only Env-QA's five kinds of question, about iTHOR's objects by their whole names. "
    'Try "What color is the coffee table?" or "What happened, after opening fridge?"'
)


class EventReader(Protocol):
    def reply(self, frames: Sequence[Frame], question: str) -> tuple[tuple[str, ...], float, list[Frame]]: ...


class TseaAnswerer:
    def __init__(self, training: Callable[[], TrainingDomain], load: Callable[[], EventReader]) -> None:
        """`training` is cheap. The model is loaded only once it is of use."""
        self._training, self._reader = cache(training), cache(load)

    def answer(self, question: Question, timeline: Timeline) -> Answer:
        text, remark = FORMS.read(question.text, self._training().question_words)
        if not text:
            return Answer(status=Status.NOT_UNDERSTOOD, sentence=f"{remark} {_KINDS}".strip())
        episode = timeline.episode(question.episode or "latest")
        if not (frames := last_frames(episode, timeline)):
            return NO_FRAMES
        roles, probability, event = self._reader().reply(frames, text)
        if not (short := _short_form(roles, text)):
            return replace(NOTHING_TOLD, understood_as=text)
        cut = f" I read the question's first {MOST_WORDS} words only." if len(text.split()) > MOST_WORDS else ""
        evidence = frame_evidence(event[len(event) // 2], timeline)
        return Answer(
            status=Status.ANSWERED,
            answer=short,
            sentence=f"{self._training().judgement(short, question, episode, frames)}{cut} {remark}".strip(),
            roles=roles,
            confidence=probability,
            understood_as=text,
            evidence=(replace(evidence, text="the event attended to", start=event[0].stamp, end=event[-1].stamp),),
        )


def _short_form(roles: Sequence[str], question: str) -> str:
    *words, order = roles
    options = question.rstrip("?").rpartition(",")[2].split(" or ")
    if order and len(options) == 2:
        return options[order == "latter"].strip()
    return " ".join(filter(None, words))
