"""Finding rosbag2 recordings, and reading their messages as bytes."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import yaml
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader

from envqa.ingest.search import search
from envqa.records import InputError

METADATA = "metadata.yaml"
STORAGE_SUFFIXES = (".mcap", ".db3")
MAX_RECORD_BYTES = 2**30


class BagMessage(NamedTuple):
    topic: str
    type: str
    received: int
    data: bytes  # CDR


def is_bag(path: Path) -> bool:
    """A bag's folder, or a storage file on its own."""
    return (path / METADATA).is_file() if path.is_dir() else path.suffix in STORAGE_SUFFIXES


def find_bags(paths: Iterable[Path]) -> list[Path]:
    bags = []
    for path in paths:
        found = list(search(path, is_bag))
        if not found:
            raise InputError(f"{path}: no bag there (a folder with {METADATA}, or an .mcap or .db3 file)")
        bags += found
    return bags


def read_messages(bag: Path) -> Iterator[BagMessage]:
    """In the order of writing. Where a bag is damaged, InputError follows the messages that could be read."""
    files = (
        sorted((f for f in bag.iterdir() if f.suffix in STORAGE_SUFFIXES), key=_split_order) if bag.is_dir() else [bag]
    )
    if bag.is_dir() and any(bag.glob("*.zstd")):
        raise InputError(f"{bag}: its files are compressed; unpack a copy of them with `zstd -d`")
    count, faults = 0, []
    for file in files:
        try:
            for message in _read_mcap(file) if file.suffix == ".mcap" else _read_sqlite(file):
                count += 1
                yield message
        except Exception as error:  # damage surfaces as the errors of mcap, zstd, struct, SQLite and more
            cause = error.strerror if isinstance(error, OSError) else "cut short, damaged or not a bag"
            faults.append(f"{file}: {cause}, after {count} messages ({str(error) or type(error).__name__})")
    if faults:
        raise InputError("; ".join(faults))
    if bag.is_dir() and count != (declared := _declared_count(bag / METADATA)):
        raise InputError(f"{bag}: its .mcap and .db3 files hold {count} messages, and {METADATA} declares {declared}")


def _split_order(file: Path) -> list[str]:
    return [part.zfill(20) for part in re.split(r"(\d+)", file.name)]


def _declared_count(metadata: Path) -> int:
    try:
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        return int(yaml.load(metadata.read_bytes(), loader)["rosbag2_bagfile_information"]["message_count"])
    except (OSError, yaml.YAMLError, KeyError, TypeError, ValueError):
        raise InputError(f"{metadata}: cannot read a bag's message count from it") from None


def _read_mcap(file: Path) -> Iterator[BagMessage]:
    """Forwards and without the index, which a recording that was cut short lacks."""
    types: dict[int, str] = {}
    channels: dict[int, Channel] = {}
    with file.open("rb") as stream:
        for record in StreamReader(stream, validate_crcs=True, record_size_limit=MAX_RECORD_BYTES).records:
            if isinstance(record, Message):
                channel = channels[record.channel_id]
                yield BagMessage(channel.topic, types.get(channel.schema_id, ""), record.log_time, record.data)
            elif isinstance(record, Channel):
                channels[record.id] = record
            elif isinstance(record, Schema):
                types[record.id] = record.name


def _read_sqlite(file: Path) -> Iterator[BagMessage]:
    # Even a read-only connection leaves files beside a WAL database, unless it is told that nothing can change.
    mode = "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{file.absolute().as_uri()}?{mode}", uri=True)) as database:
        statement = (
            "SELECT name, type, timestamp, data FROM messages JOIN topics t ON t.id = topic_id ORDER BY messages.id"
        )
        yield from map(BagMessage._make, database.execute(statement))
