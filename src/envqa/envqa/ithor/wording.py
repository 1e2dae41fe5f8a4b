"""Steps and places as the papers' questions word them, which is how `t5` and `tsea` were taught."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from envqa.ithor.actions import Action
from envqa.ithor.names import english, with_article
from envqa.ithor.room_state import LIQUIDS
from envqa.records.pddl import Deed


class Wording(NamedTuple):
    verb: str
    gerund: str
    rest: str  # {0} and {1} are the arguments; {prep} is "in" or "on"


WORDINGS: dict[str, Wording] = {
    Action.GOTO: Wording("go to", "going to", "{0}"),
    Action.PICK_UP: Wording("pick up", "picking up", "{0}"),
    Action.PUT: Wording("put", "putting", "{0} {prep} {1}"),
    Action.SLICE: Wording("slice", "slicing", "{0}"),
    Action.CLEAN: Wording("clean", "cleaning", "{0}"),
    Action.HEAT: Wording("heat", "heating", "{0}"),
    Action.COOL: Wording("cool", "cooling", "{0}"),
    Action.TOGGLE: Wording("turn on", "turning on", "{0}"),
    Action.OPEN: Wording("open", "opening", "{0}"),
    Action.CLOSE: Wording("close", "closing", "{0}"),
    Action.TURN_ON: Wording("turn on", "turning on", "{0}"),
    Action.TURN_OFF: Wording("turn off", "turning off", "{0}"),
    Action.FIND: Wording("find", "finding", "{0}"),
    Action.MOVE: Wording("move", "moving", "{0} to {1}"),
    Action.MOVE_OUT: Wording("move", "moving", "{0} out of {1}"),
    Action.PUT_NEAR: Wording("put", "putting", "{0} near {1}"),
    Action.BREAK: Wording("break", "breaking", "{0}"),
    Action.THROW: Wording("throw", "throwing", "{0}"),
    Action.THROW_TO_HIT: Wording("throw", "throwing", "{0} to hit {1}"),
    Action.THROW_TO_BREAK: Wording("throw", "throwing", "{0} to break {1}"),
    Action.PUSH: Wording("push", "pushing", "{0}"),
    Action.FILL: Wording("fill", "filling", "{0} with {1}"),
    Action.EMPTY: Wording("empty", "emptying", "{0}"),
    Action.DIRTY: Wording("make", "making", "{0} dirty"),
    Action.USE_UP: Wording("use up", "using up", "{0}"),
    Action.TIDY: Wording("tidy", "tidying", "{0}"),
}
_BASINS = {"sinkbasin": "sink", "bathtubbasin": "bathtub"}
_HOLLOW = frozenset({
    "bathtub", "bowl", "box", "cabinet", "cup", "drawer", "fridge", "garbagecan", "laundryhamper", "microwave", "mug",
    "pan", "pot", "safe", "sink", "toaster",
})  # fmt: skip


def is_sayable(deed: Deed) -> bool:
    """False for an action that has no wording, and for a step that lacks an argument."""
    wording = WORDINGS.get(deed.action)
    return wording is not None and len(deed.args) == (2 if "{1}" in wording.rest else 1)


def definite(name: str) -> str:
    return name if name in LIQUIDS else f"the {english(name)}"


def indefinite(name: str) -> str:
    return with_article(english(name))


def name_of(record_name: str) -> str:
    """What Env-QA calls an object."""
    return "bottle" if record_name == "glassbottle" else english(without_basin(record_name))


def infinitive(deed: Deed) -> str:
    """As in "put the knife in the fridge"."""
    return f"{WORDINGS[deed.action].verb} {_rest(deed, definite)}"


def gerund(deed: Deed, spell: Callable[[str], str] = definite) -> str:
    """As in "putting the knife in the fridge"."""
    return f"{WORDINGS[deed.action].gerund} {_rest(deed, spell)}"


def preposition(place: str) -> str:
    return "in" if without_basin(place) in _HOLLOW else "on"


def without_basin(name: str) -> str:
    return _BASINS.get(name, name)


@cache
def may_mean(name: str, other: str) -> bool:
    """Whether somebody might call `other` by `name`: a butter knife is a knife, and a basin is its sink."""
    return f" {english(without_basin(other))}".endswith(f" {english(without_basin(name))}") or (
        (name, other) == ("glassbottle", "bottle")
    )


def _rest(deed: Deed, spell: Callable[[str], str]) -> str:
    return WORDINGS[deed.action].rest.format(*map(spell, deed.args), prep=preposition(deed.args[-1]))
