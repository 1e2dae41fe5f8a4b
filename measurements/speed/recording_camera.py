"""The camera of the recording and import benchmarks. It pans over a photograph, so no two key frames are alike."""

import struct
from pathlib import Path

import numpy as np
from PIL import Image

from envqa.io.ros import topics
from envqa.io.ros.encoding import MessageEncoder
from envqa.io.ros.topics import Topic
from envqa.records.camera import CameraImage
from envqa.records.stamps import SECOND

RATE = 30
WIDTH, HEIGHT = 640, 480
PHOTOGRAPH = Path(__file__).parents[2] / "docs" / "images" / "rooms.jpg"
_PIXELS_A_FRAME = 16


def views(topic: Topic) -> list[bytes]:
    """One turn of the camera, as serialised messages of a raw or a compressed topic."""
    scene = np.asarray(Image.open(PHOTOGRAPH).convert("RGB").resize((WIDTH, HEIGHT)))
    encoder = MessageEncoder("camera", compress=topic == topics.COMPRESSED_IMAGE)
    pictures = (np.roll(scene, shift, axis=1) for shift in range(0, WIDTH, _PIXELS_A_FRAME))
    images = (CameraImage(stamp=0, frame_id="eye", rgb=rgb, field_of_view=60) for rgb in pictures)
    return [bytes(dict(encoder.encode(image))[topic]) for image in images]


def stamped(view: bytes, stamp: int) -> bytes:
    """In CDR, the header's stamp follows the four bytes that name the encoding."""
    return b"".join((view[:4], struct.pack("<iI", *divmod(stamp, SECOND)), memoryview(view)[12:]))
