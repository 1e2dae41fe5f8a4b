"""A month of five robots that work around the clock in a large hotel's stores and kitchens.

In full it has a million steps whose arguments seldom repeat and 50,000 names. Each robot drives for two hours a day.

    python -m measurements.speed.fleet_month memory.db --robots 1 --days 3
"""

import argparse
import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, fields
from itertools import islice, product
from pathlib import Path
from random import Random

from envqa.english.lexicon.words import word_set
from envqa.records import Episode, Note, Outcome, Record, Run, Sighting, Step, stamps
from envqa.records.stamps import SECOND
from envqa.records.types import Coverage, Medium, Shows
from envqa.store import Store, schema
from measurements.speed import fleet_telemetry
from measurements.speed.fleet_telemetry import DAY, STATIONS, Telemetry

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "envqa" / "bench"
NOW = stamps.from_iso("2026-12-20T18:00:00")
ROBOTS = ("ada", "bruno", "cleo", "dexter", "elsa")
KINDS = sorted(word_set("""
    apple book bottle bowl bread butterknife candle cellphone cloth creditcard cup egg fork kettle keychain knife
    ladle laptop lettuce mug newspaper pan pen pencil peppershaker pillow plate pot potato remotecontrol saltshaker
    soapbar spatula spoon spraybottle statue tissuebox tomato vase watch"""))  # fmt: skip
FURNITURE = sorted(word_set("cabinet countertop desk drawer dresser fridge shelf trolley"))
_SIZES = ("small", "medium", "large", "tall", "flat")
_COLOURS = ("red", "white", "green", "blue", "black", "grey", "yellow", "brown", "pink", "orange")
_RANGES = ("nordic", "classic", "rustic", "deluxe", "budget", "vintage", "modern", "royal", "alpine", "coastal")
# Stock goes by a catalogue's words or by a serial number.
THINGS = ["_".join(words) for words in product(_SIZES, _COLOURS, _RANGES, KINDS)]
THINGS += [f"{KINDS[number % len(KINDS)]}_{number}" for number in range(1000, 29_000)]
PLACES = [f"{kind}_{number}" for kind, number in product(FURNITURE, range(1, 251))]
_TASKS = ("breakfast", "lunch", "dinner", "morning round", "evening round", "spring cleaning", "laundry", "errand")
_TREATMENTS = {
    "heat": ("HeatObject", "microwave", ("OpenObject", "CloseObject", "ToggleObjectOn", "ToggleObjectOff")),
    "cool": ("CoolObject", "fridge", ("OpenObject", "CloseObject", "OpenObject", "CloseObject")),
    "clean": ("CleanObject", "faucet", ("ToggleObjectOn", "ToggleObjectOff")),
}
_TRIPS_A_DAY = 240  # of half a minute on average
_FAILURE_RATE = 0.03


@dataclass(frozen=True)
class Size:
    robots: int = len(ROBOTS)
    days: int = 30
    steps_a_day: int = 6667  # of each robot
    telemetry: int = 1  # 0 leaves out the poses and the signals


def cached_memory(size: Size) -> Path:
    """The full size takes minutes to write, so it is kept until this recipe or the file format changes."""
    recipe = b"".join(Path(file).read_bytes() for file in (__file__, fleet_telemetry.__file__, schema.__file__))
    path = CACHE / f"fleet-{hashlib.sha256(recipe + repr(size).encode()).hexdigest()[:12]}.db"
    if not path.exists():
        write_memory(path.with_suffix(f".{os.getpid()}"), size).rename(path)
    return path


def write_memory(path: Path, size: Size) -> Path:
    """It ends at NOW. Each robot's recorder starts afresh once a day."""
    robots, seen = [_Robot(name, size) for name in ROBOTS[: size.robots]], {}
    records = (record for day in range(size.days) for robot in robots for record in robot.day(day, seen))
    with Store(path) as memory:
        while batch := list(islice(records, 50_000)):
            memory.write(batch)
    return path


