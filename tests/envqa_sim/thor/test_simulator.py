import argparse
import json
import math
from contextlib import closing

import pytest

from envqa.records import Box, InputError
from envqa_research.cli import data
from envqa_sim.interface import SimulatorError
from envqa_sim.thor.simulator import ThorSimulator
from tests.envqa_sim.thor.stand_in import MUG, SPOON


def test_a_room_is_loaded_with_alfreds_camera(thor, machine):
    assert thor.reset("FloorPlan2")["sceneName"] == "FloorPlan2_physics"
    reset, initialize = machine.commands()[-2:]
    assert reset["action"] == "Reset"
    assert (initialize["fieldOfView"], initialize["gridSize"]) == (60, 0.25)
    assert thor.rooms == ("FloorPlan2", "FloorPlan10")
    assert len(machine.journal("launch")) == 1


def test_actions_pass_through_untouched_and_metadata_is_a_snapshot(thor, machine):
    before = thor.reset("FloorPlan10_physics")
    after = thor.step("MoveAhead", moveMagnitude=0.25, forceAction=True)
    assert machine.commands()[-1] == {
        "action": "MoveAhead",
        "moveMagnitude": 0.25,
        "forceAction": True,
        "sequenceId": 2,
    }
    assert [state["agent"]["position"]["z"] for state in (before, after)] == [0, 0.25]


def test_a_command_larger_than_a_pipe_arrives_whole(thor, machine):
    thor.reset("FloorPlan10")
    positions = [{"x": index, "y": 0.9, "z": 0} for index in range(20_000)]
    thor.step("GetInteractablePoses", objectId=MUG, positions=positions)
    assert machine.commands()[-1]["positions"] == positions


@pytest.mark.parametrize("last_action", ["Pass", "GetReachablePositions"])
def test_the_view_is_upright_and_boxes_only_the_objects_in_it(thor, last_action):
    thor.reset("FloorPlan10")
    thor.step("MoveAhead")
    thor.step(last_action)
    view = thor.view()
    assert view.boxes == {MUG: Box(10, 20, 14, 29)}
    assert view.rgb.shape == (64, 64, 3)
    assert (view.rgb[0, 0].tolist(), view.rgb[-1, 0].tolist()) == ([255, 0, 0], [1, 1, 1])
    assert view.rgb.flags.c_contiguous and view.rgb.flags.writeable


def test_the_mask_tells_objects_from_walls_and_depth_is_in_true_metres(machine):
    machine.name_player()
    with closing(ThorSimulator(64, depth=True)) as thor:
        thor.reset("FloorPlan10")
        view = thor.view()
    assert [view.legend.get(number) for number in view.mask[[20, 28, 28], [10, 13, 14]]] == [MUG, MUG, None]
    assert view.depth[[0, 20, 63], 10].tolist() == pytest.approx([math.inf, 1, 2], abs=1e-5)


def test_materials_and_lights_follow_the_seed_only_when_asked_to(thor, machine):
    def colour(simulator, seed):
        simulator.reset("FloorPlan2", seed)
        return tuple(simulator.view().rgb[0, 0].tolist())

    assert colour(thor, 1) == colour(thor, 2) == (255, 0, 0)
    with closing(ThorSimulator(64, vary=True)) as varied:
        assert colour(varied, 1) == colour(varied, 1) != colour(varied, -(2**40) + 2)
    last = ["SetRandomSeed", "RandomizeMaterials", "RandomizeLighting"]
    assert [command["action"] for command in machine.commands()[-3:]] == last and machine.journal("refused") == []


def test_a_failed_action_has_its_reason(thor):
    thor.reset("FloorPlan10")
    metadata = thor.step("PickupObject", objectId=SPOON)
    assert not metadata["lastActionSuccess"]
    assert "not found" in metadata["errorMessage"]


def test_an_unknown_action_or_argument_is_refused_and_the_player_lives_on(thor, machine):
    thor.reset("FloorPlan10")
    for action, arguments, message in [
        ("Juggle", {}, "Invalid action: Juggle"),
        ("PickupObject", {"objectId": MUG, "gently": True}, "invalid arguments: gently"),
        ("ThrowObject", {}, "missing arguments: moveMagnitude"),
    ]:
        with pytest.raises(ValueError, match=message):
            thor.step(action, **arguments)
    assert thor.step("Pass")["lastActionSuccess"]
    assert len(machine.journal("launch")) == 1


def test_a_generated_room_is_refused_without_starting_unity(thor, machine):
    with pytest.raises(InputError, match=r"living_room-3 is a generated room.*--sim embedded"):
        thor.reset("living_room-3")
    assert machine.journal("launch") == []


def test_an_unknown_room_is_refused_and_the_loaded_one_stays(thor):
    thor.reset("FloorPlan2")
    with pytest.raises(InputError, match="no room 'FloorPlan99'"):
        thor.reset("FloorPlan99")
    assert thor.step("Pass")["sceneName"] == "FloorPlan2_physics"


def test_nothing_works_before_a_reset_or_after_closing(thor):
    for _ in range(2):
        for call in (thor.view, lambda: thor.step("Pass")):
            with pytest.raises(SimulatorError, match="not running"):
                call()
        thor.reset("FloorPlan10")
        thor.close()


def test_rooms_are_dumped_as_maps_of_id_to_object(machine, tmp_path, capsys):
    machine.name_player()
    parser = argparse.ArgumentParser()
    data.add_arguments(parser)
    assert data.run(parser.parse_args(["rooms", "--from-thor", "--out", str(tmp_path)])) == 0
    rooms = {path.name: json.loads(path.read_text()) for path in (tmp_path / "ithor").iterdir()}
    objects = {MUG: {"objectId": MUG, "objectType": "Mug"}, SPOON: {"objectId": SPOON, "objectType": "Spoon"}}
    assert rooms == {"FloorPlan2_physics.json": objects, "FloorPlan10_physics.json": objects}
    assert "Apache-2.0" in capsys.readouterr().err
