"""Which files are videos, and which of them make one run with the signals beside them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from envqa.io.logs.rows import is_log
from envqa.io.logs.settings import LogSettings
from envqa.io.skipped import Skipped
from envqa.io.video import droid, tables
from envqa.io.video.tables import CsvTable, NoTimesError, Table
from envqa.io.video.video_file import VideoFile
from envqa.records import InputError
from envqa.records.stamps import SECOND, has_date

_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".mts", ".m2ts", ".mpg", ".mpeg", ".flv", ".wmv"),
    *(".ogv", ".mxf", ".ivf", ".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg"),
}
_SIGNATURES = (b"\x1aE\xdf\xa3", b"GIF87a", b"GIF89a")  # the first is Matroska's
_TS_PACKET = 188
_ALIKE = 0.1  # lengths that differ by this share, or by `_SLACK`, are of one recording
_SLACK = 2 * SECOND


class Footage(NamedTuple):
    """What makes one run."""

    source: Path  # the video, or the folder of several
    videos: list[Path]
    tables: list[Table]


def is_video(path: Path, *, is_named: bool = False) -> bool:
    """In a folder it goes by its suffix. One that is named may have been saved under any."""
    suffix = path.suffix.lower()
    if not (suffix in _SUFFIXES or suffix == ".ts" or is_named) or not path.is_file():
        return False
    if suffix in _SUFFIXES:
        return True
    with path.open("rb") as file:
        head = file.read(3 * _TS_PACKET)
    is_transport_stream = head[::_TS_PACKET] == b"GGG" and b"\0" in head  # and no TypeScript
    return is_transport_stream or head[4:8] == b"ftyp" or head[8:12] == b"AVI " or head.startswith(_SIGNATURES)


def as_runs(videos: Iterable[Path], settings: LogSettings, skipped: Skipped, *, one_run: bool) -> Iterator[Footage]:
    """A video is a run, unless `one_run` or a table that fits them all ties a folder's videos together."""
    folders = defaultdict[Path, list[Path]](list)
    for video in videos:
        folders[video.parent].append(video)
    for folder, found in folders.items():
        entries = [entry for entry in sorted(folder.iterdir()) if not entry.name.startswith(".")]
        beside = {entry.stem for entry in entries if is_video(entry)}
        stems = {video.stem for video in found}
        is_whole = one_run or beside <= stems  # one video that is picked from many has only its own tables
        near = [
            e for e in entries if e.stem in stems or e.name == droid.FILE_NAME or (is_whole and e.stem not in beside)
        ]
        has_a_csv = any(entry.suffix.lower() in tables.SUFFIXES for entry in near)
        files = list(_readable(found, settings)) if has_a_csv else []
        read = list(_tables(near, stems, {file.path.stem: file.length for file in files}, settings, skipped))
        loose = [table for table in read if table.path.stem not in stems]
        shared = [table for table in loose if one_run or _fits(table, files)]
        if one_run or shared:
            own = [table for table in read if table.path.stem in stems]
            yield Footage(folder if len(found) > 1 else found[0], found, [*shared, *own])
        else:
            yield from (Footage(video, [video], [t for t in read if t.path.stem == video.stem]) for video in found)
        for table in (table for table in loose if table not in shared):
            skipped.add(str(table.path), "its times do not fit every video beside it; --one-run takes it regardless")


def _tables(
    entries: list[Path], stems: set[str], lengths: dict[str, int], settings: LogSettings, skipped: Skipped
) -> Iterator[Table]:
    """A CSV without times may be anything, and is passed over unless it has a video's name."""
    for entry in filter(Path.is_file, entries):
        try:
            if entry.name == droid.FILE_NAME:
                yield droid.Annotation(entry)
            elif entry.suffix.lower() in tables.SUFFIXES and not is_log(entry, settings):
                yield CsvTable(entry, settings, lengths.get(entry.stem, max(lengths.values(), default=0)))
        except InputError as error:
            if entry.stem in stems or not isinstance(error, NoTimesError):
                skipped.add(str(entry), str(error).removeprefix(str(entry)).lstrip(":, "))


def _readable(videos: list[Path], settings: LogSettings) -> Iterator[VideoFile]:
    for video in videos:
        with suppress(InputError):  # it is reported when its run is read
            yield VideoFile(video, settings.timezone)


def _fits(table: Table, videos: list[VideoFile]) -> bool:
    """Lengths alone do not tie together videos that say that they were filmed one after another."""
    if not isinstance(table, CsvTable):
        return True
    dated = [(video.start, video.start + video.length) for video in videos if video.start]
    if is_dated(table):
        return all(is_during(table, video) if video.start else is_as_long(table, video) for video in videos)
    are_at_once = not dated or max(start for start, _ in dated) < min(end for _, end in dated)
    return are_at_once and all(is_as_long(table, video) for video in videos)


def is_dated(table: CsvTable) -> bool:
    return not table.counts_frames and has_date(table.span[0])


def is_during(table: CsvTable, video: VideoFile) -> bool:
    return bool(video.start and table.span[0] < video.start + video.length and video.start < table.span[1])


def is_as_long(table: CsvTable, video: VideoFile) -> bool:
    first, last = table.span
    length = (last - first + 1) * video.period if table.counts_frames else last - first
    return abs(length - video.length) <= max(_SLACK, _ALIKE * video.length)
