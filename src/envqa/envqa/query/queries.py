"""Queries. Each refuses parts that do not go together, so whatever can be built can be run."""

from enum import auto
from typing import Annotated, Literal, TypeVar

from msgspec import Meta
from msgspec.structs import replace

from envqa.query.base import Field, Names, Node, Positive, Tagged, require
from envqa.query.measures import Measure, Records, Shape, Values, require_field
from envqa.query.scope import EVERYTHING, Scope
from envqa.query.sources import Incidents, Runs, Source, Steps, Tasks
from envqa.records.enums import StrEnum

MOST_ROWS = 1000
_PICKED_BY = {"attempts": Field.OUTCOME, "highest": Field.VALUE, "lowest": Field.VALUE}


class Pick(Node, frozen=True):
    """`count` records from one end, after `skip` others. "attempts" is the latest, and those since the last success.

    "highest" and "lowest" are of signals' readings.
    """

    end: Literal["first", "last", "longest", "shortest", "highest", "lowest", "attempts"]
    count: Positive = 1
    skip: Annotated[int, Meta(ge=0, le=1_000_000)] = 0

    def __post_init__(self) -> None:
        require(self.end != "attempts" or (self.count, self.skip) == (1, 0), "end", "takes no `count` or `skip`")


class Select(Tagged, frozen=True):
    """A measure of a source's records within a scope. They are picked, then grouped, then measured.

    `across` turns the groups' numbers into the groups with the most or the least, or into their mean. Otherwise
    `order` sorts the rows by their number, and `limit` keeps so many: by default 1,000. With `above`, the
    result is whether the number is greater than that.
    """

    source: Source
    scope: Scope = EVERYTHING
    measure: Measure = Records()
    pick: Pick | None = None
    group_by: Field | None = None
    across: Literal["most", "least", "mean"] | None = None
    order: Literal["ascending", "descending"] | None = None
    limit: Positive | None = None
    above: float | None = None

    def __post_init__(self) -> None:
        self.measure.check(self.source)
        if self.group_by:
            require_field(self.source, self.group_by, "group_by")
        if self.pick and self.pick.end not in ("first", "last"):
            needed = _PICKED_BY.get(self.pick.end, Field.END)
            article = "a" if needed is Field.VALUE else "an"
            require(self.source.has(needed), "pick", f"needs records that have {article} {needed}")
        has_numbers = bool(self.group_by) and self.measure.shape == "number"
        require(has_numbers or not self.across, "across", "needs `group_by`, and a measure that gives a number")
        is_sortable = (has_numbers or self.measure.shape != self.measure.SHAPE) and not self.across
        require(is_sortable or not self.order, "order", "needs a number in each of several rows, and no `across`")
        require((self.shape == "list" and not self.across) or not self.limit, "limit", "needs several rows")
        require(self.above is None or self._own_shape == "number", "above", "needs a single number")

    @property
    def shape(self) -> Shape:
        return self._own_shape if self.above is None else "truth"

    @property
    def _own_shape(self) -> Shape:
        return "number" if self.across == "mean" else "list" if self.group_by else self.measure.shape


class Aspect(StrEnum):
    PLACE = auto()
    CONTENTS = auto()
    CONDITION = auto()
    LIQUID = auto()
    MEMBERS = auto()
    # How it looks: a sighting's attribute of that name, or what a camera can tell.
    COLOUR = auto()
    MATERIAL = auto()
    SHAPE = auto()
    KIND = auto()
    APPEARANCE = auto()
    WRITING = auto()
    ROOM = auto()
    VIEW = auto()


LOOKS = frozenset(list(Aspect)[5:])
AROUND = frozenset({Aspect.ROOM, Aspect.VIEW})  # the robot
_MEASURES = {
    Aspect.PLACE: ("values", "exists"),
    Aspect.CONTENTS: ("values", "count", "exists", "none"),
    Aspect.CONDITION: ("values", "exists"),
    Aspect.MEMBERS: ("values", "count"),
}


