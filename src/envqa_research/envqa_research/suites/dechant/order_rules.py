"""What the training plans say of the order of steps: the best blind guess at the four temporal types."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from typing_extensions import Self

from envqa.ithor.actions import Action
from envqa.records.pddl import Deed, short_form
from envqa_research.suites.dechant.generator import neighbours, ordered_pairs
from envqa_research.suites.dechant.options import named_steps

_LEVELS = 3
_MARGIN = 0.1  # in plans: how far ahead an answer must be to overrule a more general rule


class _Case(NamedTuple):
    kind: str  # "first", "just_before" or "just_after"
    steps: tuple[str, ...]  # in short form

    def variables(self, level: int) -> dict[str, str]:
        """For every name at level 0, for the objects handled at level 1, and for none at level 2."""
        steps = [step.split() for step in self.steps]
        handled = (name for action, *names in steps if action != Action.GOTO.lower() for name in names[:1])
        hidden = ((name for _, *names in steps for name in names), handled, ())[level]
        return {name: f"${number}" for number, name in enumerate(dict.fromkeys(hidden))}

    def cue(self, level: int) -> str:
        variables = self.variables(level)
        return "|".join((self.kind, *(_renamed(step, variables) for step in self.steps)))


@dataclass(frozen=True, slots=True)
class OrderRules:
    """A rule such as "first|pickupobject $0|putobject $0 $1" gives a step. One with more names overrules it."""

    rules: Mapping[str, str]

    @classmethod
    def fit(cls, plans: Iterable[tuple[Deed, ...]]) -> Self:
        weights: dict[_Case, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for plan, count in Counter(plans).items():
            for asked in _cases(plan):
                for case, answer in asked:
                    weights[case][answer] += count / len(asked)  # as likely as it is to be asked
        rules: dict[str, str] = {}
        for level in range(_LEVELS):
            rules |= cls(rules)._exceptions(weights, level)
        return cls(rules)

    def answer(self, kind: str, text: str) -> str:
        """Empty for a question of another type, and where no rule applies."""
        steps = named_steps(text)
        if kind in ("just_before", "just_after"):
            return self._guess(_Case(kind, tuple(steps)))
        first = self._guess(_Case("first", tuple(sorted(steps)))) if kind.startswith("before") else ""
        return ("yes" if first == steps[0] else "no") if first and kind == "before_yes_no" else first

    def _guess(self, case: _Case) -> str:
        for level in reversed(range(_LEVELS)):
            if step := self.rules.get(case.cue(level)):
                return _renamed(step, {variable: name for name, variable in case.variables(level).items()})
        return ""

    def _exceptions(self, weights: Mapping[_Case, Mapping[str, float]], level: int) -> dict[str, str]:
        """The rules of that level which do better than those so far."""
        tallies: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        defaults = {}
        for case, answers in weights.items():
            cue, variables = case.cue(level), case.variables(level)
            defaults[cue] = _renamed(self._guess(case), variables)
            for answer, weight in answers.items():
                tallies[cue][_renamed(answer, variables)] += weight
        best = {cue: max(tally, key=tally.__getitem__) for cue, tally in tallies.items()}
        return {
            cue: step
            for cue, step in best.items()
            if not defaults[cue] or tallies[cue][step] > tallies[cue][defaults[cue]] + _MARGIN
        }


def _cases(plan: tuple[Deed, ...]) -> Iterator[Sequence[tuple[_Case, str]]]:
    """For each kind, all that may be asked about the plan, with the answers."""
    pairs = [(short_form(earlier), short_form(later)) for earlier, later in ordered_pairs(plan)]
    yield [(_Case("first", tuple(sorted(pair))), pair[0]) for pair in pairs]
    for kind, deeds in (("just_before", plan[::-1]), ("just_after", plan)):
        yield [(_Case(kind, (short_form(anchor),)), short_form(other)) for anchor, other in neighbours(deeds)]


def _renamed(step: str, names: Mapping[str, str]) -> str:
    return " ".join(names.get(word, word) for word in step.split())
