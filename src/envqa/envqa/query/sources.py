"""Sources: which kind of record a query reads, and which of them. A filter that is left out allows anything."""

from enum import auto
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, field

from envqa.query.base import CALENDAR, Field, Name, Names, Tagged, require
from envqa.query.senses import Relation
from envqa.records import Outcome
from envqa.records.enums import StrEnum
from envqa.records.stamps import SECOND

Outcomes = Annotated[frozenset[Outcome], Meta(min_length=1)]
Levels = Annotated[frozenset[Literal["info", "warn", "error", "fatal"]], Meta(min_length=1)]

DONE = frozenset({Outcome.SUCCEEDED})
FAILED = frozenset({Outcome.FAILED})
CANCELLED = frozenset({Outcome.CANCELLED})
RUNNING = frozenset({Outcome.RUNNING})
OPEN = frozenset({Outcome.RUNNING, Outcome.UNKNOWN})
UNFINISHED = FAILED | CANCELLED
ATTEMPTED = frozenset(Outcome)
BEFORE_IMPACT = SECOND // 4  # by the time that a bump is reported, the robot has slowed

_RELATIONS = tuple(Relation)  # an enum is slow to go through


class BaseSource(Tagged, frozen=True):
    COLUMNS: ClassVar[tuple[Field, ...]] = (Field.START, Field.END, Field.EPISODE, Field.NAME)  # of a list of them
    OTHER_FIELDS: ClassVar[tuple[Field, ...]] = ()

    def has(self, wanted: Field) -> bool:
        return wanted in (*self.COLUMNS, *self.OTHER_FIELDS, *CALENDAR, Field.ROBOT, Field.RUN, Field.TASK, Field.PLACE)

    def names_of(self, wanted: Field) -> frozenset[str] | None:
        """The values that the filters allow that field."""
        return None


class Steps(BaseSource, frozen=True):
    """Attempts at actions. `object` is what a step was done to, and `involving` any of its arguments.

    `to`, `from`, `near`, `with`, `hit` and `break` are its other things, wherever the records can show them.
    `trips` keeps only those that move the robot, or only the others. Without `level`, child steps count only if no
    top-level step of the episode and the period matches.
    """

    COLUMNS = (Field.START, Field.END, Field.EPISODE, Field.OUTCOME, Field.REASON, Field.NAME)
    OTHER_FIELDS = (Field.ACTION, Field.OBJECT, Field.TARGET)

    actions: Names | None = None
    trips: bool | None = None
    object: Names | None = None
    has_object: bool = False
    involving: Names | None = None
    to: Names | None = None
    from_: Names | None = field(default=None, name="from")
    near: Names | None = None
    with_: Names | None = field(default=None, name="with")
    hit: Names | None = None
    break_: Names | None = field(default=None, name="break")
    outcomes: Outcomes | None = None
    level: Literal["top", "child", "any"] | None = None
    ids: Names | None = None

    @property
    def roles(self) -> dict[Relation, frozenset[str]]:
        return {relation: names for relation in _RELATIONS if (names := getattr(self, relation, None))}

    def names_of(self, wanted: Field) -> frozenset[str] | None:
        return {Field.ACTION: self.actions, Field.OBJECT: self.object, Field.TARGET: self.to}.get(wanted)


class Tasks(BaseSource, frozen=True):
    """Episodes, as runs of their tasks. One lasts from its first step to its last, and went as its last step went."""

    COLUMNS = Steps.COLUMNS

    names: Names | None = None
    outcomes: Outcomes | None = None
    ids: Names | None = None

    def names_of(self, wanted: Field) -> frozenset[str] | None:
        return self.names if wanted is Field.TASK else None


class Runs(Tasks, frozen=True):
    """Bags, logs and stretches of live recording. One went as its last step, unless any failed or it collided."""


class Sightings(BaseSource, frozen=True):
    """Objects in view, with all the `attributes`, such as "red". `placed` leaves out those that have no place."""

    COLUMNS = (Field.START, Field.EPISODE, Field.PLACE, Field.NAME)
    OTHER_FIELDS = (Field.OBJECT,)

    types: Names | None = None
    attributes: Names | None = None
    placed: bool = False

    def names_of(self, wanted: Field) -> frozenset[str] | None:
        return self.types if wanted is Field.OBJECT else None