class State(Tagged, frozen=True):
    """How a thing, or else the robot, stood at the end of the scope, or at its `edge`.

    `among` lists the places, contents or conditions that are meant. The robot's contents are what it holds.
    "members" are those of the subject's kinds, or of any, that are in one of the conditions.
    """

    aspect: Aspect
    subject: Names | None = None
    measure: Literal["values", "count", "exists", "none"] = "values"
    among: Names | None = None
    besides: Names | None = None
    side: Literal["near", "under", "above", "behind", "in_front"] | None = None
    scope: Scope = EVERYTHING
    edge: Literal["beginning", "end"] | None = None
    objects_only: bool = False

    def __post_init__(self) -> None:
        aspect, scope, measures = self.aspect, self.scope, _MEASURES.get(self.aspect, ("values",))
        require(self.measure in measures, "measure", f"of {aspect} must be one of {', '.join(measures)}")
        if aspect is Aspect.PLACE:
            require(bool(self.among) == (self.measure == "exists"), "among", "goes with `exists`, for a place")
        elif (aspect, self.measure) in ((Aspect.CONDITION, "exists"), (Aspect.MEMBERS, "values")):
            require(self.among, "among", "must list the conditions")
        require(aspect in _MEASURES or not self.among, "among", f"does not go with {aspect}")
        require((aspect is Aspect.CONTENTS and self.subject) or not self.side, "side", "needs a subject's contents")
        require(aspect is Aspect.CONTENTS or not self.besides, "besides", "goes only with contents")
        require(aspect is Aspect.CONTENTS or not self.objects_only, "objects_only", "goes only with contents")
        is_of_things = aspect is Aspect.LIQUID or aspect in LOOKS - AROUND
        require(self.subject or not is_of_things, "subject", f"is needed for {aspect}")
        require(aspect not in AROUND or not self.subject, "subject", f"does not go with {aspect}")
        require(not (scope.weekdays or scope.place or scope.reach), "scope", "takes no weekdays, place or reach here")
        require(not self.edge or not (scope.after or scope.before or scope.at), "edge", "contradicts the scope")

    @property
    def shape(self) -> Shape:
        return "list" if self.measure == "values" else "number" if self.measure == "count" else "truth"


class By(StrEnum):
    """Which of the two happened, or is the greater, smaller, earlier or later; whether `a` is; or both numbers."""

    HAPPENED = auto()
    GREATER = auto()
    SMALLER = auto()
    EARLIER = auto()
    LATER = auto()
    ORDER = auto()  # "before" or "after"
    IS_GREATER = auto()
    IS_SMALLER = auto()
    DIFFERENCE = auto()  # a minus b
    BOTH = auto()


IN_TIME = (By.EARLIER, By.LATER, By.ORDER)


class Compare(Tagged, frozen=True):
    """Two selections, side by side: their truths, their numbers, or the times of the records that they pick."""

    a: Select
    b: Select
    by: By

    def __post_init__(self) -> None:
        for name, part in (("a", self.a), ("b", self.b)):
            is_one = _picks_one(part)
            if self.by in IN_TIME:
                require(is_one and part.measure == Records(), name, "must pick one record, with no measure")
            elif self.by is By.HAPPENED:
                require(part.shape == "truth", name, "must have a measure that is true or false")
            elif self.by is not By.DIFFERENCE or not (is_one and _is_timed(self.a) and _is_timed(self.b)):
                require(part.shape == "number", name, "must have a measure that gives one number")
                require(part.measure == self.a.measure, "b", "must have the same measure as `a`")


def _picks_one(part: Select) -> bool:
    return bool(part.pick and part.pick.count == 1 and part.pick.end != "attempts" and not part.group_by)


def _is_timed(part: Select) -> bool:
    return part.measure in (Values(Field.START), Values(Field.END))


class Combine(Tagged, frozen=True):
    """Truths that all hold, or the values that all the lists have. "but_not" sets the first against the others.

    With "not_since", only those of the second's steps count that came after the first's latest.
    """

    op: Literal["and", "but_not", "not_since"]
    parts: Annotated[tuple[Select | State, ...], Meta(min_length=2, max_length=100)]

    def __post_init__(self) -> None:
        shapes = {part.shape for part in self.parts}
        require(shapes in ({"truth"}, {"list"}), "parts", "must be all truths, or all lists")
        is_cut = any(isinstance(part, Select) and (part.group_by or part.limit) for part in self.parts)
        require(not is_cut, "parts", "take no `group_by` or `limit`")
        is_of_steps = all(isinstance(part, Select) and isinstance(part.source, Steps) for part in self.parts)
        require(self.op != "not_since" or (is_of_steps and len(self.parts) == 2), "parts", "must be two, of steps")


class InOrder(Tagged, frozen=True):
    """Whether there is one of each, in this order."""

    sources: Annotated[tuple[Steps | Tasks | Runs, ...], Meta(min_length=2, max_length=100)]
    scope: Scope = EVERYTHING


class Summary(Tagged, frozen=True):
    """The incidents by kind, the top-level steps by outcome, and the commonest actions and tasks."""

    scope: Scope = EVERYTHING


