"""What a run found out, bag by bag."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from envqa.records import Episode
from envqa_research.suites.questions import GoldQuestion, Prediction


@dataclass(frozen=True, slots=True, kw_only=True)
class Attempt:
    question: GoldQuestion
    episode: Episode
    prediction: Prediction
    status: str
    sentence: str
    answerer: str
    evidence: tuple[tuple[str, str], ...]  # text and image id
    seconds: float

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        prediction = fields["prediction"]
        typed = {
            "question": GoldQuestion(**fields["question"]),
            "episode": Episode(**fields["episode"]),
            "prediction": prediction if isinstance(prediction, str) else tuple(prediction),
            "evidence": tuple(map(tuple, fields["evidence"])),
        }
        return cls(**{**fields, **typed})


@dataclass(frozen=True, slots=True, kw_only=True)
class BagResult:
    bag: str
    attempts: tuple[Attempt, ...] = ()
    error: str = ""  # why the bag could not be read
