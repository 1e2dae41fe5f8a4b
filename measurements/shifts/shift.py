"""A shift: the messages that were published, and what was true meanwhile. Times are seconds from its start."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Fields = dict[str, Any]  # a message; fields left out are zero or empty
Places = dict[str, tuple[float, float, float]]  # x, y and radius

TICK = 0.1
DEBUG, INFO, WARN, ERROR = 10, 20, 30, 40


class Shift:
    def __init__(self, start: str, seconds: int, places: Places, seed: int) -> None:
        self.start = datetime.fromisoformat(start)
        self.seconds = seconds
        self.places = places
        self.time: Array = np.arange(round(seconds / TICK) + 1, dtype=np.float64) * TICK
        self.chance = np.random.default_rng(seed)
        self.types: dict[str, str] = {}
        self.messages: list[tuple[float, str, Fields]] = []
        self.signals: dict[str, Array] = {}  # the truth at every tick
        self.marks: dict[str, float] = {"start": 0, "end": seconds}  # the times of events

    def nanoseconds(self, t: float) -> int:
        return int(self.start.timestamp()) * 10**9 + round(t * 1000) * 10**6

    def stamp(self, t: float) -> Fields:
        sec, nanosec = divmod(self.nanoseconds(t), 10**9)
        return {"sec": sec, "nanosec": nanosec}

    def header(self, t: float, frame: str = "") -> Fields:
        return {"stamp": self.stamp(t), "frame_id": frame}

    def publish(self, topic: str, kind: str, t: float, /, **fields: Any) -> None:
        self.types[topic] = kind.replace("/", "/msg/")
        self.messages.append((t, topic, fields))

    def log(self, t: float, level: int, node: str, text: str) -> None:
        self.publish("/rosout", "rcl_interfaces/Log", t, stamp=self.stamp(t), level=level, name=node, msg=text)

    def every(self, period: float, silent: tuple[float, float] = (0, 0)) -> Iterator[tuple[int, float]]:
        """The ticks and times at which a driver publishes."""
        for i in range(0, len(self.time), round(period / TICK)):
            if not silent[0] < i * TICK < silent[1]:
                yield i, i * TICK

    def noisy(self, value: float, sigma: float) -> float:
        """With noise, and in steps of a power of two, as a converter gives it."""
        step: float = 2.0 ** int(np.log2(sigma) - 1)
        return round((float(value) + self.chance.normal(0, sigma)) / step) * step

    def during(self, *spans: tuple[float, float]) -> Array:
        """1 within the spans, and 0 elsewhere."""
        inside = [(self.time > a - TICK / 2) & (self.time < b - TICK / 2) for a, b in spans]
        return np.asarray(np.any(inside, axis=0), dtype=np.float64)

    def curve(self, *points: tuple[float, float]) -> Array:
        times, values = np.array(points, dtype=np.float64).T
        return np.asarray(np.interp(self.time, times, values), dtype=np.float64)

    def first(self, condition: ArrayLike) -> float:
        return float(self.time[np.flatnonzero(condition)[0]])

    def last(self, condition: ArrayLike) -> float:
        return float(self.time[np.flatnonzero(condition)[-1]])
