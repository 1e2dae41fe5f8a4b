"""A memory as a bag, and back."""

import json
from dataclasses import replace

import pytest
from rosbags.highlevel import AnyReader

from envqa.cli.main import main
from envqa.io.export import memory_bag
from envqa.io.export.bag_writer import BagWriter
from envqa.io.video import jpeg
from envqa.records import Episode, Frame, InputError, Note, Pose, Step
from envqa.store import Store
from envqa.store.contents import records_in
from tests.envqa.io.recordings import imported
from tests.envqa.io.sample import T, picture, write_bag
from tests.envqa.store.sample import RECORDS, everything_in

JPEG = jpeg.encode(picture(0))
AWKWARD = [
    *(replace(record, jpeg=JPEG) if isinstance(record, Frame) else record for record in RECORDS),
    # An import would thin these, complain of the gap in their numbers, or move them in time.
    *(Frame(id=f"same {n}", stamp=T + 100, camera="2nd camera!", jpeg=JPEG) for n in range(3)),
    *(Pose(stamp=T + 100 + n, x=0.1, y=1e-9, yaw=3.0, place="dock", jumped=bool(n)) for n in range(2)),
    Step(id="implied", action="go to", args=("a b",), start=T + 99, end=T + 200, episode="e2", source="s", sequence=9),
    Step(id="at power-on", action="boot", start=0),
    Step(id="after 2038", action="rest", start=2**62, end=2**62 + 1),
    Note(stamp=5, text="step messages 1 to 8 never arrived", level="warn", source="recorder"),
]


def exported_from(memory, path):
    with BagWriter(path) as bag:
        bag.export(records_in(memory))
    return path


def unclocked(memory, name):
    with memory.transaction():
        start = memory.unclocked_origin(name)
        memory.write([Episode(id=name, start=start, end=start + 9, task=name)])
        memory.write([Step(id=name, action="wave", start=start + 1, end=start + 2, episode=name)])
    return memory


@pytest.mark.parametrize("name", ["bag", "bag.mcap"])
def test_an_exported_bag_imports_back_to_the_same_memory(name, tmp_path):
    original = unclocked(unclocked(Store(), "first"), "second")
    original.write(AWKWARD)
    memory, report = imported(exported_from(original, tmp_path / name))
    assert everything_in(memory) == everything_in(original) and not report.skipped and not report.unused
    assert list(tmp_path.iterdir()) == [tmp_path / name] and (tmp_path / name).is_file() == ("." in name)


@pytest.mark.parametrize("name", ["nav2_gazebo_run3", "spot_raw_ros1"])
def test_a_real_robots_memory_comes_back_too(name, data, tmp_path):
    original, _ = imported(data / "bags" / name)
    assert everything_in(imported(exported_from(original, tmp_path / "bag"))[0]) == everything_in(original) != []


def test_episodes_without_a_clock_follow_those_of_the_memory_that_they_join(tmp_path):
    bags = [exported_from(unclocked(Store(), name), tmp_path / name) for name in ("first", "second")]
    assert everything_in(imported(*bags)[0]) == everything_in(unclocked(unclocked(Store(), "first"), "second"))


def test_other_tools_find_standard_messages(tmp_path):
    (memory := Store()).write(AWKWARD)
    with AnyReader([exported_from(memory, tmp_path / "bag")]) as reader:
        latest = {c.topic: reader.deserialize(data, c.msgtype) for c, _, data in reader.messages()}
    assert bytes(latest["/camera/image_raw/compressed"].data) == JPEG and latest["/rosout"].msg == "battery low"
    assert (latest["/pose"].pose.pose.position.x, latest["/odom"].pose.pose.position.x) == (1.5, 0.1)


@pytest.mark.parametrize(
    "entry",
    [
        [],
        {"version": 3},
        {"Memory": {}},
        {"Note": {"stamp": "1", "text": ""}},
        {"Note": {"stamp": 2**63, "text": ""}},
        {"Note": {"stamp": 1, "text": "\ud800"}},
        {"Pose": {"stamp": 1, "x": float("nan"), "y": 0.0}},
        {"Frame": {"id": "a", "stamp": 1, "camera": "c"}},
    ],
)
def test_a_record_that_was_tampered_with_is_refused(entry):
    with pytest.raises(InputError):
        memory_bag.ExportedRecords().convert(json.dumps(entry))


def test_the_command_writes_one_episode_and_never_overwrites(tmp_path, capsys):
    bags = [write_bag(tmp_path / name, name, T + n * 10**10) for n, name in enumerate("ab")]
    memory = ["--memory", str(tmp_path / "m.db")]
    export = ["export", *memory, "--format", "mcap", "--episode", "a", "--out", str(tmp_path / "out")]
    assert [main(["import", *map(str, bags), *memory]), main(export), main(export), main(export[:-2])] == [0, 0, 2, 2]
    assert "already exists" in capsys.readouterr().err
    assert everything_in(imported(tmp_path / "out")[0]) == everything_in(imported(bags[0])[0])
