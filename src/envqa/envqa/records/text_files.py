"""Bytes as text, in whichever encoding they were saved."""

import io
from typing import BinaryIO, TextIO

SAMPLE_BYTES = 128 * 2**20  # large, since a log's only accent may be in its last row
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def as_text(file: BinaryIO, encoding: str | None = None) -> TextIO:
    """Every kind of line ending reads as a line feed. The file must be seekable, and closes with the text."""
    from chardet import detect  # here, because most commands read no text file

    if not encoding:
        encoding = detect(file.read(SAMPLE_BYTES), max_bytes=SAMPLE_BYTES, include_encodings=_ENCODINGS)["encoding"]
        file.seek(0)
    return io.TextIOWrapper(file, encoding, errors="replace")
