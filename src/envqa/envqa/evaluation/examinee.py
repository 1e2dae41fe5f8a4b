"""Whatever takes in a bag and is then asked about it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from envqa.answerers.router import Router
from envqa.memory import Memory
from envqa.records import Record
from envqa.records.answers import Answer, Question


class Examinee(Protocol):
    def replay(self, bag: Path, records: Sequence[Record]) -> None:
        """Returns once the bag can be asked about. `records` are the bag's own, already read."""

    def ask(self, question: Question) -> Answer: ...


class InProcess:
    """Each bag gets a temporary memory of its own, so a run's size is not limited by the disk."""

    def __init__(self, router: Router) -> None:
        self._router = router
        self._memory = Memory()

    def replay(self, bag: Path, records: Sequence[Record]) -> None:
        self._memory.close()
        self._memory = Memory()
        self._memory.write(records)

    def ask(self, question: Question) -> Answer:
        return self._router.ask(question, self._memory)

    def close(self) -> None:
        self._memory.close()
