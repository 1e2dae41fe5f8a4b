"""A time for each of a file's entries, all on one clock."""

import re
from collections import Counter
from datetime import tzinfo

from envqa.io.console.lines import Line, stamp_of
from envqa.records.stamps import SECOND, has_date

_DELAY = 600 * SECOND  # up to which a collector's clock is taken for the same one, heard late
_RESET = 2 * SECOND
_BANNER = re.compile(r"All log files can be found below .*/(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)-(\d{6})-")


class Timing:
    """`survey` sees every entry in the file's order, and then `stamp` does."""

    def __init__(self, zone: tzinfo | None) -> None:
        self._zone = zone
        self._counts = Counter[bool]()  # of the stamps with a date, and without
        self._firsts: dict[bool, tuple[int, int | None]] = {}  # each clock's first stamp, and when that was heard
        self._is_mixed = self._has_logged = False
        self._heard: int | None = None
        self._launched: int | None = None
        self._last = self._offset = 0
        self._skew: int | None = None
        self._latest: dict[str, int] = {}  # of each logger, without a date

    def survey(self, line: Line) -> None:
        self._heard, self._has_logged = self._heard or line.heard, self._has_logged or line.is_logged
        if line.stamp:
            is_dated = has_date(line.stamp)
            self._is_mixed |= not is_dated and self._counts[True] > 0  # a clock that is set gets its date for good
            self._counts[is_dated] += 1
            self._firsts.setdefault(is_dated, (line.stamp, line.heard))
        elif found := _BANNER.match(line.text):
            self._launched = self._launched or stamp_of("{} {}:{}:{}.{}".format(*found.groups()), self._zone)

    def begin(self) -> bool:
        """Whether there is any clock. A launch that failed before a node logged has only the time that it began."""
        if self._is_mixed:  # nodes on simulated time beside others: the fewer take their times from the rest
            del self._firsts[self._counts[True] < self._counts[False]]
        if self._firsts:
            first, heard = next(iter(self._firsts.values()))
            self._learn(first, heard)
            early = self._heard + (self._skew or 0) if self._heard else first
            self._last = min(first, early) if early > 0 and has_date(early) == has_date(first) else first
        else:
            self._last = self._heard or (0 if self._has_logged else self._launched or 0)
        return self._last > 0

    def stamp(self, line: Line) -> int:
        if line.stamp and has_date(line.stamp) in self._firsts:
            self._last = line.stamp if has_date(line.stamp) else self._since_the_first_start(line.name, line.stamp)
            self._learn(self._last, line.heard)
        elif line.heard and (self._skew is not None or has_date(line.heard) == has_date(self._last)):
            self._last = max(self._last, line.heard + (self._skew or 0))
        return self._last

    def _learn(self, stamp: int, heard: int | None) -> None:
        """A collector's clock may be in another zone, or have no year."""
        if heard:
            self._skew = 0 if abs(stamp - heard) < _DELAY else stamp - heard

    def _since_the_first_start(self, name: str, stamp: int) -> int:
        """A simulation that is reset goes on where it was, as in a bag."""
        if stamp < self._latest.get(name, 0) - _RESET:
            self._offset += max(self._latest.values())
            self._latest.clear()
        self._latest[name] = stamp
        return stamp + self._offset
