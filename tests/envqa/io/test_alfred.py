import json
import math
import shutil

import pytest

from envqa.io.importer import import_paths
from envqa.records import InputError
from envqa.records.pddl import short_form
from envqa.records.stamps import has_clock
from envqa.records.timeline import Span, StepFilter
from envqa.store import Store
from tests.envqa.store.sample import everything_in


@pytest.fixture
def trajectory(valid_unseen):
    return min(valid_unseen.glob("pick_cool_then_place_in_recep-Bread-*/*/traj_data.json"))


def imported(*paths):
    memory = Store()
    return memory, import_paths(paths, memory)


def test_the_plan_becomes_steps_and_its_interactions_their_children(trajectory):
    memory, report = imported(trajectory)
    plan = [step["discrete_action"] for step in json.loads(trajectory.read_text())["plan"]["high_pddl"]]
    steps = list(memory.steps(StepFilter(top_level=True)))
    assert [(s.action, list(s.args)) for s in steps] == [
        (p["action"], p["args"]) for p in plan if p["action"] != "NoOp"
    ]
    assert report.steps == len(steps) and not any(has_clock(step.start) for step in steps)
    cooling = next(step for step in steps if step.action == "CoolObject")
    assert [short_form(child) for child in memory.steps(StepFilter(parent_id=cooling.id), limit=3)] == [
        "openobject fridge",
        "putobject bread fridge",
        "closeobject fridge",
    ]


def test_dead_reckoning_arrives_where_the_planner_meant_to(trajectory):
    memory, _ = imported(trajectory)
    plan = json.loads(trajectory.read_text())["plan"]["high_pddl"]
    _, x, z, quarter_turns, _ = plan[0]["planner_action"]["location"].split("|")
    first = next(memory.steps(StepFilter()))
    pose = memory.pose_at(first.episode, first.end)
    assert (pose.x, pose.y) == (int(z) / 4, -int(x) / 4)
    assert math.remainder(pose.yaw + int(quarter_turns) * math.pi / 2, math.tau) == pytest.approx(0)


def test_frames_beside_a_trajectory_are_imported_and_twice_adds_nothing(data):
    memory, report = imported(data / "unity-frames")
    before = everything_in(memory)
    again = import_paths([data / "unity-frames"], memory)
    assert report.episodes == 3 and all(len(memory.frame_ids(Span(episode=e.id))) > 20 for e in memory.episodes())
    assert (again.episodes, again.steps, again.frames, everything_in(memory)) == (0, 0, 0, before)


def test_the_last_import_is_the_latest_and_episodes_do_not_interleave(valid_unseen):
    first, second = sorted(valid_unseen.glob("*/*/traj_data.json"))[:2]
    memory, _ = imported(second, first)
    assert memory.episode("latest").label == first.parent.name
    earlier, later = memory.episodes()
    assert earlier.end < later.start


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_memory(encoding, trajectory, tmp_path):
    text = json.dumps(json.loads(trajectory.read_text()), indent=2).replace("\n", "\r\n")
    (tmp_path / "saved.json").write_bytes(text.encode(encoding))
    assert everything_in(imported(tmp_path / "saved.json")[0]) == everything_in(imported(trajectory)[0])


DAMAGE = {
    "cut short": lambda text: text[: len(text) // 2],
    "is empty": lambda text: "",
    "not valid JSON": lambda text: "step,action\n1,go\n",
    "not an ALFRED trajectory": lambda text: "[1, 2]",
    "has no plan": lambda text: json.dumps(json.loads(text) | {"plan": None}),
    "lacks the field 'low_actions'": lambda text: text.replace('"low_actions"', '"lows"'),
    "'action' should be text": lambda text: text.replace('"GotoLocation"', "7"),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_bad_file_is_refused_by_name_but_only_skipped_in_a_folder(cause, trajectory, tmp_path):
    bad = tmp_path / "bad" / "traj_data.json"
    bad.parent.mkdir()
    bad.write_text(DAMAGE[cause](trajectory.read_text()))
    shutil.copytree(trajectory.parent, tmp_path / "good")
    with pytest.raises(InputError, match=f"bad/traj_data.json.*{cause}"):
        imported(bad)
    _, report = imported(tmp_path)
    ((what, why, count),) = report.skipped
    assert (report.episodes, what, count) == (1, str(bad), 1) and cause in why


def test_alfreds_test_splits_have_no_plan(tests_seen):
    _, report = imported(tests_seen)
    assert report.episodes == 0 and ["no plan" in skip.why for skip in report.skipped] == [True] * 3


def test_a_json_file_of_another_name_is_told_by_its_contents(trajectory, instructions, tmp_path):
    (tmp_path / "mine.json").write_text(trajectory.read_text()[:5000])
    with pytest.raises(InputError, match=r"mine.json.*cut short.*the 1 read before it are stored"):
        imported(trajectory, tmp_path / "mine.json")
    with pytest.raises(InputError, match="envqa collect"):
        imported(instructions)
