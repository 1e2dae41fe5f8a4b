"""A bag as records."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zlib import crc32

from envqa.io.bags import BagMessage, read_messages, unreadable
from envqa.io.bags.deserialising import Deserialiser
from envqa.io.bags.reading import read_batches
from envqa.io.bags.skimming import SkimmedRecording
from envqa.io.bags.storage import Batch, Channel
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
from envqa.io.video import depth, jpeg
from envqa.io.video.cameras import camera_name
from envqa.ithor.room_state import RoomState
from envqa.records import Coverage, Frame, InputError, Note, Record, Run
from envqa.records.names import key_of
from envqa.records.types import RECORDER, Account, Loss, Readings, Shows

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
    one_run: bool = False  # the videos of a folder are the cameras of one run

    def __post_init__(self) -> None:
        for folder in self.definitions:
            if not any(folder.rglob("msg/*.msg")) and not (folder.name == "msg" and any(folder.glob("*.msg"))):
                raise InputError(f"{folder}: not a folder with files such as PACKAGE/msg/Name.msg in it")


def read_records(bag: Path, *, frames: bool = True) -> Iterator[Record]:
    """Of one robot, as of no run. Raises InputError at the first message that cannot be read."""
    stream = RecordStream()
    converter = _Converter(stream, Deserialiser(), frames=frames)
    for message in read_messages(bag):
        try:
            if converter.reads(message):
                yield from (
                    r
                    for r in converter.convert(message, converter.content(message))
                    if not isinstance(r, Account | Readings)
                )
        except InputError as error:
            if str(error) != depth.NOT_A_PHOTOGRAPH:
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
        self._fleet, self._origin = Fleet(), key_of(os.path.realpath(bag))
        self.name = run_name(bag)
        self.skipped = Skipped()
        self.messages = 0
        self.checksum = 0
        self.is_export = False
        self.has_account = False  # its runs tell something even if it gives no record, such as what could not be read
        self._cameras: set[str] = set()  # of which some image was read
        self._blind = Counter[str]()  # images on each topic that could not be
        self.unused = Counter[str]()  # messages on each topic that nothing reads

    def __iter__(self) -> Iterator[Record]:
        """Raises InputError only if not one message can be read."""
        robot = self._settings.robot or RobotMap()
        deserialise = Deserialiser(self._settings.definitions)
        recording = SkimmedRecording(self.name, deserialise, robot=robot, fleet=self._fleet, origin=self._origin)
        converter = _Converter(recording, deserialise, unclocked_origin=self._unclocked_origin)
        self.skipped, self.messages, self.checksum = Skipped(), 0, 0
        self._cameras, self._blind = set(), Counter()
        damage, listed, unread, heard, runs = (
            Skipped(),
            dict[str, str](),
            Counter[Channel](),
            set[str](),
            dict[int, Run](),
        )
        for message in recording.skim(self._counted(self._batches(damage, listed))):
            if not isinstance(message, BagMessage):
                yield from self._reported(message, runs)
                continue
            heard.add(message.topic)
            is_read = converter.reads(message)
            yield from self._reported(recording.prepare(message, is_read=is_read), runs)
            if is_read:
                yield from self._reported(self._converted(message, converter, recording), runs)
            else:
                unread[message.channel] += 1
                yield from self._reported(self._passed_over(message, converter, recording), runs)
            if recording.is_misread:
                raise MisreadError
            self.is_export = converter.export is not None
        silent = {topic: kind for topic, kind in listed.items() if topic not in heard and recording.reads(topic, kind)}
        yield from self._reported(recording.stop() + recording.finish(silent), runs)
        for skip in damage:
            self.skipped.add(*skip)
        for run in runs.values() if damage else ():  # there is no telling when
            yield Coverage(source="", shows="", start=run.start, end=run.end, loss=Loss.SKIPPED, run=run.run)
        yield from self._lost_images(list(runs.values()))
        for name in dict.fromkeys(rule.topic for rule in robot.rules if not any(map(rule.covers, listed))):
            self.skipped.add(f"{self._bag}, {name}", _NOT_RECORDED)
        for channel, count in unread.items():
            if why := converter.why_unread(channel):
                self.skipped.add(f"{self._bag}, {channel.topic}", why, count)
            elif not self.is_export:
                self.unused[channel.topic] += count

    def _batches(self, damage: Skipped, listed: dict[str, str]) -> Iterator[Batch]:
        return read_batches(self._bag, damage, listed)

    def _counted(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        for batch in batches:
            checksum = self.checksum
            for _, received, body in batch:
                summed = body if len(body) <= _SUMMED_BYTES else body[:_SUMMED_BYTES]
                checksum = crc32(summed, checksum ^ received)  # of which crc32 takes the low 32 bits
            self.checksum, self.messages = checksum, self.messages + len(batch)
            yield batch

    def _passed_over(self, message: BagMessage, converter: "_Converter", recording: Recording) -> list[Record]:
        if (kind := converter.stands_for(message.channel)) is None:
            return recording.overhear(message.topic, message.received)
        self._lose(message.topic, kind)
        return recording.spoil(message.topic, kind, message.received)

    def _lose(self, topic: str, message_type: str) -> None:
        self.has_account = True
        if message_type in IMAGE_TYPES:
            self._blind[topic] += 1

    def _lost_images(self, runs: list[Run]) -> Iterator[Coverage]:
        """Of the cameras that gave nothing. Only at the end is it known that no twin topic shows the same."""
        for topic, count in self._blind.items():
            if self._cameras.isdisjoint((camera_name(topic), topic.strip("/").rpartition("/")[0])):
                robot = self._fleet.name(self._fleet.owner(topic, topics.IMAGE.type))
                for run in [run for run in runs if run.robot == robot] or runs:
                    lost = Coverage(source=topic, shows=Shows.FRAMES, start=run.start, end=run.end, run=run.run)
                    yield replace(lost, loss=Loss.SKIPPED, count=count)

    def _converted(self, message: BagMessage, converter: "_Converter", recording: SkimmedRecording) -> list[Record]:
        content = None
        try:
            content = converter.content(message)
            records = converter.convert(message, content)
            if message.type in IMAGE_TYPES:
                self._cameras.add(camera_name(message.topic))
            elif not converter.export:
                recording.study(message, content)
            return records
        except InputError as error:
            self.skipped.add(f"{self._bag}, {message.topic}", str(error))
            if str(error) != depth.NOT_A_PHOTOGRAPH and not converter.export:
                self._lose(message.topic, message.type)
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
        deserialise: Deserialiser,
        *,
        frames: bool = True,
        unclocked_origin: Callable[[str], int] | None = None,
    ) -> None:
        self._stream = stream
        self._frames = frames
        self._unclocked_origin = unclocked_origin
        self._read: dict[Channel, bool] = {}
        self._kinds: dict[Channel, str | None] = {}
        self.deserialise = deserialise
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
                # A log or a video in a form that is not read must be told of, and not pass for a small signal.
                size = sys.maxsize if self.stands_for(channel) else len(message.body)
                self._read[channel] = wanted and self._stream.reads(channel.topic, channel.type, size)
        return self._read[channel]

    def stands_for(self, channel: Channel) -> str | None:
        if channel not in self._kinds:
            self._kinds[channel] = None if self.export else unreadable.stands_for(channel)
        return self._kinds[channel]

    def why_unread(self, channel: Channel) -> str | None:
        """None for a topic that is merely of no use."""
        if unreadable.is_video(channel):
            return unreadable.VIDEO
        kind = self.stands_for(channel)
        other = kind and f"its type is {channel.schema or 'not named'}, which is not read as {kind} is"
        return self.deserialise.obstacle(channel) or other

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
