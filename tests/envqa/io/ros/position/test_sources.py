import math
import random

import pytest

from tests.envqa.io.ros.position.drives import DISTANCE, WHERE, Drive, ticks, travelled


@pytest.mark.parametrize("rival", ["/wheel/raw", "/odom_kf", "/odometry/filtered", "/zed/odom"])
def test_the_usual_name_wins_whichever_comes_first(tmp_path, rival):
    drive = Drive()
    for t in ticks(10):
        drive.odom(t, 3 + t, topic=rival).odom(t + 0.05, t / 2)
    memory = drive.memory(tmp_path)
    travelled(memory, 5, "/odom")
    assert {pose.source for pose in memory.history().poses()} == {"/odom"}


def test_a_source_that_zigzags_gives_way(tmp_path):
    drive, noise = Drive(), random.Random(1)
    for t in ticks(20):
        drive.odom(t, t / 2 + noise.gauss(0, 0.2), noise.gauss(0, 0.2), "/a_odom").odom(t, t / 2, topic="/b_odom")
    travelled(drive.memory(tmp_path), 10, "/b_odom")


@pytest.mark.parametrize("other", ["/wheel/odom", "/tf", "/amcl_pose"])
def test_odometry_that_is_all_zeros_is_passed_over(tmp_path, other):
    drive = Drive()
    for t in ticks(10):
        drive.odom(t, 0)
        if other == "/tf":
            drive.tf(t, ("odom", "base_link", t / 2))
        else:
            (drive.amcl if other == "/amcl_pose" else drive.odom)(t, t / 2, 0, other)
    memory = drive.memory(tmp_path)
    travelled(memory, 5, other)
    assert memory.query(WHERE).answer == "5.00,0.00"


def test_a_position_that_is_all_zeros_is_passed_over(tmp_path):
    drive = Drive()
    for t in ticks(10):
        drive.odom(t, t / 2).amcl(t, 0, 0)
    assert "(5.00, 0.00) in the odometry frame" in drive.memory(tmp_path).query(WHERE).sentence


def test_a_robot_that_stands_at_the_origin_went_nowhere(tmp_path):
    drive = Drive()
    for t in ticks(5):
        drive.odom(t, 0)
    travelled(drive.memory(tmp_path), 0, "/odom")


def test_speed_alone_is_integrated(tmp_path):
    drive = Drive()
    for t in ticks(20):
        twist = {"twist": {"linear": {"x": 1.0}, "angular": {"z": 0.3}}}
        drive.add(t, "/odom", "nav_msgs/msg/Odometry", header=drive._header(t, "odom", None), twist=twist)
    travelled(drive.memory(tmp_path), 20, "/odom")


@pytest.mark.parametrize("other", ["/wheel/odom", "/amcl_pose"])
@pytest.mark.parametrize("heard", [(0, 8), (12, 20)], ids=["dies", "starts late"])
def test_another_source_covers_the_time_that_the_best_lacks(tmp_path, other, heard):
    drive = Drive()
    for t in ticks(20):
        (drive.amcl if other == "/amcl_pose" else drive.odom)(t, 50 + t, 0, other)
        if heard[0] <= t <= heard[1]:
            drive.odom(t, t)
    travelled(drive.memory(tmp_path), 20, f"{other} and /odom", within=0.02)


def test_tf_puts_the_robot_and_its_goal_on_the_map(tmp_path):
    drive = Drive().tf(0, ("base_footprint", "base_link", 0), ("base_link", "ur5/base_link", 0.3), topic="/tf_static")
    for t in ticks(10):
        drive.tf(t, ("/map", "/odom", 10, 0, math.pi / 2), ("ur5/base_link", "tool0", math.sin(t)))
        drive.tf(t + 0.01, ("odom", "base_footprint", t / 2), ("map", "tag_3", t))
    memory = drive.pose(1, "/goal_pose", 5, frame="odom").memory(tmp_path)
    travelled(memory, 5, "/tf")
    assert memory.query(WHERE).answer == "10.00,5.00"
    assert [(step.args, step.outcome) for step in memory.history().steps()] == [(("10.00,5.00",), "succeeded")]


def test_odometry_that_is_not_in_the_tree_is_put_on_the_map_by_it(tmp_path):
    drive = Drive().tf(0, ("map", "odom", 10, 2), topic="/tf_static")
    for t in ticks(4):
        drive.odom(t, t)
    assert drive.memory(tmp_path).query(WHERE).answer == "14.00,2.00"


def test_an_arm_and_the_things_that_it_sees_go_nowhere(tmp_path):
    drive = Drive().tf(0, ("world", "base_link", 1), topic="/tf_static")
    for t in ticks(3):
        drive.tf(t, ("base_link", "link1", t), ("world", "box1", t), ("world", "camera_link", t))
        for topic in ("/target_pose", "/aruco/pose", "/ee_pose", "/vrpn_client_node/box/pose", "/mavros/setpoint/pose"):
            drive.pose(t, topic, t)
        drive.pose(t, "/pose", t, frame="camera_link")
    assert drive.memory(tmp_path).query(DISTANCE).status == "unknown"


