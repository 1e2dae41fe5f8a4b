"""A bag's messages, from all of its files."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import zstandard

from envqa.io.bags import mcap_files, ros1_files, sqlite_files
from envqa.io.bags.compression import ZSTD_MAGIC, unpack_message, unpacked_stream
from envqa.io.bags.layout import METADATA, layout_of
from envqa.io.bags.storage import Account, BagMessage, Batch, DamageError, batched
from envqa.io.skipped import Skipped
from envqa.records import InputError

_READERS: dict[bytes, Callable[[BinaryIO, Account], Iterable[Batch]]] = {
    mcap_files.MAGIC: mcap_files.McapFile,
    sqlite_files.MAGIC: sqlite_files.read_sqlite,
    ros1_files.MAGIC: ros1_files.Ros1File,
}
_MAX_TIME = 2**63 - 1


def read_messages(
    bag: Path, skipped: Skipped | None = None, topics: dict[str, str] | None = None
) -> Iterator[BagMessage]:
    """As `read_batches`, one by one."""
    return (BagMessage(*message) for batch in read_batches(bag, skipped, topics) for message in batch)


def read_batches(bag: Path, skipped: Skipped | None = None, topics: dict[str, str] | None = None) -> Iterator[Batch]:
    """In the order of writing. What is lost goes into `skipped`, and the types of all its topics into `topics`.

    Without `skipped`, or if not one message can be read, InputError follows the messages and tells of the loss.
    """
    lost = Skipped()
    layout = layout_of(bag, lost)
    total = 0
    for file in layout.files:
        account, count = Account(file, lost, topics={} if topics is None else topics), 0
        try:
            for batch in _read_file(account):
                count += len(batch)
                yield batch
        except (DamageError, zstandard.ZstdError) as error:
            account.skip(f"cut short or damaged after {count:,} messages ({error})")
        except (InputError, OSError) as error:
            account.skip(getattr(error, "strerror", None) or str(error))
        if layout.declared is None:
            _compare(count, account.declared, file, "its index", lost)
        total += count
    _compare(total, layout.declared, bag, METADATA, lost)
    if skipped is not None and total:
        for skip in lost:
            skipped.add(*skip)
    elif lost:
        raise InputError("; ".join(f"{skip.what}: {skip.why}" for skip in lost))


def starts_like_a_bag(file: Path) -> bool:
    """For one that was saved under another name."""
    with file.open("rb") as stream:
        return stream.read(16).startswith((*_READERS, ZSTD_MAGIC))


def _read_file(account: Account) -> Iterator[Batch]:
    """Formats and compression are told from the bytes, since the metadata that names them may be lost."""
    with account.file.open("rb") as file:
        stream = unpacked_stream(file) if file.peek().startswith(ZSTD_MAGIC) else file
        start = stream.peek()
        reader = next((reader for magic, reader in _READERS.items() if start.startswith(magic)), None)
        if reader is None:
            raise InputError("not a bag in mcap, sqlite3 or ROS 1's format 2.0" if start else "the file is empty")
        for batch in reader(stream, account):
            first = ZSTD_MAGIC[0]
            if [None for _, received, body in batch if not 0 <= received <= _MAX_TIME or (body and body[0] == first)]:
                yield from batched(_mended(batch, account))
            else:
                yield batch


def _mended(batch: Batch, account: Account) -> Iterator[BagMessage]:
    """Decompressed, and with times that are in range."""
    for channel, received, body in batch:
        is_plain = body[: len(ZSTD_MAGIC)] != ZSTD_MAGIC or channel.encoding in ("ros1", "protobuf")
        if (plain := body if is_plain else unpack_message(body, account)) is not None:
            yield BagMessage(channel, received if 0 <= received <= _MAX_TIME else 0, plain)


def _compare(count: int, declared: int | None, path: Path, declarer: str, lost: Skipped) -> None:
    if declared is not None and count != declared:
        why = f"{declarer} declares {declared:,} messages, and {count:,} could be read"
        lost.add(str(path), why, max(1, declared - count))
