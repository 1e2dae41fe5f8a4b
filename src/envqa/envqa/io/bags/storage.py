"""What the readers of the three storage formats have in common."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

from envqa.io.bags.foxglove import COUNTERPARTS
from envqa.io.limits import MAX_MESSAGE_BYTES, oversize
from envqa.io.skipped import Skipped

_BATCH_MESSAGES, _BATCH_BYTES = 256, 2**20


class Channel(NamedTuple):
    topic: str
    type: str
    encoding: str  # "cdr", "ros1", "json" and "protobuf" can be read
    definition: str  # as .msg or IDL text; empty where the bag has none
    schema: str = ""  # the type, as the file names it
    descriptors: bytes = b""  # protobuf's

    @classmethod
    def named(
        cls, topic: str, message_type: str, encoding: str, definition: str, descriptors: bytes = b""
    ) -> "Channel":
        """With the names as ROS 2 spells them. One of Foxglove's types goes by the name of its counterpart."""
        schema = message_type
        if schema in COUNTERPARTS:
            message_type = COUNTERPARTS[schema].type
        elif schema.count("/") == 1:
            message_type = schema.replace("/", "/msg/")
        return cls(f"/{topic.lstrip('/')}", message_type, encoding, definition, schema, descriptors)


class BagMessage(NamedTuple):
    channel: Channel
    received: int
    body: bytes | memoryview  # may be a view of its chunk, since most images are passed over and not worth a copy

    @property
    def data(self) -> bytes:
        return bytes(self.body)

    @property
    def topic(self) -> str:
        return self.channel.topic

    @property
    def type(self) -> str:
        return self.channel.type


Batch = list[tuple[Channel, int, bytes | memoryview]]  # messages in a row, as plain tuples, which are quicker to make


class DamageError(Exception):
    """Reading cannot go on from here."""


@dataclass
class Account:
    """What one storage file held, beside the messages that it gave."""

    file: Path
    skipped: Skipped
    declared: int | None = None  # its own count of its messages
    topics: dict[str, str] = field(default_factory=dict)  # with their types; also those that have no message
    _channels: dict[Channel, Channel] = field(default_factory=dict)

    def listed(self, channel: Channel) -> Channel:
        """Gives the same object for equal channels, such as those of a topic's publishers in ROS 1."""
        self.topics[channel.topic] = channel.type
        return self._channels.setdefault(channel, channel)

    def skip(self, why: str) -> None:
        self.skipped.add(str(self.file), why)

    def admits(self, what: str, size: int) -> bool:
        if size > MAX_MESSAGE_BYTES:
            self.skip(oversize(what, size, MAX_MESSAGE_BYTES))
        return size <= MAX_MESSAGE_BYTES


def batched(messages: Iterable[BagMessage]) -> Iterator[Batch]:
    """An error follows the messages that came before it."""
    batch, size = Batch(), 0
    try:
        for message in messages:
            batch.append(message)
            size += len(message.body)
            if len(batch) >= _BATCH_MESSAGES or size >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
    except Exception:
        yield batch
        raise
    yield batch


def read_body(stream: BinaryIO, size: int, account: Account) -> bytes | None:
    """Fewer bytes where the file ends sooner. None for a record over the limit, which is passed over unread."""
    if size <= MAX_MESSAGE_BYTES:
        return stream.read(size)
    if not stream.seekable() or (after := stream.tell() + size) > stream.seek(0, io.SEEK_END):
        raise DamageError(oversize("a record", size, MAX_MESSAGE_BYTES))
    account.admits("a record", size)
    stream.seek(after)
    return None
