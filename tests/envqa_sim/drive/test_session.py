"""What a person's play is recorded as."""

import time
from contextlib import closing
from itertools import product
from types import SimpleNamespace

import pytest

from envqa.io.bags import read_messages
from envqa.io.bags.bag_records import read_records, read_truth
from envqa.io.ros import topics
from envqa.ithor.actions import Action
from envqa.records import Episode, Outcome, Step
from envqa.records.pddl import short_form
from envqa_sim.drive import commands, take
from envqa_sim.drive.session import Session
from envqa_sim.drive.steering import face_the_room, point_at
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.interface import SimulatorError
from envqa_sim.scripts.instructions import InstructionScript, parse_instruction
from envqa_sim.thor.simulator import ThorSimulator
from tests.envqa_sim.drive.seated import Seated
from tests.envqa_sim.thor.conftest import machine  # noqa: F401


@pytest.fixture(scope="module")
def simulator():
    with closing(EmbeddedSimulator(frame_size=128, depth=True)) as opened:
        yield opened


@pytest.fixture
def sit(simulator, tmp_path, monkeypatch):
    monkeypatch.setattr(take, "time", SimpleNamespace(time_ns=time.time_ns, sleep=lambda _: None))
    (out := tmp_path / "bags").mkdir()

    def start(*instructions, record=True, scene="kitchen-0", simulator=simulator):
        deeds = tuple(map(parse_instruction, instructions))
        script = InstructionScript(label="list", scene=scene, kind="random", deeds=deeds)
        person = Seated(Session(simulator, [script], out, None))
        if record:
            person.send(commands.Record())
        return person

    return start


def do(person, label, name):
    """Whatever the list says."""
    room = person.session.stage.robot.room
    centre = room.extent(min(room.named(name.replace(" ", "")), key=room.distance)).centre
    assert person.seek(lambda thing, offer: (thing["name"], offer["label"]) == (name, label), (centre.x, -centre.z))


def saved(person):
    person.send(commands.Save())
    bag = person.session.stage.bag
    steps = {step.id: step for step in read_records(bag, frames=False) if isinstance(step, Step)}
    return SimpleNamespace(
        bag=bag,
        top=[step for step in steps.values() if not step.parent_id],
        children=lambda step: [child for child in steps.values() if child.parent_id == step.id],
        truth=list(read_truth(bag)),
    )


def interactions(bag, index):
    return [short_form(step) for step in bag.children(bag.top[index]) if step.action != Action.GOTO]


def named(state, argument=0):
    return next(thing for thing in state.objects if thing.id == state.object_ids[argument])


@pytest.mark.parametrize(
    "instructions",
    [
        ("find toaster", "move apple to sink", "turn on stove", "wait", "fill mug with wine", "slice tomato"),
        ("move fork out of drawer", "put cup near toaster", "tidy sink", "push bowl", "pick up spoon"),
        ("throw spoon", "throw fork to hit toaster", "throw knife to break plate", "make pot dirty", "find floor"),
    ],
)
def test_following_the_page_records_exactly_the_instructions(sit, instructions):
    person = sit(*instructions)
    person.play()
    bag = saved(person)
    steps = [step for step in bag.top if step.action != Action.MOVE or step.args[1] != "floor"]  # to free the hand
    assert [(step.action, step.args) for step in steps] == list(map(parse_instruction, instructions))
    assert {step.outcome for step in bag.top} == {Outcome.SUCCEEDED}
    assert [step.start for step in bag.top] == [state.stamp for state in bag.truth[:-1]]
    for step, state in zip(bag.top, bag.truth[1:], strict=True):
        assert all(step.start <= child.start < child.end <= step.end for child in bag.children(step))
        assert state.child_steps == tuple(map(short_form, bag.children(step)))
        assert [named(state, n).type for n in range(len(state.object_ids))] == [a for a in step.args if a != "wine"]


