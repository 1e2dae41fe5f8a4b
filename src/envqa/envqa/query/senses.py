"""What a recorded action means: its verb, the part that each argument plays, and what it changes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from envqa.ithor.room_state import STATE_GROUPS
from envqa.records.enums import StrEnum

_STATE_GROUPS = (
    ("water", "coffee", "wine", "full", "empty"),
    *STATE_GROUPS,
    ("locked", "unlocked"),
    ("docked", "undocked"),
    ("charged", "flat"),
    ("armed", "disarmed"),
    ("airborne", "landed"),
)
# PDDL domains often name the actor first and its hand last. Neither is what the step was about.
_ACTOR = re.compile(r"(robot|agent|rover|bot|r2d2|turtlebot|tb|amr|agv)[_-]?\d*", re.IGNORECASE)
_HAND = re.compile(r"((left|right)[_-]?)?(gripper|hand|arm)[_-]?\d*|left|right", re.IGNORECASE)
_WALKED = re.compile(r"(dog|pupp(y|ie)|pet|horse|patient|guest|visitor)s?[_-]?\d*", re.IGNORECASE)

_ANY_LOAD = ("payload", "cargo", "load", "package", "parcel", "product")


class Effect(StrEnum):
    NONE = "none"
    TAKE = "take"  # the thing is in the hand
    PUT = "put"  # the thing is at the target, or without one somewhere unrecorded
    GO = "go"  # the robot is at the target
    CLEAR = "clear"  # nothing is in or on the thing
    FILL = "fill"  # the thing holds the target, a liquid


class Relation(StrEnum):
    """How a second thing takes part in a step. The values are the fields of a query's `Steps`."""

    TO = "to"
    FROM = "from_"
    NEAR = "near"
    WITH = "with_"
    HIT = "hit"
    BREAK = "break_"
    OTHER = "other"  # behind, under, left of: nothing that a step records


class Category(Enum):
    OTHER = auto()
    COLLISION = auto()
    RECOVERY = auto()
    STALL = auto()
    LOADING = auto()  # puts things in, without saying which


@dataclass(frozen=True, slots=True, kw_only=True)
class Sense:
    """`verb` and `family` are for the English alone."""

    verb: str  # as the action spells it: "grasp", "hand over"
    family: str  # the verb that stands for all its synonyms: "pick up"
    implied: str = ""  # the object that is part of the name, such as the dishwasher in LoadDishwasher
    relation: Relation = Relation.TO  # of the last argument
    effect: Effect = Effect.NONE
    state: str = ""  # that the thing is left in
    category: Category = Category.OTHER
    may_go: bool = False  # a bare `move` moves a thing or the robot, as its arguments tell
    is_at: bool = False  # a lone argument is where it happens, as in `dock charger`
    actors: frozenset[str] = frozenset()  # the robots' own names, besides those that say what they are


@dataclass(frozen=True, slots=True)
class Meaning:
    """A step's arguments, by the part that they play."""

    sense: Sense
    effect: Effect
    thing: str = ""
    target: str = ""
    source: str = ""
    names: tuple[str, ...] = ()  # everything that takes part
    actor: str = ""  # a first argument that was taken for the robot

    @property
    def subject(self) -> str:
        """What the step is about: in `scan_barcode box` the box, though the barcode is its thing."""
        is_about_argument = self.thing == self.sense.implied and self.effect is Effect.NONE
        return (self.target if is_about_argument else "") or self.thing

    @property
    def destination(self) -> str:
        """Where the thing, or the robot, is afterwards. Empty if that is not recorded."""
        moves = self.effect in (Effect.PUT, Effect.GO) and self.sense.relation is Relation.TO
        return self.target if moves else ""


Senses = Mapping[str, Sense]  # it lists the recorded actions, and gives a sense for any other too


@lru_cache(maxsize=1 << 14)
def meaning_of(sense: Sense, args: tuple[str, ...]) -> Meaning:
    if len(args) > 1 and (args[0] in sense.actors or is_actor(args[0])):
        return replace(_parts(sense, args[1:], has_actor=True), actor=args[0])
    return _parts(sense, args, has_actor=False)


def _parts(sense: Sense, names: tuple[str, ...], *, has_actor: bool) -> Meaning:
    if len(names) > 1 and sense.effect in (Effect.TAKE, Effect.PUT) and is_hand(names[-1]):
        names = names[:-1]
    if sense.verb == "walk" and names and _WALKED.fullmatch(names[0]):
        return Meaning(sense, Effect.NONE, names[0], names[-1] * (len(names) > 1), "", names)
    if sense.effect is Effect.GO or (sense.may_go and (len(names) < 2 or (has_actor and len(names) == 2))):
        source = names[0] if len(names) == 2 else ""
        names = names or ((sense.implied,) if sense.implied else ())
        return Meaning(sense, Effect.GO, "", names[-1] if names else "", source, names)
    is_named = bool(names) and sense.implied.replace("_", "") in names[0].lower().replace("_", "")
    is_named |= sense.implied in _ANY_LOAD and len(names) > 1  # drop_payload medkit roof
    if sense.implied and not is_named:
        names = (sense.implied, *names)
    thing, others = (names[0] if names else ""), names[1:]
    if sense.effect is Effect.TAKE or sense.relation is Relation.FROM:
        return Meaning(sense, sense.effect, thing, "", others[0] if others else "", names)
    return Meaning(sense, sense.effect, thing, others[-1] if others else "", others[0] if others[1:] else "", names)


def is_actor(name: str) -> bool:
    """By its spelling alone."""
    return _ACTOR.fullmatch(name) is not None


def is_hand(name: str) -> bool:
    return _HAND.fullmatch(name) is not None


def state_group(state: str) -> tuple[str, ...]:
    """The states that exclude one another, this one among them."""
    return next((group for group in _STATE_GROUPS if state in group), (state,))
