"""The names in a timeline. A robot may add one with every step, so they grow in place and are never read twice."""

from collections.abc import Hashable, Iterable, Iterator, Set
from dataclasses import dataclass, field
from typing import Any


class Names(Set[str]):
    """A set that is only added to, and keeps its order."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._members, self._order = set[str](), list[str]()
        self.extend(names)

    def extend(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._members:
                self._members.add(name)
                self._order.append(name)

    def after(self, count: int) -> list[str]:
        """Those that came since there were so many."""
        return self._order[count:]

    def isdisjoint(self, other: Iterable[Any]) -> bool:
        return self._members.isdisjoint(other)

    def __contains__(self, name: object) -> bool:
        return name in self._members

    def __iter__(self) -> Iterator[str]:
        return iter(self._order)

    def __len__(self) -> int:
        return len(self._order)

    def __repr__(self) -> str:
        return f"Names({self._order!r})"


@dataclass(slots=True)
class Vocabulary:
    """Every name, as it was spelled. Its timeline adds to it, and makes another when a name is removed."""

    actions: frozenset[str] = frozenset()
    objects: Names = field(default_factory=Names)  # arguments of steps, and types and places of sightings
    tasks: Names = field(default_factory=Names)
    # An action and its first argument, for each step of a plan that has three, as in (move ?robot ?from ?to).
    # Names that are ever a later argument are left out.
    leaders: frozenset[tuple[str, str]] = frozenset()
    # What its readers have made of it, which is dropped with it
    indexes: dict[Hashable, Any] = field(default_factory=dict, compare=False, repr=False)
