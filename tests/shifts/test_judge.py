"""The judge of the questions about shifts, on made-up answers."""

from datetime import datetime, timezone

import pytest

from envqa import Answer, Status
from tests.shifts.judge import FILES, Number, Time, Unknown, Verdict, Words, YesNo, cases, judge

NOON = Time(datetime(2026, 3, 2, 12, tzinfo=timezone.utc), 3)
PLACE = Words([["bay 3", "yard"]], without=["office"])


def said(short, sentence=""):
    return Answer(status=Status.ANSWERED, answer=short, sentence=sentence)


@pytest.mark.parametrize(
    ("expect", "answer"),
    [
        (YesNo(True), said("yes")),
        (YesNo(False), said("no")),
        (Number(1.1, 0.05), said("1.15")),
        (Number(-4, 0), said("-4")),
        (Number(32, 1, either_sign=True), said("-31.5")),
        (NOON, said("2026-03-02T12:00:02.5Z")),
        (NOON, said("2026-03-02T13:00:00+01:00")),
        (NOON, said("2026-03-02T11:59:57")),
        (PLACE, said("bay_3")),
        (PLACE, said("", "I was in Bay3, and not in the office.")),
        (Words([["collid"], ["e stop"]]), said("2", "I collided, and the E-stop was pressed.")),
        (Words([["21"]]), said("21.0, 10.0")),
    ],
)
def test_an_answer_that_fits_is_right(expect, answer):
    assert judge(expect, answer) is Verdict.RIGHT


@pytest.mark.parametrize(
    ("expect", "answer"),
    [
        (YesNo(True), said("no", "Yes.")),
        (YesNo(False), said("nothing")),
        (Number(1.1, 0.05), said("1.2", "It was 1.1 m/s.")),
        (Number(20, 1), said("0.2")),
        (Number(20, 1), said("20, 35")),
        (Number(20, 1), said("nan")),
        (Number(32, 1), said("-32")),
        (NOON, said("2026-03-02T12:00:04Z")),
        (NOON, said("2026-03-03T12:00:00Z")),
        (NOON, said("noon")),
        (PLACE, said("bay 31")),
        (PLACE, said("vineyard")),
        (PLACE, said("yard, office")),
        (PLACE, said("nothing", "Nothing happened in the yard.")),
        (Words([["collid"], ["e stop"]]), said("collide")),
        (Words([["21"]]), said("hall", "At 14:05:21.")),
        (Words([["bay"]]), said("bayonet")),
        (Unknown(), said("no")),
    ],
)
def test_an_answer_that_does_not_fit_is_wrong(expect, answer):
    assert judge(expect, answer) is Verdict.WRONG


@pytest.mark.parametrize("status", [Status.UNKNOWN, Status.NOT_UNDERSTOOD])
def test_declining_is_right_only_where_nothing_could_tell(status):
    answer = Answer(status=status, sentence="I cannot tell whether I was in the yard.")
    assert judge(Unknown(), answer) is Verdict.RIGHT
    assert judge(PLACE, answer) is Verdict.REFUSED


@pytest.mark.parametrize("expect", [Unknown(), PLACE])
def test_an_error_is_wrong(expect):
    assert judge(expect, Answer(status=Status.ERROR, sentence="No yard.")) is Verdict.WRONG


@pytest.mark.parametrize("shift", FILES)
def test_the_questions_load_and_none_repeats(shift):
    repeats = len(cases(shift)) - len({case.question.lower() for case in cases(shift)})
    assert repeats == 0
