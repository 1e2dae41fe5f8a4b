"""Answers by the trained reader, for questions that the grammar did not account for."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from envqa.answering.base import Turn
from envqa.answering.evidence import evidence_of
from envqa.engine.description import describe
from envqa.engine.engine import Engine
from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.noun_lexicon import bare
from envqa.english.lexicon.terms import Thing, Verb
from envqa.english.lexicon.words import split_name
from envqa.english.parse.references import Context
from envqa.english.parse.tree import Event, NotUnderstoodError, Request
from envqa.english.reader.meanings import likeness
from envqa.english.reader.plans.base import Plan
from envqa.english.reader.plans.planner import Planner
from envqa.english.reader.shapes import UNRECORDED, Shape, Sketch
from envqa.english.reader.work import MOST_NAMES, Work
from envqa.english.reading import Reading
from envqa.english.render import plans
from envqa.english.render.suggestions import examples_for
from envqa.english.render.wording import Wording
from envqa.query.measures import Exists
from envqa.query.queries import Select, parts_of
from envqa.query.results import Result, end_of
from envqa.query.scope import Scope
from envqa.query.senses import Senses
from envqa.query.sources import DONE, Steps
from envqa.records.answers import Answer, Status
from envqa.records.stamps import SECOND, has_date, to_datetime, to_iso
from envqa.records.timeline import Span
from envqa.records.types import TaskRun

_MOST_CONFIDENCE, _READ_OUT = 0.9, 0.7
_LIKE_A_SIGNAL, _LIKE_A_WORD, _CLEAR_LEAD = 0.5, 0.4, 0.05  # cosines
_OUTLAST_THE_DEED = (Shape.WHY, Shape.WHICH, Shape.WHERE, Shape.HOW)  # unlike "are you…?" and "what are you doing?"
_PLAIN = {
    Shape.VALUE: "what is",
    Shape.HIGHEST: "what was the highest",
    Shape.LOWEST: "what was the lowest",
    Shape.DISTANCE: "how far did you drive",
    Shape.TROUBLE: "what went wrong",
}
_VAGUE = re.compile(
    r"((so|thus) far|(right |just )?now|currently|earlier|already|yet|this time|recently|lately|ever|today's|"
    r"(in|during) (the|your) day|all day|(in|at) the (end|beginning|start)|at (any|some) point|at the moment)"
)


class Opinion(NamedTuple):
    """The reader's answer, with what its search found."""

    turn: Turn
    plan: Plan = Plan()
    stands_in: bool = False  # it tells of the latest work, or of a whole minute, where a moment was asked about

    @property
    def is_answered(self) -> bool:
        return self.turn.answered.status is Status.ANSWERED

    @property
    def has_found(self) -> bool:
        return self.is_answered and self.turn.answered.answer not in ("no", "nothing")

    @property
    def is_of_something(self) -> bool:
        return bool(self.plan.found or self.plan.may_be_so)


def together(answers: list[Answer]) -> Answer:
    """Of several questions in one. A program that wants each one's query asks them one by one."""
    given = [answer for answer in answers if answer.status is Status.ANSWERED]
    is_read = any(answer.status is Status.UNKNOWN for answer in answers)
    return Answer(
        status=Status.ANSWERED if given else Status.UNKNOWN if is_read else Status.NOT_UNDERSTOOD,
        sentence=plans.in_turn([answer.sentence for answer in answers]),
        answer="; ".join(answer.answer or "unknown" for answer in answers) if given else "",
        confidence=min((min(answer.confidence, _MOST_CONFIDENCE) for answer in given), default=0),
        understood_as="; and ".join(answer.understood_as for answer in answers if answer.understood_as),
        evidence=tuple(dict.fromkeys(each for answer in answers for each in answer.evidence)),
        gaps=tuple(dict.fromkeys(gap for answer in answers for gap in answer.gaps)),
    )


