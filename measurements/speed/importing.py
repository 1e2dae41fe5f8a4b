"""Importing a camera's bag, against reading, deserialising and decoding each of its frames with rosbags and OpenCV."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from rosbags.highlevel import AnyReader
from rosbags.image import message_to_cvimage
from rosbags.rosbag2 import StoragePlugin, Writer

from envqa.io.importer import import_paths
from envqa.io.ros import topics
from envqa.io.ros.stream import FRAME_INTERVAL
from envqa.io.ros.topics import Topic
from envqa.io.ros.typestore import typestore
from envqa.records.stamps import SECOND
from envqa.store import Store
from measurements.speed import recording_camera as camera
from measurements.speed.figures import Figure

_START = 1_772_460_000 * SECOND
# In some runs glibc gives the baseline's buffers back to the kernel after each frame, which triples its time.
_KEPT_HEAP = {"MALLOC_TRIM_THRESHOLD_": str(2**28), "MALLOC_MMAP_THRESHOLD_": str(2**25)}


def measure(folder: Path, quick: bool) -> Iterator[Figure]:
    length, runs = (10, 1) if quick else (30, 3)
    for name, topic in (("raw", topics.IMAGE), ("JPEG", topics.COMPRESSED_IMAGE)):
        work = f"Importing {length} s of {name} images"
        with tempfile.TemporaryDirectory(dir=folder) as room:
            bag = write_bag(Path(room) / "bag", topic, length)
            ours, theirs = compare(bag, runs, {})
            yield Figure(work, ours, "s", baseline=theirs, ratio=1)
            if topic == topics.IMAGE:
                ours, theirs = compare(bag, runs, _KEPT_HEAP)
                yield Figure(f"{work}, with malloc tuned on both sides", ours, "s", baseline=theirs, ratio=1)


def write_bag(path: Path, topic: Topic, length: int) -> Path:
    views = camera.views(topic)
    with Writer(path, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        connection = writer.add_connection(f"/{topic.name}", topic.type, typestore=typestore())
        for number in range(length * camera.RATE):
            stamp = _START + number * SECOND // camera.RATE
            writer.write(connection, stamp, camera.stamped(views[number % len(views)], stamp))
    os.sync()  # or the first import waits for the bag to reach the disk
    return path


def compare(bag: Path, runs: int, environment: dict[str, str]) -> tuple[float, float]:
    """Median seconds. Each run has a new process, since the state that another left the heap in can triple them."""

    def seconds(work: str) -> float:
        command = [sys.executable, "-m", __name__, work, bag]
        return float(subprocess.check_output(command, env=os.environ | environment))

    pairs = [(seconds("import"), seconds("decode")) for _ in range(runs)]
    return median(ours for ours, _ in pairs), median(theirs for _, theirs in pairs)


def import_all(bag: Path) -> None:
    with Store(bag.with_name(f"{os.getpid()}.db")) as memory:
        report = import_paths([bag], memory)
    if report.frames * FRAME_INTERVAL != report.messages * SECOND // camera.RATE:
        raise RuntimeError(f"{report.frames} key frames were stored of {report.messages} images")


def decode_all(bag: Path) -> None:
    with AnyReader([bag]) as reader:
        for connection, _, data in reader.messages():
            message_to_cvimage(reader.deserialize(data, connection.msgtype), "bgr8")


if __name__ == "__main__":
    typestore()  # start-up, like the imports above: it loads rosbags' modules of message types
    began = time.perf_counter()
    {"import": import_all, "decode": decode_all}[sys.argv[1]](Path(sys.argv[2]))
    print(time.perf_counter() - began)
