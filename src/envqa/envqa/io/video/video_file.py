"""One video file: when it was filmed, and its frames."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timezone, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

from dateutil.parser import isoparse

from envqa.io.video import jpeg
from envqa.io.video.ffmpeg import DECODER_OPTIONS, DecodedFrame, require_av
from envqa.records import InputError
from envqa.records.stamps import SECOND, from_datetime, from_seconds

if TYPE_CHECKING:
    from av import VideoFrame, VideoStream
    from av.container import InputContainer

# Only formats that hold their own pictures. A playlist would have FFmpeg open the files and addresses that it lists.
_FORMATS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,ivf,h264,hevc,mjpeg,jpeg_pipe,gif"
_OPEN_OPTIONS = {"format_whitelist": _FORMATS, "protocol_whitelist": "none"}
_TIME_IN_NAME = re.compile(
    r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_ T]| at )?(\d\d|(?<= )\d(?=[.:]))[-_.:]?(\d\d)[-_.:]?(\d\d)(?!\d)"
    r"(?:[\s_]?([ap])\.?\s?m(?![a-z]))?(Z(?![a-z]))?",
    re.IGNORECASE,
)
_YEARS = range(2001, 2200)  # a camera whose clock was never set says 1904, 1970 or 2000
_NO_INDEX = "its index is missing or damaged, as when a recording or a copy is cut short"
_DEFAULT_RATE = 25
_LONGEST = 366 * 86400 * SECOND
_SLACK = SECOND  # by which a whole file may fall short of its stated length


class VideoFile:
    """Raises InputError, whose message does not name the file."""

    def __init__(self, path: Path, zone: tzinfo | None = None) -> None:
        """`zone` is that of a time in the file's name."""
        self.path = path
        self.losses: list[tuple[int, int, str]] = []  # since, until and why, of the last reading
        self.end = 0  # of the last frame that was read
        with _opened(path) as (container, stream):
            self.period = round(SECOND / (stream.average_rate or stream.guessed_rate or _DEFAULT_RATE))
            self._stated = _stated_length(container, stream)
            self.length = (
                self._stated or _container_length(container) or _counted_length(container, stream, self.period)
            )
            self.start = _creation_time(container.metadata, self.length) or _time_in_name(path.stem, zone)

    def frames(self) -> Iterator[DecodedFrame]:
        """In the order of showing, and timed from the first. Nothing is given between damage and the next key frame."""
        self.losses, self.end = [], 0
        with _opened(self.path) as (container, stream):
            is_timed = container.format.name != "avi" or not stream.codec_context.has_b_frames  # AVI cannot reorder
            aspect, offset, damaged_since = float(stream.sample_aspect_ratio or 1), None, None
            for frame in _decoded(container, stream):
                if frame is None:
                    damaged_since = self.end if damaged_since is None else damaged_since
                    continue
                stamp = self.end
                if frame.pts is not None and is_timed:
                    shown = from_seconds(frame.time)
                    if (
                        offset is None or not self.end - _SLACK <= shown + offset < _LONGEST
                    ):  # as where files were joined
                        offset = self.end - shown
                    stamp = max(shown + offset, 0)
                if damaged_since is not None:
                    self.losses += [(damaged_since, stamp, "some frames are damaged")] * bool(self.end)
                    damaged_since = None
                lasts = round(frame.duration * frame.time_base * SECOND) if frame.duration and frame.time_base else 0
                self.end = max(self.end, stamp + min(lasts or self.period, _LONGEST))
                yield DecodedFrame(stamp, frame, aspect)
        if not self.end:
            raise InputError("not one of its frames can be decoded")
        if damaged_since is not None or self.end < self._stated - _SLACK:
            why = f"cut short or damaged after {self.end / SECOND:.1f} s"
            self.losses.append((self.end, max(self.end, self._stated), why))


@contextmanager
def _opened(path: Path) -> Iterator[tuple["InputContainer", "VideoStream"]]:
    require_av()
    import av

    try:
        with path.open("rb") as file:  # FFmpeg would take a name such as `concat:a.mp4` for an instruction
            if not (head := file.peek()):
                raise InputError("the file is empty")
            try:
                container = av.open(
                    file, "r", options=DECODER_OPTIONS, container_options=_OPEN_OPTIONS, metadata_errors="replace"
                )
            except (av.FFmpegError, OSError):
                raise InputError(_why_unopened(head)) from None
            with container:
                yield container, _picture_stream(container)
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None


