"""TSEA's scores from cached features, in batches."""

from collections.abc import Sequence

from envqa.records.answers import Answer, Status
from envqa_research.suites.suite import ENV_QA
from envqa_research.training.reports import Answered
from envqa_research.training.sharing import own_share, pooled
from envqa_research.training.tsea.items import Item
from envqa_vision.tsea.model.network import Tsea

_VIDEOS_AT_ONCE = 8


def answers(network: Tsea, items: Sequence[Item], shown: Sequence[Item] | None = None) -> list[Answered]:
    """`shown` gives, for each item, the one whose video the model gets."""
    pairs = list(own_share([pair for pair in zip(items, shown or items, strict=True) if pair[0].questions]))
    rows: list[Answered] = []
    for batch in (pairs[start : start + _VIDEOS_AT_ONCE] for start in range(0, len(pairs), _VIDEOS_AT_ONCE)):
        output = network([seen.video() for _, seen in batch], [[q.text for q in item.questions] for item, _ in batch])
        asked = [question for item, _ in batch for question in item.questions]
        for question, (roles, _) in zip(asked, network.said(output), strict=True):
            rows.append((question, ENV_QA.predict(question, Answer(status=Status.ANSWERED, sentence="", roles=roles))))
    return pooled(rows, Answered)
