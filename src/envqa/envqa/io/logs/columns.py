"""Which of a file's columns, or of an object's keys, is which field of a step."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from envqa.io.logs.text import quoted
from envqa.io.logs.zones import OFFSET_HOURS
from envqa.records import InputError

# Best first: beside `outcome`, a `status` is just another column.
_NAMES = {
    "start": "start starttime startedat started starttimestamp begin timestamp datetime stamp time",
    "end": "end endtime endedat ended endtimestamp finish finishtime finishedat finished",
    "date": "date startdate",
    "action": "action actionname skill",
    "args": "args arguments parameters params",
    "outcome": "outcome result status",
    "success": "success succeeded",
    "reason": "reason failurereason error errormessage",
    "episode": "episode episodeid",
    "task": "task taskname",
}
_FIELDS = {name: (field, rank) for field, names in _NAMES.items() for rank, name in enumerate(names.split())}
_UNITS = {"s", "sec", "seconds", "ms", "us", "ns", "unix", "epoch", "iso", "8601", "local"}
_NOTHING = {"", "-", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n"}


class Row(NamedTuple):
    line: int
    fields: dict[str, Any]  # without the empty ones
    zone: str = ""  # from a heading such as "Start (UTC)"


class BadRow(NamedTuple):
    line: int
    cause: str


class Columns(NamedTuple):
    positions: dict[str, int]
    zone: str
    doubled: str  # a heading that is there twice

    @property
    def suffice(self) -> bool:
        return "action" in self.positions and not self.positions.keys().isdisjoint(("start", "date"))

    def row(self, line: int, values: Sequence[Any]) -> Row:
        if self.doubled:
            raise InputError(f"line {line}: two columns are called {quoted(self.doubled)}; rename one")
        fields = {}
        for field, position in self.positions.items():
            value = values[position] if position < len(values) else None
            if isinstance(value, str):
                value = None if (value := value.strip()).lower() in _NOTHING else value
            if value is not None:
                fields[field] = value
        return Row(line, fields, self.zone)


@lru_cache(maxsize=16)
def columns_of(headings: tuple[str, ...]) -> Columns:
    candidates = []
    for position, heading in enumerate(headings):
        words = re.findall(r"[^\W_]+", heading.lower())
        zone = ""
        while len(words) > 1 and (words[-1] in _UNITS or words[-1].upper() in OFFSET_HOURS):
            last = words.pop()
            zone = zone if last in _UNITS else last.upper()
        if known := _FIELDS.get("".join(words)):
            candidates.append((*known, position, zone))
    best: dict[str, tuple[int, int, str]] = {}
    doubled = ""
    for field, rank, position, zone in sorted(candidates):
        _, first, _ = best.setdefault(field, (rank, position, zone))
        if first != position and headings[first].strip().lower() == headings[position].strip().lower():
            doubled = headings[position]
    zone = best["start"][2] if "start" in best else ""
    return Columns({field: position for field, (_, position, _) in best.items()}, zone, doubled)
