"""Ids that come round again: a counter starts anew each day, and every simulation passes through the same times."""

import hashlib
import re

from envqa.records.stamps import SECOND

UNNAMED = "unnamed"  # what a robot without a name is called beside others
MARK = "~"  # `7~2` is the second to have been called `7`
LONGEST_PAUSE = 6 * 3600 * SECOND  # within an episode that has only a number

_COUNTER = re.compile(r"\D*\d{1,4}")
_NAMESAKE = re.compile(rf"{MARK}\d+$")


def given_id(stored: str) -> str:
    """As its source spelled it."""
    return _NAMESAKE.sub("", stored)


def is_counter(name: str) -> bool:
    """Such as `7` or `job_12`, which tells episodes apart only for a while."""
    return bool(_COUNTER.fullmatch(given_id(name)))


def key_of(*parts: object) -> int:
    """For a run or its origin. SQLite stores it in six bytes, and it is never zero."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=6).digest()) >> 1 | 1
