"""What a report is about: a scope of a memory, and each run's share of it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from envqa.answering.base import Turn
from envqa.answering.log import LogAnswerer
from envqa.engine.description import extent
from envqa.engine.engine import Engine
from envqa.english.reading import Reading
from envqa.query.measures import Measure
from envqa.query.queries import Inventory, Select, Summary
from envqa.query.results import Cause, Result
from envqa.query.scope import Scope
from envqa.query.sources import Source
from envqa.records import InputError, Run
from envqa.records.answers import Question
from envqa.records.names import UNNAMED
from envqa.records.timeline import Part, Span, Timeline
from envqa.records.types import Loss, Medium, Quantity, Signal
from envqa.report.words import stretch


@dataclass(frozen=True)
class Share:
    """A run, as far as it lies in the scope. The engine sees its whole lane, where a log may complete a bag."""

    run: Run
    engine: Engine
    scope: Scope
    start: int
    end: int

    def select(self, source: Source, measure: Measure) -> Result:
        return self.engine.run(Select(source, self.scope, measure))

    @property
    def lane(self) -> Timeline:
        return self.engine.context.timeline

    @cached_property
    def own(self) -> Timeline:
        return self.lane.within(self.lane.part_of(self.run.run))

    @cached_property
    def signals(self) -> list[Signal]:
        return self.own.signals()

    def signal(self, quantity: Quantity) -> Signal | None:
        return next((each for each in self.signals if each.quantity is quantity), None)


@dataclass(frozen=True)
class Subject:
    engine: Engine
    scope: Scope
    shares: dict[int, Share]  # by their runs' keys, in order of time


def subject_of(memory: Timeline, scope: Scope, vocabulary: Path | None = None) -> Subject:
    """Raises InputError if nothing was recorded in the scope."""
    _, engine = LogAnswerer(vocabulary).read(Turn(Question(""), reading=Reading(Summary(scope))), memory)
    since, until = scope.stamp("since"), scope.stamp("until")
    runs = list(memory.runs(Span(since=since, until=until)))
    if scope.episode:
        if (episode := memory.episode(scope.episode)) is None:
            raise InputError(f"there is no run or episode {scope.episode!r:.100}")
        scope, runs = replace(scope, episode=episode.id), [run for run in runs if run.run == episode.run]
        since = episode.start if since is None else max(since, episode.start)
        until = min((stamp for stamp in (until, episode.end) if stamp is not None), default=None)
        runs += _undescribed(memory) if not episode.run else []
    else:
        runs += _undescribed(memory)
    runs = [run for run in runs if not scope.robots or (run.robot or UNNAMED) in scope.robots]
    lanes: dict[int, Engine] = {}
    shares = {}
    for run in runs:
        start, end = max(run.start, run.start if since is None else since), min(run.end, until or run.end)
        if start <= end and (run.id or not run.run):
            if (lane := memory.lane_of(run.run)) not in lanes:
                lanes[lane] = Engine(memory.within(Part((lane,))), engine.context.senses, engine.now)
            own = replace(scope, episode=scope.episode or run.id or None, robots=None)
            shares[run.run] = Share(run, lanes[lane], own, start, end)
    if not shares:
        raise InputError(_why_empty(engine, scope))
    return Subject(engine, scope, shares)


def _undescribed(memory: Timeline) -> list[Run]:
    """Records that are of no run, as ALFRED's are, stand together as one."""
    ends = extent(memory.within(memory.part_of(0)))
    return [Run(run=0, id="", start=ends[0], end=ends[1], medium=Medium.EARLIER)] if ends else []


def _why_empty(engine: Engine, scope: Scope) -> str:
    if not (scope.since or scope.until):
        return "nothing was recorded, so there is nothing to report"
    result = engine.run(Inventory(scope))
    if result.cause is Cause.NO_CLOCK:
        return "these records have no clock, so leave out --since and --until"
    nearest = sorted({each for gap in result.gaps for each in gap.recorded})[:3]
    times = " and ".join(stretch(since, until - 1) for since, until in nearest)
    how = "is left of" if any(gap.cause in (Loss.FORGOTTEN, Loss.DROPPED) for gap in result.gaps) else "was recorded in"
    return f"nothing {how} that period" + f"; the nearest records are from {times}" * bool(times)
