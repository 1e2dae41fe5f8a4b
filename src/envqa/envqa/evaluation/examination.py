"""Replay each bag and put its questions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from envqa.benchmark.questions import GoldQuestion
from envqa.benchmark.suites import Suite
from envqa.evaluation.examinee import Examinee
from envqa.evaluation.journal import Journal
from envqa.evaluation.recordings import QuestionSource
from envqa.evaluation.results import Attempt, BagResult
from envqa.ingest.bag_records import read_records
from envqa.records import Episode, InputError
from envqa.records.answers import Answer, Question

MAX_EVIDENCE = 8


@dataclass(frozen=True, slots=True)
class Examination:
    suite: Suite
    source: QuestionSource
    answerer: str

    def run(self, bags: Iterable[Path], examinee: Examinee, journal: Journal | None = None) -> Iterator[BagResult]:
        """No question is put twice, even if two bags hold its episode."""
        asked: set[str] = set()
        for bag in bags:
            result = journal.recall(bag) if journal else None
            if result is None or any(attempt.question.id in asked for attempt in result.attempts):
                result = self._examine(bag, examinee, asked)
                if journal and result.attempts:
                    journal.keep(result)
            asked.update(attempt.question.id for attempt in result.attempts)
            yield result

    def _examine(self, bag: Path, examinee: Examinee, asked: set[str]) -> BagResult:
        try:
            records = list(read_records(bag))
            paper = self.source.paper_for(bag, records)
        except InputError as error:
            return BagResult(bag=str(bag), error=str(error))
        # A label stands for its latest run, which comes last.
        due = {q.id: (episode, q) for episode, questions in paper for q in questions if q.id not in asked}
        if due:
            examinee.replay(bag, records)
        replies = examinee.ask_all([self._as_asked(*item) for item in due.values()])
        attempts = (self._attempt(*item, *reply) for item, reply in zip(due.values(), replies, strict=True))
        return BagResult(bag=str(bag), attempts=tuple(attempts))

    def _as_asked(self, episode: Episode, question: GoldQuestion) -> Question:
        now = episode.start if episode.end is None else episode.end
        return Question(question.text, episode=episode.id, now=now, answerer=self.answerer)

    def _attempt(self, episode: Episode, question: GoldQuestion, answer: Answer, seconds: float) -> Attempt:
        return Attempt(
            question=question,
            episode=episode,
            prediction=self.suite.predict(question, answer),
            status=answer.status.value,
            sentence=answer.sentence,
            answerer=answer.answerer,
            evidence=tuple((evidence.text, evidence.image_id) for evidence in answer.evidence[:MAX_EVIDENCE]),
            seconds=seconds,
        )
