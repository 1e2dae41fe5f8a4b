"""Records of different runs never overwrite or interleave, and the same run is never stored twice."""

import shutil

import pytest

import envqa
from envqa.cli.main import main
from envqa.io.ros.encoding import MessageEncoder
from envqa.io.ros.live_recording import LiveRecording
from envqa.records import Episode, Outcome, Step
from envqa.records.camera import CameraImage
from envqa.records.timeline import Span
from envqa.store import Store
from tests.conftest import ROOT
from tests.envqa.io.recordings import write_ros2
from tests.envqa.io.ros.robot.traffic import ABORTED, EXECUTING, SUCCEEDED, T, Traffic
from tests.envqa.io.runs.sources import DOCK, ask, driving, forget, log, says
from tests.envqa.io.sample import picture

SECOND = 10**9


def own_bag(path, *emissions):
    encoder = MessageEncoder("robot", compress=True)
    stamps = [getattr(each, "stamp", None) or each.end or each.start for each in emissions]
    encoded = [(at, *pair) for at, each in zip(stamps, emissions, strict=True) for pair in encoder.encode(each)]
    write_ros2(path, ((f"/{topic.name}", topic.type, at, data) for at, topic, data in encoded))
    return path


@pytest.mark.parametrize("origin", [T, 1], ids=["dated", "simulated"])
@pytest.mark.parametrize(("later", "y"), [(0.05, 5), (0.05, 0.5), (0, 0.02), (0.05, 0)])
def test_two_bags_of_the_same_time_are_two_runs(memory, tmp_path, origin, later, y):
    bags = driving(origin).bag(tmp_path / "a"), driving(origin + later, y).bag(tmp_path / "b")
    assert [memory.import_files(*bags).episodes, memory.import_files(*bags).episodes] == [2, 0]
    answer = ask(memory, "how far did you drive?")
    assert (answer.answer, answer.sentence) == ("20", "I travelled 20.00 m, in 2 runs, by /odom.")
    assert [episode.id for episode in memory.history().episodes()] == ["a", "b"]
    assert {(pose.y, pose.episode) for pose in memory.history("b").poses()} == {(y, "b")}


def test_two_simulations_that_differ_only_in_an_outcome(memory, tmp_path):
    for name, ending in (("good", SUCCEEDED), ("bad", ABORTED)):
        memory.import_files(
            driving(1).status(2, 1, EXECUTING, DOCK).status(4, 1, ending, DOCK).in_order().bag(tmp_path / name)
        )
    assert [says(memory, "did you dock?", episode=name) for name in ("good", "bad", "latest")] == ["yes", "no", "no"]
    assert says(memory, "how many times did you try to dock?") == "2"


def test_frames_of_the_same_simulated_time_are_each_kept(memory, tmp_path):
    for number in range(2):
        image = CameraImage(stamp=5 * SECOND, frame_id="eye", rgb=picture(number * 5), field_of_view=60)
        assert memory.import_files(own_bag(tmp_path / f"run{number}", image)).frames == 1
    first, second = memory.history().frames()
    assert first.jpeg != second.jpeg and memory.history().frame(second.id).jpeg == second.jpeg


@pytest.mark.parametrize("origin", [T, 1], ids=["dated", "simulated"])
def test_a_bag_that_was_copied_while_it_grew_is_one_run(memory, tmp_path, origin):
    whole = driving(origin).status(2, 1, EXECUTING, DOCK).status(8, 1, SUCCEEDED, DOCK).in_order()
    bag, whole.messages = whole.bag(tmp_path / "whole"), whole.messages[:50]
    early = whole.bag(tmp_path / "early")
    for path in (early, bag, early, shutil.copytree(bag, tmp_path / "copy")):
        memory.import_files(path)
    assert memory.describe().runs == ("early",)
    assert [says(memory, text) for text in ("how far did you drive?", "how many times did you dock?")] == ["10", "1"]


def test_bags_of_one_name_are_told_apart(memory, tmp_path):
    memory.import_files(*(driving(T + 3600 * n).bag(tmp_path / str(n) / "patrol") for n in range(2)))
    assert memory.describe().runs == ("patrol", "patrol~2")


