import argparse
import csv
import json
import sys

from envqa.cli import asking
from envqa.cli.import_ import printable
from envqa.cli.question_lines import standard_input_lines
from envqa.records import InputError
from envqa.records.answer_json import shown_rows
from envqa.records.answers import Answer, Question, Status

_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")  # how a spreadsheet tells one


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="?", metavar="JSON", help="`-` reads one a line")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print each answer, with its rows, as one JSON object")
    output.add_argument("--csv", action="store_true", help="print the rows as a table, and the sentence to stderr")
    output.add_argument("--schema", action="store_true", help="print the JSON Schema of a query")
    asking.add_arguments(parser, "log, perceived and vlm")


def run(arguments: argparse.Namespace) -> int:
    from envqa.query.codec import read_query, schema

    if arguments.schema:
        print(json.dumps(schema(), indent=2))
        return 0
    if arguments.query is None:
        raise InputError("give a query as JSON, or - to read one a line; --schema describes them")
    if arguments.query != "-":
        read_query(arguments.query)  # before a bag is read for nothing
    question, show = Question("", answerer=arguments.answerer), _print_table if arguments.csv else None
    lines = standard_input_lines() if arguments.query == "-" else [arguments.query]
    return asking.answer_lines(lines, lambda line: (question, read_query(line)), arguments, show, with_rows=True)


def _print_table(answer: Answer) -> None:
    print(printable(answer.sentence), file=sys.stderr)
    if answer.status is Status.ANSWERED:
        table = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        table.writerow(name for name, _ in answer.columns)
        table.writerows(map(_as_text, row) for row in shown_rows(answer))


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA) else cell
