"""Exact answers from the recorded steps and sightings: question, query, result, sentence."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from msgspec import structs

from envqa.answering.base import QueryAnswerer, Turn
from envqa.answering.conversations import Conversations
from envqa.answering.evidence import evidence_of, gaps_of
from envqa.engine.description import extent
from envqa.engine.engine import Engine
from envqa.english.lexicon.lexicon import Lexicon, lexicon_of
from envqa.english.lexicon.site import Site, read_site
from envqa.english.parse.binding.binder import bind
from envqa.english.parse.binding.leaves import Leaves, is_a_stop
from envqa.english.parse.parser import parse
from envqa.english.parse.references import in_words_of
from envqa.english.parse.tree import NotUnderstoodError, Request
from envqa.english.reading import Reading
from envqa.english.render.sentences import sentence, unchecked_words, understood_as
from envqa.english.render.short_forms import role_values, short_form
from envqa.english.render.suggestions import suggestions
from envqa.english.render.wording import Wording
from envqa.query.codec import as_json
from envqa.query.measures import Records
from envqa.query.queries import PerRobot, Verify, of_robots, parts_of
from envqa.query.results import Result
from envqa.records.answers import Answer, Evidence, Question, Status
from envqa.records.stamps import SECOND, has_date, to_datetime
from envqa.records.timeline import Part, Timeline

_ARE_YOU_SURE = Request(wanted=Records(), doubted=True)
_GRACE = 3600 * SECOND  # a robot that has stood still since is still where it was


class LogAnswerer(QueryAnswerer):
    """The camera's answerers borrow its reading, its engine and its conversations."""

    def __init__(self, vocabulary: Path | None = None) -> None:
        """`vocabulary` is a YAML file of a site's own synonyms and effects. Raises InputError if it cannot be used."""
        self.site = read_site(vocabulary) if vocabulary else Site()
        self.conversations = Conversations()
        self._forgettings = 0

    def take(self, turn: Turn, timeline: Timeline) -> Turn:
        try:
            turn, engine = self.read(turn, timeline)
        except NotUnderstoodError as error:
            return turn.but(answer=self.refusal(turn.question, timeline, error))
        assert turn.reading
        query = turn.reading.query
        turn = self.worded(turn, engine.run(query), timeline)
        if isinstance(query, Verify) and (answer := turn.answered).answer:
            return turn.but(answer=replace(answer, sentence=f"{answer.sentence} That is by my log alone."))
        return turn

    def lexicon(self, timeline: Timeline) -> Lexicon:
        return lexicon_of(timeline.vocabulary(), self.site)

    def parsed(self, turn: Turn, timeline: Timeline, *, of_a_picture: bool = False) -> Turn:
        """The turn with its syntax tree. Raises NotUnderstoodError."""
        if (forgettings := timeline.forgettings()) != self._forgettings:  # "that" may be what was forgotten
            self.conversations.clear()
            self._forgettings = forgettings
        question, timeline = turn.question, _in_scope(turn.question, timeline)
        lexicon = self.lexicon(timeline)
        now, context = _now(question), self.conversations.context(question.conversation)
        latest = Engine(timeline, lexicon.verbs.senses, now).latest
        context = structs.replace(context, is_a_stop=partial(is_a_stop, latest))
        request = parse(question.text, lexicon, now, context, of_a_picture=of_a_picture)
        if question.now is None and (end := _end_before_its_time(request, timeline)):
            request = _with_its_day(parse(question.text, lexicon, end, context, of_a_picture=of_a_picture))
        return turn.but(question=replace(question, now=now), request=request, lexicon=lexicon)

    def read(self, turn: Turn, timeline: Timeline, *, as_typed: bool = False) -> tuple[Turn, Engine]:
        """The turn with its query for this timeline, whose names may not be the log's. Raises NotUnderstoodError."""
        is_new = not (turn.request or turn.reading)
        turn = self.parsed(turn, timeline, of_a_picture=as_typed) if is_new else turn
        question, request, reading = turn.question, turn.request, turn.reading
        timeline = _in_scope(question, timeline)
        lexicon, now = (is_new and turn.lexicon) or self.lexicon(timeline), _now(question)
        engine = Engine(timeline, lexicon.verbs.senses, now)
        if request:
            request = request if turn.lexicon is lexicon else in_words_of(request, lexicon)
            reading = _bound(request, lexicon, engine, question.episode, as_typed=as_typed)
        return turn.but(question=replace(question, now=now), request=request, lexicon=lexicon, reading=reading), engine

    def refusal(self, question: Question, timeline: Timeline, error: NotUnderstoodError) -> Answer:
        examples = " or ".join(f'"{each}"' for each in suggestions(question.text, self.lexicon(timeline), timeline))
        return Answer(status=Status.NOT_UNDERSTOOD, sentence=f"I did not understand: {error}. Try {examples}")

    def wording(self, turn: Turn) -> Wording:
        assert turn.reading and turn.lexicon and turn.question.now is not None
        scope = parts_of(turn.reading.query)[0].scope
        return Wording(turn.reading, turn.lexicon.verbs.senses, turn.question.now, scope)

    def worded(self, turn: Turn, result: Result, timeline: Timeline) -> Turn:
        """The conversation goes on from this answer."""
        words = self.wording(turn)
        query, senses = words.reading.query, words.senses
        if turn.request and not isinstance(turn.request.doubted, tuple) and turn.request != _ARE_YOU_SURE:
            self.conversations.remember(turn.question.conversation, turn.request, result, senses)
        answer = Answer(
            status=Status.UNKNOWN,
            sentence=sentence(words, result),
            understood_as=understood_as(words, query),
            evidence=evidence_of(result, words, timeline),
            query=as_json(query),
            gaps=gaps_of(result),
        )
        if not result.cause:
            answer = replace(
                answer,
                status=Status.ANSWERED,
                answer=short_form(query, result),
                roles=role_values(query, result, senses),
                confidence=min(
                    words.reading.confidence, 0.7 if unchecked_words(words, result) else 0.9 if result.gaps else 1
                ),
                evidence=answer.evidence
                or (Evidence(text="Nothing in the record matches.", episode=turn.question.episode),),
                columns=result.columns,
                rows=result.rows,
            )
        return turn.but(result=result, answer=answer)


