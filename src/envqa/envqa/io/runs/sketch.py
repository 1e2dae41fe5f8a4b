"""As much of a run as it takes to tell whether a memory has it already."""

import hashlib
from array import array
from bisect import bisect_left
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar
from zlib import crc32

from envqa.records import Coverage, Episode, Frame, Note, Outcome, Pose, Record, Step
from envqa.records.types import RECORDER, Readings, Signal, Value

T = TypeVar("T")

_SAMPLED = 200
_POINTS_A_BLOCK = 8


class Sample(Generic[T]):
    """The first and the last, where a log that has grown meets its older self, and some from all in between."""

    def __init__(self) -> None:
        self._first: list[T] = []
        self._spread: list[T] = []
        self._last: list[T] = []
        self._count, self._stride = 0, 1

    def add(self, item: T) -> None:
        self._count += 1
        if self._count <= _SAMPLED:
            self._first.append(item)
            return
        self._last.append(item)
        if len(self._last) > 2 * _SAMPLED:
            self._spread += self._last[: _SAMPLED : self._stride]
            del self._last[:_SAMPLED]
        if len(self._spread) > 2 * _SAMPLED:
            self._spread, self._stride = self._spread[::2], self._stride * 2

    @property
    def items(self) -> list[T]:
        return [*self._first, *self._spread, *self._last]


class Picture(NamedTuple):
    stamp: int
    camera: str
    checksum: int


class Point(NamedTuple):
    signal: Signal
    stamp: int
    value: Value


def picture_of(frame: Frame) -> Picture:
    return Picture(frame.stamp, frame.camera, crc32(frame.jpeg))


class Sketch:
    def __init__(self, records: Iterable[Record]) -> None:
        self.steps, self.poses, self.notes, self.frames = (
            Sample[Step](),
            Sample[Pose](),
            Sample[Note](),
            Sample[Picture](),
        )
        self.points = Sample[Point]()
        self.heard: list[Coverage] = []
        self.losses: list[Coverage] = []
        self.has_episodes = self.is_simulated = False
        starts, digest = array("q"), hashlib.blake2b()
        for record in records:
            match record:
                case Step():
                    starts.append(record.start)
                    self.has_episodes |= bool(record.episode)
                    digest.update(f"{record.id} {record.end} {record.outcome} {record.reason}".encode())
                    if record.outcome is not Outcome.RUNNING or not record.source:
                        self.steps.add(record)
                case Pose():
                    self.poses.add(record)
                case Note() if record.source != RECORDER:
                    self.notes.add(record)
                case Frame():
                    self.frames.add(picture_of(record))
                case Readings():
                    for at in range(0, len(record.values), len(record.values) // _POINTS_A_BLOCK + 1):
                        self.points.add(Point(record.signal, record.start + record.offsets[at], record.values[at]))
                case Episode():
                    self.has_episodes, self.is_simulated = True, self.is_simulated or bool(record.renderer)
                case Coverage():
                    (self.losses if record.loss else self.heard).append(record)
        self._starts, self.digest = array("q", sorted(starts)), digest.hexdigest()

    def has_step_at(self, start: int, reach: int = 0) -> bool:
        at = bisect_left(self._starts, start - reach)
        return at < len(self._starts) and self._starts[at] <= start + reach
