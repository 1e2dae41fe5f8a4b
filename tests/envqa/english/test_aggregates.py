"""Questions about many records at once. Every answer can be worked out from `worlds.hospital`."""

import pytest

from envqa.records import Pose
from tests.envqa.english.worlds import Robot, cases, episode, stamp


@pytest.mark.parametrize(("question", "expected"), cases("""
    how many deliveries did you make per day? => 2026-03-28: 1, 2026-03-30: 1
    deliveries per day this week => 2026-03-30: 1
    how many steps failed per task? => morning round: 1, clear the kitchen: 2
    failures by action => inspect: 1, open_door: 2
    how many times did you inspect each valve? => valve_3: 2, valve_4: 1
    how many deliveries to each ward? => ward_3: 1, ward_5: 1
    how many failures per place? => pump_room: 1, kitchen: 2
    how often have you been to each location yesterday? => kitchen: 2, ward_3: 1
    how many steps by outcome? => succeeded: 24, failed: 3, cancelled: 1, running: 1
    how many steps per week? => 2026-03-23: 9, 2026-03-30: 15
    how long did you work per day this week? => 2026-03-30: 320, 2026-03-31: 282
    how long did you spend on each task yesterday? => clear the kitchen: 230, serve water: 98
    mean inspection time by object => valve_3: 50, valve_4: 50
    how far did you travel per day? => 2026-03-31: 15
    what did you deliver each day? => 2026-03-28: towels, 2026-03-30: tray
    how many deliveries do you make per day on average? => 0.4
    how many tasks do you do a day, on average? => 1.4
    how many deliveries on average? => not_understood
    did you deliver something every day? => not_understood
"""))  # fmt: skip
def test_per_day_task_place_or_action(hospital, question, expected):
    assert hospital.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    what is your success rate? => 85.7
    what is your success rate for opening the door? => 33.3
    what is your failure rate per day this week? => 2026-03-30: 15.4, 2026-03-31: 0
    what share of your inspections failed? => 25
    of your inspections, what percentage succeeded? => 75
    what percentage of tasks succeeded? => 66.7
    what fraction of your deliveries went to ward 3? => 50
    what percentage of your steps were deliveries? => 8.3
    what share of your time did you spend navigating? => 36.5
    what percentage of the time do you fail to open the door? => 66.7
    what is your success rate for mopping? => unknown
"""))  # fmt: skip
def test_shares_and_success_rates(hospital, question, expected):
    assert hospital.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    which day did you do the most steps? => 2026-03-30
    what was your quietest day? => 2026-03-29
    which day had the most failures? => 2026-03-30
    on which day did you work the longest? => 2026-03-30
    which day of the week do you work most? => monday
    which task failed most often? => morning round
    which task had the most failures? => clear the kitchen
    which action fails most often? => open_door
    which action took the most time in total? => navigate_to
    which action has the lowest success rate? => water_plants
    which valve did you inspect least? => valve_5
    which ward did you deliver to most? => ward_3, ward_5
    where do you fail most? => kitchen
    on Mondays, where do you go most often? => kitchen
    what were your two longest steps? => loaddishwasher, loaddishwasher
"""))  # fmt: skip
def test_the_most_and_the_least(hospital, question, expected):
    assert hospital.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    did you do more steps today than yesterday? => no
    did you do fewer steps today than the day before? => yes
    were there more failures this week than last? => yes
    did you work longer today than yesterday? => no
    did loading the dishwasher take longer today than yesterday? => yes
    compared with Sunday, did you fail more often yesterday? => yes
    how many more steps did you do yesterday than today? => 7
    how many fewer steps did you do today than yesterday? => 7
    how much longer did you work yesterday than today? => 38
    did you do more tasks on Monday or on Sunday? => 2026-03-30
    how many deliveries did you make today versus yesterday? => 2026-03-31: 0, 2026-03-30: 1
    compare today with yesterday => 2026-03-31: 4, 2026-03-30: 11
    did you inspect more often than you delivered? => yes
    did you do more on Mondays than on Tuesdays? => yes
    did you drive further today than yesterday? => unknown
    compare deliveries this month with last month => 2026-03: 2, 2026-02: 0
    did you fail more often than you succeeded? => no
    did you succeed more often than you failed? => yes
