"""The nouns that a question may use, tied to the names in a memory."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from sys import intern

from envqa.english.lexicon.nouns import PARTS, ROOMS, SIMILAR, SYNONYMS
from envqa.english.lexicon.site import Site
from envqa.english.lexicon.terms import Thing
from envqa.english.lexicon.words import (
    DETERMINERS,
    Words,
    noun_key,
    phrases,
    singular,
    split_name,
    stem,
    word_key,
    word_set,
)
from envqa.ithor.names import EXTRA_NAMES, OBJECT_TYPES, english, object_type
from envqa.records.points import point_of

_SAME_AS = {noun_key(word): noun_key([name]) for name, words in SYNONYMS.items() for word in phrases(words)}
_ALSO_CALLED = {name: [key for key in _SAME_AS if _SAME_AS[key] == name] for name in set(_SAME_AS.values())}
_SIMILAR_TO = {noun_key([word]): tuple(map(noun_key, phrases(names))) for word, names in SIMILAR.items()}
_PART_OF = {noun_key([whole]): noun_key([part]) for whole, part in PARTS.items()}
_NAMED_AFTER = word_set("room ward zone area station shelf dock")  # "ward north" is a ward

_Table = dict[str, list[str]]


@lru_cache(maxsize=1 << 12)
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
    lexicon = NounLexicon(Site())
    lexicon.add(map(str.lower, OBJECT_TYPES))
    return lexicon


def household_names(words: str) -> frozenset[str]:
    """What a household's records would call it."""
    return _household_lexicon().thing((words,)).names


def _is_identifier(word: str) -> bool:
    return word[0].isdigit() or len(word) == 1


class NounLexicon:
    """Each table goes from a noun's key to recorded names."""

    def __init__(self, site: Site) -> None:
        self._exact: _Table = defaultdict(list)
        self._numbered: _Table = defaultdict(list)  # "valve": valve_3
        self._described: _Table = defaultdict(list)  # "mug": red_mug
        self._household: _Table = defaultdict(list)  # "table": diningtable
        self._vessels: _Table = defaultdict(list)  # "water": water_bottle
        self._by_last_word: _Table = defaultdict(list)
        self._descriptions: dict[str, Words] = {}  # the words that choose a name among its kind
        self._own_keys, self._household_keys, household_words = _household()
        self.names, self.rooms, self.words = set[str](), set[str](), set(household_words)
        self._kinds = set(self._household_keys)
        self._synonyms: _Table = defaultdict(list)
        for name, synonyms in site.objects:
            for synonym in map(split_name, synonyms):
                words = synonym[len(synonym) > 1 and synonym[0] in DETERMINERS :]
                self._synonyms[noun_key(name_words(name))].append(noun_key(words))
                self._exact.setdefault(noun_key(words), [])
                self.words.update(words)

    def add(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.names:
                self.names.add(name)
                self._add(name)

    def _add(self, name: str) -> None:
        if ROOMS.search(name):
            self.rooms.add(name)
        is_household = object_type(name)
        if not (words := split_name(english(name) if is_household else name)):
            return
        keys, length = [word_key(word) for word in words], len(words)
        for key in (whole := "".join(keys), *self._synonyms.get(whole, ())):
            self._exact[key].append(name)
        self.words.update(words)
        while length > 1 and _is_identifier(words[length - 1]):
            length -= 1
        kinds = {"".join(keys[start:length]) for start in range(length)} | {"".join(keys[1:])}
        if is_household:  # a counter top is no kind of top, nor a garbage can a can
            kinds &= self._household_keys
        elif length > 1:
            kinds.update({words[0]} & _NAMED_AFTER)
            self._vessels["".join(keys[: length - 1])].append(name)
        table = self._household if is_household else self._numbered if _is_identifier(words[-1]) else self._described
        for kind in kinds - {whole, ""}:
            table[kind].append(name)
            self._kinds.add(kind)
        if len(spelled := split_name(name)) > 1:
            self._by_last_word[stem(spelled[-1])].append(name)
        self._descriptions[name] = tuple([intern(singular(word)) for word in words[:-1] if not _is_identifier(word)])

    def ending_in(self, stemmed: str) -> list[str]:
        """The names of several words whose last has that stem."""
        return self._by_last_word.get(stemmed, [])

    def is_recorded(self, words: Words) -> bool:
        return noun_key(words) in self._exact

    def knows(self, words: Words) -> bool:
        return self.knows_key(noun_key(words))

    def knows_key(self, key: str) -> bool:
        return key in self._exact or key in self._kinds or ("," in key and point_of(key) is not None)

    def thing(self, words: Words, modifiers: Words = ()) -> Thing:
        """`modifiers` came before the noun. They choose among such names as `red_mug` and `blue_mug`."""
        key, text = noun_key(words), " ".join(words)
        same = _SAME_AS.get(key, key)
        keys = {key} if key in self._exact else {key, same, *_ALSO_CALLED.get(same, ())}
        names = self._named(self._exact, keys | {_PART_OF.get(same, key)})
        numbered, household_kinds = self._named(self._numbered, keys), self._named(self._household, keys)
        kinds = self._named(self._described, keys) | numbered
        if modifiers and not names:
            kinds = self._fitting(kinds, set(map(singular, modifiers)), text)
        similar = self._named(self._exact, _SIMILAR_TO.get(key) or _SIMILAR_TO.get(same, ()))
        similar |= self._named(self._vessels, keys)
        is_own_name = key in self._exact or key in self._own_keys
        if is_own_name or same != key:
            similar |= household_kinds
        else:
            names |= household_kinds  # "the table", "the lamp"
        names |= numbered & kinds if key in self._exact else kinds
        is_own_name = is_own_name and (key in self._exact or key not in _PART_OF)
        plural = singular(text) != text or singular(text.split()[-1]) != text.split()[-1]
        return Thing(
            text,
            frozenset(names),
            frozenset((similar | (kinds if key in self._exact else set())) - names),
            plural,
            literal=is_own_name,
        )

    def _fitting(self, names: set[str], modifiers: set[str], noun: str) -> set[str]:
        """Those with no word that was not said. Any that have every modifier go first: `big_red_mug`, for "red"."""
        described, said = self._descriptions, modifiers.union(map(singular, noun.split()))
        having = {name for name in names if modifiers.issubset(described[name])}
        exact = {name for name in having or names if said.issuperset(described[name])}
        return exact or having

    @staticmethod
    def _named(table: _Table, keys: Iterable[str]) -> set[str]:
        return set().union(*(table.get(key, ()) for key in keys))


def is_plural(name: str) -> bool:
    return singular(bare(name)) != bare(name)
