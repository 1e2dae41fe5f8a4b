"""Exact answers from the recorded steps and sightings: question, query, result, sentence."""

import re
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from msgspec import structs

from envqa.answering.base import QueryAnswerer, Turn
from envqa.answering.conversations import Conversations
from envqa.answering.doubts import Parsed
from envqa.answering.evidence import evidence_of, gaps_of
from envqa.answering.free import FreeAnswerer, together
from envqa.engine.description import extent
from envqa.engine.engine import Engine
from envqa.english.lexicon.lexicon import Lexicon, lexicon_of
from envqa.english.lexicon.site import Site, read_site
from envqa.english.lexicon.spelling import is_english
from envqa.english.parse.binding.binder import bind
from envqa.english.parse.binding.episodes import has_episode
from envqa.english.parse.binding.leaves import Leaves, is_a_stop
from envqa.english.parse.questions import MAX_CHARACTERS, parse
from envqa.english.parse.references import Context, in_words_of
from envqa.english.parse.roster import Roster
from envqa.english.parse.tree import UNSCOPED, NotUnderstoodError, Request
from envqa.english.reader.limits import is_readable
from envqa.english.reader.meanings import forget_phrases
from envqa.english.reader.shapes import UNRECORDED, Shape, Sketch
from envqa.english.reader.sketching import MOST_PARTS, is_foreign, questions_in, sketch_of
from envqa.english.reading import Reading
from envqa.english.render.incidents import incidents_too
from envqa.english.render.sentences import beyond_the_task, sentence, unchecked_words, understood_as
from envqa.english.render.short_forms import role_values, short_form
from envqa.english.render.suggestions import nearest_step, suggestions
from envqa.english.render.wording import Wording, sentences
from envqa.ithor.actions import action_named
from envqa.query.base import QueryError
from envqa.query.codec import as_json
from envqa.query.measures import Records
from envqa.query.queries import PerRobot, Pick, Query, Select, Summary, Verify, of_robots, parts_of, sources_of
from envqa.query.results import Result
from envqa.query.scope import Scope
from envqa.query.sources import Sightings, Steps
from envqa.records import Step
from envqa.records.answers import Answer, Evidence, Question, Status
from envqa.records.names import UNNAMED
from envqa.records.stamps import SECOND, has_date, to_datetime
from envqa.records.timeline import Part, Span, StepFilter, Timeline

_ARE_YOU_SURE = Request(wanted=Records(), doubted=True)
_SEQUELS = (Shape.WHERE, Shape.WHEN, Shape.HOW_LONG, Shape.HOW, Shape.WHY, Shape.WHY_NOT, Shape.WHICH, Shape.HOW_MANY)
_NEVER_RECORDED = UNRECORDED - {Shape.OTHER}
_ELLIPTIC = r"^(?:and|what about|how about) (?:the |my )?\w+(?: \w+)? \?$"  # only the last question says what is asked
_OF_THAT_MOMENT = re.compile(
    r"\W*(?:and )?(?:(?:what|where|who|how fast) )?w(?:ere|as) (?:you|it|the robot)\b", re.IGNORECASE
)
_WITHIN_ITS_EPISODE = re.compile(r"\bjust (?:before|after)\b", re.IGNORECASE)
_GRACE = 3600 * SECOND  # a robot that has stood still since is still where it was


