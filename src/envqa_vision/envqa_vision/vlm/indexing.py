"""Frames to the vectors that the memory keeps for searching."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from envqa.records import Frame
from envqa.store import Store

Vectors = NDArray[np.float32]
_BETWEEN_LOOKS_FOR_NEWER = 8  # frames


class Embedder(Protocol):
    batch_size: int

    def of_pictures(self, pictures: Sequence[Image.Image]) -> Vectors:
        """Each picture's unit vectors: of the whole, then of any regions."""

    def of_windows(self, picture: Image.Image) -> Vectors:
        """Finer than the regions, in rows and columns. Only asked of the default model."""

    def of_text(self, text: str) -> Vectors: ...


def picture_of(frame: Frame) -> Image.Image | None:
    """None if the frame is damaged."""
    try:
        with Image.open(io.BytesIO(frame.jpeg), formats=("JPEG",)) as image:
            image.draft("RGB", (1024, 1024))
            return image.convert("RGB")
    except (OSError, ValueError, Image.DecompressionBombError):
        return None


def embedded(frames: Iterable[tuple[int, Frame | None]], embedder: Embedder) -> Iterator[tuple[int, bytes]]:
    """By the frames' numbers. Empty for one that is gone or damaged, which is then not tried again."""
    waiting = iter(frames)
    while batch := dict(islice(waiting, embedder.batch_size)):
        pictures = {number: picture for number, frame in batch.items() if frame and (picture := picture_of(frame))}
        rows = map(packed, embedder.of_pictures(list(pictures.values())) if pictures else ())
        yield from ((number, next(rows) if number in pictures else b"") for number in batch)


def packed(vectors: Vectors) -> bytes:
    """A signed byte a value. The scale need not be kept, since every vector has unit length."""
    return bytes(np.rint(vectors * (127 / np.abs(vectors).max(axis=-1, keepdims=True))).astype(np.int8).data)


def unpacked(data: bytes, size: int) -> Vectors:
    vectors = np.frombuffer(data, np.int8).reshape(-1, size).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors


def index_frames(store: Store, model: str, embedder: Callable[[], Embedder]) -> Iterator[None]:
    """Yields after each frame, until none lacks vectors. No lock or snapshot is held while the model works.

    The newest go first, so a camera that is quicker than the model leaves gaps all along and no growing blind end.
    """
    while True:
        with store.snapshot():
            vectors, generation = store.vectors(model), store.generation
            indexed, stored = vectors.counts()
            numbers = vectors.lacking(_BETWEEN_LOOKS_FOR_NEWER) if indexed < stored else []
            frames = [(number, vectors.frame(number)) for number in numbers]
        if not frames:
            return
        for number, data in embedded(frames, embedder()):
            store.keep_vectors(model, number, data)
            if store.generation != generation:  # the other numbers are the old file's too
                break
            yield
