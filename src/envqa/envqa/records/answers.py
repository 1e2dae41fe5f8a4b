"""A question and its answer, as `/ask` carries them."""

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


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    text: str
    episode: str = ""
    start: int | None = None
    end: int | None = None
    image_id: str = ""
    pose: Pose | None = None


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
