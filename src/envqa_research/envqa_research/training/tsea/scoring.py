"""TSEA's scores from cached features, in batches."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from envqa.records.answers import Answer, Status
from envqa_research.evaluation.scorecard import scorecard
from envqa_research.suites.baseline import QuestionOnlyBaseline
from envqa_research.suites.questions import GoldQuestion, Prediction
from envqa_research.suites.suite import ENV_QA
from envqa_research.training.data.splits import exchanged
from envqa_research.training.reports import described, with_control
from envqa_research.training.sharing import own_share, pooled
from envqa_research.training.tsea.items import Item
from envqa_vision.tsea.model.network import Tsea

_VIDEOS_AT_ONCE = 8

Answered = tuple[GoldQuestion, Prediction]


def answers(network: Tsea, items: Sequence[Item], shown: Sequence[Item] | None = None) -> list[Answered]:
    """`shown` gives, for each item, the one whose video the model gets."""
    pairs = list(own_share([pair for pair in zip(items, shown or items, strict=True) if pair[0].questions]))
    rows: list[tuple[Any, tuple[str, ...]]] = []
    for batch in (pairs[start : start + _VIDEOS_AT_ONCE] for start in range(0, len(pairs), _VIDEOS_AT_ONCE)):
        output = network([seen.video() for _, seen in batch], [[q.text for q in item.questions] for item, _ in batch])
        asked = [asdict(question) for item, _ in batch for question in item.questions]
        rows += [(question, roles) for question, (roles, _) in zip(asked, network.said(output), strict=True)]
    said = [
        (GoldQuestion(**fields), Answer(status=Status.ANSWERED, sentence="", roles=tuple(roles)))
        for fields, roles in pooled(rows)
    ]
    return [(question, ENV_QA.predict(question, answer)) for question, answer in said]


def report(
    network: Tsea, items: Sequence[Item], answered: Sequence[Answered], baseline: QuestionOnlyBaseline
) -> dict[str, Any]:
    """The model beside its two controls: the question alone, and the frames of another video of the same set."""
    card = scorecard(ENV_QA, answered, baseline)
    control = scorecard(ENV_QA, answers(network, items, exchanged(items)))
    return described(with_control(card, control), items)
