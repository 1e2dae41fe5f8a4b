import os
import pickle
import re
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from random import Random

import pytest

from envqa.ithor.room_state import RoomState
from envqa.records import InputError
from envqa_sim.room import Room
from envqa_sim.room_names import ROOM_KINDS, is_unseen, room_kind
from envqa_sim.scripts.generation.tasks import TASK_TYPES
from envqa_sim.scripts.generation.videos import VIDEO_KINDS, ListWriter
from envqa_sim.scripts.loading import load_scripts

FETCH = "(Goto Pickup Goto Slice Goto Put )?Goto Pickup "
SHAPES = {
    "pick_and_place_simple": FETCH + "Goto Put",
    "pick_two_obj_and_place": "Goto Pickup Goto Put Goto Pickup Goto Put",
    "pick_and_place_with_movable_recep": "Goto Pickup Goto Put Pickup Goto Put",
    "pick_clean_then_place_in_recep": FETCH + "Goto Clean Goto Put",
    "pick_heat_then_place_in_recep": FETCH + "Goto Heat Goto Put",
    "pick_cool_then_place_in_recep": FETCH + "Goto Cool Goto Put",
    "look_at_obj_in_light": "Goto Pickup Goto Toggle",
}
APPLIANCES = {"CleanObject": "sinkbasin", "HeatObject": "microwave", "CoolObject": "fridge"}
PAIRS = [
    ("OpenObject", "CloseObject"),
    ("ToggleObjectOn", "ToggleObjectOff"),
    ("DirtyObject", "CleanObject"),
    ("FillObject", "EmptyObject"),
]


@pytest.mark.parametrize("task_type", TASK_TYPES)
def test_tasks_are_completed_with_plans_shaped_like_alfreds(runner, task_type):
    for script in load_scripts(f"generated:{task_type}:3"):
        recording = runner.play(script)
        assert recording.failures == []
        verbs = " ".join(re.sub("Object|Location", "", step.action) for step in recording.top_level)
        assert re.fullmatch(SHAPES[task_type], verbs)
        assert re.fullmatch(r"(Put|Look at) (an?|two) [a-z ]+\.", recording[0].task)
        for before, state in pairwise(recording.of(RoomState)):
            if before.action == "GotoLocation" and state.action == "PickupObject":
                objects = {thing.id: thing for thing in before.objects}
                assert before.args == (objects[objects[state.object_ids[0]].parent_id].type,)
            elif before.action == "GotoLocation":
                assert before.args == (APPLIANCES.get(state.action, state.args[-1]),)


def test_two_different_objects_end_in_the_same_place(runner):
    recording = runner.play(next(load_scripts("generated:pick_two_obj_and_place")))
    one, other = recording.subject(of=4), recording.subject(of=8)
    assert one.id != other.id
    assert (one.type, one.parent_id) == (other.type, other.parent_id)


@pytest.mark.parametrize("kind", VIDEO_KINDS)
def test_videos_of_every_kind_are_completed(runner, kind):
    for script in load_scripts(f"generated:{kind}:2"):
        recording = runner.play(script)
        assert len(recording.top_level) >= 4
        assert recording.failures == []
        assert {state.kind for state in recording.of(RoomState)} == {kind}


def test_episodes_are_generated_in_real_rooms_too(real_runner):
    rooms = ["FloorPlan2", "FloorPlan321", "FloorPlan402"]
    scripts = list(load_scripts("generated:alfred:7", rooms=rooms))
    assert {script.scene for script in scripts} <= set(rooms)
    assert [real_runner.play(script).failures for script in scripts] == [[]] * 7


@pytest.fixture(scope="module")
def lists(runner):
    rooms = [Room(runner.simulator.reset(f"{kind}-{number}")) for number in range(3) for kind in ROOM_KINDS]

    def write(kind, count):
        suitable = rooms[::4] if kind == "comprehensive" else rooms
        return [ListWriter(suitable[seed % len(suitable)], Random(seed)).write(kind) for seed in range(count)]

    return write


@pytest.mark.parametrize("kind", ["random", "object-centric"])
def test_the_two_events_of_a_pair_are_about_as_frequent(lists, kind):
    counts = Counter(deed.action for deeds in lists(kind, 1800) for deed in deeds)
    for one, other in PAIRS:
        assert counts[one] > 40
        assert abs(counts[one] - counts[other]) < 3 * (counts[one] + counts[other]) ** 0.5  # a fair coin


def test_random_videos_are_varied_and_no_event_stands_out(lists):
    videos = lists("random", 400)
    events = Counter(deed for deeds in videos for deed in deeds)
    assert len({deed.action for deed in events}) == 18
    assert max(events.values()) < 0.03 * events.total()
    assert all(len({deed.action for deed in deeds}) >= 0.6 * len(deeds) for deeds in videos)


def test_centred_videos_keep_to_their_objects_or_their_actions(lists):
    for deeds in lists("object-centric", 60):
        assert len({deed.args[0] for deed in deeds}) <= 2
        assert len({deed.action for deed in deeds}) >= 4
    for deeds in lists("action-centric", 60):
        assert len({deed.action for deed in deeds}) <= 3
    for deeds in lists("exploring", 20):
        assert {deed.action for deed in deeds} == {"FindObject"}
        assert len(set(deeds)) == len(deeds)


def test_comprehensive_tasks_leave_some_appliances_on(lists):
    switches = [[d.action for d in deeds if d.args == ("stoveburner",)] for deeds in lists("comprehensive", 300)]
    endings = Counter(actions[-1] for actions in switches if actions)
    assert 0.3 < endings["ToggleObjectOn"] / endings.total() < 0.6


DIGEST = """
import hashlib
from tests.envqa_sim.blind import BlindSimulator
from envqa_sim.player import Player
from envqa_sim.scripts.loading import load_scripts
player = Player(BlindSimulator(), frame_period=1)
for name in ("generated:envqa:5", "generated:alfred:7"):
    for script in load_scripts(name, seed=3):
        print(hashlib.sha256(repr(list(player.play(script, episode_id="e", start=0))).encode()).hexdigest())
"""


def test_the_same_seed_gives_the_same_episodes_in_any_process(pytestconfig):
    def digests(hash_seed):
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        command = [sys.executable, "-c", DIGEST]
        return subprocess.check_output(command, cwd=pytestconfig.rootpath, env=environment, text=True).split()

    ones = digests("1")
    assert len(set(ones)) == 12
    assert digests("2") == ones


def test_scripts_are_small_and_no_two_seeds_share_one():
    scripts = [script for seed in (0, 1) for script in load_scripts("generated:envqa:100", seed=seed)]
    assert len({script.label for script in scripts}) == 200
    assert Counter(script.kind for script in scripts) == dict.fromkeys(VIDEO_KINDS, 40)
    assert not any(is_unseen(script.scene) for script in scripts)
    assert list(load_scripts("generated:envqa:7")) == scripts[:7]
    assert len(pickle.dumps(scripts[0])) < 500


def test_plain_generated_is_one_task_in_a_kitchen():
    (script,) = load_scripts("generated")
    assert script.kind in TASK_TYPES
    assert room_kind(script.scene) == "kitchen"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("generated:juggling", "unknown kind of episode; the kinds are envqa, alfred, exploring"),
        ("generated:random:0", "from 1 to 1000000"),
        ("generated:random:many", "from 1 to 1000000"),
        ("generated:comprehensive", "none of the rooms given is a kitchen"),
    ],
)
def test_a_bad_request_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        load_scripts(name, rooms=["bedroom-1"])
