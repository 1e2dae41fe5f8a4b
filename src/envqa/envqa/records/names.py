"""Ids that come round again: a counter starts anew each day, and every simulation passes through the same times."""

import hashlib
import re

from envqa.records.stamps import SECOND

UNNAMED = "unnamed"  # what a robot without a name is called beside others
MARK = "~"  # `7~2` is the second to have been called `7`
LONGEST_PAUSE = 6 * 3600 * SECOND  # within an episode whose id may recur

_NAMESAKE = re.compile(rf"{MARK}\d+$")


def given_id(stored: str) -> str:
    """As its source spelled it."""
    return _NAMESAKE.sub("", stored)


def may_recur(name: str) -> bool:
    """Such as `7`, `job_12` or `night_round`, unlike one with a date or a UUID in it."""
    return sum(map(str.isdecimal, given_id(name))) < 5


def key_of(*parts: object) -> int:
    """For a run or its origin. SQLite stores it in six bytes, and it is never zero."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=6).digest(), "big") >> 1 | 1
