"""Files and folders into a memory."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from envqa.io import alfred
from envqa.io.bags import is_bag
from envqa.io.bags.bag_records import BagSettings, SalvagedBag
from envqa.io.bags.layout import METADATA
from envqa.io.bags.reading import starts_like_a_bag
from envqa.io.logs.reader import log_records
from envqa.io.logs.rows import is_log
from envqa.io.logs.settings import LogSettings
from envqa.io.search import search
from envqa.io.skipped import Skipped
from envqa.ithor.alfred import FILE_NAME, read_trajectory
from envqa.records import Episode, Frame, InputError, Note, Pose, Record, Step
from envqa.records.errors import StorageError
from envqa.records.json_files import MAX_FILE_BYTES
from envqa.records.points import Point
from envqa.records.stamps import SECOND, has_clock, has_date
from envqa.records.timeline import RecordSink, Span, Timeline

# Transactions stay this short so that a recorder can share the file.
_BATCH_RECORDS = 2000
_BATCH_BYTES = 2 * 2**20
_APART_METRES = 1.0  # of poses in the same second


class Destination(RecordSink, Timeline, Protocol):
    """A memory that can be read and written."""


@dataclass
class ImportReport:
    """Counts what was new to the memory."""

    episodes: int = 0
    steps: int = 0  # top-level
    child_steps: int = 0
    frames: int = 0
    messages: int = 0  # read from bags, used or not
    inputs: int = 0  # files and bags that could be read
    skipped: Skipped = field(default_factory=Skipped)
    unused: Counter[str] = field(default_factory=Counter)  # messages on each topic that nothing reads

    def count(self, new: Iterable[Record]) -> None:
        for record in new:
            match record:
                case Episode():
                    self.episodes += 1
                case Step(parent_id=""):
                    self.steps += 1
                case Step():
                    self.child_steps += 1
                case Frame():
                    self.frames += 1


def import_paths(
    paths: Iterable[Path],
    memory: Destination,
    progress: Callable[[list[Path]], Iterable[Path]] = iter,
    log_settings: LogSettings | None = None,
    bag_settings: BagSettings | None = None,
) -> ImportReport:
    """A bad file that is named raises InputError. One that is found in a folder is skipped and counted."""
    paths = list(paths)
    report = ImportReport()
    for path in progress(find_inputs(paths, logs=True)):
        try:
            _import(path, memory, report, log_settings or LogSettings(), bag_settings or BagSettings())
            report.inputs += 1
        except InputError as error:
            if path in paths or isinstance(error, StorageError):
                stored = f" (the {report.inputs} read before it are stored)" if report.inputs else ""
                raise InputError(f"{error}{stored}") from None
            report.skipped.add(str(path), str(error).removeprefix(str(path)).lstrip(":, "))
    return report


def find_inputs(paths: Iterable[Path], *, logs: bool = False) -> list[Path]:
    """The files that are named, and the bags, trajectories and, if asked, action logs in the folders."""

    def wanted(entry: Path) -> bool:
        return entry.name == FILE_NAME or is_bag(entry) or (logs and is_log(entry))

    inputs = []
    for path in paths:
        found = [path] if path.is_file() else list(search(path, wanted))
        if not found:
            raise InputError(f"{path}: the folder holds no bag{', no action log' if logs else ''} and no {FILE_NAME}")
        inputs += found
    return list(dict.fromkeys(inputs))


def _import(
    path: Path, memory: Destination, report: ImportReport, log_settings: LogSettings, bag_settings: BagSettings
) -> None:
    if is_bag(path) or starts_like_a_bag(path):
        _import_bag(path, memory, report, bag_settings)
    elif path.name == METADATA and is_bag(path.parent):
        _import_bag(path.parent, memory, report, bag_settings)
    elif path.name == FILE_NAME or (path.suffix == ".json" and not is_log(path) and _is_trajectory(path)):
        _import_trajectory(path, memory, report)
    else:
        for batch in _batches(log_records(path, log_settings, memory, report.skipped)):
            report.count(memory.write(batch))


def _is_trajectory(path: Path) -> bool:
    """For one that was saved under another name, and may be cut short. The keys have no fixed order."""
    with path.open("rb") as file:
        text = file.read(MAX_FILE_BYTES).replace(b"\0", b"")  # UTF-16 too
    if re.search(rb'"[\w-]+_\d+"\s*:\s*\[', text[:200]):
        raise InputError(f"{path}: these look like Env-QA's instructions, which `envqa collect` plays into bags")
    return any(key in text for key in (b'"task_id"', b'"high_idx"', b'"pddl_params"'))


def _import_trajectory(path: Path, memory: RecordSink, report: ImportReport) -> None:
    trajectory = read_trajectory(path)
    frames = alfred.read_key_frames(trajectory, path.parent / alfred.IMAGE_FOLDER, report.skipped)
    with memory.transaction():
        origin = memory.unclocked_origin(alfred.episode_id(trajectory))
        report.count(memory.write(alfred.trajectory_records(trajectory, frames, origin)))


def _import_bag(path: Path, memory: Destination, report: ImportReport, settings: BagSettings) -> None:
    bag = SalvagedBag(path, report.skipped, settings, memory.unclocked_origin)
    records = 0
    for batch in _batches(bag):
        _refuse_another_run(path, batch, memory)
        report.count(memory.write(batch))
        records += len(batch)
    if not records:
        report.skipped.add(str(path), "it has no usable images, odometry, actions, warnings or steps")
    report.messages += bag.messages
    report.unused += bag.unused


def _refuse_another_run(path: Path, batch: list[Record], memory: Destination) -> None:
    """Every simulation's clock starts at zero, and two runs on one timeline would zigzag between each other."""
    poses = [r for r in batch if isinstance(r, Pose) and not r.episode and has_clock(r.stamp) and not has_date(r.stamp)]
    if not poses:
        return
    span = Span(since=min(pose.stamp for pose in poses), until=max(pose.stamp for pose in poses) + 1)
    moments = defaultdict[tuple[str, int], list[Point]](list)
    for pose in poses:
        moments[pose.frame_id, pose.stamp // SECOND].append((pose.x, pose.y))
    for stored in memory.poses(span):
        points = moments.get((stored.frame_id, stored.stamp // SECOND))
        if points and all(math.dist(point, (stored.x, stored.y)) > _APART_METRES for point in points):
            raise InputError(
                f"{path}: at {stored.stamp / SECOND:.1f} s of simulated time, the memory has the robot somewhere else. "
                "Each run on a clock of its own needs a memory of its own"
            )


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch: list[Record] = []
    size = 0
    for record in records:
        batch.append(record)
        size += len(record.jpeg) if isinstance(record, Frame) else _text_length(record)
        if len(batch) >= _BATCH_RECORDS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _text_length(record: Record) -> int:
    return len(record.text) if isinstance(record, Note) else len(record.reason) if isinstance(record, Step) else 0
