"""The notation of the grammar's rules.

    how (many times|often) [in all] <clause>

Brackets hold alternatives, square brackets are optional, and `<name>` is any run of words that the reader of that name
accepts. `<name:label>` stores its value under another label.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from envqa.english.lexicon.words import Words

SlotReader = Callable[[str, Words], Any]  # returns None for words that are not of that kind
Slots = dict[str, Any]


@dataclass(frozen=True, slots=True)
class _Slot:
    kind: str
    label: str


_Element = str | _Slot | tuple[tuple["_Element", ...], ...]
_Sequence = tuple[_Element, ...]


class _Way(NamedTuple):
    """One of a pattern's outermost alternatives, with what lets most questions pass it by."""

    elements: _Sequence
    first_words: frozenset[str] | None
    needs: list[frozenset[str]]


class Pattern:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _ways(self) -> dict[str | None, list[_Way]]:
        """By a question's first word; under None, for any other."""
        options = _alternatives(iter(re.findall(r"<[^>]+>|[][()|]|[^][()|\s]+", self.text)))
        ways = [_Way(option, _first_words(option), _needs(option)) for option in options]
        firsts = {None, *(word for way in ways for word in way.first_words or ())}
        return {word: [way for way in ways if way.first_words is None or word in way.first_words] for word in firsts}

    def may_start_with(self, word: str | None) -> bool:
        return bool(self._ways.get(word, self._ways[None]))

    def match(self, words: Words, read: SlotReader) -> Slots | None:
        """The slots' values, if the pattern covers all the words."""
        for way in self._ways.get(words[0] if words else None, self._ways[None]):
            for group in way.needs:
                if group.isdisjoint(words):
                    break
            else:
                if (slots := next(_matches(way.elements, words, read), None)) is not None:
                    return slots
        return None


def _alternatives(tokens: Iterator[str]) -> tuple[_Sequence, ...]:
    options: list[list[_Element]] = [[]]
    for token in tokens:
        if token in ")]":
            break
        if token == "|":
            options.append([])
        elif token in "([":
            options[-1].append(_alternatives(tokens) + ((),) * (token == "["))
        elif token.startswith("<"):
            kind, _, label = token[1:-1].partition(":")
            options[-1].append(_Slot(kind, label or kind))
        else:
            options[-1].append(token)
    return tuple(map(tuple, options))


def _first_words(elements: _Sequence) -> frozenset[str] | None:
    """None if any word may come first."""
    if not elements or isinstance(elements[0], _Slot):
        return None
    if isinstance(elements[0], str):
        return frozenset({elements[0]})
    firsts = [_first_words(option + elements[1:]) for option in elements[0]]
    return None if None in firsts else frozenset(word for words in firsts for word in words or ())


def _needs(elements: _Sequence) -> list[frozenset[str]]:
    """Groups of words, of each of which a match has one. The last come first, as questions differ most in those."""
    groups = []
    for element in reversed(elements):
        if isinstance(element, str):
            groups.append(frozenset({element}))
        elif isinstance(element, tuple) and all(options := [_needs(option) for option in element]):
            groups.append(frozenset().union(*(option[0] for option in options)))
    return groups


def _matches(elements: _Sequence, words: Words, read: SlotReader) -> Iterator[Slots]:
    if not elements:
        if not words:
            yield {}
        return
    first, rest = elements[0], elements[1:]
    if isinstance(first, str):
        if words and words[0] == first:
            yield from _matches(rest, words[1:], read)
    elif isinstance(first, _Slot):
        # What follows is tried first, since a plain word costs less than a slot; but not if it is all a last slot's.
        is_read_first = bool(rest) and not isinstance(rest[0], str) and isinstance(rest[-1], _Slot)
        for end in range(1 if rest else max(len(words), 1), len(words) + 1):
            if is_read_first and read(first.kind, words[:end]) is None:
                continue
            slots = next(_matches(rest, words[end:], read), None)
            if slots is not None and (value := read(first.kind, words[:end])) is not None:
                yield {first.label: value, **slots}
    else:
        for option in first:
            if option and isinstance(option[0], str) and (not words or words[0] != option[0]):
                continue
            yield from _matches(option + rest, words, read)
