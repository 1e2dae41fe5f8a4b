"""The `perceived` answerer: frames to steps and sightings, and from there the log's own engine."""

from dataclasses import replace
from itertools import islice

from msgspec import structs

from envqa.answering.base import QueryAnswerer, Turn
from envqa.answering.log import LogAnswerer
from envqa.english.lexicon.noun_lexicon import bare
from envqa.english.parse.tree import NotUnderstoodError
from envqa.query.base import Field
from envqa.query.codec import as_json
from envqa.query.measures import Count, Duration, Exists, Records, Share
from envqa.query.queries import LOOKS, Aspect, Query, Select, State, Summary, Verify, parts_of, sources_of
from envqa.query.results import Cause, Result
from envqa.query.scope import EVERYTHING, Scope
from envqa.query.sources import DONE, Incidents, LogLines, Poses, Sightings, Spells, Steps, Tasks
from envqa.records import Episode, Outcome, Step
from envqa.records.answers import Answer, Status
from envqa.records.timeline import Span, StepFilter, Timeline
from envqa.store import Store
from envqa_vision.perceived.assumptions import Finding, assumption
from envqa_vision.perceived.confidence import confidence_in
from envqa_vision.perceived.cross_check import CrossCheck, claimed
from envqa_vision.perceived.model.story import Story
from envqa_vision.perceived.stories import MOST_FRAMES, Stories
from envqa_vision.perceived.timeline import PerceivedTimeline
from envqa_vision.trained import NO_FRAMES

Told = list[tuple[Episode | None, Story]]  # in order of time

PERCEIVED_BY_A_QUESTION = 4  # episodes besides the latest
_MOST_ASSUMPTIONS = 3
_LEAST_UNASKED = 0.5  # confidence, for a row of a rough answer that `auto` gives
_REREAD = 10  # of the latest episodes in scope


