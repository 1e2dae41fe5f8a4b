"""Signals that were saved beside a video, as a table with a row for each moment."""

import csv
import math
import re
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Protocol

from envqa.io.logs import spellings
from envqa.io.logs.columns import Row, columns_of
from envqa.io.logs.csv_rows import MAX_TITLE_LINES
from envqa.io.logs.settings import AmbiguityError, LogSettings
from envqa.io.logs.text import numbered_lines
from envqa.io.logs.times import TimeResolver
from envqa.io.ros.signals.meanings import MOST_CHARACTERS, Field, as_name, guessed
from envqa.records import InputError
from envqa.records.stamps import END_OF_TIME, SECOND
from envqa.records.text_files import as_text
from envqa.records.types import Value

SUFFIXES = (".csv", ".tsv")
_TIME = re.compile(
    r"(?:(?:elapsed|unix|epoch|ros|header|video)_)?(?:t|time|time_?stamp|stamp|date_?time|elapsed|seconds|millis|micros)"
)
_ELAPSED = re.compile(r"(?:00?:|(?=.*\.))(\d\d?):([0-5]\d(?:\.\d+)?)")  # 00:01:30 or 1:30.5, and no time of day
_FRAME = re.compile(r"frame(?:_?(?:index|idx|number|no|num))?")
_UNIT = re.compile(r"_(s|secs?|seconds|ms|us|ns)$")
_UNIT_IN_HEADING = re.compile(r"\s*[(\[]([^)\]]{1,8})[)\]]\s*$")
_PLAIN_BRACKETS = str.maketrans("\N{FULLWIDTH LEFT PARENTHESIS}\N{FULLWIDTH RIGHT PARENTHESIS}", "()")
_NANOSECONDS = {"s": SECOND, "ms": 10**6, "us": 1000, "ns": 1}
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,.'\s])\d{3}(?:\1\d{3})*([.,]\d+)?")
_FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]?")
_SPREADSHEET_DAYS = range(36526 * SECOND, 73051 * SECOND)  # the years 2000 to 2099, if taken for seconds
_YEAR_2100 = 4_102_444_800 * SECOND
_FLAGS = {"true": True, "false": False}
_NOTHING = {"", "-", "na", "n/a", "none", "null"}


class NoTimesError(InputError):
    """The file is some other kind of table."""


class Moment(NamedTuple):
    time: int  # a stamp, or the number of a frame
    topic: str
    values: list[tuple[Field, Value]]


class Table(Protocol):
    path: Path
    counts_frames: bool  # its times are the numbers of a video's frames
    is_in_order: bool
    faults: list[str]  # of the last reading

    def moments(self) -> Iterator[Moment]: ...


