"""The stretches of time for which something was in a state."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from envqa.engine.selection import Selection
from envqa.engine.windows import Instant
from envqa.engine.world.states import changes, state_after
from envqa.query.base import Field
from envqa.query.results import Cause, Item, Spell, UnknownError, end_of
from envqa.query.sources import DONE, Spells
from envqa.records import Step
from envqa.records.timeline import StepFilter


class SpellSelection(Selection[Spells, Spell]):
    def read(self, newest_first: bool, limit: int | None) -> Iterator[Spell]:
        span, either, senses = self.window.of_stamps(with_edge=False), self._changes(), self.context.senses
        begin = frozenset(
            a for a in either.actions or () if state_after(senses[a], self.source.subject) == self.source.state
        )
        starting = replace(either, actions=begin, implying=begin.intersection(either.implying))
        earlier = self.context.last_done(starting, Instant(span.episode, span.since)) if span.since else None
        reach = replace(span, since=earlier.start) if earlier else span
        spells: list[tuple[Step, ...]] = []
        for step in self.timeline.steps(replace(either, span=reach, outcomes=DONE)):
            is_open = bool(spells) and len(spells[-1]) == 1
            if is_open and step.action not in begin:
                spells[-1] += (step,)
            elif not is_open and step.action in begin:
                spells.append((step,))
        return filter(None, map(self._cut, reversed(spells) if newest_first else spells))

    def _changes(self) -> StepFilter:
        return changes(self.context, self.source.subject, self.source.state)

    def _cut(self, steps: tuple[Step, ...]) -> Spell | None:
        span = self.window.of_stamps(with_edge=False)
        start = end_of(steps[0]) if span.since is None else max(end_of(steps[0]), span.since)
        end = end_of(steps[1]) if steps[1:] else max(self.window.now, end_of(steps[0]))
        if steps[1:] and not self.context.senses[steps[1].action].state:  # a trip, which ends it at once
            end = steps[1].start
        end = end if span.until is None else min(end, span.until)
        spell = Spell(name=self.source.state, start=start, end=end, shown_by=steps, episode=steps[0].episode)
        return spell if start < end or start == end == end_of(steps[0]) else None

    def under_way(self, stamp: int) -> "SpellSelection":
        """Whole, not cut at the moment."""
        uncut = SpellSelection(self.context, self.source, self.window.over(replace(self.window.span, until=None)))
        return self.holding([spell for spell in uncut.iterate() if spell.start <= stamp < spell.end])

    def own_value(self, record: Spell, field: Field) -> Any:
        return record.name

    def require_coverage(self) -> tuple[Item, ...]:
        if not self.timeline.has_steps(self._changes()):
            raise UnknownError(Cause.NOT_RECORDED)
        return ()
