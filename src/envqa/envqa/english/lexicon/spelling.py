"""Mending typos. A real English word is never taken for a slip: a cork is not a fork."""

import difflib
from collections.abc import Callable, Collection
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spellchecker import SpellChecker

LONGEST_WORD = 24
# Slips that happen to be in the dictionary, and shorthand.
_SLIPS = {
    "wat": "what", "wen": "when", "u": "you", "ur": "your", "r": "are", "pls": "please", "plz": "please",
    "thx": "thanks", "b4": "before", "till": "until", "til": "until", "yday": "yesterday", "colour": "color",
    "grey": "gray", "fist": "first", "tues": "tuesday", "thurs": "thursday", "sept": "september", "wit": "with",
}  # fmt: skip


@cache
def dictionary() -> "SpellChecker":
    from spellchecker import SpellChecker  # a fifth of a second, spent only on a question with a strange word

    return SpellChecker(distance=1)


def is_english(word: str) -> bool:
    return word in dictionary()


def corrected(word: str, is_known: Callable[[str], bool], known: Callable[[], Collection[str]]) -> str:
    """The known word that is one slip away, or two for a long word."""
    if is_known(word) and word not in ("u", "r"):
        return word
    if word in _SLIPS:
        return _SLIPS[word]
    if not (word.isalpha() and 3 <= len(word) <= LONGEST_WORD) or is_english(word):
        return word
    candidates = [edit for edit in dictionary().edit_distance_1(word) if len(edit) > 2 and is_known(edit)]
    if not candidates and len(word) >= 7:
        candidates = difflib.get_close_matches(word, known(), 1, 0.8)
    return max(candidates, key=lambda edit: _likelihood(word, edit), default=word)


def _likelihood(typed: str, meant: str) -> tuple[bool, bool, bool, int, str]:
    """Swapped and dropped letters are the commonest slips, and the first letter is seldom wrong."""
    swapped = sorted(typed) == sorted(meant)
    return swapped, typed[0] == meant[0], len(meant) > len(typed), dictionary()[meant], meant
