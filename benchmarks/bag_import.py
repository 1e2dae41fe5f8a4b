"""Importing a camera's bag, against decoding each of its frames with rosbags and OpenCV.

    python benchmarks/bag_import.py PHOTOGRAPH [--seconds N]

The camera pans over the photograph, at 640x480 and 30 Hz, so that every frame that is looked at is stored.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from rosbags.highlevel import AnyReader
from rosbags.image import message_to_cvimage
from rosbags.rosbag2 import StoragePlugin, Writer

from envqa.ingest import topics
from envqa.ingest.encoding import MessageEncoder
from envqa.ingest.importer import import_paths
from envqa.ingest.typestore import typestore
from envqa.memory import Memory
from envqa.records.camera import CameraImage

RATE = 30
START = 1_772_460_000 * 10**9


def write_bag(path: Path, scene: np.ndarray, seconds: int, *, compress: bool) -> Path:
    topic, store = topics.COMPRESSED_IMAGE if compress else topics.IMAGE, typestore()
    encoder = MessageEncoder("camera", compress=compress)
    views = (CameraImage(stamp=0, frame_id="eye", rgb=np.roll(scene, 16 * n, 1), field_of_view=60) for n in range(40))
    messages = [store.deserialize_cdr(dict(encoder.encode(view))[topic], topic.type) for view in views]
    with Writer(path, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        connection = writer.add_connection(f"/{topic.name}", topic.type, typestore=store)
        for n in range(seconds * RATE):
            stamp, message = START + n * 10**9 // RATE, messages[n % len(messages)]
            message.header.stamp.sec, message.header.stamp.nanosec = divmod(stamp, 10**9)
            writer.write(connection, stamp, store.serialize_cdr(message, topic.type))
    return path


def decode_all(bag: Path) -> None:
    with AnyReader([bag]) as reader:
        for connection, _, data in reader.messages():
            message_to_cvimage(reader.deserialize(data, connection.msgtype), "bgr8")


def import_all(bag: Path) -> None:
    with tempfile.TemporaryDirectory(dir=bag.parent) as folder, Memory(Path(folder) / "memory.db") as memory:
        import_paths([bag], memory)


def cpu_seconds(work, bag: Path) -> float:
    times = []
    for _ in range(3):
        started = time.process_time()
        work(bag)
        times.append(time.process_time() - started)
    return min(times)


def peak_megabytes(bag: Path) -> float:
    # A child's own figure from wait4 would start at its parent's size.
    program = "import sys; from envqa.cli.main import main; main(sys.argv[1:]); print(open('/proc/self/status').read())"
    status = subprocess.check_output([sys.executable, "-c", program, "import", bag, "--memory", f"{bag}.db"], text=True)
    return int(status.split("VmHWM:")[1].split()[0]) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photograph", type=Path)
    parser.add_argument("--seconds", type=int, default=20)
    arguments = parser.parse_args()
    scene = np.asarray(Image.open(arguments.photograph).convert("RGB").resize((640, 480)))
    with tempfile.TemporaryDirectory() as folder:
        for name in ("raw", "jpeg"):
            bag = write_bag(Path(folder) / name, scene, arguments.seconds, compress=name == "jpeg")
            ours, theirs = cpu_seconds(import_all, bag), cpu_seconds(decode_all, bag)
            print(f"{name}: import {ours:.2f} s, rosbags and OpenCV {theirs:.2f} s of CPU")
        longer = write_bag(Path(folder) / "longer", scene, 10 * arguments.seconds, compress=True)
        print(f"peak memory: {peak_megabytes(bag):.0f} MB, and ten times as long {peak_megabytes(longer):.0f} MB")


if __name__ == "__main__":
    main()
