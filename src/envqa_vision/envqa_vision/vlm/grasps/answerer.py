"""The `vlm` answerer's part for what an arm picked up. Every other question goes on to the rest of it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from envqa.answering.base import QueryAnswerer, Turn
from envqa.answering.log import LogAnswerer
from envqa.engine.scopes import window_of
from envqa.english.parse.tree import NotUnderstoodError
from envqa.english.render.sentences import understood_as
from envqa.query.codec import as_json
from envqa.query.results import Result, UnknownError
from envqa.records.timeline import Span, Timeline
from envqa_vision.vlm.answerer import VlmAnswerer
from envqa_vision.vlm.grasps.gripper import gripper_signals
from envqa_vision.vlm.grasps.questions import asked_in

if TYPE_CHECKING:
    from envqa_vision.vlm.grasps.naming import Namer


class GraspAnswerer(QueryAnswerer):
    def __init__(self, namer: Callable[[], "Namer"], log: LogAnswerer, others: VlmAnswerer) -> None:
        self._namer, self._log, self._others = cache(namer), log, others

    def suits(self, turn: Turn, timeline: Timeline) -> bool:
        is_of_grasps = bool(turn.reading and asked_in(turn.reading.query)) and _has_an_arm(timeline)
        return is_of_grasps or self._others.suits(turn, timeline)

    def take(self, turn: Turn, timeline: Timeline) -> Turn:
        with suppress(NotUnderstoodError, UnknownError):  # the others say why
            if _has_an_arm(timeline) and (taken := self._of_grasps(turn, timeline)):
                return taken
        return self._others.take(turn, timeline)

    def _of_grasps(self, turn: Turn, timeline: Timeline) -> Turn | None:
        turn, engine = self._log.read(turn, timeline, as_typed=True)
        words = self._log.wording(turn)
        if (asked := asked_in(query := words.reading.query)) is None:
            return None
        from envqa_vision.vlm.grasps.telling import answer_to  # with numpy, which the log need not wait for

        try:
            span = window_of(engine.context, asked.scope, engine.now).span
        except UnknownError as error:
            return self._log.worded(turn, error.result, timeline)
        answer = answer_to(asked, span, timeline, self._namer(), words.now)
        if turn.request:
            self._log.conversations.remember(turn.question.conversation, turn.request, Result(), words.senses)
        return turn.but(answer=replace(answer, understood_as=understood_as(words, query), query=as_json(query)))


def _has_an_arm(timeline: Timeline) -> bool:
    return bool(gripper_signals(timeline)) and any(timeline.frames(Span(), limit=1))
