"""Video files, and the signals beside them, as the records of one run."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from zlib import crc32

from envqa.io.logs.settings import LogSettings
from envqa.io.ros.robot.robot_map import RobotMap
from envqa.io.ros.signals.signals import Signals
from envqa.io.ros.stream import FRAME_INTERVAL
from envqa.io.runs.naming import run_name
from envqa.io.skipped import Skipped
from envqa.io.video import depth
from envqa.io.video.cameras import Cameras
from envqa.io.video.finding import Footage, is_as_long, is_dated, is_during
from envqa.io.video.tables import CsvTable, Table
from envqa.io.video.video_file import VideoFile
from envqa.records import Coverage, Frame, InputError, Record, Run
from envqa.records.errors import MissingExtraError
from envqa.records.names import key_of
from envqa.records.stamps import has_date
from envqa.records.types import Loss, Medium, Shows

_RUN = 1  # until its content has given it a key
_UNDATED = 1  # since zero is a time that was never set
_SUMMED_BYTES = 2**20


class VideoRun:
    """It is imported as a bag is. Iterating raises InputError only if not one video can be read."""

    is_export = has_account = False

    def __init__(self, footage: Footage, robot: RobotMap | None, settings: LogSettings) -> None:
        self._footage, self._robot, self._zone = footage, robot or RobotMap(), settings.timezone
        self.name = run_name(footage.source if footage.source.is_dir() else footage.source.with_suffix(""))
        self.skipped, self.unused = Skipped(), Counter[str]()
        self.messages = self.checksum = self._end = 0
        self._frame_times: dict[str, list[int]] = {}  # by each file's stem

    def __iter__(self) -> Iterator[Record]:
        videos, tables = list(self._videos()), self._footage.tables
        dated = [table for table in tables if isinstance(table, CsvTable) and is_dated(table)]
        for video in videos:
            # An export, or a camera that takes its zone for UTC, gives a file the wrong date.
            if not any(is_during(table, video) for table in dated):
                video.start = next((table.span[0] for table in dated if is_as_long(table, video)), video.start)
        dates = [video.start for video in videos if video.start] or [table.span[0] for table in dated]
        self._end = start = min(dates, default=_UNDATED)
        origin = key_of(os.path.realpath(self._footage.source))
        run = Run(run=_RUN, id=self.name, start=start, end=start, medium=Medium.BAG, origin=origin)
        yield run
        stems = Counter(video.path.stem for video in videos)
        for video in videos:
            camera = run_name(video.path.with_suffix("") if stems[video.path.stem] == 1 else video.path)
            yield from self._filmed(video, camera, video.start or start)
        if not self._frame_times:
            raise InputError("; ".join(f"{skip.what}: {skip.why}" for skip in self.skipped))
        for table in tables:
            for record in self._measured(table, start):
                run = replace(run, start=min(run.start, record.start)) if isinstance(record, Coverage) else run
                yield replace(record, run=_RUN)
        yield replace(run, end=self._end, robot=self._robot.name, places=self._robot.places)

    def _videos(self) -> Iterator[VideoFile]:
        for path in self._footage.videos:
            try:
                if " " not in path.stem and depth.is_depth_topic(path.stem):  # a camera's name, and not a title
                    raise InputError(f"its name says that it is depth, and {depth.NOT_A_PHOTOGRAPH}")
                yield VideoFile(path, self._zone)
            except MissingExtraError as error:
                raise InputError(f"{self._footage.source}: {error}") from None
            except InputError as error:
                self.skipped.add(str(path), str(error))

    def _filmed(self, video: VideoFile, camera: str, start: int) -> Iterator[Frame | Coverage]:
        cameras, times = Cameras(FRAME_INTERVAL), list[int]()
        try:
            for decoded in video.frames():
                times.append(start + decoded.stamp)
                if frame := cameras.decoded_key_frame(camera, decoded._replace(stamp=times[-1])):
                    yield replace(frame, run=_RUN)
        except InputError as error:
            video.losses.append((video.end, max(video.end, video.length), str(error)))
        if times:
            self._frame_times[video.path.stem] = times
            self._count(video.path, len(times), start)
            self._end = max(self._end, start + video.end)
            yield Coverage(source=camera, shows=Shows.FRAMES, start=start, end=start + video.end, run=_RUN)
        for number, (since, until, why) in enumerate(video.losses):
            self.skipped.add(str(video.path), why)
            lost = Coverage(source=camera, shows=Shows.FRAMES, start=start + since, end=start + until, number=number)
            yield replace(lost, loss=Loss.SKIPPED, run=_RUN)

    def _measured(self, table: Table, start: int) -> Iterator[Record]:
        """A table that is not on the videos' clock begins with them."""
        own = self._frame_times.get(table.path.stem)
        frames: Sequence[int] = own or next(iter(self._frame_times.values()))
        start, first = own[0] if own else start, _first_time(table)
        is_from_zero = first < frames[-1] - start  # as the video's own time is
        shift = 0 if has_date(first) else start - first * (not is_from_zero)
        signals, heard, rows = Signals(self._robot), dict[str, list[int]](), 0
        moments, first_frame = table.moments(), _first_frame(table, len(frames))
        for time, topic, values in moments if table.is_in_order else sorted(moments, key=lambda each: each.time):
            if table.counts_frames and time - first_frame >= len(frames):
                break
            stamp, rows = frames[time - first_frame] if table.counts_frames else time + shift, rows + 1
            heard.setdefault(topic, [stamp, stamp])[1] = stamp
            yield from signals.measure(topic, values, stamp)
        yield from signals.take(None)
        for topic, (since, until) in heard.items():
            self._end = max(self._end, until)
            yield Coverage(source=topic, shows=Shows.SIGNAL + topic, start=since, end=until)
        for fault in table.faults:
            self.skipped.add(str(table.path), fault)
        self._count(table.path, rows, shift)

    def _count(self, path: Path, messages: int, start: int) -> None:
        with path.open("rb") as file:
            self.checksum = crc32(file.read(_SUMMED_BYTES) + os.fsencode(f"{path.name} {start}"), self.checksum)
        self.messages += messages


def _first_frame(table: Table, frames: int) -> int:
    """The number that the table gives to the video's first frame. It may count from one, or from long before."""
    first, last = table.span if isinstance(table, CsvTable) else (0, 0)
    return first if first >= frames or (first, last) == (1, frames) else 0


def _first_time(table: Table) -> int:
    return table.span[0] if isinstance(table, CsvTable) and not table.counts_frames else 0
