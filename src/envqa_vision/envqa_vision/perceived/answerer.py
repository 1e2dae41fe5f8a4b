"""The `perceived` answerer: frames to steps and sightings, and from there the log's own reasoner."""

from dataclasses import replace
from itertools import islice

from envqa.answering.log import Finding, LogAnswerer
from envqa.engine.reasoner import needs_steps
from envqa.english.parse.query import ATTEMPTED, DONE, Ask, NotUnderstoodError
from envqa.english.parse.results import Count, Summary, Verdict
from envqa.records import Episode
from envqa.records.answers import Answer, Question, Status
from envqa.records.timeline import Span, StepFilter, Timeline
from envqa.store import Store
from envqa_vision.perceived.assumptions import assumption
from envqa_vision.perceived.confidence import confidence_in
from envqa_vision.perceived.cross_check import CrossCheck, doubted, is_bare_doubt
from envqa_vision.perceived.model.story import Story
from envqa_vision.perceived.stories import MOST_FRAMES, Stories
from envqa_vision.perceived.timeline import PerceivedTimeline
from envqa_vision.trained import NO_FRAMES

Told = list[tuple[Episode | None, Story]]  # in order of time

PERCEIVED_BY_A_QUESTION = 4  # episodes besides the latest
_MOST_ASSUMPTIONS = 3
_REREAD = 10  # of the latest episodes in scope
_LATEST = 2**62  # stamp
_OF_TIME = (Ask.DURATION, Ask.WHEN, Ask.WHEN_ENDED)


class PerceivedAnswerer:
    def __init__(self, stories: Stories, log: LogAnswerer) -> None:
        """`log` lends its reasoner and its conversations. Its records are read only when they are to be checked."""
        self._stories, self._check, self._reasoner = stories, CrossCheck(stories, log), log
        self._timeline: PerceivedTimeline | None = None

    def keep_up(self, memory: Store) -> None:
        next(self._stories.catch_up(memory, live=True), None)

    def suits(self, question: Question, timeline: Timeline) -> bool:
        """A log of steps is taken as complete, so the camera adds steps only where none were logged."""
        perception, episode = self._stories.perception(), timeline.episode(question.episode or "latest")
        if (claim := doubted(question.text)) and (steps := self._check.claimed(question, timeline)):
            return bool(timeline.frame_id_at(steps[-1].episode, _LATEST))
        if not perception.training.knows(episode):
            return False
        try:
            with PerceivedTimeline(timeline, perception.vocabulary) as words:
                query = self._reasoner.understand(replace(question, text=claim or question.text), words)
        except NotUnderstoodError:
            return False
        logged = timeline.steps(StepFilter(span=Span(episode=episode.id if episode else None)), limit=1)
        return not (needs_steps(query) and any(logged))

    def answer(self, question: Question, timeline: Timeline) -> Answer:
        if claim := doubted(question.text):
            if (steps := self._check.claimed(question, timeline)) or is_bare_doubt(question.text):
                return self._check.answer(steps, timeline, insist=question.answerer == "perceived")
            question = replace(question, text=claim)
        episode = timeline.episode(question.episode or "latest")
        if not (stories := self._in_scope(episode, timeline, whole_memory=not question.episode)):
            return NO_FRAMES
        answer = self.answer_from(stories, question, timeline)
        caveats = self._stories.perception().training.warning(episode) if answer.status is Status.ANSWERED else ""
        if any(story.frames >= MOST_FRAMES for _, story in stories):
            caveats += f" Of an episode with over {MOST_FRAMES:,} frames, I looked at the later ones only."
        if not question.episode and (episodes := sum(timeline.task_counts(Span(), None).values())) > len(stories):
            caveats += f" That covers {len(stories):,} of {episodes:,} episodes; `envqa index` may perceive more."
        return replace(answer, sentence=answer.sentence + caveats)

    def answer_from(self, stories: Told, question: Question, source: Timeline) -> Answer:
        timeline = self._timeline_of(stories, source)
        try:
            finding = self._reasoner.find(question, timeline)
        except NotUnderstoodError as error:
            return self._reasoner.refusal(question, timeline, error)
        if blindness := _blindness(finding, stories):
            return Answer(status=Status.UNKNOWN, sentence=blindness)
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
            finding = self._reasoner.find(question, timeline)
        if isinstance(finding.result, Summary):  # only a log can say that nothing failed
            finding = finding._replace(result=replace(finding.result, failed=None))
        answer = self._reasoner.put_into_words(question, finding, timeline)
        if answer.status is not Status.ANSWERED:
            return replace(answer, sentence=f"I cannot tell from the frames. {answer.sentence}")
        confidence *= answer.confidence * confidence_in(finding, timeline.stories)
        return replace(answer, sentence=f"Judging by the camera: {answer.sentence}{remarks}", confidence=confidence)

    def _in_scope(self, latest: Episode | None, timeline: Timeline, *, whole_memory: bool) -> Told:
        earlier = [e for e in self._stories.familiar(timeline)[::-1] if e != latest] if whole_memory else []
        told = {episode: self._stories.told(episode, timeline) for episode in earlier}
        untold = (e for e in reversed(earlier) if told[e] is None and timeline.frame_id_at(e.id, _LATEST))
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


def _blindness(finding: Finding, stories: Told) -> str:
    """Why the reasoner's result cannot stand, since perceived steps are not a complete log."""
    query, result = finding.query, finding.result
    is_denial = isinstance(result, Verdict) and not result.holds
    rests_on_absence = is_denial or isinstance(result, Count)
    is_about_attempts = query.event.outcomes != DONE and (query.event.outcomes != ATTEMPTED or rests_on_absence)
    if is_about_attempts or query.stuck or query.mishaps or query.ask in (Ask.WHY, Ask.FIRST_TRY):
        return "The camera shows what was done, and not what was tried, or why. Ask the log."
    if query.ask in (Ask.TASKS, Ask.COUNT_TASKS) or (query.event.is_task and query.ask not in _OF_TIME):
        return "The camera shows steps, and not what task they were for. Ask the log."
    for event in query.events if rests_on_absence else ():
        strange = [thing.words for thing in event.things if not (thing.names or thing.similar or thing.is_any)]
        strange += [event.verb.words] if event.verb and not (event.verb.actions or event.verb.implying) else []
        if strange:
            return f'I was not trained to recognise "{strange[0]}".'
    if needs_steps(query) and not any(story.steps for _, story in stories):
        return "I saw nothing being done in the frames."
    return ""
