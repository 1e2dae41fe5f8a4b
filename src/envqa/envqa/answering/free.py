"""Answers by the trained reader, for questions that the grammar did not account for."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from msgspec import structs

from envqa.answering.base import Turn
from envqa.answering.evidence import evidence_of
from envqa.engine.engine import Engine
from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.words import split_name
from envqa.english.parse.tree import NotUnderstoodError
from envqa.english.reader.plans import Plan, Planner
from envqa.english.reader.shapes import UNRECORDED, Shape, Sketch
from envqa.english.reader.work import Work
from envqa.english.reading import Reading
from envqa.english.render import plans
from envqa.english.render.wording import Wording
from envqa.query.queries import Select, parts_of
from envqa.query.results import Result
from envqa.query.scope import Scope
from envqa.query.sources import Steps
from envqa.records.answers import Answer, Status
from envqa.records.stamps import has_date, to_datetime
from envqa.records.timeline import Part, Span, StepFilter

_VAGUE = re.compile(
    r"((so|thus) far|(right |just )?now|currently|earlier|already|yet|this time|recently|lately|ever|today's|"
    r"(in|during) (the|your) day|all day|(in|at) the (end|beginning|start)|at (any|some) point|at the moment)"
)


class FreeAnswerer:
    """Of one question. `by_grammar` reads a plain wording of it, and raises NotUnderstoodError."""

    def __init__(
        self,
        turn: Turn,
        lexicon: Lexicon,
        engine: Engine,
        by_grammar: Callable[[str], Turn],
        worded: Callable[[Turn, Result], Turn],
    ) -> None:
        self._turn = Turn(replace(turn.question, now=engine.now), lexicon=lexicon, due=turn.due)
        self._lexicon, self._engine, self._by_grammar, self._worded = lexicon, engine, by_grammar, worded
        self._timeline = engine.context.timeline

    def answer(self, sketch: Sketch) -> Turn:
        """Raises NotUnderstoodError for a time that cannot be read."""
        scope, periods = self._scope(sketch)
        work = self._work(scope)
        if not (scope.since or scope.until) and (work.is_too_much or sketch.names_nothing):
            scope, periods = self._latest_day(scope, work)
            work = self._work(scope)
        if work.is_too_much:
            raise NotUnderstoodError("in such free words I can look through a short time only; name an hour or a task")
        if work.entries or sketch.shape in UNRECORDED:
            plan = Planner(sketch, work, self._lexicon, scope).plan()
        else:
            plan = Plan(query=Select(Steps(), scope))
        reading = Reading(plan.query or Select(Steps(), scope), periods=periods)
        words = Wording(reading, self._lexicon.verbs.senses, self._engine.now, scope)
        robots = self._engine.context.robots
        runs = (self._timeline.run(key) for key in {entry.step.run for entry in work.entries} if len(robots) > 1)
        words.doers = {run.run: run.robot for run in runs if run and run.robot}
        told = evidence_of(Result(evidence=tuple(entry.step for entry in plan.told)), words, self._timeline)
        if plan.query is None:
            answer = Answer(status=Status.UNKNOWN, sentence=plans.unknown(words, sketch, plan), evidence=told)
            return self._turn.but(answer=answer)
        result = self._engine.run(plan.query)
        turn = self._worded(self._turn.but(reading=reading), result)
        answer = replace(
            turn.answered,
            sentence=plans.answered(words, sketch, plan, work, result),
            evidence=turn.answered.evidence if result.evidence else told or turn.answered.evidence,
        )
        return turn.but(answer=answer)

    def _scope(self, sketch: Sketch) -> tuple[Scope, dict[object, str]]:
        said = " ".join(word for each in sketch.words for word in split_name(each))
        robots = [robot for robot in self._engine.context.robots if f" {' '.join(split_name(robot))} " in f" {said} "]
        scope = Scope(episode=self._turn.question.episode or None, robots=frozenset(robots) or None)
        if not sketch.time or _VAGUE.fullmatch(sketch.time) or sketch.shape in UNRECORDED:
            return scope, {}
        reading = self._by_grammar(f"how many steps did you do {sketch.time}").reading
        assert reading
        own = parts_of(reading.query)[0].scope
        if own.at:
            reading = self._by_grammar(f"how many steps did you do around {sketch.time.partition(' ')[2]}").reading
            assert reading
            own = parts_of(reading.query)[0].scope
        if own.weekdays or own.after or own.before or own.during or own.at:
            raise NotUnderstoodError(f'I cannot place "{sketch.time}" in such a question')
        return structs.replace(scope, since=own.since, until=own.until, episode=own.episode), reading.periods

    def _latest_day(self, scope: Scope, work: Work) -> tuple[Scope, dict[object, str]]:
        """ "It" and "these tasks" are the latest work."""
        first, last = (work.entries[at].step for at in (0, -1)) if work.entries else (None, None)
        if not (first and last):
            return scope, {}
        if not has_date(last.start):
            return structs.replace(scope, episode=scope.episode or last.episode or None), {}
        day = to_datetime(last.start).replace(hour=0, minute=0, second=0, microsecond=0)
        if scope.episode or (has_date(first.start) and to_datetime(first.start) >= day):
            return scope, {}
        since, until = (each.replace(tzinfo=None).astimezone().isoformat() for each in (day, day + timedelta(days=1)))
        return structs.replace(scope, since=since, until=until), {(since, until, None): f"on {day.day} {day:%B}"}

    def _work(self, scope: Scope) -> Work:
        lanes = tuple(lane for robot in scope.robots or () for lane in self._engine.context.robots[robot])
        episode = self._timeline.episode(scope.episode) if scope.episode else None
        span = Span(
            episode=episode.id if episode else None,
            since=scope.stamp("since"),
            until=scope.stamp("until"),
            part=Part(lanes or None),
        )
        return Work(self._timeline, span, self._lexicon.verbs.senses)
