"""Chooses who answers a question, and turns every failure into an answer."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

from envqa.answering.base import BatchAnswerer, ParticularAnswerer, TimelineAnswerer, TrainedAnswerer
from envqa.answering.loading import CAMERA_ANSWERERS, ModelSettings, camera_factory, installed_camera_answerers
from envqa.answering.log import LogAnswerer
from envqa.answering.plugins import plugins
from envqa.english.parse.query import Ask
from envqa.records import InputError
from envqa.records.answers import Answer, Question, Status
from envqa.records.errors import MissingPackageError, is_out_of_memory
from envqa.records.timeline import SightingFilter, Span, StepFilter, Timeline
from envqa.store import Store

MAX_QUESTION_CHARACTERS = 2000
_AUTOMATIC = ("", "auto")
_AFTER_THE_LOG = ("perceived", "t5", "vlm")
_ABOUT_CONTENTS = (Ask.CONTENTS.value, Ask.PRESENT.value)
_OWN_CLOCK = ("log", "vlm")  # unless they are given a time, these read "at 14:02" by an old recording's last day


@dataclass(frozen=True, slots=True, kw_only=True)
class _Provisional(Answer):
    """It stands unless the camera has an answer."""


@dataclass(frozen=True, slots=True, kw_only=True)
class _Unaided(Answer):
    """The log has no answer, and lacks steps or sightings, which perception might supply."""


class Router:
    """Different answerers may be consulted from different threads, each from one at a time."""

    def __init__(
        self,
        models: ModelSettings | None = None,
        vocabulary: Path | None = None,
        extra: Mapping[str, TimelineAnswerer] | None = None,
        *,
        beside_an_indexer: bool = False,
    ) -> None:
        self._models = models or ModelSettings()
        self._beside_an_indexer = beside_an_indexer
        self.out_of_memory: dict[str, str] = {}  # what was said of those that ran out, and have not answered since
        self._log = LogAnswerer(vocabulary)
        self._cameras = installed_camera_answerers()  # each is made when it is first consulted
        self._answerers: dict[str, TimelineAnswerer] = {"log": self._log, **plugins(), **(extra or {})}
        self.names = list(dict.fromkeys(("log", *self._cameras, *self._answerers)))

    def _answerer(self, name: str) -> TimelineAnswerer:
        if name not in self._answerers:
            self._answerers[name] = camera_factory(name).make(self._models, self._log, self._beside_an_indexer)
        return self._answerers[name]

    def ask(self, question: Question, timeline: Timeline) -> Answer:
        answer = self.refusal(question)
        for name in self.route(question):
            if is_due(name, answer):
                answer = self.consult(name, question, timeline, answer)
        assert answer is not None
        return _as(Answer, answer)

    def ask_together(self, questions: Sequence[Question], timeline: Timeline) -> list[Answer] | None:
        """None unless they are all for one answerer that takes batches, and about one stored episode."""
        name, episode = questions[0].answerer, questions[0].episode
        answerer = self._answerer(name) if name in self.names else None
        are_alike = all((q.answerer, q.episode) == (name, episode) and not self.refusal(q) for q in questions)
        if not (isinstance(answerer, BatchAnswerer) and are_alike and timeline.episode(episode)):
            return None
        try:
            answers = answerer.answer_all(questions, timeline)
        except Exception as error:
            answers = [failure(self.explain(name, error))] * len(questions)
        return [replace(answer, answerer=name) for answer in answers]

    def refusal(self, question: Question) -> Answer | None:
        """The answer to a question that no answerer should see."""
        if question.answerer in CAMERA_ANSWERERS and question.answerer not in self.names:
            try:
                camera_factory(question.answerer)
            except MissingPackageError as error:
                return failure(str(error))
        if question.answerer not in (*_AUTOMATIC, *self.names):
            return failure(f"There is no answerer {question.answerer!r:.60}. Use auto, {', '.join(self.names)}.")
        if (length := len(question.text)) > MAX_QUESTION_CHARACTERS:
            return failure(f"A question may have {MAX_QUESTION_CHARACTERS} characters, and this has {length}.")
        return None

    def route(self, question: Question) -> list[str]:
        """Who is to be consulted, in turn, where `is_due` says so."""
        if question.answerer not in _AUTOMATIC:
            return [question.answerer]
        text = question.text[:MAX_QUESTION_CHARACTERS]
        cameras = {name: camera_factory(name) for name in _AFTER_THE_LOG if name in self._cameras}
        alone = [name for name in cameras if cameras[name].replaces_log(text)]
        return alone or ["log", *(name for name in cameras if cameras[name].may_answer(text))]

    def consult(self, name: str, question: Question, timeline: Timeline, so_far: Answer | None = None) -> Answer:
        """`so_far` is why those before had no answer. It stands if this answerer has none either."""
        try:
            episode = timeline.episode(question.episode) if question.episode else None
            if question.episode and episode is None:
                return replace(_no_such_episode(question.episode), answerer=so_far.answerer if so_far else name)
            now = time.time_ns() if question.now is None and name not in _OWN_CLOCK else question.now
            question = replace(question, episode=episode.id if episode else "", now=now)
            if so_far and not _suits(self._answerer(name), question, timeline):
                return so_far
            answer = self._answerer(name).answer(question, timeline)
            if name == "log" and question.answerer in _AUTOMATIC:
                is_doubted = any(camera_factory(each).overrules_log(question.text) for each in self._cameras)
                answer = _as(_Provisional, answer) if is_doubted else _marked(answer, question, timeline)
        except Exception as error:
            answer = failure(self.explain(name, error))
        if answer.status is Status.ANSWERED:
            self.out_of_memory.pop(name, None)
        is_better_put = so_far and (so_far.status, answer.status) == (Status.NOT_UNDERSTOOD, Status.UNKNOWN)
        if so_far and answer.status is not Status.ANSWERED and not (is_better_put and answer.understood_as):
            return in_spite_of(answer, so_far)
        return replace(answer, answerer=name)

    def explain(self, name: str, error: Exception) -> str:
        """Why that answerer failed."""
        if is_out_of_memory(error):
            sentence = f"The {name} answerer ran out of memory. Free some and ask again, or choose another 'device'."
            self.out_of_memory[name] = sentence
            return sentence
        if isinstance(error, InputError):
            return str(error)
        logging.getLogger(__name__).error("The %s answerer failed", name, exc_info=error)
        return f"The {name} answerer failed: {type(error).__name__}: {error}"

    def keep_up(self, name: str, memory: Store) -> None:
        if isinstance(answerer := self._answerer(name), TrainedAnswerer):
            answerer.keep_up(memory)


def _suits(answerer: TimelineAnswerer, question: Question, timeline: Timeline) -> bool:
    try:
        return not isinstance(answerer, ParticularAnswerer) or answerer.suits(question, timeline)
    except InputError:  # nobody asked for this model, so its absence is not worth a remark
        return False


def _marked(answer: Answer, question: Question, timeline: Timeline) -> Answer:
    """The log's answer, as a type that tells who else should be asked."""
    if _denies_blindly(answer, timeline):
        return _as(_Provisional, answer)
    if answer.status is Status.ANSWERED and answer.answer != "nothing":
        return answer
    episode = timeline.episode(question.episode or "latest")
    span = Span(episode=episode.id if episode else None)
    has_steps = timeline.has_steps(StepFilter(span=span))
    if answer.status is Status.ANSWERED:
        return answer if has_steps else _as(_Provisional, answer)
    is_aided = has_steps and any(timeline.sightings(SightingFilter(span=span), limit=1))
    return answer if is_aided else _as(_Unaided, answer)


