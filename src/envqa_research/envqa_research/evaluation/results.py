"""What a run found out, bag by bag."""

from dataclasses import dataclass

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


@dataclass(frozen=True, slots=True, kw_only=True)
class BagResult:
    bag: str
    attempts: tuple[Attempt, ...] = ()
    error: str = ""  # why the bag could not be read
