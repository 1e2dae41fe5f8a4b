"""What a log may leave open, and the user can say."""

import io
from dataclasses import dataclass
from datetime import tzinfo

from envqa.records import InputError

DATE_ORDERS = ("dmy", "mdy", "ymd")
TIME_UNITS = ("s", "ms", "us", "ns", "excel")
REPEATED_HOURS = ("first", "second")
DURATION_COLUMNS = {"duration": 1, "duration_ms": 1e-3, "duration_min": 60}  # with their units, in seconds
OUTCOME_COLUMNS = ("outcome", "success", "failed", "error", "event")
COLUMNS = (
    *("start", "end", "date", *DURATION_COLUMNS, "action", "args", "object", "target", "x", "y", "robot"),
    *(*OUTCOME_COLUMNS, "reason", "id", "episode", "task", "ignore"),
)

ColumnMap = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class LogSettings:
    """None leaves a matter to the file."""

    timezone: tzinfo | None = None  # of times that name none; None is the local zone
    date_order: str | None = None
    time_unit: str | None = None
    repeated_hour: str | None = None
    encoding: str | None = None
    columns: ColumnMap = ()  # a name of COLUMNS and the file's heading for it, or "" if the file has none

    def __post_init__(self) -> None:
        choices = {"date_order": DATE_ORDERS, "time_unit": TIME_UNITS, "repeated_hour": REPEATED_HOURS}
        for name, allowed in choices.items():
            if (value := getattr(self, name)) not in (None, *allowed):
                raise InputError(f"{name} is {value!r:.60}, not one of {', '.join(allowed)}")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"{self.encoding!r} is not a text encoding such as cp1251 or shift_jis") from None
        self._check_columns()

    def _check_columns(self) -> None:
        headings: dict[str, str] = {}
        for name, heading in self.columns:
            if name not in COLUMNS:
                raise InputError(f"in --column NAME=HEADING, {name!r:.60} is not one of {', '.join(COLUMNS)}")
            if not isinstance(heading, str) or (name in ("action", "ignore") and not heading.strip()):
                raise InputError(f"--column {name}= needs a heading, and has {heading!r:.60}")
            field = "duration" if name in DURATION_COLUMNS else name
            if name != "ignore" and headings.setdefault(field, heading) != heading:
                raise InputError(f"--column names two headings for {field}: {headings[field]!r} and {heading!r}")


class AmbiguityError(InputError):
    """A value has several readings. That is no fault of its row, so it stops the file."""
