"""Input past a limit costs little memory, and a long bag no more than a short one."""

import io
import struct
import tracemalloc

import numpy as np
import pytest
import zstandard
from PIL import Image

from envqa.io.limits import MAX_FIELDS_BYTES, MAX_MESSAGE_BYTES
from envqa.io.ros import topics
from envqa.io.video import jpeg
from envqa.records import InputError
from tests.envqa.io.recordings import (
    SECOND,
    STRING,
    cdr,
    header,
    imported,
    reasons,
    texts,
    write_mcap,
    write_ros2,
    write_texts,
)
from tests.envqa.io.sample import T, picture

MIB = 2**20
CAMERA = topics.COMPRESSED_IMAGE.type


def measured(bag):
    tracemalloc.start()
    try:
        return imported(bag)[1], tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def compressed(data, stamp=T):
    return cdr(CAMERA, header=header(stamp), format="", data=np.frombuffer(data, np.uint8))


@pytest.fixture(scope="module")
def good():
    return compressed(jpeg.encode(picture(0)))


def zeros(size, declared):
    packer = zstandard.ZstdCompressor(level=1).compressobj(size if declared else -1)
    return b"".join([*(packer.compress(bytes(MIB)) for _ in range(size // MIB)), packer.flush()])


@pytest.mark.parametrize(("declared", "cap"), [(True, 16 * MIB), (False, MAX_MESSAGE_BYTES + 16 * MIB)])
def test_a_message_that_unpacks_past_the_limit_is_skipped(declared, cap, good, tmp_path):
    report, peak = measured(write_mcap(tmp_path / "a.mcap", [("/c", CAMERA, "", [zeros(512 * MIB, declared), good])]))
    assert report.frames == 1 and "over the limit of 256 MiB" in reasons(report.skipped) and peak < cap


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_chunk_past_the_limit_is_passed_over_unread(on_disk, good, tmp_path):
    whole = write_mcap(tmp_path / "a.mcap", [("/c", CAMERA, "", [good])]).read_bytes()
    packed = zeros(512 * MIB, declared=True)
    chunk = struct.pack("<16xQII4sQ", 512 * MIB, 0, 4, b"zstd", len(packed)) + packed
    size = 300 * MIB if on_disk else len(chunk)
    with (tmp_path / "a.mcap").open("wb") as file:
        file.write(whole[:8] + struct.pack("<BQ", 6, size) + chunk)
        file.seek(17 + size)  # a hole, which takes no space
        file.write(whole[8:])
    report, peak = measured(tmp_path / "a.mcap")
    assert report.frames == 1 and "over the limit of 256 MiB" in reasons(report.skipped) and peak < 16 * MIB


def test_a_database_that_unpacks_past_the_limit_is_refused_by_its_header(tmp_path):
    database = bytearray(write_texts(tmp_path / "bag", texts(1), "SQLITE3").read_bytes())
    database[28:32] = b"\x7f\0\0\0"  # its number of pages
    (tmp_path / "a.db3.zstd").write_bytes(zstandard.compress(database))
    with pytest.raises(InputError, match=r"a decompressed file of .* is over the limit"):
        imported(tmp_path / "a.db3.zstd")


def test_huge_images_and_other_huge_messages_are_skipped_undecoded(good, tmp_path):
    files = []
    for codec, size in (("PNG", (9000, 9000)), ("PNG", (70_000, 1)), ("JPEG", (20_000, 8))):
        Image.new("1" if codec == "PNG" else "L", size).save(buffer := io.BytesIO(), codec)
        files.append(buffer.getvalue())
    raw = cdr(
        topics.IMAGE.type, header=header(T), height=2**31, width=2**31, encoding="rgb8", is_bigendian=0, step=3,
        data=np.zeros(3, np.uint8),
    )  # fmt: skip
    channels = [(f"/c{n}", CAMERA, "", [data]) for n, data in enumerate([*map(compressed, files), good])]
    channels += [
        ("/raw", topics.IMAGE.type, "", [raw]),
        ("/odom", topics.ODOMETRY.type, "", [bytes(MAX_FIELDS_BYTES + 1)]),
    ]
    report, peak = measured(write_mcap(tmp_path / "a.mcap", channels))
    assert report.frames == 1 and reasons(report.skipped).count("over the limit") == 5 and peak < 64 * MIB


@pytest.mark.parametrize(("storage", "compression"), [("MCAP", "FILE"), ("SQLITE3", "NONE")])
def test_a_bag_ten_times_as_long_takes_no_more_memory(storage, compression, tmp_path, monkeypatch):
    monkeypatch.setattr("envqa.io.importer._BATCH_BYTES", MIB // 4)
    views = [jpeg.encode(picture(shade)) + bytes(50_000) for shade in (0, 255)]

    def peak(seconds):
        stamps = (T + n * SECOND for n in range(seconds))
        pairs = (
            (("/c", CAMERA, t, compressed(views[n % 2], t)), ("/chat", STRING, t, cdr(STRING, data=str(n // 50))))
            for n, t in enumerate(stamps)
        )
        bag = write_ros2(tmp_path / str(seconds), (m for pair in pairs for m in pair), storage, compression)
        report, used = measured(bag)
        assert report.frames == seconds
        return used

    assert peak(50) * 1.15 > peak(500)
