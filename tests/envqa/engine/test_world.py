import pytest

from envqa.records.answers import ROLES
from tests.envqa.english.worlds import cases


@pytest.mark.parametrize(("question", "expected"), cases("""
    where are the towels? => ward_3
    where is the red cup? => tray
    is the red cup in ward 5? => yes
    is the red cup in ward 3? => no
    where is the medicine? => hand
    who has the water bottle? => alice
    where was the tray before you delivered it? => hand
    where is valve 3? => unknown
    what is in ward 5? => red_cup, tray
    what is on the tray? => red_cup
    what was in ward 5 on Sunday? => nothing
    what are you holding? => medicine
    what were you carrying when you went to ward 3? => water_bottle
    are you holding the towels? => no
    is your hand empty? => no
    is there anything on the tray? => yes
    is the door open? => yes
    was the door open on Sunday? => no
    where are you? => pharmacy
    where were you yesterday at 2:02 pm? => kitchen
    where did you last see the towels? => ward_3
    was there a tray? => yes
    was there a kettle? => unknown
    what did you see? => unknown
    what colour is the tray? => unknown
"""))  # fmt: skip
def test_common_verbs_carry_their_effects(hospital, question, expected):
    assert hospital.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    was there a sofa? => yes
    was there a kettle? => no
    was there a knife? => no
    was there a kettle or a butter knife? => butterknife
    did you see a giraffe? => unknown
    did you see a red mug? => yes
    did you see a blue mug? => no
    did you see a blue sofa? => unknown
    did you see the apple on the counter? => yes
    what colour was the sofa? => unknown
    when did you first see the cd? => 2026-03-31T14:03:10+02:00
    where did you see the mug? => coffeemachine
    where did you find the mug? => coffeemachine
    where did you take the mug from? => coffeemachine
    did you take the mug from the coffee machine? => yes
    did you take the mug from the sofa? => no
    where is the egg? => unknown
    where is the knife? => sinkbasin
    what is in the sink? => butterknife
    what is in the mug? => water
    is the mug cold? => yes
    what is open? => drawer
    how long was the fridge open? => 10
    is the fridge open? => no
    did you leave the drawer open? => yes
    is the laptop still on? => yes
    was the laptop on today? => yes
    did you turn the laptop on today? => yes
    did you turn the laptop on yesterday? => no
    is the tomato sliced? => yes
    what state is the mug in? => clean, water, cold
    how many tomatoes are there? => 2
    how many tomatoes are on the counter? => 2
"""))  # fmt: skip
def test_sightings_and_steps_together(kitchen, question, expected):
    assert kitchen.says(question) == expected


def test_a_thing_of_another_colour_is_not_denied_altogether(kitchen):
    assert kitchen.ask("did you see a blue mug?").sentence == "No, I did not see or handle a blue mug."


def test_on_before_a_day_may_still_belong_to_the_day(hospital):
    assert hospital.says("what did you do on yesterday?") == hospital.says("what did you do yesterday?") != "nothing"


@pytest.mark.parametrize(("question", "expected"), cases("""
    What color is the mug? => state=red
    What material is the mug? => state=ceramic
    Where is the cd, at the beginning of the video? => subjects=drawer; prep=in
    Where is the apple, before moving apple to plate? => subjects=counter top; prep=on
    Where is the apple, at the end of the video? => subjects=plate; prep=on
    Is the apple in the microwave, after moving plate to microwave? => yes/no=yes
    Is the apple in the microwave, before moving plate to microwave? => yes/no=no
    What object is in the garbage can, at the end of the video? => state=nothing
    What object is in the sink, at the end of the video? => subjects=butter knife
    What liquid is in the mug, before filling mug with water? => state=nothing
    Is the mug empty or full, after filling mug with water? => state=full
    Is the cloth clean or dirty, at the beginning of the video? => state=clean
    Is the cloth clean or dirty, after making cloth dirty? => state=dirty
    Is the laptop on or off, at the end of the video? => prep=on
    Is the laptop on or off, before turning on laptop? => state=off
    Is the apple sliced or complete, at the end of the video? => state=complete
    Is the window broken or complete, at the end of the video? => state=broken
    What happened, after making cloth dirty and before throwing pot to break window? =>
        action=putting; subjects=egg; prep=near; objects=garbage can
    What happened, before making cloth dirty? => action=filling; subjects=mug; prep=with; state=water
    What happened, after filling mug with water? => action=making; subjects=cloth; state=dirty
    What happened, before turning on laptop? => action=throwing; subjects=pot; prep=to break; objects=window
    What place is the plate moved to, before making cloth dirty? => subjects=microwave; prep=in
    What object is moved to the plate, in the video? => subjects=apple
    Which thing happened later, opening drawer or filling mug with water? => order=former
    Which thing happened first, turning on laptop or putting egg near garbage can? => order=latter
    How many objects were moved to microwave, after moving apple to plate? => number=1
    How many objects were moved to microwave, after making cloth dirty? => number=0
    How many times did opening drawer happen, in the video? => number=1
    How many objects are in the microwave, at the end of the video? => number=2
    How many complete tomatoes are there, at the beginning of the video? => number=2
    How many complete tomatoes are there, after slicing tomato? => number=1
"""))  # fmt: skip
def test_env_qa_questions_get_their_roles(kitchen, question, expected):
    roles = kitchen.ask(question, episode="k").roles
    assert "; ".join(f"{role}={value}" for role, value in zip(ROLES, roles, strict=True) if value) == expected
