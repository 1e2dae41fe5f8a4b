"""Something true of an episode, paired with something false that its wording does not give away.

A negative is drawn in proportion to its frequency f, and can only be drawn where it is absent, so it turns up at the
rate f(1 - f). Positives are thinned by (1 - f) to turn up at that rate too. Otherwise "was there a cabinet?" would
nearly always get "yes".
"""

from collections.abc import Callable, Iterator, Mapping
from random import Random
from typing import TypeVar

from envqa.ithor.wording import WORDINGS, is_sayable, may_mean
from envqa.records.pddl import Deed
from envqa_research.suites.dechant.frequencies import Frequencies
from envqa_research.suites.dechant.summary import EpisodeSummary

T = TypeVar("T", str, Deed)
_LEAST_WEIGHT = 1e-3  # for what every training episode has


def object_contrasts(summary: EpisodeSummary, frequencies: Frequencies, rng: Random) -> Iterator[tuple[str, str]]:
    if summary.seen is None:
        return iter(())
    present = summary.seen | summary.glimpsed | {"floor"}  # which has no sightings
    absent = {
        name: share
        for name, share in frequencies.objects.items()
        if not any(may_mean(name, other) for other in present)
    }
    return _contrasts({name: frequencies.objects.get(name, 0.0) for name in summary.seen}, lambda _: absent, rng)


def action_contrasts(summary: EpisodeSummary, frequencies: Frequencies, rng: Random) -> Iterator[tuple[Deed, Deed]]:
    """The false deed has the verb of the true one."""

    def undone(deed: Deed) -> dict[Deed, float]:
        verb = WORDINGS[deed.action].verb
        done = [
            other
            for other in (*summary.deeds, *summary.child_deeds)
            if other.action in WORDINGS and WORDINGS[other.action].verb == verb
        ]
        return {
            candidate: share
            for candidate, share in frequencies.deeds.get(deed.action, {}).items()
            if not any(_may_describe(candidate, other) for other in done)
        }

    shares = {deed: frequencies.deeds.get(deed.action, {}).get(deed, 0.0) for deed in summary.deeds if is_sayable(deed)}
    return _contrasts(shares, undone, rng)


def _may_describe(candidate: Deed, done: Deed) -> bool:
    if not is_sayable(done):  # it lacks an argument, which might have been any
        return set(done.args) <= set(candidate.args)
    return all(may_mean(name, other) for name, other in zip(candidate.args, done.args, strict=False))


def _contrasts(
    true: Mapping[T, float], false_like: Callable[[T], Mapping[T, float]], rng: Random
) -> Iterator[tuple[T, T]]:
    """Nothing is used twice. There is at least one pair wherever one is possible."""
    used: set[T] = set()
    # Each positive's chance to be kept is 1 - f. The first is kept in any case.
    draws = {positive: rng.random() / max(1 - true[positive], _LEAST_WEIGHT) for positive in sorted(true)}
    for positive in sorted(draws, key=draws.__getitem__):
        if used and draws[positive] >= 1:
            return
        if false := {negative: share for negative, share in false_like(positive).items() if negative not in used}:
            (negative,) = rng.choices(list(false), list(false.values()))
            used.add(negative)
            yield positive, negative
