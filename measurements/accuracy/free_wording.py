"""How many freely worded, model-labelled questions the log answerer gets right. See tests/wording/README.md."""

import argparse
import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from envqa.answering.base import TimelineAnswerer
from envqa.answering.log import LogAnswerer
from envqa.records.answers import Answer, Question, Status
from envqa.records.stamps import from_iso
from envqa.store.store import Store
from tests.wording.history_files import HISTORIES, read_history, read_rows
from tests.wording.judge import Verdict, judge

Row = dict[str, Any]


def ask(answerer: TimelineAnswerer, row: Row, memory: Store) -> Answer:
    question = Question(row["question"], now=from_iso(row["now"]), conversation=row.get("conversation", ""))
    try:
        return answerer.answer(question, memory)
    except Exception as error:  # a crash is a wrong answer, and the other questions still count
        return Answer(status=Status.ERROR, sentence=repr(error))


def ask_all(answerer: TimelineAnswerer, rows: list[Row]) -> Iterator[tuple[Row, Answer]]:
    for history in sorted({row["history"] for row in rows}):
        with Store() as memory:
            memory.write(read_history(history))
            yield from ((row, ask(answerer, row, memory)) for row in rows if row["history"] == history)


def print_miss(verdict: Verdict, row: Row, answer: Answer) -> None:
    print(f"{verdict} [{row['history']}, {row['family']}] {row['question']}")
    print(f"  expected  {row['accept'] or row['status']}")
    print(f"  got       {answer.status} {answer.answer!r}: {answer.sentence}")
    print(f"  read as   {answer.understood_as}")


def print_shares(families: dict[str, Counter[Verdict]]) -> None:
    print(f"{'family':<12}{'n':>5}" + "".join(f"{verdict:>11}" for verdict in Verdict))
    for family, counts in [*sorted(families.items()), ("all", sum(families.values(), Counter()))]:
        shares = "".join(f"{counts[verdict] / counts.total():>11.1%}" for verdict in Verdict)
        print(f"{family:<12}{counts.total():>5}{shares}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", metavar="SET", help="development, held_out, or the path of such a file")
    parser.add_argument("--show", action="store_true", help="print every question that was not answered rightly")
    arguments = parser.parse_args()
    named = HISTORIES.parent / f"{arguments.set}.jsonl"
    path = named if named.is_file() else Path(arguments.set)
    if not path.is_file():
        parser.error(f"{arguments.set} is not development, held_out or a file")
    os.environ["TZ"] = "Europe/Berlin"
    time.tzset()

    families: dict[str, Counter[Verdict]] = defaultdict(Counter)
    for row, answer in ask_all(LogAnswerer(), read_rows(path)):
        verdict = judge(row, answer)
        families[row["family"]][verdict] += 1
        if arguments.show and verdict is not Verdict.RIGHT:
            print_miss(verdict, row, answer)
    print_shares(families)


if __name__ == "__main__":
    main()
