"""On metadata that Unity wrote."""

import json

import pytest

from envqa_sim import labels
from envqa_sim.room import Room


@pytest.fixture
def metadata(data):
    return json.loads((data / "scenes" / "FloorPlan10-event.json").read_text())


def only(room, name):
    (object_id,) = room.named(name)
    return object_id


def test_the_direct_receptacle_is_told_from_the_others_that_unity_lists(metadata):
    room = Room(metadata)
    vase = "Vase|-01.44|+00.18|+02.58"
    assert len(room[vase]["parentReceptacles"]) == 2
    assert room.parent(vase).startswith("Shelf|")
    assert room.hiders(only(room, "egg")) == [only(room, "fridge")]
    assert room.basin(only(room, "sink")) == room.parent(only(room, "mug"))


def test_a_burner_is_on_when_its_knob_is(metadata):
    knob = next(thing for thing in metadata["objects"] if thing["objectType"] == "StoveKnob")
    knob["isToggled"] = True
    room = Room(metadata)
    lit = [burner for burner in room.named("stoveburner") if labels.states(room, burner) == ("on",)]
    assert lit == knob["controlledObjects"]


def test_states_attributes_and_positions_are_in_the_words_and_axes_of_records(metadata):
    room = Room(metadata)
    mug = next(thing for thing in labels.object_states(room) if thing.type == "mug")
    assert (mug.states, mug.attributes, mug.portable) == (("clean", "intact", "empty"), ("material:ceramic",), True)
    assert mug.position == pytest.approx((-0.84, 0.67, 0.82), abs=0.03)
    pose = labels.pose(room, stamp=1, episode="e")
    assert (pose.x, pose.y, pose.yaw) == pytest.approx((-1.25, 0, -1.5708), abs=1e-3)
