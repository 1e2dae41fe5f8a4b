"""How many records an answer lists, and which it cites."""

from collections.abc import Sequence
from typing import TypeVar

from envqa.engine.finder import Matches
from envqa.engine.runs import Runs
from envqa.records import Step

MOST_LISTED = 1000
MOST_CITED = 20
SAMPLE_CITED = 3

T = TypeVar("T")


def cited(matches: Matches | Runs) -> tuple[Step, ...]:
    return all_or_latest(matches.steps(newest_first=True, limit=MOST_CITED + 1)[::-1])


def all_or_latest(records: Sequence[T]) -> tuple[T, ...]:
    """As evidence for an answer about them all. Where they are too many to be checked, a sample does as well."""
    return tuple(records if len(records) <= MOST_CITED else records[-SAMPLE_CITED:])
