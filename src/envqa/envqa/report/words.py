"""The English renderer's words, as a page needs them: in the third person, and true on whichever day it is read."""

import re

from envqa.english.render.incidents import by_kind
from envqa.english.render.phrasing import capital, said_of
from envqa.records.stamps import SECOND, has_clock, has_date, to_datetime

NO_TODAY = 0  # as the present, it makes no date "today" or "yesterday"
_SOMEONE = "the robot"


def reported(text: str, robot: str = "") -> str:
    """A robot's name keeps its spelling, even at the start."""
    name, owned = robot or _SOMEONE, re.match("[Mm]y ", text)
    text = f"{name}'s {said_of(text[owned.end() :], name)}" if owned else said_of(text, name)
    return text if robot and text.startswith(robot) else capital(text)


def noun(kind: str) -> str:
    return by_kind([(kind, 1)]).removeprefix("1 ")


def clock(stamp: int) -> str:
    if not has_clock(stamp):
        return ""
    return f"{to_datetime(stamp):%H:%M:%S}" if has_date(stamp) else f"{stamp / SECOND:.1f} s"


def day(stamp: int) -> str:
    return f"{(then := to_datetime(stamp)).day} {then:%b %Y}" if has_date(stamp) else ""


def when(stamp: int) -> str:
    return ", ".join(filter(None, (day(stamp), clock(stamp))))


def stretch(since: int, until: int) -> str:
    return f"{when(since)} to {clock(until) if day(since) == day(until) else when(until)}"


def length(nanoseconds: int) -> str:
    """Short enough for a table: "1 h 05 min"."""
    minutes, seconds = divmod(round(nanoseconds / SECOND), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        return f"{hours // 24} d {hours % 24} h"
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min {seconds:02} s" if minutes else f"{seconds} s"