class _Robot:
    def __init__(self, name: str, size: Size) -> None:
        self._name, self._size, self._random = name, size, Random(name)
        self._telemetry = Telemetry(name)
        self._clock = self._run = self._steps = 0
        self._episode = ""

    def day(self, number: int, places: dict[str, str]) -> Iterator[Record]:
        """`places` has where each thing was last put, by any robot."""
        start = NOW - (self._size.days - number) * DAY
        run = self._run = 1 + ROBOTS.index(self._name) + number * len(ROBOTS)
        heard = {"start": start, "end": start + DAY - SECOND, "run": run}
        name = f"{self._name}-{stamps.to_iso(start)[:10]}"
        yield Run(id=name, medium=Medium.LIVE, robot=self._name, places=tuple(STATIONS.values()), **heard)
        for source, shows in (("/steps", Shows.STEPS), ("/sightings", Shows.SIGHTINGS), ("/rosout", Shows.NOTES)):
            yield Coverage(source=source, shows=shows, **heard)
        before = self._steps
        for trip in range(_TRIPS_A_DAY):
            self._clock = began = start + trip * DAY // _TRIPS_A_DAY + SECOND
            self._episode, records = f"{name}-{trip}", list[Record]()
            records += self._drive()
            while self._steps - before < self._size.steps_a_day * (trip + 1) / _TRIPS_A_DAY:
                records += self._chore(places)
            yield Episode(id=self._episode, start=began, end=self._clock, task=self._random.choice(_TASKS), run=run)
            yield from records
        measured = self._telemetry.day(start, run)
        yield from measured if self._size.telemetry else ()

    def _drive(self) -> Iterator[Record]:
        station = self._random.choice([name for name in STATIONS if name != self._telemetry.station])
        start, end = self._clock, self._telemetry.drive(self._clock, station)
        yield self._note("Begin navigating to " + station, "info", "bt_navigator")
        if self._random.random() < _FAILURE_RATE:
            yield self._note("Failed to make progress", "error", "controller_server", (end - start) // 2)
        yield self._step("GotoLocation", (station,), start, seconds=(end - start) / SECOND)
        yield self._note("Goal succeeded", "info", "bt_navigator")

    def _chore(self, places: dict[str, str]) -> Iterator[Record]:
        thing, goal = self._random.choice(THINGS), self._random.choice(PLACES)
        yield from self._do("PickupObject", thing, places.get(thing) or self._random.choice(PLACES))
        yield from self._do("WeighObject", thing, str(self._random.randrange(20, 400)))
        if treatment := _TREATMENTS.get(self._random.choice([*_TREATMENTS, *["none"] * 21])):
            action, appliance, children = treatment
            yield from self._do(action, thing, children=[(child, appliance) for child in children])
        yield from self._do("PutObject", thing, goal)
        places[thing] = goal
        if self._random.random() < 0.3:
            colour = next((word for word in thing.split("_") if word in _COLOURS), Random(thing).choice(_COLOURS))
            where = {"place": goal, "attributes": (f"colour:{colour}",), "episode": self._episode, "run": self._run}
            yield Sighting(id=f"{self._name}@{self._clock}", stamp=self._clock, type=thing, **where)

    def _do(self, action: str, *args: str, children: list[tuple[str, str]] | None = None) -> Iterator[Record]:
        while self._random.random() < _FAILURE_RATE:
            yield self._step(action, args, self._clock, outcome=Outcome.FAILED, reason="the gripper slipped")
            yield self._note(f"The gripper slipped on {args[0]}", self._random.choice(["warn", "error"]), "planner")
        start, name = self._clock, f"{self._name}-parent-{self._steps}"
        parts = [self._step(child, (thing,), self._clock, parent_id=name) for child, thing in children or ()]
        yield self._step(action, args, start, name)
        yield from parts

    def _step(
        self, action: str, args: tuple[str, ...], start: int, name: str = "", seconds: float = 0, **more: object
    ) -> Step:
        self._steps += 1
        self._clock += stamps.from_seconds(seconds or self._random.uniform(2, 10))
        more |= {"episode": self._episode, "run": self._run, "source": "/steps", "sequence": self._steps}
        name = name or f"{self._name}-{self._steps}"
        return Step(id=name, action=action, args=args, start=start, end=self._clock, **more)

    def _note(self, text: str, level: str, source: str, later: int = 0) -> Note:
        return Note(stamp=self._clock + later, text=text, level=level, source=source, run=self._run)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    for field in fields(Size):
        parser.add_argument(f"--{field.name.replace('_', '-')}", type=int, default=field.default)
    arguments = vars(parser.parse_args())
    write_memory(arguments.pop("path"), Size(**arguments))


if __name__ == "__main__":
    main()
