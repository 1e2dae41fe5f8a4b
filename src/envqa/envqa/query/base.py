"""What every part of a query is made of."""

import re
from enum import auto
from typing import Annotated

from msgspec import Meta, Struct

from envqa.records.enums import StrEnum

Name = Annotated[str, Meta(pattern=r"\S")]
Names = Annotated[frozenset[Name], Meta(min_length=1, description="Any of these, as they were recorded")]
Time = Annotated[str, Meta(description="ISO 8601, such as 2026-03-02 or 2026-03-02T14:02; local unless it has a zone")]
Positive = Annotated[int, Meta(ge=1, le=100_000)]


class Node(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, cache_hash=True):
    pass


def _tag(name: str) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "_", name).lower()


class Tagged(Node, frozen=True, tag=_tag):
    """In JSON, its `type` is the class's name in snake case."""


class QueryError(ValueError):
    """Parts that do not go together."""


def require(condition: object, field: str, cause: str) -> None:
    if not condition:
        raise QueryError(f"`{field}` {cause}")


class Field(StrEnum):
    """What can be listed, counted or grouped by. Days and hours are those of a record's start, in the local zone."""

    NAME = auto()
    START = auto()
    END = auto()
    HOUR = auto()
    DAY = auto()
    WEEKDAY = auto()
    WEEK = auto()
    MONTH = auto()
    ROBOT = auto()
    RUN = auto()
    EPISODE = auto()
    TASK = auto()
    PLACE = auto()
    ACTION = auto()
    OBJECT = auto()
    TARGET = auto()
    OUTCOME = auto()
    REASON = auto()
    NODE = auto()
    LEVEL = auto()
    VALUE = auto()


TIMES = (Field.START, Field.END)
CALENDAR = frozenset({Field.HOUR, Field.DAY, Field.WEEKDAY, Field.WEEK, Field.MONTH})
