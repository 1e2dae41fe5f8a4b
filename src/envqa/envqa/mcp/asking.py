"""The tools `ask` and `query`."""

import uuid
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, Literal

from msgspec import Meta

from envqa.mcp.arguments import Call, Offset
from envqa.mcp.names import unrecorded
from envqa.mcp.replies import PAGE_ITEMS, Reply, as_text, clipped
from envqa.mcp.subjects import Subject
from envqa.query import codec
from envqa.query.queries import MOST_ROWS
from envqa.records import InputError, stamps
from envqa.records.answer_json import as_json
from envqa.records.answers import Answer, Gap, Question, Status

_SENTENCE_CHARACTERS = 3000
_QUERY_CHARACTERS = 4000
_FIRST_PAGES = {"rows": (50, 6000), "evidence": (10, 3000), "gaps": (10, 1500)}  # items, and characters
_REMEDIES = {
    "Expected `object": 'Write an object there. A source or a measure has a type, as in {"type": "count"}',
    "Expected `array": 'Write a list there, even of one: ["name"]',
}
_OURS = uuid.uuid4().hex  # two agents that ask one QA node may choose the same name for a conversation

Answerer = Annotated[str, Meta(description="auto: the log where it knows, else the camera. log never loads a model")]


class Ask(Call, frozen=True, kw_only=True):
    """Ask the robot one short question in English about what it did, saw or measured. Call it "you": "What went
    wrong?", "Why did you stop?", "How far did you drive yesterday?", "What was the lowest battery level?".

    Gives `status`, the short `answer`, a `sentence`, `rows`, `evidence`, the `gaps` in the record, and the `query` that
    was run. Check `understood_as`. The status `unknown` means that the record cannot tell, which is not "no". To vary
    the question exactly, or to page its lists, give its `query` to the tool `query`.
    """

    question: Annotated[str, Meta(min_length=1)]
    conversation: Annotated[
        str, Meta(max_length=100, description='Any name. Questions that share it may say "it", "then" and "why?"')
    ] = ""
    episode: Annotated[str, Meta(description="Only this episode or run, or `latest`")] = ""
    now: Annotated[
        str, Meta(description='ISO 8601: what "today" counts from. For an old recording, give its `end`')
    ] = ""
    answerer: Answerer = "auto"

    def run(self, subject: Subject) -> Reply:
        now = stamps.from_iso(self.now) if self.now else None
        conversation = self.conversation and f"{_OURS}/{self.conversation}"
        answer = subject.ask(Question(self.question, self.episode, now, conversation, self.answerer), None)
        reply = _first_page(answer, subject.gaps(answer, now))
        if answer.query and len(as_text(answer.query)) > _QUERY_CHARACTERS:
            reply.add_hints("The query is too long to show. Ask about fewer names.")
        elif answer.query:
            reply.fields["query"] = answer.query
        if answer.status is Status.NOT_UNDERSTOOD:
            reply.add_hints("Ask one thing at a time, with the names that `describe` lists, or use `query`.")
        return reply


class RunQuery(Call, frozen=True, kw_only=True):
    """Run an exact query, and get what `ask` gives. Spell names as `describe` lists them. Examples of `query`:

    {examples}

    `more` tells of lists that were cut: send the same query with that `list` and `offset`. A select stops at 1,000
    rows unless it has a `limit`, so count with the measure `count`. Evidence is a sample.
    """

    query: dict[str, Any] | str  # some clients send an object as its JSON
    list: Annotated[Literal["rows", "evidence", "gaps"] | None, Meta(description="Only this, in longer pages")] = None
    offset: Offset = 0
    answerer: Answerer = "auto"

    def run(self, subject: Subject) -> Reply:
        try:
            query = codec.read_query(self.query)
        except InputError as error:
            remedy = next((remedy for cause, remedy in _REMEDIES.items() if cause in str(error)), "Mend that")
            raise InputError(f"{error}. {remedy}. `ask` also returns a query to start from.") from None
        answer = subject.ask(Question("", answerer=self.answerer), query)
        gaps = subject.gaps(answer, None)
        if answer.status is not Status.ANSWERED or not (self.list or self.offset):
            reply = _first_page(answer, gaps)
            with suppress(InputError), subject.reading() as timeline:  # the file may be on another host
                reply.add_hints(*unrecorded(codec.as_json(query), timeline))
            return reply
        name = self.list or "rows"
        reply = Reply({"status": answer.status.value})
        _add(reply, name, _shown(answer, gaps, self.offset + PAGE_ITEMS), self.offset)
        return reply


def _first_page(answer: Answer, gaps: tuple[Gap, ...] | None) -> Reply:
    shown = _shown(answer, gaps, PAGE_ITEMS)
    reply = Reply({"status": answer.status.value}, is_error=answer.status is Status.ERROR)
    reply.fields |= {"answer": clipped(answer.answer), "sentence": clipped(answer.sentence, _SENTENCE_CHARACTERS)}
    reply.fields |= {name: clipped(shown[name]) for name in ("understood_as", "answerer") if shown[name]}
    if answer.status is Status.ANSWERED and answer.confidence < 1:
        reply.fields["confidence"] = round(answer.confidence, 2)
    for name, (most, characters) in _FIRST_PAGES.items():
        _add(reply, name, shown, 0, most, characters)
    if len(answer.rows) == MOST_ROWS and "limit" not in (answer.query or {}):
        reply.add_hints(f"The rows may have stopped at {MOST_ROWS:,}. Give the query a `limit`, or narrow its scope.")
    return reply


def _add(reply: Reply, name: str, shown: dict[str, Any], *page: int) -> None:
    if name == "rows":
        reply.fields["columns"] = clipped(shown["columns"])
    if shown[name] is None:
        reply.fields[name] = None
    else:
        reply.add_page(name, shown[name], *page)


def _shown(answer: Answer, gaps: tuple[Gap, ...] | None, rows_needed: int) -> dict[str, Any]:
    shown = as_json(replace(answer, rows=answer.rows[:rows_needed], gaps=gaps or ()), with_rows=True)
    shown["rows"] += answer.rows[rows_needed:]  # these are only counted
    shown["evidence"] = [_brief(evidence) for evidence in shown["evidence"]]
    return shown | {"gaps": None if gaps is None else [_brief(gap) for gap in shown["gaps"]]}


def _brief(fields: dict[str, Any]) -> dict[str, Any]:
    """An agent pays for every character."""
    if pose := fields.get("pose"):
        fields["pose"] = {name: round(pose[name], 2) for name in ("x", "y", "yaw")}
        fields["pose"] |= {name: pose[name] for name in ("frame_id", "place") if pose[name]}
    return {name: value for name, value in fields.items() if value and (name, value) != ("end", fields["start"])}
