import copy
import json
import subprocess
import sys
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from envqa_sim.embedded.geometry import Bounds
from envqa_sim.embedded.interiors import drawer_travel, support_levels
from envqa_sim.embedded.simulator import EmbeddedSimulator


def test_metadata_has_only_keys_that_unity_sends_and_all_of_an_objects(robot, data):
    unity = json.loads((data / "scenes" / "FloorPlan10-event.json").read_text())
    assert robot.metadata.keys() <= unity.keys()
    assert robot.metadata["agent"].keys() == unity["agent"].keys()
    assert robot[robot.one("Apple")].keys() == unity["objects"][0].keys() | {"colour"}


def test_the_agent_walks_exactly_where_it_is_told_that_it_can(robot):
    reachable = {(p["x"], p["z"]) for p in robot.do("GetReachablePositions")}
    for _ in range(4):
        while not (refusal := robot.attempt("MoveAhead")):
            position = robot.metadata["agent"]["position"]
            assert (position["x"], position["z"]) in reachable
        assert "is blocking the agent" in refusal
        robot.do("RotateRight")


def test_a_forced_walk_is_never_blocked(robot):
    start = robot.metadata["agent"]["position"]["z"]
    for _ in range(40):
        robot.force("MoveAhead")
    assert robot.metadata["agent"]["position"]["z"] == start + 10


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"x": 0.1}, "grid"), ({"y": 1.2}, "standing height"), ({"z": 30.0}, "a wall"), ({"horizon": 75}, "horizon")],
)
def test_a_bad_teleport_is_refused_unless_forced(robot, change, reason):
    pose = {**robot.metadata["agent"]["position"], "rotation": 0, "horizon": 0, "standing": True} | change
    assert reason in robot.attempt("TeleportFull", **pose)
    robot.force("TeleportFull", **pose)


def test_the_camera_stops_at_its_limits(robot):
    robot.do("LookUp")
    assert "horizon" in robot.attempt("LookUp", degrees=15)
    assert robot.metadata["agent"]["cameraHorizon"] == -30


