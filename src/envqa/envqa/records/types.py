"""The records. Times are stamps (see `stamps`). Writing a record with a known id updates it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Outcome(StrEnum):
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"


class Box(NamedTuple):
    """Pixels from the image's top left corner. `right` and `bottom` are exclusive."""

    left: int
    top: int
    right: int
    bottom: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Episode:
    """One run of a task. Every run has its own id, while runs of the same script share a label."""

    id: str
    start: int
    end: int | None = None
    task: str = ""
    label: str = ""
    scene: str = ""
    renderer: str = ""  # "unity" or "embedded"; empty for a real camera


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """One attempt at an action. A step without a parent is top-level."""

    id: str
    action: str
    args: tuple[str, ...] = ()
    start: int
    end: int | None = None
    outcome: Outcome = Outcome.SUCCEEDED
    reason: str = ""
    episode: str = ""
    parent_id: str = ""
    source: str = ""
    sequence: int = 0  # counts the source's messages from 1; 0 where the source does not count


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskRun(Step):
    """An episode, seen as one long step whose action is its task.

    It lasts from its first step's start to its last step's end, and went as its last step went.
    """


@dataclass(frozen=True, slots=True, kw_only=True)
class Sighting:
    """An object in view. It shows the world after every step that had ended by `stamp`."""

    id: str
    stamp: int
    type: str  # spelled like a step's arguments
    object_id: str = ""
    place: str = ""  # the type of what it is directly in or on
    states: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()
    episode: str = ""
    image_id: str = ""
    box: Box | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Frame:
    id: str
    stamp: int
    camera: str
    jpeg: bytes = field(repr=False)
    episode: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Pose:
    """Where the robot stood: metres and radians, x forward, y left and z up (REP 103)."""

    stamp: int
    x: float
    y: float
    z: float = 0.0
    yaw: float = 0.0
    frame_id: str = "odom"
    episode: str = ""
    place: str = ""  # its name in the robot's file
    jumped: bool = False  # the way here from the pose before was not seen


@dataclass(frozen=True, slots=True, kw_only=True)
class Note:
    """A log line."""

    stamp: int
    text: str
    level: str = "info"
    source: str = ""


Record = Episode | Step | Sighting | Frame | Pose | Note


def image_id(frame_id: str, stamp: int) -> str:
    """The id of the image with this header, which its publisher and the recorder can both work out."""
    return f"{frame_id}@{stamp}"


# The `source` of a step that was worked out from a robot's other topics starts so, and goes on with the topic.
INFERRED = "topic:"
RECORDER = "recorder"  # the source of the notes about the recording itself
COVERAGE = "coverage"  # the source of a note whose text is an action that would have been recorded, had it happened
