"""Which readings of a fast source are looked at. Thinning would drop the others, unless they come before a leap."""

import math
from collections.abc import Callable

from envqa.io.ros.position.tracks import Clock, Track
from envqa.io.video.thinning import Pace

_USUAL_METRES = 0.25  # from the last that was looked at, so that no two in a row can be a jump apart

Reading = tuple[float, ...]  # a position, a quaternion, and whatever else the source tells
# Takes a reading with its time and its clock, and gives the track that it went to.
Look = Callable[[Reading, int, Clock], Track | None]


class Gate:
    def __init__(self, interval: int, look: Look) -> None:
        self._interval, self._look, self._pace = interval, look, Pace(interval)
        self._track: Track | None = None
        self._seen: Reading = ()
        self._held: tuple[Reading, int, Clock] | None = None  # the latest, if it was passed over
        self._clock: Clock = None

    def hear(self, reading: Reading, stamp: int, clock: Clock) -> bool:
        """Whether it was passed over."""
        track, before, is_due = self._track, self._clock, self._pace.admits(stamp)
        self._clock = clock
        if track and clock and before and clock[1] == before[1] and clock[0] >= before[0]:
            seen = self._seen
            metres = math.hypot(reading[0] - seen[0], reading[1] - seen[1], reading[2] - seen[2])
            # While the pose stands still, a change in anything else may be the only sign of a move.
            is_near = reading == seen if track.is_frozen else metres <= _USUAL_METRES
            if is_near and 0 <= stamp - track.heard <= self._interval and math.isfinite(sum(reading)):
                if not is_due:
                    self._held, track.heard, track.unseen = (reading, stamp, clock), stamp, metres
                    return True
                self._held = None
        self.catch_up()
        self._track, self._seen = self._look(reading, stamp, clock), reading
        return False

    def catch_up(self) -> None:
        if held := self._held:
            self._held = None
            self._track, self._seen = self._look(*held), held[0]

    def forget(self) -> None:
        """Its readings are of something else from now on."""
        self._track = self._held = None
