"""Chooses who answers a question, and turns every failure into an answer."""

import logging
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from envqa.answering.base import (
    BatchAnswerer,
    ParticularAnswerer,
    QueryAnswerer,
    TimelineAnswerer,
    TrainedAnswerer,
    Turn,
)
from envqa.answering.cameras import cameras_due
from envqa.answering.language_model.disclosure import disclosed
from envqa.answering.loading import CAMERA_ANSWERERS, ModelSettings, camera_factory, installed_camera_answerers
from envqa.answering.log import LogAnswerer
from envqa.answering.plugins import plugins
from envqa.english.lexicon.site import Site
from envqa.english.parse.references import Context
from envqa.english.reading import Reading
from envqa.english.render.causes import no_such_episode
from envqa.query.queries import Query, parts_of
from envqa.query.results import Cause
from envqa.records import InputError
from envqa.records.answers import Answer, Question, Status
from envqa.records.errors import MissingPackageError, is_out_of_memory
from envqa.records.names import UNNAMED
from envqa.records.timeline import Part, Timeline
from envqa.store import Store
from envqa.store.connection import LongReadError, is_interrupted, reading_limited

MAX_QUESTION_CHARACTERS = 2000
_AUTOMATIC = ("", "auto")
_LANGUAGE_MODEL = "lm"


class Postponed(NamedTuple):
    """A turn on its way to or from another router, with its conversation."""

    turn: Turn
    context: Context
    era: int


class Router:
    """Different answerers may be consulted from different threads, each from one at a time."""

    def __init__(
        self,
        models: ModelSettings | None = None,
        vocabulary: Path | Site | None = None,
        extra: Mapping[str, TimelineAnswerer] | None = None,
        *,
        beside_an_indexer: bool = False,
    ) -> None:
        self._models = models or ModelSettings()
        self._beside_an_indexer = beside_an_indexer
        self.out_of_memory: dict[str, str] = {}  # what was said of those that ran out, and have not answered since
        self._log = LogAnswerer(vocabulary)
        self._file = 0  # the identity of the memory that the conversations are about
        self._cameras = installed_camera_answerers()  # each is made when it is first consulted
        self._answerers: dict[str, TimelineAnswerer] = {"log": self._log, **plugins(), **(extra or {})}
        if self._models.lm_server:
            from envqa.answering.language_model.answerer import LanguageModelAnswerer  # urllib3 is slow to import

            address, model = self._models.lm_server, self._models.lm_model
            self._answerers[_LANGUAGE_MODEL] = LanguageModelAnswerer(address, model, self._log)
        self.names = list(dict.fromkeys(("log", *self._cameras, *self._answerers)))

    def _answerer(self, name: str) -> TimelineAnswerer:
        if name not in self._answerers:
            self._answerers[name] = camera_factory(name)(self._models, self._log, self._beside_an_indexer)
        return self._answerers[name]

    def ask(self, question: Question, timeline: Timeline, query: Query | None = None) -> Answer:
        """A `query` takes the place of the question's text."""
        turn = self.begin(question, query)
        while turn.due:
            turn = self.consult(turn, timeline)
        return turn.answered

    def begin(self, question: Question, query: Query | None = None) -> Turn:
        name = "log" if question.answerer in _AUTOMATIC else question.answerer
        refusal = self.refusal(question)
        question = replace(question, conversation=self._log.conversations.begin(question.conversation))
        return Turn(question, reading=Reading(query) if query else None, answer=refusal, due=() if refusal else (name,))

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
        if question.answerer == _LANGUAGE_MODEL and _LANGUAGE_MODEL not in self.names:
            return failure("The lm answerer needs a server. Name one with --lm-server, or as 'lm_server'.")
        if question.answerer not in (*_AUTOMATIC, *self.names):
            return failure(f"There is no answerer {question.answerer!r:.60}. Use auto, {', '.join(self.names)}.")
        if (length := len(question.text)) > MAX_QUESTION_CHARACTERS:
            return failure(f"A question may have {MAX_QUESTION_CHARACTERS} characters, and this has {length}.")
        return None

    def consult(self, turn: Turn, timeline: Timeline) -> Turn:
        """Hands it to the next that is due. The answer so far stands if that one has none either."""
        return disclosed(self._consulted(turn, timeline))

    def consult_briefly(self, turn: Turn, memory: Store, seconds: float) -> Turn | Postponed:
        """Gives up on a turn that reads for longer than so many seconds."""
        self._log.lexicon(memory)  # which is made only once, however long it takes
        self._follow(memory)
        self._log.notice_forgetting(memory)
        conversations = self._log.conversations
        postponed = Postponed(turn, conversations.context(turn.question.conversation), conversations.era)
        try:
            with reading_limited(memory.connection, seconds):
                return self.consult(turn, memory)
        except LongReadError:
            self.resume(postponed)
            return postponed

    def consult_for_another(self, postponed: Postponed, memory: Store) -> Postponed:
        """The router that postponed it keeps the conversation, and has another lexicon."""
        self._follow(memory)
        self._log.notice_forgetting(memory)
        conversations, name = self._log.conversations, postponed.turn.question.conversation
        conversations.restore(name, postponed.context)
        done = Postponed(
            self.consult(postponed.turn, memory).but(lexicon=None), conversations.context(name), postponed.era
        )
        conversations.clear()
        return done

    def resume(self, postponed: Postponed) -> Turn:
        """Its conversation goes on from there, unless something has been forgotten meanwhile."""
        if postponed.era == self._log.conversations.era:
            self._log.conversations.restore(postponed.turn.question.conversation, postponed.context)
        return postponed.turn

    def _follow(self, timeline: Timeline) -> None:
        if isinstance(timeline, Store) and timeline.identity != self._file:
            self._log.conversations.clear()
            self._file = timeline.identity

    def _consulted(self, turn: Turn, timeline: Timeline) -> Turn:
        name, question = turn.due[0], turn.question
        self._follow(timeline)
        try:
            episode = timeline.episode(question.episode) if question.episode else None
            if question.episode and episode is None:
                unknown = Answer(status=Status.UNKNOWN, sentence=no_such_episode(question.episode), answerer=name)
                return turn.but(answer=unknown, due=())
            asked = turn.but(question=replace(question, episode=episode.id)) if episode else turn
            timeline = _of_robots(timeline, {question.robot} - {""})
            timeline = timeline if name in ("log", _LANGUAGE_MODEL) else _of_its_robots(turn, timeline)
            if turn.answer and not _suits(self._answerer(name), asked, timeline):
                return turn.but(due=turn.due[1:])
            if not (turn.answer or isinstance(self._answerer(name), QueryAnswerer)):
                self._log.conversations.forget(question.conversation)  # or "that" would reach past its answer
            taken = _taken(self._answerer(name), name, asked, timeline)
            if name == _LANGUAGE_MODEL and taken.answer is turn.answer:  # no query fits
                return turn.but(due=turn.due[1:])
            answer = replace(taken.answered, answerer=name)
            due = _due_after(name, taken, timeline) if question.answerer in _AUTOMATIC else ()
        except Exception as error:
            if is_interrupted(error):
                raise
            return in_spite_of(failure(self.explain(name, error), name), turn)
        if answer.status is Status.ANSWERED:
            self.out_of_memory.pop(name, None)
        elif turn.answer and not (name == _LANGUAGE_MODEL and taken.is_read_by_a_model):
            return in_spite_of(answer, turn)
        return taken.but(answer=answer, due=tuple(each for each in due if each in self.names))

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


