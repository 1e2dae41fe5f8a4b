"""The distributions, and how even they are."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from envqa.ithor.actions import Action
from envqa.ithor.wording import WORDINGS, is_sayable, name_of, preposition
from envqa.records.pddl import Deed
from envqa_research.stats.videos import Video
from envqa_research.suites.questions import GoldQuestion

TOP = 50  # the supplement's figures show so many
NO_KIND = "other"
PAIRS = (("open", "close"), ("turn on", "turn off"), ("make dirty", "clean"), ("fill", "empty"))

_NO_EVENTS = (Action.FIND, Action.WAIT, Action.GOTO)  # they change nothing in the room
_FILLERS = frozenset({"the", "a", "an"})


@dataclass
class Counts:
    kinds: Counter[str] = field(default_factory=Counter)
    events: Counter[str] = field(default_factory=Counter)
    objects: Counter[str] = field(default_factory=Counter)
    actions: Counter[str] = field(default_factory=Counter)
    question_lengths: Counter[int] = field(default_factory=Counter)  # in words
    answers: Counter[str] = field(default_factory=Counter)
    answer_words: Counter[str] = field(default_factory=Counter)
    question_types: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by kind of video
    action_of: dict[str, str] = field(default_factory=dict)  # each event's
    subjects: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # each action's

    def add_video(self, video: Video) -> None:
        self.kinds[video.kind or NO_KIND] += 1
        for deed in video.deeds:
            if deed.action not in _NO_EVENTS:
                event, action, objects = _worded(deed)
                self.events[event] += 1
                self.actions[action] += 1
                self.objects.update(objects)
                self.action_of[event] = action
                self.subjects[action].update(objects[:1])

    def add_question(self, question: GoldQuestion, kind: str) -> None:
        self.question_lengths[len(question.text.split())] += 1
        self.answers[question.answer] += 1
        self.answer_words.update(word for word in re.findall(r"\w+", question.answer.lower()) if word not in _FILLERS)
        self.question_types[kind or NO_KIND][question.type] += 1

    def unpaired_share(self) -> float | None:
        """Of the events that have an opposite, as "open fridge" has, the share by which one outnumbers the other."""
        sides = [(self.subjects[one], self.subjects[other]) for one, other in PAIRS]
        total = sum(one.total() + other.total() for one, other in sides)
        return sum(((one - other) + (other - one)).total() for one, other in sides) / total if total else None

    def as_json(self) -> dict[str, Any]:
        questions = self.question_lengths.total()
        words = sum(length * count for length, count in self.question_lengths.items())
        return {
            "videos": self.kinds.total(),
            "kinds": dict(ranked(self.kinds)),
            **{name: _summary(getattr(self, name)) for name in ("events", "objects", "actions", "answers")},
            "pairs": [{action: self.actions[action] for action in pair} for pair in PAIRS],
            "unpaired_share": self.unpaired_share(),
            "questions": questions,
            "mean_question_length": words / questions if questions else None,
            "question_lengths": dict(sorted(self.question_lengths.items())),
            "answer_words": dict(ranked(self.answer_words)),
            "question_types": {kind: dict(ranked(types)) for kind, types in sorted(self.question_types.items())},
        }


def count(videos: Iterable[Video], questions: Iterable[GoldQuestion] | None = None) -> Counts:
    """`questions` take the place of the videos' own."""
    counts, kind_of = Counts(), dict[str, str]()
    for video in videos:
        counts.add_video(video)
        kind_of |= dict.fromkeys(filter(None, video.names), video.kind)
        for question in video.questions if questions is None else ():
            counts.add_question(question, video.kind)
    for question in questions or ():
        counts.add_question(question, kind_of.get(question.episode, ""))
    return counts


def ranked(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    """Ties go by name, so that the order of the bags does not matter."""
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def evenness(counts: Counter[str]) -> float | None:
    """Pielou's index: the entropy over its greatest possible value. It is 1 if all are equally frequent."""
    total = counts.total()
    entropy = -sum(count / total * math.log(count / total) for count in counts.values())
    return entropy / math.log(len(counts)) if len(counts) > 1 else None


def _summary(counts: Counter[str]) -> dict[str, Any]:
    top = ranked(counts)[:TOP]
    return {
        "total": counts.total(),
        "distinct": len(counts),
        "evenness": evenness(counts),
        "top_ratio": top[0][1] / top[-1][1] if top else None,
        "counts": dict(ranked(counts)),
    }


def _worded(deed: Deed) -> tuple[str, str, list[str]]:
    """The event, its action and its objects, as Env-QA names them. Another robot's keep their recorded names."""
    if not is_sayable(deed):
        return " ".join((deed.action, *deed.args)), deed.action, list(deed.args)
    wording, names = WORDINGS[deed.action], [name_of(name) for name in deed.args]
    event = f"{wording.verb} {wording.rest.format(*names, prep=preposition(deed.args[-1]))}"
    action = "make dirty" if deed.action == Action.DIRTY else wording.verb
    return event, action, names[:1] if deed.action == Action.FILL else names
