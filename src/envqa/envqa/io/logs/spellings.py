"""One time, however it is spelled. What the value alone cannot tell is left to `times`."""

import re
import unicodedata
import warnings
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from envqa.io.logs.settings import DATE_ORDERS
from envqa.io.logs.text import quoted
from envqa.records import InputError
from envqa.records.stamps import iso_datetime

_MAX_CHARACTERS = 100
_COMPACT_DATE = re.compile(r"(20\d\d[01]\d[0-3]\d)(?:[_-]?(\d{4}|\d{6}))?")
_NUMBER = re.compile(r"\d+(?:[.,]\d*)?(?:E[+-]?\d\d?)?")
_GROUPED_NUMBER = re.compile(r"\d{1,3}([,. '])\d{3}(?:\1\d{3}){2,}(?:[.,]\d+)?")
_NUMERIC_DATE = re.compile(
    r"(?:[A-Z]+\.?,? |(?P<time>\d\d?:[\d:.]+(?: ?[AP]M)?),? )?"  # a weekday or the time may come first
    r"(?P<a>\d\d?)(?P<mark>[/.-]) ?(?P<b>\d\d?)(?P=mark) ?(?P<c>\d{4}|\d\d)(?![\d:])"
)
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[AP]\.?M\.?)?(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?")
_ROUNDS_UP = re.compile(r"[.,]\d{6}[5-9]")
_REWRITES = (
    (re.compile(r"\([^()]*\)$|\[[\w/+-]*\]$"), ""),  # the zone's long name, after its offset
    (re.compile(r"(?:UTC|GMT) ?(?=[+-]\d)"), " "),  # dateutil would turn the sign round, as POSIX does
    (re.compile(r"^(\d{4})[/.](\d\d?)[/.](\d\d?)"), r"\1-\2-\3"),
    (re.compile(r"(?<=\d)[ T_](\d\d?)[.-](\d\d)[.-](\d\d)(?![\d:])"), r" \1:\2:\3"),
    (re.compile(r"(?<=\d)[ T](\d\d?)\.(\d\d)$"), r" \1:\2"),
    (re.compile(r"([AP])\. ?M\.?"), r"\1M"),
    (re.compile(r"(:\d\d),(?=\d)"), r"\1."),
)


class WallTime(NamedTuple):
    moment: datetime  # naive, unless the text gave an offset
    zone_name: str = ""  # an abbreviation that came without an offset


def tidy(value: object) -> str:
    """A cell or a JSON value as text to read a time from."""
    if isinstance(value, dict):  # a ROS time
        seconds, nanoseconds = value.get("sec", value.get("secs")), value.get("nanosec", value.get("nsecs", "0"))
        value = f"{seconds}.{nanoseconds!s:0>9}" if seconds is not None else value
    if not isinstance(value, str) or len(value) > _MAX_CHARACTERS:
        raise not_a_time(value)
    text = " ".join(unicodedata.normalize("NFKC", value).upper().split())
    return text.lstrip("'=").strip('"')  # how spreadsheets are told to keep text


def as_number(text: str) -> Decimal | None:
    if grouped := _GROUPED_NUMBER.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not _NUMBER.fullmatch(text) or _COMPACT_DATE.fullmatch(text):
        return None
    if re.fullmatch(r"\d[.,]\d{1,5}E\+(?:09|1\d)", text):
        raise InputError(f"a spreadsheet has rounded the time to {quoted(text)}; format the column as a number")
    return Decimal(text.replace(",", "."))


def is_time_of_day(text: str) -> bool:
    return bool(_TIME_OF_DAY.fullmatch(text))


def date_readings(text: str) -> dict[str, date] | None:
    """The day in each order that gives one. None unless the date is all digits, without a full year first."""
    match = _NUMERIC_DATE.match(text)
    return _readings(*match.group("a", "b", "c")) if match else None


def has_dotted_date(text: str) -> bool:
    return (match := _NUMERIC_DATE.match(text)) is not None and match["mark"] == "."


@lru_cache(maxsize=1024)
def _readings(*parts: str) -> dict[str, date]:
    readings = {}
    for order in DATE_ORDERS:
        year, month, day = (parts[order.index(letter)] for letter in "ymd")
        if len(year) > 1 and len(day) <= 2:
            try:
                readings[order] = date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))
            except ValueError:
                continue
    return readings


def with_date(text: str, day: date) -> str:
    """The text with its all-digit date replaced."""
    rest = _NUMERIC_DATE.sub(r"\g<time>", text, count=1).lstrip(" ,T_")
    return f"{day.isoformat()} {rest}".strip()


def wall_time(text: str) -> WallTime:
    """Reads any spelling whose order of day and month is plain. Rounds to microseconds."""
    if compact := _COMPACT_DATE.fullmatch(text):
        text = f"{compact[1]}T{compact[2] or '00'}"
    try:
        found = _iso(text) or _rewritten(text)
        if _ROUNDS_UP.search(text):
            return found._replace(moment=found.moment + timedelta(microseconds=1))
    except (ValueError, ArithmeticError, TypeError, IndexError):
        raise not_a_time(text) from None
    return found


def _iso(text: str) -> WallTime | None:
    if text[13:14] in (".", "-") and text[10:11] in "T _" and text[4:5] == "-":
        return None  # 14.02.11 and 14-02-11, which ISO 8601 reads as a fraction and as an offset
    try:
        return WallTime(iso_datetime(text))
    except ValueError:
        return None


def _rewritten(text: str) -> WallTime:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text).strip()
    return _iso(text) or _free_form(text)


def _free_form(text: str) -> WallTime:
    from dateutil import parser

    if not re.match(r"\d{4}-(?:0?\d|1[0-2])-|.*(?:JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)", text):
        raise ValueError(text)  # dateutil would make a date of almost any digits
    names = []

    def zone(name: str | None, offset: int | None) -> timezone | None:
        names.append(name if offset is None else None)
        return None if offset is None else timezone(timedelta(seconds=offset))

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # dateutil fills in what is missing, which two different defaults bring to light.
        one, other = (parser.parse(text, default=datetime(2000 + 4 * n, n, n), tzinfos=zone) for n in (1, 3))
    if one != other:
        raise ValueError(text)
    return WallTime(one, names[0] or "" if names else "")


def not_a_time(value: object) -> InputError:
    return InputError(f"{quoted(value)} is not a date and time such as 2026-03-02T14:02:11, or Unix seconds")
