"""A question as it was understood. Nothing here depends on how it was worded."""

from dataclasses import dataclass
from enum import Enum, auto

from envqa.english.lexicon.senses import Relation
from envqa.records import Outcome, Step

DONE = frozenset({Outcome.SUCCEEDED})
FAILED = frozenset({Outcome.FAILED})
CANCELLED = frozenset({Outcome.CANCELLED})
UNFINISHED = FAILED | CANCELLED
RUNNING = frozenset({Outcome.RUNNING})
ATTEMPTED = frozenset(Outcome)


class Ask(Enum):
    """What is wanted. The value is how a reading names it."""

    WHETHER = "whether"
    WHICH_HAPPENED = "which happened"
    WHICH_FIRST = "which came first"
    WHICH_LATER = "which came later"
    BEFORE_OR_AFTER = "whether the first came before or after the second"
    WHICH_MORE = "which happened more often"
    WHICH_LONGER = "which took longer"
    FIRST_TRY = "whether the first attempt worked"
    STEPS = "which steps"
    WHAT = "what"
    WHERE_DONE = "where it happened"
    WHEN = "when"
    WHEN_ENDED = "when it ended"
    TIME_AGO = "how long ago"
    DAYS_AGO = "how many days ago"
    COUNT = "how many times"
    COUNT_THINGS = "how many things"
    COUNT_DAYS = "on how many days"
    COMMONEST = "what happened most often"
    DURATION = "how long"
    LONGEST = "what took longest"
    SHORTEST = "what took least time"
    DISTANCE = "how far"
    DISTANCE_LEFT = "how far from the goal"
    DESTINATION = "the goal"
    REACHED = "whether the goal was reached"
    WHY = "why"
    SUMMARY = "a summary"
    CURRENT = "what was going on"
    TASKS = "which tasks"
    COUNT_TASKS = "how many tasks"
    PRESENT = "whether there was"
    WHICH_PRESENT = "which there was"
    SEEN = "what was seen"
    WHEN_SEEN = "when it was seen"
    WHERE_SEEN = "where it was seen"
    WHERE_IS = "the place of"
    WHERE_ROBOT = "the robot's place"
    ROBOT_IS_AT = "whether the robot is there"
    ROBOT_IS_IN_STATE = "whether the robot is"
    IS_AT = "whether it is there"
    CONTENTS = "the contents of"
    COUNT_PRESENT = "how many there are"
    HELD = "what is in the hand"
    IS_HELD = "whether it is in the hand"
    STATE = "the state of"
    IS_STATE = "whether it is in a state"
    WHICH_IN_STATE = "which are in a state"
    TIME_IN_STATE = "how long it was in a state"
    LIQUID = "the liquid in"
    COLOUR = "the colour of"
    MATERIAL = "the material of"


@dataclass(frozen=True, slots=True)
class Thing:
    """An object or a place. With neither `names` nor `similar`, it is something that the memory never met."""

    words: str
    names: frozenset[str] = frozenset()  # the recorded names that it stands for
    similar: frozenset[str] = frozenset()  # those that people also call so: a mug, for "cup"
    plural: bool = False
    known: bool = True  # whether the word is in any vocabulary
    literal: bool = True  # whether it was called by its own name, without description
    aside: str = ""  # description that no record can check

    @property
    def is_any(self) -> bool:
        return self.words == "anything"


ANYTHING = Thing("anything")
IT = Thing("it")
THERE = Thing("there")


@dataclass(frozen=True, slots=True)
class Link:
    relation: Relation
    thing: Thing
    words: str  # the preposition as it was asked


@dataclass(frozen=True, slots=True)
class Verb:
    words: str
    family: str
    actions: frozenset[str]  # the recorded actions that it names
    implying: frozenset[str] = frozenset()  # those that do it by the way: delivering is one way to put
    literal: bool = True  # whether it is the action's own word
    with_object: "Verb | None" = None  # to move to the sink is to go, unless the question asks what was moved


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """Steps, or runs of a task, to look for. What is left out can be anything."""

    verb: Verb | None = None
    thing: Thing | None = None
    links: tuple[Link, ...] = ()
    outcomes: frozenset[Outcome] = DONE
    position: int | None = None  # 1: the first such; -1: the last
    times: tuple[int, int | None] | None = None  # the least and the most times that it happened
    negated: bool = False
    ended_well: bool = False  # of a task: the question says "completed", so a run that was only taken on will not do
    tasks: frozenset[str] = frozenset()  # the tasks whose names say the same
    is_task: bool = False  # a task is meant, and no step; any task, if `tasks` is empty
    step: Step | None = None  # "that": the very step of the last answer
    literal: bool = True  # whether it is in the record's own words, and so meant exactly
    aside: tuple[str, ...] = ()

    @property
    def things(self) -> tuple[Thing, ...]:
        return (*([self.thing] if self.thing else []), *(link.thing for link in self.links))


ANY_EVENT = Event()


@dataclass(frozen=True, slots=True)
class Period:
    """`since <= stamp < until`. "At eight" is some minutes long, and has eight as its `point`."""

    words: str
    since: int | None
    until: int | None
    point: int | None = None


class Edge(Enum):
    BEGINNING = auto()
    END = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    """The part of memory that a question is about."""

    period: Period | None = None
    after: Event | None = None
    before: Event | None = None
    during: Event | None = None
    adjacent: bool = False  # just before, just after
    open_ended: bool = False  # "since" reaches past the end of its anchor's episode
    episode: str = ""  # an id or a label, as the question spelled it
    edge: Edge | None = None


UNSCOPED = Scope()


class Total(Enum):
    SUM = "in total"
    MEAN = "on average"
    MOST = "at the longest"
    LEAST = "at the shortest"


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    ask: Ask
    events: tuple[Event, ...] = ()
    things: tuple[Thing, ...] = ()
    place: Thing | None = None
    states: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()  # of the log lines that are meant
    stuck: bool = False  # it is about getting stuck, which is no step
    mishaps: bool = False  # it says "wrong" or "problem", which a collision is too, and not just "fail"
    excepted: Thing | None = None  # "apart from the towels"
    scope: Scope = UNSCOPED
    position: int | None = None  # among sightings, poses or log lines
    limit: int | None = None  # "the last three steps"
    every: bool = False  # all matches, where one would be the default
    total: Total | None = None
    ordered: bool = False  # the events must have happened in this order
    wants_target: bool = False  # WHAT asks for the place or the receiver, not for the thing

    @property
    def event(self) -> Event:
        return self.events[0] if self.events else ANY_EVENT


class NotUnderstoodError(Exception):
    """The message says what could not be read."""
