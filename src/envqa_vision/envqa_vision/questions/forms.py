"""A network replies to anything, so it is given only a question that is wholly of a form that it was taught."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from envqa_vision.questions.slots import (
    JOINED_NAMES,
    OWN_NAME,
    SLOT_WORDS,
    read_name,
    read_place,
    read_plural,
    read_step,
)
from envqa_vision.questions.spelling import meanings

_ARTICLES = ("a", "an", "the")
_LONGEST_NAME = 3  # words
_MOST_GUESSES = 16  # at what a question with typos says; only one may make sense
_NO_COMPUTER = ["desk", "top"]  # iTHOR's desktop is one
_SLOT = re.compile(r"<(\w+)>")
_SLOTS: dict[str, tuple[str, Callable[[str], object]]] = {
    "name": (r"(\w+)", read_name),
    "plural": (r"(\w+)", read_plural),
    "place": (r"((?:in|on)(?: (?:or )?(?:in|on))? \w+)", read_place),
    "step": (r"(\w+(?: (?!or |and |before |after )\w+){1,4})", read_step),
}


class Reading(NamedTuple):
    text: str  # in the taught words; empty if the question is refused
    remark: str  # a sentence on the word that is to blame, or on the typos that were mended; or empty


class Forms:
    def __init__(self, forms: Mapping[str, str]) -> None:
        """Each pattern gives the taught wording, as a format string over its slots.

        A pattern has no articles or punctuation. Its slots are `<name>`, `<plural>`, `<place>` and `<step>`.
        """
        self._forms = forms
        self._words = SLOT_WORDS.union(_words(_SLOT.sub("", " ".join(forms))), JOINED_NAMES, _ARTICLES)

    def read(self, question: str, taught: Collection[str]) -> Reading:
        """`taught` are the words that a checkpoint has met."""
        known = self._words.union(taught)
        typed = _words(question)
        options = {word: meanings(word, known) for word in dict.fromkeys(typed)}
        found = {}
        if math.prod(map(len, options.values())) <= _MOST_GUESSES:
            for guess in (dict(zip(options, choice, strict=True)) for choice in product(*options.values())):
                if text := self._reworded(" ".join(map(guess.__getitem__, typed)).split(), taught):
                    found[text] = guess
        if len(found) != 1:
            return _refusal(word for word in typed if word not in known and (found or options[word] == [word]))
        ((text, guess),) = found.items()
        if untaught := [word for word in _words(text) if word not in taught]:
            return _refusal(untaught)
        typos = " and ".join(f'"{word}" as "{meant}"' for word, meant in guess.items() if word != meant)
        return Reading(text, f"I read {typos}." if typos else "")

    def _reworded(self, words: list[str], taught: Collection[str]) -> str:
        marked = [word + OWN_NAME if word in taught and word not in self._words else word for word in words]
        text = " ".join(_with_names_joined([word for word in marked if word not in _ARTICLES]))
        for pattern, wording in self._forms.items():
            if match := re.fullmatch(_SLOT.sub(lambda slot: _SLOTS[slot[1]][0], pattern), text):
                filled = zip(_SLOT.findall(pattern), match.groups(), strict=True)
                values = [_SLOTS[slot][1](part) for slot, part in filled]
                if all(values):
                    return wording.format(*values)
        return ""


def _refusal(strange: Iterable[str]) -> Reading:
    return Reading("", next((f'I was not trained on the word "{word}".' for word in strange), ""))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower())


def _with_names_joined(words: list[str]) -> Iterator[str]:
    """The longest name wins: "toilet paper hanger" becomes one word."""
    start = 0
    while start < len(words):
        runs = (words[start : start + length] for length in range(_LONGEST_NAME, 1, -1))
        run = next((run for run in runs if "".join(run) in JOINED_NAMES and run != _NO_COMPUTER), [words[start]])
        yield "".join(run)
        start += len(run)
