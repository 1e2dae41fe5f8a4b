import argparse
import contextlib
import json
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

from envqa.cli import bag_options, log_options, options
from envqa.cli.import_ import import_with_progress, printable
from envqa.cli.question_lines import prompted_lines, question_from_line, standard_input_lines
from envqa.records import InputError, stamps
from envqa.records.answers import Answer, Evidence, Question, Status

EVIDENCE_SHOWN = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "question", nargs="*", help="`-` reads one a line, as text or JSON; with none, a terminal gets a prompt"
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--memory", type=options.path, metavar="FILE", help="ask this memory, not the running system")
    source.add_argument(
        "--from", dest="recording", type=options.path, metavar="PATH", help="ask a bag, an action log or a trajectory"
    )
    source.add_argument("--namespace", default="", help="the running system's namespace")
    parser.add_argument("--episode", default="", metavar="ID", help="latest, an id or a label (default: all of memory)")
    parser.add_argument(
        "--answerer", default="", metavar="NAME", help="auto (the default), or one of log, perceived, t5, tsea and vlm"
    )
    parser.add_argument("--now", metavar="TIME", help='ISO 8601: the time that "yesterday" counts from')
    parser.add_argument("--json", action="store_true", help="print each answer as one JSON object")
    options.add_answerer_settings(parser)
    bag_options.add_arguments(parser)
    log_options.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from envqa.answering.router import failure

    now = stamps.from_iso(arguments.now) if arguments.now else None
    defaults = Question("", arguments.episode, now, conversation=uuid.uuid4().hex, answerer=arguments.answerer)
    failed = False
    with _asker(arguments) as ask:
        for line in _lines(arguments.question):
            started = time.perf_counter()
            try:
                question = question_from_line(line, defaults)
            except InputError as error:
                answer = failure(str(error))
            else:
                answer = ask(question)
            elapsed_ms = round((time.perf_counter() - started) * 1000, 3)
            print(json.dumps(_as_json(answer) | {"elapsed_ms": elapsed_ms}) if arguments.json else _as_text(answer))
            sys.stdout.flush()
            failed |= answer.status is Status.ERROR
    return int(failed)


def _lines(words: list[str]) -> Iterator[str]:
    if words and words != ["-"]:
        return iter([" ".join(words)])
    return prompted_lines() if not words and sys.stdin.isatty() else standard_input_lines()


@contextlib.contextmanager
def _asker(arguments: argparse.Namespace) -> Iterator[Callable[[Question], Answer]]:
    if (arguments.robot or arguments.definitions) and not arguments.recording:
        raise InputError("--robot and --definitions tell how to read a bag, so they go with --from, or with import")
    if not (arguments.memory or arguments.recording):
        from envqa.nodes.requirements import require_ros

        if given := options.answerer_settings(arguments):
            raise InputError(f"the running QA node has its own {min(given)}; set it there, or give --memory or --from")
        require_ros("Without --memory or --from, asking")
        from envqa.nodes.client import Client

        with Client(arguments.namespace) as client:
            client.wait_for_qa(seconds=10)
            yield client.ask
        return

    from envqa.store import Store

    router = options.router(arguments)
    with Store(arguments.memory, writable=arguments.memory is None) as memory:
        if arguments.recording:
            import_with_progress(
                [arguments.recording], memory, log_options.settings(arguments), bag_options.settings(arguments)
            )

        def ask(question: Question) -> Answer:
            with memory.snapshot():
                return router.ask(question, memory)

        yield ask


def _as_json(answer: Answer) -> dict[str, Any]:
    fields = asdict(answer)
    for evidence in fields["evidence"]:
        evidence.update(start=stamps.to_shown(evidence["start"]), end=stamps.to_shown(evidence["end"]))
        if evidence["pose"]:
            del evidence["pose"]["stamp"], evidence["pose"]["episode"]
    return fields


def _as_text(answer: Answer) -> str:
    lines = [answer.sentence, *(f"  - {_cited(evidence)}" for evidence in answer.evidence[:EVIDENCE_SHOWN])]
    if len(answer.evidence) > EVIDENCE_SHOWN:
        lines.append(f"  - and {len(answer.evidence) - EVIDENCE_SHOWN} more; --json lists them")
    return "\n".join(map(printable, lines))


def _cited(evidence: Evidence) -> str:
    when = stamps.to_shown(evidence.start, "seconds")
    return " ".join(filter(None, (when, evidence.text, evidence.image_id and f"[{evidence.image_id}]")))
