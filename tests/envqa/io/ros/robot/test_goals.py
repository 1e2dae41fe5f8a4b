from types import SimpleNamespace

import pytest

from envqa.io.ros.robot import definitions as types
from envqa.io.ros.stream import RecordStream
from envqa.records import Outcome
from envqa.records.timeline import Span
from tests.envqa.io.ros.robot.traffic import (
    ABORTED,
    CANCELED,
    ERROR,
    EXECUTING,
    INFO,
    SUCCEEDED,
    WARN,
    T,
    Traffic,
    delivery_round,
)

ARM = "/arm_controller/follow_joint_trajectory/_action/status"
MOVEIT = "/move_action/_action/status"
ROUND = [
    "navigate kitchen: succeeded",
    "navigate -3.00,2.50: cancelled",
    "navigate loading_bay: failed",
    "- clear_costmap_recovery: succeeded",
    "- spin_recovery: succeeded",
    "navigate loading_bay: succeeded",
]


def test_any_action_is_a_step_and_repeats_in_its_status_count_once():
    traffic = Traffic().status(0, 1, EXECUTING, ARM).status(4, 1, SUCCEEDED, ARM)
    traffic.status(10, 2, EXECUTING, ARM).status(11, 2, EXECUTING, ARM).status(12, 2, CANCELED, ARM)
    steps = traffic.status(13, 2, CANCELED, ARM).record().steps
    assert {(step.action, step.args) for step in steps} == {("follow_joint_trajectory", ("arm_controller",))}
    assert [(step.outcome, (step.end - step.start) / 1e9) for step in steps] == [("succeeded", 4), ("cancelled", 2)]


def test_a_goal_that_ended_before_the_recording_has_no_length():
    recording = Traffic().status(0, 1, SUCCEEDED, ARM, accepted=T - 40).record()
    assert [(step.start, step.end) for step in recording.steps] == [((T - 40) * 10**9, None)]
    assert recording.says("how long did the last step take?") == "unknown"


@pytest.mark.parametrize("topic", [ARM, "/navigate_to_pose/_action/status"])
def test_a_replaced_goal_is_not_a_failure(topic):
    traffic = Traffic().status(0, 1, EXECUTING, topic).status(5, 2, EXECUTING, topic).status(5.01, 1, ABORTED, topic)
    recording = traffic.status(9, 2, SUCCEEDED, topic).record()
    assert [(s.outcome, s.reason) for s in recording.steps] == [
        ("cancelled", "replaced by a new goal"),
        ("succeeded", ""),
    ]
    assert recording.says("did anything fail?") == "no"


@pytest.mark.parametrize("topic", [ARM, "/navigate_to_pose/_action/status"])
def test_a_silent_abort_just_before_the_next_goal_is_ambiguous(topic):
    traffic = Traffic().status(0, 1, EXECUTING, topic).status(5, 1, ABORTED, topic).status(5.1, 2, EXECUTING, topic)
    answer = traffic.status(9, 2, SUCCEEDED, topic).record().ask("did anything fail?")
    assert answer.status == "unknown"
    assert "either failed or was replaced" in answer.sentence


def test_an_abort_from_before_the_recording_may_have_been_a_replacement():
    traffic = Traffic().status(0, 1, ABORTED, accepted=T - 60).status(0, 2, SUCCEEDED, accepted=T - 50)
    del traffic.messages[0]
    assert traffic.record().story == ["navigate: unknown", "navigate: succeeded"]


def test_a_goal_beside_another_can_still_fail():
    traffic = Traffic().status(0, 1, EXECUTING, ARM).status(1, 2, EXECUTING, ARM).status(20, 1, ABORTED, ARM)
    assert [step.outcome for step in traffic.record().steps] == ["failed", "unknown"]


@pytest.mark.parametrize(
    "lines", [[], ["MoveGroupInterface::move() failed with error code 99999", "Catastrophic failure"]]
)
def test_an_abort_without_a_logged_cause_has_an_unknown_one(lines):
    traffic = Traffic().status(0, 1, EXECUTING, MOVEIT)
    for line in lines:
        traffic.log(2.9, ERROR, "move_group", line)
    recording = traffic.status(3, 1, ABORTED, MOVEIT).record()
    answer = recording.ask("why did you fail?")
    assert (recording.story, answer.status) == (["move_arm: failed"], "unknown")
    assert "cause is unknown" in answer.sentence
    assert "ambiguous" in answer.sentence


def test_a_cause_that_is_logged_just_after_the_abort_is_its_reason():
    traffic = Traffic().status(0, 1, EXECUTING, MOVEIT).status(3, 1, ABORTED, MOVEIT)
    traffic.log(3.2, ERROR, "move_group", "Start state is in collision").log(9, ERROR, "move_group", "Something else")
    assert traffic.record().says("why did you fail?") == "move_group: Start state is in collision"


def test_another_nodes_warning_is_not_why_navigation_failed():
    traffic = Traffic().status(0, 1, EXECUTING).log(2.9, WARN, "camera", "Dropped a frame").status(3, 1, ABORTED)
    assert traffic.record().steps[0].reason == ""


@pytest.mark.parametrize("sources", ["goal log status", "goal status", "log status", "goal log"])
def test_a_goal_that_is_sent_again_is_one_goal(sources):
    traffic = Traffic()
    for number in range(1, 11):
        at = number / 2
        if "goal" in sources:
            traffic.goal(at, 9.001, 0)
        if "status" in sources:
            traffic.status(at + 0.002, number, EXECUTING)
            if number > 1:
                traffic.status(at + 0.01, number - 1, ABORTED)
        if "log" in sources:
            traffic.begins(at + 0.02, 9, 0)
    traffic.status(30, 10, SUCCEEDED) if "status" in sources else traffic.log(
        30, INFO, "bt_navigator", "Goal succeeded"
    )
    recording = traffic.record()
    assert recording.story == ["navigate 9.00,0.00: succeeded"]
    assert float(recording.says("how long did it take to reach the goal?")) == pytest.approx(29.5, abs=0.03)