def _as_a_request(plan: Plan, result: Result, senses: Senses) -> Request:
    """What "it" and "that" mean in the next question."""
    steps = result.steps or tuple(entry.step for entry in plan.told) * bool(getattr(plan.query, "source", Steps()).ids)
    names = frozenset(entry.meaning.thing for entry in plan.told if entry.meaning.thing and entry.step in steps)
    thing = Thing(bare(min(names)) if len(names) == 1 else "it", names) if names else None
    actions = frozenset(step.action for step in steps if not isinstance(step, TaskRun))
    sense = senses[min(actions)] if actions else None
    verb = Verb(sense.verb, sense.family, actions) if sense else None
    outcomes = frozenset(step.outcome for step in steps) or DONE
    return Request(wanted=Exists(), events=(Event(verb=verb, thing=thing, outcomes=outcomes),))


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

    def answer(self, sketch: Sketch, context: Context) -> Opinion:
        """Raises NotUnderstoodError for a time that cannot be read."""
        if sketch.shape is Shape.HELP:
            return Opinion(self._help())
        if not sketch.things and context.thing and sketch.says("it|them|they|that|those|these"):
            sketch = structs.replace(sketch, things=tuple(sorted(context.thing.names))[:10] or (context.thing.words,))
        plain = self._in_plain_words(sketch) if sketch.is_sure else None
        turn, plan = (plain, Plan()) if plain else self._from_steps(sketch)
        answer, odds = turn.answered, sketch.odds[sketch.shape]
        is_answered = answer.status is Status.ANSWERED
        is_of_the_past = is_answered and sketch.is_in_progress and not self._is_under_way()
        answer = replace(
            answer,
            sentence=answer.sentence + f" {plans.OF_THE_LATEST_WORK}" * is_of_the_past,
            confidence=min(answer.confidence, _READ_OUT if plan.is_read_out else round(odds * _MOST_CONFIDENCE, 2)),
        )
        is_unsure = not is_answered and (sketch.shape not in UNRECORDED or odds < _MOST_CONFIDENCE)
        is_of_a_moment = sketch.shape is Shape.DOING and bool(plain)
        is_of_now = sketch.time or not sketch.things or sketch.shape not in _OUTLAST_THE_DEED
        stands_in = is_of_a_moment or (is_of_the_past and not is_of_now and not self._is_heard_now())
        return Opinion(turn.but(answer=answer, is_unsure=is_unsure), plan, stands_in)

    def _is_under_way(self) -> bool:
        return self._by_grammar("what are you doing").answered.answer not in ("", "nothing")

    def _is_heard_now(self) -> bool:
        return self._by_grammar("what are you doing").answered.status is Status.ANSWERED

    def _has_more_than_steps(self) -> bool:
        return bool(self._timeline.signals()) or any(self._timeline.notes(Span(), limit=1))

    def _help(self) -> Turn:
        description = describe(self._timeline)
        examples = [text for text in examples_for(self._lexicon, self._timeline) if self._works(text)]
        sentence = plans.about_itself(
            description.tasks, self._lexicon.verbs.senses, description.sources, bool(description.signals), examples
        )
        return self._turn.but(
            answer=Answer(status=Status.ANSWERED, answer="help", sentence=sentence, confidence=_MOST_CONFIDENCE)
        )

    def _works(self, text: str) -> bool:
        try:
            return self._by_grammar(text).answered.status is Status.ANSWERED
        except NotUnderstoodError:
            return False

    def _in_plain_words(self, sketch: Sketch) -> Turn | None:
        """What the steps do not tell is put to the grammar, in a wording that it reads."""
        if sketch.shape is Shape.DOING and sketch.names_nothing and sketch.time.startswith("at "):
            return self._by_grammar(f"what were you doing {sketch.time}")
        if sketch.shape not in _PLAIN:
            return None
        if sketch.shape is Shape.TROUBLE and not self._has_more_than_steps():
            return None
        if (
            sketch.details
            or sketch.places
            or (sketch.shape in (Shape.TROUBLE, Shape.DISTANCE) and not sketch.names_nothing)
        ):
            raise NotUnderstoodError("it says more than a plain wording would")
        name = ""
        if sketch.shape not in (Shape.TROUBLE, Shape.DISTANCE):
            phrase, names = " ".join((*sketch.things, *sketch.verbs)), [each.name for each in self._timeline.signals()]
            fits = likeness(phrase, [" ".join(split_name(each)) for each in names[:MOST_NAMES]]) if names else []
            ranked = sorted(zip(fits, names, strict=False), reverse=True)
            if (
                not ranked
                or ranked[0][0] < _LIKE_A_SIGNAL
                or (ranked[1:] and ranked[0][0] - ranked[1][0] < _CLEAR_LEAD)
            ):
                return None
            name = ranked[0][1]
            if any(max(likeness(word, split_name(name))) < _LIKE_A_WORD for word in " ".join(sketch.things).split()):
                return None
        time = "" if _VAGUE.fullmatch(sketch.time) else sketch.time
        return self._by_grammar(" ".join(filter(None, (_PLAIN[sketch.shape], name, time, sketch.event))))

    def _from_steps(self, sketch: Sketch) -> tuple[Turn, Plan]:
        scope, periods = self._scope(sketch)
        work, taken = self._work(scope), ""
        if not (scope.since or scope.until) and (work.is_too_much or sketch.names_nothing):
            scope, periods = self._latest_day(scope, work)
            work = self._work(scope)
            taken = "".join(f" I took that to be about my latest work, {day}." for day in periods.values())
        if work.is_too_much:
            raise NotUnderstoodError("in such free words I can look through a short time only; name an hour or a task")
        if work.entries or sketch.shape in UNRECORDED:
            plan = Planner(sketch, work, self._lexicon, scope).plan(is_all_steps=not self._has_more_than_steps())
        else:
            plan = Plan(query=Select(Steps(), scope)) if sketch.is_sure else Plan(is_a_guess=True)
        reading = Reading(plan.query or Select(Steps(), scope), periods=periods)
        words = Wording(reading, self._lexicon.verbs.senses, self._engine.now, scope)
        robots = self._engine.context.robots
        runs = (self._timeline.run(key) for key in {entry.step.run for entry in work.entries} if len(robots) > 1)
        words.doers = {run.run: run.robot for run in runs if run and run.robot}
        told = evidence_of(Result(evidence=tuple(entry.step for entry in plan.told)), words, self._timeline)
        if plan.query is None:
            answer = Answer(status=Status.UNKNOWN, sentence=plans.unknown(words, sketch, plan), evidence=told)
            return self._turn.but(answer=answer), plan
        result = self._engine.run(plan.query)
        if taken and not sketch.names_nothing and (result.is_denial or not result.rows):  # another day may have it
            return self._turn.but(answer=Answer(status=Status.UNKNOWN, sentence=plans.NOT_ON_THE_LATEST_DAY)), Plan()
        turn = self._worded(self._turn.but(reading=reading), result)
        answer = replace(
            turn.answered,
            sentence=plans.answered(words, sketch, plan, work, result) + taken,
            evidence=turn.answered.evidence if result.evidence else told or turn.answered.evidence,
        )
        return turn.but(answer=answer, request=_as_a_request(plan, result, words.senses)), plan

    def _scope(self, sketch: Sketch) -> tuple[Scope, dict[object, str]]:
        scope = Scope(episode=self._turn.question.episode or None)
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
        day = to_datetime(last.start)
        steps = [
            e.step for e in work.entries if has_date(e.step.start) and to_datetime(e.step.start).date() == day.date()
        ]
        if scope.episode or steps[0] == first:
            return scope, {}
        starts = (steps[0].start, *(episode.start for episode in [self._timeline.episode(steps[0].episode)] if episode))
        since, until = to_iso(min(starts)), to_iso(max(map(end_of, steps)) + SECOND)
        return structs.replace(scope, since=since, until=until), {(since, until, None): f"on {day.day} {day:%B}"}

    def _work(self, scope: Scope) -> Work:
        episode = self._timeline.episode(scope.episode) if scope.episode else None
        span = Span(
            episode=episode.id if episode else None,
            since=scope.stamp("since"),
            until=scope.stamp("until"),
        )
        return Work(self._timeline, span, self._lexicon.verbs.senses)
