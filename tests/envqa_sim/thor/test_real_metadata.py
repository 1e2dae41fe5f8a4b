"""Our reading of what Unity itself reported, with no simulator in between."""

import json
from collections import Counter

import pytest

from envqa.ithor.room_state import STATE_GROUPS
from envqa_sim import labels
from envqa_sim.embedded.ithor import read_room
from envqa_sim.room import Room
from envqa_sim.scripts.robot import reason_in
from envqa_sim.thor.simulator import CONSUMABLES


@pytest.fixture(scope="module")
def event(data):
    return json.loads((data / "scenes" / "FloorPlan10-event.json").read_text())


@pytest.fixture(scope="module")
def rooms(scenes, event):
    return {
        file.stem.removesuffix("_physics"): Room({**event, "objects": list(json.loads(file.read_text()).values())})
        for file in scenes.glob("*.json")
    }


def places(room):
    things = {thing.id: thing for thing in labels.object_states(room)}
    return [(thing.type, things[thing.parent_id].type) for thing in things.values() if thing.parent_id]


def test_the_agent_and_its_camera_are_where_unity_says(event):
    room = Room(event)
    assert room.camera._asdict() == pytest.approx(event["cameraPosition"], abs=1e-4)
    pose = labels.pose(room, stamp=1, episode="e")
    assert (pose.x, pose.y, pose.yaw, room.horizon, room.held_id) == pytest.approx((-1.25, 0, -1.5708, 0, ""), abs=1e-4)


def test_every_object_of_every_room_has_known_states_and_a_place_of_its_own(rooms):
    things = [thing for room in rooms.values() for thing in labels.object_states(room)]
    assert (len(rooms), len(things)) == (120, 5672)
    for thing in things:
        assert sum(any(word in group for word in thing.states) for group in STATE_GROUPS) == len(thing.states)
        assert thing.position != (0, 0, 0) or thing.type == "floor"
    liquids = {(thing.type, word) for thing in things for word in thing.states if word in ("water", "wine", "coffee")}
    assert liquids == {("winebottle", "wine")}


def test_furniture_is_never_in_what_merely_touches_it(rooms):
    found = Counter(pair for room in rooms.values() for pair in places(room))
    assert {place for name, place in found if name in ("diningtable", "sofa", "desk", "chair")} == {"floor"}
    assert not {name for name, _ in found} & {"countertop", "fridge", "floor", "faucet", "window", "toilet"}
    assert (found["microwave", "countertop"], found["television", "tvstand"]) == (17, 11)


def test_what_lies_on_a_table_is_not_on_the_chair_beside_it(rooms):
    assert {("laptop", "diningtable"), ("book", "diningtable")} <= set(places(rooms["FloorPlan201"]))
    assert ("book", "chair") in places(rooms["FloorPlan326"])


def test_unitys_word_on_where_things_lie_agrees_with_their_geometry(rooms, scenes):
    agreed = Counter()
    for name in sorted(rooms)[::4]:
        room = rooms[name]
        for thing in read_room(scenes / f"{name}_physics.json").things:
            if thing["pickupable"] and (parent := room.parent(thing["objectId"])):
                agreed[[parent] == thing["parentReceptacles"]] += 1
    assert agreed[True] > 0.97 * agreed.total() > 400


def test_knobs_basins_and_what_is_shut_away_are_found(rooms):
    for room in rooms.values():
        assert all(room[room.switch(burner)]["objectType"] == "StoveKnob" for burner in room.named("stoveburner"))
        assert all(room.basin(sink).endswith("SinkBasin") for sink in room.named("sink"))
    kitchen = rooms["FloorPlan1"]
    (egg,) = kitchen.named("egg")
    assert kitchen.hiders(egg) == kitchen.named("fridge") and "cold" in labels.states(kitchen, egg)


def test_unity_reports_nothing_as_consumable(rooms):
    things = [thing for room in rooms.values() for thing in room.listed.values()]
    assert not any(thing["canBeUsedUp"] for thing in things)
    assert {thing["objectType"] for thing in things} > CONSUMABLES


def test_a_thing_with_an_empty_box_is_at_its_position(event):
    mug = next(thing for thing in event["objects"] if thing["objectType"] == "Mug")
    origin = dict.fromkeys("xyz", 0.0)
    shards = mug | {
        "isBroken": True,
        "axisAlignedBoundingBox": {"cornerPoints": None, "center": origin, "size": origin},
    }
    (before,), (after,) = (labels.object_states(Room({**event, "objects": [each]})) for each in (mug, shards))
    assert after.position == pytest.approx(before.position, abs=0.1)


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (
            "NullReferenceException: Target object not found within the specified visibility.. trace:   at Unity"
            "StandardAssets.Characters.FirstPerson.BaseFPSAgentController.getInteractableSimObjectFromId ()\n  at b",
            "Target object not found within the specified visibility",
        ),
        (
            "InvalidOperationException: Fridge|+00.97|+00.00|+01.25 must have the property CanPickup to be picked up."
            ". trace:   at a",
            "the fridge must have the property CanPickup to be picked up",
        ),
        ("System.ArgumentException: Bad value.\nParameter name: x. trace:   at a", "Bad value"),
        ("Apple_f33eaaa0 is already dirty!", "the apple is already dirty"),
    ],
)
def test_an_error_is_told_without_its_trace(event, message, reason):
    assert reason_in(message, Room(event)) == reason
