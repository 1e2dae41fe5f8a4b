"""Decompression that never gives more than was asked for."""

import bz2
import io
from typing import BinaryIO, cast

import lz4.frame
import zstandard

from envqa.io.bags.storage import Account, DamageError
from envqa.io.limits import MAX_MESSAGE_BYTES

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def unpack(codec: str, data: bytes | memoryview, size: int) -> bytes | memoryview:
    """At most `size` bytes, and of data that was cut short as many as there are."""
    try:
        match codec:
            case "" | "none":
                return data[:size]
            case "zstd":
                return zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True).read(size)
            case "lz4":
                return bytes(lz4.frame.LZ4FrameDecompressor().decompress(data, size))
            case "bz2":
                return bz2.BZ2Decompressor().decompress(data, size)
    except (zstandard.ZstdError, RuntimeError, OSError):
        raise DamageError(f"its {codec} data is damaged") from None
    raise DamageError(f"its compression, {codec!r:.20}, is none of zstd, lz4 and bz2")


def unpack_message(data: bytes | memoryview, account: Account) -> bytes | None:
    """For a bag that is compressed message by message. None for one that had to be skipped."""
    try:
        size = zstandard.frame_content_size(data)  # -1 where the frame does not say
        if not account.admits("a decompressed message", size):
            return None
        message = bytes(unpack("zstd", data, size if size >= 0 else MAX_MESSAGE_BYTES + 1))
    except (zstandard.ZstdError, DamageError):
        account.skip("a compressed message is damaged")
        return None
    return message if account.admits("a decompressed message", len(message)) else None


def unpacked_stream(stream: BinaryIO) -> io.BufferedReader:
    """For a file that is compressed as a whole. It cannot seek."""
    reader = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
    return io.BufferedReader(cast(io.RawIOBase, reader))
