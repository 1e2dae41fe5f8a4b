"""What the page is looking at: an episode, a run, a robot, or all of memory."""

from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace
from werkzeug.exceptions import NotFound

from envqa.records import Episode, Run, stamps
from envqa.records.names import UNNAMED
from envqa.records.timeline import WHOLE, NoteFilter, Part, Span, Timeline
from envqa.records.types import Medium
from envqa.report.paths import COLOURS, colours_of
from envqa.store.overview import BY_TIME, IN_EPISODES, Overview
from envqa.viewer.parameters import Parameters

_MOST_READ = {"poses": 50_000, "readings": 20_000, "notes": 50_000}  # by one reply
_GRAVE = NoteFilter(levels=("error", "fatal"))


@dataclass(frozen=True)
class Focus:
    memory: Overview
    episode: Episode | None = None  # or a run
    robot: str = ""

    @classmethod
    def named(cls, memory: Overview, name: str, robot: str = "") -> "Focus":
        """An id, a label or `latest`; empty for all of memory, or all of the robot's."""
        episode = memory.episode(name) if name else None
        if name and episode is None:
            raise NotFound(f"This memory has no episode {name!r:.100}.")
        return cls(memory, episode, "" if episode else robot)

    @classmethod
    def of(cls, memory: Overview, given: Parameters) -> "Focus":
        return cls.named(memory, given.text("episode"), given.text("robot"))

    @classmethod
    def opening(cls, memory: Overview) -> "Focus":
        """The latest episode if it is all there is, has something to watch, or lies on no timeline. Else everything."""
        latest = cls(memory, memory.episode("latest"))
        if not (latest.episode and stamps.has_clock(latest.episode.start)):
            return latest
        if latest.is_run and not cls(memory).has_several_runs:
            return latest
        since, end = latest.episode.start, latest.episode.end
        moved_on = not latest.is_run and memory.holds("steps", Span(episode="", since=since))
        ended_badly = end is not None and any(memory.notes(Span(since=end + 1), _GRAVE, limit=1))
        is_filmed = memory.holds("frames", latest.span_of("frames"))
        return latest if is_filmed and not (moved_on or ended_badly) else cls(memory)

    @property
    def has_several_runs(self) -> bool:
        return len(list(self.memory.runs(Span(), limit=2))) > 1

    @cached_property
    def is_run(self) -> bool:
        run = self.episode and self.memory.run(self.episode.run)
        return bool(self.episode and run and run.id == self.episode.id)

    @cached_property
    def part(self) -> Part:
        """The robot's lanes."""
        if self.episode:
            return Part((self.memory.lane_of(self.episode.run),))
        lanes = (lane.number for lane in self.memory.lanes() if (lane.robot or UNNAMED) == self.robot)
        return Part(tuple(lanes)) if self.robot else WHOLE

    @cached_property
    def span(self) -> Span:
        """Records without a clock cannot share a timeline with those that have one."""
        if self.episode:
            return Span(episode=self.episode.id)
        mixed = self.memory.extent(Span(until=0, part=self.part)) and self.memory.extent(Span(since=0, part=self.part))
        return Span(since=0 if mixed else None, part=self.part)

    @cached_property
    def extent(self) -> tuple[int, int] | None:
        """The first and the last stamp."""
        episode = self.episode
        if not episode:
            return self.memory.extent(self.span)
        own = self.memory.extent(self.span, (*IN_EPISODES, *BY_TIME * self.is_run)) or ()
        known = [*own, episode.start, episode.start if episode.end is None else episode.end]
        if episode.end is None and stamps.has_clock(episode.start) and episode == self.memory.episode("latest"):
            since = self.memory.extent(Span(since=episode.start, part=self.memory.part_of(episode.run)), BY_TIME)
            known += since or ()
        return min(known), max(known)

    def span_of(self, table: str) -> Span:
        """Log lines name no episode. Nor do frames and poses, where the robot names its episodes only in its steps."""
        if not (self.episode and self.extent) or self.is_run:
            return self.span
        then = Span(since=self.extent[0], until=self.extent[1] + 1, part=self.part)
        if table in BY_TIME:
            return then
        return self.span if self.memory.holds(table, self.span) else replace(then, episode="")

    def runs(self, since: int, until: int, most: int) -> list[Run]:
        """The latest of those that overlap that time, in order. Records that are of no run stand together as one."""
        memory = self.memory
        if self.episode and self.is_run:
            return list(filter(None, [memory.run(self.episode.run)]))
        found = list(memory.runs(Span(since=since, until=until, part=self.part), newest_first=True, limit=most))
        are_strays = self.episode.run == 0 if self.episode else not found
        strays = [Run(run=0, id="", start=since, end=until, medium=Medium.EARLIER)] * are_strays
        return strays or [run for run in reversed(found) if run.id]

    def records_of(self, run: Run) -> Timeline:
        return self.memory.within(self.memory.part_of(run.run))

    def reach(self, since: int, until: int) -> int | None:
        """If that time holds too much to be read through, the stamp from which on it does not."""
        spans = {table: narrowed(self.span_of(table), since=since, until=until) for table in _MOST_READ}
        found = (self.memory.reach(table, span, _MOST_READ[table]) for table, span in spans.items())
        return max((stamp for stamp in found if stamp is not None), default=None)

    def colour_of(self, run: Run) -> int:
        """The same wherever it is drawn."""
        by_run, robots = self._colours
        return by_run.get(run.run, robots.index(run.robot) % COLOURS if run.robot in robots else 0)

    @cached_property
    def _colours(self) -> tuple[dict[int, int], list[str]]:
        runs = list(self.memory.runs(Span(), limit=COLOURS + 1))
        robots = list(dict.fromkeys(lane.robot for lane in self.memory.lanes()))
        return colours_of(runs) if len(runs) <= COLOURS else {}, robots


def narrowed(span: Span, *, since: int | None = None, until: int | None = None) -> Span:
    starts = [stamp for stamp in (span.since, since) if stamp is not None]
    ends = [stamp for stamp in (span.until, until) if stamp is not None]
    return replace(span, since=max(starts, default=None), until=min(ends, default=None))
