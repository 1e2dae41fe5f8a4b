"""The words that the reader was taught, in the format of `corpus/README.md`."""

from collections import defaultdict
from typing import NamedTuple

from typing_extensions import Self


class Kinds(NamedTuple):
    covered: dict[str, set[str]]  # by each word, itself included
    neighbours: dict[str, set[str]]  # that share a line with it

    @classmethod
    def of(cls, text: str) -> Self:
        members, synonyms, neighbours = (defaultdict[str, set[str]](set) for _ in range(3))
        for line in text.splitlines():
            kind, _, listed = line.partition(":")
            kinds, *groups = (
                {name for each in group.split("=") if (name := each.strip()) not in ("", "-")}
                for group in (kind, *listed.split(","))
            )
            every = kinds.union(*groups)
            for group in (kinds, *groups):
                for name in group:
                    synonyms[name] |= group
                    neighbours[name] |= every
                    members[name] |= every - kinds if group is kinds else set()
        # One level only: a word may have two senses, and chains of them lead anywhere.
        covered = {
            name: own.union(members[name], *map(members.__getitem__, members[name])) for name, own in synonyms.items()
        }
        return cls(covered, dict(neighbours))
