"""The messages of a damaged sqlite3 bag, taken from its pages (https://www.sqlite.org/fileformat.html).

SQLite reaches a row only through the tree above it, and a file that was cut short may lack any part of that tree.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from envqa.io.limits import MAX_MESSAGE_BYTES

Row = tuple[int, int, int, int, bytes]  # id, topic, time, size, data

_TABLE_LEAF = 0x0D
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}  # by serial type; 8 and 9 stand for 0 and 1
_FIRST_BLOB_TYPE = 12


def page_size(header: bytes) -> int:
    size = int.from_bytes(header[16:18], "big")
    return 65536 if size == 1 else max(size, 512)


def rows_in_pages(file: Path, after: int) -> Iterator[Row]:
    """A recorder only appends, so the order of the pages is that of the rows."""
    with file.open("rb") as pages, file.open("rb") as overflow:
        size = page_size(pages.read(18))
        pages.seek(size)
        while len(page := pages.read(size)) == size:
            if page[0] != _TABLE_LEAF:
                continue
            with suppress(struct.error):
                for offset in struct.unpack_from(f">{int.from_bytes(page[3:5], 'big')}H", page, 8):
                    with suppress(IndexError, KeyError, ValueError):  # damaged, or another table's
                        row = _row(page, offset, after, overflow)
                        after = row[0]
                        yield row


def _row(page: bytes, offset: int, after: int, overflow: BinaryIO) -> Row:
    (length, row_id), start = _varints(page, offset, 2)
    (header_length, key, *integers, blob), end = _varints(page, start, 5)
    is_message = header_length == end - start and not key and blob >= _FIRST_BLOB_TYPE and blob % 2 == 0
    if not is_message or row_id <= after or length > MAX_MESSAGE_BYTES:
        raise ValueError
    payload, position, values = _payload(page, start, length, overflow), header_length, []
    for serial_type in integers:
        width = _INTEGER_BYTES[serial_type]
        field = payload[position : position + width]
        values.append(int.from_bytes(field, "big", signed=True) if width else serial_type - 8)
        position += width
    return row_id, values[0], values[1], length - position, payload[position:]


def _payload(page: bytes, start: int, length: int, overflow: BinaryIO) -> bytes:
    most, least = len(page) - 35, (len(page) - 12) * 32 // 255 - 23
    local = length if length <= most else least + (length - least) % (len(page) - 4)
    local = local if local <= most else least
    payload, following = bytearray(page[start : start + local]), page[start + local : start + local + 4]
    while len(payload) < length:
        if not any(following):
            raise ValueError
        overflow.seek((int.from_bytes(following, "big") - 1) * len(page))
        following = overflow.read(4)
        payload += overflow.read(len(page) - 4)
    return bytes(payload[:length])


def _varints(page: bytes, position: int, count: int) -> tuple[list[int], int]:
    """Of up to eight bytes each, which is enough for any size or id."""
    values = []
    for _ in range(count):
        value = 0
        while page[position] & 0x80:
            value = value << 7 | page[position] & 0x7F
            position += 1
        values.append(value << 7 | page[position])
        position += 1
    return values, position
