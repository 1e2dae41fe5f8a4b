"""Every question that may be asked, and a choice among them in which no answer prevails."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from random import Random
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Candidate(NamedTuple):
    template: str
    text: str
    answer: str
    group: str = ""  # what is to be balanced, where that is not the answer itself


def balanced(candidates: Iterable[Candidate], count: int, rng: Random) -> list[Candidate]:
    """Templates take turns, and within a template its answers do."""
    grouped: dict[str, dict[str, list[Candidate]]] = defaultdict(lambda: defaultdict(list))
    for candidate in dict.fromkeys(candidates):
        grouped[candidate.template][candidate.group or candidate.answer].append(candidate)
    templates = [_levelled(list(answers.values()), rng) for answers in grouped.values()]
    return list(islice(_in_turn(templates, rng), count))


def _levelled(answers: list[list[Candidate]], rng: Random) -> list[Candidate]:
    """The commonest answer gets no more questions than the next one."""
    most = sorted(map(len, answers))[-2] if len(answers) > 1 else 1
    return list(_in_turn([rng.sample(group, min(len(group), most)) for group in answers], rng))


def _in_turn(groups: list[list[T]], rng: Random) -> Iterator[T]:
    for turn in zip_longest(*rng.sample(groups, len(groups))):
        yield from (item for item in turn if item is not None)
