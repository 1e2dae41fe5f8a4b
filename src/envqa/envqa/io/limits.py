"""The largest input that is read. Anything over a limit is skipped before memory is spent on it."""

from envqa.io.ros.robot.definitions import GRID
from envqa.io.ros.topics import IMAGE_TYPES
from envqa.records import InputError

MAX_PIXELS = 8192 * 8192
MAX_IMAGE_SIDE = 16384
MAX_MESSAGE_BYTES = 256 * 2**20  # also of a chunk of messages, before and after decompression
MAX_FIELDS_BYTES = 16 * 2**20  # of a message that is no image or map, whose fields all become Python objects
MAX_UNPACKED_FILE_BYTES = 256 * 2**30


def check_message_size(message_type: str, size: int) -> None:
    if size > (limit := MAX_MESSAGE_BYTES if message_type in (*IMAGE_TYPES, GRID) else MAX_FIELDS_BYTES):
        raise InputError(oversize("a message", size, limit))


def oversize(what: str, size: int, limit: int) -> str:
    return f"{what} of {size:,} bytes is over the limit of {limit // 2**20:,} MiB"
