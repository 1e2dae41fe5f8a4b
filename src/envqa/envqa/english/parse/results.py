"""What the reasoner found, before it is put into words."""

from dataclasses import dataclass

from envqa.english.parse.query import Event
from envqa.records import Note, Pose, Sighting, Step

Basis = Step | Sighting
Reading = Pose | Note


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    basis: tuple[Basis, ...] = ()  # the records that show it
    among: int = 1  # how many matched, of which `basis` is a choice
    attempts: tuple[Step, ...] = ()  # that were not deeds, and are worth telling
    aside: tuple[str, ...] = ()  # parts of the question that these records cannot check
    readings: tuple[Reading, ...] = ()  # the poses and log lines that show it
    lead: str = ""  # what is said before those records, where the question names no event that could be worded
    caveat: str = ""  # a sentence on what the record lacks

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(record for record in self.basis if isinstance(record, Step))


@dataclass(frozen=True, slots=True, kw_only=True)
class Unknown(Result):
    reason: str = ""  # a sentence, unless `missing` says it all
    missing: Event | None = None  # what the question takes for granted, and never happened


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict(Result):
    holds: bool
    missing: Event | None = None
    count: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Steps(Result):
    """The answer is `basis` itself."""

    option: int | None = None  # which of the question's two events it is


@dataclass(frozen=True, slots=True, kw_only=True)
class Names(Result):
    names: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Count(Result):
    count: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Times(Result):
    stamps: tuple[int, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Duration(Result):
    seconds: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Distance(Result):
    metres: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Reasons(Result):
    reasons: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Logged(Result):
    count: int
    lines: tuple[Note, ...] = ()  # the latest of them


HAND = "hand"


@dataclass(frozen=True, slots=True, kw_only=True)
class Whereabouts(Result):
    thing: str  # empty for the robot
    places: tuple[str, ...]  # from the innermost outwards; HAND, if it is held


@dataclass(frozen=True, slots=True, kw_only=True)
class Condition(Result):
    thing: str
    states: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary(Result):
    done: int
    failed: int | None  # None: the record could not show a failure
    cancelled: int
    unknown: int
    actions: tuple[tuple[str, int], ...]  # the commonest, with their counts
    tasks: tuple[tuple[str, int], ...]
    task_count: int
    first: int
    last: int


def affirmed_steps(result: Result) -> tuple[Step, ...]:
    """Those that an answer says were done."""
    is_denial = isinstance(result, Unknown) or (isinstance(result, Verdict) and not result.holds)
    return () if is_denial else result.steps