def test_a_round_has_its_targets_outcomes_and_recoveries(robot):
    assert delivery_round().record(robot).story == ROUND


def test_the_log_alone_tells_a_round_without_the_hidden_topics(robot):
    traffic = delivery_round().log(20.5, INFO, "bt_navigator", "Goal succeeded")
    traffic.log(165.5, INFO, "bt_navigator", "Goal succeeded").in_order()
    traffic.messages = [message for message in traffic.messages if "_action" not in message[0]]
    assert traffic.record(robot).story == ROUND


@pytest.mark.parametrize("first", ["/rosout", "_action"])
def test_one_topic_may_overtake_another(first):
    traffic = Traffic().status(0, 1, EXECUTING).begins(0.01, 1, 2).log(0.6, ERROR, "planner_server", "No valid path")
    traffic.log(0.7, ERROR, "bt_navigator", "Goal failed").status(0.71, 1, ABORTED)
    traffic.messages.sort(key=lambda message: first not in message[0])
    recording = traffic.record()
    assert (recording.story, recording.steps[0].reason) == (
        ["navigate 1.00,2.00: failed"],
        "planner_server: No valid path",
    )


def test_the_navigators_own_calls_are_not_steps():
    traffic = Traffic().status(0, 1, EXECUTING)
    for number in range(1, 5):
        traffic.status(number, number, EXECUTING, "/follow_path/_action/status")
        traffic.status(number + 0.9, number, ABORTED, "/follow_path/_action/status")
    assert traffic.status(6, 1, SUCCEEDED).record().story == ["navigate: succeeded"]


def test_a_spin_outside_any_goal_is_no_recovery():
    topic = "/spin/_action/status"
    assert Traffic().status(0, 1, EXECUTING, topic).status(2, 1, SUCCEEDED, topic).record().story == ["spin: succeeded"]


@pytest.mark.parametrize("layout", [0, 1], ids=["jazzy", "humble"])
def test_the_status_gives_the_outcome_where_the_trees_last_changes_are_missing(layout):
    traffic = Traffic(layout=layout).status(0, 1, EXECUTING).tree(0.1, "NavigateRecovery IDLE RUNNING")
    traffic.tree(5, "FollowPath RUNNING FAILURE", "GoalUpdated IDLE FAILURE", "BackUp IDLE RUNNING")
    recording = traffic.status(8, 1, CANCELED).record(finish=False)
    assert recording.story == ["navigate: cancelled", "- back_up_recovery: unknown"]


def test_the_tree_gives_the_outcome_where_nothing_else_does():
    traffic = Traffic().goal(0, 1, 2).tree(9, "NavigateRecovery RUNNING FAILURE")
    assert traffic.record().story == ["navigate 1.00,2.00: failed"]


def test_without_any_outcome_it_says_so_and_names_the_cure():
    recording = Traffic().goal(0, 1, 2).record()
    answer = recording.ask("did you reach the goal?")
    assert answer.status == "unknown"
    assert "not recorded" in answer.sentence
    assert ["--include-hidden-topics" in note.text for note in recording.memory.notes(Span())] == [True]


def test_without_any_outcome_coming_to_the_goal_counts_and_says_why():
    recording = Traffic().goal(0, 1, 2).amcl(1, 0, 0).amcl(9, 0.9, 1.9).goal(20, 1, 2).record()
    assert recording.story == ["navigate 1.00,2.00: succeeded"]
    assert "judged by position" in recording.ask("did you reach the goal?").sentence


def test_a_restarted_recorder_takes_up_the_goals_that_it_had_stored(robot):
    traffic = delivery_round().status(1, 1, EXECUTING, ARM).status(2, 1, SUCCEEDED, ARM).in_order()
    whole, cut = traffic.messages, (T + 160) * 10**9
    traffic.messages = [message for message in whole if message[3] < cut]
    before = traffic.record(robot, finish=False, live_from=0)
    latched = {message[0]: message for message in traffic.messages if "_action" in message[0]}
    traffic.messages = [*latched.values(), *(message for message in whole if message[3] >= cut)]
    story = traffic.record(robot, memory=before.memory, live_from=160).story
    assert story == [ROUND[0], "follow_joint_trajectory arm_controller: succeeded", *ROUND[1:]]


def test_ros_1_has_its_own_codes_levels_and_text():
    def status(code, text=""):
        goal = SimpleNamespace(id="g1", stamp=SimpleNamespace(sec=T, nanosec=0))
        return SimpleNamespace(status_list=[SimpleNamespace(goal_id=goal, status=code, text=text)])

    stream = RecordStream()
    stream.convert("/move_base/status", types.ACTION_STATUS_ROS1, status(1), T * 10**9)
    line = SimpleNamespace(level=4, name="/move_base", msg="Clearing costmaps")
    (note,) = stream.convert("/rosout", types.LOG_ROS1, line, (T + 1) * 10**9)
    (step,) = stream.convert("/move_base/status", types.ACTION_STATUS_ROS1, status(4, "No plan"), (T + 2) * 10**9)
    assert (note.level, step.action, step.outcome, step.reason) == ("warn", "navigate", Outcome.FAILED, "No plan")


def test_a_warning_that_floods_the_log_is_kept_once_a_second_and_still_counted():
    traffic = Traffic()
    for tick in range(100):
        traffic.log(tick / 20, WARN, "amcl", "No laser scan")
    recording = traffic.record()
    assert (len(list(recording.memory.notes(Span()))), recording.says("how many warnings were there?")) == (6, "100")
