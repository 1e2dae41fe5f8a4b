"""A bag as records."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zlib import crc32

from envqa.io.bags import BagMessage, read_messages
from envqa.io.bags.deserialising import Deserialiser, no_definition
from envqa.io.bags.storage import Channel
from envqa.io.export import memory_bag
from envqa.io.limits import check_message_size
from envqa.io.ros import decoding, topics
from envqa.io.ros.fleet import Fleet
from envqa.io.ros.recording import Recording
from envqa.io.ros.robot.robot_map import RobotMap, read_robot_map
from envqa.io.ros.stream import RecordStream
from envqa.io.ros.topics import IMAGE_TYPES
from envqa.io.runs.naming import run_name
from envqa.io.skipped import Skipped
from envqa.io.video import jpeg
from envqa.ithor.room_state import RoomState
from envqa.records import Coverage, Frame, InputError, Note, Record, Run
from envqa.records.names import key_of
from envqa.records.types import RECORDER, Account, Loss, Readings

_NOT_RECORDED = "the robot file names this topic, but the bag does not have it, so its steps are unknown"
_SUMMED_BYTES = 4096


def robot_of(file: Path | None, name: str | None) -> RobotMap | None:
    """A name that is given takes the place of the file's."""
    robot = read_robot_map(file) if file else None
    if name is not None and not (name.strip() and name.isprintable()):
        raise InputError(f"{name!r:.60} is not a robot's name, such as amr1")
    return replace(robot or RobotMap(), name=" ".join(name.split())) if name else robot


@dataclass(frozen=True, slots=True)
class BagSettings:
    robot: RobotMap | None = None
    definitions: tuple[Path, ...] = ()  # folders with .msg files in them

    def __post_init__(self) -> None:
        for folder in self.definitions:
            if not any(folder.rglob("msg/*.msg")) and not (folder.name == "msg" and any(folder.glob("*.msg"))):
                raise InputError(f"{folder}: not a folder with files such as PACKAGE/msg/Name.msg in it")


def read_records(bag: Path, *, frames: bool = True) -> Iterator[Record]:
    """Of one robot, as of no run. Raises InputError at the first message that cannot be read."""
    stream = RecordStream()
    converter = _Converter(stream, (), frames=frames)
    for message in read_messages(bag):
        try:
            if converter.reads(message):
                yield from (
                    r
                    for r in converter.convert(message, converter.content(message))
                    if not isinstance(r, Account | Readings)
                )
        except InputError as error:
            raise InputError(f"{bag}, {message.topic}: {error}") from None
    yield from (record for record in stream.finish() if not isinstance(record, Readings))


def read_truth(bag: Path) -> list[RoomState]:
    deserialise = Deserialiser()
    messages = (message for message in read_messages(bag) if message.type == topics.TRUTH.type)
    return [decoding.room_state_from(deserialise(message), message.received) for message in messages]


class MisreadError(Exception):
    """The bag has turned out to hold more robots. Reading it again, now that they are known, tells them apart."""