def test_a_move_has_a_scripts_children_and_the_bag_has_depth_and_masks(sit):
    person = sit("move apple to sink", "turn on stove")
    person.play()
    bag = saved(person)
    assert {"pickupobject apple", "gotolocation sink", "putobject apple sinkbasin"} <= set(bag.truth[1].child_steps)
    assert named(bag.truth[1]).parent_id.endswith("SinkBasin") and "on" in named(bag.truth[2]).states
    sent = [message.topic for message in read_messages(bag.bag)]
    for topic in (topics.COMPRESSED_IMAGE, topics.COMPRESSED_DEPTH, topics.MASK, topics.TF):
        assert sent.count(f"/{topic.name}") == person.screen["frames"]


def test_what_is_not_the_instruction_is_a_step_of_its_own_and_completes_nothing(sit):
    person = sit("fill mug with wine", "move apple to sink")
    do(person, "Fill with coffee", "mug")
    assert (person.screen["due"], person.screen["aside"]) == (0, "fill mug with coffee")
    assert "already full" in person.screen["hint"]
    do(person, "Empty", "mug")
    person.advance()
    while not person.screen["held"]:
        assert person.advance()
    do(person, "Put the apple here", "counter top")
    bag = saved(person)
    assert [(short_form(step), step.outcome) for step in bag.top] == [
        ("fillobject mug coffee", "succeeded"),
        ("emptyobject mug", "succeeded"),
        ("fillobject mug wine", "succeeded"),
        ("moveobject apple sink", "cancelled"),
    ]
    assert interactions(bag, 3)[-2:] == ["pickupobject apple", "putobject apple countertop"]
    assert len(bag.truth) == 5 and not bag.truth[-1].succeeded  # so "at the end of the video" is still true


def test_adjusting_reaches_everything_and_is_not_recorded(sit):
    person = sit("close fridge", record=False)
    (fridge,) = person.screen["props"]
    assert fridge["states"] == ["open"]
    person.send(commands.Act(Action.CLOSE, fridge["id"]))
    person.send(commands.Record())
    person.move(turn=1)
    bag = saved(person)
    (start,) = bag.truth
    assert bag.top == [] and "closed" in next(thing for thing in start.objects if thing.id == fridge["id"]).states


def test_a_ticked_step_fails_in_its_turn_and_cannot_be_unticked_then(sit):
    person = sit("wait", "open fridge", "break mug", "wait")
    person.tick(1)
    person.tick(2)
    person.send(commands.Tick(2, False))
    person.wait()
    assert person.screen["due"] == 2
    person.send(commands.Tick(1, False))
    person.tick(2)
    assert person.refusals == ["that step is over"]
    assert [step.outcome for step in saved(person).top] == ["succeeded", "failed", "failed"]


def test_a_wait_leaves_out_the_looking_around_before_it(sit):
    person = sit("open fridge")
    person.move(turn=1)
    looked = person.session.stage.take.stamp
    person.wait()
    person.tick(0)
    assert not person.screen["aside"] and saved(person).top[0].start == looked


def test_a_throw_that_is_chosen_without_a_click_is_aimed_too(sit):
    person = sit("pick up fork", "throw fork to hit toaster")
    while not person.screen["held"]:
        assert person.advance()
    person.choose = lambda thing, offer: None
    assert person.advance()  # up to where the toaster is in the picture
    (toaster,) = person.session.stage.robot.room.named("toaster")
    while person.screen["things"].get(toaster):
        person.move(turn=1)
    person.move(turn=-1)  # at the picture's edge
    person.send(commands.Act(Action.THROW_TO_HIT, toaster))
    assert [step.outcome for step in saved(person).top] == ["succeeded"] * 2


