"""A few hours of a robot whose localisation, odometry and sensors do all that they should not, around a midnight."""

import math
from dataclasses import replace
from random import Random

from envqa.records import Episode, Note, Outcome, Pose, Run, Step, stamps
from envqa.records.outlines.kinds import QUARTER
from envqa.records.stamps import SECOND
from envqa.records.types import Coverage, Medium, Quantity, Readings, Shows, Signal

START = stamps.from_iso("2026-03-01T23:00:00Z")
TICK = SECOND // 2
SPEED = Signal(name="speed", topic="/odom", quantity=Quantity.SPEED)
TURNS = Signal(name="turns", topic="/odom", quantity=Quantity.TURN_RATE)
BATTERY = Signal(name="battery", topic="/battery", quantity=Quantity.BATTERY)
BUMPER = Signal(name="/bumper", topic="/bumper", kind="flag")
STOPS = Signal(name="/estop/count", topic="/estop")
HEALTH = Signal(name="motor", topic="/diagnostics", kind="state", quantity=Quantity.HEALTH)
_LINES = ("Failed to make progress", "Emergency stop pressed", "Collision detected", "Battery low", "Goal reached")


def run_of(random: Random, key: int, start: int, quarters: int, robot: str = "ada") -> list:
    """It is busy for a while at the turn of each quarter of an hour, and once between."""
    end = start + quarters * QUARTER
    turns = range(start - start % QUARTER + QUARTER // 2, end - 60 * SECOND, QUARTER // 2)
    bursts = [
        turn - random.randrange(30) * TICK for turn in turns if turn > start + 60 * SECOND and random.random() < 0.9
    ]
    records = [Run(run=key, id=f"run{key}", start=start, end=end, medium=Medium.BAG, robot=robot)]
    topics = [(topic, Shows.POSES) for topic in ("/odom", "/tf")] + [("/steps", Shows.STEPS), ("/log", Shows.NOTES)]
    topics += [(topic, Shows.SIGNAL + topic) for topic in ("/odom", "/battery", "/bumper", "/estop", "/diagnostics")]
    for source, shows in topics:
        pause = random.randrange(start, end)
        for number, (since, until) in enumerate([(start, pause), (pause + random.choice([0, 99 * SECOND]), end)]):
            records.append(
                Coverage(source=source, shows=shows, start=since, end=max(since, until), number=number, run=key)
            )
    driver = _Driver(random, key)
    for burst in bursts:
        records += driver.burst(burst)
    for signal, points in driver.points.items():
        records += _blocks(random, signal, points, key)
    return records


def renamed(records: list) -> list:
    """As if by another robot file."""
    return [replace(r, place="dock") if isinstance(r, Pose) and r.place == "hall" else r for r in records]


class _Driver:
    def __init__(self, random: Random, run: int) -> None:
        self.random, self.run, self.x, self.y, self.z, self.level, self.stops = random, run, 0.0, 0.0, 0.0, 22.0, 0.0
        self.frames = random.choice([("map", "odom")] * 4 + [("odom",), ("map",), ("odom", "gps:1.00,2.00", "map")])
        self.named = random.choice(["map"] * 3 + [self.frames[0]])
        self.is_blank, self.sources = random.random() < 0.1, random.random() < 0.9
        self.faults = random.choice([0, 0.1, 1, 1])  # how often it has them
        self.points = {signal: [] for signal in (SPEED, TURNS, BATTERY, BUMPER, STOPS, HEALTH)}

    def burst(self, start: int) -> list:
        random, records, heard = self.random, [], set(self.frames)
        ticks, speed, climb = (
            random.randrange(5, 50),
            random.choice([0.02, 0.3, 0.6, -0.6]),
            random.choice([0, 0, 0.03 * self.faults]),
        )
        end, heading = start + ticks * TICK, random.uniform(0, math.tau)
        if random.random() < 1 - 0.6 * self.faults:
            records.append(Episode(id=f"e{start}", start=start + 4 * TICK * self._errs(0.5), end=end, run=self.run))
        for stamp in range(start, end, TICK):
            if self._errs(0.1):
                heard ^= {random.choice(self.frames)}
            self.x, self.y = (self.x + speed / 2 * math.cos(heading)), self.y + speed / 2 * math.sin(heading)
            self.z += climb
            records += (self._pose(stamp, frame) for frame in self.frames if frame in heard)
            self._read(stamp, speed)
        self._read(end, 0)
        outcome, line = random.choice([Outcome.FAILED, Outcome.SUCCEEDED]), random.choice(_LINES)
        over = end + random.choice([0, 0, QUARTER])
        records.append(
            Step(
                id=f"s{self.run}-{start}",
                action="navigate",
                start=start,
                end=over,
                outcome=outcome,
                reason=line,
                run=self.run,
            )
        )
        return [*records, Note(stamp=end, text=random.choice(_LINES), level="error", source="nav", run=self.run)]

    def _errs(self, chance: float) -> bool:
        return self.random.random() < chance * self.faults

    def _pose(self, stamp: int, frame: str) -> Pose:
        is_blank = self.is_blank and frame == "odom"
        x, y = (0.0, 0.0) if is_blank else (self.x + 2 * (frame == "map" and self._errs(0.02)), self.y)
        place = ("kitchen", "", "hall")[math.floor(self.x / 2) % 3] * (frame == self.named)
        source = {"map": "/tf", "odom": "/wheels" if self._errs(0.01) else "/odom"}.get(frame, "/fix") * self.sources
        where = {"x": x, "y": y, "z": self.z, "frame_id": frame, "place": place, "jumped": self._errs(0.02)}
        return Pose(stamp=stamp + (frame == "map") * 1000, source=source, run=self.run, **where)

    def _read(self, stamp: int, speed: float) -> None:
        random = self.random
        self.level += random.choice([0, 0, 0, -0.5, 0.5])
        self.stops += random.random() < 0.01
        values = {
            SPEED: speed * random.choice([1, 1, 1.05, 0.9, 0]) + 4 * self._errs(0.02),
            TURNS: speed and random.gauss(0, 0.04),
            BATTERY: self.level,
            BUMPER: random.random() < 0.02,
            STOPS: self.stops,
            HEALTH: random.choices(["ok: Fine", "warn: Warm", "error: Overcurrent"], [60, 1, 1])[0],
        }
        for signal, value in values.items():
            self.points[signal].append((stamp, value if signal.kind != "number" else float(value)))


def _blocks(random: Random, signal: Signal, points: list, run: int) -> list:
    blocks = []
    while points:
        size = random.choice([1, 3, 10, 40])
        own, points = points[:size], points[size:]
        start, values = own[0][0], tuple(value for _, value in own)
        mean = sum(values) / len(values) if signal.kind == "number" and random.random() < 0.8 else None
        kept = {"offsets": tuple(stamp - start for stamp, _ in own), "values": values, "mean": mean}
        blocks.append(Readings(signal=signal, start=start, end=own[-1][0] + TICK // 2, run=run, **kept))
    return blocks
