import json
import re
from contextlib import closing

import pytest

from envqa.io.export.pddl_problem import format_problem
from envqa.io.importer import import_paths
from envqa.ithor.actions import Action
from envqa.records import Episode, InputError, Outcome, Sighting, Step
from envqa.records.pddl import parse_step
from envqa.store import Store
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.player import Player
from envqa_sim.scripts.loading import load_scripts
from tests.envqa.io.export.validation import dropped, parse_export, swapped, validate
from tests.envqa_sim.thor.test_playing import EVERY_VERB, TASK_TYPES, shortest_of

pytestmark = pytest.mark.filterwarnings("ignore:.parseString. deprecated")  # in unified-planning

EPISODE = Episode(id="7", start=0, task="chill the mug\n(:goal (and))")


@pytest.fixture
def memory():
    with Store() as memory:
        yield memory


def record(memory, plan, *others):
    deeds = map(parse_step, plan.split(", ") if plan else ())
    steps = [
        Step(id=f"s{n}", action=deed.action, args=deed.args, start=10 * n, end=10 * n + 9, episode=EPISODE.id)
        for n, deed in enumerate(deeds)
    ]
    memory.write([EPISODE, *steps, *others])


def seen(kind, stamp, place="", *states, instance=1):
    name = f"{kind}{instance}"
    return Sighting(
        id=f"{name}@{stamp}", stamp=stamp, type=kind, object_id=name, place=place, states=states, episode=EPISODE.id
    )


def initial_and_goal(memory):
    parts = format_problem(EPISODE, memory).partition("(:init")[2].split("(:goal")
    return [set(re.findall(r"\(([^()]+)\)", part)) for part in parts]


@pytest.mark.parametrize("task_type", TASK_TYPES)
def test_alfreds_plans_are_valid_and_need_their_steps_in_order(memory, valid_seen, task_type):
    import_paths([shortest_of(valid_seen, task_type)], memory)
    problem, actions = parse_export(memory.episode("latest"), memory)
    assert validate(problem, actions)
    walks = [index for index, action in enumerate(actions) if action.action.name == "gotolocation"]
    for index in {*range(len(actions))} - {*walks[1:]}:  # a later walk may be to another place of the same name
        assert not validate(problem, dropped(actions, index)), actions[index]
    assert not validate(problem, swapped(actions, 0))


def test_played_env_qa_episodes_are_valid_and_need_their_last_step(memory, scenes, tmp_path):
    file = tmp_path / "instructions.json"
    file.write_text(json.dumps({f"FloorPlan1_physics_{n:02}": words for n, words in enumerate(EVERY_VERB)}))
    with closing(EmbeddedSimulator(scenes, 64)) as simulator:
        for script in load_scripts(str(file)):
            emissions = Player(simulator, frame_period=10**8).play(script, episode_id=script.label, start=0)
            memory.write(record for record in emissions if isinstance(record, Episode | Step | Sighting))
    assert len(memory.episodes()) == len(EVERY_VERB)
    for episode in memory.episodes():
        problem, actions = parse_export(episode, memory)
        assert validate(problem, actions), episode.label
        assert not validate(problem, actions[:-1]), episode.label


def test_the_domain_has_exactly_the_actions_that_steps_have(memory):
    record(memory, "")
    problem, actions = parse_export(EPISODE, memory)
    assert {action.name for action in problem.actions} == {action.lower() for action in Action}
    assert validate(problem, actions)


