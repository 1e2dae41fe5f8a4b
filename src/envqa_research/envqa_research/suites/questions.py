"""A question with its true answer, and what is predicted for it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

DEFAULT_PER_TYPE = 4

# A sentence, or Env-QA's role values in the order of `records.answers.ROLES`, with "" for an empty role.
Prediction = str | tuple[str, ...]


class Draft(NamedTuple):
    """What a generator makes, before it has a place in a file."""

    type: str
    text: str
    answer: str


@dataclass(frozen=True, slots=True, kw_only=True)
class GoldQuestion:
    id: str
    episode: str  # an id or a label; Env-QA's `video_id`
    type: str
    text: str
    answer: str


def numbered(drafts: Iterable[Draft], episode: str) -> list[GoldQuestion]:
    return [
        GoldQuestion(id=f"{episode}_{number:02}", episode=episode, type=kind, text=text, answer=answer)
        for number, (kind, text, answer) in enumerate(drafts)
    ]
