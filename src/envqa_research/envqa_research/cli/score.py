"""`envqa score`"""

import argparse
import json

from envqa.cli import options
from envqa_research.cli import suite_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", type=options.path, metavar="GOLD", help="the questions, with their true answers")
    parser.add_argument("predictions", type=options.path, metavar="PREDICTIONS", help="question_id and answer")
    suite_options.add_suite(parser)
    suite_options.add_scoring(parser)


def run(arguments: argparse.Namespace) -> int:
    from envqa_research.evaluation.scorecard import scorecard
    from envqa_research.evaluation.table import format_table, step_notes
    from envqa_research.suites.baseline import QuestionOnlyBaseline
    from envqa_research.suites.files import read_predictions, read_questions
    from envqa_research.suites.suite import SUITES

    suite = SUITES[arguments.suite]
    questions, predictions = read_questions(arguments.gold, suite), read_predictions(arguments.predictions)
    baseline = QuestionOnlyBaseline.load(suite, arguments.baseline) if arguments.baseline else None
    card = scorecard(suite, [(question, predictions.get(question.id, "")) for question in questions], baseline)
    ids = {question.id for question in questions}
    missing, unmatched = len(ids - predictions.keys()), len(predictions.keys() - ids)
    if arguments.json:
        print(json.dumps(card | {"missing_predictions": missing, "unmatched_predictions": unmatched}))
        return 0
    print(format_table(card), *step_notes(card), sep="\n")
    if missing:
        print(f"{missing} of {len(ids)} questions have no prediction, and are scored as if it were empty.")
    if unmatched:
        print(f"{unmatched} of {len(predictions)} predictions are for no question in {arguments.gold}.")
    return 0
