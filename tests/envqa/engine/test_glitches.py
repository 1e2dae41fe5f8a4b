"""Speeds that the positions contradict."""

import pytest

from envqa.answering.router import Router
from envqa.api import Memory
from envqa.records.answers import Question
from envqa.store import Store
from tests.envqa.report import shifts


def answer(text, *records):
    with Store(None) as memory:
        memory.write(shifts.run(1, *records))
        return Router().ask(Question(text, answerer="log"), memory)


@pytest.mark.parametrize(
    ("question", "expected", "is_told"),
    [
        ("What was your top speed?", "0.5", True),
        ("What was your average speed?", "0.5", True),
        ("Did you ever go faster than 0.8 m/s?", "no", True),
        ("Did you ever go faster than 20 m/s?", "no", False),
        ("What is your speed?", "0.5", False),
    ],
)
def test_the_positions_stand_in_for_a_glitch_and_the_answer_says_so(question, expected, is_told):
    given = answer(question, shifts.jolted())
    assert (given.answer, "leapt to 9 m/s" in given.sentence) == (expected, is_told)


@pytest.mark.parametrize(
    ("record", "top"),
    [
        (
            {"metres": lambda t: 2 * min(max(t - 50, 0), 0.5), "speeds": {0: 0.0, 50: 2.0, 50.5: 0.0}},
            "2",
        ),  # a real dart
        ({"speeds": {0: 0.5, 50: 3.0, 60: 0.5}}, "3"),  # too long to say which is wrong
        ({"source": "/tf"}, "9"),  # its own positions were not kept
        ({"metres": lambda _: 0.0, "speeds": {0: 7.0, 0.1: 0.0}}, "0"),  # a first reading, at rest
    ],
)
def test_only_a_brief_spike_that_its_own_positions_deny_is_a_glitch(record, top):
    assert answer("What was your top speed?", shifts.jolted(**record)).answer == top


def test_a_robot_that_gazebo_threw_did_not_go_ten_metres_a_second(data):
    """Over any half second, the raw poses of /odom move at 0.9 m/s at most."""
    with Memory() as memory:
        memory.import_files(data / "bags" / "nav2_gazebo_run3")
        top, at_impact = map(memory.ask, ("What was your top speed?", "How fast were you going when you collided?"))
    assert 0.6 < float(top.answer) <= 0.9 and "leapt to 10.45 m/s" in top.sentence
    assert float(at_impact.answer) == pytest.approx(0.5, abs=0.02) and "glitch" not in at_impact.sentence
