"""Questions that join two ideas, where leaving either out would still give a likely answer."""

import pytest

from envqa.records import Sighting
from tests.envqa.english.worlds import Robot, cases, episode, stamp


@pytest.fixture
def wards():
    """It is Tuesday the 31st."""
    days = [
        ("a", "linen round", "2026-03-23T08:00+01:00", """
        60 navigate laundry
        20 pick_up towels
        180 navigate ward_5 ! failed stuck behind a bed
        120 navigate ward_5
        40 deliver towels ward_5
        """),
        ("b", "meal round", "2026-03-24T09:00+01:00", """
        30 pick_up tray
        100 navigate ward_3
        50 deliver tray ward_3 ! failed nobody was there
        30 dock charger
        """),
        ("c", "valve check", "2026-03-26T10:00+01:00", """
        20 inspect valve_1
        30 inspect valve_2
        20 inspect valve_1
        40 inspect valve_3 ! failed too dark
        """),
        ("d", "pharmacy run", "2026-03-30T08:00+02:00", """
        10 pick_up insulin
        240 navigate ward_7 ! failed got stuck in the lift
        60 navigate ward_7
        20 deliver insulin ward_7
        """),
        ("e", "linen round", "2026-03-31T08:00+02:00", """
        20 pick_up sheets
        120 navigate ward_5 ! failed stuck on a cable
        60 navigate ward_3
        10 deliver sheets ward_3
        10 deliver towels ward_3
        """),
    ]  # fmt: skip
    return Robot([record for day in days for record in episode(*day)])


@pytest.mark.parametrize(("questions", "expected"), cases("""
    did you deliver the insulin? > did it fail? > was it cancelled? > did it work? => yes > no > no > yes
    did you try to deliver the tray? > did it work? > did it fail? => yes > no > yes
    did you do the meal round? > which task failed? > was it successful? => yes > valve check > no
    did you get stuck at ward 7? > what did you do next? => yes > navigate ward_7
    how many deliveries on Tuesdays? > and yesterday? > and on Mondays? => 2 > 1 > 2
    did you deliver towels to ward 3? > what about ward 7? => yes > no
    how many deliveries last week? > what about docking? => 1 > 1
    what did you pick up but not deliver? > why? => tray > not_understood
    which day had the most deliveries? > what did you deliver then? => 2026-03-31 > not_understood
"""))  # fmt: skip
def test_a_follow_up(wards, questions, expected):
    assert " > ".join(wards.says(question, conversation="c") for question in questions.split(" > ")) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    what did you do after you got stuck at the laundry? => unknown
    did you deliver the insulin after you got stuck at ward 7? => yes
    what did you do just after you failed at ward 7? => navigate ward_7
    what were you doing when you got stuck at ward 7? => navigate ward_7
    did you get stuck behind a bed? => yes
    which ward did you get stuck at most? => ward_5
    how many failures per ward? => ward_5: 2, ward_3: 1, ward_7: 1
    which ward got the fewest deliveries? => ward_5, ward_7
    which ward received the most deliveries? => ward_3
    how many deliveries mattered? => not_understood
    which ward had the fewest failures? => ward_3, ward_7
    what is your success rate per ward? => ward_5: 50, ward_3: 83.3, ward_7: 66.7
    how long did you spend in each ward? => not_understood
    did you deliver towels to ward 3 but not ward 5? => no
    did you deliver more to ward 3 than to ward 5? => yes
    how many more deliveries went to ward 3 than to ward 5? => 1
    are you docked? => no
    how long were you docked? => 511240
"""))  # fmt: skip
def test_a_place(wards, question, expected):
    assert wards.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    which task has the lowest success rate? => valve check
    what is your success rate in the last task? => 80
    what percentage of failures were navigation? => 60
    what share of deliveries went to each ward? => not_understood
    what percentage of trips got stuck? => not_understood
    what percentage of the time were you stuck? => not_understood
    what percentage of tasks had a failure? => not_understood
    what percentage of your deliveries were today? => not_understood
"""))  # fmt: skip
def test_a_share(wards, question, expected):
    assert wards.says(question) == expected


