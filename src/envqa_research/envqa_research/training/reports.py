"""What every model's scorecard says beside its scores."""

from collections.abc import Mapping, Sequence
from typing import Any

from envqa_research.training.data.cache import Cached


def described(card: dict[str, Any], episodes: Sequence[Cached]) -> dict[str, Any]:
    return card | {"episodes": len(episodes), "renderers": sorted({episode.renderer for episode in episodes})}


def with_control(card: dict[str, Any], control: Mapping[str, Any]) -> dict[str, Any]:
    """`control` is the scorecard of the same questions, when the model was shown another episode's frames."""
    types = {kind: row | {"other_frames": control["types"][kind]["accuracy"]} for kind, row in card["types"].items()}
    return card | {"overall": card["overall"] | {"other_frames": control["mean"]}, "types": types}
