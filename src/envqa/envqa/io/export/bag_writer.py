"""An episode, or a memory, as a standard rosbag2."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from rosbags.interfaces import Connection, Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from typing_extensions import Self

from envqa.io.export import memory_bag
from envqa.io.ros.encoding import Emission, MessageEncoder, record_message, serialised
from envqa.io.ros.topics import Topic
from envqa.io.ros.typestore import typestore
from envqa.records import Episode, InputError, Record, Run, Step
from envqa.records.types import Account, Map, Readings, time_of

FORMAT_VERSION = 1
FORMAT_KEY = "envqa_format"  # in the bag's custom data
DRAFT_PREFIX = ".unfinished-"


class BagWriter:
    """The bag appears, whole, when the `with` block ends without an error. Until then it is in a hidden folder.

    A path that ends in .mcap gets the storage file alone.
    """

    def __init__(self, path: Path, source: str = "sim") -> None:
        if path.exists():
            raise InputError(f"{path}: already exists, and a bag is never overwritten")
        self._path = path
        self._encoder = MessageEncoder(source, compress=True)
        self._connections: dict[Topic, Connection] = {}
        self._now = 0

    def __enter__(self) -> Self:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._draft = Path(tempfile.mkdtemp(prefix=DRAFT_PREFIX, dir=self._path.parent))
        # Jazzy reads versions 8 and 9; the older one suits more tools.
        self._writer = Writer(self._draft / self._path.name, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self._writer.set_custom_data(FORMAT_KEY, str(FORMAT_VERSION))
        self._writer.open()
        return self

    def __exit__(self, *error: object) -> None:
        try:
            self._writer.__exit__(*error)  # type: ignore[arg-type]
            if error[0] is None:
                for file in self._writer.path.iterdir():
                    _force_to_disk(file)
                lone = self._path.suffix == ".mcap"
                (next(self._writer.path.glob("*.mcap")) if lone else self._writer.path).rename(self._path)
        finally:
            shutil.rmtree(self._draft, ignore_errors=True)

    def write(self, emission: Emission) -> None:
        stamp = (emission.end or emission.start) if isinstance(emission, Episode | Step) else emission.stamp
        for topic in () if self._connections else self._encoder.topics:
            self._connection(topic)
        for topic, data in self._encoder.encode(emission):
            self._write(topic, stamp, data)

    def export(self, records: Iterable[Record]) -> int:
        """Writes a memory's records, in order of time, so that an import gives them back. Returns their number."""
        count, waiting, robots = 0, [memory_bag.HEADING], dict[int, str]()
        for record in records:
            if isinstance(record, Account):  # no standard message holds these
                robots |= {record.run: record.robot} if isinstance(record, Run) else {}
                waiting.append(memory_bag.as_text(record))
                continue
            stamp = time_of(record)
            for text in waiting:
                self._write_text(stamp, text)
            waiting.clear()
            count += 1
            if isinstance(record, Readings | Map):
                self._write_text(stamp, memory_bag.as_text(record))
                continue
            topic, data = record_message(record)
            if len(set(robots.values())) > 1 and (
                robot := re.sub(r"\W", "_", robots.get(record.run, ""), flags=re.ASCII)
            ):
                topic = topic._replace(name=f"{'_' * robot[0].isdigit()}{robot}/{topic.name}")
            self._write(topic, stamp, data)
            self._write_text(stamp, memory_bag.as_text(record))
        return count

    def _write_text(self, stamp: int, text: str) -> None:
        self._write(memory_bag.RECORDS, stamp, serialised(memory_bag.RECORDS, {"data": text}))

    def _write(self, topic: Topic, stamp: int, data: bytes) -> None:
        self._now = max(self._now + 1, stamp)  # players sort by this time, so each message gets one of its own
        self._writer.write(self._connection(topic), self._now, data)

    def _connection(self, topic: Topic) -> Connection:
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(
                f"/{topic.name}", topic.type, typestore=typestore(), offered_qos_profiles=[_offered_qos(topic)]
            )
        return self._connections[topic]


def _offered_qos(topic: Topic) -> Qos:
    unlimited = QosTime(0, 0)
    return Qos(
        history=QosHistory.KEEP_LAST,
        depth=topic.depth,
        reliability=QosReliability.RELIABLE,
        durability=QosDurability.TRANSIENT_LOCAL if topic.latched else QosDurability.VOLATILE,
        deadline=unlimited,
        lifespan=unlimited,
        liveliness=QosLiveliness.AUTOMATIC,
        liveliness_lease_duration=unlimited,
        avoid_ros_namespace_conventions=False,
    )


def _force_to_disk(path: Path) -> None:
    """Or a power cut could leave the new name on a file without its contents."""
    with path.open("rb") as file:
        os.fsync(file.fileno())
