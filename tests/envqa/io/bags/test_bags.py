from dataclasses import replace
from pathlib import Path

import pytest
from rosbags.highlevel import AnyReader

from envqa.io.bags import find_bags
from envqa.io.bags.bag_records import read_truth
from envqa.io.export.bag_writer import FORMAT_VERSION, BagWriter
from envqa.io.importer import import_paths
from envqa.ithor.room_state import RoomState
from envqa.records import InputError, Sighting, Step
from envqa.records.timeline import SightingFilter, Span, StepFilter
from envqa.store import Store
from tests.envqa.io.sample import PERIOD, T, emissions, write_bag

SAMPLES = Path(__file__).parents[3] / "samples"


def given(kind):
    return [emission for emission in emissions() if isinstance(emission, kind)]


@pytest.mark.parametrize("version", [*range(1, FORMAT_VERSION + 1), "written now"])
def test_a_bag_of_any_format_gives_back_what_was_written(version, tmp_path):
    bag = write_bag(tmp_path / "bag") if version == "written now" else SAMPLES / f"bag-v{version}"
    memory = Store()
    report = import_paths([bag], memory)
    assert (report.episodes, report.steps, report.frames, report.messages, list(report.skipped)) == (1, 1, 2, 17, [])
    assert memory.episodes() == [list(emissions())[-1]]
    assert list(memory.steps(StepFilter())) == [replace(given(Step)[-1], source="e1", sequence=2)]
    assert list(memory.sightings(SightingFilter())) == given(Sighting)
    assert memory.frame_ids(Span(episode="e1")) == [f"eye@{T}", f"eye@{T + 2 * PERIOD}"]
    assert [(pose.x, pose.y) for pose in memory.poses(Span(episode="e1"))] == [(0, -1), (0.25, -1), (0.5, -1)]
    assert read_truth(bag) == given(RoomState)


def test_another_reader_needs_nothing_but_the_bag(tmp_path):
    with AnyReader([write_bag(tmp_path / "bag")]) as reader:
        latest = {c.topic: reader.deserialize(data, c.msgtype) for c, _, data in reader.messages()}
    assert latest["/steps"].args == ["mug"]
    assert latest["/camera/camera_info"].k[0] == pytest.approx(24 * 3**0.5)


def test_bags_that_overlap_in_time_keep_their_own_frames(tmp_path):
    write_bag(tmp_path / "a", "a")
    write_bag(tmp_path / "b", "b", start=T + 7)
    memory = Store()
    import_paths([tmp_path], memory)
    assert [len(memory.frame_ids(Span(episode=name))) for name in "ab"] == [2, 2]


def test_an_unfinished_bag_is_never_found(tmp_path):
    with pytest.raises(KeyboardInterrupt), BagWriter(tmp_path / "bag") as bag:
        bag.write(next(emissions()))
        with pytest.raises(InputError, match="no bag there"):
            find_bags([tmp_path])
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


def test_a_bag_is_never_overwritten(tmp_path):
    with pytest.raises(InputError, match="already exists"):
        BagWriter(write_bag(tmp_path / "bag"))


def test_a_damaged_bag_in_a_folder_is_named_and_the_rest_is_read(tmp_path):
    write_bag(tmp_path / "good", "good")
    storage = write_bag(tmp_path / "bad", "bad") / "bad.mcap"
    storage.write_bytes(storage.read_bytes()[:500])
    report = import_paths([tmp_path], Store())
    ((what, why, _),) = report.skipped
    assert report.episodes == 1 and what.endswith("bad") and "cut short" in why


def test_a_bag_that_lost_its_end_gives_its_messages_and_says_so(tmp_path):
    storage = write_bag(tmp_path / "bag") / "bag.mcap"
    storage.write_bytes(storage.read_bytes()[:-100])
    report = import_paths([storage], Store())
    assert report.steps == 1 and "cut short" in next(iter(report.skipped)).why
