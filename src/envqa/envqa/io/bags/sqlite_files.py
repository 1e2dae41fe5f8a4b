"""rosbag2's sqlite3 storage."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import BinaryIO

import zstandard

from envqa.io.bags.sqlite_pages import Row, page_size, rows_in_pages
from envqa.io.bags.storage import Account, BagMessage, Batch, Channel, DamageError, batched
from envqa.io.limits import MAX_MESSAGE_BYTES, MAX_UNPACKED_FILE_BYTES, oversize
from envqa.records import InputError

MAGIC = b"SQLite format 3\0"
SPARE_DISK_BYTES = 256 * 2**20
_HEADER_BYTES = 100
_BLOCK_BYTES = 2**16


def read_sqlite(stream: BinaryIO, account: Account) -> Iterator[Batch]:
    return batched(_messages(stream, account))


def _messages(stream: BinaryIO, account: Account) -> Iterator[BagMessage]:
    with ExitStack() as stack:
        file, mode = account.file, "immutable=1"  # or even a read-only connection leaves files beside the bag
        log = Path(f"{file}-wal")
        has_log = log.is_file() and log.stat().st_size > 0
        if has_log or not stream.seekable():
            file = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="envqa-"))) / "bag.db3"
            _copy(stream, file, account.file.stat().st_size + log.stat().st_size if has_log else None)
            if has_log:
                shutil.copyfile(log, f"{file}-wal")
                mode = "mode=rw"
        database = stack.enter_context(closing(sqlite3.connect(f"{file.absolute().as_uri()}?{mode}", uri=True)))
        database.text_factory = lambda text: text.decode(errors="replace")
        database.execute("PRAGMA writable_schema = ON")  # lets SQLite open a file that is shorter than it says
        channels = {number: account.listed(channel) for number, channel in _channels(database).items()}
        for _, topic_id, received, size, data in _rows(database, file):
            if not account.admits("a message", size or 0):
                continue
            if topic_id in channels and isinstance(received, int) and isinstance(data, bytes):
                yield BagMessage(channels[topic_id], received, data)
            else:
                account.skip("a message has no topic, no time or no data")


def _copy(stream: BinaryIO, copy: Path, size: int | None) -> None:
    """SQLite needs a real file, and writes when it takes in the log that a power loss left."""
    header = stream.read(_HEADER_BYTES)
    size = size or _declared_size(header)
    if size > MAX_UNPACKED_FILE_BYTES:
        raise InputError(oversize("a decompressed file", size, MAX_UNPACKED_FILE_BYTES))
    if size + SPARE_DISK_BYTES > shutil.disk_usage(copy.parent).free:
        raise InputError(
            f"it needs {size // 2**20:,} MiB of temporary space, which {tempfile.gettempdir()} lacks; "
            "set TMPDIR to a folder on a larger disk"
        )
    with copy.open("wb") as file, suppress(zstandard.ZstdError):  # what comes before the damage is still read
        file.write(header)
        while file.tell() < size and (block := stream.read(_BLOCK_BYTES)):
            file.write(block)


def _declared_size(header: bytes) -> int:
    return page_size(header) * int.from_bytes(header[28:32], "big")


def _channels(database: sqlite3.Connection) -> dict[int, Channel]:
    definitions: dict[str, str] = {}
    with suppress(sqlite3.Error):  # bags have had them since Iron
        definitions.update(database.execute("SELECT topic_type, encoded_message_definition FROM message_definitions"))
    try:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        if not {"topics", "messages"} <= tables:
            raise InputError("it is a SQLite file, but not a bag")
        topics = database.execute("SELECT id, name, type, serialization_format FROM topics").fetchall()
    except sqlite3.Error as error:
        raise DamageError(str(error)) from None
    return {
        number: Channel.named(str(name), str(kind), str(encoding), str(definitions.get(kind, "")))
        for number, name, kind, encoding in topics
    }


def _rows(database: sqlite3.Connection, file: Path) -> Iterator[Row]:
    with file.open("rb") as stream:
        is_cut = file.stat().st_size < _declared_size(stream.read(_HEADER_BYTES))
    if is_cut and not Path(f"{file}-wal").exists():  # SQLite would fill the last page up with zeros, and trust it
        yield from rows_in_pages(file, after=0)
        raise DamageError("the file is shorter than it says")
    statement = (
        "SELECT id, topic_id, timestamp, length(data), CASE WHEN length(data) <= ? THEN data END "
        "FROM messages ORDER BY id"
    )
    last = 0
    try:
        for row in database.execute(statement, (MAX_MESSAGE_BYTES,)):
            last = max(last, row[0]) if isinstance(row[0], int) else last
            yield row
    except sqlite3.Error as error:
        yield from rows_in_pages(file, after=last)
        raise DamageError(str(error)) from None
