"""MCAP in JSON and in protobuf, and topics that cannot be read."""

import base64
import io
import json
import math

import pytest
from google.protobuf import text_format
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from mcap.writer import Writer
from PIL import Image

import envqa
from envqa.io.bags import read_messages
from envqa.io.bags.deserialising import Deserialiser
from envqa.records import InputError
from envqa.records.timeline import Span
from tests.envqa.io.recordings import imported, reasons

T = 1_772_460_000
STAMP = {"sec": T, "nsec": 5}
LOG = {"timestamp": STAMP, "level": 4, "name": "lift", "message": "belt slipped"}
XYZ = {"x": 1, "y": 2, "z": 3}
# The importing file comes first, and google/protobuf/timestamp.proto is left out, as some writers have it.
DESCRIPTORS = text_format.Parse(
    """
    file { name: "log" package: "foxglove" syntax: "proto3" dependency: ["cell", "google/protobuf/timestamp.proto"]
      message_type { name: "Log"
        field { name: "timestamp" number: 1 type_name: ".google.protobuf.Timestamp" type: TYPE_MESSAGE }
        field { name: "level" number: 2 type: TYPE_INT32 }
        field { name: "message" number: 3 type: TYPE_STRING } }
      message_type { name: "Pack"
        field { name: "cycles" number: 1 type: TYPE_INT64 }
        field { name: "cells" number: 2 type_name: ".Cell" type: TYPE_MESSAGE label: LABEL_REPEATED }
        field { name: "spare" number: 3 type_name: ".foxglove.Pack" type: TYPE_MESSAGE } } }
    file { name: "cell" syntax: "proto3" message_type { name: "Cell" field { name: "mv" number: 1 type: TYPE_INT32 } } }
    """,
    FileDescriptorSet(),
).SerializeToString()


def mcap(tmp_path, *channels):
    """Each channel is a topic, an encoding, a schema's name and a message, which is sent twice."""
    with (path := tmp_path / "a.mcap").open("wb") as file:
        (writer := Writer(file)).start()
        for topic, encoding, name, message in channels:
            schema = writer.register_schema(name, encoding, DESCRIPTORS * (encoding == "protobuf")) if name else 0
            channel = writer.register_channel(topic, encoding, schema)
            for at in (T, T + 2):
                data = message if isinstance(message, bytes) else json.dumps(message).encode()
                writer.add_message(channel, at * 10**9, data, 0)
        writer.finish()
    return path


def read(tmp_path, name, message, encoding="json"):
    first = next(read_messages(mcap(tmp_path, ("/a", encoding, name, message))))
    return first.type, Deserialiser()(first)


@pytest.mark.parametrize(("level", "name"), [(3, "warn"), (4, "error"), (5, "fatal"), ("ERROR", "error")])
def test_foxgloves_log_is_rosout(level, name, tmp_path):
    memory, _ = imported(mcap(tmp_path, ("/log", "json", "foxglove.Log", LOG | {"level": level, "message": "\ud800a"})))
    assert [(note.level, note.source, note.text) for note in memory.notes(Span())] == [(name, "lift", "?a")] * 2


def test_foxgloves_images_are_frames(tmp_path):
    Image.new("RGB", (8, 8), "red").save(png := io.BytesIO(), "PNG")
    compressed = {"timestamp": STAMP, "format": "png", "data": base64.b64encode(png.getvalue()).decode()}
    raw = {"width": 8, "height": 8, "step": 24, "encoding": "rgb8", "data": [255, 0, 0] * 64}
    channels = ("/a", "json", "foxglove.CompressedImage", compressed), ("/b", "json", "foxglove.RawImage", raw)
    frames = imported(mcap(tmp_path, *channels))[0].frames(Span())
    assert {f.camera for f in frames if Image.open(io.BytesIO(f.jpeg)).getpixel((4, 4))[0] > 240} == {"a", "b"}


def test_foxgloves_places_have_the_fields_of_ross(tmp_path):
    kind, pose = read(
        tmp_path, "foxglove.PoseInFrame", {"timestamp": STAMP, "frame_id": "map", "pose": {"position": XYZ}}
    )
    assert (kind, pose.header.frame_id, pose.header.stamp.nanosec) == ("geometry_msgs/msg/PoseStamped", "map", 5)
    assert (pose.pose.position.y, pose.pose.orientation.w) == (2, 1)
    moved = {"parent_frame_id": "odom", "child_frame_id": "base", "translation": XYZ}
    for name, message in (("FrameTransform", moved), ("FrameTransforms", {"transforms": [moved]})):
        kind, tf = read(tmp_path, f"foxglove.{name}", message)
        (one,) = tf.transforms
        found = kind, one.header.frame_id, one.child_frame_id, one.transform.translation.z
        assert found == ("tf2_msgs/msg/TFMessage", "odom", "base", 3)
    kind, fix = read(tmp_path, "foxglove.LocationFix", {"latitude": 42.5, "longitude": -71})
    assert (kind, fix.latitude, fix.longitude, fix.status.status) == ("sensor_msgs/msg/NavSatFix", 42.5, -71, 0)


