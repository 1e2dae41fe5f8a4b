"""Enough of H.264's headers (ITU-T H.264, 7.3) to notice a lost packet, which FFmpeg would paint over in silence."""

import re
from collections.abc import Iterator
from contextlib import suppress

_START_CODE = re.compile(b"\0\0\1(?=.)", re.DOTALL)
_SLICE, _KEY_SLICE, _PARAMETERS = 1, 5, 7
_HEADER_BYTES = 512
_HIGH_PROFILES = (44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244)


class _Bits:
    """Raises ValueError past the end."""

    def __init__(self, data: bytes) -> None:
        plain = data.replace(b"\0\0\3", b"\0\0")
        self._bits, self._at = f"{int.from_bytes(plain, 'big'):0{8 * len(plain)}b}", 0

    def fixed(self, count: int) -> int:
        self._at += count
        return int(self._bits[self._at - count : self._at], 2)

    def golomb(self) -> int:
        zeros = self._bits.index("1", self._at) - self._at
        return self.fixed(2 * zeros + 1) - 1

    def signed(self) -> int:
        code = self.golomb()
        return (code + 1) // 2 if code % 2 else -(code // 2)


class FrameNumbers:
    """Each frame that others are built on raises `frame_num` by one."""

    def __init__(self) -> None:
        self._width = 0  # of the number in bits; zero until the stream has told
        self._has_planes = False
        self._last: int | None = None

    def follow(self, packet: bytes) -> bool:
        """False if a frame is missing that this one needs."""
        is_whole = True
        for kind, is_reference, at in _units(packet):
            with suppress(ValueError):  # the decoder refuses it
                if kind == _PARAMETERS:
                    self._read_parameters(_Bits(packet[at : at + _HEADER_BYTES]))
                elif kind in (_SLICE, _KEY_SLICE) and self._width:
                    number = self._number(_Bits(packet[at : at + 32]))
                    if kind == _SLICE and self._last is not None:
                        is_whole &= (number - self._last) % 2**self._width <= 1
                    self._last = number if is_reference else number - 1
        return is_whole

    def _number(self, bits: _Bits) -> int:
        for _ in range(3):  # its first macroblock, its type and its picture's parameters
            bits.golomb()
        if self._has_planes:
            bits.fixed(2)
        return bits.fixed(self._width)

    def _read_parameters(self, bits: _Bits) -> None:
        profile, self._has_planes = bits.fixed(24) >> 16, False
        bits.golomb()
        if profile in _HIGH_PROFILES:
            is_full_colour = bits.golomb() == 3
            self._has_planes = is_full_colour and bool(bits.fixed(1))
            bits.golomb(), bits.golomb(), bits.fixed(1)
            for index in range(12 if is_full_colour else 8) if bits.fixed(1) else ():
                if bits.fixed(1):
                    _skip_scaling_list(bits, 16 if index < 6 else 64)
        self._width = min(bits.golomb() + 4, 16)


def has_picture(packet: bytes) -> bool:
    """Some drivers send a key frame's parameters as a message of their own."""
    return any(kind in (_SLICE, _KEY_SLICE) for kind, _, _ in _units(packet))


def has_key_frame(packet: bytes) -> bool:
    return any(kind == _KEY_SLICE for kind, _, _ in _units(packet))


def _units(packet: bytes) -> Iterator[tuple[int, bool, int]]:
    """Each one's type, whether later frames are built on it, and where its content begins."""
    for start in _START_CODE.finditer(packet):
        header = packet[start.end()]
        yield header & 0x1F, bool(header & 0x60), start.end() + 1


def _skip_scaling_list(bits: _Bits, size: int) -> None:
    scale = 8
    for _ in range(size):
        if not (scale := (scale + bits.signed()) % 256):
            return
