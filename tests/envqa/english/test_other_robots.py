"""A courier, a drone and a fork lift, whose verbs are not a kitchen's."""

import pytest

from envqa.records import Episode
from envqa.records.answers import Status
from tests.envqa.english.worlds import Robot, cases, episode


@pytest.fixture(scope="module")
def courier():
    return Robot([
        *episode("a", "bring towels", "2026-03-30T08:00:00+02:00", """
        60 undock charger
        120 navigate laundry
        30 pick_up towels ! failed the gripper slipped
        30 pick_up towels
        600 navigate ward_3
        60 deliver towels ward_3
        """),
        *episode("b", "recharge", "2026-03-30T22:00:00+02:00", """
        60 navigate charger ! failed a bed was in the way
        3480 navigate charger
        60 dock charger
        """),
        *episode("c", "bring lunch to ward 5", "2026-03-31T08:00:00+02:00", """
        60 undock charger
        60 navigate kitchen ! cancelled nobody is hungry
        """),
        *episode("d", "order 17", "2026-03-31T14:00:00+02:00", """
        3540 navigate charger
        60 dock charger
        """),
    ])  # fmt: skip


@pytest.fixture(scope="module")
def drone():
    return Robot(episode("a", "drop supplies", "2026-03-31T10:00:00+02:00", """
        5 arm
        10 takeoff
        20 take_photo field
        30 drop_payload medkit roof
        40 return_to_base
        50 land pad_a
        5 disarm
    """))  # fmt: skip


@pytest.fixture(scope="module")
def forklift():
    return Robot(episode("a", "make coffee", "2026-03-31T10:00:00+02:00", """
        10 drive_to pallet_4
        10 lift_pallet pallet_4
        10 lower_pallet pallet_4 bay_2
        10 wait_for operator
        10 LoadDishwasher plate
    """))  # fmt: skip


@pytest.mark.parametrize(("question", "expected"), cases("""
    is the robot charging => unknown
    did you charge yesterday => yes
    is the robot docked => yes
    were you docked at 9 am => no
    were you docked last night => yes
    how long have you been docked => 3600
    how long were you docked yesterday => 3600
    how long were you docked today => 32460
    were you moving at 8:10 yesterday => yes
    were you moving at 9:10 yesterday => no
    was the robot in the laundry yesterday => yes
    where were you yesterday => laundry, ward_3, charger
    when did you arrive at ward 3 => 2026-03-30T08:14:00+02:00
    when did you leave ward 3 => 2026-03-30T22:01:00+02:00
    did you go from the laundry to ward 3 => yes
    did you go from the laundry to the charger => no
    how many tasks did you do today => 2
    how many tasks did you complete today => 1
    how many tasks succeeded => 3
    which tasks did not finish => bring lunch to ward 5
    which tasks were cancelled => bring lunch to ward 5
    did every task succeed => no
    did every task succeed yesterday => yes
    did all deliveries succeed => yes
    did you try to bring lunch => yes
    did you give up => yes
    did you drop anything => unknown
    did you drop the towels in ward 3 => yes
    what happened in order 17 => navigate charger, dock charger
    what did you do at the beginning of the last task => navigate charger
    what did you do at the end of yesterday => dock charger
    on how many days did you undock => 2
    didn't you deliver the towels => yes
    haven't you been to the kitchen => no
    are you done => yes
"""))  # fmt: skip
def test_a_courier(courier, question, expected):
    assert courier.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    when did you take off => 2026-03-31T10:00:05+02:00
    how many takeoffs => 1
    how many landings => 1
    did the drone land => yes
    is the drone armed => no
    where did you land => pad_a
    how long were you in the air => 140
    where is the medkit => roof
    did you return to base => yes
"""))  # fmt: skip
def test_a_drone(drone, question, expected):
    assert drone.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    where is pallet 4 => bay_2
    where did you leave pallet 4 => bay_2
    did you wait for the operator => yes
    what is in the dishwasher => unknown
    how many coffees did you make => 1
"""))  # fmt: skip
def test_a_forklift(forklift, question, expected):
    assert forklift.says(question) == expected


