"""Exact answers from the recorded steps and sightings: question, query, result, sentence."""

import re
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from envqa.engine.reasoner import reason
from envqa.english.lexicon.lexicon import Lexicon, lexicon_of
from envqa.english.lexicon.senses import Senses
from envqa.english.lexicon.site import Site, read_site
from envqa.english.parse.conversation import Conversations
from envqa.english.parse.parser import parse
from envqa.english.parse.query import NotUnderstoodError, Query
from envqa.english.parse.results import Basis, Reading, Result, Unknown
from envqa.english.render.reading import reading, set_aside
from envqa.english.render.sentences import Narrator
from envqa.english.render.short_forms import role_values, short_form
from envqa.english.render.suggestions import suggestions
from envqa.english.render.telemetry import reading_told
from envqa.records import Pose, Sighting
from envqa.records.answers import Answer, Evidence, Question, Status
from envqa.records.stamps import SECOND, has_date, to_datetime
from envqa.records.timeline import Span, StepFilter, Timeline

MOST_EVIDENCE = 50
_DAY_TAKEN = re.compile(r" (today|yesterday)$")  # what the parser adds to a time of day
_GRACE = 3600 * SECOND  # a robot that has stood still since is still where it was


class Finding(NamedTuple):
    query: Query
    result: Result
    senses: Senses
    now: int


class LogAnswerer:
    def __init__(self, vocabulary: Path | None = None) -> None:
        """`vocabulary` is a YAML file of a site's own synonyms and effects. Raises InputError if it cannot be used."""
        self.site = read_site(vocabulary) if vocabulary else Site()
        self.conversations = Conversations()
        self._forgettings = 0

    def understand(self, question: Question, timeline: Timeline) -> Query:
        """Raises NotUnderstoodError."""
        now = time.time_ns() if question.now is None else question.now
        return self._read(question, timeline, lexicon_of(timeline.vocabulary(), self.site), now)

    def _read(self, question: Question, timeline: Timeline, lexicon: Lexicon, now: int) -> Query:
        if (forgettings := timeline.forgettings()) > self._forgettings:  # "that" may be what was forgotten
            self.conversations.clear()
            self._forgettings = forgettings
        context = self.conversations.context(question.conversation)
        query = parse(question.text, lexicon, now, context)
        if question.now is None and (end := _end_before_its_time(question.text, query, timeline)):
            return _with_its_day(parse(question.text, lexicon, end, context))
        return query

    def answer(self, question: Question, timeline: Timeline) -> Answer:
        try:
            return self.put_into_words(question, self.find(question, timeline), timeline)
        except NotUnderstoodError as error:
            return self.refusal(question, timeline, error)

    def find(self, question: Question, timeline: Timeline) -> Finding:
        """Raises NotUnderstoodError."""
        now = time.time_ns() if question.now is None else question.now
        lexicon = lexicon_of(timeline.vocabulary(), self.site)
        query, senses = self._read(question, timeline, lexicon, now), lexicon.verbs.senses
        return Finding(query, reason(query, timeline, senses, episode=question.episode, now=now), senses, now)

    def refusal(self, question: Question, timeline: Timeline, error: NotUnderstoodError) -> Answer:
        lexicon = lexicon_of(timeline.vocabulary(), self.site)
        examples = " or ".join(f'"{example}"' for example in suggestions(question.text, lexicon, timeline))
        return Answer(status=Status.NOT_UNDERSTOOD, sentence=f"I did not understand: {error}. Try {examples}")

    def put_into_words(self, question: Question, finding: Finding, timeline: Timeline) -> Answer:
        """The conversation goes on from this answer."""
        query, result, senses, now = finding
        self.conversations.remember(question.conversation, query, result, senses)

        narrator = Narrator(query, senses, now)
        records = (*result.basis, *result.attempts)[:MOST_EVIDENCE]
        evidence = tuple(record_evidence(record, narrator.fact(record), timeline) for record in records)
        evidence += tuple(_reading(reading, now) for reading in result.readings[-MOST_EVIDENCE:])
        sentence, understood_as = narrator.sentence(result), reading(query, senses)
        if isinstance(result, Unknown):
            return Answer(status=Status.UNKNOWN, sentence=sentence, understood_as=understood_as, evidence=evidence)
        return Answer(
            status=Status.ANSWERED,
            answer=short_form(query, result),
            sentence=sentence,
            roles=role_values(query, result, senses),
            confidence=_confidence(query, result),
            understood_as=understood_as,
            evidence=evidence or (Evidence(text="Nothing in the record matches.", episode=question.episode),),
        )


def _end_before_its_time(text: str, query: Query, timeline: Timeline) -> int | None:
    """Of an old recording, "at 14:02" means its own last day, and not today. This gives the end of that recording."""
    period = query.scope.period
    if period is None or not period.since or not (day := _DAY_TAKEN.search(period.words)) or day[1] in text.lower():
        return None
    steps = timeline.steps(StepFilter(), newest_first=True, limit=1)
    poses, notes = (read(Span(), newest_first=True, limit=1) for read in (timeline.poses, timeline.notes))
    stamps = [*(step.end or step.start for step in steps), *(pose.stamp for pose in poses), *(n.stamp for n in notes)]
    end = max(stamps, default=0)
    return end + _GRACE if has_date(end) and end + _GRACE < period.since else None


def _with_its_day(query: Query) -> Query:
    period = query.scope.period
    assert period is not None
    day = to_datetime(period.since or 0)
    period = replace(period, words=_DAY_TAKEN.sub(f" on {day.day} {day:%B %Y}", period.words))
    return replace(query, scope=replace(query.scope, period=period))


def _confidence(query: Query, result: Result) -> float:
    """It ranks answers by how much of the wording was checked. It is no probability."""
    if not all(thing.known for event in query.events for thing in event.things):
        return 0.5  # the word may be a synonym that the lexicon lacks
    if result.aside or set_aside(query):
        return 0.7
    return 1.0 if all(event.literal for event in query.events) else 0.9


def _reading(reading: Reading, now: int) -> Evidence:
    pose = reading if isinstance(reading, Pose) else None
    text, episode = reading_told(reading, now), pose.episode if pose else ""
    return Evidence(text=text, episode=episode, start=reading.stamp, end=reading.stamp, pose=pose)


def record_evidence(record: Basis, text: str, timeline: Timeline) -> Evidence:
    """With the key frame and the pose at the record's end, where the memory has them."""
    start, end = (record.stamp, record.stamp) if isinstance(record, Sighting) else (record.start, record.end)
    shown = start if end is None else end
    return Evidence(
        text=text,
        episode=record.episode,
        start=start,
        end=end,
        image_id=timeline.frame_id_at(record.episode, shown)
        or (record.image_id if isinstance(record, Sighting) else ""),
        pose=timeline.pose_at(record.episode, shown),
    )
