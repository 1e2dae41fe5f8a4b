"""A robot's cameras: image messages to key frames."""

from dataclasses import dataclass, field
from typing import Any

from envqa.ingest import jpeg, raw_images, topics
from envqa.ingest.thinning import KeyFrames, Pace
from envqa.records import Frame
from envqa.records.types import image_id

IMAGE_TYPES = (topics.IMAGE.type, topics.COMPRESSED_IMAGE.type)


@dataclass
class _Camera:
    pace: Pace
    key_frames: KeyFrames = field(default_factory=KeyFrames)
    last_kept: int = 0


class Cameras:
    def __init__(self, frame_interval: int) -> None:
        self._frame_interval = frame_interval
        self._cameras: dict[str, _Camera] = {}

    def key_frame(self, topic: str, message: Any, stamp: int) -> Frame | None:
        """None for an image that is not worth keeping. Raises InputError for one that is no photograph."""
        name = topic.strip("/").removesuffix("/compressed")
        camera = self._cameras.setdefault(name, _Camera(Pace(self._frame_interval)))
        if not camera.pace.admits(stamp):
            return None
        # A raw image is judged as the JPEG that a bag would hold, so that both keep the same frames.
        is_raw = hasattr(message, "encoding")
        image = jpeg.encode(raw_images.to_rgb(message)) if is_raw else jpeg.as_jpeg(bytes(message.data))
        if not camera.key_frames.keeps(image, afresh=camera.pace.resumed):
            return None
        camera.last_kept = stamp
        return Frame(id=image_id(message.header.frame_id or name, stamp), stamp=stamp, camera=name, jpeg=image)

    def start_afresh(self, unless_kept_since: int | None = None) -> None:
        """Each camera's next image is kept, whatever it shows."""
        for name, camera in list(self._cameras.items()):
            if unless_kept_since is None or camera.last_kept < unless_kept_since:
                del self._cameras[name]
