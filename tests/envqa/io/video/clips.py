"""Videos as cameras and their drivers encode them."""

from fractions import Fraction

import av
import numpy as np

from envqa.io.video import jpeg

WIDTH, HEIGHT = 160, 96


def numbered(number):
    """A red corner at the top left, and a white bar whose place tells the number."""
    pixels = np.full((HEIGHT, WIDTH, 3), 60, np.uint8)
    pixels[:16, :16] = 220, 30, 30
    pixels[32:, number % 40 * 4 : number % 40 * 4 + 4] = 255
    return pixels


def number_of(frame):
    """None for a picture that is smeared."""
    (bars,) = np.nonzero(np.asarray(jpeg.decode(frame.jpeg))[40:, 2::4].mean(axis=(0, 2)) > 110)
    return int(bars[0]) if len(bars) == 1 else None


def write_video(path, pictures=None, *, rate=5, codec="libx264", times=None, tags=(), prepare=None, **options):
    """`times` are in milliseconds. `options` are the container's."""
    pictures = [numbered(n) for n in range(15)] if pictures is None else pictures
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file, av.open(file, "w", options.pop("format", None), options=options) as container:
        container.metadata.update(tags)
        settings = {"g": "5", "x264-params": "scenecut=0", "x265-params": "log-level=none"}
        stream = container.add_stream(codec, rate=rate, options=settings)
        stream.height, stream.width = pictures[0].shape[:2]
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if times:
            stream.codec_context.time_base = Fraction(1, 1000)
        if prepare:
            prepare(stream)
        for at, pixels in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts = times[at] if times else at
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def packets(count=20, codec="libx264", **options):
    """Each frame's number and bytes, in the order of sending. Every tenth is a key frame."""
    encoder = av.CodecContext.create(codec, "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = WIDTH, HEIGHT, "yuv420p", Fraction(1, 5)
    usual = {"g": "10", "bf": "0", "x264-params": "scenecut=0", "x265-params": "log-level=none:scenecut=0:open-gop=0"}
    encoder.options = usual | options
    frames = [av.VideoFrame.from_ndarray(numbered(n), "rgb24").reformat(format="yuv420p") for n in range(count)]
    for number, frame in enumerate(frames):
        frame.pts = number
    return [(packet.pts, bytes(packet)) for frame in (*frames, None) for packet in encoder.encode(frame)]
