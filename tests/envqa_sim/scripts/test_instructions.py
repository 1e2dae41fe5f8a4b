import json
import math
from collections import Counter

import pytest

from envqa.ithor.room_state import RoomState
from envqa.records import InputError
from envqa.records.pddl import short_form
from envqa_sim.scripts.instructions import describe, parse_instruction
from envqa_sim.scripts.loading import load_scripts


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("move pot to the stove burner", "moveobject pot stoveburner"),
        ("move egg out of microwave", "moveobjectoutof egg microwave"),
        ("put cd near t v stand", "putobjectnear cd tvstand"),
        ("turn on the stove", "toggleobjecton stoveburner"),
        ("throw basket ball to hit shower door", "throwobjecttohit basketball showerdoor"),
        ("fill pot", "fillobject pot water"),
        ("fill cup with wine and  see the wine", "fillobject cup wine"),
        ("if pan is clean, make pan dirty", "dirtyobject pan"),
        ("wait about 2 seconds", "wait"),
        (" Use up the Toilet Paper. ", "useupobject toiletpaper"),
    ],
)
def test_irregular_spellings_are_read(text, step):
    assert short_form(parse_instruction(text)) == step


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("juggle apple", "unknown instruction 'juggle apple'"),
        ("move unicorn to sink", "'move unicorn to sink' has an unknown object 'unicorn'"),
        ("fill mug with lava", "unknown liquid 'lava'"),
        ("move " + "a to " * 10**5, "may have 200 characters"),
    ],
    ids=["verb", "object", "liquid", "length"],
)
def test_an_unknown_instruction_is_refused_by_name(text, message):
    with pytest.raises(InputError, match=message):
        parse_instruction(text)


def test_every_published_instruction_is_read_and_can_be_written_back(instructions):
    lists = json.loads(instructions.read_text())
    scripts = {script.label: script for script in load_scripts(str(instructions))}
    assert {label: len(script.deeds) for label, script in scripts.items()} == {k: len(v) for k, v in lists.items()}
    deeds = {deed for script in scripts.values() for deed in script.deeds}
    assert all(parse_instruction(describe([deed])) == deed for deed in deeds)
    finds = Counter(script.kind for script in scripts.values() for deed in script.deeds if deed.action == "FindObject")
    assert list(finds) == ["exploring"]
    kinds = [scripts[f"FloorPlan{key}"].kind for key in ("10_physics_14", "410_physics_14", "10_physics_33")]
    assert kinds == ["object-centric", "random", "comprehensive"]


@pytest.mark.parametrize(
    ("instruction", "before", "after"),
    [
        ("close fridge", "open", "closed"),
        ("open microwave", "closed", "open"),
        ("turn off stove", "on", "off"),
        ("turn off microwave", "on", "off"),
        ("turn on laptop", "off", "on"),
        ("clean bowl", "dirty", "clean"),
        ("make bowl dirty", "clean", "dirty"),
        ("fill mug with wine", "empty", "wine"),
        ("use up soap bottle", "unused", "used_up"),
        ("break plate", "intact", "broken"),
    ],
)
def test_the_starting_state_is_arranged_so_that_the_instruction_changes_it(runner, instruction, before, after):
    recording = runner.follow(instruction)
    assert recording.failures == []
    assert before in recording.subject(0).states
    assert after in recording.subject().states


def test_a_state_that_already_holds_is_undone_first(runner):
    recording = runner.follow("fill mug with wine", "fill mug with coffee")
    assert [step for step in recording.interactions(1) if "mug" in step] == ["emptyobject mug", "fillobject mug coffee"]


def test_a_portable_object_that_the_room_lacks_is_added_but_a_fixture_is_not(runner):
    recording = runner.follow("move plunger to sink", "find bed", "push plunger")
    assert recording.subject(0).type == "plunger"
    assert recording.failures == [("findobject bed", "the room has no bed")]


def test_a_move_has_children_with_the_real_receptacle(runner):
    recording = runner.follow("move bread to sink")
    assert recording.top_level[0].args == ("bread", "sink")
    assert {"pickupobject bread", "putobject bread sinkbasin"} <= set(recording.children(0))
    assert recording.place(recording.subject(0), 0) != recording.place(recording.subject()) == "sinkbasin"


def test_a_list_keeps_to_one_instance_of_a_type(runner):
    recording = runner.follow("open drawer", "move fork to drawer", "find toaster", "move spoon to drawer")
    assert len({state.object_ids[-1] for state in recording.of(RoomState)[1:] if "drawer" in state.args}) == 1


