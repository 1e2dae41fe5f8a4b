import os
import subprocess
import sys
from itertools import combinations

import pytest

from envqa.ithor.names import OBJECT_TYPES
from envqa_sim.embedded.catalogue import CATALOGUE
from envqa_sim.embedded.generation import generate_room
from envqa_sim.embedded.geometry import Bounds, rotation_matrix
from envqa_sim.embedded.interiors import HANGERS, spaces, support_levels
from envqa_sim.embedded.things import new_thing
from envqa_sim.room_names import ROOM_KINDS

ROOMS = [f"{kind}-{number}" for kind in ROOM_KINDS for number in (0, 1, 2, 1000)]
ALWAYS = {
    "kitchen": "Fridge Microwave SinkBasin Faucet StoveKnob CoffeeMachine Toaster Knife Apple Bread Mug Plate Window",
    "living_room": "Sofa ArmChair Television FloorLamp Box Drawer Laptop Vase TissueBox WateringCan Window",
    "bedroom": "Bed Desk DeskLamp Drawer Book Pen Mug Bowl Mirror Window",
    "bathroom": "Toilet BathtubBasin SinkBasin Faucet Cloth Towel Candle SoapBottle Mirror Cabinet",
}


def test_the_catalogue_has_every_type():
    assert set(OBJECT_TYPES) <= CATALOGUE.keys()


@pytest.mark.parametrize("scene", ROOMS)
def test_a_room_has_what_its_tasks_need_and_nothing_floats_or_overlaps(scene):
    room = generate_room(scene)
    things = {thing["objectId"]: thing for thing in room.things}
    assert len(things) == len(room.things) == len({thing["name"] for thing in room.things})
    assert set(ALWAYS[scene.split("-")[0]].split()) <= {thing["objectType"] for thing in room.things}
    portable = [thing for thing in room.things if thing["pickupable"]]
    for thing in portable:
        parent, box = things[thing["parentReceptacles"][0]], Bounds.of(thing)
        assert room.walls.contains(box[:3], 0.01) and room.walls.contains(box[3:], 0.01)
        assert parent["objectType"] in HANGERS or box.y0 in map(pytest.approx, support_levels(parent))
    assert not any(Bounds.of(a).overlaps(Bounds.of(b)) for a, b in combinations(portable, 2))


@pytest.mark.parametrize("scene", ROOMS[::2])
def test_everything_can_be_walked_up_to_and_seen(robot_in, scene):
    robot = robot_in(scene)
    robot.do("SetObjectStates", SetObjectStates={"stateChange": "openable", "isOpen": True})
    for object_id in [thing["objectId"] for thing in robot.metadata["objects"]]:
        robot.go_to(object_id)
        assert robot[object_id]["visible"], object_id


def test_rooms_differ_by_name_and_not_by_process():
    code = "from envqa_sim.embedded.generation import generate_room as g; print(g('kitchen-7').things)"
    runs = [
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}, text=True)
        for seed in "12"
    ]
    assert runs[0] == runs[1] != f"{generate_room('kitchen-8').things}\n"


@pytest.mark.parametrize("yaw", [0, 90, 180, 270])
def test_a_microwave_keeps_the_same_room_inside_whichever_way_it_faces(yaw):
    (space,) = spaces(new_thing("Microwave", "microwave", (0.0, 0.0, 0.0), yaw))
    right, _, forward = space.centre @ rotation_matrix((0, yaw, 0))
    assert (right, forward) == pytest.approx((0.054, -0.0325))
