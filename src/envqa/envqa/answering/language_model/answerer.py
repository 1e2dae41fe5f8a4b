"""The model chooses a query, and the log answers it."""

from envqa.answering.base import QueryAnswerer, Turn
from envqa.answering.chat import ChatServer
from envqa.answering.language_model.confinement import confined
from envqa.answering.language_model.names import lacking
from envqa.answering.language_model.prompt import messages_for, repair
from envqa.answering.language_model.replies import query_in, response_format
from envqa.answering.log import LogAnswerer
from envqa.english.reading import Reading
from envqa.query.queries import Query, Summary
from envqa.records import InputError
from envqa.records.answers import Answer, Question, Status
from envqa.records.timeline import Timeline

KEY_VARIABLE = "ENVQA_LM_API_KEY"
MAX_QUERY_TOKENS = 512
_NAMES_SHOWN = 3


class _UnusableError(Exception):
    """The server did its part, but the model did not."""


class LanguageModelAnswerer(QueryAnswerer):
    def __init__(self, address: str, model: str, log: LogAnswerer) -> None:
        """Raises InputError for an address or a key that cannot be meant."""
        self._server, self._log = ChatServer(address, model, KEY_VARIABLE), log

    def take(self, turn: Turn, timeline: Timeline) -> Turn:
        """If no query fits, an earlier answer stands as it is."""
        if turn.reading and not turn.question.text:
            raise InputError("The lm answerer takes only English. For a query, use auto, log, perceived or vlm.")
        try:
            question, query = self._read(turn.question, timeline)
        except _UnusableError as error:
            return turn.but(answer=Answer(status=Status.NOT_UNDERSTOOD, sentence=str(error)))
        if query is None:
            sentence = "The language model found no query that fits."
            return turn if turn.answer else turn.but(answer=Answer(status=Status.NOT_UNDERSTOOD, sentence=sentence))
        self._log.conversations.forget(question.conversation)  # or "it" would mean something from another reading
        return self._log.take(Turn(question, reading=Reading(query), is_read_by_a_model=True), timeline)

    def _read(self, question: Question, timeline: Timeline) -> tuple[Question, Query | None]:
        # Any query will do, to get the present and the view of the memory that the log would answer from.
        turn, engine = self._log.read(Turn(question, reading=Reading(Summary())), timeline)
        question, timeline = turn.question, engine.context.timeline
        if (query := self._chosen(question, timeline)) is None:
            return question, None
        try:
            query = confined(query, question.episode, timeline)
        except InputError as error:
            raise _UnusableError(f"The model's reading was refused, since {error}.") from None
        if strangers := lacking(query, engine, question.text):
            shown = ", ".join(f"{name[:40]!r}" for name in strangers[:_NAMES_SHOWN])
            raise _UnusableError(f"The model's reading was refused, since my memory has no {shown}.")
        return question, query

    def _chosen(self, question: Question, timeline: Timeline) -> Query | None:
        messages = messages_for(question, timeline)
        for _ in ("attempt", "repair"):
            try:
                reply = self._server.complete(messages, MAX_QUERY_TOKENS, response_format=response_format()).text
            except InputError as error:
                raise InputError(f"{error}.") from None
            try:
                return query_in(reply)
            except InputError as error:
                messages += repair(reply, error)
        raise _UnusableError("The model gave no valid query in two attempts.")
