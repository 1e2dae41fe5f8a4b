"""mcap, read forwards. The `mcap` package's own readers neither bound a chunk's size nor go on past damage."""

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import BinaryIO

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode

from envqa.io.bags.compression import unpack
from envqa.io.bags.storage import Account, BagMessage, Batch, Channel, DamageError, read_body

MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # opcode, size
_MESSAGE = struct.Struct("<H4xQ8x")  # channel, log time
_MESSAGE_HEAD = struct.Struct(_RECORD.format + _MESSAGE.format[1:])
_MESSAGE_OPCODE = int(Opcode.MESSAGE)
_CHUNK = struct.Struct("<16xQII")  # unpacked size, checksum, length of the codec's name
_FOOTER = struct.Struct("<BQQ12x8s")  # opcode, size, start of the summary, magic
_BATCH = 256  # messages; a few hundred more, all alive at once, would keep the garbage collector busy
_MALFORMED = (DamageError, McapError, struct.error, UnicodeDecodeError)


class McapFile:
    def __init__(self, stream: BinaryIO, account: Account) -> None:
        self._stream = stream
        self._account = account
        self._schemas: dict[int, tuple[str, bytes]] = {}
        self._channels: dict[int, Channel] = {}
        self._record_start = 0

    def __iter__(self) -> Iterator[Batch]:
        self._record_start = len(self._stream.read(len(MAGIC)))
        while True:
            try:
                for opcode, body, whole in self._records(self._record_start):
                    if opcode == Opcode.CHUNK:
                        yield from self._from_chunk(body, whole)
                    elif whole and (message := self._take(opcode, body)):
                        yield [message]
                return
            except _MALFORMED as error:
                damaged = self._record_start
                resumed = min((start for start in self._indexed_chunks if start > damaged), default=None)
                if resumed is None:
                    raise DamageError(f"byte {damaged:,}: {error}") from None
                self._account.skip(f"bytes {damaged:,} to {resumed:,} are damaged")
                self._record_start = self._stream.seek(resumed)

    def _records(self, position: int) -> Iterator[tuple[int, memoryview, bool]]:
        """Up to the footer. The last one of a file that was cut short is not whole."""
        while True:
            self._record_start = position
            head = self._stream.read(_RECORD.size)
            if len(head) < _RECORD.size or not head[0]:  # a power loss can leave zeros
                raise DamageError("the recording has no end")
            opcode, size = _RECORD.unpack(head)
            if opcode == Opcode.FOOTER:
                return
            if (body := read_body(self._stream, size, self._account)) is not None:
                yield opcode, memoryview(body), len(body) == size
                if len(body) < size:
                    raise DamageError("the last record is incomplete")
            position += _RECORD.size + size

    def _from_chunk(self, body: memoryview, whole: bool) -> Iterator[Batch]:
        batch: Batch = []
        try:
            size, checksum, name_length = _CHUNK.unpack_from(body)
            if not self._account.admits("a decompressed chunk", size):
                return
            codec = str(body[_CHUNK.size : _CHUNK.size + name_length], "ascii")
            content = memoryview(unpack(codec, body[_CHUNK.size + name_length + 8 :], size))
            if whole and checksum and zlib.crc32(content) != checksum:
                raise DamageError("its checksum is wrong")
            position = 0
            while position < size:
                position = self._take_messages(content, position, batch)
                if position < size:
                    opcode, length = _RECORD.unpack_from(content, position)
                    position += _RECORD.size + length
                    if not opcode or position > len(content):
                        raise DamageError("a record in it is incomplete")
                    batch += filter(None, [self._take(opcode, content[position - length : position])])
                yield batch
                batch = []
        except _MALFORMED as error:
            yield batch
            if whole:
                self._account.skip(f"the chunk at byte {self._record_start:,} is damaged ({error})")

    def _take_messages(self, content: memoryview, position: int, batch: Batch) -> int:
        """Whole messages on known topics, which nearly all records are. Gives the position after them."""
        channels, unpack_head, head, frame = self._channels, _MESSAGE_HEAD.unpack_from, _MESSAGE_HEAD.size, _RECORD.size
        size = len(content)
        with suppress(struct.error, KeyError):  # the chunk's end, or a channel that is not known
            for _ in range(_BATCH):
                opcode, length, channel_id, received = unpack_head(content, position)
                start, end = position + head, position + frame + length
                if opcode != _MESSAGE_OPCODE or not start <= end <= size:
                    break
                batch.append((channels[channel_id], received, content[start:end]))
                position = end
        return position

    def _take(self, opcode: int, body: memoryview) -> BagMessage | None:
        if opcode == Opcode.MESSAGE:
            channel_id, received = _MESSAGE.unpack_from(body)
            if channel_id not in self._channels:
                _ = self._indexed_chunks  # the summary repeats the channels that a damaged chunk held
            if channel := self._channels.get(channel_id):
                return BagMessage(channel, received, body[_MESSAGE.size :])
            self._account.skip("the record that names a message's topic is lost")
        elif opcode == Opcode.SCHEMA:
            schema = records.Schema.read(_fields(body))
            self._schemas[schema.id] = (schema.name, schema.data)
        elif opcode == Opcode.CHANNEL:
            found = records.Channel.read(_fields(body))
            message_type, schema_data = self._schemas.get(found.schema_id, ("", b""))
            is_binary = found.message_encoding == "protobuf"
            definition, descriptors = ("", schema_data) if is_binary else (schema_data.decode(errors="replace"), b"")
            self._channels[found.id] = self._account.listed(
                Channel.named(found.topic, message_type, found.message_encoding, definition, descriptors)
            )
        elif opcode == Opcode.STATISTICS:
            (self._account.declared,) = struct.unpack_from("<Q", body)
        return None

    @cached_property
    def _indexed_chunks(self) -> list[int]:
        """Where the summary, if the file has one, says that chunks start. Only damage makes it necessary."""
        starts: list[int] = []
        if not self._stream.seekable():
            return starts
        position, record_start = self._stream.tell(), self._record_start
        with suppress(*_MALFORMED, OSError, OverflowError, ValueError):
            self._stream.seek(-_FOOTER.size, io.SEEK_END)
            opcode, _, summary, magic = _FOOTER.unpack(self._stream.read())
            if opcode == Opcode.FOOTER and magic == MAGIC and summary:
                for opcode, body, _ in self._records(self._stream.seek(summary)):
                    if opcode == Opcode.CHUNK_INDEX:
                        starts += [start for start in struct.unpack_from("<16xQ", body) if start < summary]
                    elif opcode != Opcode.MESSAGE:
                        self._take(opcode, body)
        self._stream.seek(position)
        self._record_start = record_start
        return starts


def _fields(body: memoryview) -> ReadDataStream:
    return ReadDataStream(io.BytesIO(body))
