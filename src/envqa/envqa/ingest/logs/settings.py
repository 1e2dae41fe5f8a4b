"""What a log may leave open, and the user can say."""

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


class AmbiguityError(InputError):
    """A value has several readings. That is no fault of its row, so it stops the file."""