class SalvagedBag:
    """Every record that can be had from a bag, with an account of the rest."""

    def __init__(self, bag: Path, settings: BagSettings, unclocked_origin: Callable[[str], int]) -> None:
        self._bag, self._settings, self._unclocked_origin = bag, settings, unclocked_origin
        self._fleet = Fleet()
        self.skipped = Skipped()
        self.messages = 0
        self.checksum = 0
        self.is_export = False
        self.unused = Counter[str]()  # messages on each topic that nothing reads

    def __iter__(self) -> Iterator[Record]:
        """Raises InputError only if not one message can be read."""
        robot, origin = self._settings.robot or RobotMap(), key_of(os.path.realpath(self._bag))
        recording = Recording(run_name(self._bag), robot=robot, fleet=self._fleet, origin=origin)
        converter = _Converter(recording, self._settings.definitions, unclocked_origin=self._unclocked_origin)
        self.skipped, self.messages, self.checksum = Skipped(), 0, 0
        damage, listed, unread, heard, runs = (
            Skipped(),
            dict[str, str](),
            Counter[Channel](),
            set[str](),
            dict[int, Run](),
        )
        for message in read_messages(self._bag, damage, listed):
            self.messages += 1
            self.checksum = crc32(message.body[:_SUMMED_BYTES], (self.checksum ^ message.received) & 0xFFFFFFFF)
            heard.add(message.topic)
            if converter.reads(message):
                yield from self._reported(self._converted(message, converter, recording), runs)
            else:
                unread[message.channel] += 1
                yield from self._reported(recording.overhear(message.topic, message.received), runs)
            if recording.is_misread:
                raise MisreadError
            self.is_export = converter.export is not None
        silent = {topic: kind for topic, kind in listed.items() if topic not in heard and recording.reads(topic, kind)}
        yield from self._reported(recording.finish(silent), runs)
        for skip in damage:
            self.skipped.add(*skip)
        for run in runs.values() if damage else ():  # there is no telling when
            yield Coverage(source="", shows="", start=run.start, end=run.end, loss=Loss.SKIPPED, run=run.run)
        for name in dict.fromkeys(rule.topic for rule in robot.rules if not any(map(rule.covers, listed))):
            self.skipped.add(f"{self._bag}, {name}", _NOT_RECORDED)
        for channel, count in unread.items():
            if not converter.deserialise.knows(channel):
                self.skipped.add(f"{self._bag}, {channel.topic}", no_definition(channel.type), count)
            elif not self.is_export:
                self.unused[channel.topic] += count

    def _converted(self, message: BagMessage, converter: "_Converter", recording: Recording) -> list[Record]:
        content = None
        try:
            content = converter.content(message)
            return converter.convert(message, content)
        except InputError as error:
            self.skipped.add(f"{self._bag}, {message.topic}", str(error))
            if content is None and not converter.export:
                return recording.spoil(message.topic, message.type, message.received)
            return []

    def _reported(self, records: list[Record], runs: dict[int, Run]) -> list[Record]:
        """The stream tells in notes of what was never recorded."""
        for record in records:
            if isinstance(record, Note) and record.source == RECORDER and not self.is_export:
                self.skipped.add(str(self._bag), record.text)
            elif isinstance(record, Run):
                runs[record.run] = record
        return records


class _Converter:
    def __init__(
        self,
        stream: RecordStream | Recording,
        definitions: tuple[Path, ...],
        *,
        frames: bool = True,
        unclocked_origin: Callable[[str], int] | None = None,
    ) -> None:
        self._stream = stream
        self._frames = frames
        self._unclocked_origin = unclocked_origin
        self._read: dict[Channel, bool] = {}
        self.deserialise = Deserialiser(definitions)
        self.export: memory_bag.ExportedRecords | None = None  # once the bag has turned out to be one

    def reads(self, message: BagMessage) -> bool:
        if (channel := message.channel) not in self._read:
            if (channel.topic, channel.type) == (f"/{memory_bag.RECORDS.name}", memory_bag.RECORDS.type):
                self.export = self.export or memory_bag.ExportedRecords(self._unclocked_origin)
                self._read = {channel: True}
            elif self.export:
                self._read[channel] = channel.type == topics.COMPRESSED_IMAGE.type
            else:
                wanted = self._frames or channel.type not in IMAGE_TYPES
                self._read[channel] = wanted and self._stream.reads(channel.topic, channel.type, len(message.body))
        return self._read[channel]

    def content(self, message: BagMessage) -> Any:
        check_message_size(message.type, len(message.body))
        return self.deserialise(message)

    def convert(self, message: BagMessage, content: Any) -> list[Record]:
        try:
            if self.export is None:
                return self._stream.convert(message.topic, message.type, content, message.received)
            if message.type in IMAGE_TYPES:
                self.export.image = jpeg.as_jpeg(bytes(content.data))
                return []
            return [r for r in self.export.convert(content.data) if self._frames or not isinstance(r, Frame)]
        except (AttributeError, TypeError) as error:
            raise InputError(f"its definition of {message.type} is not the usual one ({error})") from None
