"""What Nav2's log lines tell by themselves, and where Nav2's word is not to be taken."""

import pytest

from envqa.records.timeline import Span
from tests.envqa.io.ros.robot.traffic import ABORTED, ERROR, EXECUTING, INFO, SUCCEEDED, WARN, Traffic

ABORTING = "[navigate_to_pose] [ActionServer] Aborting handle."
PREEMPTION = "Received goal preemption request"
WAYPOINTS = "/follow_waypoints/_action/status"
SPIN = "/spin/_action/status"


def without(traffic, word):
    traffic.in_order().messages = [message for message in traffic.messages if word not in message[0]]
    return traffic


@pytest.mark.parametrize("left_out", ["_action", "nothing"])
@pytest.mark.parametrize("failed", ["backup failed", "backup failed:Collision Ahead"], ids=["jazzy", "kilted"])
def test_logged_recoveries_are_steps_and_count_once(left_out, failed):
    traffic = Traffic().status(0, 1, EXECUTING).begins(0.01, 8, 2)
    for costmap in ("local", "global"):
        traffic.log(3, INFO, f"{costmap}_costmap", f"Received request to clear entirely the {costmap}_costmap")
    traffic.status(5, 1, EXECUTING, SPIN).log(5.01, INFO, "behavior_server", "Running spin")
    traffic.log(7, INFO, "behavior_server", "spin completed successfully").status(7.01, 1, SUCCEEDED, SPIN)
    traffic.log(9, INFO, "behavior_server", "Running backup").log(10, WARN, "behavior_server", "Collision Ahead")
    traffic.log(10.01, WARN, "behavior_server", failed).status(20, 1, ABORTED)
    recording = without(traffic.log(20.01, ERROR, "bt_navigator", "Goal failed"), left_out).record()
    assert recording.story == [
        "navigate 8.00,2.00: failed",
        "- clear_costmap_recovery: succeeded",
        "- spin_recovery: succeeded",
        "- back_up_recovery: failed",
    ]
    assert recording.steps[-1].reason == "behavior_server: Collision Ahead"
    asked = ("did you spin?", "did you get stuck?", "where did you fail?")
    assert [recording.says(question) for question in asked] == ["yes", "yes", "unknown"]


@pytest.mark.parametrize(("node", "answer"), [("controller_server", "no"), ("bt_navigator", "unknown")])
def test_the_log_denies_recoveries_only_if_it_has_more_than_the_navigator(node, answer):
    traffic = Traffic().begins(0, 1, 0).log(1, INFO, node, "Up").log(5, INFO, "bt_navigator", "Goal succeeded")
    assert traffic.record().says("did you spin?") == answer


def test_a_logged_spin_outside_any_goal_is_no_recovery():
    traffic = Traffic().log(0, INFO, "behavior_server", "Running spin").status(0.01, 1, EXECUTING, SPIN)
    traffic.log(2, INFO, "behavior_server", "spin completed successfully").status(2.01, 1, SUCCEEDED, SPIN)
    assert traffic.record().story == ["spin: succeeded"]


def test_an_abort_needs_no_goal_failed():
    threw = 'Action server failed while executing action callback: "send_goal failed"'
    traffic = Traffic().begins(0, 2, 5).log(4, ERROR, "bt_navigator", threw).log(4.01, WARN, "bt_navigator", ABORTING)
    recording = traffic.record()
    assert (recording.says("did you reach the goal?"), recording.steps[0].reason) == ("no", f"bt_navigator: {threw}")


@pytest.mark.parametrize("before", [0, 1])
def test_a_goal_that_cannot_be_begun_has_failed(before):
    traffic = Traffic().begins(0, 1, 0).log(5, INFO, "bt_navigator", "Goal succeeded") if before else Traffic()
    traffic.log(9, ERROR, "bt_navigator", "Initial robot pose is not available.")
    step = traffic.log(9.001, WARN, "bt_navigator", ABORTING).record().steps[before]
    assert (step.outcome, step.reason) == ("failed", "bt_navigator: Initial robot pose is not available.")


def test_the_abort_of_a_waiting_goal_does_not_end_the_one_under_way():
    traffic = Traffic().begins(0, 1, 0).log(2, WARN, "bt_navigator", "Preemption request was rejected since the BT")
    traffic.log(2.001, WARN, "bt_navigator", ABORTING).log(6, WARN, "bt_navigator", ABORTING)
    traffic.log(6.01, INFO, "bt_navigator", PREEMPTION).begins(6.02, 3, 0)
    story = traffic.log(20, INFO, "bt_navigator", "Goal succeeded").record().story
    assert story == ["navigate 1.00,0.00: cancelled", "navigate 3.00,0.00: succeeded"]