def test_what_is_refused_leaves_no_trace(sit):
    person = sit("open fridge")
    room = person.session.stage.robot.room
    far = next(t for t in person.screen["things"].values() if t["offers"] and t["offers"][0]["far"])
    unseen = next(
        key for key in room.named("cabinet") if not room[key]["visible"] and key not in person.screen["things"]
    )
    person.choose(far, far["offers"][0])
    person.send(commands.Act(Action.OPEN, unseen))
    person.send(commands.Act(Action.SLICE, unseen))
    person.send(commands.Act(Action.OPEN, "Nothing|1"))
    person.send(commands.Act(Action.WAIT, pixel=(128, 0)))
    person.send(commands.Load(0))
    causes = ("too far", "not in view", "cannot be done", "cannot be done", "outside the picture", "save the recording")
    assert all(cause in said for cause, said in zip(causes, person.refusals, strict=True))
    person.send(commands.Save())
    assert person.screen["phase"] == "adjusting" and not any(person.session._out.iterdir())


def test_walking_stops_at_furniture_and_stays_on_the_floor(sit):
    person = sit(record=False)
    for turn in (0, 1, 3, 5):
        person.move(turn=turn, look=-1)
        for _ in range(24):
            person.move(ahead=1)
            assert person.screen["map"]["agent"][:2] in person.screen["map"]["floor"]
    assert "something is in the way" in person.refusals


def test_a_thing_is_put_down_where_the_click_was(sit):
    person = sit("pick up fork")
    person.play()
    fork, stage = person.screen["held"], person.session.stage
    face_the_room(stage.robot)
    person.move(look=1)
    room, view = stage.robot.room, stage.view
    (floor,) = room.named("floor")
    pixels = [
        pixel for pixel in product(range(0, 128, 8), repeat=2) if view.legend.get(view.mask[pixel[::-1]]) == floor
    ]
    spots = {point_at(room, pixel, 128, float(view.depth[pixel[::-1]])): pixel for pixel in pixels}
    spot = min(spots, key=lambda spot: min(map(spot.ground_distance, stage.robot.grid.points.values())))  # open floor
    pixel = spots[spot]
    person.send(commands.Act(Action.MOVE, floor, pixel=pixel))
    assert abs(spot.y) < 0.03 and stage.robot.room.extent(fork).centre.ground_distance(spot) < 0.02


def test_a_second_take_keeps_the_first_and_a_new_session_goes_on_with_the_next_list(sit, simulator):
    bags = []
    for _ in range(2):
        (person := sit("wait")).wait()
        bags.append(saved(person).bag)
    assert sorted(bags[0].parent.iterdir()) == bags and [bag.name for bag in bags] == ["list", "list-take2"]
    scripts = [InstructionScript(label=label, scene="kitchen-0", deeds=()) for label in ("list", "other")]
    assert Session(simulator, scripts, bags[0].parent, None).index == 1


def test_a_lost_simulator_fails_the_open_step_and_saves_the_rest(sit, simulator, monkeypatch, tmp_path):
    def lost(*_, **__):
        raise SimulatorError("the player hung")

    person = sit("move apple to sink")
    while not person.screen["held"]:
        assert person.advance()
    with monkeypatch.context() as patch:
        patch.setattr(simulator, "step", lost)
        person.move(turn=1)
    assert person.screen["phase"] == "lost" and "bags/list" in person.screen["fault"]
    records = list(read_records(tmp_path / "bags/list", frames=False))
    last = [record for record in records if isinstance(record, Step)][-1]
    assert (last.action, last.outcome, last.reason) == (Action.MOVE, Outcome.FAILED, "the player hung")
    assert [record for record in records if isinstance(record, Episode)][-1].end
    person.send(commands.Load(0))
    assert person.screen["phase"] == "adjusting"


def test_ai2thor_takes_every_action_that_the_page_sends(sit, machine, scenes, monkeypatch):  # noqa: F811
    monkeypatch.setenv("STAND_IN_SCENES", str(scenes))
    machine.name_player()
    with closing(ThorSimulator(128, depth=True, start_timeout=10_000, step_timeout=10_000)) as thor:
        person = sit("open fridge", "move apple to sink", "throw fork", scene="FloorPlan1", simulator=thor)
        person.play()
        bag = saved(person)
    assert [step.outcome for step in bag.top] == ["succeeded"] * 3
    assert not machine.journal("refused")
