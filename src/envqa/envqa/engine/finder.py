"""Finding the steps that an event describes, through the timeline's indexes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from envqa.engine.deeds import fit
from envqa.engine.places import Places
from envqa.engine.record import Record, in_pages
from envqa.engine.windows import Instant, Window, end_of, local_day, midnights
from envqa.english.lexicon.senses import Effect, Relation
from envqa.english.parse.query import ATTEMPTED, Event, Link, Thing, Verb
from envqa.ithor.actions import Action
from envqa.records import Step
from envqa.records.pddl import Deed
from envqa.records.stamps import has_clock
from envqa.records.timeline import Span, StepFilter, Total

_HOUSEHOLD = frozenset(action.lower() for action in Action)
_LOCATES = (Relation.TO, Relation.FROM)
_FEW_STEPS = 200  # it is quicker to read so many than to look into each day


class Matches:
    """The steps of one event within one window."""

    def __init__(self, record: Record, event: Event, window: Window, *, with_children: bool = False) -> None:
        """Children count where asked for, and where no top-level step matches."""
        self._record, self._window = record, window
        self._timeline = record.timeline
        self.event = self._as_departure(_widened(event, record, window.base))
        self._needs_context = False
        self._where = self._choose(with_children)

    def steps(self, *, newest_first: bool = False, limit: int | None = None) -> list[Step]:
        return list(islice(self._iterate(self._where, newest_first, limit), limit))

    def chosen(self) -> Step | None:
        """The one that the event's position names, else the latest."""
        position = self.event.position or -1
        steps = self.steps(newest_first=position < 0, limit=abs(position))
        return steps[-1] if len(steps) == abs(position) else None

    def count(self) -> int:
        return len(self.steps()) if self._by_hand else self._timeline.count_steps(self._window.holding(self._where))

    def total(self) -> Total:
        if self._by_hand:
            steps = self.steps()
            lengths = [step.end - step.start for step in steps if step.end is not None and has_clock(step.start)]
            return Total(len(steps), len(lengths), sum(lengths))
        tallies = self._timeline.action_tally(self._window.holding(self._where))
        return Total(sum(t.count for t in tallies), sum(t.timed for t in tallies), sum(t.duration for t in tallies))

    def deed_counts(self) -> dict[Deed, int]:
        """In order of each one's first step."""
        if self._by_hand:
            return Counter(Deed(step.action, step.args) for step in self.steps())
        counts = Counter[Deed]()
        for tally in self._timeline.tally(self._window.holding(self._where)):
            counts[tally.deed] += tally.count
        return counts

    def action_counts(self) -> dict[str, int]:
        if self._by_hand:
            return Counter(step.action for step in self.steps())
        counts = Counter[str]()
        for tally in self._timeline.action_tally(self._window.holding(self._where)):
            counts[tally.deed.action] += tally.count
        return counts

    def count_days(self) -> int:
        """Every step has a clock."""
        if self._by_hand or self.count() <= _FEW_STEPS:
            return len({local_day(step.start) for step in self.steps()})
        first, last = (self.steps(newest_first=way, limit=1)[0].start for way in (False, True))
        return self._timeline.count_periods(self._window.holding(self._where), midnights(first, last))

    def extreme(self, *, longest: bool) -> Step | None:
        if not self._by_hand:
            return self._timeline.extreme_step(self._window.holding(self._where), longest=longest)
        timed = (step for step in self.steps() if step.end is not None and has_clock(step.start))
        return (max if longest else min)(timed, key=lambda step: end_of(step) - step.start, default=None)

    def episodes(self) -> list[str]:
        if self._by_hand:
            return list(dict.fromkeys(step.episode for step in self.steps() if step.episode))
        return self._timeline.episodes_with(self._window.holding(self._where))

    def other_attempts(self, limit: int = 3) -> tuple[Step, ...]:
        """The latest with any other outcome."""
        others = replace(self._where, outcomes=ATTEMPTED - self.event.outcomes)
        return tuple(islice(self._iterate(others, True, limit), limit))

    def unchecked(self, step: Step) -> tuple[str, ...]:
        """What the question says of this step, and no record shows."""
        found = fit(self.event, self._record.meaning(step))
        links = found.unchecked if found else ()
        places = self._places_of(step)[0] if any(link.relation in _LOCATES for link in links) else set()
        return tuple(f"{link.words} the {link.thing.words}" for link in links if link.thing.names.isdisjoint(places))

    @property
    def _by_hand(self) -> bool:
        return self._needs_context or self.event.step is not None

    def _iterate(self, where: StepFilter, newest_first: bool, limit: int | None) -> Iterator[Step]:
        if self.event.step:
            is_wanted = where.outcomes is None or self.event.step.outcome in where.outcomes
            return iter([self.event.step] * (is_wanted or where is self._where))
        if where.deeds is not None and not where.deeds:
            return iter(())
        where = self._window.holding(where)
        if not self._needs_context:
            return self._timeline.steps(where, newest_first=newest_first, limit=limit)
        return filter(self._agrees_with_context, in_pages(self._timeline, where, newest_first=newest_first))

    def _choose(self, with_children: bool) -> StepFilter:
        event = self.event
        outcomes = None if event.outcomes == ATTEMPTED else event.outcomes
        if event.step:
            return StepFilter(outcomes=outcomes)
        own, wide = self._selections()
        wide = replace(wide, outcomes=outcomes)
        if with_children:
            return wide
        tiers = [replace(where, outcomes=outcomes, top_level=True) for where in ((own, wide) if own else (wide,))]
        for where in tiers:
            if where.deeds != [] and self._timeline.has_steps(replace(where, span=self._window.base)):
                return where
        return wide

    def _selections(self) -> tuple[StepFilter | None, StepFilter]:
        """The steps that the very verb names, where those are fewer, and all that do what it says."""
        event, senses = self.event, self._record.senses
        actions = self._actions()
        is_plain = not event.things and not (event.verb and event.verb.family == "go" and event.verb.implying)
        if is_plain:
            own_actions = self._own_actions(actions)
            return (StepFilter(actions=own_actions) if own_actions != actions else None), StepFilter(actions=actions)
        if event.verb is None and event.thing is None and self._is_a_stop(event.links[0]):
            self._needs_context = True
            return None, StepFilter(actions=[a for a, sense in senses.items() if sense.effect is not Effect.GO])
        fits = {deed: fit(event, self._record.meaning(deed)) for deed in self._candidates(actions)}
        deeds = [deed for deed, found in fits.items() if found]
        self._needs_context = any(
            link.relation in _LOCATES for found in fits.values() if found for link in found.unchecked
        )
        own_actions = self._own_actions(actions)
        own = [deed for deed in deeds if own_actions is None or deed.action in own_actions]
        return (StepFilter(deeds=own) if len(own) < len(deeds) else None), StepFilter(deeds=deeds)

    def _actions(self) -> frozenset[str] | None:
        verb = self.event.verb
        if verb is None:
            return None
        actions = verb.actions | verb.implying
        relations = {link.relation for link in self.event.links}
        if Relation.NEAR in relations and Relation.TO not in relations:  # where nearness is recorded, it is checked
            return frozenset(a for a in actions if self._record.senses[a].relation is Relation.NEAR) or actions
        return actions

    def _own_actions(self, actions: frozenset[str] | None) -> frozenset[str] | None:
        """Moving out of is moving, but the two are told apart where both are recorded."""
        if actions is None or self.event.verb is None:
            return None
        own = {action: self._record.senses[action].relation for action in actions & self.event.verb.actions}
        said = {link.relation for link in self.event.links} & set(own.values()) - {Relation.WITH}
        return frozenset(a for a, relation in own.items() if relation in (said or (Relation.TO, Relation.WITH)))

    def _candidates(self, actions: frozenset[str] | None) -> list[Deed]:
        event, senses = self.event, self._record.senses
        goals = [link.thing for link in event.links if link.relation is Relation.TO]
        has_goal = actions is None or all(senses[action].effect in (Effect.PUT, Effect.GO) for action in actions)
        things = [event.thing] if event.thing and not event.thing.is_any else goals if has_goal else []
        if not things:
            return self._timeline.deeds(actions, None)
        return self._record.deeds_about(frozenset(name for thing in things for name in thing.names), actions)

    def _as_departure(self, event: Event) -> Event:
        """To leave a place that the robot goes to is to go from it."""
        if not (event.verb and event.verb.words == "leave" and event.thing) or event.links:
            return event
        source = Link(Relation.FROM, event.thing, "from")
        is_own_word = any(self._record.senses[action].verb == "leave" for action in event.verb.actions)
        names, carrying = event.thing.names, self._record.actions_with(Effect.TAKE, Effect.PUT)
        is_carried = self._record.changes(names, carrying, lambda meaning: meaning.thing in names)
        if is_own_word or is_carried or not self._is_a_stop(source):
            return event
        return replace(event, verb=Verb("go", "go", self._record.actions_with(Effect.GO)), thing=None, links=(source,))

    def _is_a_stop(self, link: Link) -> bool:
        deeds = self._record.deeds_about(link.thing.names, self._record.actions_with(Effect.GO))
        return any(deed.action.lower() not in _HOUSEHOLD for deed in deeds)

    def _agrees_with_context(self, step: Step) -> bool:
        """ "From the fridge" is no argument of a pick-up, but other records may show where the thing was."""
        meaning = self._record.meaning(step)
        found = fit(self.event, meaning)
        if self.event.verb is None and self.event.thing is None:
            return not self.event.links[0].thing.names.isdisjoint({*meaning.names, *self._places_of(step)[0]})
        links = [link for link in (found.unchecked if found else ()) if link.relation in _LOCATES]
        sources = [link for link in links if link.relation is Relation.FROM and self._is_a_stop(link)]
        if meaning.effect is Effect.GO and sources:
            robot = Places(self._record).of_robot(Instant(None, step.start, step))  # it stays put between episodes
            return robot is not None and robot.places[0] in sources[0].thing.names
        if not links or len(links) < sum(link.relation in _LOCATES for link in self.event.links):
            return True
        places, is_certain = self._places_of(step)
        if any(not link.thing.names.isdisjoint(places) for link in links):
            return True
        if is_certain and (meaning.effect is Effect.TAKE or all(link.relation is Relation.FROM for link in links)):
            return False
        return not (places and any(map(self._is_a_stop, links))) and (bool(self.event.thing) or not places)

    def _places_of(self, step: Step) -> tuple[set[str], bool]:
        """Where the robot and the thing were, and what the step's children name; whether the thing's place is known."""
        places, meaning = Places(self._record), self._record.meaning(step)
        instant = Instant(step.episode or None, step.start, step)
        robot = places.of_robot(instant)
        names = set(robot.places if robot else ())
        names.update(arg for child in self._timeline.steps(StepFilter(parent_id=step.id)) for arg in child.args)
        thing = places.just_before(step) if meaning.thing else None
        return names | set(thing.places if thing else ()), bool(thing and thing.places)


def is_household(action: str) -> bool:
    return action.lower() in _HOUSEHOLD


def _widened(event: Event, record: Record, span: Span) -> Event:
    """A paraphrase may call a mug a cup, so long as no step in the span is about a cup."""

    def widened(thing: Thing) -> Thing:
        if not thing.similar or (thing.names and record.mentions(thing.names, span)):
            return thing
        return replace(thing, names=thing.names | thing.similar)

    if event.literal:
        return event
    links = tuple(replace(link, thing=widened(link.thing)) for link in event.links)
    return replace(event, thing=event.thing and widened(event.thing), links=links)
