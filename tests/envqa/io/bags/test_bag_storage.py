"""Every form that a bag comes in, whole and damaged."""

import shutil
import sqlite3
import struct
from contextlib import closing, suppress

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from mcap.writer import CompressionType

from envqa.io.bags import find_bags, read_messages
from envqa.io.bags.deserialising import Deserialiser
from envqa.io.skipped import Skipped
from envqa.records import InputError
from tests.envqa.io.recordings import STRING, cdr, imported, reasons, texts, write_mcap, write_texts

SAID = texts(1000)
FORMS = [
    *((storage, mode) for storage in ("MCAP", "SQLITE3") for mode in ("NONE", "FILE", "MESSAGE")),
    ("MCAP", "STORAGE"),
    *(("ROS1", codec) for codec in ("NONE", "BZ2", "LZ4")),
]


def read(bag):
    skipped, deserialise = Skipped(), Deserialiser()
    return [deserialise(message).data for message in read_messages(bag, skipped)], reasons(skipped)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("name", "messages"),
    [
        ("nav2_costmap_zstd_file", 693),
        ("nav2_gazebo_run3", 2809),
        ("rosbag2_service_events_mcap", 10),
        ("rosbag2_split_mcap", 6074),
        ("rosbag2_split_no_metadata_sqlite3", 3177),
        ("rosbag2_talker_sqlite3", 20),
        ("spot_raw_ros1", 4),
    ],
)
def test_real_bags_are_read_whole_and_left_unchanged(name, messages, data, tmp_path):
    before = contents(shutil.copytree(data / "bags" / name, tmp_path / name))
    (bag,) = find_bags([tmp_path])
    assert sum(1 for _ in read_messages(bag)) == messages
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("storage", "compression"), FORMS)
def test_any_form_is_read_from_its_folder_alone_and_after_a_power_loss(storage, compression, tmp_path):
    file = write_texts(tmp_path / "bag", SAID, storage, compression)
    assert read(find_bags([tmp_path])[0]) == read(file) == (SAID, "")
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 4 // 5 + 1])
    before = contents(tmp_path)
    said, lost = read(file)
    assert 500 < len(said) < 1000 and said == SAID[: len(said)]
    assert f"cut short or damaged after {len(said)} messages" in lost and contents(tmp_path) == before


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3", "ROS1"])
def test_zeros_that_a_power_loss_left_end_the_bag(storage, tmp_path):
    file = write_texts(tmp_path / "bag", SAID, storage)
    whole = file.read_bytes()
    file.write_bytes(whole[: len(whole) // 8192 * 4096].ljust(len(whole), b"\0"))
    skipped = Skipped()
    assert 400 < sum(1 for _ in read_messages(file, skipped)) < 600 and "damaged" in reasons(skipped)


def test_a_cut_sqlite_file_gives_rows_that_its_tree_no_longer_reaches(tmp_path):
    said = [text for pair in zip(texts(600, 3000), texts(600, 9000), strict=True) for text in pair]
    file = write_texts(tmp_path / "bag", said, "SQLITE3")
    whole = file.read_bytes()
    file.write_bytes(whole[: len(whole) // 5])
    with closing(sqlite3.connect(f"file:{file}?immutable=1", uri=True)) as database, pytest.raises(sqlite3.Error):
        database.execute("PRAGMA writable_schema = ON")
        database.execute("SELECT id FROM messages NOT INDEXED LIMIT 1").fetchall()
    recovered, _ = read(file)
    assert len(recovered) > 230 and recovered == said[: len(recovered)]


def test_messages_still_in_the_write_ahead_log_are_read(tmp_path):
    file = write_texts(tmp_path / "live", SAID[:10], "SQLITE3")
    with closing(sqlite3.connect(file, isolation_level=None)) as recorder:
        recorder.execute("PRAGMA journal_mode = WAL")
        recorder.execute("INSERT INTO messages VALUES (11, 1, 5, ?)", (cdr(STRING, data=SAID[10]),))
        left = shutil.copytree(file.parent, tmp_path / "left", ignore=shutil.ignore_patterns("*-shm", "*.yaml"))
    before = contents(left)
    assert read(left / file.name) == (SAID[:11], "") and contents(left) == before


def test_a_ros1_bag_that_was_never_closed_gives_its_open_chunk(tmp_path):
    whole = write_texts(tmp_path / "bag", SAID[:50], "ROS1").read_bytes()
    index, size = whole.index(b"index_pos=") + 10, whole.index(b"size=") + 5
    (length,) = struct.unpack_from("<I", whole, size)
    active = bytearray(whole[: whole.index(SAID[49].encode()) + len(SAID[49])])
    body = len(active) - length
    active[index : index + 8], active[size : size + 4], active[body - 4 : body] = bytes(8), bytes(4), bytes(4)
    (tmp_path / "bag.bag.active").write_bytes(active)
    said, lost = read(tmp_path / "bag.bag.active")
    assert said == SAID[:50] and "no end" in lost


@pytest.mark.parametrize("codec", list(CompressionType))
@pytest.mark.parametrize("place", [30, 60_000])
def test_reading_goes_on_after_a_damaged_chunk(codec, place, tmp_path):
    channel = ("/chat", STRING, "string data", [cdr(STRING, data=text) for text in SAID])
    file = write_mcap(tmp_path / "a.mcap", [channel], chunk_size=10_000, compression=codec)
    damaged = bytearray(file.read_bytes())
    damaged[place : place + 7000] = b"\xfe" * 7000
    file.write_bytes(damaged)
    said, lost = read(file)
    assert 900 < len(said) < 1000 and said[-1] == SAID[-1] and set(said) < set(SAID)
    assert "damaged" in lost and f"declares 1,000 messages, and {len(said)} could be read" in lost


@pytest.mark.parametrize(
    ("metadata", "told"),
    [
        ("whole", ["wbag_2.mcap: this split is missing", "declares 6,074 messages"]),
        ("missing", ["split 2 is missing"]),
        ("empty", ["metadata.yaml: it is damaged", "split 2 is missing"]),
    ],
)
def test_a_missing_split_is_named_and_the_others_are_one_bag(metadata, told, data, tmp_path):
    for file in (data / "bags" / "rosbag2_split_mcap").iterdir():
        if file.name != "wbag_2.mcap" and (file.suffix == ".mcap" or metadata != "missing"):
            (tmp_path / file.name).write_bytes(file.read_bytes() * (file.suffix == ".mcap" or metadata == "whole"))
    gone = sum(1 for _ in read_messages(data / "bags" / "rosbag2_split_mcap" / "wbag_2.mcap"))
    _, report = imported(tmp_path)
    assert (report.inputs, report.messages) == (1, 6074 - gone)
    assert all(words in reasons(report.skipped) for words in told)


def test_splits_are_read_by_number_and_once_where_a_compressed_copy_lies_beside_one(tmp_path):
    for n in range(11):
        write_mcap(tmp_path / f"run_{n}.mcap", [("chat", STRING, "", [cdr(STRING, data=str(n))])])
    (tmp_path / "run_3.mcap.zstd").write_bytes(zstandard.compress((tmp_path / "run_3.mcap").read_bytes())[:-9])
    assert read(tmp_path) == ([str(n) for n in range(11)], "")


def test_splits_do_not_hide_a_log_beside_them(tmp_path):
    write_mcap(tmp_path / "run_0.mcap", [("chat", STRING, "", [cdr(STRING, data="hello")])])
    (tmp_path / "steps.csv").write_text("start,action\n2026-03-02T14:02:11,dock\n")
    _, report = imported(tmp_path)
    assert (report.messages, report.steps) == (1, 1)


def test_a_bag_is_known_by_its_bytes_or_by_its_metadata_file(tmp_path):
    file = write_texts(tmp_path / "bag", SAID[:3])
    assert imported(file.parent / "metadata.yaml")[1].messages == 3
    assert imported(file.rename(tmp_path / "download (1)"))[1].messages == 3


@pytest.mark.parametrize(("content", "why"), [(b"", "the file is empty"), (b"<html>", "not a bag in mcap")])
def test_a_file_that_is_no_bag_is_refused_by_name(content, why, tmp_path):
    (tmp_path / "a.mcap").write_bytes(content)
    with pytest.raises(InputError, match=f"a.mcap: {why}"):
        imported(tmp_path / "a.mcap")


def test_a_compressed_database_is_refused_where_there_is_no_room_to_unpack_it(tmp_path, monkeypatch):
    file = write_texts(tmp_path / "bag", SAID, "SQLITE3", "FILE")
    monkeypatch.setattr("envqa.io.bags.sqlite_files.SPARE_DISK_BYTES", shutil.disk_usage(tmp_path).total * 1000)
    with pytest.raises(InputError, match="set TMPDIR"):
        imported(file)


@pytest.fixture(scope="module")
def small_files(tmp_path_factory):
    return [write_texts(tmp_path_factory.mktemp("form") / "bag", texts(20, 20), *form) for form in FORMS]


@given(changes=st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.binary(min_size=1, max_size=9)), max_size=6))
def test_no_damage_gives_anything_but_messages_and_a_clear_error(small_files, changes):
    for file in small_files:
        damaged = bytearray(file.read_bytes())
        for share, noise in changes:
            place = int(share * len(damaged))
            damaged[place : place + len(noise)] = noise
        (copy := file.with_name(f"copy-{file.name}")).write_bytes(damaged)
        with suppress(InputError):
            assert sum(1 for _ in read_messages(copy, Skipped())) <= 40
