"""Which of a file's columns, or of an object's keys, is which field of a step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from envqa.io.logs.headings import TIME_OR_FLAG, read_heading, same_heading
from envqa.io.logs.settings import DURATION_COLUMNS, OUTCOME_COLUMNS, ColumnMap
from envqa.io.logs.text import quoted
from envqa.records import InputError

_NOTHING = {"", "-", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n"}
_LONGEST_NOTHING = max(map(len, _NOTHING))
_NEVER_TWICE = ("outcome", "result", "status", "success", "error")


class Row:
    """Its cells are picked when they are asked for, since a first look through a file needs only a few."""

    __slots__ = ("_fields", "_values", "columns", "line")

    def __init__(self, line: int, values: Sequence[Any], columns: "Columns") -> None:
        self.line, self._values, self.columns = line, values, columns
        self._fields: dict[str, Any] | None = None

    @property
    def fields(self) -> dict[str, Any]:
        """Without the empty ones."""
        if self._fields is None:
            self._fields = _filled(self.columns.positions, self._values)
        return self._fields

    @property
    def others(self) -> dict[str, Any]:
        """By heading: the cells that may tell the outcome, without the empty ones."""
        return _filled(self.columns.others, self._values)


class BadRow(NamedTuple):
    line: int
    cause: str


@dataclass(frozen=True, slots=True)
class Columns:
    headings: tuple[str, ...]  # no two alike, and none empty
    positions: dict[str, int]  # by field
    others: dict[str, int]  # by heading
    zone: str  # from a heading such as "Start (UTC)"
    duration_unit: float | None  # in seconds
    doubled: str  # a heading that is there twice

    @property
    def suffice(self) -> bool:
        return "action" in self.positions and not self.positions.keys().isdisjoint(("start", "date"))

    def row(self, line: int, values: Sequence[Any]) -> Row:
        if self.doubled:
            raise InputError(f"line {line}: two columns are called {quoted(self.doubled)}; rename one")
        return Row(line, values, self)


def _filled(positions: dict[str, int], values: Sequence[Any]) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    count = len(values)
    for name, position in positions.items():
        value = values[position] if position < count else None
        if isinstance(value, str):
            if len(value := value.strip()) > _LONGEST_NOTHING or value.lower() not in _NOTHING:
                cells[name] = value
        elif value or value is False:
            cells[name] = value
    return cells


@lru_cache(maxsize=128)
def columns_of(written: tuple[str, ...], mapped: ColumnMap) -> Columns:
    headings = tuple(_told_apart(written))
    named = [(name, at) for name, wanted in mapped for at, own in enumerate(headings) if same_heading(own, wanted)]
    positions = _usual_positions(written, {at for _, at in named}, {name for name, wanted in mapped if not wanted})
    unit = read_heading(written[positions["duration"]]).seconds if "duration" in positions else None
    for name, at in named:
        if name in DURATION_COLUMNS:
            positions["duration"] = at
            unit = (read_heading(written[at]).seconds or 1) if name == "duration" else DURATION_COLUMNS[name]
        elif name not in (*OUTCOME_COLUMNS, "ignore"):
            positions[name] = at
    taken = {at for at in positions.values() if read_heading(written[at]).name not in TIME_OR_FLAG}
    taken -= {at for name, at in named if name in OUTCOME_COLUMNS}
    others = {heading: at for at, heading in enumerate(headings) if at not in taken}
    zone = read_heading(written[positions["start"]]).zone if "start" in positions else ""
    return Columns(headings, positions, others, zone, unit, _doubled(written, headings, mapped))


def _told_apart(written: tuple[str, ...]) -> Iterator[str]:
    seen = set()
    for number, heading in enumerate(map(str.strip, written), 1):
        is_plain = heading and heading.casefold() not in seen
        yield heading if is_plain else f"{heading} column {number}".strip()
        seen.add(heading.casefold())


def _usual_positions(written: tuple[str, ...], named: set[int], absent: set[str]) -> dict[str, int]:
    positions: dict[str, int] = {}
    for at, heading in sorted(enumerate(map(read_heading, written)), key=lambda pair: pair[1].rank):
        if heading.field and at not in named and heading.field.removeprefix("pose_") not in absent:
            positions.setdefault(heading.field, at)
    return positions


def _doubled(written: tuple[str, ...], headings: tuple[str, ...], mapped: ColumnMap) -> str:
    for own, heading in zip(written, headings, strict=True):
        if own.strip() and own.strip() != heading:
            known = read_heading(own)
            if known.field or known.name in _NEVER_TWICE or any(same_heading(own, wanted) for _, wanted in mapped):
                return own
    return ""
