"""A bag as records."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from envqa.io.bags import BagMessage, read_messages
from envqa.io.bags.deserialising import Deserialiser, no_definition
from envqa.io.bags.storage import Channel
from envqa.io.export import memory_bag
from envqa.io.limits import check_message_size
from envqa.io.ros import decoding, topics
from envqa.io.ros.robot.robot_map import RobotMap
from envqa.io.ros.stream import RecordStream
from envqa.io.ros.topics import IMAGE_TYPES
from envqa.io.skipped import Skipped
from envqa.io.video import jpeg
from envqa.ithor.room_state import RoomState
from envqa.records import Frame, InputError, Note, Record
from envqa.records.types import RECORDER

_NEVER_PUBLISHED = "the robot file names this topic, but the bag has no message on it, so its steps count as never done"


@dataclass(frozen=True, slots=True)
class BagSettings:
    robot: RobotMap | None = None
    definitions: tuple[Path, ...] = ()  # folders with .msg files in them

    def __post_init__(self) -> None:
        for folder in self.definitions:
            if not any(folder.rglob("msg/*.msg")) and not (folder.name == "msg" and any(folder.glob("*.msg"))):
                raise InputError(f"{folder}: not a folder with files such as PACKAGE/msg/Name.msg in it")


def read_records(bag: Path, *, frames: bool = True) -> Iterator[Record]:
    """Raises InputError at the first message that cannot be read."""
    converter = _Converter(BagSettings(), frames=frames)
    for message in read_messages(bag):
        try:
            if converter.reads(message.channel):
                yield from converter.convert(message)
        except InputError as error:
            raise InputError(f"{bag}, {message.topic}: {error}") from None
    yield from converter.finish()


def read_truth(bag: Path) -> list[RoomState]:
    deserialise = Deserialiser()
    messages = (message for message in read_messages(bag) if message.type == topics.TRUTH.type)
    return [decoding.room_state_from(deserialise(message), message.received) for message in messages]


class SalvagedBag:
    """Every record that can be had from a bag, with an account of the rest."""

    def __init__(
        self, bag: Path, skipped: Skipped, settings: BagSettings, unclocked_origin: Callable[[str], int]
    ) -> None:
        self._bag = bag
        self._skipped = skipped
        self._converter = _Converter(settings, unclocked_origin=unclocked_origin)
        self._robot = settings.robot or RobotMap()
        self.messages = 0
        self.unused = Counter[str]()  # messages on each topic that nothing reads

    def __iter__(self) -> Iterator[Record]:
        """Raises InputError only if not one message can be read."""
        unread, heard = Counter[Channel](), set[str]()
        for message in read_messages(self._bag, self._skipped):
            self.messages += 1
            heard.add(message.topic)
            if not self._converter.reads(message.channel):
                unread[message.channel] += 1
                continue
            try:
                yield from self._reported(self._converter.convert(message))
            except InputError as error:
                self._skipped.add(f"{self._bag}, {message.topic}", str(error))
        yield from self._reported(self._converter.finish())
        for name in dict.fromkeys(rule.topic for rule in self._robot.rules if not any(map(rule.covers, heard))):
            self._skipped.add(f"{self._bag}, {name}", _NEVER_PUBLISHED)
        for channel, count in unread.items():
            if not self._converter.deserialise.knows(channel):
                self._skipped.add(f"{self._bag}, {channel.topic}", no_definition(channel.type), count)
            elif self._converter.export is None:
                self.unused[channel.topic] += count

    def _reported(self, records: list[Record]) -> list[Record]:
        """The stream tells in notes of what was never recorded."""
        for record in records:
            if isinstance(record, Note) and record.source == RECORDER and self._converter.export is None:
                self._skipped.add(str(self._bag), record.text)
        return records


class _Converter:
    def __init__(
        self, settings: BagSettings, *, frames: bool = True, unclocked_origin: Callable[[str], int] | None = None
    ) -> None:
        self._stream = RecordStream(robot=settings.robot)
        self._frames = frames
        self._unclocked_origin = unclocked_origin
        self._read: dict[Channel, bool] = {}
        self.deserialise = Deserialiser(settings.definitions)
        self.export: memory_bag.ExportedRecords | None = None  # once the bag has turned out to be one

    def reads(self, channel: Channel) -> bool:
        if channel not in self._read:
            if (channel.topic, channel.type) == (f"/{memory_bag.RECORDS.name}", memory_bag.RECORDS.type):
                self.export = self.export or memory_bag.ExportedRecords(self._unclocked_origin)
                self._read = {channel: True}
            elif self.export:
                self._read[channel] = channel.type == topics.COMPRESSED_IMAGE.type
            else:
                wanted = self._frames or channel.type not in IMAGE_TYPES
                self._read[channel] = wanted and self._stream.reads(channel.topic, channel.type)
        return self._read[channel]

    def convert(self, message: BagMessage) -> list[Record]:
        check_message_size(message.type, len(message.body))
        content = self.deserialise(message)
        try:
            if self.export is None:
                return self._stream.convert(message.topic, message.type, content, message.received)
            if message.type in IMAGE_TYPES:
                self.export.image = jpeg.as_jpeg(bytes(content.data))
                return []
            return [r for r in self.export.convert(content.data) if self._frames or not isinstance(r, Frame)]
        except (AttributeError, TypeError) as error:
            raise InputError(f"its definition of {message.type} is not the usual one ({error})") from None

    def finish(self) -> list[Record]:
        return self._stream.finish()
