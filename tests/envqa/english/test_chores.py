"""Household steps, as people describe them to one another."""

import pytest

from tests.envqa.english.worlds import Robot, cases, episode


@pytest.fixture(scope="module")
def cook():
    return Robot(episode("c", "breakfast", "2026-03-31T14:00:00+02:00", """
        10 PickupObject knife
        10 SliceObject bread
        10 PutObject knife countertop
        10 PickupObject egg
        40 CoolObject egg
            5 OpenObject fridge
            5 PutObject egg fridge
            5 CloseObject fridge
            5 OpenObject fridge
            5 PickupObject egg
            5 CloseObject fridge
        10 PutObject egg diningtable
        10 PickupObject spoon
        40 CleanObject spoon
            5 PutObject spoon sinkbasin
            5 ToggleObjectOn faucet
            5 ToggleObjectOff faucet
            5 PickupObject spoon
        10 PutObject spoon bowl
        10 PickupObject bowl
        10 PutObject bowl diningtable
        10 PutObject pillow armchair
        10 PickupObject spraybottle
    """))  # fmt: skip


@pytest.mark.parametrize(("question", "expected"), cases("""
    did you take a slice of bread? => no
    did you take the knife closest to the edge of the table? => yes
    did you open the fridge and put in and out the egg? => yes
    did you open the fridge and put in and out the knife? => no
    did you put the egg in the fridge to chill and take it out? => yes
    did you put the spoon in the sink to cool and take it out? => no
    did you put the spoon in the sink, turn on the water? => yes
    did you put the spoon in the sink, fill the sink, and pick up the spoon? => yes
    did you put the egg on the top shelf in the fridge? => yes
    did you open the fridge and put the egg in the top drawer? => yes
    did you put the egg on the plate on the dining table? => no
    did you put the bowl and the spoon on the table? => yes
    did you put the bowl and the knife on the table? => no
    did you put the knife on the sink? => yes
    did you put the knife in the sink? => no
    did you put the spoon in the sink, standing up on the left? => yes
    did you put the pillow down on the couch? => no
    did you grab the cleaner? => yes
"""))  # fmt: skip
def test_a_described_step_is_told_from_a_like_one(cook, question, expected):
    assert cook.says(question) == expected


@pytest.mark.parametrize(("question", "unchecked"), cases("""
    did you put the {} on the table the microwave is on? => the microwave is on
    did you put the {} in the fridge, chill it for seven seconds, and take it out? => for 7 seconds
    did you put the {} in the fridge and remove it once it is cold? => once it is cold
    did you open the fridge, put the {} in, get it it so, and close the fridge? => get it it so
"""))  # fmt: skip
def test_what_is_not_read_is_named_as_unchecked(cook, question, unchecked):
    answer = cook.ask(question.format("egg"))
    assert answer.answer == "yes" and answer.confidence <= 0.7
    assert unchecked in answer.sentence.partition("I did not check")[2]
    assert cook.says(question.format("knife")) == "no"


@pytest.mark.parametrize("question", [
    "did you put the egg on the table without the spoon?",
    "did you pick up the egg by the sink every day?",
    "did you open the fridge, close the fridge, and put nothing but the egg in?",
])  # fmt: skip
def test_what_would_change_the_answer_is_not_set_aside(cook, question):
    assert cook.ask(question).answer != "yes"
