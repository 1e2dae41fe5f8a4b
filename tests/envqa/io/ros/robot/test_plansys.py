import pytest

from envqa.io.ros.robot.definitions import PLAN_INFO
from tests.envqa.io.ros.robot.traffic import ERROR, EXECUTING, INFO, SUCCEEDED, Traffic, coffee_plan

PLAN = [
    "move r2d2 entrance kitchen: succeeded",
    "pick r2d2 cup kitchen: succeeded",
    "move r2d2 kitchen bedroom: failed",
]


@pytest.mark.parametrize("left_out", ["", "/actions_hub", "/action_execution_info"])
def test_either_topic_or_both_give_each_action_once(left_out):
    traffic = coffee_plan()
    traffic.messages = [message for message in traffic.messages if message[0] != left_out]
    recording = traffic.record()
    assert recording.story == PLAN
    assert recording.says("why did you fail?") == "The door is closed"
    assert float(recording.says("how long did it take to pick up the cup?")) == pytest.approx(10)


def test_the_info_topic_may_be_the_first_to_tell():
    traffic = Traffic().info(0, "executing", "charge r2d2").hub(0.1, "confirm", "charge r2d2")
    traffic.info(5, "succeeded", "charge r2d2").hub(5.1, "finish", "charge r2d2", success=True)
    assert traffic.record().story == ["charge r2d2: succeeded"]


def test_like_actions_are_paired_by_performer_and_order():
    traffic = Traffic().hub(0, "confirm", "scan shelf", "a").hub(1, "confirm", "scan shelf", "b")
    traffic.hub(3, "finish", "scan shelf", "b", success=False).hub(7, "finish", "scan shelf", "a", success=True)
    traffic.hub(7.1, "confirm", "scan shelf", "a").hub(9.1, "cancel", "scan shelf", "a")
    steps = traffic.record().steps
    assert [(s.outcome, (s.end - s.start) / 1e9) for s in steps] == [("succeeded", 7), ("failed", 2), ("cancelled", 2)]


@pytest.mark.parametrize(("seconds", "outcome"), [(30, "failed"), (5, "unknown")])
def test_requests_that_nobody_answers_are_one_attempt(seconds, outcome):
    traffic = Traffic()
    for second in range(seconds + 1):
        traffic.hub(second, "request", "open door", "executor")
    assert [(s.outcome, s.reason) for s in traffic.record().steps] == [(outcome, "no performer took it on")]


def test_an_action_that_recurs_in_a_later_plan_is_another_step():
    traffic = Traffic()
    for start in (0, 20):
        traffic.info(start, "waiting", "dock").info(start + 1, "executing", "dock", start + 1)
        traffic.info(start + 5, "succeeded", "dock", start + 1).info(start + 6, "succeeded", "dock", start + 1)
    assert traffic.record().says("how many times did you dock?") == "2"


def test_the_goal_that_an_action_sends_to_nav2_is_its_child():
    traffic = Traffic().hub(0, "confirm", "move r2d2 hall kitchen").status(0.1, 1, EXECUTING).begins(0.11, 4, 0)
    recording = traffic.status(9, 1, SUCCEEDED).hub(9.1, "finish", "move r2d2 hall kitchen", success=True).record()
    assert recording.story == ["move r2d2 hall kitchen: succeeded", "- navigate 4.00,0.00: succeeded"]
    asked = ("where are you?", "where were you going?", "how many goals were there?")
    assert [recording.says(question) for question in asked] == ["kitchen", "kitchen", "1"]


def plan(*steps):
    traffic = Traffic()
    for number, step in enumerate(steps):
        traffic.hub(10 * number, "confirm", step).hub(10 * number + 5, "finish", step, success=True)
    return traffic.record()


@pytest.mark.parametrize("name", ["leia", "spot", "robot_1"])
def test_what_a_plan_moves_about_is_the_robot_whatever_it_is_called(name):
    recording = plan(f"move {name} hall kitchen", f"pick {name} cup kitchen")
    asked = ("where are you?", "did you go to the kitchen?", "did you pick up the cup?", "what are you holding?")
    assert [recording.says(question) for question in asked] == ["kitchen", "yes", "yes", "cup"]


