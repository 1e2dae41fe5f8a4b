"""An owner's questions, in their own words."""

import pytest

from envqa.answering.log import LogAnswerer
from envqa.records import Step
from envqa.records.answers import Question
from envqa.store import Store
from tests.envqa.english.worlds import cases
from tests.envqa.io.ros.robot.traffic import ERROR, EXECUTING, INFO, SUCCEEDED, T, Traffic, coffee_plan, delivery_round
from tests.envqa.store.test_forgetting import forget


@pytest.fixture(scope="module")
def round_(robot):
    return delivery_round().record(robot)


@pytest.mark.parametrize(
    ("question", "answer"),
    cases("""
        did you reach the goal? => yes
        did you reach the second goal? => no
        did you arrive? => yes
        did the navigation succeed? => yes
        did you reach (-3, 2.5)? => no
        did you get to the kitchen? => yes
        where were you going? => loading_bay
        where were you heading at 14:01:02? => -3.00,2.50
        where are you going? => nothing
        what was your first goal? => kitchen
        why did you fail? => controller_server: Failed to make progress
        why didn't you reach the goal? => controller_server: Failed to make progress
        why was the goal cancelled? => replaced by a new goal
        where did you fail? => 6.00,0.00
        what went wrong? => navigate loading_bay
        how many times did you try? => 2
        how many goals did you get? => 4
        how many goals did you reach? => 2
        how many goals failed? => 1
        how many times did you recover? => 2
        how many recoveries were there? => 2
        what recovery behaviours did you run? => clear_costmap_recovery, spin_recovery
        did you spin? => yes
        did you back up? => no
        did you clear the costmap? => yes
        how many times did you collide? => unknown
        how far did you drive? => 9
        how far did you drive to the kitchen? => 3.98
        where did you start? => charger
        where were you at 14:02? => 6.00,0.00
        where were you at 14:00:30? => kitchen
        where were you at 14:02 yesterday? => unknown
        where are you? => loading_bay
        are you in the kitchen? => no
        were there any warnings? => yes
        were there any warnings before 14:01? => no
        how many errors were logged? => 2
        what was the first error message? => Failed to make progress
        did you get stuck? => yes
        did you get stuck before 14:01? => no
        how many times did you get stuck? => 1
        when did you get stuck? => 2026-03-02T14:01:40+00:00
        where did you get stuck? => 6.00,0.00
        why were you blocked? => Failed to make progress
        did anything go wrong? => yes
        did you bump into anything? => unknown
        did you move? => yes
        what did you do? => navigate kitchen, navigate loading_bay
    """),
)
def test_a_nav2_round(round_, question, answer):
    assert round_.says(question) == answer


@pytest.mark.parametrize(
    ("question", "answer"),
    cases("""
        did you reach the goal? => no
        where were you going? => bedroom
        did you reach the kitchen? => yes
        why couldn't you go to the bedroom? => The door is closed
        what are you holding? => cup
        were there any errors? => yes
        were there any warnings? => unknown
        did you collide? => unknown
        where are you? => unknown
    """),
)
def test_a_plansys2_plan(question, answer):
    assert coffee_plan().record().says(question) == answer


def test_a_time_of_day_means_an_old_recordings_own_day(round_):
    assert round_.ask("where were you at 14:02?").sentence == "I was at (6.00, 0.00) at 14:02 on 2 March 2026."


def test_a_position_comes_with_its_pose_as_evidence(round_):
    (evidence,) = round_.ask("where are you?").evidence
    assert (evidence.pose.x, evidence.pose.frame_id) == (pytest.approx(9), "map")


def test_no_warnings_needs_a_log_and_no_recoveries_needs_a_status():
    recording = Traffic().log(0, INFO, "a", "Up").status(1, 1, EXECUTING).status(5, 1, SUCCEEDED).record()
    asked = ("were there any warnings?", "were there any errors?", "how many times did you recover?")
    assert [recording.says(question) for question in asked] == ["no", "no", "0"]


def test_a_robots_own_step_without_a_reason_takes_one_from_the_log():
    recording = Traffic().log(3, ERROR, "gripper", "Motor stalled").record()
    recording.memory.write([Step(id="a", action="grasp", start=T * 10**9, end=(T + 4) * 10**9, outcome="failed")])
    assert recording.says("why did you fail?") == "Motor stalled"


def test_a_conversation_does_not_bring_back_what_was_forgotten(tmp_path):
    answerer = LogAnswerer()
    with Store(tmp_path / "memory.db") as memory:
        coffee_plan().record(memory=memory)
        assert answerer.answer(Question("what failed?", conversation="c"), memory).answer == "move r2d2 kitchen bedroom"
        forget(memory, since=(T + 30) * 10**9)
        assert answerer.answer(Question("when was that?", conversation="c"), memory).status == "not_understood"


@pytest.mark.parametrize(("stops_at", "answer"), [(2, "yes"), (5, "unknown")])
def test_without_outcomes_standing_still_short_of_the_goal_is_being_stuck(stops_at, answer):
    traffic = Traffic().goal(0, 5, 0)
    for second in range(1, 40):
        traffic.amcl(second, min(second / 2, stops_at), 0)
    assert traffic.record().says("did you get stuck?") == answer


def test_a_drawer_that_is_stuck_is_not_the_robot():
    traffic = Traffic().log(0, ERROR, "gripper", "The drawer is stuck").hub(1, "confirm", "open drawer")
    traffic.hub(3, "finish", "open drawer", success=False, status="It is stuck")
    assert traffic.record().says("did you get stuck?") == "no"


def test_forgetting_the_first_hour_does_not_hide_which_topics_were_heard(robot, tmp_path):
    traffic = Traffic()
    for goal, at in enumerate((0, 4000)):
        traffic.log(at, INFO, "a", "Up").status(at + 1, goal, EXECUTING).status(at + 5, goal, SUCCEEDED)
    with Store(tmp_path / "memory.db") as memory:
        recording = traffic.record(robot, memory=memory)
        forget(memory, until=(T + 3600) * 10**9)
        asked = ("were there any warnings?", "did you recover?")
        assert [recording.says(question) for question in asked] == ["no"] * 2


def test_getting_stuck_can_be_followed_up(round_):
    answerer = LogAnswerer()
    asked = ("did you get stuck?", "why?", "where?")
    answers = [answerer.answer(Question(text, conversation="c"), round_.memory).answer for text in asked]
    assert answers == ["yes", "Failed to make progress", "6.00,0.00"]
