"""Env-QA's role values: their vocabulary, and the way from a sentence to them and back."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from envqa.ithor.names import OBJECT_TYPES, english
from envqa.ithor.room_state import COLOURS, MATERIALS


class Roles(NamedTuple):
    """In the order of `records.answers.ROLES`."""

    action: str = ""
    subjects: str = ""
    prep: str = ""
    objects: str = ""
    state: str = ""
    number: str = ""
    yes_no: str = ""
    order: str = ""


_NAMES = (
    *map(english, OBJECT_TYPES),
    "apple slice", "books", "bread slice", "egg cracked", "lettuce slice", "paper towel", "phone", "plants",
    "potato slice", "table", "target circle", "tomato slice",
)  # fmt: skip
# Every value that each role can take, besides being empty: the classes of a model's heads.
VOCABULARY: dict[str, tuple[str, ...]] = {
    "action": (
        "moving", "opening", "closing", "turning on", "turning off", "putting", "slicing", "breaking", "making",
        "cleaning", "using up", "filling", "emptying", "throwing", "thrown", "pushing", "tidying",
    ),
    "subjects": _NAMES,
    "prep": ("on", "in", "next to", "to", "to break", "to hit", "out of", "near", "with"),
    "objects": _NAMES,
    "state": (
        *COLOURS, *MATERIALS, "coffee", "water", "wine", "clean", "cleaned", "close", "closed", "broken", "complete",
        "dirty", "empty", "full", "off", "open", "opened", "sliced", "nothing",
    ),
    "number": tuple(map(str, range(15))),
    "yes_no": ("yes", "no", "unanswerable"),
    "order": ("former", "latter"),
}  # fmt: skip

_ROLE_OF = {
    spelling: (role, value)
    for role, values in VOCABULARY.items()
    if role != "objects"
    for value in values
    for spelling in (value, *([value.replace(" ", "")] if role == "subjects" else []))
} | {"glassbottle": ("subjects", "bottle"), "glass bottle": ("subjects", "bottle")}
_TERM = re.compile(rf"\b({'|'.join(sorted(_ROLE_OF, key=len, reverse=True))}|\d+|not|never)\b")
_SYNONYMS = {"opened": "open", "close": "closed", "cleaned": "clean"}


def read_roles(sentence: str) -> Roles | None:
    """The sentence's plain meaning. None if it has no known word, is negated, or gives a role two values."""
    values: dict[str, str] = {}
    for role, value in _terms(sentence):
        if role == "subjects" and role in values:
            role = "objects"
        if not role or role in values:
            return None
        values[role] = value
    return Roles(**values) if values else None


def spell(roles: Sequence[str]) -> str:
    """The sentence that has these role values."""
    action, subject, prep, target, *rest = roles
    words = [prep, "the", subject] if prep and subject and not (action or target) else [action, subject, prep, target]
    return " ".join(word for word in (*words, *rest) if word)


def options_of(question: str) -> list[str]:
    """The alternatives of an order question, as its text has them; none for any other question."""
    if "first" not in question and "later" not in question:
        return []
    clauses = [clause for clause in question.split(",") if " or " in clause]
    return [option.strip() for option in clauses[-1].split(" or ")] if clauses else []


def _terms(sentence: str) -> Iterator[tuple[str, str]]:
    """Known terms from left to right, the longest at each place. A negation has no role."""
    for term in _TERM.findall(" ".join(sentence.lower().replace("n't", " not").split())):
        role, value = ("number", term) if term.isdigit() else _ROLE_OF.get(term, ("", term))
        yield role, value.removesuffix(" basin") if role == "subjects" else _SYNONYMS.get(value, value)
