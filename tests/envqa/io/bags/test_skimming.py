"""Telemetry that is skimmed gives the records that it gives message by message, as a live recorder takes it."""

import math
import random
from collections import Counter

import pytest
from rosbags import rosbag1
from rosbags.typesys import Stores, get_typestore

from envqa.io.bags.deserialising import Deserialiser
from envqa.io.bags.skimming import SkimmedRecording
from envqa.io.ros.robot.definitions import LOG
from envqa.records.timeline import Span
from envqa.store.contents import records_in
from tests.envqa.io.recordings import imported
from tests.envqa.io.ros.position.drives import Drive, turned
from tests.envqa.io.ros.robot.traffic import INFO, T, build

ODOMETRY, IMU, JOINTS = "nav_msgs/msg/Odometry", "sensor_msgs/msg/Imu", "sensor_msgs/msg/JointState"
RATE, SECONDS = 25, 9
MISHAPS = {
    "none": {},
    "a hole in the recording": {"skips": 3},
    "the clock is put back": {"clock": -600},
    "the clock gets its date": {"origin": 5, "clock": T},
    "odometry is reset": {"reset": True},
    "odometry dies, and the tree takes over": {"mute": "/odom"},
    "a sensor pauses": {"mute": "/imu", "muted_for": 3},
    "a sensor gives NaN": {"nan": 2.5},
    "messages are malformed": {"spoils": True},
    "joints come from two publishers": {"gripper": True},
    "a second robot": {"fleet": True},
}


def telemetry(origin=T, clock=0, skips=0, mute="", muted_for=99, nan=0, **flags):
    """The mishap strikes after four seconds."""
    rng, drive, x, own = random.Random(0), Drive(origin), 0.0, "/amr1" * ("fleet" in flags)
    drive.begins(0, 3, 0)
    for tick in range(RATE * SECONDS):
        since, first = tick / RATE - 4, len(drive.messages)
        at = tick / RATE + rng.randrange(3) / 1000 + (clock + skips) * (since > 0)
        speed = rng.gauss(0.6, 0.02) * (0.5 < tick / RATE < 8)
        x = 0.0 if "reset" in flags and tick == 4 * RATE + 1 else x + speed / RATE
        blank = math.nan if 0 < since < nan else 0

        def noise(blank=blank):
            return {axis: rng.gauss(0, 0.1) + blank for axis in "xyz"}

        pose = {"pose": {"position": {"x": x + blank * (tick % 40 == 0)}, "orientation": turned(0)}}
        twist, header = {"twist": {"linear": {"x": speed}}}, drive._header(at, "odom", None)
        drive.add(at, f"{own}/odom", ODOMETRY, header=header, pose=pose, twist=twist)
        drive.tf(at, ("odom", "base_link", x), topic=f"{own}/tf")
        tilt = noise() | {"w": 1}
        drive.add(at, f"{own}/imu", IMU, orientation=tilt, angular_velocity=noise(), linear_acceleration=noise())
        names = ["finger"] if "gripper" in flags and tick % 3 == 0 else ["left", "right"]
        effort = [round(speed, 1) * (since > 0)] * len(names)
        drive.add(at, f"{own}/joint_states", JOINTS, name=names, position=[x] * len(names), effort=effort)
        if tick % 5 == 0:
            drive.tf(at, ("map", "odom", 1.2 * (since > 2)), ("base_link", "wheel", 0, 0, x), topic=f"{own}/tf")
            ranges = [math.inf if since > 3 else rng.uniform(0, 5) for _ in range(9)]
            drive.add(at, f"{own}/scan", "sensor_msgs/msg/LaserScan", range_min=0.2, range_max=4, ranges=ranges)
            drive.add(at, f"{own}/battery", "sensor_msgs/msg/BatteryState", percentage=0.9 - tick / 1e4, voltage=24)
            drive.add(at, f"{own}/points", "sensor_msgs/msg/PointCloud2")
        if tick % 25 == 0 and speed:
            drive.amcl(at, x + 1.2 * (since > 2), 0, f"{own}/amcl_pose")
        if "fleet" in flags and since > 0:
            drive.odom(at, -x, 5, "/amr2/odom")
        if tick == 6 * RATE + 3:
            drive.add(at, "/rosout", LOG, level=INFO, name="bt_navigator", msg="Goal succeeded")
        spoilt = 40 if "spoils" in flags and tick % 97 == 96 else None
        drive.messages[first:] = [
            (topic, kind, data[:spoilt], received)
            for topic, kind, data, received in drive.messages[first:]
            if topic != mute or not 0 < since < muted_for
        ]
    return drive


def both_ways(bag, monkeypatch):
    """Each way's records and account, and the share of the messages that were deserialised."""
    read, counts, found = Deserialiser.__call__, Counter(), []
    monkeypatch.setattr(Deserialiser, "__call__", lambda *args: counts.update([len(found)]) or read(*args))
    for _ in range(2):
        memory, report = imported(bag)
        found.append((sorted(map(repr, records_in(memory))), list(report.skipped), report.unused))
        monkeypatch.setattr(SkimmedRecording, "study", lambda *_: None)
    return *found, counts[0] / counts[1]


@pytest.mark.parametrize("mishap", MISHAPS)
def test_skimming_changes_no_record(mishap, tmp_path, monkeypatch):
    skimmed, converted, share = both_ways(telemetry(**MISHAPS[mishap]).bag(tmp_path / "bag"), monkeypatch)
    assert skimmed == converted and len(converted[0]) > 40
    assert share < 0.7


def test_ros_1_is_skimmed_too(tmp_path, monkeypatch):
    store, rng = get_typestore(Stores.ROS1_NOETIC), random.Random(0)
    with rosbag1.Writer(tmp_path / "joints.bag") as writer:
        connection = writer.add_connection("/joint_states", JOINTS, typestore=store)
        for tick in range(300):
            joints = build(JOINTS, {"header": {"seq": tick}, "name": ["a"], "position": [rng.random()]}, store)
            writer.write(connection, T * 10**9 + tick * 10**7, store.serialize_ros1(joints, JOINTS))
    skimmed, converted, share = both_ways(writer.path, monkeypatch)
    assert skimmed == converted and share < 0.1


@pytest.mark.parametrize("phase", range(5))
def test_a_fast_source_keeps_a_small_reset_and_its_very_last_pose(phase, tmp_path):
    """Between two poses that are looked at, 0.6 m would pass for driving."""
    drive, reset = Drive(), 150 + phase
    for tick in range(250 + phase):
        drive.odom(tick / 50, tick / 100 - 0.61 * (tick >= reset))
    poses = list(imported(drive.bag(tmp_path / "bag"))[0].poses(Span()))
    assert [pose.stamp for pose in poses[1:] if pose.jumped] == [T * 10**9 + reset * 10**9 // 50]
    assert poses[-1].x == pytest.approx(tick / 100 - 0.61)
