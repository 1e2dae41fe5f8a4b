"""Questions from the page. None holds a connection while it waits, because a browser opens only six."""

import logging
import secrets
import threading
from collections.abc import Sequence
from concurrent.futures import Future, wait
from typing import Protocol

from werkzeug.exceptions import NotFound

from envqa.answering.router import Router, failure
from envqa.records import InputError
from envqa.records.answers import Answer, Question
from envqa.viewer.memory_file import MemoryFile

MOST_WAITING = 10  # for each answerer
MOST_KEPT = 200


class Asker(Protocol):
    @property
    def names(self) -> Sequence[str]:
        """Of the answerers."""

    def ask(self, question: Question) -> Answer:
        """From any number of threads at once."""


class LocalAsker:
    """Each answerer takes one question at a time, and holds up no other."""

    def __init__(self, router: Router, file: MemoryFile) -> None:
        self._router = router
        self._file = file
        self._locks = {name: threading.Lock() for name in router.names}

    @property
    def names(self) -> Sequence[str]:
        return self._router.names

    def ask(self, question: Question) -> Answer:
        self._file.revision()  # or each reading would pass for another file, and end the conversation
        turn = self._router.begin(question)
        while turn.due:
            with self._locks[turn.due[0]], self._file.reading() as memory:
                turn = self._router.consult(turn, memory)
        return turn.answered


class Tickets:
    """A question gets a ticket at once, and the page comes back with it for the answer."""

    def __init__(self, asker: Asker) -> None:
        self._asker = asker
        self._lock = threading.Lock()
        self._issued: dict[str, tuple[str, Future[Answer]]] = {}

    @property
    def waiting(self) -> list[str]:
        """The answerer of each question that has no answer yet."""
        return [answerer for answerer, answer in list(self._issued.values()) if not answer.done()]

    def issue(self, question: Question) -> str:
        ticket, answer = secrets.token_hex(8), Future[Answer]()
        with self._lock:
            if self.waiting.count(question.answerer) >= MOST_WAITING:
                answer.set_result(failure(f"{MOST_WAITING} questions are already waiting for this answerer."))
            for old in [old for old, (_, given) in self._issued.items() if given.done()][:-MOST_KEPT]:
                del self._issued[old]
            self._issued[ticket] = question.answerer, answer
        if not answer.done():
            threading.Thread(target=self._answer, args=(question, answer), daemon=True).start()
        return ticket

    def redeem(self, ticket: str, seconds: float = 0.0) -> Answer | None:
        """None if there is no answer within that time."""
        if (issued := self._issued.get(ticket)) is None:
            raise NotFound("The viewer no longer has this question. Ask it again.")
        return issued[1].result() if wait([issued[1]], seconds).done else None

    def _answer(self, question: Question, answer: Future[Answer]) -> None:
        try:
            answer.set_result(self._asker.ask(question))
        except InputError as error:
            answer.set_result(failure(str(error)))
        except Exception as error:
            logging.getLogger(__name__).exception("Asking failed")
            answer.set_result(failure(f"Asking failed: {type(error).__name__}: {error}"))