@pytest.mark.parametrize("topic", ["/pose", "/mavros/local_position/pose", "/vrpn_client_node/RigidBody1/pose"])
def test_a_stamped_pose_alone(tmp_path, topic):
    drive = Drive()
    for t in ticks(10):
        drive.pose(t, topic, t / 2, frame="world")
    travelled(drive.memory(tmp_path), 5, topic)


@pytest.mark.parametrize("frames", ["world {}", "{0}/odom {0}/base_link"])
def test_two_robots_on_one_tf(tmp_path, frames):
    drive = Drive()
    for t in ticks(10):
        drive.tf(t, (*frames.format("robot1").split(), t), (*frames.format("robot2").split(), t / 5, 3))
    assert drive.memory(tmp_path).query(DISTANCE | {"group_by": "robot"}).answer == "robot1: 10, robot2: 2"


def test_gps_alone_gives_latitude_and_longitude(tmp_path):
    drive = Drive().fix(0, -5000, status=-1).fix(0.5, math.nan)
    for t in ticks(100, rate=1, start=1):
        drive.fix(t, t - 1 + 300 * (t == 40))
    memory = drive.memory(tmp_path)
    travelled(memory, 100, "/fix")
    assert memory.query(WHERE).answer == "48.000899,11.000000"
    assert "latitude 48.000899, longitude 11.000000" in memory.query(WHERE).sentence


@pytest.mark.parametrize("kind", ["scatter", "drift"])
def test_gps_at_rest_goes_nowhere(tmp_path, kind):
    drive, noise = Drive(), random.Random(2)
    for t in ticks(600, rate=1):
        drive.fix(t, *((noise.gauss(0, 1), noise.gauss(0, 1)) if kind == "scatter" else (3 * math.sin(t / 100), 0)))
    travelled(drive.memory(tmp_path), 0, "/fix")


@pytest.mark.parametrize("by", ["amcl", "tf"])
@pytest.mark.parametrize(("leap", "jumps"), [(0.6, []), (1.6, [10])])
def test_only_a_large_correction_is_a_jump(by, leap, jumps):
    drive = Drive()
    for t in ticks(20):
        y = 1 + leap * (t >= 10)
        drive.odom(t, t / 2)
        if by == "tf":
            drive.tf(t, ("map", "odom", 0, y), ("odom", "base_link", t / 2))
        elif t % 1 == 0:
            drive.amcl(t, t / 2, y)
    _, *later = (pose for pose in drive.record().poses if pose.frame_id == "map")
    assert [round(pose.stamp / 1e9 - drive.origin) for pose in later if pose.jumped] == jumps


def test_the_tree_takes_over_from_a_localiser_that_stops(tmp_path):
    drive = Drive()
    for t in ticks(20):
        drive.tf(t, ("map", "odom", 1, 1), ("odom", "base_link", t / 2))
        if t < 5:
            drive.amcl(t, 1 + t / 2, 1)
    memory = drive.memory(tmp_path)
    x, y = map(float, memory.query(WHERE).answer.split(","))
    assert (x, y) == pytest.approx((11, 1), abs=0.05)
    assert sum(pose.jumped for pose in memory.history().poses() if pose.frame_id == "map") == 1


@pytest.mark.parametrize("speed", [0.2, 1, 2])
def test_thinning_keeps_the_length_and_the_position_within_its_budget(speed):
    drive, seconds = Drive(), 20
    for t in ticks(seconds, rate=50):
        yaw = t * speed / 2
        x, y = 2 * math.sin(yaw), 2 - 2 * math.cos(yaw)
        drive.tf(t, ("map", "odom", 1, 1), ("odom", "base_link", x, y, yaw)).odom(t, x, y)
    recording = drive.record()
    assert float(recording.says("how far did you drive?")) == pytest.approx(speed * seconds, rel=0.005)
    on_map = [(pose.x, pose.y) for pose in recording.poses if pose.frame_id == "map"]
    assert max(map(math.dist, on_map, on_map[1:])) < 0.21
    assert len(recording.poses) / seconds < 2 + 7 * speed


def test_live_a_position_from_tf_is_stored_while_the_recording_goes_on():
    drive = Drive().tf(-600, ("map", "odom", 3), topic="/tf_static")
    for t in ticks(5):
        drive.tf(t, ("odom", "base_link", min(t, 4)))
    recording = drive.record(live_from=0, finish=False)
    assert (recording.says("where are you?"), recording.says("how far did you drive?")) == ("7.00,0.00", "4")
