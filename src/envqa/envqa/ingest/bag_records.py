"""A bag as records."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from envqa.household.truth import RoomState
from envqa.ingest import decoding, topics
from envqa.ingest.bags import BagMessage, read_messages
from envqa.ingest.skipped import Skipped
from envqa.ingest.stream import RecordStream
from envqa.ingest.typestore import typestore
from envqa.records import InputError, Record

_IMAGE_TYPES = (topics.IMAGE.type, topics.COMPRESSED_IMAGE.type)


def read_records(bag: Path, *, frames: bool = True) -> Iterator[Record]:
    """Raises InputError at the first message that cannot be read."""
    stream = RecordStream()
    for message in read_messages(bag):
        if frames or message.type not in _IMAGE_TYPES:
            try:
                yield from _convert(message, stream)
            except InputError as error:
                raise InputError(f"{bag}, {message.topic}: {error}") from None


def read_truth(bag: Path) -> list[RoomState]:
    messages = (message for message in read_messages(bag) if message.type == topics.TRUTH.type)
    return [decoding.room_state_from(_deserialise(message), message.received) for message in messages]


class SalvagedBag:
    """Every record that can be had from a bag, with an account of the rest."""

    def __init__(self, bag: Path, skipped: Skipped) -> None:
        self._bag = bag
        self._skipped = skipped
        self.messages = 0

    def __iter__(self) -> Iterator[Record]:
        """Raises InputError only if not one message can be read."""
        stream = RecordStream()
        try:
            for message in read_messages(self._bag):
                self.messages += 1
                try:
                    yield from _convert(message, stream)
                except InputError as error:
                    self._skipped.add(f"{self._bag}, {message.topic}", str(error))
        except InputError as error:
            if not self.messages:
                raise
            self._skipped.add(f"the rest of {self._bag}", str(error))


def _convert(message: BagMessage, stream: RecordStream) -> list[Record]:
    if not stream.reads(message.topic, message.type):
        return []
    return stream.convert(message.topic, message.type, _deserialise(message), message.received)


def _deserialise(message: BagMessage) -> Any:
    try:
        return typestore().deserialize_cdr(message.data, message.type)
    except Exception:  # generated code, which fails in whatever way the bytes lead it to
        raise InputError(f"a message is not a valid {message.type}") from None