def _due_after(name: str, turn: Turn, timeline: Timeline) -> tuple[str, ...]:
    """A doubtful reading is settled first, since the cameras go by it."""
    if name not in ("log", _LANGUAGE_MODEL):
        return ()
    is_in_doubt = name == "log" and (turn.is_unsure or turn.answered.status is Status.NOT_UNDERSTOOD)
    return (_LANGUAGE_MODEL,) * is_in_doubt + cameras_due(turn, timeline)


def _of_its_robots(turn: Turn, timeline: Timeline) -> Timeline:
    """One robot's camera says nothing of what another saw."""
    return _of_robots(timeline, (turn.reading and parts_of(turn.reading.query)[0].scope.robots) or ())


def _of_robots(timeline: Timeline, robots: Collection[str]) -> Timeline:
    lanes = tuple(lane.number for lane in timeline.lanes() if (lane.robot or UNNAMED) in robots) if robots else ()
    return timeline.within(Part(lanes)) if robots else timeline


def _taken(answerer: TimelineAnswerer, name: str, turn: Turn, timeline: Timeline) -> Turn:
    if isinstance(answerer, QueryAnswerer):
        return answerer.take(turn, timeline)
    if turn.reading and not turn.request:
        raise InputError(f"The {name} answerer takes only English. For a query, use auto, log, perceived or vlm.")
    question = turn.question if turn.question.now is not None else replace(turn.question, now=time.time_ns())
    return turn.but(answer=answerer.answer(question, timeline))


def _suits(answerer: TimelineAnswerer, turn: Turn, timeline: Timeline) -> bool:
    try:
        return not isinstance(answerer, ParticularAnswerer) or answerer.suits(turn, timeline)
    except InputError:  # nobody asked for this model, so its absence is not worth a remark
        return False


def in_spite_of(setback: Answer, turn: Turn) -> Turn:
    """The turn after its next answerer gave no answer. Of what only a camera could know, it speaks for itself."""
    so_far, cause = turn.answer, turn.result and turn.result.cause
    is_of_grasps = cause is Cause.NO_STEPS and turn.due[0] == "vlm"  # which a gripper shows without any step
    is_beyond_the_log = is_of_grasps or cause in (Cause.UNKNOWN_NAME, Cause.NEEDS_CAMERA)
    if so_far and not (is_beyond_the_log and setback.status is Status.UNKNOWN):
        who = "language model" if turn.due[0] == _LANGUAGE_MODEL else "camera"
        setback = replace(so_far, sentence=f"{so_far.sentence} As for the {who}: {setback.sentence}")
    return turn.but(answer=setback, due=turn.due[1:])


def failure(sentence: str, answerer: str = "") -> Answer:
    return Answer(status=Status.ERROR, sentence=sentence, answerer=answerer)
