"""The objects of a JSON file, one at a time: a line each, indented, or in an array."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TextIO

from envqa.io.logs.columns import BadRow, Row, columns_of
from envqa.io.logs.headings import read_heading, same_heading
from envqa.io.logs.settings import ColumnMap
from envqa.io.logs.text import MAX_ROW_CHARACTERS, quoted, too_long, without_debris

# Numbers stay text, since a float cannot hold a stamp.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]\x1e]+|(?:#|//|```).*")
# After a fault: a line that does not carry on an indented object, or an array's next object on the same line.
_NEXT_OBJECT = re.compile(r'\n(?![ \t]+["\]}\d]|[\]}])|(?<=\}),(?= ?\{)')
_WINDOWS = (2_000, 50_000, MAX_ROW_CHARACTERS)


class _Cursor:
    """A place in the text, with at least a row's limit of it in hand."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._buffer = ""
        self._position = 0
        self.line = 1
        self.advance(0)

    def peek(self, size: int) -> str:
        return self._buffer[self._position : self._position + size]

    def advance(self, size: int) -> None:
        self.line += self._buffer.count("\n", self._position, self._position + size)
        self._position += size
        while len(self._buffer) - self._position <= MAX_ROW_CHARACTERS and not self._text.closed:
            more = self._text.read(MAX_ROW_CHARACTERS)
            self._buffer, self._position = self._buffer[self._position :] + without_debris(more), 0
            if not more:
                self._text.close()

    def skip_separators(self) -> None:
        while match := _BETWEEN_OBJECTS.match(self._buffer, self._position):
            self._skip_to(match.end())

    def skip_fault(self) -> None:
        match = _NEXT_OBJECT.search(self._buffer, self._position)
        self._skip_to(match.end() if match else len(self._buffer))

    def _skip_to(self, position: int) -> None:
        line_end = self._buffer.find("\n", self._position, position)
        if (position if line_end < 0 else line_end) - self._position > MAX_ROW_CHARACTERS:
            raise too_long(self.line)
        self.advance(position - self._position)


def json_rows(text: TextIO, mapped: ColumnMap) -> Iterator[Row | BadRow]:
    cursor = _Cursor(text)
    while True:
        cursor.skip_separators()
        if not cursor.peek(1):
            return
        line = cursor.line
        try:
            item = dict(_flattened(_take_object(cursor), "", mapped))
        except (ValueError, RecursionError) as error:
            yield BadRow(line, "nested too deeply" if isinstance(error, RecursionError) else str(error))
            cursor.skip_fault()
        else:
            if item:
                yield columns_of(tuple(item), mapped).row(line, list(item.values()))


def _flattened(item: dict[str, Any], prefix: str, mapped: ColumnMap) -> Iterator[tuple[str, Any]]:
    """Each value under its dotted path."""
    for key, value in item.items():
        path = prefix + key
        if not isinstance(value, dict | list):
            yield path, value
            continue
        named = any(same_heading(heading, path) for _, heading in mapped)
        entered = any(heading.casefold().startswith(f"{path.casefold()}.") for _, heading in mapped)
        whole = named or (not entered and _is_one_value(path, value))
        if whole:
            yield path, value
        if entered or not whole:
            parts = value if isinstance(value, dict) else {str(index): part for index, part in enumerate(value)}
            yield from _flattened(parts, f"{path}.", mapped)


def _is_one_value(path: str, value: dict[str, Any] | list[Any]) -> bool:
    """A list, a ROS time, or a step's arguments by name."""
    return isinstance(value, list) or "sec" in value or "secs" in value or read_heading(path).field == "args"


def _take_object(cursor: _Cursor) -> dict[str, Any]:
    """Small windows first, because the cost of a JSON error grows with the text before and around it."""
    if cursor.peek(1) != "{":
        raise ValueError(f"{quoted(cursor.peek(80).splitlines()[0])} is not a JSON object")
    for size in _WINDOWS:
        window = cursor.peek(size)
        try:
            item, length = _DECODER.raw_decode(window)
        except json.JSONDecodeError as error:
            ran_out = error.msg.startswith("Unterminated") or error.pos > len(window) - len("\\u0000\\u0000")
            if mended := _without_last_comma(window, error.pos):
                cursor.advance(mended[1])
                return mended[0]
            if not ran_out or len(window) < size:
                raise ValueError(f"not valid JSON, or cut short ({error.msg.removesuffix(' at')})") from None
        else:
            cursor.advance(length)
            return dict(item)
    raise too_long(cursor.line)


def _without_last_comma(window: str, fault: int) -> tuple[dict[str, Any], int] | None:
    """The object and its length, if its only fault is the comma that a hand-written logger prints after each field."""
    before = window[:fault].rstrip().removesuffix(",")
    if closing := re.match(r",\s*\}", window[len(before) :]):
        with suppress(json.JSONDecodeError):
            return _DECODER.decode(before + "}"), len(before) + closing.end()
    return None
