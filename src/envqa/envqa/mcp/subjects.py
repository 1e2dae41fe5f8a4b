"""What the tools are about: a memory in this process, or the running system."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol

from envqa.answering.router import Router
from envqa.query.codec import read_query
from envqa.query.queries import Query
from envqa.records import InputError
from envqa.records.answers import Answer, Gap, Question
from envqa.records.timeline import Timeline
from envqa.store import Store
from envqa.store.files import state_of

Asker = Callable[[Question, Query | None], Answer]


class Subject(Protocol):
    """For one thread."""

    def reading(self) -> AbstractContextManager[Timeline]: ...

    def ask(self, question: Question, query: Query | None) -> Answer: ...

    def gaps(self, answer: Answer, now: int | None) -> tuple[Gap, ...] | None:
        """None if they cannot be told."""


class Stored:
    def __init__(self, memory: Store, router: Router) -> None:
        self._memory, self._router = memory, router

    @contextmanager
    def reading(self) -> Iterator[Timeline]:
        with self._memory.snapshot():
            yield self._memory

    def ask(self, question: Question, query: Query | None) -> Answer:
        with self.reading() as timeline:
            return self._router.ask(question, timeline, query)

    def gaps(self, answer: Answer, now: int | None) -> tuple[Gap, ...]:
        return answer.gaps


class Running:
    """The QA node answers. What its services do not carry is read from its file."""

    def __init__(self, ask: Asker, memory_path: Callable[[], Path]) -> None:
        self._ask, self._memory_path, self._router = ask, memory_path, Router()

    @contextmanager
    def reading(self) -> Iterator[Timeline]:
        path = self._memory_path()  # a node that was restarted may have another
        is_made = state_of(path).size
        with Store(path, writable=False) if is_made else Store() as memory, memory.snapshot():
            yield memory

    def ask(self, question: Question, query: Query | None) -> Answer:
        return self._ask(question, query)

    def gaps(self, answer: Answer, now: int | None) -> tuple[Gap, ...] | None:
        if answer.query is None:
            return ()
        try:
            with self.reading() as timeline:
                return self._router.ask(Question("", now=now, answerer="log"), timeline, read_query(answer.query)).gaps
        except InputError:  # the file is on another host
            return None