def _in_scope(question: Question, timeline: Timeline) -> Timeline:
    """A question about one run is read and answered as it would be if the memory had no other."""
    episode = timeline.episode(question.episode) if question.episode else None
    run = episode and timeline.run(episode.run)
    return timeline.within(timeline.part_of(run.run)) if run and run.id == question.episode else timeline


def _bound(request: Request, lexicon: Lexicon, engine: Engine, episode: str, *, as_typed: bool) -> Reading:
    """What a question leaves unsaid is settled for each robot by its own records."""

    def reading(own: Engine) -> Reading:
        return bind(request, Leaves(lexicon, own.latest, episode, as_typed=as_typed), own.context.timeline, engine.now)

    context, parts = engine.context, []
    robots = [robot for robot in request.robots if robot in context.robots]
    if len(context.robots) < 2 or not robots:
        return reading(engine)
    for robot in robots:
        timeline = context.timeline.within(Part(context.robots[robot]))
        if len(robots) == 1 or all(timeline.episode(name) for name in (episode, request.scope.episode) if name):
            own = reading(Engine(timeline, context.senses, engine.now))
            assert not isinstance(own.query, PerRobot)
            parts.append(structs.replace(own, query=of_robots(own.query, frozenset({robot}))))
    if len(parts) < 2:
        return parts[0] if parts else reading(engine)
    query = PerRobot(tuple(part.query for part in parts if not isinstance(part.query, PerRobot)))
    return structs.replace(parts[0], query=query, parts=tuple(parts), confidence=min(p.confidence for p in parts))


def _now(question: Question) -> int:
    return time.time_ns() if question.now is None else question.now


def _end_before_its_time(request: Request, timeline: Timeline) -> int | None:
    """Of an old recording, "at 14:02" means its own last day, and not today. This gives the end of that recording."""
    period = request.scope.period
    if not (period and period.since and period.assumes_day):
        return None
    end = (extent(timeline) or (0, 0))[1]
    return end + _GRACE if has_date(end) and end + _GRACE < period.since else None


def _with_its_day(request: Request) -> Request:
    period = request.scope.period
    assert period is not None
    day = to_datetime(period.since or 0)
    period = structs.replace(period, words=f"{period.words.rpartition(' ')[0]} on {day.day} {day:%B %Y}")
    return structs.replace(request, scope=structs.replace(request.scope, period=period))