def test_a_sliced_object_is_replaced_by_pieces_that_later_steps_use(runner):
    recording = runner.follow("slice apple", "move apple to plate")
    whole = recording.subject(0, of=1)
    pieces = [thing for thing in recording.objects(1).values() if thing.id.startswith(whole.id)]
    assert len(pieces) > 1
    assert all(piece.type == "apple" and "sliced" in piece.states for piece in pieces)
    assert recording.subject().id in [piece.id for piece in pieces]
    assert recording.place(recording.subject()) == "plate"


def test_a_broken_egg_is_broken_and_a_second_one_is_provided(runner):
    recording = runner.follow("break egg", "slice egg")
    assert recording.failures == []
    assert [thing for thing in recording.objects(1).values() if thing.type == "egg" and "broken" in thing.states]


def test_a_container_carries_its_contents_into_the_microwave_and_out(runner):
    recording = runner.follow("move potato to bowl", "move bowl to microwave", "move potato out of microwave")
    assert recording.failures == []
    assert recording.place(recording.objects(2)[recording.subject(2).parent_id], 2) == "microwave"
    assert recording.place(recording.subject()) not in ("bowl", "microwave")


def test_what_is_to_be_moved_out_starts_inside(runner):
    recording = runner.follow("move apple out of microwave")
    assert recording.place(recording.subject(0), 0) == "microwave"
    assert recording.failures == []


@pytest.mark.parametrize(("scene", "place"), [("kitchen-0", "sink"), ("bedroom-1", "bed"), ("living_room-2", "sofa")])
def test_tidying_empties_the_receptacle(runner, scene, place):
    recording = runner.follow(f"tidy {place}", scene=scene)
    receptacle = recording.subject().id

    def clutter(moment):
        return [t for t in recording.objects(moment).values() if t.portable and t.parent_id.startswith(receptacle)]

    assert clutter(0)
    assert not clutter(1)


@pytest.mark.parametrize("anchor", ["garbage can", "sink", "stove burner", "pot", "microwave"])
def test_near_is_close_by_and_neither_in_nor_on(runner, anchor):
    recording = runner.follow(f"put tomato near {anchor}")
    tomato, other = recording.subject(), recording.subject(argument=1)
    assert recording.failures == []
    assert not recording.place(tomato).startswith(other.type)
    assert math.dist(tomato.position[:2], other.position[:2]) < 0.8
    assert f"putobject tomato {recording.place(tomato)}" in recording.children(0)


def test_a_throw_to_hit_spares_what_a_throw_to_break_breaks(runner):
    recording = runner.follow("throw apple to hit window", "throw apple to break window")
    assert recording.failures == []
    assert [recording.subject(moment, argument=1).states for moment in (1, 2)] == [("intact",), ("broken",)]


def test_a_throw_that_the_metadata_shows_to_miss_is_a_failure(runner, monkeypatch):
    step = runner.simulator.step

    def feeble(action, **arguments):
        return step(action, **{**arguments, "moveMagnitude": 0} if action == "ThrowObject" else arguments)

    monkeypatch.setattr(runner.simulator, "step", feeble)
    recording = runner.follow("throw apple to hit window")
    assert recording.failures == [("throwobjecttohit apple window", "4 throws missed the window")]


@pytest.mark.parametrize("verb", ["push", "throw"])
def test_pushing_and_throwing_move_the_object(runner, verb):
    recording = runner.follow(f"{verb} lettuce")
    assert math.dist(recording.subject(0).position, recording.subject().position) > 0.02
    assert "held" not in recording.subject().states


def test_a_blocked_way_is_walked_around(runner, monkeypatch):
    step, blocked = runner.simulator.step, []

    def stumble_once(action, **arguments):
        if action == "MoveAhead" and not blocked:
            blocked.append(True)
            return {**step("Pass"), "lastActionSuccess": False, "errorMessage": "a door is in the way"}
        return step(action, **arguments)

    monkeypatch.setattr(runner.simulator, "step", stumble_once)
    assert runner.follow("find fridge", "find sink").failures == []
    assert blocked


def test_published_lists_of_every_kind_are_carried_out_in_their_room(real_runner, instructions):
    labels = [f"FloorPlan10_physics_{number}" for number in ("01", "07", "16", "24", "34")]
    scripts = [script for script in load_scripts(str(instructions)) if script.label in labels]
    assert len({script.kind for script in scripts}) == 5
    for script in scripts:
        recording = real_runner.play(script)
        assert [(step.action, step.args) for step in recording.top_level] == list(script.deeds)
        assert recording.failures == []
