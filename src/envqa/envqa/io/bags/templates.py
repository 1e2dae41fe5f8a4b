"""Numbers straight from a message's bytes.

Messages of one type whose texts and lengths of lists are the same have their numbers in the same places.
"""

import struct
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys.store import Typestore

Bytes = bytes | memoryview

_LITTLE_ENDIAN_CDR = b"\0\1"
_CDR_HEADER = 4
_CODES = {"bool": "?", "byte": "b", "char": "B", "float32": "f", "float64": "d"} | {
    f"{sign}int{bits}": code.upper() if sign else code
    for sign in ("", "u")
    for bits, code in ((8, "b"), (16, "h"), (32, "i"), (64, "q"))
}


class _Numbers(NamedTuple):
    offset: int
    code: str  # as `struct` and NumPy both spell the type
    length: int | None  # None for one that is not in a list


class Template:
    def __init__(self, store: Typestore, message_type: str, encoding: str, body: Bytes) -> None:
        """`store` must have read the message. Raises ValueError for one in an unusual encoding."""
        self._store, self._body, self._is_cdr = store, bytes(body), encoding == "cdr"
        if self._is_cdr and not self._body.startswith(_LITTLE_ENDIAN_CDR):
            raise ValueError("it is big-endian")
        self._position = _CDR_HEADER * self._is_cdr
        self._fixed = [
            range(2)
        ] * self._is_cdr  # the bytes of texts and lengths, without padding, which may hold anything
        try:
            self._fields = self._walk(Nodetype.NAME, message_type)
        except (KeyError, struct.error) as error:
            raise ValueError(error) from None
        if not 0 <= len(body) - self._position <= 3 * self._is_cdr:
            raise ValueError("its fields do not fill it")
        self.size = len(body)
        self.fixed_part = _unpacker([(each.start, f"{len(each)}s") for each in self._fixed])
        self.expected = self.fixed_part(self._body)  # of each message of this size that the template fits

    def getter(self, *paths: str) -> Callable[[Bytes], tuple[Any, ...]]:
        """As `attrgetter`, for numbers in the order in which they lie. A list's item goes by its index."""
        places = []
        for path in paths:
            found = self._fields
            for name in path.split("."):
                found = found[int(name) if isinstance(found, list) else name]
            places.append((found.offset, found.code))
        return _unpacker(places)

    def columns(self, bodies: bytes | bytearray) -> Any:
        """Many messages as one, in which each number is an array. A list of numbers has the messages on axis 1."""
        count = len(bodies) // self.size

        def column(field: Any) -> Any:
            if isinstance(field, dict):
                return SimpleNamespace(**{name: column(each) for name, each in field.items()})
            if not isinstance(field, _Numbers):
                return list(map(column, field)) if isinstance(field, list) else field
            kind = np.dtype(f"<{field.code}")
            if field.length is None:
                return np.ndarray(count, kind, bodies, field.offset, self.size).astype(float)
            return np.ndarray((field.length, count), kind, bodies, field.offset, (kind.itemsize, self.size))

        return column(self._fields)

    def _walk(self, kind: Nodetype, detail: Any) -> Any:
        if kind == Nodetype.NAME:
            return {name: self._walk(*description) for name, description in self._store.fielddefs[detail][1]}
        if kind == Nodetype.BASE:
            return self._text() if detail[0] == "string" else self._numbers(_CODES[detail[0]], None)
        (item_kind, item), length = detail
        length = length if kind == Nodetype.ARRAY else self._length()
        if item_kind == Nodetype.BASE and item[0] != "string":
            return self._numbers(_CODES[item[0]], length)
        return [self._walk(item_kind, item) for _ in range(length)]

    def _numbers(self, code: str, length: int | None) -> _Numbers:
        size, count = struct.calcsize(f"<{code}"), 1 if length is None else length
        if self._is_cdr and count:
            self._position += -(self._position - _CDR_HEADER) % size
        found = _Numbers(self._position, code, length)
        self._position += size * count
        return found

    def _fix(self, offset: int, size: int) -> None:
        start = self._fixed.pop().start if self._fixed and self._fixed[-1].stop == offset else offset
        self._fixed.append(range(start, offset + size))

    def _length(self) -> int:
        offset = self._numbers("I", None).offset
        self._fix(offset, 4)
        if (length := struct.unpack_from("<I", self._body, offset)[0]) > len(self._body):
            raise ValueError("a list is longer than the message")
        return int(length)

    def _text(self) -> str:
        length = self._length()
        self._fix(self._position, length)
        self._position += length
        return self._body[self._position - length : self._position - self._is_cdr].decode()


def _unpacker(places: list[tuple[int, str]]) -> Callable[[Bytes], tuple[Any, ...]]:
    """Raises ValueError unless their offsets rise."""
    codes, position = "<", 0
    for offset, code in places:
        if offset < position:
            raise ValueError("its fields are in an unusual order")
        codes, position = f"{codes}{offset - position}x{code}", offset + struct.calcsize(f"<{code}")
    return struct.Struct(codes).unpack_from
