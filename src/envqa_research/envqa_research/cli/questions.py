"""`envqa questions`"""

import argparse
import sys

from envqa.cli import options
from envqa.records import InputError
from envqa_research.cli import suite_options
from envqa_research.suites.questions import GoldQuestion


def add_arguments(parser: argparse.ArgumentParser) -> None:
    suite_options.add_generation(parser)
    parser.add_argument("--out", type=options.path, required=True, metavar="FILE", help="JSON, in Env-QA's format")


def run(arguments: argparse.Namespace) -> int:
    from envqa_research.evaluation.recordings import GeneratedQuestions, distinct_bags
    from envqa_research.suites.files import read_questions, write_questions
    from envqa_research.suites.suite import SUITES

    suite = SUITES[arguments.suite]
    bags = distinct_bags(arguments.bags)
    if arguments.out.is_dir() or any(arguments.out.resolve().is_relative_to(bag.resolve()) for bag in bags):
        raise InputError(f"{arguments.out}: --out should name a file, outside the bags")
    if arguments.out.is_file() and arguments.out.stat().st_size:
        try:
            read_questions(arguments.out, suite)
        except InputError:
            raise InputError(
                f"{arguments.out}: exists and is no file of {suite.name} questions, so it is kept"
            ) from None
    source = GeneratedQuestions(suite, arguments.seed, arguments.per_type)
    questions: dict[str, GoldQuestion] = {}
    faults = []
    for bag in suite_options.progress(bags):
        try:
            questions |= {question.id: question for _, asked in source.paper_for(bag) for question in asked}
        except InputError as error:
            faults.append(str(error))
    if not questions:
        raise InputError(faults[0] if faults else f"{bags[0]}: nothing in these bags can be asked about")
    for fault in faults:
        print(f"Unreadable bag: {fault}", file=sys.stderr)
    write_questions(arguments.out, questions.values(), suite)
    episodes = len({question.episode for question in questions.values()})
    unreadable = f"; {len(faults)} of {len(bags)} bags could not be read" if faults else ""
    print(f"Wrote {len(questions)} questions on {episodes} episodes to {arguments.out}{unreadable}")
    return 0
