"""The robot of `telemetry` as bags, which are kept between runs."""

import os
import tempfile
from itertools import groupby, takewhile
from pathlib import Path
from random import Random
from zlib import crc32

from rosbags.rosbag2 import StoragePlugin, Writer

from envqa.io.ros.typestore import typestore
from envqa.records.stamps import SECOND
from measurements.speed import telemetry

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "envqa", "bench")
_START = 1_772_460_000 * SECOND
_MOST_LATENCY = SECOND // 2000


def bags(count: int, seconds: int) -> Path:
    """A folder of so many bags, each of that length, one after the other."""
    version = crc32(Path(__file__).read_bytes() + Path(telemetry.__file__).read_bytes())
    folder = CACHE / f"telemetry-{count}x{seconds}s-{version:08x}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as draft:
            _write(Path(draft, "bags"), count, seconds * SECOND)
            Path(draft, "bags").rename(folder)
        os.sync()  # or the first import waits for the bags to reach the disk
    return folder


def _write(folder: Path, count: int, length: int) -> None:
    random, received = Random(0), 0
    published = takewhile(lambda message: message.stamp < _START + count * length, telemetry.messages(_START))
    kinds = {topic: kind for topic, kind, _ in telemetry.STREAMS.values()}
    for number, part in groupby(published, key=lambda message: (message.stamp - _START) // length):
        with Writer(folder / f"run{number:03}", version=8, storage_plugin=StoragePlugin.MCAP) as writer:
            connections = {name: writer.add_connection(name, kinds[name], typestore=typestore()) for name in kinds}
            for topic, _, stamp, data in part:
                received = max(received, stamp) + random.randrange(1, _MOST_LATENCY)
                writer.write(connections[topic], received, data)