class PerceivedAnswerer(QueryAnswerer):
    def __init__(self, stories: Stories, log: LogAnswerer) -> None:
        """`log` lends its parser, engine and conversations. Its records are read only when they are to be checked."""
        self._stories, self._check, self._log = stories, CrossCheck(stories), log
        self._timeline: PerceivedTimeline | None = None

    def keep_up(self, memory: Store) -> None:
        next(self._stories.catch_up(memory, live=True), None)

    def suits(self, turn: Turn, timeline: Timeline) -> bool:
        """A log of steps is taken as complete, so the camera adds steps only where none were logged."""
        assert turn.reading and turn.result
        query, episode = turn.reading.query, timeline.episode(turn.question.episode or "latest")
        if isinstance(query, Verify) and (steps := claimed(turn.result, timeline)):
            return _is_filmed(steps[-1].episode, timeline)
        is_logged = timeline.has_steps(StepFilter(span=Span(episode=episode.id if episode else None)))
        training = self._stories.perception().training
        if training.knows(episode) and not training.was_trained_on(episode) and _is_of_sight_alone(query):
            return False  # `vlm` looks at more of the frames, and more closely
        return training.knows(episode) and not (_needs_steps(query) and is_logged)

    def take(self, turn: Turn, timeline: Timeline) -> Turn:
        question = turn.question
        try:
            if turn.reading is None:  # asked by name, it must not borrow the log's names
                with PerceivedTimeline(timeline, self._stories.perception().vocabulary) as words:
                    turn = self._log.parsed(turn, words)
            if (turn.request and turn.request.doubted is not False) or (
                turn.reading and isinstance(turn.reading.query, Verify)
            ):
                logged, engine = self._log.read(turn, timeline)
                assert logged.reading
                query = logged.reading.query
                if (steps := claimed(result := engine.run(query), timeline)) or result.cause is Cause.NEEDS_CAMERA:
                    answer = self._check.answer(steps, timeline, insist=question.answerer == "perceived")
                    return logged.but(answer=replace(answer, query=as_json(query)))
        except NotUnderstoodError as error:
            return turn.but(answer=self._log.refusal(question, timeline, error))
        named = (
            turn.request.scope.episode
            if turn.request
            else turn.reading and parts_of(turn.reading.query)[0].scope.episode
        )
        episode = timeline.episode(named or question.episode or "latest")
        if not (stories := self._in_scope(episode, timeline, whole_memory=not (named or question.episode))):
            return turn.but(answer=NO_FRAMES)
        turn = self.take_from(stories, turn, timeline)
        answer = turn.answered
        caveats = self._stories.perception().training.warning(episode) if answer.status is Status.ANSWERED else ""
        if any(story.frames >= MOST_FRAMES for _, story in stories):
            caveats += f" Of an episode with over {MOST_FRAMES:,} frames, I looked at the later ones only."
        if not (named or question.episode) and (episodes := sum(timeline.task_counts(Span(), None).values())) > len(
            stories
        ):
            caveats += f" That covers {len(stories):,} of {episodes:,} episodes; `envqa index` may perceive more."
        return turn.but(answer=replace(answer, sentence=answer.sentence + caveats))

    def take_from(self, stories: Told, turn: Turn, source: Timeline) -> Turn:
        timeline = self._timeline_of(stories, source)
        try:
            finding = self._find(turn, timeline)
        except NotUnderstoodError as error:
            return turn.but(answer=self._log.refusal(turn.question, timeline, error))
        if blindness := _blindness(finding, stories, timeline):
            return turn.but(answer=Answer(status=Status.UNKNOWN, sentence=blindness))
        admitted, remarks, confidence = frozenset[str](), "", 1.0
        for _ in range(_MOST_ASSUMPTIONS):
            ways = [(e, way) for e, story in stories[-_REREAD:] if (way := assumption(story, finding, admitted))]
            if not ways:
                break
            episode, assumed = max(reversed(ways), key=lambda pair: pair[1].confidence)
            stories, admitted = [(episode, assumed.story)], assumed.admitted
            remarks, confidence = f"{remarks} {assumed.sentence}", confidence * assumed.confidence
            timeline = PerceivedTimeline(source, timeline.vocabulary())
            timeline.add(stories, admitted)
            finding = self._find(finding.turn, timeline)
        result = finding.result
        if isinstance(finding.query, Summary):  # only a log can say that nothing failed
            result = structs.replace(result, rows=tuple(row for row in result.rows if row[1] is not Outcome.FAILED))
        turn = self._log.worded(finding.turn, result, timeline)
        if (answer := turn.answered).status is not Status.ANSWERED:
            return turn.but(answer=replace(answer, sentence=f"I cannot tell from the frames. {answer.sentence}"))
        confidence *= answer.confidence * confidence_in(finding, timeline.stories)
        sentence = f"Judging by the camera: {answer.sentence}{remarks}"
        if confidence < _LEAST_UNASKED and any(story.is_rough for _, story in stories):
            if turn.question.answerer != "perceived" and confidence < _LEAST_UNASKED ** max(len(result.rows), 1):
                guess = f"I cannot tell from the frames. My best guess: {answer.sentence}{remarks}"
                return turn.but(answer=Answer(status=Status.UNKNOWN, sentence=guess))
            sentence += " I may have misread some of that."
        return turn.but(answer=replace(answer, sentence=sentence, confidence=confidence))

    def _find(self, turn: Turn, timeline: Timeline) -> Finding:
        turn, engine = self._log.read(turn, timeline)
        assert turn.reading
        query = turn.reading.query.claim if isinstance(turn.reading.query, Verify) else turn.reading.query
        return Finding(turn, query, engine.run(query), engine.context.senses)

    def _in_scope(self, latest: Episode | None, timeline: Timeline, *, whole_memory: bool) -> Told:
        earlier = [e for e in self._stories.familiar(timeline)[::-1] if e != latest] if whole_memory else []
        told = {episode: self._stories.told(episode, timeline) for episode in earlier}
        untold = (e for e in reversed(earlier) if told[e] is None and _is_filmed(e.id, timeline))
        for episode in islice(untold, PERCEIVED_BY_A_QUESTION):
            told[episode] = self._stories.story(episode, timeline)
        stories = [*told.items(), (latest, self._stories.story(latest, timeline))]
        return [(episode, story) for episode, story in stories if story]

    def _timeline_of(self, stories: Told, source: Timeline) -> PerceivedTimeline:
        """It is kept for the next question, and built afresh only if one of its stories no longer holds."""
        wanted = {episode.id if episode else "": story for episode, story in stories}
        timeline = self._timeline
        if timeline is None or any(wanted.get(key) is not story for key, story in timeline.stories.items()):
            timeline = self._timeline = PerceivedTimeline(source, self._stories.perception().vocabulary)
        timeline.source = source
        timeline.add([(e, story) for e, story in stories if (e.id if e else "") not in timeline.stories])
        return timeline


