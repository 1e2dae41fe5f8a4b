"""Which signals a bag gives, and what becomes of them."""

import pytest
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

import envqa
from envqa.cli.main import main
from tests.envqa.io.ros.robot.traffic import Traffic

BATTERY, DIAGNOSTICS = "sensor_msgs/msg/BatteryState", "diagnostic_msgs/msg/DiagnosticArray"
LIFT = "uint8 STATE_IDLE=0\nuint8 STATE_RISING=1\nstd_msgs/Header header\nuint8 state\nfloat64 height\nbool is_loaded"


def opened(traffic, folder, robot=None):
    memory = envqa.Memory(folder / "m.db")
    if robot:
        (folder / "robot.yaml").write_text(robot)
    memory.import_files(traffic.in_order().bag(folder / "bag"), robot=robot and folder / "robot.yaml")
    return memory


def units(memory):
    return {signal.name: signal.unit for signal in memory.describe().signals}


def stat(memory, name, of):
    source = {"type": "signals", "names": [name]}
    return memory.query({"type": "select", "source": source, "measure": {"type": "stat", "of": of}})


def lift():
    traffic = Traffic()
    traffic.store = get_typestore(Stores.ROS2_JAZZY)
    traffic.store.register(get_types_from_msg(LIFT, "acme_msgs/msg/Lift"))
    for at in range(10):
        traffic.add(at, "/lift", "acme_msgs/msg/Lift", state=int(at > 4), height=at * 100.0)
        traffic.add(at, "/debug", "std_msgs/msg/String", data="confidential")
    return traffic


def status(name, level=0, message="", **values):
    pairs = [{"key": key, "value": value} for key, value in values.items()]
    return {"name": name, "level": level, "message": message, "values": pairs}


def test_a_teams_own_type_gives_a_signal_for_each_field(tmp_path):
    memory = opened(lift(), tmp_path)
    assert set(units(memory)) == {"/lift/state", "/lift/height", "/lift/is_loaded", "/debug"}
    assert [stat(memory, "/lift/state", "last").answer, stat(memory, "/lift/height", "max").answer] == ["rising", "900"]


def test_the_robot_file_renames_scales_and_excludes(tmp_path):
    robot = (
        "signals:\n  /lift/height: {name: fork height, unit: m, scale: 0.001}\n  /debug: exclude\n  lift.state: exclude"
    )
    memory = opened(lift(), tmp_path, robot)
    assert units(memory) == {"fork_height": "m", "/lift/is_loaded": ""}
    assert float(stat(memory, "fork_height", "max").answer) == pytest.approx(0.9)
    assert not any(b"confidential" in path.read_bytes() for path in tmp_path.glob("m.db*"))


@pytest.mark.parametrize("full", [1, 100])
def test_a_battery_is_in_percent_whichever_scale_its_driver_uses(tmp_path, full):
    traffic = Traffic()
    for at, share in enumerate((0.5, 0.2, 0.01)):
        traffic.add(at, "/battery", BATTERY, percentage=share * full)
    memory = opened(traffic, tmp_path)
    assert units(memory) == {"/battery/percentage": "%"}  # and no voltage of zero, which was not measured
    assert [float(stat(memory, "/battery/percentage", of).answer) for of in ("max", "min")] == [50, 1]


def test_a_diagnostic_value_is_read_with_its_unit(tmp_path):
    traffic = Traffic().add(0, "/diagnostics", DIAGNOSTICS, status=[status("motor", temp="140 F", voltage="24000mV")])
    memory = opened(traffic, tmp_path)
    names = "/diagnostics/motor/temp", "/diagnostics/motor/voltage"
    assert [(float(stat(memory, name, "max").answer), units(memory)[name]) for name in names] == [(60, "°C"), (24, "V")]


@pytest.mark.parametrize("has_plain", [False, True])
def test_an_aggregator_is_read_only_where_it_is_the_only_source(tmp_path, has_plain):
    traffic = Traffic()
    for at in range(6):
        members = [status("/Sensors", 2, "Error"), status("/Sensors/lidar", 2, "no data")]
        traffic.add(at, "/diagnostics_agg", DIAGNOSTICS, status=members)
        if has_plain:
            traffic.add(at + 0.5, "/diagnostics", DIAGNOSTICS, status=[status("lidar", 2, "no data")])
    expected = "/diagnostics/lidar" if has_plain else "/diagnostics_agg/sensors_lidar"
    assert list(units(opened(traffic, tmp_path))) == [expected]


def test_an_export_keeps_signals_and_importing_again_adds_none(tmp_path):
    memory = opened(lift(), tmp_path)
    memory.import_files(tmp_path / "bag")
    assert main(["export", "--format", "mcap", "--out", str(tmp_path / "out"), "--memory", str(tmp_path / "m.db")]) == 0
    with envqa.Memory() as copy:
        copy.import_files(tmp_path / "out")
        assert units(copy) == units(memory)
        assert [stat(each, "/lift/height", "mean").answer for each in (copy, memory)] == ["400", "400"]


def test_forgetting_a_stretch_takes_its_values_and_a_new_import_does_not_bring_them_back(tmp_path):
    memory = opened(lift(), tmp_path)
    assert main(["forget", "--since", "2026-03-02T14:00:06.5Z", "--yes", "--memory", str(tmp_path / "m.db")]) == 0
    memory.import_files(tmp_path / "bag")
    answer = stat(memory, "/lift/height", "max")
    assert answer.answer == "600" and "forgotten" in answer.sentence


@pytest.mark.parametrize(("seen", "closest"), [(0.75, "0.75"), (float("inf"), "")])
def test_a_range_that_sees_nothing_is_no_obstacle(tmp_path, seen, closest):
    traffic, kind = Traffic(), "sensor_msgs/msg/Range"
    for at in range(10):
        traffic.add(at, "/ir/front", kind, min_range=0.02, max_range=0.2, range=float("inf"))
        traffic.add(at, "/sonar/rear", kind, min_range=0.1, max_range=4, range=seen if at == 5 else float("inf"))
    memory = opened(traffic, tmp_path)
    assert memory.ask("closest obstacle", answerer="log").answer == closest
    assert memory.ask("did anything come within 30 cm", answerer="log").answer == "no"
