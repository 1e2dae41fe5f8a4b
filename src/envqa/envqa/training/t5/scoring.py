"""Scores from cached features, in batches. The questions are the ones that `envqa eval` would ask."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from envqa.benchmark.baseline import QuestionOnlyBaseline
from envqa.benchmark.dechant.generator import TYPES
from envqa.benchmark.dechant.scores import exact_match
from envqa.benchmark.questions import GoldQuestion
from envqa.benchmark.suites import DECHANT
from envqa.evaluation.scorecard import scorecard
from envqa.models.t5.network import Network
from envqa.training.feature_cache import CachedEpisode
from envqa.training.questions import dechant_questions
from envqa.training.reports import described, with_control
from envqa.training.sharing import own_share, pooled
from envqa.training.splits import exchanged

_EPISODES_AT_ONCE = 32
_BATCH = 96

Answered = tuple[GoldQuestion, str]


def questions_about(episode: CachedEpisode, per_type: int) -> list[GoldQuestion]:
    return dechant_questions(episode.summary, episode.label, per_type)


def answers(
    network: Network, episodes: Sequence[CachedEpisode], per_type: int, shown: Sequence[CachedEpisode] | None = None
) -> list[Answered]:
    """`shown` gives, for each episode, the one whose frames the model gets."""
    pairs = list(own_share(list(zip(episodes, shown or episodes, strict=True))))
    rows: list[tuple[Any, str]] = []
    for start in range(0, len(pairs), _EPISODES_AT_ONCE):
        asked = []
        for episode, seen in pairs[start : start + _EPISODES_AT_ONCE]:
            (tokens,) = network.tokens([seen.maps()])
            asked += [(question, tokens) for question in questions_about(episode, per_type)]
        for kind in TYPES:  # answers of one type are about as long
            alike = [pair for pair in asked if pair[0].type == kind]
            for batch in (alike[first : first + _BATCH] for first in range(0, len(alike), _BATCH)):
                replies = network.generate([question.text for question, _ in batch], [tokens for _, tokens in batch])
                rows += [(asdict(question), reply) for (question, _), reply in zip(batch, replies, strict=True)]
    return [(GoldQuestion(**fields), text) for fields, text in pooled(rows)]


def accuracies(answered: Sequence[Answered]) -> dict[str, float]:
    marks = {kind: [exact_match(q.answer, text) for q, text in answered if q.type == kind] for kind in TYPES}
    by_type = {kind: fmean(values) for kind, values in marks.items() if values}
    return {"score": fmean(by_type.values())} | by_type


def report(network: Network, episodes: Sequence[CachedEpisode], per_type: int) -> dict[str, Any]:
    """The model beside its two controls: the question alone, and the frames of another episode of the same set."""
    card = scorecard(DECHANT, answers(network, episodes, per_type), QuestionOnlyBaseline.load(DECHANT))
    control = scorecard(DECHANT, answers(network, episodes, per_type, exchanged(episodes)))
    return described(with_control(card, control), episodes)
