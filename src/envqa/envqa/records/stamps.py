"""Stamps: whole nanoseconds since the Unix epoch.

Records that have an order but no clock, such as ALFRED's, carry negative stamps. They sort like any others, and no
period of real time contains them.
"""

import sys
from collections.abc import Callable
from datetime import datetime, timezone

from envqa.records.errors import InputError

if sys.version_info >= (3, 11):
    iso_datetime = datetime.fromisoformat
else:  # where it reads only what `isoformat` writes, and so neither a Z nor nanoseconds
    from backports.datetime_fromisoformat import datetime_fromisoformat

    iso_datetime: Callable[[str], datetime] = datetime_fromisoformat

SECOND = 1_000_000_000
MICROSECOND = 1000  # the finest time that a query has
FIRST_DATE = 365 * 86400 * SECOND
END_OF_TIME = 2**63 - 1


def has_clock(stamp: int) -> bool:
    return stamp >= 0


def has_date(stamp: int) -> bool:
    """A simulation's clock, or one that counts from power-on, starts at zero. That does not make it 1970."""
    return stamp >= FIRST_DATE


def from_seconds(seconds: float) -> int:
    return round(seconds * SECOND)


def from_datetime(moment: datetime) -> int:
    """A moment without a zone is local."""
    return int(moment.replace(microsecond=0).timestamp()) * SECOND + moment.microsecond * 1000


def to_datetime(stamp: int) -> datetime:
    """The moment in the local zone."""
    seconds, nanoseconds = divmod(stamp, SECOND)
    return datetime.fromtimestamp(seconds, timezone.utc).replace(microsecond=nanoseconds // 1000).astimezone()


def to_iso(stamp: int | None, timespec: str = "auto") -> str:
    """ISO 8601 in the local zone; empty where there is no clock."""
    return to_datetime(stamp).isoformat(timespec=timespec) if stamp is not None and has_clock(stamp) else ""


def to_shown(stamp: int | None, timespec: str = "auto") -> str:
    """As `to_iso`, but a time without a date is ISO 8601's length of time since its clock began: `PT462.3S`."""
    if stamp is None or has_date(stamp) or not has_clock(stamp):
        return to_iso(stamp, timespec)
    return f"PT{stamp / SECOND:.3f}".rstrip("0").rstrip(".") + "S"


def from_iso(text: str) -> int:
    try:
        stamp = from_datetime(iso_datetime(text.strip().upper()))
    except (ValueError, OverflowError):
        raise InputError(f"{text!r} is not an ISO 8601 time such as 2026-03-02T14:02:11") from None
    if not 0 <= stamp < 2**63:
        raise InputError(f"{text!r} is outside the years 1970 to 2261")
    return stamp
