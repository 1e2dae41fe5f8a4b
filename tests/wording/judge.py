"""Whether an answer agrees with a question's label. README.md gives the format."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any

from envqa.records import InputError
from envqa.records.answers import Answer, Status
from envqa.records.enums import StrEnum
from envqa.records.stamps import SECOND, from_iso

MAX_WORDS = 120  # of a summary or a reason


class Verdict(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    ABSTAINED = "abstained"


def judge(label: Mapping[str, Any], answer: Answer) -> Verdict:
    if answer.status is Status.ERROR:
        return Verdict.WRONG
    if answer.status is not Status.ANSWERED:
        return Verdict.RIGHT if answer.status == label["status"] else Verdict.ABSTAINED
    agrees = any(_MATCHERS[kind](answer, value) for option in label["accept"] for kind, value in option.items())
    return Verdict.RIGHT if agrees else Verdict.WRONG


def _plain(text: str) -> str:
    """`Ward 3` and `ward_3` are one name."""
    return re.sub(r"[\W_]", "", text.lower())


def _items(answer: Answer) -> list[str]:
    return answer.answer.split(", ")


def _is_set(answer: Answer, names: list[str]) -> bool:
    return set(map(_plain, _items(answer))) == set(map(_plain, names))


def _is_sequence(answer: Answer, steps: list[str]) -> bool:
    return list(map(_plain, _items(answer))) == list(map(_plain, steps))


def _is_near(text: str, number: float) -> bool:
    try:
        return math.isclose(float(text), number, rel_tol=0.01, abs_tol=0.5)
    except ValueError:
        return False


def _is_number(answer: Answer, number: float) -> bool:
    return _is_near(answer.answer, number)


def _are_numbers(answer: Answer, numbers: list[float]) -> bool:
    given = [item.rpartition(": ")[2] for item in _items(answer)]
    return len(given) == len(numbers) and all(map(_is_near, given, numbers))


def _is_table(answer: Answer, table: dict[str, float]) -> bool:
    given = {_plain(name): value for name, _, value in (item.rpartition(": ") for item in _items(answer))}
    return len(given) == len(table) and all(_is_near(given.get(_plain(name), ""), n) for name, n in table.items())


def _is_within(answer: Answer, spans: list[list[str]]) -> bool:
    try:
        stamps = sorted(map(from_iso, _items(answer)))
    except InputError:
        return False
    return len(stamps) == len(spans) and all(
        from_iso(start) - SECOND <= stamp <= from_iso(end) + SECOND
        for stamp, (start, end) in zip(stamps, spans, strict=True)
    )


def _has_facts(answer: Answer, facts: list[list[str]]) -> bool:
    text = _plain(answer.answer + answer.sentence)
    is_short = all(len(part.split()) <= MAX_WORDS for part in (answer.answer, answer.sentence))
    return is_short and all(any(_plain(spelling) in text for spelling in fact) for fact in facts)


_MATCHERS: dict[str, Callable[[Answer, Any], bool]] = {
    "set": _is_set,
    "sequence": _is_sequence,
    "number": _is_number,
    "numbers": _are_numbers,
    "table": _is_table,
    "times": _is_within,
    "facts": _has_facts,
}