@pytest.mark.parametrize("question", [
    "how often did the gripper slip",
    "did you deliver 3 towels",
    "did you try again",
    "who brought the towels",
    "where did you come from",
    "how long did you hold the towels",
    "did you dock after every task",
    "did you ever dock in the morning",
    "how often did you dock every Monday",
    "did you dock at the start of March",
    "didn't you not dock",
])  # fmt: skip
def test_no_word_is_dropped_to_find_a_reading(courier, question):
    assert courier.says(question) in ("not_understood", "unknown")


@pytest.mark.parametrize("question", [
    "what was today like",
    "what did today look like",
    "give me the gist of today",
    "brief me on today",
    "daily report",
    "sum up the day",
    "how busy were you today",
    "anything interesting happen today?",
    "what were the main things you did today",
])  # fmt: skip
def test_ways_to_ask_for_a_summary(courier, question):
    answer = courier.ask(question)
    assert answer.sentence.startswith("I did 3 steps in 2 tasks today between 08:00 and 15:00. The tasks were")
    assert answer.sentence.endswith("Nothing failed. 1 was cancelled.")


@pytest.mark.parametrize(("first", "then", "expected"), [
    ("when did you first dock", "and undock?", "2026-03-30T08:00:00+02:00"),
    ("how often did you fail to navigate", "and deliver?", "0"),
    ("what did you deliver", "to ward 3?", "towels"),
])  # fmt: skip
def test_a_follow_up_keeps_what_it_does_not_change(courier, first, then, expected):
    courier.ask(first, conversation=first)
    assert courier.says(then, conversation=first) == expected


@pytest.mark.parametrize(("question", "sentence"), cases("""
    did you undock => Yes. I undocked from the charger at 08:00.
    are you delivering towels => No, I am not delivering the towels.
    how many deliveries failed => No attempt to deliver anything failed.
    did you deliver towels in the morning => No, I did not deliver the towels in the morning today.
    did you dock last Tuesday => No, I did not dock last Tuesday.
    were you in the laundry today => No, I was not in the laundry today.
"""))  # fmt: skip
def test_sentences_are_english(courier, question, sentence):
    assert courier.ask(question).sentence == sentence


def test_each_failure_has_a_sentence_and_a_time(courier):
    assert courier.ask("what failed").sentence == (
        "2 attempts did not succeed. "
        "Yesterday at 08:03 I tried to pick up the towels and failed (the gripper slipped). "
        "Yesterday at 22:00 I tried to navigate to the charger and failed (a bed was in the way)."
    )


def test_a_flight_is_narrated_in_its_own_verbs(drone):
    assert drone.ask("what did you do").sentence == (
        "I armed, took off, took the photo of the field, dropped the medkit on the roof, returned to base, "
        "landed on pad A and disarmed."
    )


@pytest.mark.parametrize("question", ["is there a spill near the charger", "was there paint by the laundry"])
def test_a_thing_that_is_named_like_a_deed_is_not_denied(courier, question):
    assert courier.ask(question).status in (Status.UNKNOWN, Status.NOT_UNDERSTOOD)


def test_a_task_that_has_only_just_begun_is_not_completed():
    robot = Robot([Episode(id="a", task="recharge", start=10**18)])
    assert robot.ask("how many tasks have you completed").answer == "0"
    assert robot.ask("did you finish the last task").sentence.startswith('No. I am doing the task "recharge"')


def test_a_description_finds_a_name_that_has_more_words():
    robot = Robot(episode("a", "tidy", "2026-03-31T10:00:00+02:00", """
        5 pick_up small_red_nordic_mug
        5 pick_up tall_blue_nordic_mug
        5 pick_up mug_7
    """))  # fmt: skip
    assert robot.ask("How many times did you pick up a red mug?").answer == "1"
    assert "small red nordic mug" in robot.ask("Did you pick up a red mug?").sentence
