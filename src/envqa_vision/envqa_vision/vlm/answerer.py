"""The `vlm` answerer: narrow by time and step, search the frames, and look at the best few."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from envqa.answering.log import LogAnswerer
from envqa.engine.windows import UnanswerableError
from envqa.english.parse.query import NotUnderstoodError
from envqa.records.answers import Answer, Question, Status
from envqa.records.timeline import Span, Timeline
from envqa_vision.vlm.narrowing import Narrower

if TYPE_CHECKING:
    from envqa_vision.vlm.looking import ObjectFinder

_EXAMPLES = 'Try "did you see a mug?", "when did you last see the mug?" or "what colour was the mug?"'


class VlmAnswerer:
    def __init__(self, object_finder: Callable[[], "ObjectFinder"], log: LogAnswerer) -> None:
        """The log reads the question's time and step, and shares its conversations."""
        self._object_finder, self._log = cache(object_finder), log

    def suits(self, question: Question, timeline: Timeline) -> bool:
        """A model replies to anything, so it is not handed a question that might be about something else."""
        try:
            return _has_frames(timeline, Span()) and Narrower(question, timeline, self._log).sight.is_visual
        except NotUnderstoodError:
            return False

    def answer(self, question: Question, timeline: Timeline) -> Answer:
        try:
            narrower = Narrower(question, timeline, self._log)
            narrowed = narrower.narrowed()
        except NotUnderstoodError as error:
            return Answer(status=Status.NOT_UNDERSTOOD, sentence=f"I did not understand: {error}. {_EXAMPLES}")
        except UnanswerableError as error:
            return Answer(status=Status.UNKNOWN, sentence=str(error))
        if not _has_frames(timeline, narrowed.span):
            sentence = f"I have no camera frames to look at{narrowed.then}."
            return Answer(status=Status.UNKNOWN, sentence=sentence, understood_as=narrowed.understood_as)
        from envqa_vision.vlm.inspection import Inspection  # with numpy, which a question to the log need not wait for

        answer = Inspection(self._object_finder(), narrowed, timeline, narrower.now).answer()
        return replace(answer, understood_as=narrowed.understood_as)


def _has_frames(timeline: Timeline, span: Span) -> bool:
    return next(timeline.frames(span, limit=1), None) is not None
