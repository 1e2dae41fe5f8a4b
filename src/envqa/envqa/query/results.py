"""Results: rows with typed columns, the records that show them, and what the memory lacks."""

from collections.abc import Sequence
from enum import auto
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from envqa.query.sources import IncidentKind, Source
from envqa.records import Note, Pose, Sighting, Step
from envqa.records.enums import StrEnum
from envqa.records.types import Loss, Signal, TaskRun, Value

HAND = "hand"  # the place of what is held
ColumnType = Literal["truth", "count", "number", "seconds", "metres", "percent", "reading", "time", "text"]


class Column(NamedTuple):
    name: str
    type: ColumnType


class Sample(Struct, frozen=True, kw_only=True):
    """A signal's value from `stamp` on."""

    signal: Signal
    stamp: int
    value: Value
    run: int = 0
    episode: str = ""


class Glitch(Struct, frozen=True, kw_only=True):
    """Readings of a speed that the robot's positions contradict."""

    peak: Sample
    start: int
    end: int
    speed: float  # by the positions, at the peak


class Spell(Struct, frozen=True, kw_only=True):
    """A stretch of time in some state, which other records show."""

    name: str
    start: int
    end: int
    shown_by: tuple[Step | Note | Pose | Sample, ...]
    reason: str = ""
    episode: str = ""

    @property
    def run(self) -> int:
        return self.shown_by[0].run


class Incident(Spell, frozen=True, kw_only=True):
    """Its name is its kind. Where only a moment of it is known, it ends as it starts."""

    about: str = ""  # the signal, the diagnostic, the topic or the step
    metres: float | None = None  # of a jump
    is_open: bool = False  # the record ends before it does


class WholeRun(TaskRun):
    """A bag, a log or a stretch of live recording, as one long step."""

    __slots__ = ()


Item = Step | Sighting | Pose | Note | Sample | Spell
_LASTING = (Step, Spell)


class Cause(StrEnum):
    """Why the memory cannot tell."""

    NEVER_HAPPENED = auto()  # what the query takes for granted: see `Result.missing`
    NO_EPISODE = auto()
    NO_ROBOT = auto()
    NO_STEPS = auto()
    NO_SIGHTINGS = auto()
    NO_POSES = auto()
    NO_LOG = auto()
    NO_SIGNAL = auto()
    SEVERAL_SIGNALS = auto()  # of which one must be chosen: see `Result.unchecked`
    NOT_A_NUMBER = auto()
    NO_CLOCK = auto()
    NO_END = auto()
    NO_OUTCOME = auto()
    NO_REASON = auto()
    NO_PLACE = auto()
    NO_COMMON_MAP = auto()
    NO_IDENTITIES = auto()
    NOT_RECORDED = auto()
    NOT_WATCHED = auto()  # no topic would have shown it
    NOT_A_STEP = auto()  # it may go on after a step with another name
    UNKNOWN_NAME = auto()
    ABORTED = auto()
    MOVED_SINCE = auto()
    SAME_TIME = auto()
    NEEDS_CAMERA = auto()
    LOST = auto()  # see `Result.gaps`


Stretch = tuple[int, int]


class Gap(NamedTuple):
    """What one robot's record lacks, for one cause, in the time that a result is about."""

    records: str  # "steps", "sightings", "poses" or "notes"
    cause: Loss
    missing: tuple[Stretch, ...]
    recorded: tuple[Stretch, ...] = ()  # of that time; or if there is none, the nearest before and after
    robot: str = ""  # where the memory has several
    messages: int = 0  # that were skipped or lost, if that is known
    goes_on: bool = False  # the recorder is still not recording
    topics: tuple[str, ...] = ()  # that were there, and of which nothing could be read


class Result(Struct, frozen=True, kw_only=True):
    """The last column is the answer. Times are stamps."""

    columns: tuple[Column, ...] = ()
    rows: tuple[tuple[Any, ...], ...] = ()
    evidence: tuple[Item, ...] = ()
    related: tuple[Item, ...] = ()  # worth telling, though not counted: other attempts, and errors
    matched: int = 0  # records, or rows before the limit. Where only the latest was wanted, 2 means several.
    unchecked: frozenset[str] = frozenset()  # names in the query that the evidence neither shows nor denies
    gaps: tuple[Gap, ...] = ()
    glitches: tuple[Glitch, ...] = ()  # for which the positions stood in
    cause: Cause | None = None  # set if it is unknown
    missing: Source | None = None  # of which there is no record
    parts: tuple["Result", ...] = ()
    robots: tuple[str, ...] = ()  # whose records it is about, where the memory has several
    runs: tuple[str, ...] = ()  # from which a distance is added up, or the one that a state was taken from
    sources: tuple[str, ...] = ()  # the topics by which a distance was measured
    unwatched: tuple[IncidentKind, ...] = ()  # that nothing would have shown, where no incident was found
    watched: frozenset[str] = frozenset()  # the only actions that would have been recorded, if not all would

    @property
    def values(self) -> list[Any]:
        return [row[-1] for row in self.rows]

    @property
    def value(self) -> Any:
        return self.rows[0][-1] if self.rows else None

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(item for item in self.evidence if isinstance(item, Step))

    @property
    def is_denial(self) -> bool:
        return self.value is False


def single(name: str, kind: ColumnType, value: object, **rest: Any) -> Result:
    return Result(columns=(Column(name, kind),), rows=((value,),), **rest)


def truth(holds: object, **rest: Any) -> Result:
    return single("holds", "truth", bool(holds), **rest)


def listing(name: str, values: Any, kind: ColumnType = "text", **rest: Any) -> Result:
    return Result(columns=(Column(name, kind),), rows=tuple((value,) for value in values), **rest)


class UnknownError(Exception):
    """Ends the work on a query that the memory cannot answer."""

    def __init__(self, cause: Cause, *evidence: Item, **rest: Any) -> None:
        super().__init__(cause)
        self.result = Result(cause=cause, evidence=evidence, **rest)


def gravest(incidents: Sequence[Incident], count: int) -> list[Incident]:
    """In their order. The latest of each kind is kept first, and then collisions and emergency stops."""
    latest = set({each.name: at for at, each in enumerate(incidents)}.values())
    grave = {
        at for at, each in enumerate(incidents) if each.name in (IncidentKind.COLLISION, IncidentKind.EMERGENCY_STOP)
    }
    ranked = sorted(range(len(incidents)), key=lambda at: (at in latest, at in grave, at), reverse=True)
    return [incidents[at] for at in sorted(ranked[:count])]


def start_of(item: Item) -> int:
    return item.start if isinstance(item, _LASTING) else item.stamp


def end_of(item: Item) -> int:
    """Its start, if it has no end."""
    return item.end if isinstance(item, _LASTING) and item.end is not None else start_of(item)
