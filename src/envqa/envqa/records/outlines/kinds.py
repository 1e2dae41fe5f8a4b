"""What every kind of outline has in common."""

import hashlib
import struct
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import starmap
from typing import Any, Generic, TypeVar

from envqa.records.stamps import SECOND

QUARTER = 900 * SECOND  # in every time zone, a day begins with a quarter of an hour

R = TypeVar("R")
Entry = Iterable[float]


class Outline(Generic[R]):
    """An entry is its integers and then its floats, of eight bytes each. The first two are its time and its run.

    `brief` makes fewer entries of a whole day's, which do as well for a period that has all of that day.
    """

    def __init__(
        self,
        name: str,
        integers: str,
        floats: str,
        entries: Callable[[Iterable[R]], Iterable[Entry]],
        brief: Callable[[Iterable[Entry]], Iterable[Entry]] | None = None,
    ) -> None:
        self.name, self._entries, self._brief = name, entries, brief
        self.columns = [(each, code) for code, names in (("q", integers), ("d", floats)) for each in names.split()]
        self._layout = struct.Struct("<" + "".join(code for _, code in self.columns))

    @property
    def has_brief(self) -> bool:
        return self._brief is not None

    def of(self, records: Iterable[R]) -> bytes:
        """The records are in order of time."""
        return self.packed(self._entries(records))

    def packed(self, entries: Iterable[Entry]) -> bytes:
        return b"".join(starmap(self._layout.pack, entries))

    def unpacked(self, data: bytes) -> Iterable[tuple[Any, ...]]:
        return self._layout.iter_unpack(data)

    def in_brief(self, day: bytes) -> bytes:
        """Empty unless that saves much."""
        brief = self.packed(self._brief(self.unpacked(day))) if self._brief and day else b""
        return brief if 2 * len(brief) <= len(day) else b""


@lru_cache(maxsize=1 << 12)
def token(name: str) -> int:
    """Stands for a name in an entry. A float holds it exactly, and only the empty name has 0."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=6).digest(), "little") + 1 if name else 0
