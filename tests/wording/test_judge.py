import re

import pytest

from envqa.records import Outcome
from envqa.records.answers import Answer, Status
from envqa.records.timeline import StepFilter
from envqa.store.store import Store
from tests.wording.history_files import HISTORIES, read_history, read_rows
from tests.wording.judge import MAX_WORDS, Verdict, judge

SUMMER = ["2026-10-25T02:30:00+02:00", "2026-10-25T02:30:20+02:00"]
WINTER = ["2026-11-01T08:00:00+01:00", "2026-11-01T08:00:05+01:00"]


def labelled(*accept):
    return {"status": "answered" if accept else "unknown", "accept": accept}


def answered(short, sentence=""):
    return Answer(status=Status.ANSWERED, answer=short, sentence=sentence)


@pytest.mark.parametrize(
    ("option", "right", "wrong"),
    [
        ({"set": ["ward_3"]}, "Ward 3", "ward_2"),
        ({"set": ["3"]}, "3", "4"),
        ({"set": ["mug", "egg"]}, "egg, mug", "mug"),
        ({"set": ["mug"]}, "mug", "mug, egg"),
        ({"sequence": ["open door", "dock"]}, "open door, dock", "dock, open door"),
        ({"numbers": [30, 50]}, "30.2, 50", "50, 30"),
        ({"table": {"ward_3": 2, "ward_5": 1}}, "ward_5: 1, ward_3: 2", "ward_3: 1, ward_5: 2"),
        ({"number": 200}, "201.5", "205"),
        ({"numbers": [30, 50]}, "30.2, 50", "50, 30"),
        ({"table": {"ward_3": 2, "ward_5": 1}}, "ward_5: 1, ward_3: 2", "ward_3: 1, ward_5: 2"),
        ({"number": 4}, "4.4", "four"),
        ({"times": [SUMMER]}, "2026-10-25T00:30:20Z", "2026-10-25T02:30:00+01:00"),
        ({"times": [SUMMER]}, SUMMER[0], "yesterday"),
        ({"times": [SUMMER, WINTER]}, f"{WINTER[0]}, {SUMMER[0]}", SUMMER[0]),
        ({"facts": [["rack"], ["jammed", "stuck"]]}, "the rack was stuck", "the door was jammed"),
    ],
)
def test_each_kind_of_label_tells_right_from_wrong(option, right, wrong):
    assert judge(labelled(option), answered(right)) is Verdict.RIGHT
    assert judge(labelled(option), answered(wrong)) is Verdict.WRONG


def test_any_accepted_answer_is_right():
    assert judge(labelled({"set": ["egg"]}, {"set": ["heatobject egg"]}), answered("heatobject egg")) is Verdict.RIGHT


def test_facts_may_stand_in_the_sentence_if_it_is_short():
    label = labelled({"facts": [["salad"]]})
    assert judge(label, answered("", "I made a salad.")) is Verdict.RIGHT
    assert judge(label, answered("", "salad " * (MAX_WORDS + 1))) is Verdict.WRONG


@pytest.mark.parametrize(
    ("status", "where_answerable", "where_unknown"),
    [
        (Status.ANSWERED, Verdict.RIGHT, Verdict.WRONG),
        (Status.UNKNOWN, Verdict.ABSTAINED, Verdict.RIGHT),
        (Status.NOT_UNDERSTOOD, Verdict.ABSTAINED, Verdict.ABSTAINED),
        (Status.ERROR, Verdict.WRONG, Verdict.WRONG),
    ],
)
def test_declining_is_right_only_where_nothing_could_tell(status, where_answerable, where_unknown):
    answer = Answer(status=status, answer="no", sentence="")
    assert judge(labelled({"set": ["no"]}), answer) is where_answerable
    assert judge(labelled(), answer) is where_unknown


@pytest.mark.parametrize("name", ["home", "hospital", "plant"])
def test_a_history_loads_whole_with_one_step_still_running(name):
    with Store() as memory:
        memory.write(read_history(name))
        assert memory.count_steps(StepFilter()) == len(read_rows(HISTORIES / f"{name}.steps.jsonl"))
        assert memory.count_steps(StepFilter(outcomes=[Outcome.RUNNING])) == 1


@pytest.mark.parametrize("pool", ["", "composed_"])
def test_the_two_sets_share_no_question(pool):
    development, held_out = (
        {re.sub(r"\W", "", row["question"].lower()) for row in read_rows(HISTORIES.parent / f"{name}.jsonl")}
        for name in (f"{pool}development", f"{pool}held_out")
    )
    shared = len(development & held_out)  # a count, so that a failure shows no held-out question
    assert shared == 0
