"""The rows of a table with commas, semicolons, tabs or bars."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

from envqa.io.logs import hints
from envqa.io.logs.columns import BadRow, Columns, Row, columns_of
from envqa.io.logs.settings import ColumnMap
from envqa.io.logs.text import numbered_lines
from envqa.records import InputError

MAX_TITLE_LINES = 100
MAX_LINES_IN_A_ROW = 100
_DELIMITERS = ",;\t|"


def csv_rows(text: TextIO, mapped: ColumnMap) -> Iterator[Row | BadRow]:
    lines = numbered_lines(text)
    delimiter, headings = _find_header(lines, mapped)
    columns = columns_of(headings, mapped)
    ragged = False
    for number, cells, ended in _records(lines, delimiter):
        if cells is None:
            yield BadRow(number, "a quotation mark is not closed, or a cell is too long")
        elif len(cells) == len(headings) and _holds_a_time(cells, columns):
            yield columns.row(number, cells)
        elif not "".join(cells).strip():
            continue
        elif _is_header(cells, columns, mapped):  # files that were joined
            headings = tuple(cells)
            columns = columns_of(headings, mapped)
        elif "".join(cells[len(headings) :]).strip():
            yield BadRow(number, f"{len(cells)} cells under {len(headings)} headings; quote text with {delimiter!r}")
        elif len(cells) < len(headings) and not ended and not ragged:
            yield BadRow(number, "the last row is cut short")
        else:
            ragged |= len(cells) < len(headings)
            yield columns.row(number, cells)


def _find_header(lines: Iterator[tuple[int, str]], mapped: ColumnMap) -> tuple[str, tuple[str, ...]]:
    delimiters = _DELIMITERS
    likeliest: tuple[tuple[int, ...], Columns] | None = None  # for the message
    for number, line in islice(lines, MAX_TITLE_LINES):
        if hint := re.match(r'"?sep=(.)', line, re.IGNORECASE):
            delimiters = hint[1].replace('"', "") + _DELIMITERS
            continue
        for delimiter in delimiters:
            headings = tuple(_split_leniently(line, delimiter) or ())
            if (columns := columns_of(headings, mapped)).suffice:
                columns.row(number, ())  # refuses a doubled heading, on its own line
                return delimiter, headings
            score = (sum(map(bool, headings)) > 1, len(columns.positions), -number, len(headings))
            if line.strip() and (likeliest is None or score > likeliest[0]):
                likeliest = score, columns
    if likeliest is None:
        raise InputError("the file is empty")
    advice = hints.missing_columns(likeliest[1], mapped)
    raise InputError(f"not an action log: no header names both 'start' and 'action'; {advice}")


def _is_header(cells: list[str], columns: Columns, mapped: ColumnMap) -> bool:
    return not _holds_a_time(cells, columns) and columns_of(tuple(cells), mapped).suffice


def _holds_a_time(cells: list[str], columns: Columns) -> bool:
    position = columns.positions.get("start", 0)
    return position < len(cells) and cells[position][:1].isdigit()


def _records(lines: Iterator[tuple[int, str]], delimiter: str) -> Iterator[tuple[int, list[str] | None, bool]]:
    """The first line of each, its cells unless it is malformed, and whether a line feed ends it.

    On its own, csv.reader lets one stray quotation mark swallow the rows that follow. Here they are read again.
    """
    ahead: deque[tuple[int, str]] = deque()

    def continuation() -> Iterator[str]:
        for index in range(MAX_LINES_IN_A_ROW - 1):
            if index == len(ahead):
                ahead.extend(islice(lines, 1))
            if index < len(ahead):
                yield ahead[index][1]

    while current := ahead.popleft() if ahead else next(lines, None):
        number, line = current
        if delimiter not in line and line.lstrip().startswith(("#", "```")):
            continue
        if '"' not in line:
            yield number, line.removesuffix("\n").split(delimiter), line.endswith("\n")
            continue
        reader = csv.reader(chain([line], continuation()), delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells: list[str] | None = next(reader)
        except csv.Error:
            cells = None if line.count('"') % 2 else _split_leniently(line, delimiter)
        else:
            for _ in range(reader.line_num - 1):
                _, line = ahead.popleft()
        yield number, cells, line.endswith("\n")


def _split_leniently(line: str, delimiter: str) -> list[str] | None:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return None
