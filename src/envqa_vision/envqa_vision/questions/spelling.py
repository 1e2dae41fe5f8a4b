"""Typos. An English word is never taken for one, and neither is a slip that may as well be of another word."""

import math
from collections.abc import Collection

from envqa.english.lexicon.spelling import dictionary

_LENGTHS = range(3, 25)
_SHORT = 5  # letters
_KEYS = {key: (row, column + row / 2) for row, keys in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm"))
         for column, key in enumerate(keys)}  # fmt: skip
_VOWELS = frozenset("aeiouy")
_COMMON, _LIKELY, _RARE = 1.0, 0.5, 0.05  # of slips
_EXPECTED = 10  # how much likelier a word is for being one of the questions' own
_LEAST_COUNT = 5000  # in the dictionary, for such a word
_SURE = 0.9


def meanings(typed: str, words: Collection[str]) -> list[str]:
    """Those of `words` that may have been meant, if one surely was, or two that were run together; else `typed`."""
    if typed in words or not (typed.isascii() and typed.isalpha() and len(typed) in _LENGTHS) or typed in dictionary():
        return [typed]
    chances = {
        meant: _slip(typed, meant) * _prior(meant, meant in words)
        for meant in dictionary().edit_distance_1(typed)
        if meant in words or meant in dictionary()
    }
    if not chances:
        splits = ((typed[:at], typed[at:]) for at in range(2, len(typed) - 1))
        return [f"{first} {second}" for first, second in splits if first in words and second in words] or [typed]
    total = sum(chances.values())
    own = sorted(meant for meant in chances if meant in words and _is_plausible(typed, meant))
    if sum(map(chances.__getitem__, own)) < _SURE * total:
        return [typed]
    return [meant for meant in own if chances[meant] > (1 - _SURE) * total] or [typed]


def _is_plausible(typed: str, meant: str) -> bool:
    """An xbox is no box, and a short word is one odd slip from too many things that no dictionary has."""
    return typed[0] in meant[:2] and (_slip(typed, meant) > _RARE or len(typed) > _SHORT)


def _prior(word: str, is_expected: bool) -> float:
    """By the root of its count, since the commonest words are not the commonest names."""
    count = dictionary()[word]
    return _EXPECTED * math.sqrt(max(count, _LEAST_COUNT)) if is_expected else math.sqrt(count)


def _slip(typed: str, meant: str) -> float:
    """How readily `meant` comes out as `typed`, which is one edit from it."""
    if len(typed) < len(meant) or sorted(typed) == sorted(meant):
        return _COMMON
    at = next((at for at, key in enumerate(meant) if key != typed[at]), len(meant))
    intended = meant[at] if len(typed) == len(meant) else meant[max(at - 1, 0) : at + 1]
    return _LIKELY if any(_are_confused(typed[at], key) for key in intended) else _RARE


def _are_confused(key: str, other: str) -> bool:
    return {key, other} <= _VOWELS or (other in _KEYS and math.dist(_KEYS[key], _KEYS[other]) < 1.2)
