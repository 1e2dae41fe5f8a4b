"""Which line is given as the reason for a failure. The wordings are those of Humble, Jazzy and Kilted."""

import pytest

from tests.envqa.io.ros.robot.traffic import ABORTED, ERROR, EXECUTING, INFO, WARN, Traffic

NO_PATH = "Planning algorithm GridBased failed to generate a valid path to (8.00, 2.00)"
OCCUPIED = 'GridBased plugin failed to plan from (0.00, 0.00) to (8.00, 2.00): "Goal was in lethal cost"'
OFF_MAP = "The goal sent to the planner is off the global costmap. Planning will always fail to this goal."
THREW = "Behavior tree threw exception: no door. Exiting with failure."
STALLED = "Failed to make progress"
HALT = ERROR, "bt_navigator_navigate_to_pose_rclcpp_node", "Failed to get result for follow_path in node halt!"
DRIVES = INFO, "controller_server", "Received a goal, begin computing control effort."
STALL = ERROR, "controller_server", STALLED
KILTED = "Goal failed error_code:{} error_msg:'{}'".format


def reason(lines, last="Goal failed"):
    """Of a goal that fails at 100 s."""
    traffic = Traffic().begins(0, 8, 2)
    for line in lines:
        traffic.log(*line)
    traffic.log(100, WARN, "bt_navigator", "[navigate_to_pose] [ActionServer] Aborting handle.")
    step = traffic.log(100.01, ERROR, "bt_navigator", last).in_order().record().steps[0]
    assert step.outcome == "failed"
    return step.reason


@pytest.mark.parametrize("last", ["Goal failed", KILTED(0, ""), KILTED(105, STALLED)])
@pytest.mark.parametrize("line", [NO_PATH, OCCUPIED])
def test_the_planners_warning_outranks_the_halt_and_an_older_error(line, last):
    lines = [(95, *STALL), (99.8, WARN, "planner_server", line), (99.9, *HALT)]
    assert reason(lines, last) == f"planner_server: {line}"


@pytest.mark.parametrize(
    "lines",
    [
        [(25, *STALL)],
        [(95, *STALL), (96, *DRIVES)],
        [(99.9, *HALT)],
        [(99.9, WARN, "controller_server", "Control loop missed its desired rate of 20.0000Hz")],
        [(99.9, WARN, "local_costmap.local_costmap", "Robot radius was changed")],
        [(99.9, ERROR, "navsat_transform", "No fix")],
    ],
)
def test_what_was_got_over_or_is_beside_the_point_is_no_cause(lines):
    assert reason(lines, KILTED(0, "")) == ""


def test_a_failure_before_the_closing_recoveries_is_still_the_cause():
    texts = {76: "Running spin", 86: "spin failed", 87: "Running wait", 92: "wait completed successfully"}
    lines = [(at, INFO, "behavior_server", text) for at, text in texts.items()]
    lines += [(75, *STALL), (99.9, WARN, "behavior_server", "Collision Ahead - Exiting DriveOnHeading")]
    assert reason(lines) == f"controller_server: {STALLED}"


def test_a_verdict_comes_with_the_line_that_says_more():
    texts = (OFF_MAP, "GridBased: failed to create plan with tolerance 0.50.", NO_PATH)
    assert reason([(99.9, WARN, "planner_server", text) for text in texts]) == f"planner_server: {OFF_MAP}; {NO_PATH}"


@pytest.mark.parametrize(
    ("lines", "last", "cause"),
    [
        ([(99, *STALL), (99.9, ERROR, "BehaviorTreeEngine", THREW)], KILTED(0, ""), f"BehaviorTreeEngine: {THREW}"),
        ([(90, *STALL)], KILTED(903, "Can't see the dock"), "bt_navigator: Can't see the dock"),
        ([], KILTED(206, ""), "bt_navigator: goal occupied (error code 206)"),
    ],
)
def test_kilteds_last_line_counts_only_for_what_it_says(lines, last, cause):
    assert reason(lines, last) == cause


def test_chatter_does_not_push_the_cause_out():
    words = ["".join(chr(97 + int(digit)) for digit in str(number)) for number in range(300)]
    lines = [(99.5, level, node, w) for w in words for level, node in ((INFO, "planner_server"), (WARN, "camera"))]
    assert reason([(99, WARN, "planner_server", NO_PATH), *lines]) == f"planner_server: {NO_PATH}"


def test_goals_in_quick_succession_each_have_their_own_cause():
    traffic = Traffic()
    for number, line in enumerate((OCCUPIED, OCCUPIED, NO_PATH)):
        traffic.begins(at := number * 0.3, number, 0).log(at + 0.1, WARN, "planner_server", line)
        traffic.log(at + 0.2, ERROR, "bt_navigator", "Goal failed")
    assert [s.reason.removeprefix("planner_server: ") for s in traffic.record().steps] == [OCCUPIED, OCCUPIED, NO_PATH]


@pytest.mark.parametrize(("since", "cause"), [(10, "hand: Motor stalled"), (0, "")])
def test_another_nodes_error_is_a_cause_only_if_it_came_with_the_failure(since, cause):
    topic = "/grasp/_action/status"
    traffic = Traffic().status(0, 1, EXECUTING, topic)
    for second in range(since, 11):
        traffic.log(second, ERROR, "hand", "Motor stalled")
    assert traffic.status(10.1, 1, ABORTED, topic).record().steps[0].reason == cause
