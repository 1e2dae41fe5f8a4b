"""A question's syntax tree. It is a query in outline, whose leaves are still words; `binding` makes them names."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from envqa.english.lexicon.terms import Thing, Verb
from envqa.english.parse.signals.gauges import Gauge
from envqa.query.base import Field
from envqa.query.measures import Age, BaseMeasure, Count, DistanceToGoal, Measure, Values
from envqa.query.queries import Among, Aspect, By, Story, Summary
from envqa.query.scope import Weekday
from envqa.query.senses import Relation
from envqa.query.sources import DONE, Source, Steps, Tasks
from envqa.records import Outcome, Step

ANYTHING = Thing("anything")
IT = Thing("it")
THERE = Thing("there")
ROOM = Thing("anything", typed="room")  # any place that the robot goes to, and not the furniture in it
RECURRING = "I can look at one stretch of time, but not at a time of day that comes round again; name the day"


class Link(Struct, frozen=True):
    relation: Relation
    thing: Thing
    words: str  # the preposition as it was asked


class Event(Struct, frozen=True, kw_only=True):
    """Records to look for. What is left out can be anything."""

    records: type[Source] = Steps
    verb: Verb | None = None
    thing: Thing | None = None
    links: tuple[Link, ...] = ()
    outcomes: frozenset[Outcome] = DONE
    position: int | None = None  # 1: the first such; -1: the last
    times: tuple[int, int | None] | None = None  # the least and the most times that it happened
    negated: bool = False
    ended_well: bool = False  # the question says "completed" or "succeeded", and does not just take it for granted
    tasks: frozenset[str] = frozenset()  # the tasks whose names say the same
    levels: frozenset[Any] | None = None  # of log lines
    source: Source | None = None  # where its words settle that, whatever the memory's names
    called: str = ""  # what such a source is about, as it was asked
    is_goal: bool = False  # "the goal": one attempt to go anywhere, however it ended
    is_return: bool = False  # "back to" claims an earlier stay too
    is_mishap: bool = False  # it says "wrong" or "problem", which a collision is too, and not just "fail"
    gauge: Gauge | None = None  # of signals
    step: Step | None = None  # "that": the very step of the last answer
    literal: bool = True  # whether it is in the record's own words, and so meant exactly
    aside: tuple[str, ...] = ()

    @property
    def things(self) -> tuple[Thing, ...]:
        return (*([self.thing] if self.thing else []), *(link.thing for link in self.links))

    @property
    def is_task(self) -> bool:
        return issubclass(self.records, Tasks)

    @property
    def goes(self) -> bool:
        return self.verb is not None and self.verb.family == "go"

    def says(self, *verbs: str, literal: bool | None = None) -> bool:
        return self.verb is not None and self.verb.words in verbs and literal in (None, self.verb.literal)


ANY_EVENT = Event()


class Period(Struct, frozen=True):
    """`since <= stamp < until`. "At eight" is some minutes long, and has eight as its `point`."""

    words: str
    since: int | None
    until: int | None
    point: int | None = None
    assumes_day: bool = False  # only a time of day was said, and `words` end with the day that was taken


class ScopePhrase(Struct, frozen=True, kw_only=True):
    period: Period | None = None
    weekdays: frozenset[Weekday] | None = None
    after: Event | None = None
    before: Event | None = None
    during: Event | None = None
    adjacent: bool = False  # just before, just after
    open_ended: bool = False  # "since" reaches past the end of its anchor's episode
    episode: str = ""  # an id or a label, as the question spelled it
    edge: Literal["beginning", "end"] | None = None
    robots: frozenset[str] | None = None  # whose records count together, if not everyone's

    @property
    def anchors(self) -> list[Event]:
        return [event for event in (self.after, self.before, self.during) if event]


UNSCOPED = ScopePhrase()


class Request(Struct, frozen=True, kw_only=True):
    """`wanted` is a measure of the events, an aspect of the things, or a summary."""

    wanted: Measure | Aspect | Summary
    events: tuple[Event, ...] = ()
    scope: ScopePhrase = UNSCOPED
    # Of a Select
    pick: Literal["longest", "shortest", "attempts"] | None = None
    limit: int | None = None  # "the last three steps"
    every: bool = False  # all that match, where the latest would be meant otherwise
    group: Field | Thing | None = None  # a thing is a kind: "per ward"
    across: Literal["most", "least", "mean"] | None = None
    above: float | None = None  # it asks whether the number is greater
    is_sum_unsaid: bool = False  # that may be of the longest stretch, or of them all
    # Of a State
    things: tuple[Thing, ...] = ()
    place: Thing | None = None
    states: tuple[str, ...] = ()
    measure: Literal["values", "count", "exists", "none"] = "values"
    side: Any = None
    # Of either
    besides: frozenset[str] | None = None  # "apart from the towels"
    joint: By | Literal["then", "but_not"] | None = None  # between the events, where it is not "and"
    second: "Request | None" = None  # whose events and scope are set against these
    doubted: tuple[Step, ...] | bool = False  # it is to be held against the camera; or these very steps are
    robots: tuple[str, ...] = ()  # each of which is to answer for itself; with none, all count together
    among: Among | None = None  # makes one answer of theirs
    denied: bool = False  # it is their "no" that is looked for
    own: tuple["Request", ...] = ()  # one for each robot, where "that" is something else for each
    story: Story | None = None  # what it asks for, if the memory has more than steps
    otherwise: "Request | None" = None  # what the same words ask of the steps, should the poses not tell
    is_elliptic: bool = False  # it is the last question, with a part changed

    @property
    def event(self) -> Event:
        return self.events[0] if self.events else ANY_EVENT

    @property
    def field(self) -> Field | None:
        """The one whose values are listed, counted or ranked."""
        listed = self.wanted.distinct if isinstance(self.wanted, Count) else self.wanted
        ranked = self.group if self.across and isinstance(self.group, Field) else None
        return listed.field if isinstance(listed, Values) else ranked

    @property
    def is_aggregate(self) -> bool:
        """Whether it asks for a number about any number of records, which can then be grouped or compared."""
        wanted = self.wanted
        is_number = isinstance(wanted, BaseMeasure) and wanted.shape == "number"
        return is_number and not isinstance(wanted, Age | DistanceToGoal)

    def about(self, field: Field) -> "Request":
        if isinstance(self.wanted, Values):
            return replace(self, wanted=Values(field))
        return replace(self, group=field) if self.across else replace(self, wanted=Count(Values(field)))


# What the question words ask for.
WHAT, WHERE_TO, WHERE = Values(Field.OBJECT), Values(Field.TARGET), Values(Field.PLACE)
WHEN, WHEN_ENDED, WHY, WHICH_TASK = Values(Field.START), Values(Field.END), Values(Field.REASON), Values(Field.TASK)
OF_THINGS = (Field.OBJECT, Field.TARGET)


class NotUnderstoodError(Exception):
    """The message says what could not be read."""
