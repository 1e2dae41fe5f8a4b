"""The robot of `telemetry` as bags, which are kept between runs."""

import os
import tempfile
from collections.abc import Iterator
from itertools import groupby, takewhile
from pathlib import Path
from random import Random
from zlib import crc32

from rosbags.rosbag2 import StoragePlugin, Writer

from envqa.io.bags import read_messages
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
            _write(Path(draft, "bags"), count, seconds)
            Path(draft, "bags").rename(folder)
        os.sync()  # or the first import waits for the bags to reach the disk
    return folder


def _write(folder: Path, count: int, seconds: int) -> None:
    kinds = {topic: kind for topic, kind, _ in telemetry.STREAMS.values()}
    messages = _received(seconds) if count == 1 else _copied(bags(1, count * seconds))
    for number, part in groupby(messages, key=lambda each: min((each[1] - _START) // (seconds * SECOND), count - 1)):
        with Writer(folder / f"run{number:03}", version=8, storage_plugin=StoragePlugin.MCAP) as writer:
            connections = {name: writer.add_connection(name, kinds[name], typestore=typestore()) for name in kinds}
            for topic, received, data in part:
                writer.write(connections[topic], received, data)


def _received(seconds: int) -> Iterator[tuple[str, int, bytes]]:
    random, received = Random(0), 0
    for message in takewhile(lambda each: each.stamp < _START + seconds * SECOND, telemetry.messages(_START)):
        received = max(received, message.stamp) + random.randrange(1, _MOST_LATENCY)
        yield message.topic, received, bytes(message.data)


def _copied(folder: Path) -> Iterator[tuple[str, int, bytes]]:
    return ((message.topic, message.received, message.data) for message in read_messages(next(folder.iterdir())))
