"""The times of one log as stamps. What a value leaves open is settled by the user, else by the rest of the file."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise

from envqa.io.logs import spellings
from envqa.io.logs.columns import Row
from envqa.io.logs.settings import DATE_ORDERS, REPEATED_HOURS, AmbiguityError, LogSettings
from envqa.io.logs.text import quoted
from envqa.io.logs.zones import OFFSET_HOURS
from envqa.records import InputError, stamps

_MICROSECONDS = {"s": Decimal(10**6), "ms": Decimal(1000), "us": Decimal(1), "ns": Decimal("0.001")}
_EXCEL_EPOCH = datetime(1899, 12, 30)
_EXCEL_DAYS = (36526, 73051)  # the years 2000 to 2099
_USUAL = re.compile(r"(\d{4}-\d\d-\d\d[T ][0-2]\d):([0-5]\d):([0-5]\d)(?:\.(\d{1,6}))?(Z|[+-]\d\d:\d\d|)", re.ASCII)
_DAY = 86400 * stamps.SECOND


class TimeResolver:
    def __init__(self, settings: LogSettings, all_rows: Callable[[], Iterable[Row]]) -> None:
        """`all_rows` reads the file again, which happens only when a value needs it."""
        self._settings = settings
        self._all_rows = all_rows
        self._hour = lru_cache(maxsize=64)(self._start_of_hour)

    def span(self, row: Row) -> tuple[int, int | None]:
        """When the row's step started and ended."""
        fields, zone = row.fields, row.columns.zone
        if "date" not in fields and (first := self._usual(fields.get("start"), zone)):
            if "end" not in fields:
                return first, None
            if (last := self._usual(fields["end"], zone)) >= first:
                return first, last
        text = _start_text(row)
        starts = self._readings(text, row.columns.zone)
        start = starts[0] if len(starts) == 1 else starts[self._pass_through_hour(row.line, text, starts[0])]
        if row.fields.get("end") in (None, "0", "0.0"):  # as in ROS, zero is a time that was never set
            return start, None
        for end in self._ends(spellings.tidy(row.fields["end"]), start, row.columns.zone):
            if end >= start:
                return start, end
        raise InputError(f"the end, {quoted(row.fields['end'])}, is before the start")

    def _usual(self, value: object, zone: str) -> int:
        """Most logs write ISO 8601, whose hour need be read only once. Zero for anything else."""
        if not (isinstance(value, str) and (match := _USUAL.fullmatch(value))):
            return 0
        hour, minute, second, fraction, offset = match.groups()
        start = self._hour(hour, offset, zone)
        rest = (int(minute) * 60 + int(second)) * stamps.SECOND + (int(fraction.ljust(9, "0")) if fraction else 0)
        return start and start + rest

    def _start_of_hour(self, hour: str, offset: str, zone: str) -> int:
        """Zero unless the clocks go through it evenly, and once."""
        with suppress(InputError):
            first, last = (self._readings(f"{hour}:{rest}{offset}", zone) for rest in ("00:00", "59:59.999999"))
            if len(first) == 1 and last == (first[0] + 3600 * stamps.SECOND - stamps.MICROSECOND,):
                return first[0]
        return 0

    def _ends(self, text: str, start: int, zone: str) -> Iterator[int]:
        if not spellings.is_time_of_day(text):
            yield from self._readings(text, zone)
            return
        day = stamps.to_datetime(start).date()
        for offset in (-1, 0, 1, 2):  # the log's zone may be on another day than the local one
            with suppress(InputError):
                ends = self._readings(f"{day + timedelta(offset)} {text}", zone)
                yield from (end for end in ends if end - start < _DAY // 2)

    def _readings(self, text: str, zone: str) -> tuple[int, ...]:
        """One stamp, or two in an hour that the clocks repeat."""
        number = spellings.as_number(text)
        try:
            if number is None:
                wall = spellings.wall_time(self._in_plain_order(text))
                readings = self._locate(wall.moment, wall.zone_name or zone, text)
            elif (unit := self._unit(number, text)) == "excel":
                days = timedelta(milliseconds=round(number * 86_400_000))
                readings = self._locate(_EXCEL_EPOCH + days, zone, text)
            else:
                readings = (int(number * _MICROSECONDS[unit] + Decimal("0.5")) * 1000,)
        except (ValueError, OverflowError):
            readings = (-1,)
        if readings[0] < 0 or readings[-1] >= 2**63:
            raise InputError(f"{quoted(text)} is outside the years 1970 to 2261")
        return readings

    def _locate(self, moment: datetime, zone_name: str, text: str) -> tuple[int, ...]:
        if moment.tzinfo is None and zone_name in OFFSET_HOURS:
            moment = moment.replace(tzinfo=timezone(timedelta(hours=OFFSET_HOURS[zone_name])))
        if moment.tzinfo:
            return (stamps.from_datetime(moment),)
        zone = self._settings.timezone
        folds = [moment.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]
        if zone_name:
            named = [fold for fold in folds if fold.astimezone(zone).tzname() == zone_name]
            if not named:
                raise InputError(f"cannot tell which zone {quoted(text)} is in; give it with --timezone")
            return (stamps.from_datetime(named[0]),)
        first, second = map(stamps.from_datetime, folds)
        if first > second:
            raise InputError(f"the clocks skipped {quoted(text)}; if the log is in another zone, give --timezone")
        return (first,) if first == second else (first, second)

    def _unit(self, number: Decimal, text: str) -> str:
        if self._settings.time_unit:
            return self._settings.time_unit
        if number == 0 and not self._counts_seconds:
            raise InputError("the time is zero, as from a clock that was not set; if it is meant, give --time-unit s")
        if _EXCEL_DAYS[0] <= number < _EXCEL_DAYS[1] and not self._counts_seconds:
            raise AmbiguityError(
                f"{quoted(text)} may be a spreadsheet's days or a count of seconds; give --time-unit excel or s"
            )
        return "s" if number < 10**11 else "ms" if number < 10**14 else "us" if number < 10**17 else "ns"

    @cached_property
    def _counts_seconds(self) -> bool:
        """Whether the numbers run up from below the range of a spreadsheet's dates, as a simulator's clock does."""
        for text in self._all_times():
            with suppress(InputError):
                if 0 < (spellings.as_number(text) or 0) < _EXCEL_DAYS[0]:
                    return True
        return False

    def _in_plain_order(self, text: str) -> str:
        readings = spellings.date_readings(text)
        if readings is None:
            return text
        if order := self._settings.date_order:
            if order not in readings:
                raise InputError(f"{quoted(text)} is not a date in the order {order}")
            return spellings.with_date(text, readings[order])
        if not readings:
            raise spellings.not_a_time(text)
        return spellings.with_date(text, self._only_day(readings, text))

    def _only_day(self, readings: dict[str, date], text: str) -> date:
        days = set(readings.values())
        if len(days) > 1:
            orders = self._possible_orders & readings.keys()
            if "dmy" in orders and spellings.has_dotted_date(text):
                orders = {"dmy"}  # wherever dates have dots, the day comes first
            days = {readings[order] for order in orders}
        if len(days) != 1:
            choices = " or ".join(f"--date-order {order} for {day.day} {day:%B %Y}" for order, day in readings.items())
            why = "nothing in the file settles it" if days else "the file's other dates disagree"
            raise AmbiguityError(f"{quoted(text)} is ambiguous, and {why}; give {choices}")
        return days.pop()

    @cached_property
    def _possible_orders(self) -> set[str]:
        orders = set(DATE_ORDERS)
        for text in self._all_times():
            orders.intersection_update(spellings.date_readings(text) or DATE_ORDERS)
        return orders

    def _all_times(self) -> Iterator[str]:
        for row in self._all_rows():
            for field in ("date", "start", "end"):
                if field in row.fields:
                    with suppress(InputError):
                        yield spellings.tidy(row.fields[field])

    def _pass_through_hour(self, line: int, text: str, first_reading: int) -> int:
        """0 for the first time that the clocks showed this, and 1 for the second."""
        newest_first, jumps = self._jumps
        for stamp, jump_line in jumps:
            if abs(stamp - first_reading) < _DAY:
                return int((line >= jump_line) != newest_first)
        if self._settings.repeated_hour:
            return REPEATED_HOURS.index(self._settings.repeated_hour)
        raise AmbiguityError(
            f"{quoted(text)} came twice, as the clocks went back, and the order of the rows does not tell which is "
            "meant; give --repeated-hour first or second, or --timezone if the log is in another zone"
        )

    @cached_property
    def _jumps(self) -> tuple[bool, list[tuple[int, int]]]:
        """Whether the newest row is first, and the stamp and line at which the file shows the clocks going back.

        It shows that only if it is in order everywhere else, and turns back just once in the repeated hour.
        """
        directions: set[bool] = set()
        turns: dict[tuple[int, bool], list[tuple[int, int]]] = defaultdict(list)
        for (_, before), (line, after) in pairwise(self._all_starts()):
            falls = after[0] < before[0]
            if len(before) == len(after) == 2 and 0 < abs(after[0] - before[0]) < _DAY:
                key = (stamps.to_datetime(after[0]).year, falls)
                turns[key] = [*turns[key][:1], (after[0], line)]
            elif after[0] != before[0]:
                directions.add(falls)
        if len(directions) != 1:
            return False, []
        newest_first = directions.pop()
        return newest_first, [at[0] for (_, falls), at in turns.items() if falls != newest_first and len(at) == 1]

    def _all_starts(self) -> Iterator[tuple[int, tuple[int, ...]]]:
        for row in self._all_rows():
            with suppress(InputError):
                yield row.line, self._readings(_start_text(row), row.columns.zone)


def _start_text(row: Row) -> str:
    day, start = (spellings.tidy(row.fields[field]) if field in row.fields else "" for field in ("date", "start"))
    if not (day or start):
        raise InputError("the row has no start")
    return f"{day} {start}".strip() if not start or (day and spellings.is_time_of_day(start)) else start
