"""What a log may leave open, and the user can say."""

import io
from dataclasses import dataclass
from datetime import tzinfo

from envqa.records import InputError

DATE_ORDERS = ("dmy", "mdy", "ymd")
TIME_UNITS = ("s", "ms", "us", "ns", "excel")
REPEATED_HOURS = ("first", "second")


@dataclass(frozen=True, slots=True, kw_only=True)
class LogSettings:
    """None leaves a matter to the file."""

    timezone: tzinfo | None = None  # of times that name none; None is the local zone
    date_order: str | None = None
    time_unit: str | None = None
    repeated_hour: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        choices = {"date_order": DATE_ORDERS, "time_unit": TIME_UNITS, "repeated_hour": REPEATED_HOURS}
        for name, allowed in choices.items():
            if (value := getattr(self, name)) not in (None, *allowed):
                raise InputError(f"{name} is {value!r:.60}, not one of {', '.join(allowed)}")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"{self.encoding!r} is not a text encoding such as cp1251 or shift_jis") from None


class AmbiguityError(InputError):
    """A value has several readings. That is no fault of its row, so it stops the file."""
