"""The records. Times are stamps (see `stamps`). Writing a record with a known id updates it.

Each has the key of the run that it came from, which tells its robot. Zero stands for a run that nobody described.
"""

from dataclasses import dataclass, field, replace
from enum import auto
from typing import Any, Literal, NamedTuple, TypeVar

from envqa.records.enums import StrEnum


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


class Medium(StrEnum):
    BAG = auto()
    LOG = auto()
    LIVE = auto()
    EARLIER = auto()  # all that a memory held in format 2


@dataclass(frozen=True, slots=True)
class Place:
    """A circle that the robot's file names, in metres."""

    name: str
    x: float
    y: float
    radius: float = 1.0
    frame_id: str = "map"


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """One robot's part of a bag, of a log, or of a stretch of live recording."""

    run: int
    id: str  # after its source
    start: int
    end: int
    medium: Medium
    robot: str = ""
    origin: int = 0  # a digest of the file's path, or of the namespace
    # A robot's runs on line 0 follow one another in true time. One that cannot be put among them starts another line.
    line: int = 0
    checksum: int = 0  # of a log's path and bytes, while the run holds nothing but that file
    places: tuple[Place, ...] = ()  # by which its poses and goals were named


class Loss(StrEnum):
    UNHEARD = auto()
    SKIPPED = auto()  # malformed
    LOST = auto()  # on the way, or while the file could not be written
    DROPPED = auto()  # by the disk budget
    FORGOTTEN = auto()


class Shows(StrEnum):
    """What a source tells of. One that tells only of one action shows `ACTION` and its name."""

    EVERYTHING = ""
    STEPS = auto()  # the robot's own account of all that it does
    ACTIONS = auto()  # whatever it sets out to do, as in a plan, but not what befalls it
    ACTION = "action:"
    SIGNAL = "signal:"  # and its topic
    SIGHTINGS = auto()
    FRAMES = auto()
    POSES = auto()
    NOTES = auto()
    REPEATS = auto()  # of log lines: their times and their numbers


@dataclass(frozen=True, slots=True, kw_only=True)
class Coverage:
    """A stretch in which a source was heard or, with a `loss`, in which some or all of it is missing."""

    source: str  # a topic; empty for a log
    shows: str
    start: int
    end: int
    loss: Loss | None = None
    count: int = 0  # of what was skipped or lost, where that is known
    number: int = 0  # tells the stretches of one source apart
    run: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class ClockStep:
    """The run's clock was put right at `stamp`, so all its earlier records move by so much."""

    run: int
    stamp: int
    by: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Episode:
    """One go at a task. Each has its own id, while those of the same script share a label."""

    id: str
    start: int
    end: int | None = None
    task: str = ""
    label: str = ""
    scene: str = ""
    renderer: str = ""  # "unity" or "embedded"; empty for a real camera
    run: int = field(default=0, compare=False)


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
    run: int = field(default=0, compare=False)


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
    run: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Frame:
    id: str
    stamp: int
    camera: str
    jpeg: bytes = field(repr=False)
    episode: str = ""
    run: int = field(default=0, compare=False)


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
    source: str = field(default="", compare=False)  # the topic
    run: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Note:
    """A log line."""

    stamp: int
    text: str
    level: str = "info"
    source: str = ""
    count: int = 1  # with those that were thinned away, which differed from it at most in a number
    repeats: int | None = None  # the stamp of the line that it repeats
    run: int = field(default=0, compare=False)


class Quantity(StrEnum):
    """What a signal measures, where its message's type says."""

    OTHER = ""
    SPEED = auto()
    TURN_RATE = auto()
    COMMANDED_SPEED = auto()
    COMMANDED_TURN_RATE = auto()
    BATTERY = auto()
    CHARGING = auto()
    VOLTAGE = auto()
    CURRENT = auto()
    TEMPERATURE = auto()
    RANGE = auto()
    LATITUDE = auto()
    LONGITUDE = auto()
    ALTITUDE = auto()
    FIX = auto()  # "none", "fix", "sbas" or "gbas"
    POSITION = auto()  # of a joint, as the next two are
    VELOCITY = auto()
    EFFORT = auto()
    ACCELERATION = auto()
    ANGULAR_VELOCITY = auto()
    ROLL = auto()
    PITCH = auto()
    HEALTH = auto()  # a diagnostic's level and message, as "error: No data"; the levels are ok, warn, error and stale


Value = float | bool | str


@dataclass(frozen=True, slots=True, kw_only=True)
class Signal:
    """A number, a flag or a short state that changes over time."""

    name: str  # its topic and its field, unless the robot file renames it
    topic: str
    kind: Literal["number", "flag", "state"] = "number"
    quantity: Quantity = Quantity.OTHER
    part: str = ""  # the joint, or the diagnostic's name
    unit: str = ""  # SI, °C, ° for latitude and longitude, or %


@dataclass(frozen=True, slots=True, kw_only=True)
class Readings:
    """Some minutes of a signal: its changes or, of a number that keeps changing, each moment's extremes."""

    signal: Signal
    start: int
    end: int  # when it was last heard
    offsets: tuple[int, ...]  # from `start`; the first is zero
    values: tuple[Value, ...]
    mean: float | None = None  # over time, of all that was heard
    run: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Map:
    """An occupancy grid. `x`, `y` and `yaw` are of its first cell's corner."""

    stamp: int
    frame_id: str
    resolution: float  # metres a cell
    x: float
    y: float
    yaw: float
    png: bytes = field(repr=False)  # grey, as map_server saves it: occupied 0, unknown 205, free 254; the top row first
    run: int = field(default=0, compare=False)


Content = Episode | Step | Sighting | Frame | Pose | Note | Readings | Map  # what the robot did, saw and said
Account = Run | Coverage | ClockStep  # of how that was recorded
Record = Content | Account
AnyRecord = TypeVar("AnyRecord", bound=Record)


def time_of(record: Record) -> int:
    return record.start if isinstance(record, Step | Episode | Readings | Run | Coverage) else record.stamp


def moved(record: AnyRecord, by: int, **changes: Any) -> AnyRecord:
    """In time."""
    for name in ("start", "end", "stamp", "repeats") if by else ():
        if (stamp := getattr(record, name, None)) is not None:
            changes[name] = stamp + by
    return replace(record, **changes) if changes else record


def image_id(frame_id: str, stamp: int) -> str:
    """The id of the image with this header, which its publisher and the recorder can both work out."""
    return f"{frame_id}@{stamp}"


# The `source` of a step that was worked out from a robot's other topics starts so, and goes on with the topic.
INFERRED = "topic:"
MAX_RANGE = "max_range"  # the field that has what a range sensor reads when it sees nothing
RECORDER = "recorder"  # the source of the notes about the recording itself
ENDED_FIRST = "the recording ended first"  # the reason of a step whose outcome is unknown for that
