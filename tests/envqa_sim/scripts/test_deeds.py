"""Single PDDL steps, as a person drives the agent."""

import pytest

from envqa.ithor.actions import Action
from envqa.records import InputError
from envqa.records.pddl import parse_step

EVERY_ACTION = """
GotoLocation fridge; FindObject toaster; OpenObject fridge; CloseObject fridge; ToggleObjectOn faucet;
ToggleObjectOff faucet; ToggleObject lightswitch; DirtyObject mug; PickupObject mug; CleanObject mug; HeatObject mug;
CoolObject mug; PutObject mug countertop; FillObject mug coffee; EmptyObject mug; MoveObject apple sink;
MoveObjectOutOf apple sink; MoveObject fork sink; TidyObject sink; PutObjectNear apple toaster; PushObject apple;
SliceObject bread; UseUpObject soapbottle; BreakObject plate; ThrowObject spoon; ThrowObjectToHit spoon window;
ThrowObjectToBreak potato window; Wait
""".split(";")  # noqa: SIM905


def test_every_action_can_be_performed(runner):
    recording = runner.drive(*EVERY_ACTION)
    assert {step.action for step in recording.top_level} == set(Action)
    assert recording.failures == []


def test_any_letter_case_and_spelling_is_recorded_in_one_way(runner):
    (step,) = runner.drive("(pickupOBJECT Butter_Knife)").top_level
    assert (step.action, step.args, step.outcome) == ("PickupObject", ("butterknife",), "succeeded")


def test_what_hides_an_object_is_opened_and_closed_again(runner):
    recording = runner.drive("MoveObject apple fridge", "PickupObject apple")
    assert recording.interactions(1) == ["openobject fridge", "pickupobject apple", "closeobject fridge"]


def test_a_lone_interaction_is_not_repeated_as_a_child(runner):
    assert runner.drive("OpenObject fridge").interactions(0) == []


@pytest.mark.parametrize(("action", "state"), [("HeatObject", "hot"), ("CoolObject", "cold")])
def test_heating_and_cooling_leave_the_object_in_the_hand(runner, action, state):
    assert {state, "held"} <= set(runner.drive("PickupObject bread", f"{action} bread").subject().states)


def test_a_held_object_is_washed_in_the_sink(runner):
    recording = runner.drive("DirtyObject pan", "PickupObject pan", "CleanObject pan")
    assert recording.interactions(2) == [
        "putobject pan sinkbasin", "toggleobjecton faucet", "toggleobjectoff faucet", "pickupobject pan",
    ]  # fmt: skip
    assert "clean" in recording.subject().states


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        ("PutObject mug fridge", "the agent is not holding the mug"),
        ("HeatObject mug", "the agent is not holding the mug"),
        ("PickupObject fridge", "the fridge cannot be picked up"),
        ("PickupObject toiletpaper", "the room has no toilet paper"),
        ("CloseObject fridge", "the fridge is already closed"),
        ("OpenObject apple", "the apple cannot be opened"),
        ("ToggleObject apple", "the apple cannot be turned on"),
        ("PushObject window", "the window is fixed in place"),
        ("MoveObject apple bread", "the bread cannot hold anything"),
        ("MoveObjectOutOf bread microwave", "the bread is not in the microwave"),
        ("PutObjectNear fridge fridge", "the room has only one fridge"),
        ("ThrowObjectToBreak apple fridge", "the fridge cannot be broken"),
    ],
)
def test_an_impossible_step_fails_with_its_reason_and_driving_goes_on(runner, step, reason):
    assert runner.drive(step, "Wait").failures == [(step.lower(), reason)]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("Juggle apple", "unknown action 'Juggle'; the actions are GotoLocation, "),
        ("PickupObject unicorn", "unknown object 'unicorn'"),
        ("FillObject mug lava", "unknown liquid 'lava'"),
        ("PutObject mug", "PutObject takes two arguments, not 1"),
        ("Wait mug", "Wait takes no arguments, not 1"),
    ],
)
def test_an_unknown_step_is_refused_before_anything_is_recorded(runner, step, message):
    runner.drive()
    with pytest.raises(InputError, match=message):
        runner.player.perform(parse_step(step), not_before=0)
