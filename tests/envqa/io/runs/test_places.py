"""The robot file's places, which a run keeps."""

import subprocess
import sys

import pytest

import envqa
from envqa.records.timeline import Span
from envqa.records.types import Place
from envqa.store import Store
from tests.envqa.io.ros.robot.traffic import Traffic
from tests.envqa.io.runs.sources import says

PLACES = "places: {cellar: [20, 20], desk: [2, 0], hall: {x: 9, y: 9, radius: 3}, booth: [9, 9]}\n"
THERE = "were you in the cellar?"


def drive(memory, folder, robot=PLACES):
    traffic = Traffic()
    for second in range(9):
        traffic.odom(second, second / 2).amcl(second, second / 2, 0)
    (folder / "robot.yaml").write_text(robot)
    memory.import_files(traffic.bag(folder / "bag"), robot=folder / "robot.yaml")


def command(folder, *words):
    subprocess.run([sys.executable, "-m", "envqa", *words, "--memory", "m.db"], cwd=folder, check=True)


def test_a_place_that_was_never_visited_is_answered_from_the_poses(memory, tmp_path):
    drive(memory, tmp_path)
    assert says(memory, THERE) == "no" and says(memory, "how long were you in the cellar?") == "0"
    assert says(memory, "were you in the hall?") != "no"  # a pose in the booth would not have named it


def test_places_in_another_frame_than_the_poses_tell_nothing(memory, tmp_path):
    drive(memory, tmp_path, PLACES + "frame: site")
    assert says(memory, THERE) != "no"


def test_places_are_exported_and_forgotten_with_their_run(memory, tmp_path):
    drive(memory, tmp_path)
    command(tmp_path, "export", "--format", "mcap", "--out", "out")
    with envqa.Memory(tmp_path / "other.db") as other:
        other.import_files(tmp_path / "out")
    with Store(tmp_path / "other.db") as store:
        assert next(store.runs(Span())).places[0] == Place("cellar", 20, 20, 1, "map")
    command(tmp_path, "forget", "--episode", "bag", "--yes")
    memory.import_files(tmp_path / "bag", robot=tmp_path / "robot.yaml")
    assert not any(b"cellar" in file.read_bytes() for file in tmp_path.glob("m.db*"))


def test_an_incident_lies_where_odometry_has_carried_the_last_pose():
    traffic = Traffic().add(0, "/bumper", "std_msgs/msg/Bool", data=False)
    for tick in range(100):
        traffic.odom(tick / 10, 50 + min(tick / 10, 5.8))
    for second in range(6):
        traffic.amcl(second, second, 3)
    recording = traffic.add(5.8, "/bumper", "std_msgs/msg/Bool", data=True).in_order().record()
    assert [*map(float, recording.says("where did you collide?").split(","))] == pytest.approx([5.8, 3], abs=0.02)
