"""One signal's values, thinned into blocks. They keep each change of a flag or a state, and a number's extremes."""

from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from envqa.records.stamps import SECOND
from envqa.records.types import Quantity, Readings, Signal, Value

_MOST_POINTS = 480
_LONGEST = 600 * SECOND
_PAUSE = 2 * SECOND
_LEAP = 8  # times its usual step: a number that changes by so much has changed, and is not just noisy
_MEMORY = 16  # steps, that the usual one is the mean of
_FADING = (1 - 1 / _MEMORY) ** np.arange(1, 2049)  # a step's weight after so many more
_FINE = (Quantity.SPEED, Quantity.COMMANDED_SPEED)  # they time the robot's stops

_Point = tuple[int, Value]
_stamp_of = itemgetter(0)


class Series:
    def __init__(self, signal: Signal) -> None:
        self.signal, self._is_number = signal, signal.kind == "number"
        self._width = SECOND // 4 if signal.quantity in _FINE else SECOND
        self._points: list[_Point] = []
        self._pending: list[tuple[int, float]] = []  # the lowest and the highest of the present moment
        self._last: _Point = (0, 0.0)  # with when it took that value
        self._moment_end = self._end = self._interval = 0
        self._area = self._usual_step = 0.0
        self.is_told = True  # as it stands

    def add(self, stamp: int, value: Value) -> Readings | None:
        """Gives the block that this has closed."""
        closed, silence = None, stamp - self._end
        if silence < 0:
            stamp, silence = self._end, 0
        points = self._points
        if (
            points
            and silence
            and (
                len(points) >= _MOST_POINTS
                or stamp - points[0][0] > _LONGEST
                or silence > max(_PAUSE, 4 * self._interval)
            )
        ):
            closed, points = self.block(), []
        if not points:
            self._points, self._pending, self._last = [(stamp, value)], [], (stamp, value)
            self._area, self._moment_end = 0.0, stamp + self._width
        elif self._is_number:
            self._add_number(stamp, value, silence)  # type: ignore[arg-type]
        elif value != self._last[1]:
            self._last = stamp, value
            points.append(self._last)
        self._interval, self._end, self.is_told = silence if self._end else 0, stamp, False
        return closed

    def extend(self, stamps: NDArray[np.int64], numbers: NDArray[np.float64]) -> list[Readings]:
        """As `add` for each, but a step at a time only where a point may be kept."""
        closed, at = [], 0
        while at < len(stamps):
            if block := self.add(int(stamps[at]), float(numbers[at])):
                closed.append(block)
            at += 1
            if self._end == stamps[at - 1] and len(self._points) < _MOST_POINTS:
                with np.errstate(all="ignore"):  # as with Python's own numbers
                    at += self._go_on(stamps[at - 1 : at + len(_FADING)], numbers[at - 1 : at + len(_FADING)])
        return closed

    def _go_on(self, stamps: NDArray[np.int64], numbers: NDArray[np.float64]) -> int:
        """From the first, which has been added, as far as the block is sure to reach. Gives how many it took."""
        silences = stamps[1:] - stamps[:-1]
        ends = (silences < 0) | (silences > _PAUSE) | (stamps[1:] > self._points[0][0] + _LONGEST)
        count = int(ends.argmax()) if ends.any() else len(ends)
        steps = np.abs(numbers[1 : count + 1] - numbers[:count])
        changes = np.flatnonzero(steps)
        steps, fading = steps[changes], _FADING[: len(changes)]
        usual = np.concatenate(([self._usual_step], (self._usual_step + np.cumsum(steps / fading) / _MEMORY) * fading))
        leaps = [*np.flatnonzero(steps > _LEAP * usual[:-1]).tolist(), len(changes)]
        changed = self._change_all(stamps[changes + 1], numbers[changes + 1], leaps)
        if len(self._points) >= _MOST_POINTS:
            count = int(changes[changed - 1]) + 1
        if count:
            areas = numbers[:count] * silences[:count]
            areas[0] += self._area
            self._area, self._usual_step = float(areas.cumsum()[-1]), float(usual[changed])
            self._end, self._interval = int(stamps[count]), int(silences[count - 1])
        return count

    def _change_all(self, stamps: NDArray[np.int64], numbers: NDArray[np.float64], leaps: list[int]) -> int:
        """Each differs from the one before. Gives how many it took until the block was full."""
        at, stamp_at, number_at, later_leaps = 0, stamps.item, numbers.item, iter(leaps)
        leap = next(later_leaps)
        while at < len(stamps) and len(self._points) < _MOST_POINTS:
            self._change(stamp_at(at), number_at(at), is_leap=at == leap)
            leap, at = next(later_leaps) if at == leap else leap, at + 1
            if (end := min(leap, int(stamps.searchsorted(self._moment_end)))) > at and len(self._points) < _MOST_POINTS:
                moment = numbers[at:end]
                lowest, highest = at + int(moment.argmin()), at + int(moment.argmax())
                if number_at(lowest) < self._pending[0][1]:
                    self._pending[0] = stamp_at(lowest), number_at(lowest)
                if number_at(highest) > self._pending[1][1]:
                    self._pending[1] = stamp_at(highest), number_at(highest)
                self._last, at = (stamp_at(end - 1), number_at(end - 1)), end
        return at

    def rescale(self, by: float) -> None:
        """The open block's numbers have turned out to be in another unit."""

        def scaled(point: _Point) -> tuple[int, float]:
            return point[0], round(float(point[1]) * by, 6)

        self._points, self._pending = [*map(scaled, self._points)], [*map(scaled, self._pending)]
        self._last, self._area, self._usual_step = scaled(self._last), self._area * by, self._usual_step * by

    def _add_number(self, stamp: int, value: float, silence: int) -> None:
        last: float = self._last[1]  # type: ignore[assignment]
        self._area += last * silence
        if value == last:
            return
        step = abs(value - last)
        is_leap = step > _LEAP * self._usual_step
        self._usual_step += (step - self._usual_step) / _MEMORY
        self._change(stamp, value, is_leap=is_leap)

    def _change(self, stamp: int, value: float, *, is_leap: bool) -> None:
        if is_leap or stamp >= self._moment_end:
            has_rested = stamp - self._last[0] > self._width // 4
            self._points += self._settled(with_last=is_leap or has_rested)
            self._pending, self._moment_end = [], stamp + self._width
            if is_leap or has_rested:
                self._points.append((stamp, value))
        point = self._last = stamp, value
        if not self._pending:
            self._pending = [point, point]
        elif value < self._pending[0][1]:
            self._pending[0] = point
        elif value > self._pending[1][1]:
            self._pending[1] = point

    def _settled(self, *, with_last: bool) -> list[_Point]:
        found = dict.fromkeys([*self._pending, self._last] if with_last and self._pending else self._pending)
        found.pop(self._points[-1], None)
        return sorted(found, key=_stamp_of)

    def block(self) -> Readings:
        """As far as it has come."""
        stamps, values = zip(*self._points, *self._settled(with_last=True), strict=True)
        start, self.is_told = stamps[0], True
        mean = self._area / (self._end - start) if self._is_number and self._end > start else None
        offsets = tuple([stamp - start for stamp in stamps])
        return Readings(signal=self.signal, start=start, end=self._end, offsets=offsets, values=values, mean=mean)