def _as(kind: type[Answer], answer: Answer) -> Answer:
    return kind(**{field.name: getattr(answer, field.name) for field in fields(answer)})


def _denies_blindly(answer: Answer, timeline: Timeline) -> bool:
    """A log without sightings finds nothing on any table that the robot itself put nothing on."""
    if answer.answer not in ("nothing", "no") or not answer.understood_as.startswith(_ABOUT_CONTENTS):
        return False
    return next(timeline.sightings(SightingFilter(), limit=1), None) is None


def is_due(name: str, so_far: Answer | None) -> bool:
    """Whether the next answerer of the route is to be consulted."""
    if so_far is None or isinstance(so_far, _Provisional):
        return True
    is_open = so_far.status not in (Status.ANSWERED, Status.ERROR)
    return is_open and (name != "perceived" or isinstance(so_far, _Unaided))


def in_spite_of(setback: Answer, so_far: Answer | None) -> Answer:
    return replace(so_far, sentence=f"{so_far.sentence} As for the camera: {setback.sentence}") if so_far else setback


def failure(sentence: str, answerer: str = "") -> Answer:
    return Answer(status=Status.ERROR, sentence=sentence, answerer=answerer)


def _no_such_episode(name: str) -> Answer:
    if name == "latest":
        return Answer(status=Status.UNKNOWN, sentence="I have not recorded an episode yet.")
    return Answer(status=Status.UNKNOWN, sentence=f"I have no episode with the id or label {name!r:.100}.")
