"""A robot's cameras: image messages to key frames."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL import Image

from envqa.io.video import depth, jpeg, raw_images
from envqa.io.video.ffmpeg import DecodedFrame
from envqa.io.video.streams import VideoStream, decoder_for
from envqa.io.video.thinning import BREAK, KeyFrames, Pace
from envqa.records import Frame, InputError
from envqa.records.types import image_id

_MAX_FRAME_IDS = 1000  # some drivers put a counter there
_TRANSPORT = re.compile(r"/(compressed|compressed_video|ffmpeg|foxglove|h264|h265)$")
_BAYER_FORMAT = re.compile(r"bayer_(rggb|bggr|gbrg|grbg)")


@dataclass
class _Camera:
    pace: Pace
    key_frames: KeyFrames = field(default_factory=KeyFrames)
    white: jpeg.WhiteLevel = field(default_factory=jpeg.WhiteLevel)
    topic: str = ""  # the raw or the compressed one
    last_seen: int = 0
    period: int = 0  # between its last two images that were looked at
    last_kept: int = 0


class Cameras:
    def __init__(self, frame_interval: int) -> None:
        self._frame_interval = frame_interval
        self._cameras: dict[str, _Camera] = {}
        self._owners: dict[str, str] = {}  # for a `frame_id`, the first camera that used it
        self._streams: dict[str, tuple[VideoStream, str]] = {}  # by topic, with its `frame_id`

    def key_frames(self, topic: str, message: Any, stamp: int) -> list[Frame]:
        """Of an image, or of those that a video's packet completes, which may be earlier ones."""
        if (decoder := decoder_for(message)) is None or depth.is_depth(topic, message):
            return list(filter(None, [self.key_frame(topic, message, stamp)]))
        if topic not in self._streams or self._streams[topic][0].decoder != decoder:
            self._streams[topic] = VideoStream(decoder), message.header.frame_id
        return self._of_stream(topic, self._streams[topic][0].decode(bytes(message.data), stamp))

    def finish(self) -> list[Frame]:
        """What the decoders were still holding back."""
        frames = []
        for topic, (stream, _) in self._streams.items():
            with suppress(InputError):
                frames += self._of_stream(topic, stream.finish())
        return frames

    def _of_stream(self, topic: str, decoded: list[DecodedFrame]) -> list[Frame]:
        return list(filter(None, (self.decoded_key_frame(topic, each, self._streams[topic][1]) for each in decoded)))

    def key_frame(self, topic: str, message: Any, stamp: int) -> Frame | None:
        """None for an image that is not worth keeping. Raises InputError for one that is no photograph."""
        if depth.is_depth(topic, message):
            raise InputError(depth.NOT_A_PHOTOGRAPH)
        if hasattr(message, "format") and not jpeg.has_known_codec(message.data):
            raise InputError(jpeg.UNKNOWN_CODEC)  # before it takes the turn of its raw twin

        def read(white: jpeg.WhiteLevel) -> Image.Image | bytes:
            is_raw = hasattr(message, "encoding")
            return raw_images.to_picture(message, white) if is_raw else _from_compressed(message, white)

        return self._thinned(topic, message.header.frame_id, stamp, read)

    def decoded_key_frame(self, topic: str, decoded: DecodedFrame, frame_id: str = "") -> Frame | None:
        return self._thinned(topic, frame_id, decoded.stamp, lambda _: decoded.picture())

    def _thinned(
        self, topic: str, frame_id: str, stamp: int, read: Callable[[jpeg.WhiteLevel], Image.Image | bytes]
    ) -> Frame | None:
        """`read` gives a picture or a JPEG, and is called only for an image that is looked at."""
        name = camera_name(topic)
        if (camera := self._cameras.get(name)) is None:
            camera = self._cameras[name] = _Camera(Pace(self._frame_interval))
        gap = stamp - camera.last_seen
        if camera.topic not in ("", topic) and abs(gap) <= BREAK:
            return None  # its twin shows the same, perhaps a little earlier or later
        if not camera.pace.admits(stamp):
            return None
        found = read(camera.white)
        image, picture = (found, None) if isinstance(found, bytes) else (jpeg.encode(found), found)
        on_time = 0 < gap <= 3 * camera.period  # a slow camera has not been away
        kept = camera.key_frames.keeps(image, picture, afresh=camera.pace.resumed and not on_time)
        camera.topic, camera.period, camera.last_seen = topic, gap if camera.topic else 0, stamp
        if not kept:
            return None
        camera.last_kept = stamp
        return Frame(id=self._id(name, frame_id, stamp), stamp=stamp, camera=name, jpeg=image)

    def start_afresh(self, unless_kept_since: int | None = None) -> None:
        """Each camera's next image is kept, whatever it shows."""
        for name, camera in list(self._cameras.items()):
            if unless_kept_since is None or camera.last_kept < unless_kept_since:
                del self._cameras[name]

    def _id(self, name: str, frame_id: str, stamp: int) -> str:
        """Cameras that share a `frame_id`, as a stereo pair may, would otherwise take each other's place."""
        if len(self._owners) > _MAX_FRAME_IDS:
            self._owners.clear()
        return image_id(frame_id if frame_id and self._owners.setdefault(frame_id, name) == name else name, stamp)


def camera_name(topic: str) -> str:
    return _TRANSPORT.sub("", topic.strip("/"))


def _from_compressed(message: Any, white: jpeg.WhiteLevel) -> bytes:
    data = bytes(message.data)
    if (bayer := _BAYER_FORMAT.match(message.format)) and (picture := jpeg.decode(data, white)).mode == "L":
        return jpeg.encode(raw_images.from_bayer(np.asarray(picture), bayer[1]))
    return jpeg.as_jpeg(data, white)
