"""A date or a time, as someone types it or pastes it from a log or an answer."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from envqa.records import InputError, stamps
from envqa.records.stamps import SECOND
from envqa.report.words import stretch
from envqa.store.overview import Overview
from envqa.viewer.focus import Focus
from envqa.viewer.parameters import Parameters

_SECONDS = re.compile(r"\[?([0-9]{1,10}(?:\.[0-9]{1,9})?)\]? ?s?")
_TIME = re.compile(
    r"(?:at |(?<=\d)t|\b)(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?|(?= ?[ap]m\b)) ?([ap]m\b)?(z|[+-]\d\d:?\d\d)?",
    re.ASCII,
)
_DAYS = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_DAYS_AGO = {"today": 0, "yesterday": 1}


def typed(memory: Overview, given: Parameters) -> dict[str, Any]:
    """The moment, in the scope on show or else in all of memory. A day comes with its end."""
    text, shown = given.words("time"), Focus.of(memory, given)
    for focus in (shown, Focus(memory)):
        first, last = focus.extent or (0, -1)
        for since, until in stretches_of(text, [given.stamp("t"), last, first]):
            if since <= last and first < until:
                reply = {"episode": focus.episode.id if focus.episode else "", "robot": focus.robot}
                return reply | {"t": max(since, first), "until": until if until - since > 3600 * SECOND else None}
    known = f" The record is from {stretch(first, last)}." if stamps.has_clock(first) and first <= last else ""
    raise InputError(f"Nothing was recorded then.{known}")


def stretches_of(text: str, near: list[int]) -> list[tuple[int, int]]:
    """What it may mean, the likeliest first. A day or a year that it leaves out is that of a stamp `near`."""
    text = " ".join(text.lower().split())
    if match := _SECONDS.fullmatch(text):
        return [(stamp := int(Decimal(match[1]) * SECOND), stamp + SECOND)]
    known = [stamps.to_datetime(stamp).date() for stamp in near if stamps.has_date(stamp)] or [date.today()]
    match = _TIME.search(text)
    rest = text[: match.start()] + text[match.end() :] if match else text
    with suppress(ValueError, OverflowError):
        if days := list(_days(rest, known)) if rest.strip(" ,") else known * bool(match):
            return [_on(day, match) for day in days]
    raise InputError("Type a time such as 14:05:11, a day such as 2 March or 2026-03-02, both, or a number of seconds.")


def _days(text: str, known: list[date]) -> Iterator[date]:
    text = " ".join(re.sub(r",|\bon\b|(?<=\d)(st|nd|rd|th)\b|(?<=sep)t\b", " ", text).split())
    if text in _DAYS_AGO:
        yield date.today() - timedelta(_DAYS_AGO[text])
    for whole in (text, *(f"{text} {day.year}" for day in known)):
        for form in _DAYS:
            with suppress(ValueError):
                yield datetime.strptime(whole, form).date()


def _on(day: date, match: re.Match[str] | None) -> tuple[int, int]:
    if match is None:
        since, until = (stamps.from_datetime(datetime.combine(day + timedelta(n), time())) for n in (0, 1))
        return since, until
    hour, minute, second, fraction, half, zone = match.groups()
    hours = int(hour) % 12 + 12 * (half == "pm") if half and int(hour) <= 12 else int(hour)
    offset = datetime.strptime(zone.upper(), "%z").tzinfo if zone else None
    stamp = stamps.from_datetime(datetime.combine(day, time(hours, int(minute or 0), int(second or 0), tzinfo=offset)))
    stamp += int((fraction or "").ljust(9, "0"))
    return stamp, stamp + (SECOND if second else 60 * SECOND)