"""))  # fmt: skip
def test_one_period_against_another(hospital, question, expected):
    assert hospital.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    how long did each delivery take? => deliver towels ward_3: 100, deliver tray ward_5: 40
    list the durations of the inspections => inspect valve_3: 30, inspect valve_4: 50, inspect valve_3: 70
    how long did the deliveries take, respectively? => deliver towels ward_3: 100, deliver tray ward_5: 40
    how long did you need for each inspection? => inspect valve_3: 30, inspect valve_4: 50, inspect valve_3: 70
    how long did each task take yesterday? => clear the kitchen: 230, serve water: 98
    how long does each delivery take? => 70
"""))  # fmt: skip
def test_each_duration(hospital, question, expected):
    assert hospital.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    did you pick up the tray but not the cup? => no
    did you inspect valve 3 but not valve 5? => yes
    did you pick up the tray but not deliver it? => no
    did you pick up the medicine but not deliver it? => yes
    what did you pick up but never deliver? => red_cup, water_bottle, medicine
    what did you pick up but not the tray? => towels, red_cup, water_bottle, medicine
    where did you go yesterday but not today? => ward_3
    which valves did you inspect on 24 March but not on Sunday? => valve_4
    which actions did you do on Saturday that you didn't do today? => deliver
    on which days did you pick up something but not deliver anything? => 2026-03-31
"""))  # fmt: skip
def test_a_but_not_b(hospital, question, expected):
    assert hospital.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    did you load the dishwasher on Mondays? => yes
    have you loaded the dishwasher on a Sunday? => no
    how many times did you go to the kitchen on Mondays and Tuesdays? => 3
    how many steps did you do at weekends? => 5
    what do you do on Saturdays? => navigate_to laundry, pick towels, deliver towels ward_3
    did you load the dishwasher every Monday? => not_understood
"""))  # fmt: skip
def test_weekdays(hospital, question, expected):
    assert hospital.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    did you get stuck? => yes
    did you get stuck at ward 5? => yes
    did you get stuck on the way to ward 5 yesterday? => yes
    did you get stuck at ward 5 today? => no
    did you get stuck at the pharmacy? => no
    did you get stuck at the helipad? => unknown
    how often did you get stuck at ward 3? => 1
    how often did you get stuck per day? => 2026-03-30: 1, 2026-03-31: 1
    why did you get stuck at ward 5? => a bed was blocking the way
    when did you first get stuck? => 2026-03-30T10:01:30+02:00
    what did you do just after you got stuck? => dock
"""))  # fmt: skip
def test_getting_stuck_combines_with_places_times_and_groups(question, expected):
    first = "30 navigate pharmacy\n60 navigate ward_5 ! failed a bed was blocking the way"
    second = "60 navigate ward_3 ! failed stuck on a cable\n9 wave ! cancelled\n9 dock"
    days = [episode("a", "", "2026-03-30T10:00+02:00", first), episode("b", "", "2026-03-31T10:00+02:00", second)]
    assert Robot([record for day in days for record in day]).says(question) == expected


def test_a_grouping_may_follow_up(hospital):
    asked = ("how many deliveries did you make?", "and per day?", "per ward?")
    answers = [hospital.says(question, conversation="groups") for question in asked]
    assert answers == ["2", "2026-03-28: 1, 2026-03-30: 1", "ward_3: 1, ward_5: 1"]


@pytest.mark.parametrize(("question", "expected"), cases("""
    did the last task yesterday succeed? => yes
    did the second morning round succeed? => no
    did the first inspection fail? => no
    did the last inspection succeed? => no
"""))  # fmt: skip
def test_an_outcome_is_asked_of_that_very_attempt(hospital, question, expected):
    assert hospital.says(question) == expected


def test_a_task_that_is_under_way_has_come_so_far():
    poses = [Pose(stamp=stamp(f"2026-03-31T15:5{n}+02:00"), x=3 * n, y=4 * n, episode="a") for n in range(3)]
    robot = Robot([*episode("a", "fetch", "2026-03-31T15:50+02:00", "0 navigate ward_5 ! running"), *poses])
    assert robot.says("how far did you drive when you last tried to go to ward 5?") == "10"
    assert robot.says("how far did you drive in this task?") == "10"
