"""A household robot's memory: chores around the clock, at a pace that comes to a million steps in a year."""

from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from random import Random

from envqa.english.lexicon.words import word_set
from envqa.records import Episode, Note, Outcome, Pose, Record, Sighting, Step, stamps
from envqa.store import Store

NOW = stamps.from_iso("2026-12-20T18:00:00")
THINGS = sorted(word_set("""
    apple book bottle bowl bread butterknife candle cellphone cloth creditcard cup egg fork kettle keychain knife
    ladle laptop lettuce mug newspaper pan pen pencil peppershaker pillow plate pot potato remotecontrol saltshaker
    soapbar spatula spoon spraybottle statue tissuebox tomato vase watch"""))  # fmt: skip
PLACES = sorted(
    word_set("armchair bed cabinet coffeetable countertop desk diningtable drawer dresser fridge shelf sofa")
)
_SECONDS_A_STEP = 31
_FAILURE_RATE = 0.03
_TREATMENTS = {
    "heat": ("HeatObject", "microwave", ("OpenObject", "CloseObject", "ToggleObjectOn", "ToggleObjectOff")),
    "cool": ("CoolObject", "fridge", ("OpenObject", "CloseObject", "OpenObject", "CloseObject")),
    "clean": ("CleanObject", "faucet", ("ToggleObjectOn", "ToggleObjectOff")),
}
_TASKS = ("breakfast", "lunch", "dinner", "morning round", "evening round", "spring cleaning", "laundry", "errand")


def write_memory(path: Path, steps: int) -> Path:
    """It ends a little before NOW."""
    records = _Robot(NOW - steps * _SECONDS_A_STEP * stamps.SECOND).work(steps)
    with Store(path) as memory:
        while batch := list(islice(records, 50_000)):
            memory.write(batch)
    return path


class _Robot:
    def __init__(self, start: int) -> None:
        self._random, self._start, self._clock = Random(0), start, start
        self._places = {thing: self._random.choice(PLACES) for thing in THINGS}
        self._steps, self._episode = 0, ""

    def work(self, steps: int) -> Iterator[Record]:
        for number in count():
            if self._steps >= steps:
                return
            self._episode = f"run{number}"
            self._clock = start = max(self._clock, self._start + self._steps * _SECONDS_A_STEP * stamps.SECOND)
            records = [record for _ in range(self._random.randint(1, 4)) for record in self._chore()]
            yield Episode(id=self._episode, start=start, end=self._clock, task=self._random.choice(_TASKS))
            yield from records

    def _chore(self) -> Iterator[Record]:
        thing, goal = self._random.choice(THINGS), self._random.choice(PLACES)
        yield from self._go(self._places[thing])
        yield from self._do("PickupObject", thing)
        if treatment := _TREATMENTS.get(self._random.choice([*_TREATMENTS, "none", "none", "none"])):
            action, appliance, children = treatment
            yield from self._go(appliance)
            yield from self._do(action, thing, children=[(child, appliance) for child in children])
        yield from self._go(goal)
        yield from self._do("PutObject", thing, goal)
        self._places[thing] = goal
        yield self._see(thing)

    def _go(self, place: str) -> Iterator[Record]:
        yield from self._do("GotoLocation", place)
        spot = Random(place)
        yield Pose(stamp=self._clock, x=spot.uniform(0, 9), y=spot.uniform(0, 9), frame_id="map", episode=self._episode)
        if there := [thing for thing in THINGS if self._places[thing] == place]:
            yield self._see(self._random.choice(there))

    def _do(self, action: str, *args: str, children: list[tuple[str, str]] | None = None) -> Iterator[Record]:
        while self._random.random() < _FAILURE_RATE:
            reason = "the way was blocked" if action == "GotoLocation" else "the gripper slipped"
            yield self._step(action, args, self._clock, outcome=Outcome.FAILED, reason=reason)
            yield Note(stamp=self._clock, text=reason, level=self._random.choice(["warn", "error"]), source="planner")
        start, name = self._clock, f"parent{self._steps}"
        parts = [self._step(child, (thing,), self._clock, parent_id=name) for child, thing in children or ()]
        yield self._step(action, args, start, name)
        yield from parts

    def _step(self, action: str, args: tuple[str, ...], start: int, name: str = "", **fields: object) -> Step:
        self._steps += 1
        self._clock += stamps.from_seconds(self._random.uniform(2, 20))
        name = name or f"step{self._steps}"
        return Step(id=name, action=action, args=args, start=start, end=self._clock, episode=self._episode, **fields)

    def _see(self, thing: str) -> Sighting:
        return Sighting(
            id=f"{thing}@{self._clock}",
            stamp=self._clock,
            type=thing,
            object_id=f"{thing}_1",
            place=self._places[thing],
            attributes=(f"colour:{Random(thing).choice(['red', 'white', 'green'])}",),
            episode=self._episode,
        )
