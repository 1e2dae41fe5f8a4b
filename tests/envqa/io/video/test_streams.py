"""Video topics in bags."""

import base64
import json
import sys

import numpy as np
import pytest
from mcap.writer import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from envqa.io.ros import topics
from envqa.io.ros.robot.definitions import FALLBACK_DEFINITIONS
from envqa.io.video import jpeg
from envqa.records.stamps import SECOND
from envqa.records.timeline import Span
from tests.envqa.io.recordings import header, imported, reasons
from tests.envqa.io.sample import T
from tests.envqa.io.video.clips import HEIGHT, WIDTH, number_of, numbered, packets

PERIOD = SECOND // 5
COMPRESSED = topics.COMPRESSED_IMAGE.type
STORE = get_typestore(Stores.ROS2_JAZZY)
for name in topics.VIDEO_TYPES:
    STORE.register(get_types_from_msg(FALLBACK_DEFINITIONS[name][0], name))


def serialised(kind, stamp, data, layout):
    head, array = header(stamp), np.frombuffer(data, np.uint8)
    if kind == "foxglove.CompressedVideo":
        time = {"sec": head.stamp.sec, "nsec": head.stamp.nanosec}
        fields = {"timestamp": time, "frame_id": "eye", "data": base64.b64encode(data).decode(), "format": layout}
        return json.dumps(fields).encode()
    values = {
        COMPRESSED: (head, layout, array),
        topics.FOXGLOVE_VIDEO: (head.stamp, "eye", array, layout),
        topics.FFMPEG_PACKET: (head, WIDTH, HEIGHT, layout, 0, 0, False, array),
        topics.H264_PACKET: (head, 0, array),
    }
    return bytes(STORE.serialize_cdr(STORE.types[kind](*values[kind]), kind))


def bag(folder, sent, kind=COMPRESSED, layout="h264", topic="/cam/compressed", beside=()):
    """Without definitions. `beside` are JPEGs on the camera's compressed topic."""
    with (folder / "run.mcap").open("wb") as file:
        writer = Writer(file)
        writer.start()
        encoding = "json" if "." in kind else "cdr"
        video = writer.register_channel(topic, encoding, writer.register_schema(kind, "ros2msg", b""))
        images = writer.register_channel("/cam/compressed", "cdr", writer.register_schema(COMPRESSED, "ros2msg", b""))
        for at, (number, data) in enumerate(sent):
            received = T + max(each for each, _ in sent[: at + 1]) * PERIOD
            writer.add_message(video, received, serialised(kind, T + number * PERIOD, data, layout), received)
            for image in beside[at : at + 1]:
                writer.add_message(images, received, serialised(COMPRESSED, received, image, "jpeg"), received)
        writer.finish()
    return folder / "run.mcap"


def read(path):
    """The numbers of the frames, each of which must be whole and at its own time, and why others were skipped."""
    memory, report = imported(path)
    frames = list(memory.frames(Span()))
    assert [number_of(frame) for frame in frames] == [(frame.stamp - T) // PERIOD for frame in frames]
    assert {frame.camera for frame in frames} <= {"cam"} and not memory.signals()
    return [number_of(frame) for frame in frames], reasons(report.skipped)


@pytest.mark.parametrize(
    ("kind", "topic", "layout", "codec"),
    [
        (COMPRESSED, "/cam/compressed", "h264", "libx264"),
        (COMPRESSED, "/cam", "", "libx264"),
        (topics.FOXGLOVE_VIDEO, "/cam/foxglove", "h264", "libx264"),
        (topics.FOXGLOVE_VIDEO, "/cam", "h265", "libx265"),
        (topics.FOXGLOVE_VIDEO, "/cam", "vp9", "libvpx-vp9"),
        (topics.FOXGLOVE_VIDEO, "/cam", "av1", "libsvtav1"),
        ("foxglove.CompressedVideo", "/cam", "h264", "libx264"),
        (topics.FFMPEG_PACKET, "/cam/ffmpeg", "libx264", "libx264"),
        (topics.FFMPEG_PACKET, "/cam/ffmpeg", "hevc;nv12;bgr8;bgr8", "libx265"),
        (topics.H264_PACKET, "/cam/h264", "", "libx264"),
    ],
)
def test_each_type_and_codec_is_a_camera(kind, topic, layout, codec, tmp_path):
    assert read(bag(tmp_path, packets(codec=codec), kind, layout, topic)) == (list(range(20)), "")


@pytest.mark.parametrize(("codec", "layout"), [("libx264", "h264"), ("libx265", "h265")])
def test_reordered_frames_keep_their_own_times(codec, layout, tmp_path):
    sent = packets(codec=codec, bf="3", b_strategy="0")
    assert sent != sorted(sent) and read(bag(tmp_path, sent, layout=layout)) == (list(range(20)), "")


@pytest.mark.parametrize(("codec", "layout"), [("libx264", "h264"), ("libx265", "h265"), ("libvpx-vp9", "vp9")])
def test_a_stream_that_is_joined_late_begins_at_its_next_key_frame(codec, layout, tmp_path):
    numbers, why = read(bag(tmp_path, packets(codec=codec)[3:], layout=layout))
    assert numbers == list(range(10, 20)) and (codec == "libx265" or "key frame" in why)


@pytest.mark.parametrize(
    ("codec", "options"),
    [("libx264", {}), ("libx264", {"profile": "baseline"}), ("libx264", {"bf": "2"}), ("libx265", {})],
)
@pytest.mark.parametrize("lost", [1, 4, 10])
def test_a_lost_packet_leaves_a_gap_and_no_smeared_frame(codec, options, lost, tmp_path):
    sent = packets(30, codec, **options)
    numbers, why = read(bag(tmp_path, sent[:lost] + sent[lost + 1 :], layout=codec))
    assert {0, *range(20, 30)} <= set(numbers) and sent[lost][0] not in numbers
    assert len(numbers) == 29 or codec == "libx265" or "key frame" in why


def test_parameters_may_come_in_a_message_of_their_own(tmp_path):
    (_, first), *others = packets()
    cut = first.index(b"\0\0\1\x65")
    assert read(bag(tmp_path, [(0, first[:cut]), (0, first[cut:]), *others])) == (list(range(20)), "")


def test_a_stream_in_a_codec_that_it_does_not_name_is_told_of(tmp_path):
    numbers, why = read(bag(tmp_path, packets(codec="libx265"), layout=""))
    assert not numbers and "names no other codec" in why


def test_noise_and_empty_packets_cost_only_their_own_group(tmp_path):
    sent = packets()
    sent[4:6] = (4, b""), (5, b"\0\0\1\x41" + np.random.default_rng(0).bytes(200))
    numbers, why = read(bag(tmp_path, sent))
    assert numbers == [*range(4), *range(10, 20)] and "empty" in why


def test_a_camera_with_a_video_and_a_compressed_topic_is_one(tmp_path):
    images = [jpeg.encode(numbered(n)) for n in range(20)]
    assert read(bag(tmp_path, packets(), topics.FFMPEG_PACKET, "libx264", "/cam/ffmpeg", images))[0] == list(range(20))


def test_without_pyav_the_extra_is_named_and_the_gap_is_remembered(tmp_path, monkeypatch):
    path = bag(tmp_path, packets(), topics.FOXGLOVE_VIDEO, topic="/cam")
    monkeypatch.setitem(sys.modules, "av", None)
    memory, report = imported(path)
    assert "needs the 'video' extra" in reasons(report.skipped)
    assert [(each.loss, each.count) for each in memory.coverage(Span(), ["frames"])] == [("skipped", 20)]