def test_logs_that_begin_with_the_same_step_are_two_runs(memory, tmp_path):
    first = log(tmp_path / "a.csv", "start,action,outcome", "08:00,undock,failed", "08:05,dock,succeeded")
    second = log(tmp_path / "b.csv", "start,action,outcome", "08:00,undock,succeeded", "08:05,dock,succeeded")
    third = log(tmp_path / "c.csv", "start,action,outcome", "08:00,undock,succeeded", "08:09,dock,succeeded")
    assert [memory.import_files(first, second, third).steps for _ in range(2)] == [6, 0]
    assert [says(memory, "did anything fail?", episode=name) for name in ("", "a", "b")] == ["yes", "yes", "no"]


def test_a_log_that_grows_rotates_or_is_corrected_stays_one_run(memory, tmp_path):
    rows = [f"08:0{n},deliver,succeeded" for n in range(6)]
    assert memory.import_files(log(tmp_path / "a.csv", "start,action,outcome", *rows[:3])).steps == 3
    assert memory.import_files(log(tmp_path / "export.csv", "start,action,outcome", *rows[2:5])).steps == 2
    assert (
        memory.import_files(log(tmp_path / "a.csv", "start,action,outcome", "08:00,deliver,failed", *rows[1:])).steps
        == 1
    )
    assert (memory.describe().runs, says(memory, "how many deliveries did you make?")) == (("a",), "5")


@pytest.mark.parametrize("files", [1, 2])
@pytest.mark.parametrize("name", ["1", "morning_round"])
def test_an_episodes_name_that_comes_again_the_next_day_is_another_episode(memory, tmp_path, files, name):
    rows = f"08:00,deliver towels,{name},bring towels", f"2026-03-03T09:00,deliver insulin,{name},bring insulin"
    parts = [rows] if files == 1 else [rows[:1], rows[1:]]
    logs = [log(tmp_path / f"day{n}.csv", "start,action,episode,task", *part) for n, part in enumerate(parts)]
    assert [memory.import_files(*logs).episodes for _ in range(2)] == [2, 0]
    found = [(each.id, each.task) for each in memory.history().episodes()]
    assert found == [(name, "bring towels"), (f"{name}~2", "bring insulin")]
    forget(tmp_path, "--episode", name)
    memory.import_files(*logs, log(tmp_path / "day3.csv", "start,action,episode", f"2026-03-04T07:00,dock,{name}"))
    assert [step.args or step.action for step in memory.history().steps()] == [("insulin",), "dock"]


def test_a_publisher_that_numbers_its_steps_anew_loses_none(memory, tmp_path):
    def day(number, outcome):
        at = (T + number * 86400) * SECOND
        return (
            Episode(id="1", start=at, task=f"round {number}"),
            Step(id="2", action="open", start=at + SECOND, end=at + 2 * SECOND, parent_id="1", episode="1"),
            Step(id="1", action="dock", start=at, end=at + 3 * SECOND, outcome=outcome, episode="1"),
            Episode(id="1", start=at, end=at + 4 * SECOND),
        )

    bags = [
        own_bag(tmp_path / "first", *day(0, Outcome.FAILED)),
        own_bag(tmp_path / "rest", *day(1, Outcome.SUCCEEDED), *day(2, Outcome.CANCELLED)),
    ]
    assert [memory.import_files(*bags).steps for _ in range(2)] == [3, 0]
    for episode, outcome in zip(memory.history().episodes(), ("failed", "succeeded", "cancelled"), strict=True):
        parent, child = memory.history(episode.id).steps()
        assert (parent.outcome, child.parent_id) == (outcome, parent.id)


def test_a_log_and_a_bag_of_one_robot_tell_one_story(memory, tmp_path):
    rows = log(tmp_path / "jobs.csv", "start,end,action", "14:00:02,2026-03-02T14:00:06,deliver towels")
    memory.import_files(rows, driving().bag(tmp_path / "bag"))
    assert says(memory, "how far did you drive while delivering the towels?") in ("3.9", "4")


