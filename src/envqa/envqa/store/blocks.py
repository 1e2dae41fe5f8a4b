"""A block of readings as bytes."""

import json
import struct
import zlib
from itertools import accumulate, pairwise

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
    steps, values = plain[4 : 4 + count * _WIDTH], plain[4 + count * _WIDTH :]
    offsets = tuple(accumulate(struct.unpack(f"<{count}q", _in_order(steps))))
    if kind == "state":
        return offsets, tuple(json.loads(values))
    numbers = struct.unpack(f"<{count}d", _in_order(values))
    return offsets, tuple(map(bool, numbers)) if kind == "flag" else numbers


def _shuffled(data: bytes) -> bytes:
    return b"".join(data[at::_WIDTH] for at in range(_WIDTH))


def _in_order(data: bytes) -> bytes:
    count, plain = len(data) // _WIDTH, bytearray(len(data))
    for at in range(_WIDTH):
        plain[at::_WIDTH] = data[at * count : (at + 1) * count]
    return bytes(plain)
