"""A question and its answer, as `/ask` carries them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from envqa.records.enums import StrEnum
from envqa.records.types import Pose

ROLES = ("action", "subjects", "prep", "objects", "state", "number", "yes/no", "order")


class Status(StrEnum):
    ANSWERED = "answered"
    UNKNOWN = "unknown"  # nothing recorded could tell
    NOT_UNDERSTOOD = "not_understood"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    episode: str = ""  # empty: all of memory; "latest"; an id; or a label. Answerers are always handed an id.
    now: int | None = None  # what "yesterday" counts from; None: the wall clock
    conversation: str = ""
    answerer: str = ""
    robot: str = ""  # it is answered as if the memory had no other


Area = tuple[float, float, float, float]  # left, top, right and bottom, as fractions of a frame's width and height


def area_of(box: Sequence[float], width: float = 1, height: float = 1) -> Area | None:
    """The part of a box that lies in a frame of that size, to a thousandth. None if there is no such part."""
    left, top, right, bottom = (
        round(min(max(float(edge) / side, 0.0), 1.0), 3) for edge, side in zip(box, (width, height) * 2, strict=True)
    )
    return (left, top, right, bottom) if left < right and top < bottom else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    text: str
    episode: str = ""
    start: int | None = None
    end: int | None = None
    image_id: str = ""
    pose: Pose | None = None
    box: Area | None = None  # where in `image_id` the thing is


@dataclass(frozen=True, slots=True, kw_only=True)
class Gap:
    """A stretch of the time that an answer is about, from which records are missing."""

    records: str  # "steps", "sightings", "poses" or "notes"
    cause: str  # "unheard", "skipped", "lost", "dropped" or "forgotten"
    start: int
    end: int
    robot: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    status: Status
    sentence: str  # for a person; without an answer it says why, and what to try
    answer: str = ""  # the short form; empty unless answered
    roles: tuple[str, ...] = ("",) * len(ROLES)  # Env-QA's role values, in the order of ROLES
    answerer: str = ""
    confidence: float = 0.0
    understood_as: str = ""
    evidence: tuple[Evidence, ...] = ()
    # The query as JSON, and its table. An answerer that takes no query has neither.
    query: dict[str, Any] | None = field(default=None, hash=False)
    columns: tuple[tuple[str, str], ...] = ()  # each one's name and type
    rows: tuple[tuple[Any, ...], ...] = ()
    gaps: tuple[Gap, ...] = ()
