"""The names and steps that a question may hold. Each is read from any spelling, and written in the taught one."""

import re
from dataclasses import dataclass

from envqa.ithor.actions import Action
from envqa.ithor.names import OBJECT_TYPES, english, plural
from envqa.ithor.room_state import LIQUIDS
from envqa.ithor.wording import WORDINGS, gerund, indefinite, infinitive, name_of, preposition
from envqa.records.pddl import Deed

_NAMES = (*map(str.lower, OBJECT_TYPES), "glassbottle", "cart")
# A word for one type only. "Table" and "lamp" could each be several.
_SYNONYMS = {
    "clock": "alarmclock", "couch": "sofa", "counter": "countertop", "phone": "cellphone", "plant": "houseplant",
    "racket": "tennisracket", "refrigerator": "fridge", "remote": "remotecontrol", "sponge": "dishsponge",
    "trashcan": "garbagecan", "tv": "television",
}  # fmt: skip
_SINGULARS = {name: name for name in _NAMES} | _SYNONYMS
_PLURALS = {plural(english(word)).replace(" ", ""): name for word, name in _SINGULARS.items()}
JOINED_NAMES = frozenset(_SINGULARS | _PLURALS)
OWN_NAME = "_"  # follows a type that a checkpoint met in its user's rooms, and iTHOR lacks
_IN_OR_ON = "(?:in|on|into|onto)"
_CLOSED = ("cabinet", "fridge", "microwave")  # what is on one of these is not in it


def _step_pattern(action: str) -> str:
    """As in "put mug in fridge", "putting mug in fridge" or "putobject mug fridge"."""
    verb, doing, rest = WORDINGS[action]
    verbs = f"{verb}|{doing}".replace(" ", " ?") + ("|toggle|toggling" if action == Action.TOGGLE else "")
    rest = rest.replace(" to break ", " to break(?:ing)? ").format(r"(\w+)", r"(\w+)", prep=_IN_OR_ON)
    return rf"(?:{verbs}) {rest}|{action.lower()}" + r" (\w+)" * rest.count(r"(\w+)")


_STEPS = {action: _step_pattern(action) for action in WORDINGS}
_SPELLINGS = (spelling for name in map(english, _NAMES) for spelling in (name, plural(name)))
SLOT_WORDS = frozenset(re.findall(r"[a-z]{2,}", " ".join((*_STEPS.values(), *_SPELLINGS, *LIQUIDS))))


@dataclass(frozen=True, slots=True)
class Name:
    name: str

    def __format__(self, style: str) -> str:
        """`a` is DeChant's, and the others are Env-QA's, in which a basin is its sink."""
        bare = name_of(self.name)
        styles = {"a": indefinite(self.name), "the": f"the {bare}", "at": f"{preposition(self.name)} the {bare}"}
        return (styles | {"bare": bare, "plural": plural(bare)})[style]


@dataclass(frozen=True, slots=True)
class Step:
    deed: Deed

    def __format__(self, style: str) -> str:
        """`event` is Env-QA's, and the others are DeChant's."""
        if style == "event":  # where putting a thing somewhere is moving it there
            return gerund(Deed(Action.MOVE, self.deed.args) if self.deed.action == Action.PUT else self.deed, name_of)
        return infinitive(self.deed) if style == "do" else gerund(self.deed)


def read_name(word: str) -> Name | None:
    name = word.removesuffix(OWN_NAME) if word.endswith(OWN_NAME) else _SINGULARS.get(word)
    return Name(name) if name else None


def read_plural(word: str) -> Name | None:
    return Name(_PLURALS[word]) if word in _PLURALS else None


def read_place(text: str) -> Name | None:
    """As in "in fridge" or "on or in shelf"."""
    *prepositions, word = text.split()
    return None if prepositions == ["on"] and _SINGULARS.get(word) in _CLOSED else read_name(word)


def read_step(text: str) -> Step | None:
    for action, pattern in _STEPS.items():
        if match := re.fullmatch(pattern, text):
            first, *others = filter(None, match.groups())
            if action == Action.FILL:
                names = [read_name(first), Name(others[0]) if others[0] in LIQUIDS else None]
            else:
                names = list(map(read_name, (first, *others)))
            return Step(Deed(action, tuple(name.name for name in names if name))) if all(names) else None
    return None
