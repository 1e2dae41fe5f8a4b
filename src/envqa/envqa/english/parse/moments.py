"""One moment or stretch of the calendar, such as "on June 26 around 8 pm". Days are calendar days in the local zone."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from datetime import date, datetime, time, timedelta
from typing import Any

from dateutil.parser import parse, parserinfo
from dateutil.relativedelta import relativedelta

from envqa.english.parse.tree import NotUnderstoodError
from envqa.records.stamps import SECOND, from_datetime, to_datetime

MINUTE = 60 * SECOND
_SECONDS = {"second": 1, "sec": 1, "minute": 60, "min": 60, "hour": 3600, "hr": 3600, "h": 3600}
_HOURS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (18, 24), "night": (18, 30), "lunchtime": (11, 14)}
_PART = "|".join(_HOURS)
_NAMES = parserinfo()
_MONTH = "|".join(name.lower() for names in _NAMES.MONTHS for name in reversed(names))
_WEEKDAY = "|".join(name.lower() for names in _NAMES.WEEKDAYS for name in reversed(names))
_DAY = r"\d\d?(?:st|nd|rd|th)?|first|second|third"
_AMOUNT = r"(?P<n>\d{1,5}(?:\.\d+)?|half an?|an?|(?:a )?couple(?: of)?)"
_UNIT = r"(?P<unit>second|sec|minute|min|hour|hr|h|day|week|fortnight|month|year)s?"
_ENDS_A_TIME = (
    r"(?=$|(?:,|and|to|until|on|in|this|last|today|yesterday|tonight|what|where|which|how|did|was|were|when) )"
)


@dataclass(frozen=True, slots=True)
class Clock:
    hour: int
    minute: int | None
    second: int | None = None
    half: str = ""  # "am" or "pm"; empty if it was not said


@dataclass(frozen=True, slots=True)
class Moment:
    """The parts that were said. Each piece of a phrase gives some of them."""

    days: tuple[date, date] | None = None  # the second is excluded
    hours: tuple[int, int] | None = None
    clock: Clock | None = None
    roughly: bool | None = None
    stamps: tuple[int, int, int | None] | None = None  # since, until and point, where no calendar is involved

    def joined(self, other: "Moment") -> "Moment":
        parts = {f.name: getattr(other, f.name) for f in fields(other) if getattr(other, f.name) is not None}
        if self.days and other.days:
            parts["days"] = _common_days(self.days, other.days)
        elif any(getattr(self, name) not in (None, value) for name, value in parts.items()):
            raise NotUnderstoodError("it names two times that do not go together")
        return replace(self, **parts)

    def bounds(self, now: int) -> tuple[int, int, int | None]:
        """Since, until and point. Without a day, it is the latest such time that has begun."""
        if self.stamps and not (self.days or self.hours or self.clock):
            return self.stamps
        if self.stamps or (self.days and (self.hours or self.clock) and (self.days[1] - self.days[0]).days > 1):
            raise NotUnderstoodError("a time of day needs one particular day")
        if self.days and not (self.hours or self.clock):
            return _stamp(self.days[0]), _stamp(self.days[1]), None
        if self.days:
            return self._on(self.days[0])
        today = to_datetime(now).date()
        bounds = self._on(today)
        return bounds if bounds[0] <= now else self._on(today - timedelta(1))

    def _on(self, day: date) -> tuple[int, int, int | None]:
        if not self.clock:
            first, last = self.hours or (0, 24)
            return _stamp(day, hours=first), _stamp(day, hours=last), None
        clock = self.clock
        point = _stamp(day, hours=self._hour(clock), minutes=clock.minute or 0, seconds=clock.second or 0)
        if self.roughly or clock.minute is None:
            margin = (30 if self.roughly else 15) * MINUTE
            return point - margin, point + margin, point
        return point, point + (MINUTE if clock.second is None else SECOND), point

    def _hour(self, clock: Clock) -> int:
        if clock.hour > 12:
            return clock.hour
        night = self.hours == _HOURS["night"]
        if clock.half == "am" or (night and not clock.half and clock.hour % 12 < 6):
            return clock.hour % 12 + 24 * night
        if clock.half or (self.hours[0] >= 12 if self.hours else 0 < clock.hour < 7):
            return clock.hour % 12 + 12
        return clock.hour


def _common_days(one: tuple[date, date], other: tuple[date, date]) -> tuple[date, date]:
    first, last = max(one[0], other[0]), min(one[1], other[1])
    if first >= last:
        raise NotUnderstoodError("it names two days that do not go together")
    return first, last


def _stamp(day: date, **since_midnight: int) -> int:
    """The sum is in wall-clock time, so that a day on which the clocks change has 23 or 25 hours."""
    return from_datetime(datetime.combine(day, time()) + timedelta(**since_midnight))


def _day(day: date) -> Moment:
    return Moment(days=(day, day + timedelta(1)))


def _today(now: int) -> date:
    return to_datetime(now).date()


def _calendar(unit: str, back: int, now: int) -> Moment:
    today = _today(now)
    if unit == "fortnight":
        unit, back = "day", back * 14
    monday = today - timedelta(today.weekday())
    if unit == "weekend":
        saturday = monday + timedelta(5 - 7 * max(back, today.weekday() < 5))
        return Moment(days=(saturday, saturday + timedelta(2)))
    start = {"day": today, "week": monday, "month": today.replace(day=1), "year": date(today.year, 1, 1)}[unit]
    return Moment(days=(start - _calendar_time(unit, back), start - _calendar_time(unit, back - 1)))


def _calendar_time(unit: str, amount: int) -> relativedelta:
    length: dict[str, Any] = {"weeks": 2 * amount} if unit == "fortnight" else {unit + "s": amount}
    return relativedelta(**length)


def _amount(text: str | None) -> float:
    if not text or text in ("a", "an"):
        return 1
    return 0.5 if text.startswith("half") else 2 if "couple" in text else float(text)


def _rolling(match: re.Match[str], now: int) -> Moment:
    amount, unit = _amount(match["n"]), match["unit"]
    if unit in _SECONDS:
        return Moment(stamps=(now - round(amount * _SECONDS[unit] * SECOND), now + 1, None))
    since = to_datetime(now).replace(tzinfo=None) - _calendar_time(unit, _whole(amount))
    return Moment(stamps=(from_datetime(since), now + 1, None))


def _ago(match: re.Match[str], now: int) -> Moment:
    amount, unit = _amount(match["n"]), match["unit"]
    if unit not in _SECONDS:
        return _calendar(unit, _whole(amount), now)
    length = round(amount * _SECONDS[unit] * SECOND)
    margin = min(_SECONDS[unit] * SECOND, length) // 2
    return Moment(stamps=(now - length - margin, now - length + margin, now - length))


def _whole(amount: float) -> int:
    if amount != int(amount):
        raise NotUnderstoodError("days, weeks and months should be whole numbers")
    return int(amount)


def _weekday(match: re.Match[str], now: int) -> Moment:
    today, weekday = _today(now), _NAMES.weekday(match["day"]) or 0
    if match["week"]:
        return _day(today + timedelta(weekday - today.weekday() - 7 * (match["week"] == "last")))
    return _day(today - timedelta((today.weekday() - weekday) % 7 or 7 * (match["which"] == "last")))


def _date(match: re.Match[str], now: int) -> Moment:
    """Without a year or a month, the latest such date that has come."""
    said, today = match.groupdict(), _today(now)
    day = {"first": "1", "second": "2", "third": "3"}.get(said["day"]) or said["day"].rstrip("stndrh")
    month = said.get("month") and _NAMES.month(said["month"])
    if said.get("year"):
        return _day(date(int(said["year"]), month or 1, int(day)))
    for back in range(9):  # far enough for a 29th of February
        earlier = today - (relativedelta(years=back, month=month) if month else relativedelta(months=back))
        candidate = earlier + relativedelta(day=int(day))
        if candidate.day == int(day) and candidate <= today:
            return _day(candidate)
    raise ValueError(match[0])


def _numeric_date(match: re.Match[str], now: int) -> Moment:
    default = datetime.combine(_today(now), time())
    text = match["date"]
    readings = {parse(text, default=default, dayfirst=first and "/" in text).date() for first in (False, True)}
    if len(readings) > 1:
        raise NotUnderstoodError(f"{text} could be two different days; name the month")
    day = readings.pop()
    return _day(day - relativedelta(years=day > default.date() and text.count("/") == 1))


def _month(match: re.Match[str], now: int) -> Moment:
    today, month = _today(now), _NAMES.month(match["month"]) or 1
    start = date(int(match["year"] or today.year - (month > today.month)), month, 1)
    return Moment(days=(start, start + relativedelta(months=1)))


def _clock(match: re.Match[str], _: int) -> Moment:
    hour, minute, second = (*map(int, match["time"].split(":")), None, None)[:3]
    time(hour or 0, minute or 0, second or 0)  # raises ValueError for 25:70
    half = match.groupdict().get("half") or ("am" if match["time"].startswith("0") else "")
    return Moment(clock=Clock(hour or 0, minute, second, half), roughly=_roughly(match))


def _roughly(match: re.Match[str]) -> bool | None:
    return bool(match.groupdict().get("roughly")) or None


def _part_of_day(match: re.Match[str], now: int) -> Moment:
    day = {"this": _calendar("day", 0, now), "last": _calendar("day", 1, now)}.get(match["which"], Moment())
    return replace(day, hours=_HOURS[match["part"]])


_AT = r"(?:at )?(?P<roughly>around |about |roughly |approximately )?"
_ON = r"(?:on |for |of |from )?"
_IN = r"(?:in |during |over |within |for |of |from |at )?"
_YEAR = r"(?: (?:, )?(?P<year>\d{4}))?"
_Reader = Callable[[re.Match[str], int], Moment]
_PIECES: tuple[tuple[str, _Reader], ...] = (
    (rf"{_ON}(?:the )?day before yesterday", lambda _, now: _calendar("day", 2, now)),
    (rf"{_ON}yesterday", lambda _, now: _calendar("day", 1, now)),
    (rf"(?:earlier |so far )?{_ON}today|(?:of )?your day", lambda _, now: _calendar("day", 0, now)),
    (r"(?:of )?(?:your|the) (?P<unit>day|week|month)(?= $)", lambda match, now: _calendar(match["unit"], 0, now)),
    (rf"(?:of )?your (?P<which>)(?P<part>{_PART})", _part_of_day),
    (r"tonight", lambda _, now: replace(_calendar("day", 0, now), hours=_HOURS["night"])),
    (r"overnight", lambda _, now: replace(_calendar("day", 1, now), hours=_HOURS["night"])),
    (rf"(?:earlier )?{_IN}(?P<which>this|last) (?P<part>{_PART})", _part_of_day),
    (rf"(?P<which>in the|during the|at) (?P<part>{_PART})", _part_of_day),
    (rf"{_IN}(?:the last|(?:the |this )?past) (?:{_AMOUNT} )?{_UNIT}", _rolling),
    (rf"{_IN}the (?:last|past) (?P<n>half) (?P<unit>hour)", _rolling),
    (rf"{_IN}last {_AMOUNT} {_UNIT}", _rolling),
    (rf"{_IN}last (?P<n>)(?P<unit>hour|minute)", _rolling),
    (
        rf"(?:earlier |so far )?{_IN}(?P<which>this|last|the(?= weekend)) (?P<unit>weekend|week|month|year)",
        lambda match, now: _calendar(match["unit"], match["which"] == "last", now),
    ),
    (rf"(?:about |around )?{_AMOUNT} {_UNIT} (?:ago|back)", _ago),
    (rf"{_ON}(?:(?:{_WEEKDAY}) (?:, )?)?(?:the )?(?P<day>{_DAY}) (?:of )?(?P<month>{_MONTH}){_YEAR}", _date),
    (rf"{_ON}(?:(?:{_WEEKDAY}) (?:, )?)?(?P<month>{_MONTH}) (?:the )?(?P<day>{_DAY})(?! [ap]m){_YEAR}", _date),
    (rf"(?:on )?the (?P<day>\d\d?(?:st|nd|rd|th))(?= {_ENDS_A_TIME}| at | around )", _date),
    (rf"{_ON}(?P<date>\d{{4}}-\d\d-\d\d|\d+/\d+(?:/\d+)?)", _numeric_date),
    (
        rf"{_ON}(?:(?P<which>last|this)(?: past)? )?(?P<day>{_WEEKDAY})(?: (?:of )?(?P<week>last|this) week)?",
        _weekday,
    ),
    (rf"(?:in |during |for |of )?(?:the month of )?(?P<month>{_MONTH}){_YEAR}", _month),
    (
        r"(?:in|during) (?P<year>(?:19|20)\d\d)",
        lambda m, now: _calendar("year", _today(now).year - int(m["year"]), now),
    ),
    (rf"{_AT}(?P<time>\d\d?(?::\d\d){{0,2}}) (?:(?P<half>am|pm)|oclock)", _clock),
    (rf"{_AT}(?P<time>\d\d?(?::\d\d){{1,2}})", _clock),
    (rf"(?=at |around |about ){_AT}(?P<time>\d\d?)(?= {_ENDS_A_TIME})", _clock),
    (rf"{_AT}(?:noon|midday)", lambda match, _: Moment(clock=Clock(12, None, half="pm"), roughly=_roughly(match))),
    (rf"{_AT}midnight", lambda match, _: Moment(clock=Clock(0, None, half="am"), roughly=_roughly(match))),
)
# These are times only where one is expected: after a day, or after "since" or "between".
_DEPENDENT_PIECES: tuple[tuple[str, _Reader], ...] = (
    (rf"(?P<which>)(?P<part>{_PART})", _part_of_day),
    (rf"(?P<time>\d\d?)(?= {_ENDS_A_TIME})", _clock),
    (r"now", lambda _, now: Moment(stamps=(now, now + 1, now + 1))),
)
_FREE = [(re.compile(f"(?:{pattern}) "), read) for pattern, read in _PIECES]
_ANY_FREE = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", pattern.pattern) for pattern, _ in _FREE))
_ALL = [*_FREE, *((re.compile(f"(?:{pattern}) "), read) for pattern, read in _DEPENDENT_PIECES)]


def read_moment(text: str, start: int, now: int, *, expected: bool = False) -> tuple[Moment, int] | None:
    """The moment at `start` in a text whose every word is followed by a space, and where it ends."""
    if not (expected or _ANY_FREE.match(text, start)):
        return None
    moment, end = Moment(), start
    while found := _piece(text, end, _ALL if expected or end > start else _FREE):
        match, read = found
        try:
            moment = moment.joined(read(match, now))
        except (ValueError, OverflowError):
            raise NotUnderstoodError(f'there is no such time as "{match[0].strip()}"') from None
        end = match.end()
    return (moment, end) if end > start else None


def _piece(text: str, at: int, pieces: list[tuple[re.Pattern[str], _Reader]]) -> tuple[re.Match[str], _Reader] | None:
    for pattern, read in pieces:
        if match := pattern.match(text, at):
            return match, read
    return None
