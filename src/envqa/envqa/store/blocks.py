"""A block of readings as bytes."""

import json
import struct
import zlib
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from envqa.records.types import Readings, Value

_WIDTH = 8


def packed(block: Readings) -> bytes:
    """Like bytes of neighbouring numbers lie together, and so compress."""
    count, steps = len(block.offsets), (b - a for a, b in pairwise((0, *block.offsets)))
    is_text = block.signal.kind == "state"
    values = json.dumps(block.values).encode() if is_text else _shuffled(struct.pack(f"<{count}d", *block.values))
    return zlib.compress(struct.pack("<I", count) + _shuffled(struct.pack(f"<{count}q", *steps)) + values)


def unpacked(data: bytes, kind: str) -> tuple[tuple[int, ...], tuple[Value, ...]]:
    plain = zlib.decompress(data)
    (count,) = struct.unpack_from("<I", plain)
    offsets = tuple(accumulate(_numbers(plain, 4, count, "<i8")))
    if kind == "state":
        return offsets, tuple(json.loads(plain[4 + count * _WIDTH :].decode()))
    numbers = _numbers(plain, 4 + count * _WIDTH, count, "<f8")
    return offsets, tuple(map(bool, numbers) if kind == "flag" else numbers)


def _shuffled(data: bytes) -> bytes:
    return b"".join(data[at::_WIDTH] for at in range(_WIDTH))


def _numbers(data: bytes, start: int, count: int, kind: str) -> list[Any]:
    in_order = np.ndarray((count, _WIDTH), np.uint8, data, start, (1, count)).tobytes()
    return np.frombuffer(in_order, kind).tolist()  # type: ignore[no-any-return]