class LogAnswerer(QueryAnswerer):
    """The camera's answerers borrow its reading, its engine and its conversations."""

    def __init__(self, vocabulary: Path | Site | None = None) -> None:
        """`vocabulary` is a YAML file of a site's own synonyms and effects. Raises InputError if it cannot be used."""
        self.site = read_site(vocabulary) if isinstance(vocabulary, Path) else vocabulary or Site()
        self.conversations = Conversations()
        self._forgettings = 0

    def take(self, turn: Turn, timeline: Timeline) -> Turn:
        if turn.reading or turn.request or len(turn.question.text) > MAX_CHARACTERS:
            try:
                return self._by_grammar(turn, timeline)
            except NotUnderstoodError as error:
                return turn.but(answer=self.refusal(turn.question, timeline, error))
        if 1 < len(parts := questions_in(turn.question.text)) <= MOST_PARTS and not self._is_of_sight(turn, timeline):
            return self._each(turn, parts, timeline)
        return self._one(turn, timeline)

    def _is_of_sight(self, turn: Turn, timeline: Timeline) -> bool:
        """ "When did you see it, and where were you?" is one question to a camera."""
        with suppress(NotUnderstoodError):
            reading = self.read(turn, timeline)[0].reading
            return reading is not None and any(isinstance(each, Sightings) for each in sources_of(reading.query))
        return False

    def _one(self, turn: Turn, timeline: Timeline, earlier: Sketch | None = None) -> Turn:
        """`earlier` is the question that came in the same breath."""
        name = turn.question.conversation
        before = self.conversations.context(name)
        try:
            by_grammar = self._by_grammar(turn, timeline)
        except NotUnderstoodError as error:
            free = self._freely(turn, None, timeline, earlier)
            return free or turn.but(answer=self.refusal(turn.question, timeline, error))
        parsed = Parsed(by_grammar, self.wording(by_grammar))
        if not earlier and parsed.is_settled:
            return by_grammar
        if parsed.is_about_the_record and len(self._engine(turn.question, timeline)[1].context.robots) > 1:
            return parsed.hedged  # the reader searches only one robot's steps
        after = self.conversations.context(name)
        self.conversations.restore(name, before)
        if free := self._freely(turn, parsed, timeline, earlier):
            return free
        self.conversations.restore(name, after)
        return parsed.hedged

    def _by_grammar(self, turn: Turn, timeline: Timeline) -> Turn:
        """Raises NotUnderstoodError."""
        turn, engine = self.read(turn, timeline)
        reading = turn.reading
        assert reading
        query = reading.query
        result = engine.run(query)
        wider = None if result.rows or result.cause or not turn.request else _past_its_episode(query, turn)
        if wider and _WITHIN_ITS_EPISODE.search(turn.question.text):
            turn = self.worded(turn, result, timeline)
            beyond = beyond_the_task(self.wording(turn), engine.run(wider).evidence)
            return turn.but(answer=replace(turn.answered, sentence=sentences(turn.answered.sentence, beyond)))
        if wider:
            turn, result = turn.but(reading=structs.replace(reading, query=wider)), engine.run(wider)
        turn = self.worded(turn, result, timeline)
        if turn.reading and turn.reading.untold and (answer := turn.answered).answer:
            more = incidents_too(engine.run(turn.reading.untold).evidence)
            return turn.but(answer=replace(answer, sentence=f"{answer.sentence} {more}"))
        if isinstance(query, Verify) and (answer := turn.answered).answer:
            return turn.but(answer=replace(answer, sentence=f"{answer.sentence} That is by my log alone."))
        return turn

    def _freely(self, turn: Turn, parsed: Parsed | None, timeline: Timeline, earlier: Sketch | None) -> Turn | None:
        """By the trained reader, if that does better than the grammar did."""
        question = turn.question
        lexicon, engine = self._engine(question, timeline)
        if (sketch := sketch_of(question.text)) is None or not is_readable(sketch, len(engine.context.robots)):
            return None
        if (
            self.conversations.context(question.conversation).request
            and not earlier
            and re.match(_ELLIPTIC, " ".join(sketch.words))
        ):
            return None
        leans = sketch.names_nothing or (not sketch.things and sketch.says("it|them|they|that|those"))
        if is_sequel := bool(earlier and leans and not sketch.time and sketch.shape in _SEQUELS):
            assert earlier
            sketch = sketch.after(earlier, self.conversations.context(question.conversation).thing)

        def reworded(text: str) -> Turn:
            again, own = self.read(Turn(replace(question, text=text, conversation="")), timeline)
            assert again.reading
            return self.worded(again, own.run(again.reading.query), timeline)

        reader = FreeAnswerer(turn, lexicon, engine, reworded, partial(self.worded, timeline=timeline))
        try:
            opinion = reader.answer(sketch, self.conversations.context(question.conversation))
        except NotUnderstoodError:
            return None
        if parsed and not (is_sequel or parsed.yields_to(opinion, sketch)):
            return None
        free = opinion.turn
        is_empty = not (opinion.is_answered or free.answered.evidence or free.result or sketch.shape in _NEVER_RECORDED)
        is_all_searched = not (sketch.names_nothing or sketch.shape is Shape.OTHER or timeline.signals())
        is_all_searched &= all(is_english(word) for verb in sketch.verbs for word in verb.split())
        if not parsed and (opinion.plan.is_a_guess or (is_empty and not is_all_searched)):
            return None  # the refusal claims less
        if is_empty:
            offer = self._offer(question, None, lexicon, timeline)
            free = free.but(answer=replace(free.answered, sentence=f"{free.answered.sentence} {offer}"))
        if free.result:
            request = free.request or Request(wanted=Records())
            self.conversations.remember(question.conversation, request, free.result, lexicon.verbs.senses)
        return turn.but(answer=free.answer, is_unsure=free.is_unsure)

    def _each(self, turn: Turn, parts: list[str], timeline: Timeline) -> Turn:
        """The second may speak of the first, so they share a conversation even if the asker named none."""
        name = turn.question.conversation or f"\0{id(turn)}"
        asked = (Turn(replace(turn.question, text=text, conversation=name)) for text in parts)
        earlier = (None, *map(sketch_of, parts[:-1]))
        answers = [self._one(each, timeline, before).answered for each, before in zip(asked, earlier, strict=True)]
        if not turn.question.conversation:
            self.conversations.restore(name, Context())
        return turn.but(answer=together(answers))

    def lexicon(self, timeline: Timeline) -> Lexicon:
        return lexicon_of(timeline.vocabulary(), self.site)

    def notice_forgetting(self, timeline: Timeline) -> None:
        """ "That" may be what was forgotten."""
        if (forgettings := timeline.forgettings()) != self._forgettings:
            self.conversations.clear()
            forget_phrases()
            self._forgettings = forgettings

    def parsed(self, turn: Turn, timeline: Timeline) -> Turn:
        """The turn with its syntax tree. Raises NotUnderstoodError."""
        return self._parsed(turn, *self._engine(turn.question, timeline), of_a_picture=False)

    def _engine(self, question: Question, timeline: Timeline) -> tuple[Lexicon, Engine]:
        timeline = _in_scope(question, timeline)
        lexicon = self.lexicon(timeline)
        engine = Engine(timeline, lexicon.verbs.senses, _now(question))
        if not (actors := _actors(engine, lexicon)):
            return lexicon, engine
        lexicon = lexicon_of(timeline.vocabulary(), replace(self.site, robots=(*self.site.robots, *actors)))
        return lexicon, Engine(timeline, lexicon.verbs.senses, engine.now)

    def _parsed(self, turn: Turn, lexicon: Lexicon, engine: Engine, *, of_a_picture: bool) -> Turn:
        question, timeline, now = turn.question, engine.context.timeline, engine.now
        self.notice_forgetting(timeline)
        context = self.conversations.context(question.conversation)
        context = structs.replace(context, is_a_stop=partial(is_a_stop, engine.latest))
        roster = Roster(tuple(engine.context.robots), timeline)
        request = parse(question.text, lexicon, roster, now, context, of_a_picture=of_a_picture)
        period = context.request and context.request.scope.period
        if period and period.point and request.scope == UNSCOPED and _OF_THAT_MOMENT.match(question.text):
            with suppress(NotUnderstoodError):  # "What were you carrying?" goes on from "at 10:19"
                timed = parse(f"{question.text.rstrip('?. ')} at 12:00", lexicon, roster, now, context)
                request = structs.replace(timed, scope=structs.replace(timed.scope, period=period))
                return turn.but(question=replace(question, now=now), request=request, lexicon=lexicon)
        if question.now is None and (end := _end_before_its_time(request, timeline)):
            request = _with_its_day(parse(question.text, lexicon, roster, end, context, of_a_picture=of_a_picture))
        return turn.but(question=replace(question, now=now), request=request, lexicon=lexicon)

    def read(self, turn: Turn, timeline: Timeline, *, as_typed: bool = False) -> tuple[Turn, Engine]:
        """The turn with its query for this timeline, whose names may not be the log's. Raises NotUnderstoodError."""
        lexicon, engine = self._engine(turn.question, timeline)
        if not (turn.request or turn.reading):
            turn = self._parsed(turn, lexicon, engine, of_a_picture=as_typed)
        question, request, reading, now = turn.question, turn.request, turn.reading, engine.now
        if request:
            request = request if turn.lexicon is lexicon else in_words_of(request, lexicon)
            reading = _bound(request, lexicon, engine, question.episode, as_typed=as_typed)
        return turn.but(question=replace(question, now=now), request=request, lexicon=lexicon, reading=reading), engine

    def refusal(self, question: Question, timeline: Timeline, error: NotUnderstoodError) -> Answer:
        """With the step that the question seems to be about, and questions that were tried and have an answer."""
        lexicon, engine = self._engine(question, timeline)
        step = nearest_step(question.text, lexicon, timeline)
        words = Wording(Reading(Summary()), lexicon.verbs.senses, engine.now, Scope())
        near = f" The nearest that I have: {words.facts([step])}" if step else ""
        cause = "I read English only" if is_foreign(question.text) else error
        sentence = f"I did not understand: {cause}.{near} {self._offer(question, step, lexicon, timeline)}"
        return Answer(status=Status.NOT_UNDERSTOOD, sentence=sentence)

    def _offer(self, question: Question, step: Step | None, lexicon: Lexicon, timeline: Timeline) -> str:
        texts = suggestions(question.text, step, lexicon.verbs.senses)
        working = islice((text for text in texts if self._has_an_answer(replace(question, text=text), timeline)), 3)
        return "Try " + " or ".join(f'"{each}"' for each in list(working) or ["help"])

    def _has_an_answer(self, question: Question, timeline: Timeline) -> bool:
        try:
            turn, engine = self.read(Turn(replace(question, conversation="")), timeline)
        except NotUnderstoodError:
            return False
        return turn.reading is not None and not engine.run(turn.reading.query).cause

    def wording(self, turn: Turn) -> Wording:
        assert turn.reading and turn.lexicon and turn.question.now is not None
        scope = parts_of(turn.reading.query)[0].scope
        return Wording(turn.reading, turn.lexicon.verbs.senses, turn.question.now, scope)

    def worded(self, turn: Turn, result: Result, timeline: Timeline) -> Turn:
        """The conversation goes on from this answer."""
        words = self.wording(turn)
        query, senses = words.reading.query, words.senses
        words.doers.update(_doers(query, result, timeline))
        if turn.request and not isinstance(turn.request.doubted, tuple) and turn.request != _ARE_YOU_SURE:
            self.conversations.remember(turn.question.conversation, turn.request, result, senses, query)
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


