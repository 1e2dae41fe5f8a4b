"""One timeline from a robot's several clocks.

The time of receipt is the clock that every message has, so it is the timeline. A message's own stamp is more exact, and
is kept wherever it agrees with that. Where that clock jumps, the timeline goes on without a break. If the jump put the
clock right, `correction` takes the whole timeline to true time.
"""

from dataclasses import dataclass

from envqa.records.stamps import FIRST_DATE, SECOND, has_date

TOLERANCE = 2 * SECOND  # latency, and the skew between hosts
_RECENT = 60 * SECOND  # how long after a step its message may be sent, and still show which clock it is on


@dataclass
class _Segment:
    """A stretch in which the time of receipt ran forwards."""

    offset: int
    first: int
    last: int


class ClockAligner:
    def __init__(self) -> None:
        self.now = 0  # when the message in hand was received, on the timeline
        self.jumps = 0
        self.correction = 0
        self._began = 0  # the first time of receipt
        self.is_told = False  # of each step of the clock, so that none has to be guessed
        self._received = 0
        self._segment: _Segment | None = None
        self._previous: _Segment | None = None
        self._heard: dict[str, int] = {}  # each topic's last time of receipt
        self._distrusted: set[str] = set()
        self._lags: dict[bool, int] = {}  # how far behind the sensors' stamps are: those with a date, and without

    def receive(self, topic: str, received: int, *, in_order: bool) -> None:
        """`in_order` is false for a topic on which old messages are no sign of a jump, such as a history."""
        segment = self._segment
        if segment and not self._previous and FIRST_DATE <= segment.last <= received:  # as nearly always
            self._heard[topic] = segment.last = self._received = received
            self.now = received + segment.offset
            return
        segment = self._segment = segment or _Segment(0, received, received)
        self._began = self._began or received
        if self.is_told:
            segment.last = max(segment.last, received)
        elif self._previous and self._is_straggler(received, self._previous, segment):
            segment = self._previous
        elif (in_order and received < self._heard.get(topic, 0) - TOLERANCE) or (
            has_date(segment.last) != has_date(received)
        ):
            self._previous = segment
            segment = self._segment = _Segment(segment.last + segment.offset + 1 - received, received, received)
            # A bag that is played in a loop, or a simulation that is reset, has not got the time.
            if has_date(received) and abs(received - self._began) > TOLERANCE:
                self.correction = -segment.offset
            self._heard, self._lags = {topic: received}, {}
            self.jumps += 1
        else:
            self._heard[topic], segment.last = received, max(segment.last, received)
        self._received, self.now = received, received + segment.offset

    def note(self, topic: str, received: int) -> None:
        """An earlier message, which was no sign of a jump."""
        if self._segment:
            self._heard[topic], self._segment.last = received, max(self._segment.last, received)

    @property
    def is_settled(self) -> bool:
        """The message in hand is on the clock as it is, and any from before a jump would now look like another jump."""
        segment = self._segment
        if segment is None or self.now != self._received + segment.offset:
            return False
        return self._previous is None or segment.last - segment.first >= TOLERANCE

    @property
    def latest(self) -> int:
        """As `now`, but never back in a publisher's history."""
        return max(self.now, self._segment.last + self._segment.offset) if self._segment else self.now

    def step(self, by: int) -> None:
        """A step forwards looks like a pause, except to a recorder that has a steady clock beside it."""
        if old := self._segment:
            self._previous, self._segment = old, _Segment(old.offset - by, old.last + by, old.last + by)
            self.correction, self._received, self._lags = by - old.offset, self._received + by, {}
            self.jumps += 1

    def placed(self, received: int) -> int:
        """A time of receipt, by the clock as it is, on the timeline."""
        return received + (self._segment.offset if self._segment else 0)

    def before_the_jump(self, stamp: int) -> int | None:
        """On the timeline, if it is a time of the clock as it was, and not as it is."""
        old, new = self._previous, self._segment
        if old and new and old.first - _RECENT <= stamp <= old.last + TOLERANCE and not new.first <= stamp <= new.last:
            return stamp + old.offset
        return None

    @staticmethod
    def _is_straggler(received: int, previous: _Segment, current: _Segment) -> bool:
        """Sent before the jump, and overtaken by a message on another topic."""
        if has_date(received) != has_date(current.last):
            return True
        is_early_days = current.last - current.first < TOLERANCE
        return is_early_days and abs(received - previous.last) < min(TOLERANCE, abs(received - current.last))

    def sensed(self, topic: str, stamp: int | None) -> int:
        """When a sensor's reading was taken."""
        if stamp is None:
            return self.now
        lag = self._received - stamp
        # Trust returns only well inside the limit, or a lag near it would shuffle the readings.
        if abs(lag) > (TOLERANCE // 4 if topic in self._distrusted else TOLERANCE):
            self._distrusted.add(topic)
            self._lags[has_date(stamp)] = lag
            return self.now
        self._distrusted.discard(topic)
        return self.now - lag

    def recalled(self, stamp: int | None) -> int:
        """A moment that a message looks back on, such as when its goal was accepted."""
        if stamp is None:
            return self.now
        lags = (self._lags.get(has_date(stamp)), 0 if has_date(stamp) == has_date(self._received) else None)
        ages = [self._received - stamp - lag for lag in lags if lag is not None]
        age = min((age for age in ages if age > -TOLERANCE), default=0)
        return max(self.now - max(age, 0), 1)

    def shift(self, newest: int, skew: int = 0) -> int:
        """What to add to the stamps in one of the project's own messages, which may tell of the distant past.

        `skew` is what its publisher's clock is known to have lacked.
        """
        if skew and has_date(newest) == has_date(self._received - skew):
            return self.now - self._received + skew
        lag = self._lags.get(has_date(newest))
        is_on_sensors_clock = lag is not None and abs(self._received - newest - lag) < _RECENT
        if lag is not None and is_on_sensors_clock and abs(self._received - newest) > _RECENT:
            return self.now - self._received + lag
        return self.now - (self._received if has_date(newest) == has_date(self._received) else newest)
