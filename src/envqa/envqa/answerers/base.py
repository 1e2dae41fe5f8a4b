"""What the router asks of an answerer."""

from typing import Protocol

from envqa.records.answers import Answer, Question
from envqa.records.timeline import Timeline


class Answerer(Protocol):
    def answer(self, question: Question, timeline: Timeline) -> Answer:
        """`question.episode` is empty or the id of a stored episode, and `question.now` is set.

        Raises InputError for a set-up that the user can mend. The router fills in `Answer.answerer`.
        """