class Poses(BaseSource, frozen=True):
    """The robot's recorded positions."""

    COLUMNS = (Field.START, Field.EPISODE, Field.NAME)


class LogLines(BaseSource, frozen=True):
    """What the robot's nodes logged. One of `containing` is part of the text, in either case.

    Each of `words` is part of the text or of the node's name.
    """

    COLUMNS = (Field.START, Field.LEVEL, Field.NODE, Field.NAME)
    OTHER_FIELDS = (Field.EPISODE,)

    levels: Levels | None = None
    containing: Annotated[frozenset[str], Meta(min_length=1, max_length=100)] | None = None
    nodes: Names | None = None
    words: Names | None = None


class Signals(BaseSource, frozen=True):
    """The readings of any of the signals that `describe` lists under these names. Measure them with `stat`.

    With `size`, a number's sign is ignored. `whenever` keeps to the times for which any record of that source lasted.
    """

    COLUMNS = (Field.START, Field.NAME, Field.VALUE)
    OTHER_FIELDS = (Field.EPISODE,)

    names: Names
    size: bool = False
    whenever: "Source | None" = None

    def __post_init__(self) -> None:
        require(not self.whenever or self.whenever.has(Field.END), "whenever", "needs records that have an end")


class SignalSpells(BaseSource, frozen=True):
    """The stretches of time for which a signal was `above` and `below` a number, or was one of `values`, or else known.

    They are cut to the scope. A state matches in either case, and also by what stands before a colon, as "error" does
    "error: No data". `together` makes one series of several signals' spells: the times when any of them held, or all.
    """

    COLUMNS = (Field.START, Field.END, Field.EPISODE, Field.NAME)

    names: Names
    above: float | None = None
    below: float | None = None
    values: Annotated[frozenset[bool | float | str], Meta(min_length=1)] | None = None
    size: bool = False
    whenever: "Source | None" = None
    together: Literal["any", "all"] | None = None

    def __post_init__(self) -> None:
        has_bounds = self.above is not None or self.below is not None
        require(not (has_bounds and self.values), "values", "does not go with `above` or `below`")
        require(not self.whenever or self.whenever.has(Field.END), "whenever", "needs records that have an end")


class Visits(BaseSource, frozen=True):
    """The robot's stays in named places, by its poses, however brief. They are cut to the scope."""

    COLUMNS = (Field.START, Field.END, Field.EPISODE, Field.NAME)

    places: Names | None = None

    def names_of(self, wanted: Field) -> frozenset[str] | None:
        return self.places if wanted in (Field.PLACE, Field.NAME) else None


class IncidentKind(StrEnum):
    FAILURE = auto()  # of a step
    COLLISION = auto()
    EMERGENCY_STOP = auto()
    STUCK = auto()
    DIAGNOSTIC_ERROR = auto()
    LOW_BATTERY = auto()
    LOCALISATION_JUMP = auto()
    SILENT_SENSOR = auto()


class Incidents(BaseSource, frozen=True):
    """What went wrong, by steps, signals, log lines and poses. Each one's name is its kind.

    Its object is the signal, the diagnostic, the topic or the step, and a jump's value is its metres.
    """

    COLUMNS = (Field.START, Field.END, Field.EPISODE, Field.REASON, Field.NAME)
    OTHER_FIELDS = (Field.OBJECT, Field.VALUE)

    kinds: Annotated[frozenset[IncidentKind], Meta(min_length=1)] | None = None
    about: Names | None = None  # every word of one of these is part of its object or its reason, in either case


class Spells(BaseSource, frozen=True):
    """The stretches of time for which a thing, or else the robot, was in a state. They are cut to the scope."""

    state: Name
    subject: Names | None = None


Source = Steps | Tasks | Runs | Sightings | Poses | LogLines | Signals | SignalSpells | Visits | Incidents | Spells
