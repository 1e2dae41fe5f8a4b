"""An episode as a standard rosbag2."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Self

from rosbags.interfaces import Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from envqa.ingest.encoding import Emission, MessageEncoder
from envqa.ingest.topics import Topic
from envqa.ingest.typestore import typestore
from envqa.records import Episode, InputError, Step

FORMAT_VERSION = 1
FORMAT_KEY = "envqa_format"  # in the bag's custom data
DRAFT_PREFIX = ".unfinished-"


class BagWriter:
    """The bag appears, whole, when the `with` block ends without an error. Until then it is in a hidden folder."""

    def __init__(self, path: Path, source: str = "sim") -> None:
        if path.exists():
            raise InputError(f"{path}: already exists, and a bag is never overwritten")
        self._path = path
        self._encoder = MessageEncoder(source, compress=True)
        self._now = 0

    def __enter__(self) -> Self:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._draft = Path(tempfile.mkdtemp(prefix=DRAFT_PREFIX, dir=self._path.parent))
        # Jazzy reads versions 8 and 9; the older one suits more tools.
        self._writer = Writer(self._draft / self._path.name, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self._writer.set_custom_data(FORMAT_KEY, str(FORMAT_VERSION))
        self._writer.open()
        self._connections = {
            topic: self._writer.add_connection(
                f"/{topic.name}", topic.type, typestore=typestore(), offered_qos_profiles=[_offered_qos(topic)]
            )
            for topic in self._encoder.topics
        }
        return self

    def __exit__(self, *error: object) -> None:
        try:
            self._writer.__exit__(*error)  # type: ignore[arg-type]
            if error[0] is None:
                for file in self._writer.path.iterdir():
                    _force_to_disk(file)
                self._writer.path.rename(self._path)
        finally:
            shutil.rmtree(self._draft, ignore_errors=True)

    def write(self, emission: Emission) -> None:
        stamp = (emission.end or emission.start) if isinstance(emission, Episode | Step) else emission.stamp
        # Players sort by this time, so each message gets one of its own.
        for topic, data in self._encoder.encode(emission):
            self._now = max(self._now + 1, stamp)
            self._writer.write(self._connections[topic], self._now, data)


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
