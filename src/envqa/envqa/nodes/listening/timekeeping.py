"""The recorder's clock, and the time of each message by it."""

import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from envqa.io.ros import topics
from envqa.io.ros.robot.clocks import TOLERANCE
from envqa.io.ros.robot.definitions import LOG
from envqa.nodes.listening.inbox import Delivery
from envqa.records.names import key_of
from envqa.records.stamps import SECOND, has_date
from envqa.store.receipts import VOID, Receipts

_WITH_HISTORY = {topic.type for topic in topics.RECORDED if topic.latched}
_LOG_LIFESPAN = 10 * SECOND
_PROCESS_BYTES = 12  # of a publisher's gid
_MOST_PROCESSES = 10_000


class Timing(NamedTuple):
    received: int
    skew: int = 0  # what its publisher's clock lacked
    is_stored: bool = False  # on a clock that this recording does not share


def steady_time() -> int:
    """Unlike the monotonic clock, it goes on while the machine sleeps."""
    return time.clock_gettime_ns(time.CLOCK_BOOTTIME)


def boot_key() -> int:
    with suppress(OSError):
        return key_of(Path("/proc/sys/kernel/random/boot_id").read_text())
    return 0


class WallTime:
    def __init__(self, receipts: Receipts) -> None:
        self._receipts = receipts
        self._offset = _offset()
        self._last_step = 0
        self._lags: dict[bytes, int] = {}  # the least of each process's messages that were no history
        self._lags_now: dict[tuple[object, bool], int] = {}  # the least in this round

    def now(self) -> int:
        """Without any step that `check` has yet to report."""
        return steady_time() + self._offset

    def check(self) -> int:
        """By how much the clock has been stepped. Less than the skew between hosts is passed over."""
        last, self._offset = self._offset, _offset()
        if abs(step := self._offset - last) <= TOLERANCE:
            return 0
        self._last_step, self._lags = step, {}
        return step

    def expect(self, deliveries: list[Delivery]) -> None:
        """The newest message of a history says the most about its publisher's clock."""
        self._lags_now = {}
        if len(self._lags) > _MOST_PROCESSES:
            self._lags = {}
        for delivery in (delivery for delivery in deliveries if delivery.published):
            lag, key = self._arrival(delivery) - delivery.published, _clock_of(delivery)
            self._lags_now[key] = min(lag, self._lags_now.get(key, lag))
            if isinstance(key[0], bytes) and not delivery.quality.latched:
                known = self._lags.get(key[0], lag)
                self._lags[key[0]] = lag if known < -TOLERANCE < lag else min(lag, known)  # or it was stepped back

    def of(self, delivery: Delivery) -> Timing:
        """The same however often a publisher's history is heard."""
        arrival, published, kind = self._arrival(delivery), delivery.published, delivery.topic.type
        if not published:
            return Timing(arrival)
        skew = self._skew(delivery, arrival)
        if kind not in _WITH_HISTORY:
            is_late = arrival - published - skew > TOLERANCE + _LOG_LIFESPAN * (kind == LOG)
            is_known = _clock_of(delivery)[0] in self._lags
            return Timing(arrival if is_late and not is_known else published + skew, skew)
        if (heard := self._receipts.find(published)) is None:
            heard = published + skew
        elif heard == VOID or has_date(heard) != has_date(arrival):
            return Timing(arrival, is_stored=True)
        self._receipts.keep(published, heard)
        return Timing(heard, heard - published)

    def _arrival(self, delivery: Delivery) -> int:
        """It may have come just before the clock was stepped."""
        now, arrival = self.now(), delivery.arrival
        return min(arrival, arrival + self._last_step, key=lambda each: abs(now - each)) if arrival else now

    def _skew(self, delivery: Delivery, arrival: int) -> int:
        """A message that is merely old may be from a history, or have been held up on the way."""
        key, published = _clock_of(delivery), delivery.published
        lag = self._lags_now.get(key, arrival - published)
        known = self._lags.get(key[0], 0) if isinstance(key[0], bytes) else 0
        if abs(known) > TOLERANCE and has_date(published + known) == has_date(arrival) and known <= lag + TOLERANCE:
            return known
        if has_date(published) != has_date(arrival) or published > arrival + TOLERANCE:
            return lag
        return arrival - delivery.arrival if delivery.arrival else 0


class SimulatedTime:
    def __init__(self, receipts: Receipts) -> None:
        self._receipts = receipts
        self.tick = 0  # the latest time on /clock
        self._heard_in_tick = 0

    def now(self) -> int:
        """Until the first tick there is only the wall clock."""
        return self.tick or time.time_ns()

    def set(self, tick: int) -> None:
        if tick != self.tick:
            self.tick, self._heard_in_tick = tick, 0

    def expect(self, deliveries: list[Delivery]) -> None:
        pass

    def of(self, delivery: Delivery) -> Timing:
        now = self.now()
        if delivery.topic.type not in _WITH_HISTORY or not delivery.published:
            return Timing(now)
        if (heard := self._receipts.find(delivery.published)) is None:
            # A nanosecond apart, or two like messages that come before the clock ticks again would be taken for one.
            heard, self._heard_in_tick = now + self._heard_in_tick, self._heard_in_tick + 1
            self._receipts.keep(delivery.published, heard)
        return Timing(now, is_stored=True) if heard == VOID or has_date(heard) != has_date(now) else Timing(heard)


def _clock_of(delivery: Delivery) -> tuple[object, bool]:
    publisher = delivery.publisher
    return publisher[:_PROCESS_BYTES] if publisher else delivery.topic.name, has_date(delivery.published)


def _offset() -> int:
    """Of the wall clock from the steady one. This process may be held up between the two readings."""
    while True:
        before, wall, after = steady_time(), time.time_ns(), steady_time()
        if after - before < SECOND // 1000:
            return wall - after