@pytest.mark.parametrize(
    ("steps", "question", "answer"),
    [
        (["escort leia lobby"], "where is leia?", "lobby"),
        (["inspect amr_2 garage"], "did you inspect amr 2?", "yes"),
        (["move crate hall garage"], "did you move the crate?", "yes"),
        (["move crate hall garage", "put cup crate"], "where is the crate?", "garage"),
    ],
)
def test_a_first_argument_that_is_not_the_robot_is_not_lost(steps, question, answer):
    assert plan(*steps).says(question) == answer


EXECUTE = "/execute_plan/_action/status"


def executed(*, success, topics):
    """The info topic stops before the action has ended."""
    traffic = Traffic().status(0, 1, EXECUTING, EXECUTE).log(0.01, INFO, "executor", "Action dock timeout percentage 0")
    traffic.hub(0.2, "confirm", "dock r2d2").info(1, "executing", "dock r2d2", 0.2)
    traffic.hub(1.5, "finish", "dock r2d2", success=success, status="No dock in sight")
    if not success:
        traffic.log(1.55, ERROR, "executor", "[(dock r2d2):0]Error executing the action")
        traffic.log(1.65, ERROR, "executor", "Executor BT finished with FAILURE state")
    traffic.status(1.7, 1, SUCCEEDED, EXECUTE)
    traffic.log(1.71, INFO, "executor", "Plan Succeeded" if success else "Plan Failed")
    traffic.messages = [each for each in traffic.messages if any(word in each[0] for word in topics.split())]
    return traffic.record()


@pytest.mark.parametrize("topics", ["status hub info rosout", "status hub info", "status info rosout", "info rosout"])
@pytest.mark.parametrize("outcome", ["succeeded", "failed"])
def test_a_plan_and_its_last_action_end_as_they_did_though_the_status_always_succeeds(topics, outcome):
    recording = executed(success=outcome == "succeeded", topics=topics)
    assert recording.story == [f"execute_plan: {outcome}", f"dock r2d2: {outcome}"]
    assert recording.says("did you execute the plan?") == ("yes" if outcome == "succeeded" else "no")


@pytest.mark.parametrize(
    ("topics", "reason"), [("status hub rosout", "No dock in sight"), ("rosout", "its action (dock r2d2) failed")]
)
def test_a_plan_fails_for_its_actions_reason(topics, reason):
    assert executed(success=False, topics=topics).steps[0].reason == reason


def test_the_status_and_the_info_topic_do_not_say_how_a_plan_ended():
    assert executed(success=False, topics="status info").story == ["execute_plan: unknown", "dock r2d2: unknown"]


def test_a_plan_may_fail_on_a_requirement_after_its_action_succeeded():
    line = "[(dock r2d2):0]Error checking at end requirements: (and (docked r2d2))"
    traffic = Traffic().hub(0, "confirm", "dock r2d2").hub(5, "finish", "dock r2d2", success=True)
    traffic.log(5.1, ERROR, "executor", line).log(5.2, INFO, "executor", "Plan Failed")
    assert traffic.record().says("why did you fail?") == f"executor: {line}"


def test_a_last_action_that_the_info_topic_never_saw_run_was_done_if_the_plan_was():
    traffic = Traffic().info(1, "waiting", "beep r2d2").log(1.8, INFO, "executor", "Plan Succeeded")
    assert "beep r2d2: succeeded" in traffic.record().story


def test_the_initial_state_is_no_step_and_an_action_is_not_its_own_argument():
    init = {"status": 4, "action_full_name": ":0", "action": "INIT", "arguments": ["INIT"]}
    traffic = Traffic().add(0, "/action_execution_info", PLAN_INFO, **init).hub(1, "confirm", "patrol patrol")
    assert traffic.hub(5, "finish", "patrol patrol", success=True).record().story == ["patrol: succeeded"]
