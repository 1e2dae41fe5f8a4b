"""Chooses who answers a question, and turns every failure into an answer."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from envqa.answerers.base import Answerer
from envqa.answerers.log import LogAnswerer
from envqa.answerers.vlm import FrameReader, VlmAnswerer, is_about_sight
from envqa.records import InputError
from envqa.records.answers import Answer, Question, Status
from envqa.records.errors import MissingExtraError
from envqa.records.timeline import Timeline

MAX_QUESTION_CHARACTERS = 2000


@dataclass(frozen=True)
class ModelSettings:
    device: str = "auto"
    vlm_model: str = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"


class Router:
    """Different answerers may be consulted from different threads, each from one at a time."""

    def __init__(self, settings: ModelSettings | None = None, extra: Mapping[str, Answerer] | None = None) -> None:
        self._settings = settings or ModelSettings()
        self._answerers: dict[str, Answerer] = {"log": LogAnswerer(), "vlm": VlmAnswerer(self._load_vlm)}
        self._answerers.update(extra or {})

    @property
    def names(self) -> list[str]:
        return list(self._answerers)

    def ask(self, question: Question, timeline: Timeline) -> Answer:
        answer = self.refusal(question)
        while name := self.next_answerer(question, answer):
            answer = self.consult(name, question, timeline, answer)
        assert answer is not None
        return answer

    def refusal(self, question: Question) -> Answer | None:
        """The answer to a question that no answerer should see."""
        if question.answerer not in ("", "auto", *self._answerers):
            return failure(f"There is no answerer {question.answerer!r:.60}. Use auto, {', '.join(self._answerers)}.")
        if len(question.text) > MAX_QUESTION_CHARACTERS:
            return failure(
                f"A question may have {MAX_QUESTION_CHARACTERS} characters, and this has {len(question.text)}."
            )
        if not question.text.strip():
            return Answer(status=Status.NOT_UNDERSTOOD, sentence='The question is empty. Try "what did you do?"')
        return None

    def next_answerer(self, question: Question, so_far: Answer | None) -> str | None:
        """Who is to be consulted, given the answer so far; None when that answer stands."""
        automatic = question.answerer in ("", "auto")
        if so_far is None:
            return "log" if automatic else question.answerer
        unsettled = so_far.answerer == "log" and so_far.status in (Status.UNKNOWN, Status.NOT_UNDERSTOOD)
        return "vlm" if automatic and unsettled and is_about_sight(question.text) else None

    def consult(self, name: str, question: Question, timeline: Timeline, so_far: Answer | None = None) -> Answer:
        try:
            episode = timeline.episode(question.episode) if question.episode else None
            if question.episode and episode is None:
                return _no_such_episode(question.episode)
            now = time.time_ns() if question.now is None else question.now
            answer = self._answerers[name].answer(
                replace(question, episode=episode.id if episode else "", now=now), timeline
            )
        except InputError as error:
            answer = failure(str(error))
        except Exception as error:
            logging.getLogger(__name__).exception("The %s answerer failed", name)
            answer = failure(f"The {name} answerer failed: {type(error).__name__}: {error}")
        if so_far and answer.status is not Status.ANSWERED:
            answer = replace(so_far, sentence=f"{so_far.sentence} As for the camera: {answer.sentence}")
        return replace(answer, answerer=name)

    def _load_vlm(self) -> FrameReader:
        try:
            from envqa.models.vision_language import VisionLanguageModel
        except ImportError as error:
            raise MissingExtraError("Looking at frames", "models", error) from None
        return VisionLanguageModel(self._settings.vlm_model, self._settings.device)


def failure(sentence: str, answerer: str = "") -> Answer:
    return Answer(status=Status.ERROR, sentence=sentence, answerer=answerer)


def _no_such_episode(name: str) -> Answer:
    if name == "latest":
        return Answer(status=Status.UNKNOWN, sentence="I have not recorded an episode yet.")
    return Answer(status=Status.UNKNOWN, sentence=f"I have no episode with the id or label {name!r:.100}.")