class Story(Summary, frozen=True):
    """One timeline of incidents, steps, log lines, changes of signals and sightings, with at most `limit` rows.

    It reaches a little before and after a moment, or an incident in `during`. That of a "stop" is around whatever
    halted the robot: the latest in the scope. With "cause", it is unknown unless the record says why that incident
    came about.
    """

    of: Literal["time", "stop", "cause"] = "time"
    limit: Positive = 12

    def __post_init__(self) -> None:
        is_of_one = self.scope.during and isinstance(self.scope.during.source, Incidents)
        require(self.of != "cause" or is_of_one, "of", "needs an incident in the scope's `during`")
        require(not (self.scope.place or self.scope.weekdays), "scope", "takes no weekdays or place here")


class Inventory(Summary, frozen=True):
    """The topics, the signals or the days that were recorded."""

    of: Literal["topics", "signals", "days"] = "topics"

    def __post_init__(self) -> None:
        scope = self.scope
        require(not (scope.place or scope.weekdays or scope.at), "scope", "takes no weekdays, place or `at` here")


class Verify(Tagged, frozen=True):
    """Whether the camera bears out the steps that another query finds."""

    claim: Select | Combine | InOrder


OfOneRobot = Select | State | Compare | Combine | InOrder | Summary | Story | Inventory | Verify
Q = TypeVar("Q", bound=OfOneRobot)


Among = Literal["which", "count", "any", "all", "most", "least", "earliest", "latest"]
OF_TRUTHS = ("which", "count", "any", "all")


class PerRobot(Tagged, frozen=True):
    """Answers side by side. The scopes of each part name one robot, which is the first column.

    `across` makes one answer of them: which robots, how many, or whether any or all say yes, or with `negated` no;
    or those with the greatest or the least number, or with the earliest or the latest time.
    """

    parts: Annotated[tuple[OfOneRobot, ...], Meta(min_length=1, max_length=1000)]
    across: Among | None = None
    negated: bool = False

    def __post_init__(self) -> None:
        require(self.across in OF_TRUTHS or not self.negated, "negated", "needs an `across` of truths")
        if self.across in OF_TRUTHS:
            require(all(map(_is_a_truth, self.parts)), "parts", "must each be true or false")
        elif self.across in ("most", "least"):
            are_numbers = all(isinstance(part, Select | State) and part.shape == "number" for part in self.parts)
            is_alike = len({getattr(part, "measure", None) for part in self.parts}) == 1
            require(are_numbers and is_alike, "parts", "must each give one number, by the same measure")
        elif self.across:
            are_times = all(isinstance(part, Select) and _is_timed(part) and _picks_one(part) for part in self.parts)
            require(are_times, "parts", "must each give the start or the end of one record")
        for part in self.parts:
            robots = {each.scope.robots for each in parts_of(part)}
            require(len(robots) == 1 and len(robots.pop() or ()) == 1, "parts", "must each be about one robot")

    @property
    def robots(self) -> list[str]:
        return [min(parts_of(part)[0].scope.robots or ()) for part in self.parts]


Query = OfOneRobot | PerRobot


def _is_a_truth(query: OfOneRobot) -> bool:
    if isinstance(query, Compare):
        return query.by in (By.IS_GREATER, By.IS_SMALLER)
    first = query.parts[0] if isinstance(query, Combine) else query
    return isinstance(first, InOrder) or (isinstance(first, Select | State) and first.shape == "truth")


def of_robots(query: Q, robots: frozenset[str]) -> Q:
    """Wherever it names none of its own."""
    changes: dict[str, object]
    if isinstance(query, Verify):
        changes = {"claim": of_robots(query.claim, robots)}
    elif isinstance(query, Compare):
        changes = {"a": of_robots(query.a, robots), "b": of_robots(query.b, robots)}
    elif isinstance(query, Combine):
        changes = {"parts": tuple(of_robots(part, robots) for part in query.parts)}
    else:
        changes = {"scope": replace(query.scope, robots=query.scope.robots or robots)}
    return replace(query, **changes)


def parts_of(query: Query) -> tuple[Select | State | InOrder | Summary, ...]:
    """Those that have a scope."""
    if isinstance(query, Verify):
        return parts_of(query.claim)
    if isinstance(query, PerRobot):
        return tuple(each for part in query.parts for each in parts_of(part))
    return (query.a, query.b) if isinstance(query, Compare) else query.parts if isinstance(query, Combine) else (query,)


def sources_of(query: Query) -> list[Source]:
    """Not those of its anchors."""
    parts = parts_of(query)
    return [
        s for p in parts for s in (p.sources if isinstance(p, InOrder) else [p.source] if isinstance(p, Select) else ())
    ]