def _past_its_episode(query: Query, turn: Turn) -> Query | None:
    """What follows a task's last step is the next task. Simulated episodes, though, have nothing to do with another."""
    if not (isinstance(query, Select) and query.scope.reach and turn.lexicon) or query.scope.episode:
        return None
    is_any_step = type(query.source) is Steps and not (query.source.actions or query.source.object)
    if not is_any_step or query.measure != Records() or all(map(action_named, turn.lexicon.verbs.senses)):
        return None
    pick = Pick("first" if query.scope.after else "last") if query.scope.reach == "next" else query.pick
    return structs.replace(query, scope=structs.replace(query.scope, reach=None), pick=pick)


def _actors(engine: Engine, lexicon: Lexicon) -> list[str]:
    """The robots whose steps begin with their own name, as a plan's do."""
    timeline, robots = engine.context.timeline, engine.context.robots
    named = ((robot, Span(part=Part(robots[robot]))) for robot in robots if robot in lexicon.names)
    return [robot for robot, span in named if timeline.has_steps(StepFilter(span=span, args=[{robot}]))]


def _bound(request: Request, lexicon: Lexicon, engine: Engine, episode: str, *, as_typed: bool) -> Reading:
    """What a question leaves unsaid is settled for each robot by its own records."""

    def reading(asked: Request, own: Engine) -> Reading:
        timeline = own.context.timeline
        leaves = Leaves(lexicon, own.latest, own.run, timeline, episode, as_typed=as_typed)
        return bind(asked, leaves, timeline, engine.now)

    context, parts = engine.context, []
    robots = [robot for robot in request.robots if robot in context.robots]
    for robot in robots:
        timeline = context.timeline.within(Part(context.robots[robot]))
        asked = next((own for own in request.own if own.robots == (robot,)), request)
        has_it = (not episode or timeline.episode(episode)) and has_episode(timeline, asked.scope)
        if len(robots) == 1 or has_it:
            own = reading(asked, Engine(timeline, context.senses, engine.now))
            assert not isinstance(own.query, PerRobot)
            parts.append(structs.replace(own, query=of_robots(own.query, frozenset({robot}))))
    if not parts or (len(parts) == 1 and not request.among):
        return parts[0] if parts else reading(request, engine)
    try:
        queries = tuple(part.query for part in parts if not isinstance(part.query, PerRobot))
        query = PerRobot(queries, request.among, request.denied)
    except QueryError:
        raise NotUnderstoodError("I can ask that of each robot, but cannot make one answer of theirs") from None
    return structs.replace(parts[0], query=query, parts=tuple(parts), confidence=min(p.confidence for p in parts))


def _doers(query: Query, result: Result, timeline: Timeline) -> dict[int, str]:
    """By their runs, where one answer tells of the records of several."""
    if isinstance(query, PerRobot) or not any(len(each.robots) > 1 for each in (result, *result.parts)):
        return {}
    runs = {item.run for item in (*result.evidence, *result.related)}
    return {key: (run.robot if (run := timeline.run(key)) else "") or UNNAMED for key in runs}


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