def test_where_a_run_left_the_robot_is_not_where_a_later_step_happened(memory, tmp_path):
    memory.import_files(
        driving().bag(tmp_path / "bag"), log(tmp_path / "jobs.csv", "start,action,outcome", "17:00,scan,failed")
    )
    answer = ask(memory, "where did you fail?")
    assert (answer.status, answer.evidence[0].pose) == ("unknown", None)


def test_forgetting_a_run_leaves_another_of_the_same_time_and_it_stays_gone(memory, tmp_path):
    bags = driving(1).bag(tmp_path / "secret_place"), driving(1, 3, metres=4).bag(tmp_path / "other")
    memory.import_files(*bags)
    forget(tmp_path, "--episode", "secret_place")
    memory.import_files(*bags, driving(1, 7, metres=2).bag(tmp_path / "third"))
    assert (says(memory, "how far did you drive?"), memory.describe().runs) == ("6", ("other", "third"))
    assert not any(b"secret_place" in path.read_bytes() for path in tmp_path.glob("m.db*"))


def test_forgetting_the_past_spares_a_new_run_that_has_no_date(memory, tmp_path):
    memory.import_files(driving(1).bag(tmp_path / "simulated"), driving(metres=3).bag(tmp_path / "old"))
    forget(tmp_path, "--until", "2026-03-03")
    assert says(memory, "how far did you drive?") == "10"
    forget(tmp_path, "--until", "2200-01-01")
    memory.import_files(driving(1, 4, metres=2).bag(tmp_path / "next"))
    assert says(memory, "how far did you drive?") == "2"


def test_an_export_keeps_the_robots_the_runs_and_the_gaps(memory, tmp_path):
    rows = log(
        tmp_path / "fleet.csv", "start,robot,action", "08:00,a,dock", "08:00,b,dock", "08:30,b,beep", "09:00,a,undock"
    )
    memory.import_files(rows, driving(1).bag(tmp_path / "one"), driving(1, 2).bag(tmp_path / "two"))
    forget(tmp_path, "--since", "2026-03-02T08:20", "--until", "2026-03-02T08:40")
    assert main(["export", "--memory", str(tmp_path / "m.db"), "--out", str(tmp_path / "out.mcap")]) == 0
    with envqa.Memory() as copy:
        copy.import_files(tmp_path / "out.mcap")
        assert sorted(copy.describe().runs) == sorted(memory.describe().runs)
        for text in ("did anything fail?", "did anything fail between 8:25 and 8:35?", "how many steps succeeded?"):
            assert ask(copy, text) == ask(memory, text)
    assert memory.import_files(tmp_path / "out.mcap") == envqa.Imported(episodes=0, steps=0, frames=0, skipped=())


def test_importing_again_with_a_robot_file_names_the_places_and_adds_no_goal(memory, tmp_path):
    bag = Traffic().goal(0, 4, 0).amcl(1, 0, 0).amcl(9, 4, 0).bag(tmp_path / "bag")
    memory.import_files(bag)
    assert memory.import_files(bag, robot=ROOT / "config" / "robot.example.yaml").steps == 0
    assert [says(memory, text) for text in ("what did you do?", "where are you?")] == ["navigate kitchen", "kitchen"]


def test_a_task_that_is_done_again_the_next_day_is_another_episode(memory, tmp_path):
    memory.import_files(
        log(tmp_path / "a.csv", "start,action,task", "08:00,scan,patrol", "2026-03-03T08:00,scan,patrol")
    )
    assert says(memory, "how many tasks did you do?") == "2"


@pytest.mark.parametrize("origin", [100, T - 86_400])
def test_a_live_run_is_called_after_its_true_start(origin):
    now = origin * 10**9
    with Store() as store:
        recording, traffic = LiveRecording(lambda: now, stored=store, is_told_of_steps=True), Traffic(origin).odom(0, 1)
        topic, kind, data, received = traffic.messages[0]
        store.write(recording.convert(topic, kind, traffic.store.deserialize_cdr(data, kind), received))
        now = T * 10**9
        store.write(recording.step_clock((T - origin) * 10**9))
        assert [run.id for run in store.runs(Span())] == ["live-2026-03-02-140000"]
