"""What video files and video streams both need of PyAV, which is an extra."""

import struct
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image, ImageOps

from envqa.io.limits import MAX_PIXELS
from envqa.io.video import jpeg
from envqa.records.errors import MissingExtraError

if TYPE_CHECKING:
    from av import VideoFrame

DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS)}  # checked against a header, before any memory is taken


def require_av() -> None:
    try:
        import av  # noqa: F401
    except ImportError as error:
        raise MissingExtraError("Reading video", "video", error) from None


class DecodedFrame(NamedTuple):
    """Most are never looked at, so they stay in the decoder's own colours until one is."""

    stamp: int
    pixels: "VideoFrame"
    pixel_aspect: float = 1.0

    def picture(self) -> Image.Image:
        """Upright and with square pixels, as a player shows it."""
        width, height = max(1, round(self.pixels.width * self.pixel_aspect)), self.pixels.height
        jpeg.check_size(width, height)
        picture = Image.fromarray(self.pixels.to_ndarray(width=width, height=height, format="rgb24"))
        if matrix := self.pixels.side_data.get("DISPLAYMATRIX"):
            a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
            picture = ImageOps.flip(picture) if a * d < b * c else picture  # a mirror, which `rotation` leaves out
        return picture.rotate(self.pixels.rotation, expand=True) if self.pixels.rotation else picture
