"""Time zones by name."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from envqa.records import InputError

# Only abbreviations with one common meaning: CST, IST and BST each have several.
OFFSET_HOURS = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9,
    "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AEST": 10, "AEDT": 11,
}  # fmt: skip


def named_zone(name: str) -> tzinfo:
    """`Europe/Berlin`, `UTC` or `+01:00`"""
    if name.upper() in ("Z", "UTC"):
        return timezone(timedelta(0))
    try:
        if offset := re.fullmatch(r"(?:UTC|GMT)?([+-])(\d\d?):?([0-5]\d)?", name.upper()):
            size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
            return timezone(size if offset[1] == "+" else -size)
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(f"{name!r:.60} is not a time zone such as Europe/Berlin, UTC or +01:00") from None
