"""What the answerers have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

from msgspec import Struct, structs

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.parse.tree import Request
from envqa.english.reading import Reading
from envqa.query.results import Result
from envqa.records.answers import Answer, Question
from envqa.records.timeline import Timeline
from envqa.store import Store


class Turn(Struct, frozen=True):
    """One question or query, as it goes from answerer to answerer. It is read once, by the first that needs to."""

    question: Question
    request: Request | None = None  # its syntax tree, if it came in English
    lexicon: Lexicon | None = None  # in whose words that was read
    reading: Reading | None = None  # with its query
    result: Result | None = None
    answer: Answer | None = None
    is_unsure: bool = False  # of what the question meant
    due: tuple[str, ...] = ()  # the answerers that are yet to be consulted
    is_read_by_a_model: bool = False  # its query came from the user's language model

    def but(self, **changes: Any) -> "Turn":
        return structs.replace(self, **changes)

    @property
    def answered(self) -> Answer:
        assert self.answer
        return self.answer


class TimelineAnswerer(Protocol):
    def answer(self, question: Question, timeline: Timeline) -> Answer:
        """`question.episode` is empty or a stored id. The router fills in `Answer.answerer`.

        Raises InputError for a set-up that the user can mend.
        """


class QueryAnswerer(ABC):
    """One that answers from the turn's query, and not from its text."""

    @abstractmethod
    def take(self, turn: Turn, timeline: Timeline) -> Turn:
        """With its answer. Without `question.now`, "at 14:02" is read by an old recording's last day."""

    def answer(self, question: Question, timeline: Timeline) -> Answer:
        return self.take(Turn(question), timeline).answered


@runtime_checkable
class ParticularAnswerer(TimelineAnswerer, Protocol):
    def suits(self, turn: Turn, timeline: Timeline) -> bool:
        """Whether `auto` should hand it this turn, which the log has had."""


@runtime_checkable
class TrainedAnswerer(ParticularAnswerer, Protocol):
    """One whose model knows only the world that it was trained in, and suits only such frames and such words."""

    def keep_up(self, memory: Store, /) -> None:
        """Do for new frames whatever can be done before a question comes."""


@runtime_checkable
class BatchAnswerer(TimelineAnswerer, Protocol):
    def answer_all(self, questions: Sequence[Question], timeline: Timeline) -> list[Answer]:
        """Questions about one episode, for less than they would cost one by one. Their `now` may be unset."""
