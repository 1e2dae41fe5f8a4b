"""An answer's query stands by itself: it needs neither the question nor the time at which that was asked."""

import json
import re
from pathlib import Path

import pytest

from envqa.answering.router import Router
from envqa.query.codec import read_query
from envqa.records.answers import Question
from tests.envqa.english import worlds
from tests.wording.history_files import read_history, read_rows

TESTS = Path(__file__).parents[2]
LATER = (0, 11 * 3600 * worlds.SECOND, 400 * 86400 * worlds.SECOND)


def differences(robot, requests):
    router, found, answered = Router(), [], 0
    for text, request in requests:
        asked = robot.ask(text, **request)
        answered += asked.status == "answered"
        for delay in LATER if asked.query else ():
            question = Question("", now=request["now"] + delay, answerer="log")
            run = router.ask(question, robot.memory, read_query(json.dumps(asked.query)))
            if (run.status, run.answer, run.rows) != (asked.status, asked.answer, asked.rows):
                found.append((text, asked.answer, run.answer or run.sentence))
    assert answered > len(requests) / 3
    return found


@pytest.mark.parametrize(("world", "episode"), [("hospital", ""), ("hospital", "e4"), ("kitchen", "")])
def test_the_query_of_each_tabled_question_gives_its_answer(world, episode):
    tables = "".join(
        path.read_text() for name in ("engine", "english") for path in TESTS.glob(f"envqa/{name}/test_*.py")
    )
    questions = sorted(set(re.findall(r"^ +(\w[^\n\"]*\?) =>", tables, re.MULTILINE)))
    request = {"now": worlds.stamp(worlds.NOW), "episode": episode}
    assert len(questions) > 300
    questions = questions[:: 1 if (world, episode) == ("hospital", "") else 3]
    assert differences(worlds.Robot(getattr(worlds, world)()), [(text, request) for text in questions]) == []


@pytest.mark.parametrize("history", ["home", "hospital", "plant"])
def test_the_query_of_each_freely_worded_question_gives_its_answer(history):
    rows = [row for row in read_rows(TESTS / "wording/development.jsonl") if row["history"] == history]
    requests = [(row["question"], {"now": worlds.stamp(row["now"])}) for row in rows]
    assert differences(worlds.Robot(read_history(history)), requests) == []