class CsvTable:
    """Raises InputError, whose message does not name the file."""

    def __init__(self, path: Path, settings: LogSettings, video_length: int) -> None:
        self.path, self._settings, self.faults = path, settings, list[str]()
        self._line, self._delimiter, self._headings, self._time_column = self._find_header()
        self.counts_frames = bool(_FRAME.fullmatch(as_name(self._headings[self._time_column])))
        self._dates = TimeResolver(settings, lambda: (self._as_row(*row) for row in self._rows()))
        self._tick = 1 if self.counts_frames else self._unit_of_time(video_length)
        first, last, self.is_in_order = END_OF_TIME, -1, True
        for time, _ in self._timed_rows():
            self.is_in_order &= time >= last
            first, last = min(first, time), max(last, time)
        if last < 0:
            raise InputError(self.faults[0] if self.faults else "it has no rows")
        if first in _SPREADSHEET_DAYS and last - first < SECOND and not settings.time_unit:
            raise InputError("its times may be a spreadsheet's days or seconds; give --time-unit excel or s")
        self.span = first, last

    def moments(self) -> Iterator[Moment]:
        topic = f"/{as_name(self.path.stem) or 'signals'}"
        fields = {at: _field(each) for at, each in enumerate(self._headings) if as_name(each) and not _time_rank(each)}
        for time, cells in self._timed_rows():
            values = ((field, _value(cells[at], self._delimiter)) for at, field in fields.items() if at < len(cells))
            yield Moment(time, topic, [(field, value) for field, value in values if value is not None])

    def _find_header(self) -> tuple[int, str, list[str], int]:
        with closing(self._lines()) as lines:
            for number, line in islice(lines, MAX_TITLE_LINES):
                for delimiter in "\t;,|":
                    headings = _cells(line.lstrip("#% "), delimiter)
                    ranks = list(map(_time_rank, headings))
                    if any(ranks) and any(as_name(each) for each in headings if not _time_rank(each)):
                        return number, delimiter, headings, ranks.index(max(ranks))
        raise NoTimesError("no column is called like time or frame")

    def _lines(self) -> Generator[tuple[int, str], None, None]:
        try:
            with as_text(self.path.open("rb"), self._settings.encoding) as text:
                yield from numbered_lines(text)
        except OSError as error:
            raise InputError(error.strerror or str(error)) from None

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        for number, line in islice(self._lines(), self._line, None):
            cells = _cells(line, self._delimiter)
            if any(cells) and cells != self._headings and not line.startswith("#"):
                yield number, cells

    def _timed_rows(self) -> Iterator[tuple[int, list[str]]]:
        self.faults = []
        for number, cells in self._rows():
            try:
                if len(cells) <= self._time_column or any(cells[len(self._headings) :]):
                    raise InputError(f"{len(cells)} cells under {len(self._headings)} headings")
                yield self._time(number, cells), cells
            except AmbiguityError as error:
                raise InputError(f"line {number}: {error}") from None
            except InputError as error:
                self.faults += [f"line {number}: {error}"] * (len(self.faults) < MAX_TITLE_LINES)

    def _time(self, line: int, cells: list[str]) -> int:
        if elapsed := _ELAPSED.fullmatch(cells[self._time_column]):
            return round((60 * int(elapsed[1]) + float(elapsed[2])) * SECOND)
        number = spellings.as_number(spellings.tidy(cells[self._time_column]))
        if number is None or self._settings.time_unit == "excel":
            return self._dates.span(self._as_row(line, cells))[0]
        if (time := round(number * self._tick)) > END_OF_TIME // 2:
            raise spellings.not_a_time(cells[self._time_column])
        return time

    def _unit_of_time(self, video_length: int) -> int:
        """In nanoseconds. If none is stated, it is the one in which the table lasts about as long as the video."""
        named = _UNIT.search(as_name(self._headings[self._time_column]))
        if unit := self._settings.time_unit or (named and named[1]):
            return _NANOSECONDS.get(unit, SECOND)
        if not (numbers := sorted(self._numbers())):
            return SECOND
        # A stray row at either end, such as one that was cut short, must not decide.
        low, middle, high = (numbers[(len(numbers) - 1) * share // 10] for share in (1, 5, 9))
        possible = [tick for tick in _NANOSECONDS.values() if middle * tick < _YEAR_2100] or [1]
        return next((t for t in possible if video_length / 4 < (high - low) * t < video_length * 2), possible[0])

    def _numbers(self) -> Iterator[float]:
        for _, cells in self._rows():
            with suppress(InputError, IndexError):
                if (number := spellings.as_number(spellings.tidy(cells[self._time_column]))) is not None:
                    yield float(number)

    def _as_row(self, line: int, cells: list[str]) -> Row:
        return columns_of(("start",), ()).row(line, ["".join(cells[self._time_column :][:1])])


def _cells(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    return []


def _time_rank(heading: str) -> int:
    """Zero for a signal. A time is better than the number of a frame, since cameras differ in their rates."""
    name = _UNIT.sub("", as_name(heading))
    return 2 if _TIME.fullmatch(name) else 1 if _FRAME.fullmatch(name) else 0


def _field(heading: str) -> Field:
    given = _UNIT_IN_HEADING.search(heading := heading.translate(_PLAIN_BRACKETS))
    name = as_name(heading[: given.start()] if given and given.start() else heading)
    quantity, unit = guessed(name)
    return Field(name, quantity, unit) if not given or given[1] == unit else Field(name, unit=given[1])


def _value(cell: str, delimiter: str) -> Value | None:
    if (word := cell.lower()) in _NOTHING or _FORMULA_ERROR.fullmatch(cell) or len(cell) > MOST_CHARACTERS:
        return None
    text = cell.lstrip("'").replace("\N{MINUS SIGN}", "-")
    # A lone point is a decimal one. So is a lone comma, unless commas also part the cells.
    if (grouped := _GROUPED.fullmatch(text)) and (grouped[2] or text.count(grouped[1]) > 1 or grouped[1] not in ".,"):
        text = text.replace(grouped[1], "")
    elif grouped and grouped[1] == delimiter:
        text = text.replace(delimiter, "")
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return _FLAGS.get(word, cell)
    return number if math.isfinite(number) else None