@pytest.mark.parametrize(
    "plan",
    [
        "GotoLocation desk, PickupObject mug",
        "PickupObject mug, PutObject mug desk",
        "PickupObject mug, HeatObject mug",
        "HeatObject mug, CoolObject mug",
        "PickupObject knife, SliceObject apple",
        "OpenObject safe, CloseObject safe",
        "ToggleObjectOff desklamp, ToggleObjectOn desklamp",
        "DirtyObject mug, CleanObject mug",
        "FillObject mug wine, FillObject mug coffee",
        "FillObject mug wine, EmptyObject mug",
        "MoveObject egg pan, MoveObjectOutOf egg pan",
        "MoveObject egg pan, TidyObject pan, PushObject pan, MoveObject egg pan",
        "ThrowObject egg, PutObjectNear egg pan",
        "DirtyObject mug, MoveObject mug sink, ToggleObjectOn faucet, DirtyObject mug",
    ],
)
def test_order_matters(memory, plan):
    record(memory, plan)
    problem, actions = parse_export(EPISODE, memory)
    assert validate(problem, actions)
    assert not validate(problem, [actions[-1], *actions[:-1]])


@pytest.mark.parametrize(
    "plan",
    [
        "PickupObject mug, PutObject apple desk",
        "PickupObject mug, PickupObject apple",
        "BreakObject mug, ThrowObjectToBreak apple mug",
        "UseUpObject tissuebox, UseUpObject tissuebox",
        "MoveObject egg pan, MoveObjectOutOf egg fridge",
    ],
)
def test_no_problem_is_bent_to_fit_an_impossible_record(memory, plan):
    record(memory, plan)
    assert not validate(*parse_export(EPISODE, memory))


def test_the_start_is_what_was_first_seen_and_the_goal_what_was_left(memory):
    sightings = [seen("mug", 1, "desk", "coffee", "dirty"), seen("mug", 5, "shelf"), seen("fridge", 30, "", "closed")]
    record(memory, "MoveObject mug fridge, EmptyObject mug, FillObject mug wine", *sightings, seen("pen", 1, "desk"))
    initial, goal = initial_and_goal(memory)
    assert {"in mug desk", "filled-with mug coffee", "dirty mug", "closed fridge", "hand-empty"} <= initial
    assert not any("shelf" in fact or "pen" in fact for fact in initial)
    assert goal == {"in mug fridge", "full mug", "filled-with mug wine", "hand-empty"}


def test_a_thing_first_seen_after_it_was_handled_says_nothing_of_the_start(memory):
    record(memory, "MoveObject mug fridge", seen("mug", 9, "fridge"))
    assert "in mug fridge" not in initial_and_goal(memory)[0]


@pytest.mark.parametrize(("cabinets", "valid"), [(1, False), (2, True)])
def test_only_a_room_with_two_cabinets_lets_one_be_opened_twice(memory, cabinets, valid):
    sightings = [seen("cabinet", 1, "", "closed", instance=n) for n in range(cabinets)]
    record(memory, "OpenObject cabinet, OpenObject cabinet", *sightings)
    assert bool(validate(*parse_export(EPISODE, memory))) == valid


def test_toggling_a_lit_lamp_turns_it_off(memory):
    record(memory, "ToggleObject desklamp", seen("desklamp", 1, "", "on"))
    assert initial_and_goal(memory)[1] == {"off desklamp"}
    assert validate(*parse_export(EPISODE, memory))


def test_failed_attempts_and_children_are_no_part_of_the_problem(memory):
    failed = Step(id="f", action="Dock", start=20, outcome=Outcome.FAILED, episode=EPISODE.id)
    child = Step(id="c", action="Grasp", args=("mug",), start=1, parent_id="s0", episode=EPISODE.id)
    record(memory, "pickupobject Mug#2", failed, child)
    assert initial_and_goal(memory)[1] == {"holding mug_2"}
    assert validate(*parse_export(EPISODE, memory))


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("Wait, Dock charger", r"episode 7, step s1: \(dock charger\) is not an action"),
        ("HeatObject", "has 0 arguments.*takes 1"),
        ("FillObject mug tea", "water, coffee, wine"),
        ("PickupObject water", "only FillObject takes a liquid"),
    ],
)
def test_steps_outside_the_domain_are_named(memory, plan, message):
    record(memory, plan)
    with pytest.raises(InputError, match=message):
        format_problem(EPISODE, memory)
