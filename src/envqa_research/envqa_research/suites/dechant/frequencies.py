"""How common each object and action is in the training set, which is how often it is drawn as a negative."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from typing_extensions import Self

from envqa.ithor.wording import is_sayable
from envqa.package_data import CONFIG
from envqa.records.pddl import Deed, parse_step
from envqa_research.suites.dechant.summary import EpisodeSummary

ALFRED_FREQUENCIES = CONFIG / "alfred_frequencies.json"


@dataclass(frozen=True, slots=True)
class Frequencies:
    """Each value is the share of training episodes that have the object or the deed."""

    objects: Mapping[str, float]
    deeds: Mapping[str, Mapping[Deed, float]]  # by action

    @classmethod
    def count(cls, summaries: Iterable[EpisodeSummary]) -> Self:
        """Objects are counted over those episodes in which it is known what was seen."""
        summaries = list(summaries)
        views = [summary.seen for summary in summaries if summary.seen is not None]
        objects = Counter(name for seen in views for name in seen)
        deeds = Counter(deed for summary in summaries for deed in set(summary.deeds) if is_sayable(deed))
        return cls(
            {name: count / len(views) for name, count in sorted(objects.items())},
            _by_action({deed: count / len(summaries) for deed, count in deeds.items()}),
        )

    @classmethod
    def from_json(cls, text: str) -> Self:
        document = json.loads(text)
        deeds = {parse_step(step): share for step, share in document["deeds"].items()}
        return cls(document["objects"], _by_action(deeds))


@cache
def alfred_frequencies() -> Frequencies:
    """Those of ALFRED's `train` split."""
    return Frequencies.from_json(ALFRED_FREQUENCIES.read_text(encoding="utf-8"))


def _by_action(shares: Mapping[Deed, float]) -> dict[str, dict[Deed, float]]:
    grouped: dict[str, dict[Deed, float]] = {}
    for deed, share in sorted(shares.items()):
        grouped.setdefault(deed.action, {})[deed] = share
    return grouped
