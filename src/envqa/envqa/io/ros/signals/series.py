"""One signal's values, thinned into blocks. They keep each change of a flag or a state, and a number's extremes."""

from envqa.records.stamps import SECOND
from envqa.records.types import Quantity, Readings, Signal, Value

_MOST_POINTS = 480
_LONGEST = 600 * SECOND
_PAUSE = 2 * SECOND
_LEAP = 8  # times its usual step: a number that changes by so much has changed, and is not just noisy
_FINE = (Quantity.SPEED, Quantity.COMMANDED_SPEED)  # they time the robot's stops

_Point = tuple[int, Value]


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
        self._usual_step += (step - self._usual_step) / 16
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
        found = {*self._pending, *[self._last] * with_last} if self._pending else set()
        return sorted((point for point in found if point != self._points[-1]), key=lambda point: point[0])

    def block(self) -> Readings:
        """As far as it has come."""
        points = [*self._points, *self._settled(with_last=True)]
        start, self.is_told = points[0][0], True
        mean = self._area / (self._end - start) if self._is_number and self._end > start else None
        offsets, values = tuple(stamp - start for stamp, _ in points), tuple(value for _, value in points)
        return Readings(signal=self.signal, start=start, end=self._end, offsets=offsets, values=values, mean=mean)
