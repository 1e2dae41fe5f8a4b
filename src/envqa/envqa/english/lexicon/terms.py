"""Nouns and verbs, tied to what they name in a memory."""

from msgspec import Struct


class Thing(Struct, frozen=True):
    """An object or a place. With neither `names` nor `similar`, it is something that the memory never met."""

    words: str
    names: frozenset[str] = frozenset()  # the recorded names that it stands for
    similar: frozenset[str] = frozenset()  # those that people also call so: a mug, for "cup"
    plural: bool = False
    known: bool = True  # whether the word is in any vocabulary
    literal: bool = True  # whether it was called by its own name, without description
    aside: str = ""  # description that no record can check
    typed: str = ""  # the whole phrase, which a camera can look for

    @property
    def is_any(self) -> bool:
        return self.words == "anything"


class Verb(Struct, frozen=True):
    words: str
    family: str
    actions: frozenset[str]  # the recorded actions that it names
    implying: frozenset[str] = frozenset()  # those that do it by the way: delivering is one way to put
    literal: bool = True  # whether it is the action's own word
    with_object: "Verb | None" = None  # to move to the sink is to go, unless the question asks what was moved
