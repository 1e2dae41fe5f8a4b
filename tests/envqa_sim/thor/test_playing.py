"""Whole scripts through the real Controller, with the embedded rooms behind Unity's rules on arguments."""

import json
from contextlib import closing

import pytest

from envqa.ithor.actions import Action
from envqa.records import Outcome, Sighting, Step
from envqa.records.pddl import parse_step
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.interface import SimulatorError
from envqa_sim.player import Player
from envqa_sim.scripts.loading import load_scripts
from envqa_sim.scripts.script import Script

TASK_TYPES = [
    "look_at_obj_in_light",
    "pick_and_place_simple",
    "pick_and_place_with_movable_recep",
    "pick_clean_then_place_in_recep",
    "pick_cool_then_place_in_recep",
    "pick_heat_then_place_in_recep",
    "pick_two_obj_and_place",
]
ALFRED_ONLY = {Action.GOTO, Action.PUT, Action.HEAT, Action.COOL, Action.TOGGLE}
EVERY_VERB = [
    ["find toaster", "open microwave", "move apple to microwave", "move apple out of microwave", "close microwave"],
    ["turn on faucet", "wait about 2 seconds", "turn off faucet", "slice bread", "pick up pot", "fill pot"],
    ["fill mug with coffee", "empty mug", "make plate dirty", "clean plate", "use up soap bottle", "tidy sink"],
    ["put tomato near toaster", "push lettuce", "break bowl", "throw spoon", "throw fork to hit mug"],
    ["throw potato to break window", "move pillow to garbage can"],
]


@pytest.fixture
def unity(thor, scenes, monkeypatch):
    monkeypatch.setenv("STAND_IN_SCENES", str(scenes))
    return thor


def play(simulator, script):
    return list(Player(simulator, frame_period=10**8).play(script, episode_id="e", start=0))


def deeds(emissions):
    ended = (step for step in emissions if isinstance(step, Step) and step.outcome is not Outcome.RUNNING)
    return [(step.action, step.args, step.outcome, step.reason) for step in ended if not step.parent_id]


def shortest_of(folder, task_type):
    return min(sorted(folder.glob(f"{task_type}-*/*/traj_data.json")), key=lambda path: path.stat().st_size)


def test_alfreds_trajectories_of_every_type_play_with_nothing_refused(unity, machine, valid_seen):
    for task_type in TASK_TYPES:
        (script,) = load_scripts(str(shortest_of(valid_seen, task_type)))
        emissions = play(unity, script)
        assert emissions[0].renderer == "unity"
        assert {outcome for _, _, outcome, _ in deeds(emissions)} == {Outcome.SUCCEEDED}, deeds(emissions)
        assert any(isinstance(seen, Sighting) and "held" in seen.states for seen in emissions)
    assert machine.journal("refused") == []


def test_every_verb_of_env_qa_plays_as_it_does_in_the_embedded_simulator(unity, machine, scenes, tmp_path):
    file = tmp_path / "instructions.json"
    file.write_text(json.dumps({f"FloorPlan1_physics_{n:02}": words for n, words in enumerate(EVERY_VERB)}))
    played = [deed for script in load_scripts(str(file)) for deed in deeds(play(unity, script))]
    assert machine.journal("refused") == []
    assert {action for action, _, outcome, _ in played if outcome is Outcome.SUCCEEDED} == set(Action) - ALFRED_ONLY
    with closing(EmbeddedSimulator(scenes, 64)) as embedded:
        assert played == [deed for script in load_scripts(str(file)) for deed in deeds(play(embedded, script))]


def test_alfreds_own_commands_are_refused_untranslated(thor, valid_seen):
    trajectory = json.loads(shortest_of(valid_seen, "pick_clean_then_place_in_recep").read_text())
    commands = {low["api_action"]["action"]: low["api_action"] for low in trajectory["plan"]["low_actions"]}
    thor.reset("FloorPlan10")
    for command, message in [
        (trajectory["scene"]["init_action"], "invalid arguments: rotateOnTeleport"),
        (commands["PutObject"], "invalid arguments: receptacleObjectId"),
        (commands["ToggleObjectOn"], "invalid arguments: .*coordinate"),
        ({"action": "SetObjectToggles", "objectToggles": []}, "Invalid action"),
        ({"action": "SetStateOfAllObjects", "StateChange": "CanBeDirty", "forceAction": True}, "Invalid action"),
    ]:
        with pytest.raises(ValueError, match=message):
            thor.step(**command)


def test_a_player_lost_in_a_step_fails_that_step_with_the_cause(unity, machine):
    machine.fail("crash@Pass")
    player, emissions = Player(unity, frame_period=10**8), []
    list(player.begin(Script(label="idle", scene="FloorPlan1"), episode_id="e", start=0))
    with pytest.raises(SimulatorError):
        emissions.extend(player.perform(parse_step("(Wait)"), not_before=0))
    ((action, _, outcome, reason),) = deeds(emissions)
    assert (action, outcome) == (Action.WAIT, Outcome.FAILED)
    assert "killed by signal 9" in reason
