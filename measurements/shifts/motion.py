"""How a differential-drive base moves, one manoeuvre after another."""

import math

import numpy as np

from measurements.shifts.shift import TICK, Shift

Point = tuple[float, float]

ACCELERATION = 0.5
TURN_RATE = 0.6


class Base:
    def __init__(self, x: float, y: float, yaw: float = 0) -> None:
        self.x, self.y, self.yaw = x, y, yaw
        self._ticks: list[tuple[float, ...]] = []

    @property
    def now(self) -> float:
        return len(self._ticks) * TICK

    def _tick(self, speed: float, turn: float, commanded: float) -> None:
        self._ticks.append((self.x, self.y, self.yaw, speed, turn, commanded))
        self.x += speed * TICK * math.cos(self.yaw)
        self.y += speed * TICK * math.sin(self.yaw)
        self.yaw += turn * TICK

    def wait(self, seconds: float, commanded: float = 0) -> None:
        """Stands still, even if commanded to move."""
        for _ in range(round(seconds / TICK)):
            self._tick(0, 0, commanded)

    def until(self, t: float) -> None:
        if t < self.now:
            raise ValueError(f"the base is busy until {self.now:.1f} s, which is after {t} s")
        self.wait(t - self.now)

    def turn(self, angle: float) -> None:
        ticks = math.ceil(abs(angle) / TURN_RATE / TICK)
        for _ in range(ticks):
            self._tick(0, angle / ticks / TICK, 0)

    def reverse(self, metres: float, speed: float = 0.15) -> None:
        for _ in range(round(metres / speed / TICK)):
            self._tick(-speed, 0, -speed)

    def drive(self, cruise: float, *points: Point, brake: bool = True) -> None:
        """Turns to each point and drives there. Without `brake`, it stops dead at the last."""
        for x, y in points:
            self.turn(math.remainder(math.atan2(y - self.y, x - self.x) - self.yaw, math.tau))
            left, speed = math.hypot(x - self.x, y - self.y), 0.0
            while left > 1e-6:
                limit = math.sqrt(2 * ACCELERATION * left) if brake or (x, y) != points[-1] else cruise
                speed = min(cruise, speed + ACCELERATION * TICK, limit, left / TICK)
                self._tick(speed, 0, speed)
                left -= speed * TICK

    def finish(self, shift: Shift) -> None:
        """Stands until the shift ends, and gives it the signals of the motion."""
        self.until(shift.seconds + TICK)
        x, y, yaw, velocity, turn, commanded = np.array(self._ticks).T
        speed = np.abs(velocity)
        shift.signals |= {"x": x, "y": y, "yaw": yaw, "velocity": velocity, "turn": turn, "commanded": commanded}
        shift.signals |= {"speed": speed, "distance": np.cumsum(speed) * TICK}
        shift.signals["moving"] = ((speed > 0.02) | (np.abs(turn) > 0.02)).astype(np.float64)
        for name, (px, py, radius) in shift.places.items():
            shift.signals[f"in_{name}"] = (np.hypot(x - px, y - py) <= radius).astype(np.float64)
