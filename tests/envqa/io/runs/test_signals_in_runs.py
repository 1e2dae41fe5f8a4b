"""Signals across splits, recorders and drivers' ways of saying nothing."""

import math

import pytest

from envqa.store import Store
from envqa.store.budget import Budget
from tests.envqa.io.ros.robot.traffic import Traffic
from tests.envqa.io.runs.sources import says

BATTERY = "sensor_msgs/msg/BatteryState"
USED = "how much battery did you use?"


def draining(since=0, until=60, *, drives=True):
    traffic = Traffic()
    for second in range(since, until + 1):
        traffic.add(second, "/battery_state", BATTERY, percentage=0.9 - second / 200)
        if drives:
            traffic.odom(second, second / 2)
    return traffic


@pytest.mark.parametrize("drives", [True, False])
@pytest.mark.parametrize(
    "parts", [[(30, 60), (0, 60)], [(0, 60), (30, 60)], [(0, 30), (0, 60), (0, 60)], [(20, 60), (0, 40), (0, 60)]]
)
def test_files_that_overlap_give_each_reading_once(memory, tmp_path, parts, drives):
    for number, part in enumerate(parts):
        memory.import_files(draining(*part, drives=drives).bag(tmp_path / f"bag{number}"))
    assert says(memory, USED) == "30" and len(memory.describe().runs) == 1


def test_a_bag_fills_in_what_a_restarted_recorder_missed(memory, tmp_path):
    with Store(tmp_path / "m.db") as store:
        draining(0, 20).record(memory=store, live_from=0)
        draining(40, 60).record(memory=store, live_from=40)
    memory.import_files(draining().bag(tmp_path / "bag"))
    assert says(memory, "lowest battery") == "60" and says(memory, "battery at 14:00:30") == "75"
    assert float(says(memory, USED)) == pytest.approx(30, abs=1)


@pytest.mark.parametrize(
    ("levels", "lowest", "highest"),
    [([1, 1, 2, 3], "1", "3"), ([1.08, 1, 0.9], "90", "108"), ([-0.01, 0.5, 0.4], "40", "50")],
)
def test_a_battery_keeps_one_scale(levels, lowest, highest):
    traffic = Traffic()
    for second, level in enumerate(levels):
        traffic.add(second, "/battery", BATTERY, percentage=level, voltage=65.535 if level < 0 else 16)
    recording = traffic.record()
    assert [recording.says(f"{end} battery level") for end in ("lowest", "highest")] == [lowest, highest]
    assert recording.says("highest voltage") == "16"


def test_a_value_does_not_hold_while_its_sensor_sends_nan():
    traffic = Traffic()
    for second in range(100):
        value = math.nan if 30 < second < 80 else 70
        traffic.odom(second, 0).add(second, "/motor/temp", "sensor_msgs/msg/Temperature", temperature=value)
    recording = traffic.record()
    assert [recording.says(f"motor temperature at 14:01:{second}") for second in ("00", "30")] == ["unknown", "70"]


def test_a_wrench_has_a_size():
    traffic = Traffic().add(0, "/wrench", "geometry_msgs/msg/WrenchStamped", wrench={"force": {"x": 3, "z": -4}})
    assert traffic.record().says("what was the highest /wrench force?") == "5"


def test_what_the_budget_dropped_is_unknown():
    recording = draining().record()
    budget = Budget(recording.memory, 1)
    while budget.trim():
        pass
    assert recording.says("lowest battery") == "unknown"


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_flag_holds_from_one_split_into_the_next(memory, tmp_path, order):
    splits = Traffic().add(20, "/estop", "std_msgs/msg/Bool", data=True), Traffic()
    splits[1].add(40, "/estop", "std_msgs/msg/Bool", data=False)
    for tick in range(600):
        splits[tick // 300].odom(tick / 10, tick / 100)
    for number in order:
        memory.import_files(splits[number].in_order().bag(tmp_path / f"bag{number}"))
    assert says(memory, "how long was the emergency stop on?") == "20"
