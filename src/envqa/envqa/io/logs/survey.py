"""A first look through a log: a heading such as `state` or `finished` means what the column's values show."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from envqa.io.logs.columns import Columns, Row
from envqa.records import InputError

_MAX_VALUES = 100
_MAX_HEADINGS = 10_000
_MAX_CHARACTERS = 80
_A_WORD = re.compile("[A-Za-z]{3}")  # which is found much sooner, and which times and numbers lack
_ALARM = re.compile(
    r"(?<!no )(?<![a-z])(?:fail(?:ed|ure)?|abort(?:ed)?|error|timed?[ _]?out|cancell?ed|unsuccessful|stuck|fault"
    r"|could ?n[o']t|unable to)(?![a-z])"
)


@dataclass(slots=True)
class Values:
    """A sample of one column."""

    counts: Counter[str] = field(default_factory=Counter)  # of the first different values
    filled: int = 0
    alarm: str = ""  # the first value that speaks of a failure, sampled or not

    def add(self, value: object) -> None:
        text = value if isinstance(value, str) else str(value)
        short = text[:_MAX_CHARACTERS]
        self.filled += 1
        if short in self.counts:
            self.counts[short] += 1
            return
        if not self.alarm and _A_WORD.search(text) and _ALARM.search(text.lower()):
            self.alarm = short
        if len(self.counts) < _MAX_VALUES:
            self.counts[short] = 1


class Survey:
    def __init__(self, rows: Iterable[Row]) -> None:
        self.rows = 0
        self.headings: dict[str, set[str]] = {}  # in the file's order, each with the fields that it gives
        self.values: dict[str, Values] = {}  # of the columns that may tell the outcome
        self.first: Columns | None = None
        self.first_line = 0
        self.suffices = False
        last = None
        for row in rows:
            self.rows += 1
            self.first_line = self.first_line or row.line
            if row.columns is not last:
                self._add_columns(last := row.columns)
            for heading, value in row.others.items():
                self.values[heading].add(value)

    def _add_columns(self, columns: Columns) -> None:
        self.first = self.first or columns
        self.suffices |= columns.suffice
        for heading in columns.headings:
            self.headings.setdefault(heading, set())
        for name, position in columns.positions.items():
            self.headings[columns.headings[position]].add(name)
        for heading in columns.others.keys() - self.values.keys():
            self.values[heading] = Values()
        if len(self.headings) > _MAX_HEADINGS:
            raise InputError(f"over {_MAX_HEADINGS:,} different columns; leave out their parent with --column ignore=")