def _is_filmed(episode: str, timeline: Timeline) -> bool:
    return any(timeline.frames(Span(episode=episode or None), limit=1))


def _needs_steps(query: Query) -> bool:
    if isinstance(query, State):
        return query.aspect is Aspect.CONTENTS and not query.subject
    return not any(isinstance(source, Sightings | Spells | Poses) for source in sources_of(query))


def _is_of_sight_alone(query: Query) -> bool:
    if isinstance(query, State):
        return query.aspect in LOOKS
    return all(isinstance(source, Sightings) for source in sources_of(query))


def _needs_details(query: Query, result: Result) -> bool:
    """Whether it takes more than the steps, and which types were in view."""
    if _needs_steps(query):
        return False
    if isinstance(query, State) or any(isinstance(source, Spells) for source in sources_of(query)):
        is_a_list = isinstance(query, State) and query.aspect in (Aspect.CONTENTS, Aspect.MEMBERS)
        return is_a_list or not any(isinstance(record, Step) for record in result.evidence)
    # A type has one sighting, whenever and however often it was in view.
    is_plain = all(
        isinstance(part, Select) and part.measure in (Exists(), Records()) and not _is_bounded(part.scope)
        for part in parts_of(query)
    )
    return not is_plain or any(isinstance(s, Sightings) and (s.attributes or s.placed) for s in sources_of(query))


def _is_bounded(scope: Scope) -> bool:
    return structs.replace(scope, episode=None, now=None, robots=None) != EVERYTHING


def _blindness(finding: Finding, stories: Told, timeline: Timeline) -> str:
    """Why the engine's result cannot stand, since perceived steps are not a complete log."""
    _, query, result, senses = finding
    measures = [part.measure for part in parts_of(query) if isinstance(part, Select)]
    fields = {getattr(getattr(measure, "distinct", measure), "field", None) for measure in measures}
    sources, known = sources_of(query), timeline.vocabulary()
    rests_on_absence = result.is_denial or any(isinstance(measure, Count | Share) for measure in measures)
    steps = [source for source in sources if isinstance(source, Steps) and not source.ids]
    is_at_a_moment = bool(parts_of(query)[0].scope.at)
    is_about_attempts = (
        any(s.outcomes != DONE and (s.outcomes or rests_on_absence) for s in steps) and not is_at_a_moment
    )
    if (
        is_about_attempts
        or Field.REASON in fields
        or any(isinstance(source, Incidents | LogLines) for source in sources)
    ):
        return "The camera shows what was done, and not what was tried, or why. Ask the log."
    is_timed = fields & {Field.START, Field.END} or any(isinstance(measure, Duration) for measure in measures)
    if fields & {Field.TASK, Field.EPISODE} or (any(isinstance(source, Tasks) for source in sources) and not is_timed):
        return "The camera shows steps, and not what task they were for. Ask the log."
    for source in steps if rests_on_absence else ():
        things = filter(None, (source.object, *source.roles.values()))
        strange = [bare(min(names)) for names in things if names.isdisjoint(known.objects)]
        strange += (
            [senses[min(source.actions)].verb] if source.actions and source.actions.isdisjoint(known.actions) else []
        )
        if strange:
            return f'I was not trained to recognise "{strange[0]}".'
    if any(story.is_rough for _, story in stories) and _needs_details(query, result):
        return "In frames of this kind I can tell what was done and which things were in view, and no more."
    if _needs_steps(query) and not any(story.steps for _, story in stories):
        return "I saw nothing being done in the frames."
    return ""
