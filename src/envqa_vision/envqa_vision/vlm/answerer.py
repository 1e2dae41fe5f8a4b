"""The `vlm` answerer: narrow by time and step, search the frames, and look at the best few."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from envqa.answering.base import QueryAnswerer, Turn
from envqa.answering.log import LogAnswerer
from envqa.english.parse.tree import NotUnderstoodError
from envqa.english.render.sentences import understood_as
from envqa.query.codec import as_json
from envqa.query.results import Result, UnknownError
from envqa.records.answers import Answer, Status
from envqa.records.timeline import Span, Timeline
from envqa_vision.vlm.sights import frames_of, sight_asked, sight_in, sight_of

if TYPE_CHECKING:
    from envqa_vision.vlm.looking import ObjectFinder

_EXAMPLES = 'Try "did you see a mug?", "when did you last see the mug?" or "what colour was the mug?"'


class VlmAnswerer(QueryAnswerer):
    def __init__(self, object_finder: Callable[[], "ObjectFinder"], log: LogAnswerer) -> None:
        """The log reads the question, finds its time and its step, and shares its conversations."""
        self._object_finder, self._log = cache(object_finder), log

    def suits(self, turn: Turn, timeline: Timeline) -> bool:
        return bool(sight_asked(turn)) and _has_frames(timeline, Span())

    def take(self, turn: Turn, timeline: Timeline) -> Turn:
        try:
            turn, engine = self._log.read(turn, timeline, as_typed=True)
            words, sight = self._log.wording(turn), sight_in(turn)
            span = frames_of(engine, words.scope)
        except NotUnderstoodError as error:
            sentence = f"I did not understand: {error}. {_EXAMPLES}"
            return turn.but(answer=Answer(status=Status.NOT_UNDERSTOOD, sentence=sentence))
        except UnknownError as error:
            return self._log.worded(turn, error.result, timeline)
        if turn.request:
            self._log.conversations.remember(turn.question.conversation, turn.request, Result(), words.senses)
        if _has_frames(timeline, span):
            from envqa_vision.vlm.inspection import Inspection  # with numpy, which the log need not wait for

            answer = Inspection(self._object_finder(), sight, span, timeline, words).answer()
        else:
            answer = Answer(status=Status.UNKNOWN, sentence=f"I have no camera frames to look at{words.then}.")
        query = words.reading.query
        answer = replace(answer, understood_as="; ".join(filter(None, (understood_as(words, query), sight.prompt))))
        return turn.but(answer=replace(answer, query=as_json(query) if sight == sight_of(query) else None))


def _has_frames(timeline: Timeline, span: Span) -> bool:
    return next(timeline.frames(span, limit=1), None) is not None
