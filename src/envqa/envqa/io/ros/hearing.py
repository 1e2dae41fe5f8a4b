"""When each of a robot's topics was being heard, and what is missing from it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from envqa.records import Coverage
from envqa.records.stamps import SECOND
from envqa.records.types import Loss

_PERIODS = 4  # that a sensor may be silent for
_SENSOR_PAUSE = 2 * SECOND
BAG_PAUSE = SECOND
_STEADY = 3  # intervals, before a topic counts as one that comes at a steady rate
_PROVEN = 8  # and before its silence counts as a gap
_REMEMBERED = 48  # intervals; those before have no weight left in a period
_TOGETHER = 10 * SECOND  # losses that are closer together are told as one

_Key = tuple[str, str, Loss | None]  # a source, what it shows, and what became of it


@dataclass
class Rhythm:
    last: int
    period: float = 0.0
    steady: int = 0  # intervals in a row that were near the period

    def beat(self, now: int) -> None:
        interval, self.last = now - self.last, now
        if interval > 0:
            twice = 2 * self.period
            self.steady = self.steady + 1 if interval < twice < 8 * interval else max(self.steady // 2 - 1, 0)
            self.period += ((interval if interval < twice else twice) - self.period) / 4 if twice else interval

    def beat_all(self, stamps: Sequence[int]) -> None:
        if (early := len(stamps) - _REMEMBERED) > 0:
            self.last, self.steady = stamps[early - 1], self.steady + early
        for now in stamps[-_REMEMBERED:]:
            self.beat(now)


class Silences:
    """Stretches of a bag with no message at all, though some topic was coming steadily: the recording had a hole."""

    def __init__(self) -> None:
        self._rhythms: dict[str, Rhythm] = {}
        self._last = 0

    def is_steady(self, topic: str) -> bool:
        return self._rhythms[topic].steady >= _STEADY

    def reach(self, received: int) -> None:
        """There was no silence up to then."""
        self._last = max(self._last, received)

    def hear_all(self, topic: str, receipts: Sequence[int]) -> None:
        """Of a known topic, with no silence among them."""
        self._rhythms[topic].beat_all(receipts)
        self.reach(receipts[-1])

    def before(self, topic: str, received: int) -> int:
        """The length of the silence that this message ends; zero if there was none."""
        silence, last = received - self._last, self._last
        if silence > BAG_PAUSE:
            flowing = [r for r in self._rhythms.values() if r.steady >= _STEADY and last - r.last <= 2 * r.period]
            silence *= any(silence > _PERIODS * rhythm.period for rhythm in flowing)
        self._last = max(last, received)
        if (rhythm := self._rhythms.get(topic)) is None:
            self._rhythms[topic] = Rhythm(received)
        else:
            self._last = received if received < rhythm.last - _SENSOR_PAUSE else self._last  # the clock went back
            rhythm.beat(received)
        return silence if silence > BAG_PAUSE else 0


class Hearing:
    """Times are on the robot's timeline."""

    def __init__(self) -> None:
        self._open: dict[_Key, list[int]] = {}  # the latest stretch of each: its start, end and count
        self._numbers = Counter[_Key]()
        self._closed: list[Coverage] = []
        self._changed: set[_Key] = set()
        self._sensors: dict[str, Rhythm] = {}
        self._steady: set[str] = set()
        self.has_news = False  # a stretch has begun

    def has(self, source: str, shows: str) -> bool:
        return (source, shows, None) in self._open

    def covers(self, source: str, shows: str, since: int, until: int) -> bool:
        stretch = self._open.get((source, shows, None))
        return stretch is not None and stretch[0] <= until and since <= stretch[1]

    def extend(self, source: str, shows: Iterable[str], since: int, until: int, *, afresh: bool = False) -> None:
        for each in shows:
            self._stretch((source, each, None), since, until, afresh)

    def sense(self, topic: str, shows: Iterable[str], now: int) -> None:
        """A sensor is heard only while its readings come."""
        if (rhythm := self._sensors.get(topic)) is None:
            rhythm = self._sensors[topic] = Rhythm(now)
        is_back = rhythm.period > 0 and now - rhythm.last > max(_SENSOR_PAUSE, _PERIODS * rhythm.period)
        rhythm.beat(now)
        self.extend(topic, shows, now, now, afresh=is_back)

    def sense_all(self, topic: str, shows: Iterable[str], stamps: Sequence[int]) -> None:
        if len(stamps) > 1 and np.diff(stamps).max() <= _SENSOR_PAUSE:
            self.sense(topic, shows, stamps[0])
            self._sensors[topic].beat_all(stamps[1:])
            self.extend(topic, shows, stamps[0], stamps[-1])
        else:
            for now in stamps:
                self.sense(topic, shows, now)

    def is_steady(self, topic: str) -> bool:
        return topic in self._steady

    def pulse(self, topic: str, shows: str, now: int) -> bool:
        """For a topic that may come steadily, or only when something changes. Whether it has proved to be a sensor."""
        if topic in self._steady:
            self.sense(topic, [shows], now)
        elif (rhythm := self._sensors.setdefault(topic, Rhythm(now))).steady >= _PROVEN:
            self._steady.add(topic)
            rhythm.beat(now)
            self.extend(topic, [shows], now, now)
        else:
            rhythm.beat(now)
        return topic in self._steady

    def lose(self, source: str, shows: str, loss: Loss, since: int, until: int, count: int) -> None:
        key = source, shows, loss
        is_apart = key in self._open and since - self._open[key][1] > _TOGETHER * (loss is not Loss.UNHEARD)
        self._stretch(key, since, until, is_apart)
        self._open[key][2] += count

    def take(self) -> list[Coverage]:
        """What has changed."""
        records = [*self._closed, *map(self._record, sorted(self._changed, key=str))]
        self._closed, self._changed, self.has_news = [], set(), False
        return records

    def _stretch(self, key: _Key, since: int, until: int, afresh: bool) -> None:
        if afresh and key in self._open:
            self._closed.append(self._record(key))
            self._numbers[key] += 1
            del self._open[key]
        if (stretch := self._open.get(key)) is None:
            self._open[key], self.has_news = [since, until, 0], True
        else:
            stretch[0], stretch[1] = min(stretch[0], since), max(stretch[1], until)
        self._changed.add(key)

    def _record(self, key: _Key) -> Coverage:
        (source, shows, loss), (start, end, count) = key, self._open[key]
        return Coverage(
            source=source, shows=shows, start=start, end=end, loss=loss, count=count, number=self._numbers[key]
        )
