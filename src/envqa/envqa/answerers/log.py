"""Exact answers from the recorded steps and sightings: question, query, result, sentence."""

import time
from pathlib import Path

from envqa.language.conversation import Conversations
from envqa.language.lexicon import lexicon_of
from envqa.language.parser import parse
from envqa.language.query import NotUnderstoodError, Query
from envqa.language.reading import reading, set_aside
from envqa.language.results import Basis, Result, Unknown
from envqa.language.sentences import Narrator
from envqa.language.short_forms import role_values, short_form
from envqa.language.site import Site, read_site
from envqa.language.suggestions import suggestions
from envqa.reasoning.reasoner import reason
from envqa.records import Sighting
from envqa.records.answers import Answer, Evidence, Question, Status
from envqa.records.timeline import Timeline

MOST_EVIDENCE = 50


class LogAnswerer:
    def __init__(self, vocabulary: Path | None = None) -> None:
        """`vocabulary` is a YAML file of a site's own synonyms and effects. Raises InputError if it cannot be used."""
        self._site = read_site(vocabulary) if vocabulary else Site()
        self._conversations = Conversations()

    def answer(self, question: Question, timeline: Timeline) -> Answer:
        now = time.time_ns() if question.now is None else question.now
        lexicon = lexicon_of(timeline.vocabulary(), self._site)
        senses = lexicon.verbs.senses
        try:
            query = parse(question.text, lexicon, now, self._conversations.context(question.conversation))
        except NotUnderstoodError as error:
            examples = " or ".join(f'"{example}"' for example in suggestions(question.text, lexicon, timeline))
            return Answer(status=Status.NOT_UNDERSTOOD, sentence=f"I did not understand: {error}. Try {examples}")
        result = reason(query, timeline, senses, episode=question.episode, now=now)
        self._conversations.remember(question.conversation, query, result, senses)

        narrator = Narrator(query, senses, now)
        records = (*result.basis, *result.attempts)[:MOST_EVIDENCE]
        evidence = tuple(_evidence(record, narrator.fact(record), timeline) for record in records)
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


def _confidence(query: Query, result: Result) -> float:
    """It ranks answers by how much of the wording was checked. It is no probability."""
    if not all(thing.known for event in query.events for thing in event.things):
        return 0.5  # the word may be a synonym that the lexicon lacks
    if result.aside or set_aside(query):
        return 0.7
    return 1.0 if all(event.literal for event in query.events) else 0.9


def _evidence(record: Basis, text: str, timeline: Timeline) -> Evidence:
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
