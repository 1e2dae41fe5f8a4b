"""An account of input that could not be used."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

_MAX_REASONS = 10


class Skip(NamedTuple):
    what: str
    why: str
    total: int


class Skipped:
    def __init__(self) -> None:
        self._reasons: dict[str, Counter[str]] = {}

    def __iter__(self) -> Iterator[Skip]:
        return (Skip(what, why, total) for what, reasons in self._reasons.items() for why, total in reasons.items())

    def __bool__(self) -> bool:
        return bool(self._reasons)

    def as_json(self) -> list[dict[str, str | int]]:
        return [{"what": what, "why": why, "count": total} for what, why, total in self]

    def add(self, what: str, why: str, total: int = 1) -> bool:
        """Whether this is the first time for that reason."""
        reasons = self._reasons.setdefault(what, Counter())
        if why not in reasons and len(reasons) >= _MAX_REASONS:
            why = "other reasons"  # messages quote their input, so there is no end to them
        reasons[why] += total
        return reasons[why] == total
