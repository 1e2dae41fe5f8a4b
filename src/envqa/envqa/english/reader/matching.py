"""How well an asker's phrase fits a recorded one: by its words, by the lexicon, or by meaning."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from threading import Lock

import numpy as np

from envqa.english.lexicon.lexicon import Lexicon, stem
from envqa.english.lexicon.spelling import corrected
from envqa.english.lexicon.words import DETERMINERS, split_name
from envqa.english.reader.network import Array, network

SURE, POSSIBLE = 0.6, 0.25
_DESCRIBED = 0.85  # the same words, but for a description on one side
_BY_MEANING = 0.8  # so that a name's own words always come first
_MOST_KEPT = 20_000

_meanings: dict[str, Array] = {}
_lock = Lock()


def forget_meanings() -> None:
    with _lock:
        _meanings.clear()
    _by_meaning.cache_clear()


def _meanings_of(phrases: Sequence[str]) -> Array:
    with _lock:
        if len(_meanings) > _MOST_KEPT:
            _meanings.clear()
        if new := [phrase for phrase in dict.fromkeys(phrases) if phrase not in _meanings]:
            _meanings.update(zip(new, network().meanings(new), strict=True))
        return np.array([_meanings[phrase] for phrase in phrases])


@lru_cache(maxsize=256)
def _by_meaning(asked: str, recorded: tuple[str, ...]) -> dict[str, float]:
    meanings = _meanings_of((asked, *recorded))
    return dict(zip(recorded, network().covering(meanings[0], meanings[1:]).tolist(), strict=True)) if recorded else {}


def likeness(text: str, others: Sequence[str]) -> list[float]:
    """Of whole sentences, as cosines."""
    meanings = _meanings_of((text, *others))
    return list(meanings[1:] @ meanings[0])


def is_a(kind: str, phrase: str) -> bool:
    return _by_meaning(kind, (phrase,))[phrase] >= SURE


class Matcher:
    def __init__(self, lexicon: Lexicon, recorded: Iterable[str]) -> None:
        """A typo is mended towards the `recorded` words."""
        self._lexicon = lexicon
        self._known = {word for phrase in recorded for word in split_name(phrase)}
        self._stems = set(map(stem, self._known))

    def words(self, phrase: str) -> tuple[str, ...]:
        def is_known(word: str) -> bool:
            return stem(word) in self._stems or word in self._lexicon.verbs.forms

        kept = (word for word in split_name(phrase) if word not in DETERMINERS)
        return tuple(corrected(word, is_known, lambda: self._known) for word in kept)

    def base(self, verb: str) -> str:
        head, *rest = self.words(verb) or ("",)
        return " ".join((self._lexicon.verbs.forms.get(head, head), *rest))

    def things(self, phrase: str, names: Iterable[str]) -> dict[str, float]:
        asked = self.words(phrase)
        spelled = {name: words for name in names if (words := split_name(name))}
        if not asked:
            return {}
        plain = {name: [word for word in words if not word.isdecimal()] or words for name, words in spelled.items()}
        phrases = tuple(dict.fromkeys(form for words in plain.values() for form in (" ".join(words), words[-1])))
        meant = _by_meaning(" ".join(asked), phrases)
        of_head = _by_meaning(asked[-1], phrases) if len(asked) > 1 else {}
        listed = self._lexicon.nouns.thing(asked).names
        found = {}
        for name, words in spelled.items():
            whole, head = " ".join(plain[name]), plain[name][-1]
            own, theirs = [stem(word) for word in asked], [stem(word) for word in words]
            if "".join(own) == "".join(theirs):
                found[name] = 1.0
            elif set(own) < set(theirs) or name in listed:
                found[name] = _DESCRIBED + 0.05 * (own[-1] == stem(head))
            elif set(theirs) < set(own) and own[-1] == theirs[-1]:
                found[name] = _DESCRIBED
            elif any(word.isdecimal() or len(word) == 1 for word in set(own) - set(theirs) - {"t"}):
                found[name] = 0.0  # ward 3 is very like ward 5
            elif own[-1] == stem(head):
                found[name] = min(meant[whole], POSSIBLE)  # and so is the green shirt like the grey one
            else:
                described = of_head.get(whole, 0) * (len(plain[name]) == 1 or not set(own).isdisjoint(theirs))
                found[name] = _scaled(max(meant[whole], meant[head] * (len(asked) == 1), described))
        return found

    def verbs(self, phrase: str, verbs: Iterable[str]) -> dict[str, float]:
        asked, bases = self.base(phrase), {verb: self.base(verb) for verb in verbs}
        meant = _by_meaning(f"to {asked}", tuple(dict.fromkeys(f"to {base}" for base in bases.values())))
        own, found = [stem(word) for word in asked.split()], {}
        for verb, base in bases.items():
            theirs = [stem(word) for word in base.split()]
            found[verb] = 1.0 if own == theirs else _scaled(meant[f"to {base}"])
            if own[:1] == theirs[:1] and 1 in (len(own), len(theirs)):  # clean up, put away
                found[verb] = max(found[verb], _DESCRIBED)
        return found

    def actions(self, phrase: str, actions: Iterable[str]) -> dict[str, float]:
        senses = {action: self._lexicon.verbs.senses[action] for action in actions}
        found, verb = self.verbs(phrase, {sense.verb for sense in senses.values()}), self.base(phrase)
        listed = self._lexicon.verbs.verb(verb)
        return {
            action: max(
                found[sense.verb],
                _DESCRIBED * (action in listed.actions or action in listed.implying),
                float(verb.replace(" ", "") == "".join(split_name(action))),
            )
            for action, sense in senses.items()
        }


def _scaled(odds: float) -> float:
    return odds if odds < SURE else SURE + (odds - SURE) * (_BY_MEANING - SURE) / (1 - SURE)
