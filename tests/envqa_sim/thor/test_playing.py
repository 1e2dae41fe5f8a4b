"""Whole scripts through the real Controller, with the embedded rooms behind Unity's rules."""

import json
from contextlib import closing

import pytest

from envqa.ithor.actions import Action
from envqa.ithor.room_state import RoomState
from envqa.records import Outcome, Sighting, Step
from envqa.records.pddl import parse_step
from envqa_sim.choice import rooms_for_generated_scripts
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.interface import SimulatorError
from envqa_sim.player import Player
from envqa_sim.room_names import is_unseen
from envqa_sim.scripts.instructions import InstructionScript, parse_instruction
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
    ["throw potato to break window", "move tomato to garbage can"],
]


def play(simulator, script):
    return list(Player(simulator, frame_period=10**8).play(script, episode_id="e", start=0))


def deeds(emissions):
    ended = (step for step in emissions if isinstance(step, Step) and step.outcome is not Outcome.RUNNING)
    return [(step.action, step.args, step.outcome, step.reason) for step in ended if not step.parent_id]


def follow(simulator, *instructions):
    return play(
        simulator,
        InstructionScript(label="list", scene="FloorPlan1", deeds=tuple(map(parse_instruction, instructions))),
    )


def reasons(emissions):
    return [reason for *_, reason in deeds(emissions)]


def subject(emissions, moment):
    state = [each for each in emissions if isinstance(each, RoomState)][moment]
    return next(thing for thing in state.objects if thing.id == state.object_ids[0])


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


def test_generated_tasks_copy_what_the_room_has_and_keep_out_of_the_test_rooms(unity, machine):
    rooms = rooms_for_generated_scripts(unity)
    assert len(rooms) == 116 and not any(map(is_unseen, rooms))
    for script in load_scripts("generated:pick_two_obj_and_place:3", rooms=rooms):
        emissions = play(unity, script)
        assert reasons(emissions) == [""] * 8
        one, other = subject(emissions, 4), subject(emissions, 8)
        assert one.id != other.id and (one.type, one.parent_id) == (other.type, other.parent_id)
        before = unity.reset(script.scene)["objects"]
        assert len(emissions[-2].objects) - len(before) in (0, 1)  # nothing has vanished
    actions = [command["action"] for command in machine.commands()]
    assert "SetObjectPoses" in actions and "CreateObject" not in actions


def test_a_shattered_thing_stays_where_it_broke_and_a_copy_takes_over(unity):
    emissions = follow(unity, "push mug", "break mug", "move mug to sink")
    assert reasons(emissions) == [""] * 3
    whole, broken, spare = (subject(emissions, moment) for moment in (1, 2, 3))
    assert "broken" in broken.states and broken.position == pytest.approx(whole.position, abs=0.1)
    assert spare.id != broken.id and "intact" in spare.states


def test_what_is_used_up_is_recorded_so_although_unity_never_says_it(unity):
    emissions = follow(unity, "find soap bottle", "use up soap bottle")
    assert reasons(emissions) == ["", ""]
    assert "unused" in subject(emissions, 1).states and "used_up" in subject(emissions, 2).states
    assert "unused" in subject(follow(unity, "find soap bottle"), 1).states


def test_what_unity_cannot_do_fails_with_a_reason_that_can_be_spoken(unity):
    assert reasons(follow(unity, "find pillow", "move apple to stove", "throw bread to break window")) == [
        "the room has no pillow",
        "the apple is not a valid Object Type to be placed in the stove burner",
        "4 throws did not break the window",
    ]
