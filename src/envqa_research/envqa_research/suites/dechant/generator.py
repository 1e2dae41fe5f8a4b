"""DeChant's questions about one episode."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, combinations, islice, pairwise
from random import Random
from typing import TypeVar

from envqa.ithor.wording import gerund, indefinite, infinitive, is_sayable
from envqa.records.pddl import Deed, short_form
from envqa_research.suites.dechant.contrasts import action_contrasts, object_contrasts
from envqa_research.suites.dechant.frequencies import Frequencies
from envqa_research.suites.dechant.summary import EpisodeSummary
from envqa_research.suites.questions import Draft

TYPES = (
    "object_yes_no", "object_either_or", "action_yes_no", "action_either_or", "before_yes_no", "before_either_or",
    "just_before", "just_after", "narration",
)  # fmt: skip

T = TypeVar("T")
Asked = tuple[str, str]  # a question and its answer


def generate(summary: EpisodeSummary, frequencies: Frequencies, rng: Random, per_type: int = 1) -> list[Draft]:
    """Up to `per_type` different questions of each type. With a running `rng`, each epoch gets fresh ones."""
    deeds = summary.deeds
    by_type: dict[str, Iterable[Asked]] = {
        "object_yes_no": _yes_no("was there {}?", object_contrasts(summary, frequencies, rng), indefinite, rng),
        "object_either_or": _either_or(
            "was there {} or {}?", object_contrasts(summary, frequencies, rng), indefinite, str, rng
        ),
        "action_yes_no": _yes_no("did you {}?", action_contrasts(summary, frequencies, rng), infinitive, rng),
        "action_either_or": _either_or(
            "did you {} or {}?", action_contrasts(summary, frequencies, rng), infinitive, short_form, rng
        ),
        "before_yes_no": _before_yes_no(_shuffled(ordered_pairs(deeds), rng), rng),
        "before_either_or": _either_or(
            "which did you do first, {} or {}?", _shuffled(ordered_pairs(deeds), rng), infinitive, short_form, rng
        ),
        "just_before": _neighbours("what did you do just before {}?", deeds[::-1], rng),
        "just_after": _neighbours("what did you do just after {}?", deeds, rng),
        "narration": [("what did you do?", ", ".join(map(short_form, deeds)))] if deeds else [],
    }
    return [Draft(kind, *asked) for kind in TYPES for asked in islice(by_type[kind], per_type)]


def _yes_no(template: str, pairs: Iterable[tuple[T, T]], say: Callable[[T], str], rng: Random) -> Iterator[Asked]:
    return chain.from_iterable(
        rng.sample([(template.format(say(true)), "yes"), (template.format(say(false)), "no")], 2)
        for true, false in pairs
    )


def _either_or(
    template: str, pairs: Iterable[tuple[T, T]], say: Callable[[T], str], answer: Callable[[T], str], rng: Random
) -> Iterator[Asked]:
    """The first of each pair is the answer."""
    return ((template.format(*map(say, rng.sample(pair, 2))), answer(pair[0])) for pair in pairs)


def _before_yes_no(pairs: Iterable[tuple[Deed, Deed]], rng: Random) -> Iterator[Asked]:
    for number, (earlier, later) in enumerate(pairs, start=rng.randrange(2)):
        first, second, answer = (earlier, later, "yes") if number % 2 else (later, earlier, "no")
        yield f"did you {infinitive(first)} before {gerund(second)}?", answer


def ordered_pairs(deeds: tuple[Deed, ...]) -> list[tuple[Deed, Deed]]:
    """Pairs in which every occurrence of the first precedes every occurrence of the second."""
    last = {deed: index for index, deed in enumerate(deeds) if _is_nameable(deed, deeds)}
    return [(earlier, later) for earlier, later in combinations(last, 2) if last[earlier] < deeds.index(later)]


def neighbours(deeds: tuple[Deed, ...]) -> list[tuple[Deed, Deed]]:
    """Each deed that occurs once, with the next."""
    return [pair for pair in pairwise(deeds) if deeds.count(pair[0]) == 1 and _is_nameable(pair[0], deeds)]


def _neighbours(template: str, deeds: tuple[Deed, ...], rng: Random) -> list[Asked]:
    return _shuffled([(template.format(gerund(anchor)), short_form(other)) for anchor, other in neighbours(deeds)], rng)


def _shuffled(items: list[T], rng: Random) -> list[T]:
    return rng.sample(items, len(items))


def _is_nameable(deed: Deed, deeds: tuple[Deed, ...]) -> bool:
    """Whether its wording fits no other deed, such as one of the same action that lacks an argument."""
    return is_sayable(deed) and not any(
        infinitive(other) == infinitive(deed) if is_sayable(other) else other.action == deed.action
        for other in deeds
        if other != deed
    )
