"""Files and folders into a memory."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Protocol

from envqa.io import alfred
from envqa.io.bags import is_bag
from envqa.io.bags.bag_records import BagSettings, SalvagedBag
from envqa.io.bags.layout import METADATA
from envqa.io.bags.reading import starts_like_a_bag
from envqa.io.console.console_bag import ConsoleBag
from envqa.io.console.finding import is_console_log, with_their_parts
from envqa.io.logs.log import read_log
from envqa.io.logs.reader import LogRun, runs_of
from envqa.io.logs.rows import is_log
from envqa.io.logs.settings import LogSettings
from envqa.io.runs.placement import placed, with_stored_goals
from envqa.io.runs.sketch import Sketch
from envqa.io.search import search
from envqa.io.skipped import Skipped
from envqa.io.spooling import Spooled, spooled, spooled_ahead
from envqa.io.video.finding import as_runs, is_video
from envqa.io.video.video_run import VideoRun
from envqa.ithor.alfred import FILE_NAME, read_trajectory
from envqa.records import Episode, Frame, InputError, Note, Record, Run, Step
from envqa.records.errors import StorageError
from envqa.records.json_files import MAX_FILE_BYTES
from envqa.records.names import given_id, key_of
from envqa.records.stamps import has_date
from envqa.records.timeline import Part, RecordSink, Span, StepFilter, Timeline
from envqa.records.types import Medium
from envqa.workers import HERE, Workers

# A recorder on the same file waits for each batch. But each rewrites a page of the index for every name in it, so they
# grow for as long as nothing else writes.
_FEWEST_RECORDS, _MOST_RECORDS = 2000, 50_000
_BATCH_BYTES = 2 * 2**20


class Destination(RecordSink, Timeline, Protocol):
    """A memory that can be read and written."""

    def data_version(self) -> int: ...

    def retract_reading(self, checksum: int, keys: Collection[int]) -> None: ...

    def retract_steps(self, ids: Collection[str]) -> None: ...

    def retract_superseded(self, run: int) -> None: ...

    def retract_emptied_past(self) -> None: ...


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
    ignored: dict[str, list[str]] = field(default_factory=dict)  # each log's columns that were not read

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
    workers: Workers = HERE,
    shared: Path | None = None,
) -> ImportReport:
    """A bad file that is named raises InputError. One that is found in a folder is skipped and counted.

    `workers` read the bags. On a cluster they need a `shared` folder, where records wait to be stored.
    """
    paths = list(paths)
    report = ImportReport()
    log_settings, bag_settings = log_settings or LogSettings(), bag_settings or BagSettings()
    found = find_inputs(paths, logs=log_settings)
    videos = dict.fromkeys(path for path in found if is_video(path, is_named=True))
    filmed = {each.source: each for each in as_runs(videos, log_settings, report.skipped, one_run=bag_settings.one_run)}
    taken = {*videos, *(table.path for each in filmed.values() for table in each.tables)}
    inputs = with_their_parts((path for path in found if path not in taken), log_settings)
    files = [] if workers.in_this_process else [path for path, console_logs in inputs.items() if not console_logs]
    bags = {path: bag for path in files if (bag := _bag_at(path))}
    with spooled_ahead([*bags.values()], bag_settings, workers, shared) as ahead:
        for path in progress([*inputs, *filmed]):
            read = next(ahead) if path in bags else None
            try:
                if isinstance(read, InputError):
                    raise read
                if path in filmed:
                    read = spooled(path, VideoRun(filmed[path], bag_settings.robot, log_settings))
                elif logs := inputs[path]:
                    read = spooled(path, ConsoleBag(logs, bag_settings, log_settings, memory, memory.unclocked_origin))
                elif read is None and (bag := _bag_at(path)):
                    read = spooled(bag, SalvagedBag(bag, bag_settings, memory.unclocked_origin))
                if read:
                    _import_bag(path, read, memory, report, bag_settings)
                else:
                    _import_file(path, memory, report, log_settings, bag_settings)
                report.inputs += 1
            except InputError as error:
                if path in paths or isinstance(error, StorageError):
                    stored = f" (the {report.inputs} read before it are stored)" if report.inputs else ""
                    raise InputError(f"{error}{stored}") from None
                report.skipped.add(str(path), str(error).removeprefix(str(path)).lstrip(":, "))
    return report


def find_inputs(paths: Iterable[Path], *, logs: LogSettings | None = None) -> list[Path]:
    """The files that are named, and the bags, trajectories and, given `logs`, the logs and videos in the folders."""

    def wanted(entry: Path) -> bool:
        if entry.name == FILE_NAME or is_bag(entry):
            return True
        return logs is not None and (is_video(entry) or is_console_log(entry, logs) or is_log(entry, logs))

    inputs = []
    for path in paths:
        found = [path] if path.is_file() else list(search(path, wanted))
        if not found:
            no_logs = ", no video, no action log, no ROS log" if logs else ""
            raise InputError(f"{path}: the folder holds no bag{no_logs} and no {FILE_NAME}")
        inputs += found
    return list(dict.fromkeys(inputs))


def _bag_at(path: Path) -> Path | None:
    if is_bag(path) or starts_like_a_bag(path):
        return path
    return path.parent if path.name == METADATA and is_bag(path.parent) else None


def _import_file(
    path: Path, memory: Destination, report: ImportReport, log_settings: LogSettings, bag_settings: BagSettings
) -> None:
    if path.name == FILE_NAME or (path.suffix == ".json" and not is_log(path, log_settings) and _is_trajectory(path)):
        _import_trajectory(path, memory, report)
    else:
        _import_log(path, memory, report, log_settings, bag_settings.robot.name if bag_settings.robot else "")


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


def _import_log(path: Path, memory: Destination, report: ImportReport, settings: LogSettings, robot_name: str) -> None:
    siblings = set[int]()
    with read_log(path, settings) as log:
        runs = list(runs_of(path, log, robot_name))
        memory.retract_reading(runs[0][0].checksum, [run.run for run, *_ in runs])
        for found, rows, coverage in runs:
            run = _begin(found, rows.sketch, memory, report, siblings)
            lane = memory.within(Part((memory.lane_of(run.run),)))
            memory.retract_steps(_misread(found, run, rows, memory))
            _store(chain(rows.records(lane, run.run), coverage), run.run, memory, report)
            _name(found, run, memory)
        for fault in log.faults:
            report.skipped.add(*fault)
        if log.ignored:
            report.ignored[str(path)] = log.ignored


def _import_bag(path: Path, read: Spooled, memory: Destination, report: ImportReport, settings: BagSettings) -> None:
    bag, siblings = read.bag, set[int]()
    with closing(read.spool) as spool:
        for found in spool.runs(bag.name) if spool.count or bag.has_account else ():
            sketch = Sketch(spool.records(found.run))
            described = _as_found(found, bag, settings)
            run = _begin(described, sketch, memory, report, siblings)
            lane = memory.within(Part((memory.lane_of(run.run),)))
            _store(with_stored_goals(spool.records(found.run), lane), run.run, memory, report)
            _name(described, run, memory)
        _store(spool.records(None), 0, memory, report)
        if not spool.count and not isinstance(bag, ConsoleBag):
            report.skipped.add(str(path), "it has no usable images, poses, signals, actions, log lines or steps")
    for skip in bag.skipped:
        report.skipped.add(*skip)
    report.messages += bag.messages
    report.unused += bag.unused


def _as_found(run: Run, bag: SalvagedBag | VideoRun, settings: BagSettings) -> Run:
    """With a key that its content gives it. An exported run keeps its own, and is no longer live."""
    whose = run.id.partition("/")[2]
    key = run.run if bag.is_export and run.run else key_of(whose, bag.checksum, bag.messages)
    if not bag.is_export:
        return replace(run, run=key, origin=key_of(run.origin, whose))
    robot = run.robot or (settings.robot.name if settings.robot else "")
    return replace(
        run,
        run=key,
        robot=robot,
        origin=run.origin or key,
        medium=Medium.LOG if run.medium is Medium.LOG else Medium.BAG,
    )


def _begin(found: Run, sketch: Sketch, memory: Destination, report: ImportReport, siblings: set[int]) -> Run:
    with memory.transaction():  # or two imports at once might each take the same line for free
        run, joined = placed(found, sketch, memory, siblings)
        memory.write(joined)
        report.episodes += bool(memory.write([run])) and not sketch.has_episodes
    siblings.add(run.run)
    return run


def _misread(found: Run, run: Run, rows: LogRun, memory: Destination) -> list[str]:
    """The stored steps whose rows the file still has, and now reads as other steps."""
    if (known := memory.run(run.run)) is None or known.origin != found.origin or run.run == found.run:
        return []
    stored = memory.steps(StepFilter(span=Span(since=found.start, until=found.end + 1, part=memory.part_of(run.run))))
    ids = {given_id(step.id): step.id for step in stored if rows.sketch.has_step_at(step.start)}
    for step in rows.steps() if ids else ():
        ids.pop(step.id, None)
    return list(ids.values())


def _name(found: Run, run: Run, memory: Destination) -> None:
    """A run that repeats what a memory of format 2 held has taken those records over, and now takes them along."""
    if not any(each.medium is Medium.EARLIER for each in memory.runs(Span(since=run.start, until=run.end + 1))):
        return
    memory.retract_superseded(run.run)
    if found.robot and not run.robot:
        memory.write([replace(run, robot=found.robot, line=0 if has_date(run.end) else run.run)])
        memory.retract_emptied_past()


def _store(records: Iterable[Record], run: int, memory: Destination, report: ImportReport) -> None:
    owned = (record if record.run == run else replace(record, run=run) for record in records)
    undisturbed, version = 0, memory.data_version()
    while batch := _batch(owned, min(max(undisturbed // 2, _FEWEST_RECORDS), _MOST_RECORDS)):
        report.count(memory.write(batch))
        undisturbed = undisturbed + len(batch) if version == (version := memory.data_version()) else 0


def _batch(records: Iterator[Record], most: int) -> list[Record]:
    batch: list[Record] = []
    size = 0
    for record in records:
        batch.append(record)
        size += len(record.jpeg) if isinstance(record, Frame) else _text_length(record)
        if len(batch) >= most or size >= _BATCH_BYTES:
            break
    return batch


def _text_length(record: Record) -> int:
    return len(record.text) if isinstance(record, Note) else len(record.reason) if isinstance(record, Step) else 0
