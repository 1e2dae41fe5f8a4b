"""ROS 1's bag format 2.0, read forwards. `rosbags` needs the index, which a recording that was cut short lacks."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO

from envqa.io.bags.compression import unpack
from envqa.io.bags.storage import Account, BagMessage, Batch, Channel, DamageError, batched, read_body
from envqa.io.limits import MAX_MESSAGE_BYTES
from envqa.records.stamps import SECOND

MAGIC = b"#ROSBAG V2.0\n"
_MESSAGE, _BAG_HEADER, _CHUNK, _CHUNK_INFO, _CONNECTION = b"\2", b"\3", b"\5", b"\6", b"\7"
_MAX_HEADER_BYTES = 2**20
_MALFORMED = (DamageError, KeyError, struct.error)

Fields = dict[bytes, bytes]


class Ros1File:
    def __init__(self, stream: BinaryIO, account: Account) -> None:
        self._stream = stream
        self._account = account
        self._channels: dict[bytes, Channel] = {}
        self._chunks: int | None = None  # as the bag's header declares them once it is closed
        self._chunk_counts: list[int] = []

    def __iter__(self) -> Iterator[Batch]:
        self._stream.read(len(MAGIC))
        try:
            for header, body, whole in self._records(self._stream):
                if header[b"op"] == _CHUNK:
                    yield from batched(self._from_chunk(header, body, whole))
                elif whole and (message := self._take(header, body)):
                    yield [message]
        except (KeyError, struct.error):
            raise DamageError("a record is malformed") from None
        if self._chunks != len(self._chunk_counts):
            raise DamageError("the recording has no end")
        self._account.declared = sum(self._chunk_counts)

    def _records(self, stream: BinaryIO) -> Iterator[tuple[Fields, bytes, bool]]:
        while head := stream.read(4):
            if not 0 < (header_size := _number(head)) <= _MAX_HEADER_BYTES:
                raise DamageError("a record is malformed")
            header = _fields(stream.read(header_size))
            size = _number(stream.read(4))
            if (body := read_body(stream, size, self._account)) is not None:
                yield header, body, len(body) == size
                if len(body) < size:
                    raise DamageError("the last record is incomplete")

    def _from_chunk(self, header: Fields, body: bytes, whole: bool) -> Iterator[BagMessage]:
        codec, size = header[b"compression"].decode(errors="replace"), _number(header[b"size"])
        if not body and codec != "none" and self._chunks is None:  # its sizes are filled in when it is closed
            body, size, whole = self._stream.read(MAX_MESSAGE_BYTES), MAX_MESSAGE_BYTES, False
        if not self._account.admits("a decompressed chunk", size):
            return
        try:
            for inner, data, complete in self._records(io.BytesIO(unpack(codec, body, size))):
                if complete and (message := self._take(inner, data)):
                    yield message
        except _MALFORMED as error:
            if whole:
                self._account.skip(f"a chunk is damaged ({error})")

    def _take(self, header: Fields, body: bytes) -> BagMessage | None:
        kind = header[b"op"]
        if kind == _MESSAGE:
            seconds, nanoseconds = struct.unpack("<II", header[b"time"])
            if channel := self._channels.get(header[b"conn"]):
                return BagMessage(channel, seconds * SECOND + nanoseconds, body)
            self._account.skip("the record that names a message's topic is lost")
        elif kind == _CONNECTION:
            details = _fields(body)
            texts = (header[b"topic"], details[b"type"], b"ros1", details.get(b"message_definition", b""))
            topic, name, encoding, definition = (text.decode(errors="replace") for text in texts)
            self._channels[header[b"conn"]] = self._account.listed(Channel.named(topic, name, encoding, definition))
        elif kind == _CHUNK_INFO:
            self._chunk_counts.append(sum(count for _, count in struct.iter_unpack("<II", body)))
        elif kind == _BAG_HEADER:
            if header.get(b"encryptor", b"rosbag/NoEncryptor") != b"rosbag/NoEncryptor":
                raise DamageError("it is encrypted; make a readable copy with `rosbag decrypt`")
            self._chunks = _number(header[b"chunk_count"]) if any(header[b"index_pos"]) else None
        return None


def _fields(data: bytes) -> Fields:
    fields, position = {}, 0
    while position < len(data):
        size = _number(data[position : position + 4])
        name, equals, value = data[position + 4 : position + 4 + size].partition(b"=")
        if not equals:
            raise DamageError("a record is malformed")
        fields[name] = value
        position += 4 + size
    return fields


def _number(data: bytes) -> int:
    return int(struct.unpack("<I", data)[0])
