"""The nouns that a question may use, tied to the names in a memory."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

from envqa.english.lexicon.nouns import PARTS, SIMILAR, SYNONYMS
from envqa.english.lexicon.site import Site
from envqa.english.lexicon.terms import Thing
from envqa.english.lexicon.words import DETERMINERS, Words, noun_key, phrases, singular, split_name
from envqa.ithor.names import EXTRA_NAMES, OBJECT_TYPES, english, object_type
from envqa.records.points import point_of

_SAME_AS = {noun_key(word): noun_key([name]) for name, words in SYNONYMS.items() for word in phrases(words)}
_SIMILAR_TO = {noun_key([word]): tuple(map(noun_key, phrases(names))) for word, names in SIMILAR.items()}
_PART_OF = {noun_key([whole]): noun_key([part]) for whole, part in PARTS.items()}


@lru_cache(maxsize=1 << 16)
def name_words(name: str) -> Words:
    return split_name(english(name) if object_type(name) else name)


@cache
def _household() -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """The keys of the household's own names, the keys of every household noun, and the words in them."""
    names = [name_words(name) for name in (*OBJECT_TYPES, *EXTRA_NAMES)]
    others = [*(word for words in SYNONYMS.values() for word in phrases(words)), *((word,) for word in SIMILAR)]
    nouns = [*names, *others, *(name[-1:] for name in names if name[-1] not in ("can", "top"))]
    words = frozenset(part for noun in nouns for word in noun for part in word.split())
    return frozenset(map(noun_key, names)), frozenset(map(noun_key, nouns)), words


def bare(name: str) -> str:
    return " ".join(name_words(name)) or name


@cache
def _household_lexicon() -> "NounLexicon":
    return NounLexicon(map(str.lower, OBJECT_TYPES), Site())


def household_names(words: str) -> frozenset[str]:
    """What a household's records would call it."""
    return _household_lexicon().thing((words,)).names


def _is_identifier(word: str) -> bool:
    return word[0].isdigit() or len(word) == 1


class NounLexicon:
    def __init__(self, names: Iterable[str], site: Site) -> None:
        self._exact: dict[str, set[str]] = defaultdict(set)
        self._kinds: dict[str, set[str]] = defaultdict(set)  # "valve": valve_3; "mug": red_mug
        self._vessels: dict[str, set[str]] = defaultdict(set)  # "water": water_bottle
        self._own_keys, self._household_keys, household_words = _household()
        self.words = set(household_words)
        for name in names:
            self._add(name, name_words(name))
        for name, synonyms in site.objects:
            recorded = set(self._exact.get(noun_key(name_words(name)), ()))
            for synonym in map(split_name, synonyms):
                words = synonym[len(synonym) > 1 and synonym[0] in DETERMINERS :]
                self._exact[noun_key(words)] |= recorded
                self.words.update(words)

    def _add(self, name: str, words: Words) -> None:
        if not words:
            return
        self._exact[noun_key(words)].add(name)
        self.words.update(words)
        stem = words
        while len(stem) > 1 and _is_identifier(stem[-1]):
            stem = stem[:-1]
        kinds = {noun_key(stem[start:]) for start in range(len(stem))} | {noun_key(words[1:])}
        if object_type(name):  # a counter top is no kind of top, nor a garbage can a can
            kinds &= self._household_keys
        elif stem[1:] and stem[0] in ("room", "ward", "zone", "area", "station", "shelf", "dock"):
            kinds.add(stem[0])
        if len(stem) > 1 and not object_type(name):
            self._vessels[noun_key(stem[:-1])].add(name)
        for kind in kinds - {noun_key(words), ""}:
            self._kinds[kind].add(name)

    def is_recorded(self, words: Words) -> bool:
        return noun_key(words) in self._exact

    def knows(self, words: Words) -> bool:
        key = noun_key(words)
        return key in self._exact or key in self._kinds or key in self._household_keys or point_of(key) is not None

    def thing(self, words: Words, modifiers: Words = ()) -> Thing:
        """`modifiers` came before the noun. They choose among such names as `red_mug` and `blue_mug`."""
        key, text = noun_key(words), " ".join(words)
        same = _SAME_AS.get(key, key)
        keys = {key} if key in self._exact else {key, same, *(k for k, name in _SAME_AS.items() if name == same)}
        names = self._named(self._exact, keys | {_PART_OF.get(same, key)})
        kinds = self._named(self._kinds, keys)
        household_kinds = {name for name in kinds if object_type(name)}
        kinds -= household_kinds
        if modifiers and not names:
            said = {*map(singular, modifiers), *map(singular, text.split())}
            kinds = {n for n in kinds if all(singular(w) in said or _is_identifier(w) for w in name_words(n)[:-1])}
        similar = self._named(self._exact, _SIMILAR_TO.get(key) or _SIMILAR_TO.get(same, ()))
        similar |= self._named(self._vessels, keys)
        is_own_name = key in self._exact or key in self._own_keys
        if is_own_name or same != key:
            similar |= household_kinds
        else:
            names |= household_kinds  # "the table", "the lamp"
        numbered = {name for name in kinds if _is_identifier(name_words(name)[-1])}
        names |= numbered if key in self._exact else kinds
        is_own_name = is_own_name and (key in self._exact or key not in _PART_OF)
        plural = singular(text) != text or singular(text.split()[-1]) != text.split()[-1]
        return Thing(
            text,
            frozenset(names),
            frozenset((similar | (kinds if key in self._exact else set())) - names),
            plural,
            literal=is_own_name,
        )

    @staticmethod
    def _named(table: dict[str, set[str]], keys: Iterable[str]) -> set[str]:
        return {name for key in keys for name in table.get(key, ())}


def is_plural(name: str) -> bool:
    return singular(bare(name)) != bare(name)
