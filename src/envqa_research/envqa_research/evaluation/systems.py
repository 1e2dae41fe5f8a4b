"""Whatever takes in a bag and is then asked about it."""

import time
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Protocol

from envqa.answering.loading import ModelSettings
from envqa.answering.router import Router
from envqa.records import Record
from envqa.records.answers import Answer, Question
from envqa.store import Store


class SystemUnderTest(Protocol):
    def replay(self, bag: Path, records: Sequence[Record]) -> None:
        """Returns once the bag can be asked about. `records` are the bag's own, already read."""

    def ask_all(self, questions: Sequence[Question]) -> list[tuple[Answer, float]]:
        """The answers, each with the seconds that it took."""


def one_by_one(ask: Callable[[Question], Answer], questions: Sequence[Question]) -> list[tuple[Answer, float]]:
    replies = []
    for question in questions:
        started = time.perf_counter()
        replies.append((ask(question), time.perf_counter() - started))
    return replies


class InProcess:
    """Each bag gets a temporary memory of its own, so a run's size is not limited by the disk."""

    def __init__(self, router: Router) -> None:
        self._router = router
        self._memory = Store()

    def replay(self, bag: Path, records: Sequence[Record]) -> None:
        self._memory.close()
        self._memory = Store()
        self._memory.write(records)

    def ask_all(self, questions: Sequence[Question]) -> list[tuple[Answer, float]]:
        """Questions that are answered in one batch share its time equally."""
        replies = []
        for _, group in groupby(questions, key=lambda question: question.episode):
            batch, started = list(group), time.perf_counter()
            if answers := self._router.ask_together(batch, self._memory):
                seconds = (time.perf_counter() - started) / len(batch)
                replies += [(answer, seconds) for answer in answers]
            else:
                replies += one_by_one(lambda question: self._router.ask(question, self._memory), batch)
        return replies

    def close(self) -> None:
        self._memory.close()


class OwnRouter:
    """A system that has loaded nothing until it is entered, and so can be sent to a worker."""

    def __init__(self, models: ModelSettings, vocabulary: Path | None) -> None:
        self._models, self._vocabulary = models, vocabulary

    def __enter__(self) -> SystemUnderTest:
        self._system = InProcess(Router(self._models, self._vocabulary))
        return self._system

    def __exit__(self, *_: object) -> None:
        self._system.close()
