import json

import numpy as np
import pytest

from envqa.ithor.alfred import read_trajectory
from envqa.ithor.room_state import RoomState
from envqa.records import InputError, Pose
from envqa.records.camera import CameraImage
from envqa.records.pddl import short_form
from envqa_sim.embedded.geometry import rotation_matrix
from envqa_sim.room import Point, Room
from envqa_sim.scripts.alfred.ids import IdMap
from envqa_sim.scripts.alfred.model_axes import new_rotation
from envqa_sim.scripts.cues import StepFailedError
from envqa_sim.scripts.generation.tasks import TASK_TYPES
from envqa_sim.scripts.loading import load_scripts


def first(folder, pattern):
    return min(folder.glob(f"{pattern}*/*/traj_data.json"))


def replay(runner, path):
    (script,) = load_scripts(str(path))
    return runner.play(script)


def altered(path, tmp_path, change):
    document = json.loads(path.read_text())
    change(document)
    (tmp_path / "traj_data.json").write_text(json.dumps(document))
    return tmp_path / "traj_data.json"


@pytest.mark.parametrize("pattern", [*TASK_TYPES, "*Sliced"])
def test_a_replay_has_the_plans_steps_and_an_image_for_each_low_action(real_runner, valid_unseen, pattern):
    path = first(valid_unseen, pattern)
    trajectory, recording = read_trajectory(path), replay(real_runner, path)
    assert recording.failures == []
    assert [(step.action, step.args) for step in recording.top_level] == [step.deed for step in trajectory.steps]
    for index, step in enumerate(trajectory.steps):
        assert recording.children(index) == [short_form(low.deed) for low in step.children]
        assert recording.top_level[index].end - recording.top_level[index].start == 100 * len(step.low_actions)
    assert len(recording.of(CameraImage)) == 1 + len(json.loads(path.read_text())["plan"]["low_actions"])
    assert (recording[0].label, recording[0].task) == (trajectory.task_id, trajectory.task)


def test_the_agent_ends_where_alfreds_planner_meant_it_to(real_runner, valid_unseen):
    path = first(valid_unseen, "pick_and_place_simple")
    plan = json.loads(path.read_text())["plan"]["high_pddl"]
    *_, location = (step["planner_action"]["location"] for step in plan if "location" in step["planner_action"])
    x, z = (int(cells) / 4 for cells in location.split("|")[1:3])
    pose = replay(real_runner, path).of(Pose)[-1]
    assert (pose.x, pose.y) == pytest.approx((z, -x))


@pytest.mark.parametrize(
    ("pattern", "action", "before", "after"),
    [
        ("pick_clean_then_place_in_recep-Bowl", "CleanObject", "dirty", "clean"),
        ("look_at_obj_in_light", "ToggleObject", "off", "on"),
    ],
)
def test_alfreds_starting_states_are_set_and_changed(real_runner, valid_unseen, pattern, action, before, after):
    recording = replay(real_runner, first(valid_unseen, pattern))
    moment = [state.action for state in recording.of(RoomState)].index(action)
    assert before in recording.subject(0, of=moment).states
    assert after in recording.subject(moment, of=moment).states


def test_furniture_survives_the_set_up(real_runner, valid_unseen):
    types = {thing.type for thing in replay(real_runner, first(valid_unseen, "*-219")).objects(0).values()}
    assert {"sofa", "floorlamp", "garbagecan"} <= types


def test_a_failed_action_is_recorded_with_its_reason_and_play_goes_on(real_runner, valid_unseen, tmp_path):
    def misplace(document):
        commands = (low["api_action"] for low in document["plan"]["low_actions"])
        next(command for command in commands if command["action"] == "PickupObject")["objectId"] = "Mug|+50|+1|+50"

    recording = replay(real_runner, altered(first(valid_unseen, "look_at_obj_in_light"), tmp_path, misplace))
    assert [reason for _, reason in recording.failures] == ["this version of the room has no mug there"]
    assert (recording.top_level[-1].action, recording.top_level[-1].outcome) == ("ToggleObject", "succeeded")


def test_the_simulators_own_refusal_names_objects_and_not_their_ids(real_runner, valid_unseen, tmp_path):
    def leave_it_shut(document):
        lows = document["plan"]["low_actions"]
        lows[:] = [low for low in lows if low["api_action"]["action"] != "OpenObject"]

    recording = replay(real_runner, altered(first(valid_unseen, "pick_cool"), tmp_path, leave_it_shut))
    assert "the fridge is closed; open it first" in [reason for _, reason in recording.failures]
    assert not any("|" in step.reason for step in recording.steps)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d["scene"].pop("object_poses"), "scene lacks the field 'object_poses'"),
        (lambda d: d["scene"]["init_action"].update(x="far"), "scene is malformed"),
        (lambda d: d["scene"]["init_action"].update(x=float("nan")), "nan is not a finite number"),
    ],
)
def test_a_damaged_scene_is_refused_when_it_is_loaded(valid_unseen, tmp_path, change, message):
    with pytest.raises(InputError, match=f"traj_data.json: .*{message}"):
        load_scripts(str(altered(first(valid_unseen, "look"), tmp_path, change)))


def test_furniture_that_changed_its_type_is_found_by_its_place_alone(real_runner):
    room = Room(real_runner.simulator.reset("FloorPlan401"))
    assert IdMap(room).resolve("Cart|-03.21|+00.00|+00.15", room).startswith("SideTable|")
    with pytest.raises(StepFailedError, match="has no cart there"):
        IdMap(room).resolve("Cart|-01.00|+00.00|+02.00", room)


@pytest.mark.parametrize("old", [Point(0, 0, 0), Point(20, 130, 275), Point(0, 40, 90)])
def test_a_turned_model_is_laid_as_the_old_one_lay(old):
    expected = rotation_matrix(old) @ rotation_matrix((0, 90, 0))
    assert np.allclose(rotation_matrix(new_rotation("fork", old)), expected, atol=1e-6)
    assert new_rotation("mug", old) == old
