"""What every kind of outline has in common."""

import hashlib
import struct
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import starmap
from typing import Generic, TypeVar

from envqa.records.stamps import SECOND

QUARTER = 900 * SECOND  # in every time zone, a day begins with a quarter of an hour

R = TypeVar("R")
Entry = Iterable[float]


class Outline(Generic[R]):
    """An entry is its integers and then its floats, of eight bytes each. The first two are its time and its run."""

    def __init__(
        self, name: str, integers: str, floats: str, entries: Callable[[Iterable[R]], Iterable[Entry]]
    ) -> None:
        self.name, self.entries = name, entries
        self.columns = [(each, code) for code, names in (("q", integers), ("d", floats)) for each in names.split()]
        self._pack = struct.Struct("<" + "".join(code for _, code in self.columns)).pack

    def of(self, records: Iterable[R]) -> bytes:
        """The records are in order of time."""
        return self.packed(self.entries(records))

    def packed(self, entries: Iterable[Entry]) -> bytes:
        return b"".join(starmap(self._pack, entries))


@lru_cache(maxsize=1 << 12)
def token(name: str) -> int:
    """Stands for a name in an entry. A float holds it exactly, and only the empty name has 0."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=6).digest(), "little") + 1 if name else 0
