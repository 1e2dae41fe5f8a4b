"""The best blind guess at "what happened?". The official score gives credit by role, so a name is better left out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from typing_extensions import Self

from envqa_research.suites.env_qa.official import role_overlap
from envqa_research.suites.env_qa.roles import VOCABULARY, Roles, read_roles

_NAME = re.compile(rf"\b(?:{'|'.join(sorted(VOCABULARY['subjects'], key=len, reverse=True))})\b")
_LEAST_EXAMPLES = 10
_CANDIDATES = 10


@dataclass(frozen=True, slots=True)
class EventGuesses:
    """Roles by a question's shape: "what happened, after opening $0" gives closing $0."""

    roles: Mapping[str, Sequence[str]]

    @classmethod
    def fit(cls, asked: Iterable[tuple[str, str]]) -> Self:
        """From questions with their answers."""
        answers: dict[str, Counter[Roles]] = defaultdict(Counter)
        for text, answer in asked:
            shapes, variables = _shapes(text)
            if shapes and (roles := read_roles(answer)):
                for shape in shapes:
                    answers[shape][Roles(*(variables.get(value, value) for value in roles))] += 1
        return cls({shape: _best(seen) for shape, seen in sorted(answers.items()) if seen.total() >= _LEAST_EXAMPLES})

    def guess(self, text: str) -> Roles | None:
        shapes, variables = _shapes(text)
        names = {variable: name for name, variable in variables.items()}
        roles = next((self.roles[shape] for shape in shapes if shape in self.roles), None)
        return Roles(*(names.get(value, value) for value in roles)) if roles else None


def _shapes(text: str) -> tuple[list[str], dict[str, str]]:
    """The whole question and its first anchor alone, with a variable for each name. None for another kind."""
    if not (text := text.lower().rstrip("?")).startswith("what happened"):
        return [], {}
    variables = {name: f"${number}" for number, name in enumerate(dict.fromkeys(_NAME.findall(text)))}
    shape = _NAME.sub(lambda name: variables[name[0]], text)
    return list(dict.fromkeys((shape, shape.partition(" and ")[0]))), variables


def _best(answers: Counter[Roles]) -> Roles:
    hedged = Counter(
        Roles(*("" if value in VOCABULARY["subjects"] else value for value in roles)) for roles in answers.elements()
    )
    return max(dict(hedged.most_common(_CANDIDATES)), key=partial(_total_score, answers))


def _total_score(answers: Counter[Roles], guess: Roles) -> float:
    return sum(count * role_overlap(answer, guess) for answer, count in answers.items())