def test_a_collision_is_no_success():
    script = "9 collide wall\n9 navigate lab ! failed\n9 navigate lab"
    assert Robot(episode("a", "", "2026-03-30T10:00+02:00", script)).says("what is your success rate?") == "50"


@pytest.mark.parametrize(("question", "expected"), cases("""
    did you deliver on Mondays in the morning? => not_understood
    did you deliver on Mondays between 7 and 9? => not_understood
    did you deliver anything on Monday mornings? => not_understood
    how many deliveries per day in the morning? => not_understood
    what was the first thing you did each day? => not_understood
    how many Tuesdays did you deliver on? => 1
    which valve took longest to inspect? => valve_2
    which valve did you spend the most time inspecting? => valve_1
    how many steps per task on average? => 3.4
    which valves did you try to inspect but not inspect? => valve_3
"""))  # fmt: skip
def test_a_time_or_a_group(wards, question, expected):
    assert wards.says(question) == expected


def test_a_liquid_is_no_object_and_a_cart_would_have_been_seen():
    pot = Sighting(id="1", stamp=stamp("2026-03-31T10:00+02:00"), type="pot", states=("wine",), episode="a")
    robot = Robot([*episode("a", "", "2026-03-31T10:00+02:00", "9 GotoLocation sink"), pot])
    asked = ("what is in the pot?", "what object is in the pot?", "was there a cart?")
    assert [robot.says(question) for question in asked] == ["wine", "nothing", "no"]


@pytest.fixture
def home():
    return Robot([
        *episode("a", "fetch milk", "2026-03-29T19:00+02:00", """
        20 goto kitchen
        10 open fridge
        12 pick milk
        5 close fridge
        8 put milk table
        30 goto bathroom ! failed robot stuck
        """),
        *episode("b", "tidy up", "2026-03-30T08:00+02:00", """
        25 goto kitchen
        7 pick box_1
        9 put box_1 shelf
        6 pick box_2
        30 goto bedroom
        9 put box_2 shelf
        """),
        *episode("c", "fetch milk", "2026-03-31T09:00+02:00", """
        9 open fridge
        14 pick milk
        """),
    ])  # fmt: skip


@pytest.mark.parametrize(("questions", "expected"), cases("""
    did you open the fridge but not close it? => yes
    what did you open but not close? => fridge
    what did you pick up but not put down? => milk
    which boxes did you pick but not place? => nothing
    which tasks involved picking but not opening? => not_understood
    on which day did you pick up the most things? => 2026-03-30
    which day did you pick the fewest boxes? => 2026-03-29, 2026-03-31
    how many things do you pick up a day on average? => 1.33
    which action fails least? => open, pick, close, put
    in which room did you put the most things? => kitchen
    which room did you visit most? => kitchen
    how many times did you open something per room? => kitchen: 1
    which day was busiest? => 2026-03-30
    which task has the best success rate? => tidy up
    what share of your failures were in the kitchen? => not_understood
    what share of your time did you spend in the kitchen? => not_understood
    how long did each step of the last task take? => open fridge: 9, pick milk: 14
    did you do more on Sunday morning than in the evening? => not_understood
    did you get stuck? > what task were you doing then? => yes > fetch milk
    did you get stuck? > when did it end? => yes > 2026-03-29T19:01:25+02:00
    where did you go most? > which task was it part of? => kitchen > tidy up
    where did you go most? > how many times? => kitchen > not_understood
    did you open more today than yesterday? > what about picking? => yes > no
    how long did each task take today? > which was longest? => fetch milk: 23 > fetch milk
"""))  # fmt: skip
def test_at_home(home, questions, expected):
    assert " > ".join(home.says(question, conversation="c") for question in questions.split(" > ")) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    which room did you vacuum most? => hallway
    how many times did you vacuum per room? => kitchen: 1, hallway: 2
    which rooms did you vacuum? => kitchen, hallway
    how many rooms did you vacuum? => 2
    which room did you wipe? => kitchen
"""))  # fmt: skip
def test_a_room_is_the_one_that_a_step_names_or_else_where_the_robot_was(question, expected):
    script = "9 goto kitchen\n9 wipe counter\n9 vacuum kitchen\n9 vacuum hallway\n9 vacuum hallway"
    assert Robot(episode("a", "", "2026-03-30T10:00+02:00", script)).says(question) == expected
