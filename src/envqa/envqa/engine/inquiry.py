"""One query against one timeline: its scope made concrete, and the matches of its events."""

from dataclasses import replace
from functools import cached_property

from envqa.engine.finder import Matches, is_household
from envqa.engine.record import Record
from envqa.engine.runs import Runs
from envqa.engine.windows import Instant, UnanswerableError, Window, end_of, unknown
from envqa.english.parse.query import ATTEMPTED, DONE, Ask, Edge, Event, Query
from envqa.english.parse.results import Unknown
from envqa.records import Step
from envqa.records.stamps import has_clock
from envqa.records.timeline import Span, StepFilter
from envqa.records.types import TaskRun

_EXACT = (Ask.WHETHER, Ask.WHICH_HAPPENED, Ask.COUNT, Ask.COUNT_THINGS)
NO_CLOCK = "Those steps were recorded in order, but without a clock."


class Inquiry:
    def __init__(self, query: Query, record: Record, episode: str, now: int) -> None:
        self.query, self.record, self.timeline, self.now = query, record, record.timeline, now
        self._episode = episode

    def matches(self, event: Event, window: Window | None = None, *, with_children: bool = False) -> Matches | Runs:
        """Steps, or runs where the event names a task and no step answers to it."""
        window = window or self.window
        if self.query.ask not in _EXACT and not all(thing.names for thing in event.things):
            event = replace(event, literal=False)  # the question takes the thing for granted, so a like one will do
        is_claim = self.query.ask is Ask.WHETHER and event in self.query.events and not event.position
        if event.is_task:
            return Runs(self.record, event, window, is_claim=is_claim)
        if event.tasks and not self._names_a_household_step(event):
            attempts = Matches(self.record, replace(event, outcomes=ATTEMPTED), Window.of(window.base))
            verbs = {sense.verb for sense in self.record.senses.values()}
            is_paraphrase = event.verb is not None and event.verb.words not in verbs
            if event.verb and any(map(is_household, event.verb.actions)):
                is_paraphrase &= self.query.ask is Ask.DURATION
            if is_paraphrase or not attempts.steps(limit=1):
                return Runs(self.record, event, window, is_claim=is_claim)
        return Matches(self.record, event, window, with_children=with_children)

    @staticmethod
    def _names_a_household_step(event: Event) -> bool:
        """ALFRED's goals are worded like its steps, and that a goal was set does not show that a step was done."""
        verb = event.verb
        has_names = all(thing.known for thing in event.things) and bool(event.links or (verb and verb.literal))
        return bool(verb and has_names and any(map(is_household, verb.actions)))

    @cached_property
    def base(self) -> Span:
        """What the episode and the period leave."""
        scope, episode = self.query.scope, self._episode or None
        if scope.episode:
            named = self.timeline.episode(scope.episode)
            if named is None:
                raise unknown(f'I have no episode with the id or label "{scope.episode}".')
            episode = named.id
        if scope.period is None:
            return Span(episode=episode)
        latest = next(self.timeline.steps(StepFilter(span=Span(episode=episode)), newest_first=True, limit=1), None)
        if latest and not has_clock(latest.start):
            raise unknown(NO_CLOCK)
        return Span(episode=episode, since=scope.period.since, until=scope.period.until)

    @cached_property
    def during(self) -> Step | None:
        event = self.query.scope.during
        return self._anchor(event, Window.of(self.base)) if event else None

    @cached_property
    def _outer(self) -> Window:
        during = self.during
        if during is None:
            return Window.of(self.base)
        if isinstance(during, TaskRun):
            return Window.of(Span(episode=during.episode))
        until = None if during.end is None else max(during.end, during.start + 1)
        return Window.of(self.base).narrowed(since=during.start, until=until, episode=during.episode)

    @cached_property
    def before(self) -> Step | None:
        event = self.query.scope.before
        return self._anchor(event, self._outer) if event else None

    @cached_property
    def after(self) -> Step | None:
        event = self.query.scope.after
        return self._anchor(event, self._until(self._outer, self.before)) if event else None

    def _anchor(self, event: Event, window: Window) -> Step:
        if event.step and not event.is_task:
            return event.step
        step = self.matches(event, window).chosen()
        if step is None:
            raise UnanswerableError(Unknown(missing=event))
        return step

    @cached_property
    def window(self) -> Window:
        scope = self.query.scope
        window = self._since(self._until(self._outer, self.before), self.after)
        anchor = self.after or self.before
        if scope.adjacent and anchor and not self.query.event.is_task:
            wants_nearest = self.query.event.verb and self.query.event.position
            return window.narrowed(episode=anchor.episode) if wants_nearest else self._next_to(anchor, window)
        return window

    @staticmethod
    def _until(window: Window, step: Step | None) -> Window:
        if isinstance(step, TaskRun):
            return window.narrowed(until=step.start) if step.start else window
        return replace(window, before=step) if step else window

    @staticmethod
    def _since(window: Window, step: Step | None) -> Window:
        if step is None:
            return window
        if isinstance(step, TaskRun):
            return window.narrowed(since=max(end_of(step), step.start + 1))
        return replace(window.narrowed(since=end_of(step)), after=step)

    def _next_to(self, anchor: Step, window: Window) -> Window:
        """The window around the one step that is next to the anchor, in the anchor's own episode."""
        backwards = self.after is None
        neighbour = self.neighbour(anchor, window)
        if neighbour is None:
            return window.narrowed(since=anchor.start, until=anchor.start)
        window = window.narrowed(episode=neighbour.episode)
        siblings = StepFilter(parent_id=neighbour.parent_id) if neighbour.parent_id else StepFilter(top_level=True)
        side = replace(siblings, before=neighbour) if backwards else replace(siblings, after=neighbour)
        beyond = replace(side, span=window.span)
        step = next(self.timeline.steps(beyond, newest_first=backwards, limit=1), None)
        return self._since(window, step) if backwards else self._until(window, step)

    def neighbour(self, anchor: Step, window: Window) -> Step | None:
        """A child's neighbour is its sibling or, failing that, its parent's neighbour."""
        backwards = self.after is None
        outcomes = DONE if self.query.event.outcomes == DONE else None
        if not isinstance(anchor, TaskRun):
            window = window.narrowed(episode=anchor.episode)
        if anchor.parent_id:
            where = window.holding(StepFilter(parent_id=anchor.parent_id, outcomes=outcomes))
            if sibling := next(self.timeline.steps(where, newest_first=backwards, limit=1), None):
                return sibling
            parent = self.timeline.step(anchor.parent_id)
            window = self._until(window, parent) if backwards else window
        where = window.holding(StepFilter(top_level=True, outcomes=outcomes))
        return next(self.timeline.steps(where, newest_first=backwards, limit=1), None)

    @cached_property
    def instant(self) -> Instant:
        """The moment that a question about the world means: the end of whatever it names."""
        scope, episode = self.query.scope, self._outer.span.episode
        if scope.edge is Edge.BEGINNING:
            return self._beginning()
        if self.before:
            return Instant(episode, self.before.start, None if isinstance(self.before, TaskRun) else self.before)
        if self.after:
            where = StepFilter(span=Span(episode=episode, since=end_of(self.after)), after=self.after)
            following = None if isinstance(self.after, TaskRun) else next(self.timeline.steps(where, limit=1), None)
            return Instant(episode, end_of(self.after), following)
        if self.during and not isinstance(self.during, TaskRun):
            return Instant(episode, self.during.start, self.during)
        if scope.period and (scope.period.point or scope.period.until):
            return Instant(episode, scope.period.point or (scope.period.until or 0) - 1)
        return Instant(episode)

    def _beginning(self) -> Instant:
        span = self._outer.span
        if span == Span() and (latest := self.timeline.episode("latest")):
            span = Span(episode=latest.id)
        first = next(self.timeline.steps(StepFilter(span=span), limit=1), None)
        return Instant(span.episode, first.start, first) if first else Instant(span.episode, span.since or 0)
