"""Steps, found through the timeline's indexes and counted from its totals."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any

from msgspec.structs import replace

from envqa.engine.calendar import totals_by
from envqa.engine.context import Context, in_pages
from envqa.engine.selection import SAMPLE_CITED, Selection
from envqa.engine.sources import silences
from envqa.engine.sources.deeds import fit, fits_at, is_any_action, settles_goal, tells_its_thing
from envqa.engine.windows import Instant, Window
from envqa.engine.world.places import Places
from envqa.engine.world.positions import Whereabouts
from envqa.ithor.actions import action_named
from envqa.query.base import CALENDAR, Field
from envqa.query.results import Item, Result
from envqa.query.senses import Effect, Relation
from envqa.query.sources import ATTEMPTED, DONE, Steps
from envqa.records import Outcome, Step
from envqa.records.pddl import Deed, short_form
from envqa.records.stamps import SECOND, has_date
from envqa.records.timeline import StepFilter, TaskFilter, Total

_LOCATES = (Relation.TO, Relation.FROM)
_STORED = (Field.OUTCOME, Field.REASON, Field.ACTION)
_FEW = 8
_OTHERS_TOLD = 3
_LATELY = 2 * 3600 * SECOND  # the steps of so long can be looked through at little cost


class StepSelection(Selection[Steps, Step]):
    def __init__(self, context: Context, source: Steps, window: Window) -> None:
        super().__init__(context, source, window)
        self._places, self._stops = Places(context), dict[frozenset[str], bool]()
        where = self._described()
        self._newest: dict[StepFilter, list[Step]] = {}
        self._few = self._every_attempt(where)
        if source.level:
            where = replace(where, top_level={"top": True, "child": False}.get(source.level))
        elif self._has_any(replace(where, top_level=True, span=window.base)):
            where = replace(where, top_level=True)
        self.where = window.holding(where)

    @property
    def _is_left_to_the_timeline(self) -> bool:
        return self.is_whole and self._few is None

    def _every_attempt(self, where: StepFilter) -> list[Step] | None:
        """Newest first, if they are few. One thing mostly has so few steps that one look is enough for everything."""
        window = self.window
        if not where.mentions or len(where.mentions[0]) > _FEW or window.anchors or window.span != window.base:
            return None
        found = list(
            self.timeline.steps(replace(where, span=window.base, outcomes=None), newest_first=True, limit=_FEW)
        )
        return found if len(found) < _FEW else None

    def _has_any(self, where: StepFilter) -> bool:
        return any(self._read(where, True, 1)) if where.test else self.timeline.has_steps(where)

    def _described(self) -> StepFilter:
        source, context = self.source, self.context
        actions = source.actions and frozenset(action for action in source.actions if action in context.senses)
        if source.trips is not None:
            having = frozenset(
                a for a, s in context.senses.items() if s.may_go or (s.effect is Effect.GO) == source.trips
            )
            actions = having if actions is None else actions & having
        where = StepFilter(outcomes=None if source.outcomes == ATTEMPTED else source.outcomes, ids=source.ids)
        is_ambiguous = source.trips is not None and any(context.senses[action].may_go for action in actions or ())
        if not (source.object or source.involving or source.has_object or source.roles or is_ambiguous):
            return replace(where, actions=actions)
        senses, roles = [context.senses[action] for action in actions or ()], source.roles
        has_goal = actions is not None and all(sense.effect in (Effect.PUT, Effect.GO) for sense in senses)
        names = source.object or source.involving or (source.to if has_goal else None)
        found = context.about(names, actions) if names else StepFilter(actions=actions)
        # A step is no match for the sole reason that it cannot deny a place or a thing that was never met.
        is_strange = not source.object and not all(map(context.is_recorded, roles.values()))

        def test(deed: Deed) -> bool:
            unchecked = fit(source, context.meaning(deed))
            return unchecked is not None and not (is_strange and len(unchecked) == len(roles))

        is_settled = actions is not None and not is_any_action(source) and all(map(settles_goal, senses))
        if source.from_ or (source.to and not is_settled):
            self._tests = (self._agrees_with_context,)
        elif source.to and names is not source.to and not any(sense.implied for sense in senses):
            found = replace(found, mentions=(*found.mentions, source.to))
        if source.object and senses and all(map(tells_its_thing, senses)):
            found = replace(found, slots=context.slots_of("thing", senses))
        return replace(found, outcomes=where.outcomes, ids=where.ids, test=test)

    def _counted(self) -> StepFilter:
        """With what lets the timeline count without testing each step."""
        senses, source = self.context.senses, self.source
        actions = (self.where.actions or senses) if self.where.mentions else ()
        sure = [action for action in actions if fits_at(source, senses[action]) is not None]
        return replace(self.where, settled_by=(-1 if source.to else 0, sure)) if sure else self.where

    def is_stop(self, names: frozenset[str]) -> bool:
        """A place that the robot goes to, unlike a household's furniture."""
        if names not in self._stops:
            trips = [action for action in self.context.actions_with(Effect.GO) if action_named(action) is None]
            self._stops[names] = self.timeline.has_steps(self.context.about(names, trips))
        return self._stops[names]

    def _agrees_with_context(self, step: Step) -> bool:
        """Where a thing was taken from is no argument of a pick-up, but other records may show it."""
        meaning, roles = self.context.meaning(step), self.source.roles
        asked = {role: roles[role] for role in fit(self.source, meaning) or () if role in _LOCATES}
        if meaning.effect is Effect.GO and (origin := asked.get(Relation.FROM)) and self.is_stop(origin):
            robot = self._places.of_robot(Instant(None, step.start, step))  # it stays put between episodes
            return robot is not None and robot.places[0] in origin
        if not asked or len(asked) < sum(role in _LOCATES for role in roles):
            return True
        places, is_certain = self._places.around(step)
        if any(not names.isdisjoint(places) for names in asked.values()):
            return True
        if is_certain and (meaning.effect is Effect.TAKE or Relation.TO not in asked):
            return False
        return not (places and any(map(self.is_stop, asked.values()))) and (bool(self.source.object) or not places)

    def read(self, newest_first: bool, limit: int | None) -> Iterator[Step]:
        return self._read(self.where, newest_first, limit)

    def _read(self, where: StepFilter, newest_first: bool, limit: int | None) -> Iterator[Step]:
        if self._few is not None:
            level, outcomes = where.top_level, where.outcomes or ATTEMPTED
            steps = self._few if newest_first else reversed(self._few)
            return (step for step in steps if step.outcome in outcomes and level in (None, not step.parent_id))
        if where.test and newest_first and limit and limit <= SAMPLE_CITED:  # these are asked for again and again
            if where not in self._newest:
                self._newest[where] = list(self.timeline.steps(where, newest_first=True, limit=SAMPLE_CITED))
            return iter(self._newest[where][:limit])
        if limit is None and newest_first:
            return in_pages(self.timeline, where, newest_first=True)
        return self.timeline.steps(where, newest_first=newest_first, limit=limit)

    def recent(self, stamp: int) -> list[Step]:
        """Any number of steps may begin while a long one lasts, so the longest of late says how far to look."""
        found = super().recent(stamp)
        lately = replace(self.where, span=self.window.narrowed(since=stamp - _LATELY).span)
        longest = self.timeline.extreme_step(lately, longest=True) if found and self._held is None else None
        since = stamp - (self.length(longest) or 0) if longest else stamp
        if not found or found[-1].start < since:
            return found
        return list(takewhile(lambda step: step.start >= since, self.iterate(True)))

    def own_value(self, record: Step, field: Field) -> Any:
        if field in _STORED:
            return getattr(record, field)
        return self._of_deed(Deed(record.action, record.args), field)

    def _of_deed(self, deed: Deed, field: Field) -> str | None:
        if field in (Field.NAME, Field.ACTION):
            return short_form(deed) if field is Field.NAME else deed.action
        meaning, asked = self.context.meaning(deed), self.source.names_of(field) or ()
        named = next((name for name in meaning.names if name in asked), None)
        if field is Field.OBJECT:
            return named or meaning.subject or meaning.target or None
        return meaning.target or meaning.source or named

    def locate(self, record: Step) -> Whereabouts | None:
        return self._places.of_step(record)

    def places_of(self, record: Step) -> set[str]:
        meaning = self.context.meaning(record)
        around = () if meaning.effect is Effect.GO else (*meaning.names, *self._places.around(record)[0])
        return {*super().places_of(record), *around}

    def count(self) -> int:
        return self.timeline.count_steps(self._counted()) if self._is_left_to_the_timeline else super().count()

    def total(self) -> Total:
        return self.timeline.step_total(self._counted()) if self._is_left_to_the_timeline else super().total()

    def totals(self, field: Field) -> dict[Any, Total] | None:
        if self._is_left_to_the_timeline and field in (Field.ACTION, Field.OUTCOME):
            tallies = self.timeline.action_tally(self.where)
            return Total.by(tallies, lambda each: each.outcome if field is Field.OUTCOME else each.deed.action)
        if self._is_left_to_the_timeline and field is Field.ROBOT:
            return self._of_its_robot()
        if not (self.is_whole and field in CALENDAR) or self.where.test:
            return None
        first = next(self.iterate(False, 1), None)
        if not (first and has_date(first.start)):
            return None
        return totals_by(self.timeline, self.where, field, first.start, self.latest()[0].start)

    def extremes(self, count: int, *, longest: bool) -> list[Step]:
        if not self._is_left_to_the_timeline or count > 1:
            return super().extremes(count, longest=longest)
        return list(filter(None, [self.timeline.extreme_step(self.where, longest=longest)]))

    def tally(self, field: Field) -> dict[Any, int]:
        if not (self._is_left_to_the_timeline and field in (Field.NAME, Field.OBJECT, Field.TARGET)):
            return super().tally(field)
        if field is Field.OBJECT and self._begins_with_its_object():
            return self.timeline.first_arguments(self.where)
        counts = Counter[Any]()
        for each in self.timeline.tally(self.where):
            counts[self._of_deed(each.deed, field)] += each.count
        return counts

    def _begins_with_its_object(self) -> bool:
        """Then the things can be counted without a look at each deed, of which there may be as many as steps."""
        senses = [self.context.senses[action] for action in self.where.actions or ()]
        is_plain = senses and not (self.where.test or any(s.effect is Effect.GO or s.may_go for s in senses))
        return bool(is_plain) and self.context.slots_of("subject", senses) == (0,)

    def attempts(self) -> Counter[tuple[str, Outcome]]:
        if not self.is_whole:
            return super().attempts()
        return Counter({(t.deed.action, t.outcome): t.count for t in self.timeline.action_tally(self.where)})

    def distinct(self, field: Field) -> list[Any]:
        if self.is_whole and field in (Field.EPISODE, Field.TASK) and not self.source.ids:
            episodes = self.timeline.episodes_with(self.where) if self.latest() else []
            return episodes or [None] * bool(self.latest()) if field is Field.EPISODE else self._tasks_of(episodes)
        return super().distinct(field)

    def _tasks_of(self, episodes: list[str]) -> list[Any]:
        tasks = self.timeline.vocabulary().tasks
        names = [name for name in self.timeline.task_run_counts(TaskFilter(ids=episodes)) if name in tasks]
        return names or [None] * bool(self.latest())

    def others(self) -> tuple[Item, ...]:
        if self.source.outcomes in (None, ATTEMPTED):
            return ()
        where = replace(self.where, outcomes=ATTEMPTED - (self.source.outcomes or DONE))
        found = self._read(where, True, None if self.is_tested else _OTHERS_TOLD)
        return tuple(islice(filter(self.passes, found), _OTHERS_TOLD))

    def unchecked(self, record: Step) -> frozenset[str]:
        if not (roles := self.source.roles):
            return frozenset()
        meaning = self.context.meaning(record)
        is_placed = any(role in _LOCATES for role in fit(self.source, meaning) or ())
        shown = {*meaning.names, *(self._places.around(record)[0] if is_placed else ())}
        return frozenset().union(*roles.values()) - shown

    def require_coverage(self) -> tuple[Item, ...]:
        return silences.require_steps(self.context, self.source, self.window)

    def denial(self) -> Result:
        is_bare = is_any_action(self.source) and not (self.source.object or self.source.roles or self.source.ids)
        attempts = () if is_bare else self.uncounted()
        ever = replace(self.where, span=self.window.base, after=None, before=None)
        near = self._read(ever, True, 1) if self.window.anchors else iter(())
        return silences.denial(self.context, self.source, self.window, attempts, near)

    def unrecorded(self, field: Field) -> Result:
        if field is Field.REASON and (logged := silences.logged_reason(self.context, self.cited())):
            return logged
        return super().unrecorded(field)
