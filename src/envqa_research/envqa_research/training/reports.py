"""The scores that training gives of any model."""

from collections.abc import Sequence
from typing import Any

from envqa_research.evaluation.scorecard import scorecard
from envqa_research.suites.baseline import QuestionOnlyBaseline
from envqa_research.suites.questions import GoldQuestion, Prediction
from envqa_research.training.data.cache import Cached

Answered = tuple[GoldQuestion, Prediction]


def described(card: dict[str, Any], episodes: Sequence[Cached]) -> dict[str, Any]:
    return card | {"episodes": len(episodes), "renderers": sorted({episode.renderer for episode in episodes})}


def with_controls(
    answered: Sequence[Answered], with_other_frames: Sequence[Answered], baseline: QuestionOnlyBaseline
) -> dict[str, Any]:
    """The model beside its two controls: the question alone, and the frames of another episode of the same set."""
    card, control = scorecard(baseline.suite, answered, baseline), scorecard(baseline.suite, with_other_frames)
    types = {kind: row | {"other_frames": control["types"][kind]["accuracy"]} for kind, row in card["types"].items()}
    return card | {"overall": card["overall"] | {"other_frames": control["mean"]}, "types": types}
