"""Which words cover which: "tool" a wrench, and "clean" to mop. The model judges the pairs that it was not taught."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from threading import Lock

import numpy as np

from envqa.english.lexicon.words import noun_key, verb_forms
from envqa.english.reader.kinds import Kinds
from envqa.english.reader.network import Array, network

SURE, POSSIBLE = 0.6, 0.25
_TAUGHT = 0.8  # less than a name's own words get
_CLOSE = 0.5  # a cosine, below which the model's guess is not trusted
_MOST_KEPT = 20_000

_vectors: dict[str, Array] = {}
_lock = Lock()


def forget_phrases() -> None:
    with _lock:
        _vectors.clear()


def vectors_of(phrases: Sequence[str]) -> Array:
    with _lock:
        if len(_vectors) > _MOST_KEPT:
            _vectors.clear()
        if new := [phrase for phrase in dict.fromkeys(phrases) if phrase not in _vectors]:
            _vectors.update(zip(new, network().meanings(new), strict=True))
        return np.array([_vectors[phrase] for phrase in phrases])


def likeness(text: str, others: Sequence[str]) -> list[float]:
    """As cosines."""
    vectors = vectors_of((text, *others))
    return list(vectors[1:] @ vectors[0])


class Meanings:
    def __init__(
        self, kinds: Kinds, keys: Callable[[str], Collection[str]], key: Callable[[str], str], lead: str
    ) -> None:
        """A name is found by each of its `keys`, and a phrase is looked up by its `key`."""
        self._kinds, self._key, self._lead = kinds, key, lead
        self._names = {each: name for name in kinds.covered for each in keys(name)}
        self._names |= {key(name): name for name in kinds.covered}
        self._exact = {name for name in kinds.covered if f"{name}s" in kinds.covered}  # white, and the whites

    def has(self, phrase: str) -> bool:
        return self._key(phrase) in self._names

    def base(self, phrase: str) -> str:
        return phrase if phrase in self._exact else self._names.get(self._key(phrase), phrase)

    def covers(self, asked: str, recorded: str) -> bool:
        return self.base(recorded) in self._kinds.covered.get(self.base(asked), ())

    def are_rivals(self, one: str, other: str) -> bool:
        is_near = self.base(other) in self._kinds.neighbours.get(self.base(one), ())
        return is_near and not (self.covers(one, other) or self.covers(other, one))

    def is_a_kind(self, phrase: str) -> bool:
        return any(not self.covers(member, phrase) for member in self._kinds.covered.get(self.base(phrase), ()))

    def covering(self, asked: str, recorded: Sequence[str]) -> dict[str, float]:
        """A recorded kind may have been the very thing that is asked about, so that is possible and not sure."""
        found = {
            each: _TAUGHT if self.covers(asked, each) else POSSIBLE * self.covers(each, asked) for each in recorded
        }
        is_closed = self.has(asked) and not self.is_a_kind(asked)
        open_ = [e for e in found if not (found[e] or self.are_rivals(asked, e) or (is_closed and self.has(e)))]
        if open_:
            vectors = vectors_of([self._lead + each for each in (asked, *open_)])
            odds, cosines = network().covering(vectors[0], vectors[1:]), vectors[1:] @ vectors[0]
            for each, odd, cosine in zip(open_, odds.tolist(), cosines, strict=True):
                is_guess = cosine < _CLOSE or (self.has(asked) and self.has(each))
                found[each] = odd * (0.3 if is_guess else 0.75)
        return found


@cache
def things() -> Meanings:
    return Meanings(Kinds.of(network().texts["things"]), lambda _: (), lambda phrase: noun_key(phrase.split()), "")


@cache
def verbs() -> Meanings:
    def forms(verb: str) -> list[str]:
        head, space, rest = verb.partition(" ")
        return [form + space + rest for form in verb_forms(head)]

    return Meanings(Kinds.of(network().texts["verbs"]), forms, str, "to ")
