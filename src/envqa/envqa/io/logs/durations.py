"""How long a row says that its step took."""

import re

from envqa.io.logs.columns import Row
from envqa.records import stamps

_AMOUNT = r"\d{1,18}(?:[.,]\d+)?"
_CLOCK = re.compile(r"(?:(\d{1,4}) days?,? )?(\d{1,4}):([0-5]\d):([0-5]\d(?:[.,]\d+)?)")
_WITH_UNITS = re.compile(
    rf"(?:pt)?(?:({_AMOUNT}) ?h(?:ours?|rs?)? ?)?(?:({_AMOUNT}) ?m(?:in(?:ute)?s?)? ?)?"
    rf"(?:({_AMOUNT}) ?s(?:ec(?:ond)?s?)?)?(?:({_AMOUNT}) ?ms)?"
)
_LONGEST = 366 * 86400


def duration_of(row: Row) -> int | None:
    """In nanoseconds. None unless it can be read in one way only, as `5:30` cannot."""
    value, unit = row.fields.get("duration"), row.columns.duration_unit
    if isinstance(value, dict):  # a ROS duration
        value = f"{value.get('sec', value.get('secs'))}.{value.get('nanosec', value.get('nsecs', '0'))!s:0>9}s"
    if not isinstance(value, str):
        return None
    if re.match(r"[1-9]\d{0,2},\d{3}(?!\d)", value):
        return None  # a decimal comma, or thousands
    if re.fullmatch(_AMOUNT, value):
        if unit is None and re.fullmatch(r"\d{12,}", str(row.fields.get("start"))):
            return None  # a log that counts its times in milliseconds may count this in them too
        seconds = _sum((value,), (unit or 1,))
    elif match := _CLOCK.fullmatch(value):
        seconds = _sum(match.groups(), (86400, 3600, 60, 1))
    elif (match := _WITH_UNITS.fullmatch(value.lower())) and any(match.groups()):
        seconds = _sum(match.groups(), (3600, 60, 1, 1e-3))
    else:
        return None
    return round(seconds * 1e6) * (stamps.SECOND // 10**6) if seconds <= _LONGEST else None


def _sum(amounts: tuple[str | None, ...], units: tuple[float, ...]) -> float:
    return sum(float(amount.replace(",", ".")) * unit for amount, unit in zip(amounts, units, strict=True) if amount)
