"""The `perceived` answerer: frames to steps and sightings, and from there the log's own reasoner."""

from dataclasses import replace
from itertools import islice

from envqa.answerers.assumptions import assumption
from envqa.answerers.cross_check import CrossCheck, doubted
from envqa.answerers.log import LogAnswerer
from envqa.answerers.perceived_timeline import PerceivedTimeline
from envqa.answerers.stories import MOST_FRAMES, Stories
from envqa.answerers.sureness import sureness
from envqa.answerers.trained import NO_FRAMES
from envqa.language.query import ATTEMPTED, DONE, Ask, NotUnderstoodError
from envqa.memory import Memory
from envqa.models.perception.story import Story
from envqa.reasoning.reasoner import needs_steps
from envqa.records import Episode
from envqa.records.answers import Answer, Question, Status
from envqa.records.timeline import Span, StepFilter, Timeline

PERCEIVED_BY_A_QUESTION = 4  # episodes besides the latest
_MOST_ASSUMPTIONS = 3
_OUTCOMES_UNSEEN = Answer(
    status=Status.UNKNOWN, sentence="The camera shows what was done, and not what was tried, or why. Ask the log."
)


class PerceivedAnswerer:
    def __init__(self, stories: Stories, log: LogAnswerer) -> None:
        """Of `log`, only the site's vocabulary is used, unless a question asks for the log to be checked."""
        self._stories, self._check = stories, CrossCheck(stories, log)
        self._reasoner = LogAnswerer(site=log.site)
        self._timeline: PerceivedTimeline | None = None

    def keep_up(self, memory: Memory) -> None:
        """The latest episode's new frames, or else one episode that has yet to be perceived."""
        next(self._stories.catch_up(memory), None)

    def suits(self, question: Question, timeline: Timeline) -> bool:
        """A log of steps is taken as complete, so the camera adds steps only where none were logged."""
        if doubted(question.text):
            return True
        perception = self._stories.perception()
        if not perception.training.knows(timeline.episode(question.episode or "latest")):
            return False
        try:
            with PerceivedTimeline(timeline, perception.vocabulary) as words:
                query = self._reasoner.understand(question, words)
        except NotUnderstoodError:
            return False
        logged = timeline.steps(StepFilter(span=Span(episode=question.episode or None)), limit=1)
        return not (needs_steps(query) and any(logged))

    def answer(self, question: Question, timeline: Timeline) -> Answer:
        if (claim := doubted(question.text)) is not None:
            return self._check.answer(replace(question, text=claim), timeline)
        episode = timeline.episode(question.episode or "latest")
        stories, left_out = self._in_scope(episode, timeline, whole_memory=not question.episode)
        if not stories:
            return NO_FRAMES
        answer = self.answer_from(stories, question, timeline)
        caveats = self._stories.perception().training.warning(episode) if answer.status is Status.ANSWERED else ""
        if any(story.frames >= MOST_FRAMES for _, story in stories):
            caveats += f" Of an episode with over {MOST_FRAMES:,} frames, I looked at the later ones only."
        if left_out:
            caveats += f" That leaves out {left_out:,} earlier episodes; `envqa index` perceives them."
        return replace(answer, sentence=answer.sentence + caveats)

    def answer_from(self, stories: list[tuple[Episode | None, Story]], question: Question, source: Timeline) -> Answer:
        """The stories are in order of time."""
        timeline = self._timeline_of(stories, source)
        try:
            finding = self._reasoner.find(question, timeline)
        except NotUnderstoodError as error:
            return self._reasoner.refusal(question, timeline, error)
        if finding.query.ask in (Ask.WHY, Ask.FIRST_TRY) or finding.query.event.outcomes not in (DONE, ATTEMPTED):
            return _OUTCOMES_UNSEEN
        episode, story = stories[-1]
        admitted, remarks, confidence = frozenset[str](), "", 1.0
        for _ in range(_MOST_ASSUMPTIONS if len(stories) == 1 else 0):
            if (assumed := assumption(story, finding.query, finding.result, finding.senses, admitted)) is None:
                break
            story, admitted = assumed.story, assumed.admitted
            remarks, confidence = f"{remarks} {assumed.sentence}", confidence * assumed.confidence
            timeline = PerceivedTimeline(source, timeline.vocabulary())
            timeline.add([(episode, story)], admitted)
            finding = self._reasoner.find(question, timeline)
        answer = self._reasoner.put_into_words(question, finding, timeline)
        if answer.status is not Status.ANSWERED:
            return replace(answer, sentence=f"Judging by the camera: {answer.sentence}")
        confidence *= answer.confidence * sureness(finding, timeline.stories)
        return replace(answer, sentence=f"Judging by the camera: {answer.sentence}{remarks}", confidence=confidence)

    def _in_scope(
        self, latest: Episode | None, timeline: Timeline, *, whole_memory: bool
    ) -> tuple[list[tuple[Episode | None, Story]], int]:
        """The stories, and how many episodes have frames and no story yet."""
        earlier = [e for e in self._stories.familiar(timeline)[::-1] if e != latest] if whole_memory else []
        told = {episode: self._stories.told(episode, timeline) for episode in earlier}
        untold = [e for e in reversed(told) if told[e] is None and timeline.frame_id_at(e.id, e.end or 2**62)]
        for episode in islice(untold, PERCEIVED_BY_A_QUESTION):
            told[episode] = self._stories.story(episode, timeline)
        stories = [*told.items(), (latest, self._stories.story(latest, timeline))]
        left_out = max(0, len(untold) - PERCEIVED_BY_A_QUESTION)
        return [(episode, story) for episode, story in stories if story], left_out

    def _timeline_of(self, stories: list[tuple[Episode | None, Story]], source: Timeline) -> PerceivedTimeline:
        """It is kept for the next question, and built afresh only if one of its stories no longer holds."""
        wanted = {episode.id if episode else "": story for episode, story in stories}
        timeline = self._timeline
        if timeline is None or any(wanted.get(key) is not story for key, story in timeline.stories.items()):
            timeline = self._timeline = PerceivedTimeline(source, self._stories.perception().vocabulary)
        timeline.source = source
        timeline.add([(e, story) for e, story in stories if (e.id if e else "") not in timeline.stories])
        return timeline
