"""Frames to the vectors that the memory keeps for searching."""

import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from envqa.records import Frame
from envqa.records.timeline import FrameVectors

Vectors = NDArray[np.float32]
_BETWEEN_LOOKS_FOR_NEWER = 8  # frames


class Embedder(Protocol):
    def of_picture(self, picture: Image.Image) -> Vectors:
        """Unit vectors: of the whole, then of any regions."""

    def of_text(self, text: str) -> Vectors: ...


class VectorStore(Protocol):
    def snapshot(self) -> AbstractContextManager[None]: ...

    def vectors(self, model: str) -> FrameVectors: ...

    def keep_vectors(self, model: str, number: int, data: bytes) -> None: ...


def picture_of(frame: Frame) -> Image.Image | None:
    """None if the frame is damaged."""
    try:
        with Image.open(io.BytesIO(frame.jpeg), formats=("JPEG",)) as image:
            image.draft("RGB", (1024, 1024))
            return image.convert("RGB")
    except (OSError, ValueError, Image.DecompressionBombError):
        return None


def embedded(frame: Frame, embedder: Embedder) -> bytes:
    """Empty for a damaged frame, which is then not tried again."""
    picture = picture_of(frame)
    return b"" if picture is None else packed(embedder.of_picture(picture))


def packed(vectors: Vectors) -> bytes:
    """A signed byte a value. The scale need not be kept, since every vector has unit length."""
    return bytes(np.rint(vectors * (127 / np.abs(vectors).max(axis=-1, keepdims=True))).astype(np.int8).data)


def unpacked(data: bytes, size: int) -> Vectors:
    vectors = np.frombuffer(data, np.int8).reshape(-1, size).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors


def index_frames(store: VectorStore, model: str, embedder: Callable[[], Embedder]) -> Iterator[None]:
    """Yields after each frame, until none lacks vectors. No lock or snapshot is held while the model works.

    The newest go first, so a camera that is quicker than the model leaves gaps all along and no growing blind end.
    """
    while True:
        with store.snapshot():
            vectors = store.vectors(model)
            indexed, stored = vectors.counts()
            numbers = vectors.lacking(_BETWEEN_LOOKS_FOR_NEWER) if indexed < stored else []
            frames = [(number, vectors.frame(number)) for number in numbers]
        if not frames:
            return
        for number, frame in frames:
            store.keep_vectors(model, number, embedded(frame, embedder()) if frame else b"")
            yield
