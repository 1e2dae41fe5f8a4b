import argparse
import sys
import uuid
from collections.abc import Iterator

from envqa.cli import asking
from envqa.cli.question_lines import prompted_lines, question_from_line, standard_input_lines
from envqa.records import stamps
from envqa.records.answers import Question


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "question", nargs="*", help="`-` reads one a line, as text or JSON; with none, a terminal gets a prompt"
    )
    parser.add_argument("--episode", default="", metavar="ID", help="latest, an id or a label (default: all of memory)")
    parser.add_argument("--now", metavar="TIME", help='ISO 8601: the time that "yesterday" counts from')
    parser.add_argument("--json", action="store_true", help="print each answer as one JSON object")
    asking.add_arguments(parser, "log, lm, perceived, t5, tsea and vlm")


def run(arguments: argparse.Namespace) -> int:
    now = stamps.from_iso(arguments.now) if arguments.now else None
    defaults = Question("", arguments.episode, now, conversation=uuid.uuid4().hex, answerer=arguments.answerer)
    return asking.answer_lines(
        _lines(arguments.question), lambda line: (question_from_line(line, defaults), None), arguments
    )


def _lines(words: list[str]) -> Iterator[str]:
    if words and words != ["-"]:
        return iter([" ".join(words)])
    return prompted_lines() if not words and sys.stdin.isatty() else standard_input_lines()
