"""What each `<slot>` of the grammar accepts, where it is a thing, a state or a number."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.nouns import GENERAL, GENERAL_PLACES
from envqa.english.lexicon.terms import Thing
from envqa.english.lexicon.verbs import ROBOT_STATES
from envqa.english.lexicon.words import (
    AUXILIARIES,
    DETERMINERS,
    GUARDED,
    QUESTION_WORDS,
    RUN,
    RUNS,
    Words,
    ordinal,
    singular,
    trimmed,
)
from envqa.english.parse.clauses import read_event
from envqa.english.parse.phrases import preposition_at, read_thing
from envqa.english.parse.tree import ANYTHING, IT, ROOM, THERE
from envqa.ithor.room_state import COLOURS
from envqa.query.base import Field
from envqa.query.senses import Relation

_GROUPS = {field.value: field for field in Field if field not in (Field.NAME, Field.START, Field.END, Field.RUN)} | {
    word: Field(field)
    for field, words in {
        "day": "when date", "action": "step", "place": "where location", "target": "destination",
        "object": "thing item", "outcome": "result", "reason": "why cause", "run": f"{RUN} {RUNS}",
    }.items()
    for word in words.split()
}  # fmt: skip
_LONGEST_PHRASE = 20
_PARTICIPLES = ("ed", "ken", "cut", "shut", "lit")


class ThingSlots:
    """Reads the slots of one question, each run of words once."""

    def __init__(self, lexicon: Lexicon, originals: Mapping[str, str]) -> None:
        """`originals` are the words that were typed, by those that they became in normal form."""
        self._lexicon, self._originals = lexicon, originals
        self._read: dict[tuple[str, Words], Any] = {}

    def __call__(self, kind: str, words: Words) -> Any:
        if (kind, words) not in self._read:
            inner = trimmed(words)
            self._read[kind, words] = getattr(self, kind)(inner) if inner else None
        return self._read[kind, words]

    def thing(self, words: Words) -> Thing | None:
        """With any description of where it is, which is set aside."""
        if thing := read_thing(words, self._lexicon):
            return None if not thing.known and read_event(words, self._lexicon) else self._typed(thing, words)
        for at in range(1, len(words) - 1):
            found = preposition_at(words, at)
            if found and found[1] in (Relation.NEAR, Relation.OTHER) and words[at] != "between":
                thing, other = (read_thing(part, self._lexicon) for part in (words[:at], words[at + len(found[0]) :]))
                if thing and other and thing.names and not thing.aside.endswith("ed"):
                    aside = " ".join((*thing.aside.split(), *words[at:]))
                    return self._typed(replace(thing, literal=False, aside=aside), words)
        return None

    def recorded(self, words: Words) -> Thing | None:
        return self("thing", words) if self._lexicon.nouns.is_recorded(words[words[0] == "the" :] or words) else None

    def original(self, word: str) -> str:
        return self._originals.get(word, word)

    def _typed(self, thing: Thing, words: Words) -> Thing:
        if thing in (IT, THERE) or thing.is_any:
            return thing
        typed = " ".join(map(self.original, words[words[0] in DETERMINERS :]))
        return replace(thing, typed=re.sub(r"^(any|some)(one|body)\b", "person", typed))

    def phrase(self, words: Words) -> Thing | None:
        """Any words that could describe what a picture shows. A model would pass over a time or a negation."""
        is_plain = len(words) <= _LONGEST_PHRASE and GUARDED.isdisjoint(
            word for word, following in zip(words, (*words[1:], ""), strict=True) if following != "aid"
        )
        is_vague = {"anything", "something", "everything", "it", "be", "is"} & set(words)
        if (thing := self("thing", words)) or not is_plain or is_vague:
            return thing or None
        typed = self._typed(Thing(""), words).typed
        return Thing(typed, known=False, literal=False, typed=typed) if typed else None

    def caption(self, words: Words) -> Thing | None:
        """A whole question about a picture, as it is put to one."""
        is_timeless = (GUARDED - QUESTION_WORDS - AUXILIARIES | {"when", "why", "often", "you"}).isdisjoint(words)
        return Thing("anything", typed=" ".join(map(self.original, words))) if is_timeless else None

    def look(self, words: Words) -> str | None:
        return words[0] if len(words) == 1 and words[0] in (*COLOURS, "wet", "blocked") else self.state(words)

    def words(self, words: Words) -> Words:
        return words

    def group(self, words: Words) -> Field | Thing | None:
        """What follows "per": a field, or a kind of thing."""
        if words in (("room",), ("rooms",)):
            return ROOM
        if field := _GROUPS.get(singular(" ".join(words))):
            typed = self.original(words[0])
            return Field.EPISODE if typed.startswith("episode") else Field.HOUR if typed.endswith("time") else field
        kind: Thing | None = self("thing", words) if len(words) == 1 else None
        return kind if kind and kind.names and not self._lexicon.nouns.is_recorded(words) else None

    def kind(self, words: Words) -> Thing | None:
        """The noun after "which" or "how many"."""
        if len(words) == 1 and singular(words[0]) in GENERAL_PLACES:
            return ROOM if singular(words[0]) == "room" else ANYTHING
        thing = read_thing(words[words[0] == "of" :], self._lexicon) if words[0] not in AUXILIARIES else None
        return thing if thing and (thing.known or len(words) == 1) and thing.words not in ("it", "there") else None

    def plain_kind(self, words: Words) -> Thing | None:
        """Not one that names a field, as "day" does."""
        is_a_field = isinstance(self("group", words), Field) and singular(words[0]) not in GENERAL_PLACES | GENERAL
        return None if is_a_field or self("group", words) == ROOM else self("kind", words)

    def known_kind(self, words: Words) -> Thing | None:
        thing: Thing | None = self("kind", words)
        return thing if thing and thing.known else None

    def state(self, words: Words) -> str | None:
        return self._lexicon.verbs.states.get(words)

    def robot_state(self, words: Words) -> str | None:
        state = self.state(words)
        return state if state in ROBOT_STATES else None

    def adjective(self, words: Words) -> str | None:
        """After "was", a participle is a passive: "was the door opened" asks about a step."""
        return None if words[0].endswith(_PARTICIPLES) and words[0] != "closed" else self.state(words)

    def position(self, words: Words) -> int | None:
        return ordinal(words[0]) if len(words) == 1 else -2 if words == ("second", "to", "last") else None

    def number(self, words: Words) -> int | None:
        if words == ("few",):
            return 3
        return int(words[0]) or None if len(words) == 1 and words[0].isdecimal() and len(words[0]) < 7 else None
