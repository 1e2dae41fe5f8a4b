"""Replay each bag and put its questions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from envqa.io.bags.bag_records import read_records
from envqa.records import Episode, InputError
from envqa.records.answers import Answer, Question
from envqa.workers import HERE, Job, Lost, Workers
from envqa_research.evaluation.journal import Journal
from envqa_research.evaluation.recordings import FiledQuestions, GeneratedQuestions
from envqa_research.evaluation.results import Attempt, BagResult
from envqa_research.evaluation.systems import SystemUnderTest
from envqa_research.suites.questions import GoldQuestion
from envqa_research.suites.suite import Suite

MAX_EVIDENCE = 8


@dataclass(frozen=True, slots=True)
class Evaluator:
    suite: Suite
    source: GeneratedQuestions | FiledQuestions
    answerer: str
    needs: Sequence[Path] = ()  # what the system reads beside the bags
    uses_gpu: bool = False

    def run(
        self,
        bags: list[Path],
        system: AbstractContextManager[SystemUnderTest],
        journal: Journal | None = None,
        workers: Workers = HERE,
        progress: Callable[[list[Path]], Iterable[Path]] = iter,
    ) -> list[BagResult]:
        results = {bag: result for bag in bags if journal and (result := journal.recall(bag))}
        due = [bag for bag in bags if bag not in results]
        job = Job(partial(self._session, system), [*due, *self.needs], uses_gpu=self.uses_gpu)
        with workers.map(job, due) as outcomes:
            for bag, outcome in zip(progress(due), outcomes, strict=True):
                if isinstance(outcome, Lost):
                    outcome = BagResult(bag=str(bag), error=f"{bag}: {outcome.why}")
                elif journal and outcome.attempts:
                    journal.keep(outcome)
                results[bag] = outcome
        return list(_without_repeats(results[bag] for bag in bags))

    @contextmanager
    def _session(self, system: AbstractContextManager[SystemUnderTest]) -> Iterator[Callable[[Path], BagResult]]:
        with system as ready:
            yield partial(self._evaluate, ready)

    def _evaluate(self, system: SystemUnderTest, bag: Path) -> BagResult:
        try:
            records = list(read_records(bag))
            paper = self.source.paper_for(bag, records)
        except InputError as error:
            return BagResult(bag=str(bag), error=str(error))
        # A label stands for its latest run, which comes last.
        due = {q.id: (episode, q) for episode, questions in paper for q in questions}
        if due:
            system.replay(bag, records)
        replies = system.ask_all([self._as_asked(*item) for item in due.values()])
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


def _without_repeats(results: Iterable[BagResult]) -> Iterator[BagResult]:
    """No question counts twice, even if two bags hold its episode."""
    asked: set[str] = set()
    for result in results:
        yield replace(result, attempts=tuple(a for a in result.attempts if a.question.id not in asked))
        asked.update(attempt.question.id for attempt in result.attempts)