def test_a_goal_that_began_before_the_recording_has_its_cause_and_no_length():
    traffic = Traffic().log(0, ERROR, "controller_server", "Failed to make progress")
    (step,) = traffic.log(3, ERROR, "bt_navigator", "Goal failed").record().steps
    assert (step.outcome, step.end, step.reason) == ("failed", None, "controller_server: Failed to make progress")


@pytest.mark.parametrize("left_out", ["nothing", "_action", "amcl"])
def test_success_far_from_the_goal_is_told_with_both_sides(left_out):
    traffic = Traffic().status(0, 1, EXECUTING).begins(0.01, 1, 0).amcl(5, 0, 0).status(5, 2, EXECUTING)
    traffic.log(5.01, INFO, "bt_navigator", PREEMPTION).status(5.02, 1, ABORTED).begins(5.03, 6, 8)
    traffic.status(5.3, 2, SUCCEEDED).log(5.31, INFO, "bt_navigator", "Goal succeeded")
    answer = without(traffic, left_out).record().ask("did you reach the goal?")
    assert answer.answer == "no"
    assert "Nav2 reported success, but the robot was 10.0 m from the goal" in answer.sentence


@pytest.mark.parametrize(("odometry", "outcome"), [(None, "succeeded"), (0.3, "succeeded"), (0, "failed")])
def test_an_old_pose_counts_only_if_odometry_shows_that_the_robot_stayed(odometry, outcome):
    traffic = Traffic().begins(0, 6, 0).amcl(0.1, 0, 0).log(20.1, INFO, "bt_navigator", "Goal succeeded")
    for second in range(21 * (odometry is not None)):
        traffic.odom(second, second * odometry)
    assert traffic.in_order().record().steps[0].outcome == outcome


def test_a_pose_that_lagged_does_not_undo_a_success():
    traffic = Traffic().begins(0, 6, 0).amcl(9.9, 4, 0).log(10, INFO, "bt_navigator", "Goal succeeded")
    assert traffic.amcl(10.2, 5.9, 0).record().story == ["navigate 6.00,0.00: succeeded"]


def waypoints(*reached):
    traffic, node = Traffic().status(0, 1, EXECUTING, WAYPOINTS), "waypoint_follower"
    traffic.log(0.01, INFO, node, f"Received follow waypoint request with {len(reached)} waypoints.")
    for index, is_reached in enumerate(reached):
        traffic.status(index * 10 + 0.1, index, EXECUTING).begins(index * 10 + 0.11, index + 1, 0)
        traffic.status(end := index * 10 + 10, index, SUCCEEDED if is_reached else ABORTED)
        if is_reached:
            traffic.log(end, INFO, "bt_navigator", "Goal succeeded")
        else:
            traffic.log(end - 0.1, ERROR, "controller_server", "Failed to make progress")
            traffic.log(end, ERROR, "bt_navigator", "Goal failed")
            traffic.log(end + 0.02, INFO, node, f"Failed to process waypoint {index}, moving to next.")
    traffic.log(end + 0.03, INFO, node, f"Completed all {len(reached)} waypoints requested.")
    return traffic.status(end + 0.04, 1, SUCCEEDED, WAYPOINTS)


@pytest.mark.parametrize("left_out", ["nothing", "_action", "rosout"])
def test_a_round_with_missed_waypoints_has_failed(left_out):
    recording = without(waypoints(False, True, False), left_out).record()
    round_, *goals = recording.steps
    assert [(goal.parent_id, goal.outcome) for goal in goals] == [
        (round_.id, outcome) for outcome in ("failed", "succeeded", "failed")
    ]
    cause = "; controller_server: Failed to make progress" * (left_out != "rosout")
    assert round_.reason == f"Nav2 reported success, but missed 2 of 3 waypoints{cause}"
    assert recording.says("did you follow the waypoints?") == "no"
    assert without(waypoints(True, True), left_out).record().says("did you follow the waypoints?") == "yes"


def test_the_waypoint_followers_status_alone_says_nothing():
    assert without(without(waypoints(False), "rosout"), "navigate").record().story == ["follow_waypoints: unknown"]


def test_remarks_are_kept_thinned_and_counted_and_debug_lines_are_not():
    traffic = Traffic().log(0, 10, "lidar", "Packet")
    for tick in range(40):
        traffic.log(tick / 20, INFO, "lidar", f"Scan took {tick / 7:.3f} s")
    notes = list(traffic.record().memory.notes(Span()))
    assert [(note.level, note.count) for note in notes] == [("info", 18), ("info", 18), ("info", 4)]
