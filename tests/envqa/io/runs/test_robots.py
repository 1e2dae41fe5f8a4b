"""Whose a record is."""

import pytest

import envqa
from envqa.cli.main import main
from envqa.io.ros.robot.definitions import GRID
from envqa.records.timeline import Span
from envqa.store import Store
from tests.envqa.io.ros.robot.traffic import ERROR, EXECUTING, SUCCEEDED, Traffic
from tests.envqa.io.runs.sources import DOCK, ask, by_robot, driving, log

ODOMETRY = "nav_msgs/msg/Odometry"


def test_namespaces_tell_robots_apart_even_if_one_starts_late(memory, tmp_path):
    traffic = (
        driving(topic="/alpha/odom").status(1, 1, EXECUTING, f"/beta{DOCK}").status(2, 1, SUCCEEDED, f"/beta{DOCK}")
    )
    traffic.log(3, ERROR, "beta.motor", "Hot").log(4, ERROR, "rviz", "No map")
    memory.import_files(driving(y=3, metres=2, topic="/beta/odom", traffic=traffic, start=6).bag(tmp_path / "bag"))
    assert (by_robot(memory), memory.describe().robots) == ("alpha: 10, beta: 2", ("alpha", "beta"))
    for source, expected in (("steps", "beta"), ("log_lines", "beta, unnamed")):
        query = {"type": "select", "source": {"type": source}, "measure": {"type": "values", "field": "robot"}}
        assert sorted(memory.query(query).answer.split(", ")) == expected.split(", ")


def test_frames_tell_robots_apart_on_one_topic(memory, tmp_path):
    traffic = Traffic()
    for second in range(5):
        for name, speed in (("tb0", 1), ("tb1", 2)):
            header, pose = traffic._header(second, f"{name}/odom", None), {"pose": {"position": {"x": second * speed}}}
            traffic.add(second, "/odom", ODOMETRY, header=header, child_frame_id=f"{name}/base_link", pose=pose)
    memory.import_files(traffic.bag(tmp_path / "bag"))
    assert by_robot(memory) == "tb0: 4, tb1: 8"


@pytest.mark.parametrize(
    ("topics", "robots"),
    [
        ("/odom /wheel/odom /visual/odom", "unnamed"),
        ("/diff_drive_controller/odom /zed/zed_node/odom /odometry/filtered", "unnamed"),
        ("/odom /mystery/odom", "unnamed"),
        ("/spot/odometry", "spot"),
        ("/a200_0000/platform/odom /a200_0000/platform/odom/filtered", "a200_0000"),
        ("/robot1/odom /robot1/wheel/odom /robot2/diff_controller/odom", "robot1 robot2"),
        ("/odom /robot2/odom", "robot2 unnamed"),
        ("/site/north/odom /site/south/odom", "north south"),
    ],
)
def test_a_part_of_a_robot_is_no_robot(memory, tmp_path, topics, robots):
    traffic = Traffic()
    for topic in topics.split():
        driving(metres=1, topic=topic, traffic=traffic)
    memory.import_files(traffic.bag(tmp_path / "bag"))
    assert by_robot(memory).split(", ") in ([f"{name}: 1" for name in robots.split()[::way]] for way in (1, -1))


def test_a_column_names_the_robot_and_like_rows_are_not_merged(memory, tmp_path):
    header = "start,robot,action,outcome,reason"
    memory.import_files(
        log(tmp_path / "one.csv", header, "08:00,amr1,undock,failed,wheel jammed"),
        log(tmp_path / "two.csv", header, "08:00,amr2,undock,succeeded,", "08:00,amr3,undock,succeeded,"),
    )
    answer = ask(memory, "did anything fail?")
    assert answer.answer == "yes" and answer.sentence.startswith("amr1") and "wheel jammed" in answer.sentence
    assert len(list(memory.history().steps())) == 3


def test_the_robot_file_or_an_option_names_it(memory, tmp_path):
    (tmp_path / "robot.yaml").write_text("name: rosie\n")
    bag = driving().bag(tmp_path / "bag")
    memory.import_files(bag)
    memory.import_files(bag, robot=tmp_path / "robot.yaml")
    twin = driving().bag(tmp_path / "twin")
    assert main(["import", str(twin), "--robot-name", "wall-e", "--memory", str(tmp_path / "m.db")]) == 0
    assert sorted(by_robot(memory).split(", ")) == ["rosie: 10", "wall-e: 10"]


def test_one_robots_state_is_not_anothers(memory, tmp_path):
    rows = "08:00,a,pick_up cup", "08:01,a,navigate lab", "08:02,b,navigate dock_1", "08:03,a,scan"
    memory.import_files(log(tmp_path / "fleet.csv", "start,robot,action", *rows))
    parts = [{"type": "state", "aspect": "contents", "scope": {"robots": [name]}} for name in "ab"]
    assert memory.query({"type": "per_robot", "parts": parts}).answer == "a: cup, b: nothing"
    where = {
        "type": "select",
        "source": {"type": "steps", "actions": ["scan"]},
        "measure": {"type": "values", "field": "place"},
    }
    assert memory.query(where).answer == "lab"
    stranger = memory.query(where | {"scope": {"robots": ["c"]}})
    assert (stranger.status, stranger.sentence) == (
        "unknown",
        "I have no record of a robot called 'c', only of a and b.",
    )


def test_what_one_robot_did_marks_a_time_for_all(memory, tmp_path):
    rows = "08:00,a,deliver insulin,succeeded", "08:02,b,dock,failed", "08:03,a,dock,succeeded"
    memory.import_files(log(tmp_path / "fleet.csv", "start,robot,action,outcome", *rows))
    assert ask(memory, "did anything fail after you delivered the insulin?").answer == "a: no, b: no"
    anchor = {"source": {"type": "steps", "actions": ["deliver"]}}
    failures = {"type": "select", "source": {"type": "steps", "outcomes": ["failed"]}, "scope": {"after": anchor}}
    assert memory.query(failures).answer == "dock"
    assert ask(memory, "which robot is idle?").status == "unknown"  # the log ended long ago


@pytest.mark.parametrize("second", [0, 7])
def test_a_shared_map_is_each_robots_and_makes_no_run(tmp_path, second):
    traffic = driving(y=3, topic="/beta/odom", traffic=driving(topic="/alpha/odom"))
    info = {"resolution": 0.05, "width": 2, "height": 2}
    traffic.add(second - 0.5, "/map", GRID, header={"frame_id": "map"}, info=info, data=[0, 100, -1, 0])
    with envqa.Memory(tmp_path / "kept.db") as kept:
        kept.import_files(traffic.in_order().bag(tmp_path / "bag"))
    with Store(tmp_path / "kept.db") as store:
        runs = list(store.runs(Span()))
        assert sorted(run.robot for run in runs) == ["alpha", "beta"]
        assert all(store.within(store.part_of(run.run)).map(Span()) for run in runs)
