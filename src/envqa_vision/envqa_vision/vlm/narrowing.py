"""Which frames a question is about. Its time and its step are read and found by the log's own parser and reasoner."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from envqa.answering.log import LogAnswerer
from envqa.engine.inquiry import Inquiry
from envqa.engine.record import Record
from envqa.engine.windows import UnanswerableError, unknown
from envqa.english.lexicon.lexicon import lexicon_of
from envqa.english.lexicon.words import QUESTION_WORDS, word_set
from envqa.english.parse.query import Ask, Edge, NotUnderstoodError, Query, Scope, Thing
from envqa.english.parse.results import Unknown
from envqa.english.render.reading import scope_words
from envqa.english.render.sentences import Narrator
from envqa.records import Step
from envqa.records.answers import Question
from envqa.records.timeline import Span, Timeline
from envqa_vision.vlm.sight_questions import FIRST, LAST, MAX_WORDS, Sight, Wanted, plain, read_sight

_HANDLED = re.compile(r"(?P<main>.*\bthe (?P<thing>.+?)) (?:that |which )?you (?P<deed>.+?)(?P<end> made of|)")
_LEAVING = re.compile(r",? (?:just )?(?:before|when) you left(?: it| there| the room)?$")
_LEAVING_ACTIONS = re.compile("leave|depart|exit", re.IGNORECASE)
_STARTS_A_QUESTION = QUESTION_WORDS | word_set("did have was were could")
_NOW = re.compile(r" (?:right )?now$")


@dataclass(frozen=True, slots=True)
class Narrowed:
    sight: Sight
    span: Span
    then: str  # to end a clause: " yesterday", " before picking up the mug"
    understood_as: str


class Narrower:
    def __init__(self, question: Question, timeline: Timeline, log: LogAnswerer) -> None:
        """Raises NotUnderstoodError."""
        self._question, self._timeline, self._log = question, timeline, log
        self.now = time.time_ns() if question.now is None else question.now
        self._lexicon = lexicon_of(timeline.vocabulary(), log.site)
        self._context = log.conversations.context(question.conversation)
        self.sight, self._scope = self._read(plain(question.text))

    def narrowed(self) -> Narrowed:
        """Raises UnanswerableError, with a sentence, where the log lacks the step or the clock."""
        senses, query = self._lexicon.verbs.senses, Query(ask=Ask.SEEN, scope=self._scope)
        try:
            span = self._span(Inquiry(query, Record(self._timeline, senses), self._question.episode, self.now))
        except UnanswerableError as error:
            raise unknown(Narrator(query, senses, self.now).sentence(error.result)) from None
        sight = self.sight
        if sight.things and (self._context.thing is None or _described(self._context.thing) != sight.things[0]):
            about = Query(ask=Ask.PRESENT, things=(Thing(sight.things[0]),), scope=self._scope)
            self._log.conversations.remember(self._question.conversation, about, Unknown(), senses)
        head = ": ".join(filter(None, (sight.wanted.value, " or ".join(sight.things))))
        view = {FIRST: "the first view", LAST: "the last view"}.get(sight.position or 0)
        reading = filter(None, (head, sight.prompt, view, *scope_words(self._scope, senses, exact=True)))
        then = "".join(f" {words}" for words in scope_words(self._scope, senses))
        return Narrowed(sight, span, then, "; ".join(reading))

    def _read(self, text: str) -> tuple[Sight, Scope]:
        if len(text.split()) > MAX_WORDS:
            raise NotUnderstoodError(f"it has more than {MAX_WORDS} words; ask one thing at a time")
        # Few logs have a step for leaving, and the last view of a thing is the one before the robot left it.
        can_leave = any(map(_LEAVING_ACTIONS.search, self._timeline.vocabulary().actions))
        text, at_the_end = (_NOW if can_leave or not _LEAVING.search(text) else _LEAVING).subn("", text)
        it = _described(self._context.thing) if self._context.thing else ""
        scoped = [(main, scope) for main, clause in _cuts(text) if (scope := self._scope_of(clause))]
        readings = []
        for main, scope in (*scoped, (text, Scope())):
            with suppress(NotUnderstoodError):
                readings.append((read_sight(main, it), scope))
        sight, scope = max(readings or [(read_sight(text, it), Scope())], key=lambda reading: reading[0].is_visual)
        return _placed(sight, scope, bool(at_the_end)), scope

    def _scope_of(self, clause: str) -> Scope | None:
        try:
            query = self._log.understand(replace(self._question, text=f"what did you see {clause}"), self._timeline)
        except NotUnderstoodError:
            return None
        return query.scope if query == Query(ask=Ask.SEEN, scope=query.scope) and query.scope != Scope() else None

    def _span(self, inquiry: Inquiry) -> Span:
        """A step's own bounds are inside: the frame at its start shows the world before it."""
        window = inquiry.window
        span = window.narrowed(until=window.before.start + 1).span if window.before else window.span
        if inquiry.during and span.until is not None and span.until == inquiry.during.end:
            span = replace(span, until=span.until + 1)
        return self._with_standing_frame(span, window.after or inquiry.during)

    def _with_standing_frame(self, span: Span, step: Step | None) -> Span:
        """No frame is kept while nothing moves, so the last one before a step still shows its start."""
        if step is None or span.since is None:
            return span
        frame = self._timeline.frame(self._timeline.frame_id_at(step.episode, span.since))
        return replace(span, since=frame.stamp) if frame else span


def _cuts(text: str) -> Iterator[tuple[str, str]]:
    """Each way to take the text as a question and a clause that narrows it, the longest clause first."""
    if handled := _HANDLED.fullmatch(text):  # "the mug that you put in the sink": while you put the mug in the sink
        deed = handled["deed"].split()
        for at in range(1, min(len(deed), 3) + 1):
            clause = " ".join(("while you", *deed[:at], "the", handled["thing"], *deed[at:]))
            yield handled["main"] + handled["end"], clause
    words = text.split()
    for length in range(len(words) - 2, 0, -1):
        yield " ".join(words[:-length]).rstrip(","), " ".join(words[-length:])
        if words[length] in _STARTS_A_QUESTION:
            yield " ".join(words[length:]), " ".join(words[:length]).rstrip(",")


def _placed(sight: Sight, scope: Scope, at_the_end: bool) -> Sight:
    """Of what can change, the view that is nearest to the moment named."""
    if sight.wanted not in (Wanted.DETAIL, Wanted.SCENE):
        return sight
    if at_the_end or scope.edge is Edge.END:
        return replace(sight, position=LAST)
    if scope.edge is Edge.BEGINNING or (scope.after and not scope.before and sight.position):
        return replace(sight, position=FIRST)
    return sight


def _described(thing: Thing) -> str:
    return f"{thing.aside} {thing.words}".strip()
