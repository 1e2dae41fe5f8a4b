"""A timeline, read with the meanings of its actions."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Literal

from msgspec.structs import replace

from envqa.engine.windows import Instant
from envqa.engine.world.glitches import Glitches
from envqa.engine.world.outlined_traces import OutlinedTrace
from envqa.ithor.names import EXTRA_NAMES, object_type
from envqa.query.base import Field
from envqa.query.results import Incident, Item, Sample, end_of
from envqa.query.senses import Category, Effect, Meaning, Sense, Senses, is_actor, meaning_of
from envqa.query.sources import DONE, BaseSource
from envqa.records import Note, Run, Sighting, Step
from envqa.records.names import UNNAMED
from envqa.records.pddl import Deed
from envqa.records.stamps import has_clock
from envqa.records.timeline import WHOLE, Lane, Part, SightingFilter, Span, StepFilter, Timeline
from envqa.records.types import Signal

Role = Literal["thing", "subject", "destination"]  # in a Meaning

_OVERLAP = 6  # steps about one thing that may be under way together: a parent and its children
_FEW_RUNS = 4


class Context:
    """It lasts for one question or query, so it may remember what it has read."""

    def __init__(self, timeline: Timeline, senses: Senses, whole: Timeline | None = None) -> None:
        """`whole` is what the timeline is a part of."""
        self.timeline, self.senses, self._whole = timeline, senses, whole or timeline
        self._filters: dict[tuple[frozenset[str], frozenset[str] | None, Role | None], StepFilter] = {}
        self._tasks: dict[str, str | None] = {}
        self._clocks: dict[str | None, bool] = {}
        self._last_done: dict[tuple[StepFilter, Instant], Step | None] = {}
        self._parts: dict[Part, Context] = {}
        self._runs: dict[int, Run | None] = {}
        self._lanes_of: dict[int, int] = {}
        self._traces: dict[tuple[Signal, Span, bool, bool], OutlinedTrace] = {}
        self.incidents: dict[tuple[str, Span, bool], list[Incident]] = {}

    @cached_property
    def lanes(self) -> list[Lane]:
        return self.timeline.lanes()

    @cached_property
    def _numbers(self) -> tuple[int, ...]:
        return tuple(lane.number for lane in self.lanes)

    @cached_property
    def robots(self) -> dict[str, tuple[int, ...]]:
        """Each with its lanes. What several robots share, such as a log line or a ceiling camera, is no robot."""
        found: dict[str, tuple[int, ...]] = {}
        for lane in [lane for lane in self.lanes if not lane.is_forgotten] or self.lanes:
            found[lane.robot or UNNAMED] = (*found.get(lane.robot or UNNAMED, ()), lane.number)
        if len(found) > 1 and UNNAMED in found:
            rest = self.timeline.within(Part(found[UNNAMED]))
            if not (rest.has_steps(StepFilter()) or any(rest.poses(Span(), limit=1))):
                del found[UNNAMED]
        return dict(sorted(found.items()))

    @cached_property
    def shown(self) -> frozenset[str] | None:
        """What its sources tell of. None where no run is known, so that its records must be taken as complete."""
        has_runs = self.timeline.remembered("has runs", lambda: any(self.timeline.runs(Span(), limit=1)))
        return self.timeline.shown() if has_runs else None

    @cached_property
    def signals(self) -> list[Signal]:
        return self.timeline.signals()

    @cached_property
    def glitches(self) -> Glitches:
        return Glitches(self.timeline)

    def trace(self, signal: Signal, span: Span, *, size: bool = False, mended: bool = False) -> OutlinedTrace:
        if (key := (signal, span, size, mended)) not in self._traces:
            mending = self.glitches if mended else None
            self._traces[key] = OutlinedTrace(self.timeline, signal, span, size=size, mending=mending)
        return self._traces[key]

    def within(self, part: Part) -> "Context":
        if (found := self._parts.get(part)) is None:
            is_all = part == WHOLE or (part.run is None and part.lanes == self._numbers)
            if is_all or (view := self.timeline.within(part)) is self.timeline:
                return self
            found = self._parts[part] = Context(view, self.senses, self._whole)
        return found

    def of(self, item: Item) -> "Context":
        """Its lane, outside which nothing is before or after it."""
        return self if len(self.lanes) < 2 else self.within(Part((self.lane_of(item.run),)))

    def lane_of(self, run: int) -> int:
        if run not in self._lanes_of:
            self._lanes_of[run] = self.timeline.lane_of(run)
        return self._lanes_of[run]

    def run(self, key: int) -> Run | None:
        if key not in self._runs:
            self._runs[key] = self.timeline.run(key)
        return self._runs[key]

    def runs(self, keys: Collection[int], span: Span) -> dict[int, Run | None]:
        """Most of which touch the span. Many are quicker to read at once."""
        if len(keys) > _FEW_RUNS:
            self._runs.update((run.run, run) for run in self.timeline.runs(span))
        return {key: self.run(key) for key in keys}

    def robot_of(self, item: Item) -> str:
        return (run.robot if (run := self.run(item.run)) else "") or UNNAMED

    def span_of(self, episode: str, run: int) -> Span:
        """Of an episode or a run. A run is read as if it were all of the memory."""
        if (known := self.run(run)) and known.id == episode:
            return Span(part=self.timeline.part_of(run))
        return Span(episode=episode, part=WHOLE if len(self.lanes) < 2 else Part((self.lane_of(run),)))

    def meaning(self, deed: Deed | Step) -> Meaning:
        return meaning_of(self.senses[deed.action], deed.args)

    def actions_with(self, *effects: Effect) -> frozenset[str]:
        return frozenset(a for a, sense in self.senses.items() if sense.effect in effects or sense.may_go)

    def actions_of(self, category: Category) -> frozenset[str]:
        return frozenset(action for action, sense in self.senses.items() if sense.category is category)

    def is_recorded(self, names: frozenset[str]) -> bool:
        is_implied = any(sense.implied in names for sense in self.senses.values())
        return is_implied or not self.timeline.vocabulary().objects.isdisjoint(names)

    def is_known(self, names: frozenset[str]) -> bool:
        """Recorded, or a household object that would have been."""
        return self.is_recorded(names) or any(object_type(name) or name in EXTRA_NAMES for name in names)

    def misspelt(self, source: BaseSource) -> frozenset[str]:
        """Its names that are recorded only in another spelling, so that to find none would mislead."""
        words, found = self.timeline.vocabulary(), set[str]()
        for field in (Field.ACTION, Field.OBJECT, Field.TARGET):
            recorded = words.actions if field is Field.ACTION else words.objects
            if (names := source.names_of(field)) and recorded.isdisjoint(names):
                found |= {name for name in names if name.lower().replace(" ", "_") in recorded}
        return frozenset(found)

    def episode_of(self, item: Item) -> str:
        """A log line belongs to the episode that was under way."""
        if not isinstance(item, Note | Sample):
            return item.episode
        last = next(self.timeline.episodes_in(Span(until=item.stamp + 1), newest_first=True), None)
        return last.id if last and (last.run == item.run if last.end is None else item.stamp <= last.end) else ""

    def task_of(self, episode: str) -> str | None:
        if episode not in self._tasks:
            found = self.timeline.episode(episode) if episode else None
            self._tasks[episode] = (found and found.task) or None
        return self._tasks[episode]

    def has_clock(self, episode: str | None) -> bool:
        if episode not in self._clocks:
            latest = self.last_step(StepFilter(span=Span(episode=episode)))
            self._clocks[episode] = latest is None or has_clock(latest.start)
        return self._clocks[episode]

    def last_step(self, where: StepFilter) -> Step | None:
        return next(self.timeline.steps(where, newest_first=True, limit=1), None)

    def about(self, names: frozenset[str], actions: Iterable[str] | None, role: Role | None = None) -> StepFilter:
        """The steps with one of the names as an argument, or as part of the action's own name, and in that role."""
        key = names, None if actions is None else frozenset(actions), role
        if key not in self._filters:
            senses = {action: self.senses[action] for action in (self.senses if key[1] is None else key[1])}
            implying = frozenset(action for action, sense in senses.items() if sense.implied in names)
            where = StepFilter(actions=key[1], mentions=(names,), implying=implying)
            if role:
                slots = self.slots_of(role, senses.values())
                where = replace(where, test=lambda deed: getattr(self.meaning(deed), role) in names, slots=slots)
            self._filters[key] = where
        return self._filters[key]

    def slots_of(self, role: Role, senses: Collection[Sense]) -> tuple[int, ...] | None:
        """Where among the arguments that can be, as in a `StepFilter`. A fridge is named often, and never moved."""
        if any(sense.implied for sense in senses):
            return None
        if role == "destination":
            return (1, 2) if all(sense.effect is Effect.PUT and not sense.may_go for sense in senses) else None
        return (0, 1) if any(sense.actors for sense in senses) or self._has_actor else (0,)

    @cached_property
    def _has_actor(self) -> bool:
        """Whether any name is one that would be taken for a robot's. Each is looked at once."""
        vocabulary = self._whole.vocabulary()
        count, has_any = vocabulary.indexes.get(is_actor, (0, False))
        has_any = has_any or any(map(is_actor, vocabulary.objects.after(count)))
        vocabulary.indexes[is_actor] = len(vocabulary.objects), has_any
        return bool(has_any)

    def mentions(self, names: frozenset[str], span: Span) -> bool:
        return self.timeline.has_steps(StepFilter(span=span, mentions=[names]))

    def last_done(self, where: StepFilter, instant: Instant) -> Step | None:
        """Of those that had ended by then, the last to end; a child, where it ends with its parent."""
        if (where, instant) not in self._last_done:
            done = replace(where, span=instant.past, outcomes=DONE, before=instant.before)
            steps = self.timeline.steps(done, newest_first=True, limit=_OVERLAP)
            ended = (step for step in steps if instant.stamp is None or end_of(step) <= instant.stamp)
            self._last_done[where, instant] = max(ended, key=end_of, default=None)
        return self._last_done[where, instant]

    def next_done(self, where: StepFilter, instant: Instant) -> Step | None:
        """The first to end of those that had not begun by then."""
        if instant.stamp is None:
            return None
        where = replace(where, span=Span(episode=instant.episode, since=instant.stamp), outcomes=DONE)
        return min(self.timeline.steps(where, limit=_OVERLAP), key=end_of, default=None)

    def last_sighting(self, names: frozenset[str], instant: Instant, object_id: str = "") -> Sighting | None:
        where = SightingFilter(span=instant.past, types=names, object_id=object_id or None)
        return next(self.timeline.sightings(where, newest_first=True, limit=1), None)

    def next_sighting(self, names: frozenset[str], instant: Instant, object_id: str = "") -> Sighting | None:
        if instant.stamp is None:
            return None
        span = Span(episode=instant.episode, since=instant.stamp + 1)
        where = SightingFilter(span=span, types=names, object_id=object_id or None)
        return next(self.timeline.sightings(where, limit=1), None)


def in_pages(timeline: Timeline, where: StepFilter, *, newest_first: bool, size: int = 4) -> Iterator[Step]:
    """Without a limit, the timeline would sort every match before giving the first."""
    while True:
        page = list(timeline.steps(where, newest_first=newest_first, limit=size))
        yield from page
        if len(page) < size:
            return
        where, size = replace(where, before=page[-1]) if newest_first else replace(where, after=page[-1]), size * 4


def is_later(sighting: Sighting, step: Step | None) -> bool:
    return step is None or sighting.stamp >= end_of(step)