@pytest.mark.parametrize(
    ("action", "arguments", "complaint"),
    [
        ("Fly", {}, "no action 'Fly'"),
        ("PutObject", {"objectId": "x", "receptacleObjectId": "y"}, "no argument 'receptacleObjectId'"),
        ("PickupObject", {}, "needs the argument 'objectId'"),
        ("PickupObject", {"object_id": "x"}, "no argument 'object_id'"),
        ("MoveAhead", {"moveMagnitude": "far"}, "cannot take 'far'"),
        ("RotateLeft", {"degrees": float("nan")}, "cannot take nan"),
        ("SetObjectPoses", {"objectPoses": [{"objectName": "x"}]}, "position should map"),
    ],
)
def test_a_malformed_action_raises(robot, action, arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        robot.simulator.step(action, **arguments)


def test_an_object_must_be_in_view_and_near(robot):
    bread = robot.one("Bread")
    robot.go_to(bread)
    robot.do("RotateRight", degrees=180)
    assert not robot[bread]["visible"]
    assert "out of view" in robot.attempt("PickupObject", bread)
    robot.do("RotateRight", degrees=180)
    robot.do("PickupObject", bread)
    assert robot.metadata["inventoryObjects"] == [{"objectId": bread, "objectType": "Bread"}]
    assert "already holding" in robot.attempt("PickupObject", robot.one("Knife"), forceAction=True)


def test_a_closed_receptacle_takes_nothing_and_hides_what_it_has(robot):
    fridge, apple = robot.one("Fridge"), robot.create("Apple")
    robot.go_to(fridge)
    assert "is closed" in robot.attempt("PutObject", fridge, forceAction=True)
    robot.do("OpenObject", fridge)
    robot.do("PutObject", fridge)
    assert robot[apple]["visible"]
    assert Bounds.of(robot[apple]).y0 in map(pytest.approx, support_levels(robot[fridge]))
    robot.do("CloseObject", fridge)
    assert (robot[apple]["visible"], robot[apple]["temperature"]) == (False, "Cold")
    assert "shut inside" in robot.attempt("PickupObject", apple)
    assert robot.do("GetInteractablePoses", apple) == []


def test_things_put_on_one_surface_keep_apart_and_in_view(robot):
    table = robot.one("DiningTable")
    robot.go_to(table)
    mugs = [robot.create("Mug", into=table) for _ in range(6)]
    assert all(robot[mug]["visible"] and robot[mug]["parentReceptacles"] == [table] for mug in mugs)
    boxes = [Bounds.of(robot[i]).grown(-0.001) for i in robot[table]["receptacleObjectIds"]]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_what_does_not_fit_or_belong_goes_in_only_by_force(robot):
    toaster, drawer = robot.one("Toaster"), robot.one("Drawer")
    robot.create("BasketBall")
    robot.go_to(toaster)
    assert "takes only BreadSliced" in robot.attempt("PutObject", toaster)
    robot.go_to(drawer)
    robot.do("OpenObject", drawer)
    assert "no room" in robot.attempt("PutObject", drawer)
    robot.force("PutObject", drawer)


def test_a_container_carries_its_contents(robot):
    bowl = robot.create("Bowl", into=robot.one("DiningTable"))
    egg = robot.create("Egg", into=bowl)
    robot.force("PickupObject", bowl)
    assert "in the agent's hand" in robot.attempt("PutObject", bowl, forceAction=True)
    for action, target in (("RotateLeft", None), ("MoveAhead", None), ("PutObject", robot.one("SinkBasin"))):
        robot.force(action, target)
        assert robot[egg]["visible"] or target
        assert Bounds.of(robot[bowl]).contains(Bounds.of(robot[egg]).centre)
    assert robot[bowl]["receptacleObjectIds"] == [egg]


def test_a_drawer_slides_out_with_its_contents(robot):
    drawer = robot.one("Drawer")
    robot.force("OpenObject", drawer)
    fork = robot.create("Fork", into=drawer)
    outside = Bounds.of(robot[fork]).centre
    robot.force("CloseObject", drawer)
    inside = Bounds.of(robot[fork]).centre
    assert Bounds.of(robot[drawer]).contains(inside)
    assert sum(abs(a - b) for a, b in zip(outside, inside, strict=True)) == pytest.approx(drawer_travel(robot[drawer]))


def test_a_microwave_cooks_only_when_shut_and_the_heat_fades(robot):
    microwave = robot.one("Microwave")
    robot.force("OpenObject", microwave)
    potato = robot.create("Potato", into=microwave)
    assert "is open" in robot.attempt("ToggleObjectOn", microwave, forceAction=True)
    robot.force("CloseObject", microwave)
    assert not robot[potato]["isCooked"]
    robot.force("ToggleObjectOn", microwave)
    assert "is running" in robot.attempt("OpenObject", microwave, forceAction=True)
    robot.force("ToggleObjectOff", microwave)
    assert (robot[potato]["isCooked"], robot[potato]["temperature"]) == (True, "Hot")
    for _ in range(55):
        robot.do("Pass")
    assert (robot[potato]["isCooked"], robot[potato]["temperature"]) == (True, "RoomTemp")


def test_a_knob_heats_what_is_in_the_pan_on_its_burner(robot):
    robot.do("DisableTemperatureDecay")
    knob = robot.one("StoveKnob")
    (burner,) = robot[knob]["controlledObjects"]
    potato = robot.create("Potato", into=robot.create("Pan", into=burner))
    assert "cannot be turned" in robot.attempt("ToggleObjectOn", burner, forceAction=True)
    robot.force("ToggleObjectOn", knob)
    robot.force("ToggleObjectOff", knob)
    for _ in range(55):
        robot.do("Pass")
    assert (robot[potato]["isCooked"], robot[potato]["temperature"]) == (True, "Hot")


def test_the_coffee_machine_fills_a_mug(robot):
    mug = robot.create("Mug", into=robot.one("CoffeeMachine"))
    robot.force("ToggleObjectOn", robot.one("CoffeeMachine"))
    assert robot[mug]["fillLiquid"] == "coffee"


@pytest.mark.parametrize(
    ("action", "kind", "flag", "arguments"),
    [
        ("DirtyObject", "Plate", "isDirty", {}),
        ("UseUpObject", "SoapBottle", "isUsedUp", {}),
        ("CookObject", "Potato", "isCooked", {}),
        ("BreakObject", "Window", "isBroken", {}),
        ("SliceObject", "Bread", "isSliced", {}),
        ("ToggleObjectOn", "Faucet", "isToggled", {}),
        ("FillObjectWithLiquid", "Pot", "isFilledWithLiquid", {"fillLiquid": "wine"}),
    ],
)
def test_a_state_changes_once_and_only_where_it_can(robot, action, kind, flag, arguments):
    target = robot.one(kind)
    robot.force(action, target, **arguments)
    assert robot[target][flag]
    assert "already" in robot.attempt(action, target, forceAction=True, **arguments)
    assert "cannot be" in robot.attempt(action, robot.one("Knife"), forceAction=True, **arguments)


@pytest.mark.parametrize(
    ("kind", "last"),
    [
        ("Apple", "AppleSliced_2"),
        ("Bread", "BreadSliced_8"),
        ("Lettuce", "LettuceSliced_7"),
        ("Potato", "PotatoSliced_8"),
        ("Tomato", "TomatoSliced_6"),
        ("Egg", "EggCracked_0"),
    ],
)
def test_slicing_leaves_the_pieces_that_alfred_names(robot, kind, last):
    table, whole = robot.one("DiningTable"), robot.create(kind)
    assert "put it down" in robot.attempt("SliceObject", whole)
    robot.go_to(table)
    robot.do("PutObject", table)
    robot.do("SliceObject", whole)
    assert not robot[whole]["visible"]
    assert "has been sliced" in robot.attempt("PickupObject", whole, forceAction=True)
    assert robot[f"{whole}|{last}"]["parentReceptacles"] == [table]
    robot.do("PickupObject", f"{whole}|{last}")


def test_a_held_object_is_placed_at_a_spawn_point_but_not_onto_another(robot):
    table = robot.one("DiningTable")
    points = robot.do("GetSpawnCoordinatesAboveReceptacle", table, anywhere=True)
    first = robot.create("Egg")
    spot = next(point for point in points if not robot.attempt("PlaceObjectAtPoint", first, position=point))
    assert (robot[first]["parentReceptacles"], robot.metadata["inventoryObjects"]) == ([table], [])
    assert "no room" in robot.attempt("PlaceObjectAtPoint", robot.create("Egg"), position=spot)


def pose_of(thing, **changes):
    return {"objectName": thing["name"], "position": thing["position"], "rotation": thing["rotation"]} | changes


def test_setting_poses_copies_removes_and_finds_the_new_holders(robot):
    apple, fridge, table = (robot[robot.one(kind)] for kind in ("Apple", "Fridge", "DiningTable"))
    inside = {**fridge["position"], "y": support_levels(fridge)[1]}
    above = {**table["position"], "y": support_levels(table)[0]}
    robot.do(
        "SetObjectPoses", objectPoses=[pose_of(table), pose_of(apple, position=inside), pose_of(apple, position=above)]
    )
    loose = [thing for thing in robot.metadata["objects"] if thing["pickupable"] or thing["moveable"]]
    assert [thing["name"] for thing in loose] == [table["name"], apple["name"], f"{apple['name']}_copy_2"]
    assert [thing["parentReceptacles"] for thing in loose[1:]] == [[fridge["objectId"]], [table["objectId"]]]
    assert loose[1]["objectId"] == "Apple|{x:+06.2f}|{y:+06.2f}|{z:+06.2f}".format(**inside)


def test_an_unknown_name_fails_after_the_removal_as_in_unity(robot):
    stranger = pose_of(robot[robot.one("Apple")], objectName="Nobody")
    assert "Nobody" in robot.attempt("SetObjectPoses", objectPoses=[stranger])
    assert robot.all("Apple") == []


def test_states_are_set_for_all_that_can_have_them(robot):
    robot.do("SetObjectStates", SetObjectStates={"stateChange": "dirtyable", "isDirty": True})
    assert all(thing["isDirty"] == thing["dirtyable"] for thing in robot.metadata["objects"])
    robot.do("SetObjectStates", SetObjectStates={"stateChange": "dirtyable", "objectType": "Pan"})
    assert (robot[robot.one("Pan")]["isDirty"], robot[robot.one("Pot")]["isDirty"]) == (False, True)


AIMED = ("PickupObject", "PutObject", "OpenObject", "CloseObject", "SliceObject", "BreakObject", "ToggleObjectOn")
KINDS = ("Apple", "Bowl", "Egg", "Mug", "Pan", "Drawer", "Fridge", "DiningTable", "Floor", "SinkBasin", "Microwave")
DEEDS = st.one_of(
    st.tuples(st.sampled_from(AIMED), st.sampled_from(KINDS), st.just({})),
    st.tuples(st.just("PushObject"), st.sampled_from(KINDS), st.just({"moveMagnitude": 900})),
    st.tuples(st.sampled_from(("MoveAhead", "RotateLeft", "LookDown", "DropHandObject")), st.none(), st.just({})),
    st.tuples(st.just("ThrowObject"), st.none(), st.just({"moveMagnitude": 200})),
)


@settings(max_examples=40)
@given(st.lists(DEEDS, min_size=15, max_size=40))
def test_any_run_of_actions_keeps_the_links_true_and_old_snapshots_unchanged(deeds):
    simulator = EmbeddedSimulator()
    first = metadata = simulator.reset("kitchen-1")
    untouched = copy.deepcopy(first)
    ids = {thing["objectType"]: thing["objectId"] for thing in first["objects"]}
    for action, kind, arguments in deeds:
        metadata = simulator.step(action, forceAction=True, **arguments, **({"objectId": ids[kind]} if kind else {}))
    things = metadata["objects"]
    downwards = {(t["objectId"], child) for t in things for child in t["receptacleObjectIds"] or ()}
    assert downwards == {(parent, t["objectId"]) for t in things for parent in t["parentReceptacles"] or ()}
    assert [t["objectId"] for t in things if t["isPickedUp"]] == [t["objectId"] for t in metadata["inventoryObjects"]]
    assert not any(t["isMoving"] for t in things)
    assert json.loads(json.dumps(metadata, allow_nan=False)) == metadata
    assert first == untouched == simulator.reset("kitchen-1")


def test_playing_without_looking_never_imports_mujoco():
    code = (
        "import sys; from envqa_sim.embedded.simulator import EmbeddedSimulator as S;"
        "s = S(); s.reset('bedroom-0'); s.step('Pass'); sys.exit('mujoco' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
