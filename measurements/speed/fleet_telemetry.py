"""A robot's poses and signals, as dense as the recorder keeps those of a real one with noisy sensors."""

import math
import zlib
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from envqa.records import Pose, Record
from envqa.records.stamps import SECOND
from envqa.records.types import Coverage, Place, Quantity, Readings, Shows, Signal

DAY = 86_400 * SECOND
_ROOMS = ("kitchen", "laundry_room", "lobby", "restaurant", "bar", "charger", *(f"store_{n}" for n in range(1, 19)))
STATIONS = {name: Place(name, 5.0 * (at % 6), 3.2 * (at // 6), 1.2) for at, name in enumerate(_ROOMS)}
_SPEED = 0.5  # metres a second
_STRIDE = 0.15  # between the poses on the map; odometry keeps every third
_BLOCK = 480  # points
_LONGEST = 600 * SECOND

_ODOMETRY = Signal(name="/odom/speed", topic="/odom", quantity=Quantity.SPEED, unit="m/s")
_TURNS = Signal(name="/odom/turn_rate", topic="/odom", quantity=Quantity.TURN_RATE, unit="rad/s")
_LEVEL = Signal(name="/battery_state/percentage", topic="/battery_state", quantity=Quantity.BATTERY, unit="%")
_VOLTAGE = Signal(name="/battery_state/voltage", topic="/battery_state", quantity=Quantity.VOLTAGE, unit="V")
_MOTOR = {"topic": "/diagnostics", "part": "motor_driver: Motor"}
_HEAT = Signal(name="/diagnostics/motor/temperature", quantity=Quantity.TEMPERATURE, unit="°C", **_MOTOR)
_HEALTH = Signal(name="/diagnostics/motor", kind="state", quantity=Quantity.HEALTH, **_MOTOR)
_FLAGS = {Signal(name=topic, topic=topic, kind="flag"): 2 for topic in ("/bumper", "/emergency_stop")}  # times a day


class Telemetry:
    def __init__(self, robot: str) -> None:
        self.station = "charger"
        self._random = np.random.default_rng(zlib.crc32(robot.encode()))
        self._trips: list[tuple[int, int, Place, Place]] = []

    def drive(self, start: int, station: str) -> int:
        """Along the corridors. Gives the time of arrival."""
        here, there = STATIONS[self.station], STATIONS[station]
        end = start + round((abs(there.x - here.x) + abs(there.y - here.y)) / _SPEED * SECOND)
        self._trips.append((start, end, here, there))
        self.station = station
        return end

    def day(self, start: int, run: int) -> Iterator[Record]:
        """Of the trips since it was last called."""
        trips, self._trips = self._trips, []
        return self._day(trips, start, run)

    def _day(self, trips: list[tuple[int, int, Place, Place]], start: int, run: int) -> Iterator[Record]:
        end, random = start + DAY - SECOND, self._random
        heard = {"start": start, "end": end, "run": run}
        for topic in ("/odom", "/tf"):
            yield Coverage(source=topic, shows=Shows.POSES, **heard)
        for topic in ("/odom", "/battery_state", "/diagnostics", "/bumper", "/emergency_stop"):
            yield Coverage(source=topic, shows=Shows.SIGNAL + topic, **heard)
        for trip in trips:
            yield from self._poses(*trip, run)
        for signal, rate, usual, noise in ((_ODOMETRY, 8, _SPEED, 0.02), (_TURNS, 2, 0, 0.1)):
            moments = [np.append(np.arange(began, ended, SECOND // rate), ended) for began, ended, *_ in trips]
            values = [np.append(random.normal(usual, noise, len(some) - 1), 0) for some in moments]
            yield from _blocks(signal, np.concatenate([[start], *moments]), np.concatenate([[0], *values]), end, run)
        for signal, every, least, most, noise in (
            (_LEVEL, 5 * SECOND, random.uniform(17, 40), 99, 0.03),
            (_VOLTAGE, SECOND // 2, 23, 26, 0.02),
            (_HEAT, 2 * SECOND, 35, random.uniform(50, 70), 0.1),
        ):
            moments = np.arange(start, end, every)
            cycle = (1 + np.cos((moments - start) / DAY * 3 * math.tau)) / 2
            values = least + (most - least) * cycle + random.normal(0, noise, len(moments))
            yield from _blocks(signal, moments, values.round(2), end, run)
        for signal, times in {**_FLAGS, _HEALTH: 1}.items():
            during = [trips[at][0] + 2 * SECOND for at in sorted(random.choice(len(trips), times, replace=False))]
            moments = np.array([start, *(moment + later for moment in during for later in (0, 3 * SECOND))])
            calm, raised = (False, True) if signal.kind == "flag" else ("ok: Fine", "error: Overcurrent")
            yield from _blocks(signal, moments, np.array([calm, *[raised, calm] * times]), end, run)

    def _poses(self, start: int, end: int, here: Place, there: Place, run: int) -> Iterator[Pose]:
        across, along = there.x - here.x, there.y - here.y
        count = math.ceil((abs(across) + abs(along)) / _STRIDE)
        wobble = self._random.normal(0, 0.003, (count + 1, 2)).tolist()
        for at, (aside, ahead) in enumerate(wobble):
            gone, stamp = (abs(across) + abs(along)) * at / count, start + (end - start) * at // count
            x = here.x + math.copysign(min(gone, abs(across)), across)
            y = here.y + math.copysign(max(gone - abs(across), 0), along)
            yaw = math.atan2(0, across) if gone < abs(across) else math.atan2(along, 0)
            place = next((near.name for near in (here, there) if math.hypot(x - near.x, y - near.y) <= near.radius), "")
            yield Pose(
                stamp=stamp, x=x + aside, y=y + ahead, yaw=yaw, frame_id="map", place=place, source="/tf", run=run
            )
            if at % 3 == 0 or at == count:
                yield Pose(stamp=stamp, x=x - 4, y=y + 1, yaw=yaw, frame_id="odom", source="/odom", run=run)


def _blocks(signal: Signal, moments: np.ndarray, values: np.ndarray, end: int, run: int) -> Iterator[Readings]:
    """A value holds until the next, and each block begins with the value that held then."""
    edges = [int(moments[0])]
    while edges[-1] < end:
        full = np.searchsorted(moments, edges[-1]) + _BLOCK
        edges.append(min(edges[-1] + _LONGEST, int(moments[full]) if full < len(moments) else end))
    for since, until in pairwise(edges):
        first, last = np.searchsorted(moments, since, "right") - 1, np.searchsorted(moments, until)
        offsets, held = np.maximum(moments[first:last] - since, 0), values[first:last]
        is_number = signal.kind == "number"
        mean = float(np.average(held, weights=np.diff(offsets, append=until - since))) if is_number else None
        points = {"offsets": tuple(offsets.tolist()), "values": tuple(held.tolist()), "mean": mean}
        yield Readings(signal=signal, start=since, end=until - SECOND // 50, run=run, **points)
