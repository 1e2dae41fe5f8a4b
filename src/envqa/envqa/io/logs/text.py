"""The lines of a log, within their limit and without the debris that logs collect."""

from collections.abc import Iterator
from typing import TextIO

from envqa.records import InputError

MAX_ROW_CHARACTERS = 1_000_000


def numbered_lines(text: TextIO) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_ROW_CHARACTERS and not line.endswith("\n"):
            raise too_long(number)
        yield number, without_debris(line)


def without_debris(text: str) -> str:
    """Drops the marks of files that were joined, the zeros that a power loss leaves, and DOS's end of file."""
    return text.replace("\ufeff", "").replace("\x00", "").replace("\x1a", "")


def too_long(line: int) -> InputError:
    return InputError(f"line {line}: longer than the limit of {MAX_ROW_CHARACTERS:,} characters for a row")


def quoted(value: object) -> str:
    """A value for a message: short, and on one line."""
    shown = repr(value)
    return shown if len(shown) <= 60 else f"{shown[:57]}..."
