import json

import numpy as np
import pytest

from envqa.records import InputError
from envqa_sim.embedded.geometry import Bounds
from envqa_sim.embedded.interiors import facing, slabs
from envqa_sim.embedded.ithor import read_room
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.room_names import FLOOR_PLANS

NAME = "FloorPlan1_physics.json"


@pytest.fixture
def objects(scenes):
    return json.loads((scenes / NAME).read_text())


def test_every_room_loads_and_alfreds_floor_is_reachable(scenes, layouts):
    simulator, shares = EmbeddedSimulator(scenes), []
    for name in FLOOR_PLANS:
        assert simulator.reset(name)["sceneName"] == f"{name}_physics"
        ours = {(point["x"], point["z"]) for point in simulator.step("GetReachablePositions")["actionReturn"]}
        shares.append(np.mean([(x, z) in ours for x, z in np.load(layouts / f"{name}-layout.npy").round(2).tolist()]))
    assert min(shares) > 0.6
    assert np.mean(shares) > 0.95


def test_a_counter_that_turns_a_corner_leaves_the_floor_between_its_arms(scenes):
    things = {thing["objectId"]: thing for thing in read_room(scenes / NAME).things}
    counter = things["CounterTop|-01.87|+00.95|-01.21"]
    assert Bounds.of(counter).covers(-1.0, -1.0)
    assert [any(slab.covers(*place) for slab in slabs(counter)) for place in ((-1, -1), (-1.9, 0), (-1, -2.5))] == [
        False,
        True,
        True,
    ]


def test_cabinets_without_a_rotation_face_the_room(scenes):
    things = {thing["objectId"]: thing for thing in read_room(scenes / "FloorPlan3_physics.json").things}
    assert [facing(things[f"Cabinet|{place}"]) for place in ("-01.46|+00.78|+00.47", "+00.58|+00.78|-02.05")] == [
        90,
        270,
    ]


def test_holders_found_from_boxes_are_those_that_unity_lists(scenes):
    agreed = []
    for name in FLOOR_PLANS[::5]:
        path = scenes / f"{name}_physics.json"
        unity = json.loads(path.read_text())
        for thing in read_room(path).things:
            if thing["pickupable"] and (listed := unity[thing["objectId"]]["parentReceptacles"]):
                agreed.append((thing["parentReceptacles"] or [None])[0] in listed)
    assert np.mean(agreed) > 0.95


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("shape", [dict, lambda o: list(o.values()), lambda o: {"objects": list(o.values())}])
def test_a_file_one_level_down_in_any_shape_gives_the_same_room(scenes, objects, tmp_path, shape, encoding):
    (tmp_path / "rooms").mkdir()
    (tmp_path / "rooms" / NAME).write_text(json.dumps(shape(objects), indent=1), encoding=encoding, newline="\r\n")
    assert EmbeddedSimulator(tmp_path).reset("FloorPlan1") == EmbeddedSimulator(scenes).reset("FloorPlan1")


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"objectId": 7}, "'objectId' is missing or is not text"),
        ({"axisAlignedBoundingBox": None}, "should come from AI2-THOR 5"),
        ({"position": {"x": 1e9, "y": 0, "z": 0}}, "'position' should have"),
        ({"rotation": {"x": float("nan"), "y": 0, "z": 0}}, "'rotation' should have"),
        ({"objectOrientedBoundingBox": {"cornerPoints": [[0, 0]]}}, "eight 'cornerPoints'"),
        ({"controlledObjects": "burner"}, "list of text"),
        ({"mass": "heavy"}, "'mass' should be"),
    ],
)
def test_a_faulty_object_is_named(objects, tmp_path, change, complaint):
    entries = list(objects.values())
    entries[2] |= change
    (tmp_path / NAME).write_text(json.dumps(entries))
    with pytest.raises(InputError, match=f"{NAME}, object 3: .*{complaint}"):
        read_room(tmp_path / NAME)


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda entries: json.dumps(entries)[:5000], "cut short"),
        (lambda entries: "{}", "lists no objects"),
        (lambda entries: json.dumps([{}] * 1001), "limit of 1000"),
        (lambda entries: json.dumps(entries + entries[:1]), "used twice"),
        (lambda entries: json.dumps([e for e in entries if e["objectType"] != "Floor"]), "no object of type Floor"),
    ],
)
def test_a_faulty_file_is_named(objects, tmp_path, spoil, complaint):
    (tmp_path / NAME).write_text(spoil(list(objects.values())))
    with pytest.raises(InputError, match=f"{NAME}.*{complaint}"):
        read_room(tmp_path / NAME)


def test_a_missing_folder_or_room_says_what_is_needed(tmp_path):
    with pytest.raises(InputError, match="--scenes"):
        EmbeddedSimulator().reset("FloorPlan1")
    with pytest.raises(InputError, match="not a folder"):
        EmbeddedSimulator(tmp_path / "absent")
    with pytest.raises(InputError, match="holds no files"):
        EmbeddedSimulator(tmp_path)
    (tmp_path / NAME).touch()
    with pytest.raises(InputError, match=r"no FloorPlan2_physics\.json"):
        EmbeddedSimulator(tmp_path).reset("FloorPlan2")


def test_a_fridge_cools_even_where_its_metadata_says_that_it_does_not(robot_in, scenes):
    robot = robot_in("FloorPlan28", scenes)
    robot.force("OpenObject", robot.one("Fridge"))
    apple = robot.create("Apple", into=robot.one("Fridge"))
    assert robot[apple]["temperature"] == "Cold"
