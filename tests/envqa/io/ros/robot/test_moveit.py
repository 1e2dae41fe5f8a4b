import pytest

from tests.envqa.io.ros.robot.traffic import ABORTED, ERROR, EXECUTING, INFO, SUCCEEDED, Traffic

MOVE, EXECUTE = "/move_action/_action/status", "/execute_trajectory/_action/status"
HUMBLE = "moveit_move_group_default_capabilities.move_action_capability"
JAZZY = "move_group.moveit.moveit.ros.move_group.move_action"
CLIENT = "move_group_interface"
PLAN = "Planning request received for MoveGroup action. Forwarding to planning pipeline."
BOTH = "Combined planning and execution request received for MoveGroup action."


def failure(node, result, *lines, with_status=True):
    traffic = Traffic().log(0.01, INFO, CLIENT, "Plan and Execute request accepted").log(0.02, INFO, node, BOTH)
    for line in lines:
        traffic.log(2, ERROR, *line)
    traffic.log(3, INFO, node, result).log(3.02, INFO, CLIENT, "Plan and Execute request aborted")
    traffic.log(3.03, ERROR, CLIENT, "MoveGroupInterface::move() failed or timeout reached")
    if with_status:
        traffic.status(0, 1, EXECUTING, MOVE).status(3.01, 1, ABORTED, MOVE)
    recording = traffic.in_order().record()
    assert recording.story == ["move_arm: failed"]
    return recording.steps[0].reason


@pytest.mark.parametrize("with_status", [True, False])
@pytest.mark.parametrize(
    ("node", "result"),
    [(JAZZY, "START_STATE_IN_COLLISION"), (JAZZY, "TIMED_OUT"), (HUMBLE, "Invalid goal constraints")],
)
def test_the_result_that_is_logged_at_info_is_the_cause(node, result, with_status):
    assert failure(node, result, with_status=with_status) == f"{node}: {result}"


@pytest.mark.parametrize("result", ["FAILURE", "Catastrophic failure"])
def test_a_result_that_says_nothing_gives_way_to_the_first_complaint(result):
    lines = [("ompl", "Unable to sample any valid states"), ("ompl", "Unable to solve the planning problem")]
    assert (failure(JAZZY, result), failure(JAZZY, result, *lines)) == ("", "ompl: Unable to sample any valid states")


@pytest.mark.parametrize("with_status", [True, False])
def test_a_plan_moves_nothing_until_it_is_executed(with_status):
    traffic = Traffic().log(0.01, INFO, JAZZY, PLAN).log(1, INFO, JAZZY, "Motion plan was computed successfully.")
    if with_status:
        traffic.status(0, 1, EXECUTING, MOVE).status(1.01, 1, SUCCEEDED, MOVE)
    assert traffic.in_order().record().says("did you move the arm?") == "no"
    traffic.log(1.2, INFO, JAZZY, "Execution request received").log(5, INFO, JAZZY, "Execution completed: SUCCEEDED")
    if with_status:
        traffic.status(1.19, 1, EXECUTING, EXECUTE).status(5.01, 1, SUCCEEDED, EXECUTE)
    recording = traffic.in_order().record()
    assert recording.story == ["plan_motion: succeeded", "move_arm: succeeded"]
    assert recording.says("did you move the arm?") == "yes"
