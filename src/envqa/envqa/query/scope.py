"""Scopes: the part of a memory that a query is about."""

from enum import auto
from functools import lru_cache
from typing import Annotated, Literal

from msgspec import Meta

from envqa.query.base import Names, Node, QueryError, Time, require
from envqa.query.sources import Source
from envqa.records import InputError, stamps
from envqa.records.enums import StrEnum


class Weekday(StrEnum):
    MONDAY = auto()
    TUESDAY = auto()
    WEDNESDAY = auto()
    THURSDAY = auto()
    FRIDAY = auto()
    SATURDAY = auto()
    SUNDAY = auto()


class Anchor(Node, frozen=True):
    """One record that bounds a scope: the first of its source at `position` 1, and the latest at -1."""

    source: Source
    position: Annotated[int, Meta(ge=-1_000_000, le=1_000_000)] = -1
    place: Names | None = None

    def __post_init__(self) -> None:
        require(self.position, "position", "counts from 1, or back from -1")


class Scope(Node, frozen=True):
    """Records that start from `since` and before `until`, or that were under way `at` a moment.

    `episode` is an id, a label, a run's name or "latest". `reach` keeps `after` or `before` to the anchor's own
    episode, or to the very next step. `now` is the present, for what has not ended; the default is the clock. Without
    `robots`, the records of all count together.
    """

    episode: str | None = None
    since: Time | None = None
    until: Time | None = None
    at: Time | None = None
    weekdays: Annotated[frozenset[Weekday], Meta(min_length=1)] | None = None
    place: Names | None = None
    after: Anchor | None = None
    before: Anchor | None = None
    during: Anchor | None = None
    reach: Literal["episode", "next"] | None = None
    now: Time | None = None
    robots: Names | None = None

    def __post_init__(self) -> None:
        since, until, _, _ = map(self.stamp, ("since", "until", "at", "now"))
        require(since is None or until is None or since < until, "until", "must be later than `since`")
        require(not self.reach or self.after or self.before, "reach", "needs `after` or `before`")
        require(self.episode != "", "episode", "must not be empty")

    def stamp(self, field: str) -> int | None:
        text = getattr(self, field)
        try:
            return None if text is None else _stamp(text)
        except InputError as error:
            raise QueryError(f"`{field}`: {error}") from None


_stamp = lru_cache(maxsize=64)(stamps.from_iso)
EVERYTHING = Scope()