def _why_unopened(head: bytes) -> str:
    if head[4:8] == b"ftyp":
        return _NO_INDEX
    if head.startswith(b"version https://git-lfs"):
        return "this is Git LFS's pointer to a video; fetch the video with `git lfs pull`"
    return "not a video in a format that is read, such as MP4, Matroska or AVI; playlists are not followed"


def _picture_stream(container: "InputContainer") -> "VideoStream":
    """The largest, since another may be a preview. An album's cover is none."""
    from av.stream import Disposition

    streams = [each for each in container.streams.video if not each.disposition & Disposition.attached_pic]
    if not streams:
        raise InputError("it has sound, but no pictures" if container.streams.audio else _NO_INDEX)
    if not (streams := [each for each in streams if each.codec_context]):
        raise InputError("FFmpeg has no decoder for its pictures")
    stream = max(streams, key=lambda each: each.width * each.height)
    if not stream.width * stream.height:  # the decoder forgets a size that it refuses
        raise InputError(f"its frames are damaged, or are {jpeg.OVER_LIMIT}")
    jpeg.check_size(stream.width, stream.height)
    stream.codec_context.options = dict(DECODER_OPTIONS)
    return stream


def _decoded(container: "InputContainer", stream: "VideoStream") -> Iterator["VideoFrame | None"]:
    """None for each that is damaged, or is built on one that was."""
    import av

    is_sound, damaged = True, None  # the time of the last damaged packet
    try:
        for packet in container.demux(stream):
            try:
                frames, is_damaged = stream.decode(packet), packet.is_corrupt
            except av.FFmpegError:
                frames, is_damaged = [], True
            if is_damaged:
                is_sound, damaged = False, packet.pts
                yield None
            for frame in frames:
                is_older = damaged is not None and frame.pts is not None and frame.pts <= damaged  # it was held back
                is_sound = (is_sound or (frame.key_frame and not is_older)) and not frame.is_corrupt
                yield frame if is_sound else None
    except av.FFmpegError:
        yield None


def _stated_length(container: "InputContainer", stream: "VideoStream") -> int:
    """Of the pictures, since the sound may go on for longer."""
    if stream.duration and stream.time_base:
        length = round(stream.duration * stream.time_base * SECOND)
    else:
        length = _container_length(container) if len(container.streams) == 1 else 0
    return length if 0 < length < _LONGEST else 0


def _container_length(container: "InputContainer") -> int:
    """Matroska counts from zero, even in a clip that was cut out with its times."""
    lead = (container.start_time or 0) * ("matroska" in container.format.name)
    return max((container.duration or 0) - lead, 0) * 1000 if container.duration else 0


def _counted_length(container: "InputContainer", stream: "VideoStream", period: int) -> int:
    """For a file that states none, as a browser records it. Nothing is decoded."""
    import av

    first, end = None, 0
    with suppress(av.FFmpegError):
        for packet in filter(lambda packet: packet.size, container.demux(stream)):
            tick = (packet.time_base or 0) * SECOND
            shown = end if packet.pts is None else round(packet.pts * tick)
            first = shown if first is None else first
            end = max(end, shown + (round((packet.duration or 0) * tick) or period))
    return min(end - (first or 0), _LONGEST)


def _creation_time(tags: dict[str, str], length: int) -> int | None:
    """An iPhone's own tag outlasts an export, which resets the other. Android stamps a file as it finishes it."""
    for name in ("com.apple.quicktime.creationdate", "creation_time"):
        with suppress(KeyError, ValueError, OverflowError):
            if (moment := isoparse(tags[name])).year in _YEARS:
                return from_datetime(moment) - length * ("com.android.version" in tags)
    return None


def _time_in_name(name: str, zone: tzinfo | None) -> int | None:
    with suppress(ValueError):
        if found := _TIME_IN_NAME.search(name):
            year, month, day, hour, minute, second = map(int, found.groups()[:6])
            if found[7] and hour <= 12:
                hour = hour % 12 + 12 * (found[7] in "pP")
            zone = timezone.utc if found[8] else zone
            return from_datetime(datetime(year, month, day, hour, minute, second, tzinfo=zone))
    return None
