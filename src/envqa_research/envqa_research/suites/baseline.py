"""An answerer that sees only the question. What it scores is what the questions give away."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from typing_extensions import Self

from envqa.ithor.actions import Action
from envqa.package_data import CONFIG
from envqa.records.pddl import Deed
from envqa_research.suites.dechant.order_rules import OrderRules
from envqa_research.suites.env_qa.event_guesses import EventGuesses
from envqa_research.suites.env_qa.roles import VOCABULARY
from envqa_research.suites.files import read_questions
from envqa_research.suites.questions import GoldQuestion, Prediction
from envqa_research.suites.suite import Suite

ALFRED_ORDER = CONFIG / "alfred_order.json"
ENV_QA_EVENTS = CONFIG / "envqa_events.json"
_ACTIONS = {action.lower(): action.value for action in Action}
_ANSWERS_PER_CUE = 2
_HALF_TRUST = 10  # a cue that was seen this often gets half a vote
_CLAUSE_BREAK = re.compile(r", | or | and (?=before )| before (?=\w+ing )")
_NAME = re.compile(rf"\b(?:an? )?(?:{'|'.join(sorted(VOCABULARY['subjects'], key=len, reverse=True))})\b")

Tally = tuple[int, Mapping[str, int]]  # how many questions had a cue, and how many of those had each answer


@dataclass(frozen=True, slots=True)
class QuestionOnlyBaseline:
    """A question's cues are its wording, its shape and each of its clauses. Each votes for the answers it came with.

    DeChant's temporal questions are put to rules that are counted from the training plans, which do better.
    """

    suite: Suite
    source: str  # what it was fitted on
    tallies: Mapping[str, Tally]
    order: OrderRules
    events: EventGuesses

    @classmethod
    def fit(cls, suite: Suite, questions: Iterable[GoldQuestion], source: str) -> Self:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for question in (questions := list(questions)):
            offered = suite.offered(question.text)
            label = f"#{offered.index(question.answer)}" if question.answer in offered else question.answer
            for cue in _cues(question.type, question.text):
                counts[cue][label] += 1
        tallies = {cue: (seen.total(), dict(seen.most_common(_ANSWERS_PER_CUE))) for cue, seen in counts.items()}
        order = OrderRules.fit(_plan(question.answer) for question in questions if question.type == "narration")
        return cls(suite, source, tallies, order, EventGuesses.fit((q.text, q.answer) for q in questions))

    @classmethod
    def load(cls, suite: Suite, training: Path | None = None) -> Self:
        """Fitted on a file of questions, or without one the suite's shipped baseline."""
        if training:
            return cls.fit(suite, read_questions(training, suite), str(training))
        votes, order, events = (
            json.loads(path.read_text(encoding="utf-8"))
            for path in (CONFIG / f"{suite.name}_baseline.json", ALFRED_ORDER, ENV_QA_EVENTS)
        )
        tallies = {cue: (total, top) for cue, total, top in votes["cues"]}
        return cls(suite, votes["source"], tallies, OrderRules(order["rules"]), EventGuesses(events["roles"]))

    def hedged_answer(self, kind: str, text: str) -> Prediction:
        """For a score that gives partial credit."""
        return self.events.guess(text) or self.answer(kind, text)

    def answer(self, kind: str, text: str) -> str:
        if ruled := self.order.answer(kind, text):
            return ruled
        votes: dict[str, float] = defaultdict(float)
        for cue in _cues(kind, text):
            total, top = self.tallies.get(cue, (0, {}))
            for label, count in top.items():
                votes[label] += count / (total + _HALF_TRUST)
        offered = {f"#{index}": option for index, option in enumerate(self.suite.offered(text))}
        best = max(offered or votes, key=votes.__getitem__, default="")
        return offered.get(best, best)


def _plan(narration: str) -> tuple[Deed, ...]:
    steps = filter(None, map(str.split, narration.lower().split(",")))
    return tuple(Deed(_ACTIONS.get(action, action), tuple(names)) for action, *names in steps)


def _cues(kind: str, text: str) -> list[str]:
    text = text.lower().rstrip("?").replace("the ", "")
    first, *others = _CLAUSE_BREAK.split(text)
    opening = _NAME.sub("_", first)
    cues = [text, _NAME.sub("_", text), first, opening]
    for position, clause in enumerate(others, start=1):
        cues += [f"{opening}|{position}|{clause}", f"{opening}|{position}|{_NAME.sub('_', clause)}"]
    return [f"{kind}|{cue}" for cue in dict.fromkeys(cues)]
