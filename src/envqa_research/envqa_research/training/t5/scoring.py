"""Scores from cached features, in batches. The questions are the ones that `envqa eval` would ask."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from envqa_research.suites.baseline import QuestionOnlyBaseline
from envqa_research.suites.dechant.generator import TYPES
from envqa_research.suites.questions import GoldQuestion
from envqa_research.suites.suite import DECHANT
from envqa_research.training.data.feature_cache import CachedEpisode
from envqa_research.training.data.questions import dechant_questions
from envqa_research.training.data.splits import exchanged
from envqa_research.training.reports import Answered, described, with_controls
from envqa_research.training.sharing import own_share, pooled
from envqa_vision.t5.model.network import Network

_EPISODES_AT_ONCE = 32
_BATCH = 96


def questions_about(episode: CachedEpisode, per_type: int) -> list[GoldQuestion]:
    return dechant_questions(episode.summary, episode.label, per_type)


def answers(
    network: Network, episodes: Sequence[CachedEpisode], per_type: int, shown: Sequence[CachedEpisode] | None = None
) -> list[Answered]:
    """`shown` gives, for each episode, the one whose frames the model gets."""
    pairs = list(own_share(list(zip(episodes, shown or episodes, strict=True))))
    rows: list[Answered] = []
    for start in range(0, len(pairs), _EPISODES_AT_ONCE):
        asked = []
        for episode, seen in pairs[start : start + _EPISODES_AT_ONCE]:
            (tokens,) = network.tokens([seen.maps()])
            asked += [(question, tokens) for question in questions_about(episode, per_type)]
        for kind in TYPES:  # answers of one type are about as long
            alike = [pair for pair in asked if pair[0].type == kind]
            for batch in (alike[first : first + _BATCH] for first in range(0, len(alike), _BATCH)):
                replies = network.generate([question.text for question, _ in batch], [tokens for _, tokens in batch])
                rows += zip([question for question, _ in batch], replies, strict=True)
    return pooled(rows, Answered)


def accuracies(answered: Sequence[Answered]) -> dict[str, float]:
    marks = {kind: [DECHANT.scores["accuracy"](q, text) for q, text in answered if q.type == kind] for kind in TYPES}
    by_type = {kind: fmean(values) for kind, values in marks.items() if values}
    return {"score": fmean(by_type.values())} | by_type


def report(network: Network, episodes: Sequence[CachedEpisode], per_type: int) -> dict[str, Any]:
    own, control = (answers(network, episodes, per_type, shown) for shown in (episodes, exchanged(episodes)))
    return described(with_controls(own, control, QuestionOnlyBaseline.load(DECHANT)), episodes)
