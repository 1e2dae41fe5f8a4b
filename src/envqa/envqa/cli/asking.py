"""What `ask` and `query` share: who is asked, and how answers are printed."""

import argparse
import contextlib
import json
import shlex
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from envqa.cli import options, sources
from envqa.cli.import_ import printable
from envqa.records import InputError, stamps
from envqa.records.answer_json import as_json
from envqa.records.answers import Answer, Evidence, Question, Status

if TYPE_CHECKING:
    from envqa.query.queries import Query

EVIDENCE_SHOWN = 3
_LONG_READ_SECONDS = 5


def add_arguments(parser: argparse.ArgumentParser, answerers: str = "") -> None:
    sources.add_arguments(parser, "ask")
    if answerers:
        parser.add_argument("--answerer", default="", metavar="NAME", help=f"auto (the default), or one of {answerers}")


def answer_lines(
    lines: Iterable[str],
    read: Callable[[str], tuple[Question, "Query | None"]],
    arguments: argparse.Namespace,
    show: Callable[[Answer], None] | None = None,
    *,
    with_rows: bool = False,
) -> int:
    """Gives the exit status. A line that cannot be read gets an error, and the others their answers."""
    failed = False
    with _asker(arguments) as ask:
        for line in lines:
            started = time.perf_counter()
            try:
                asked = read(line)
            except InputError as error:
                answer = Answer(status=Status.ERROR, sentence=str(error))
            else:
                answer = ask(*asked)
            elapsed_ms = round((time.perf_counter() - started) * 1000, 3)
            if show:
                show(answer)
            else:
                print(
                    json.dumps(as_json(answer, with_rows) | {"elapsed_ms": elapsed_ms})
                    if arguments.json
                    else _as_text(answer)
                )
            sys.stdout.flush()
            failed |= answer.status is Status.ERROR
    return int(failed)


@contextlib.contextmanager
def _asker(arguments: argparse.Namespace) -> Iterator[Callable[[Question, "Query | None"], Answer]]:
    sources.check(arguments, "asking")
    if sources.is_live(arguments):
        from envqa.nodes.client import Client

        with Client(arguments.namespace) as client:
            client.wait_for_qa(seconds=10)
            yield client.query
        return

    router = options.router(arguments)
    began = time.monotonic()
    with sources.opened(arguments) as memory:
        if arguments.recordings and sys.stderr.isatty() and time.monotonic() - began > _LONG_READ_SECONDS:
            paths = shlex.join(map(str, arguments.recordings))
            cure = f"run `envqa import {paths} --memory FILE`, and then ask with --memory FILE"
            print(printable(f"--from keeps nothing. To read it only once, {cure}."), file=sys.stderr)

        def ask(question: Question, query: "Query | None") -> Answer:
            with memory.snapshot():
                return router.ask(question, memory, query)

        yield ask


def _as_text(answer: Answer) -> str:
    lines = [answer.sentence, *(f"  - {_cited(evidence)}" for evidence in answer.evidence[:EVIDENCE_SHOWN])]
    if len(answer.evidence) > EVIDENCE_SHOWN:
        lines.append(f"  - and {len(answer.evidence) - EVIDENCE_SHOWN} more; --json lists them")
    return "\n".join(map(printable, lines))


def _cited(evidence: Evidence) -> str:
    when = stamps.to_shown(evidence.start, "seconds")
    return " ".join(filter(None, (when, evidence.text, evidence.image_id and f"[{evidence.image_id}]")))