def test_a_ros_type_in_json_does_not_make_up_what_is_left_out(tmp_path):
    message = {"header": {"stamp": {"secs": T, "nsecs": 7}}, "pose": {"pose": {"position": XYZ}}}
    _, odometry = read(tmp_path, "nav_msgs/Odometry", message)
    assert (odometry.header.stamp.nanosec, odometry.pose.pose.position.x) == (7, 1)
    assert math.isnan(odometry.twist.twist.linear.x)


def test_other_messages_are_plain_objects(tmp_path):
    _, pack = read(tmp_path, "Pack", {"cycles": 3, "cells": [{"mv": 9}]})
    assert (list(vars(pack)), pack.cells[0].mv, read(tmp_path, "", 4.5)[1].data) == (["cycles", "cells"], 9, 4.5)
    _, pack = read(tmp_path, "foxglove.Pack", b"\x08\x03\x12\x02\x08\x09\x12\x00", "protobuf")
    assert (list(vars(pack)), pack.cycles, [cell.mv for cell in pack.cells]) == (["cycles", "cells"], 3, [9, 0])


def test_protobuf_is_read_by_the_files_own_descriptors(tmp_path):
    kind, log = read(tmp_path, "foxglove.Log", b"\x0a\x04\x08\x07\x10\x05\x10\x04\x1a\x03hot", "protobuf")
    assert (kind, log.stamp.sec, log.stamp.nanosec, log.level, log.msg) == ("rcl_interfaces/msg/Log", 7, 5, 40, "hot")


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("json", b"{"), ("json", b"[" * 10**5), ("json", [1]), ("json", LOG | {"level": 9}), ("protobuf", b"\x0a\xff")],
    ids=range(5),
)
def test_a_malformed_message_is_refused(encoding, message, tmp_path):
    with pytest.raises(InputError, match=r"not a valid foxglove\.Log"):
        read(tmp_path, "foxglove.Log", message, encoding)


@pytest.mark.parametrize(
    ("channel", "shows", "why"),
    [
        (("/log", "flatbuffer", "foxglove.Log", b"x"), "notes", "encoded as 'flatbuffer'"),
        (("/rosout", "json", "", {"text": "hot"}), "notes", "its type is not named"),
        (("/odom", "cdr", "my_msgs/msg/Odom", b"x"), "poses", "no usable definition"),
        (("/cam", "protobuf", "foxglove.RawImage", b"x"), "frames", "no usable protobuf descriptor"),
        (("/cam", "cdr", "theora_image_transport/msg/Packet", b"x"), "frames", "video stream"),
        (("/cam", "json", "foxglove.CompressedImage", {"format": "avif", "data": "AAAA"}), "frames", "neither a JPEG"),
    ],
)
def test_a_topic_that_cannot_be_read_is_told_of_and_remembered(channel, shows, why, tmp_path):
    memory, report = imported(mcap(tmp_path, channel))
    assert why in reasons(report.skipped) and not report.unused
    assert [(c.source, c.loss, c.count) for c in memory.coverage(Span(), [shows])] == [(channel[0], "skipped", 2)]


def test_an_unknown_encoding_is_not_passed_off_as_unused(tmp_path):
    _, report = imported(mcap(tmp_path, ("/a", "cbor", "A", b"x"), ("/b", "json", "B", {"bulk": [0] * 5000})))
    assert "/a: its messages are encoded as 'cbor'" in reasons(report.skipped) and report.unused == {"/b": 2}


def test_lichtblicks_samples(data):
    memory, _ = imported(data / "bags" / "json_log_mcap")
    assert sum(note.count for note in memory.notes(Span()) if note.level == "error") == 125
    assert imported(data / "bags" / "json_camera_mcap")[1].frames


@pytest.mark.parametrize(
    ("channel", "question"),
    [
        (("/odom", "cdr", "my_msgs/msg/Odom", b"x"), "how far did you drive?"),
        (("/log", "flatbuffer", "foxglove.Log", b"x"), "how many warnings were logged?"),
    ],
)
def test_an_answer_says_that_the_topic_was_there_and_could_not_be_read(channel, question, tmp_path):
    with envqa.Memory() as memory:
        memory.import_files(mcap(tmp_path, channel))
        answer = memory.ask(question)
    assert answer.status == "unknown" and f"has {channel[0]}, but its messages could not be read" in answer.sentence
