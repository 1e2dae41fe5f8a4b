"""A file as text, in whichever encoding it was saved."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from envqa.records import InputError

MAX_ROW_CHARACTERS = 1_000_000

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTAINERS = {
    b"PK\x03\x04": "a workbook or a zip archive; save the log as CSV",
    b"\xd0\xcf\x11\xe0": "a workbook; save the log as CSV",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
}
_WINDOWS_FALLBACK = "envqa-windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Byte by byte, since programs with different encodings may have appended to one file."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_WINDOWS_FALLBACK, _as_windows_1252)


def open_text(path: Path, encoding: str | None) -> TextIO:
    """Every kind of line ending reads as a line feed."""
    with path.open("rb") as file:
        head = file.read(256)
    for signature, kind in _CONTAINERS.items():
        if head.startswith(signature):
            raise InputError(f"the file is {kind}")
    marked = next((name for mark, name in _MARKS if head.startswith(mark)), None)
    if known := marked or encoding or _unmarked_utf16(head):
        return path.open(encoding=known, errors="replace")
    return path.open(encoding="utf-8", errors=_WINDOWS_FALLBACK)


def _unmarked_utf16(head: bytes) -> str | None:
    """Names of columns are ASCII, in which every other byte of UTF-16 is zero."""
    even, odd = head[::2].count(0), head[1::2].count(0)
    if abs(even - odd) <= len(head) / 4:
        return None
    return "utf-16-be" if even > odd else "utf-16-le"


def numbered_lines(text: TextIO) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_CHARACTERS + 1), ""), 1):
        if len(line.removesuffix("\n")) > MAX_ROW_CHARACTERS:
            raise too_long(number)
        yield number, without_debris(line)


def without_debris(text: str) -> str:
    """Drops the marks of files that were joined, the zeros that a power loss leaves, and DOS's end of file."""
    return re.sub("[\ufeff\x00\x1a]+", "", text)


def too_long(line: int) -> InputError:
    return InputError(f"line {line}: longer than the limit of {MAX_ROW_CHARACTERS:,} characters for a row")


def quoted(value: object) -> str:
    """A value for a message: short, and on one line."""
    shown = repr(value)
    return shown if len(shown) <= 60 else f"{shown[:57]}..."
