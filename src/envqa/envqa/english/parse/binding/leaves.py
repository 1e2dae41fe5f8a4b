"""Things become names, events become sources, and the clauses around a question become its scope."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.noun_lexicon import household_names
from envqa.english.lexicon.nouns import CONTAINERS, FITTINGS, VESSELS
from envqa.english.lexicon.terms import Thing, Verb
from envqa.english.parse.binding.gauges import GaugeBinder, Run
from envqa.english.parse.binding.picks import usual_position
from envqa.english.parse.tree import Event, Link, Period, ScopePhrase
from envqa.english.reading import Reading
from envqa.ithor.actions import action_named
from envqa.ithor.room_state import COLOURS, MATERIALS
from envqa.query.queries import Summary
from envqa.query.results import Incident, Item
from envqa.query.scope import EVERYTHING, Anchor, Scope
from envqa.query.senses import Effect, Relation
from envqa.query.sources import (
    ATTEMPTED,
    DONE,
    FAILED,
    RUNNING,
    IncidentKind,
    Incidents,
    LogLines,
    Runs,
    Sightings,
    Source,
    Steps,
    Tasks,
    Visits,
)
from envqa.records import Step
from envqa.records.stamps import to_iso
from envqa.records.timeline import Timeline

Latest = Callable[[Source, Scope], Item | None]  # the engine's latest such record
_COLLISIONS = Incidents(frozenset({IncidentKind.COLLISION}))


def is_a_stop(latest: Latest, thing: Thing) -> bool:
    """A place that the robot goes to, unlike a household's furniture."""
    trip = thing.names and latest(Steps(trips=True, involving=thing.names, level="any"), Scope())
    return isinstance(trip, Step) and action_named(trip.action) is None


class Leaves:
    """For one question. It keeps the words of whatever it binds."""

    def __init__(
        self, lexicon: Lexicon, latest: Latest, run: Run, timeline: Timeline, episode: str, *, as_typed: bool
    ) -> None:
        """With `as_typed`, each thing goes by the asker's own phrase, as a camera needs."""
        self.lexicon, self.senses, self.latest, self.as_typed = lexicon, lexicon.verbs.senses, latest, as_typed
        self.words, self.asides, self.assumes_latest = Reading(Summary()), list[str](), False
        self._episode, self.run, self.gauges = episode, run, GaugeBinder(self, timeline, run)

    def names(self, thing: Thing) -> frozenset[str]:
        """Where none is recorded, those that it would have."""
        phrase = thing.typed or f"{thing.aside} {thing.words}".strip()
        names = frozenset({phrase}) if self.as_typed else thing.names or self._unrecorded(thing)
        if thing.words + "basin" in names:
            names |= {thing.words}
        self.words.things.setdefault(names, phrase if self.as_typed else thing.words)
        self.asides += [thing.aside] * bool(thing.aside and not self.as_typed)
        return names

    def _unrecorded(self, thing: Thing) -> frozenset[str]:
        names = household_names(thing.words) - self.lexicon.names if thing.known else frozenset()
        self.words.unrecorded.update(names)
        return names or frozenset({thing.words if thing.known else thing.typed or thing.words})

    def widened(self, thing: Thing, scope: Scope, *, or_seen: bool = False) -> Thing:
        """A paraphrase may call a mug a cup, so long as the record of that time has no cup."""
        if not thing.similar:
            return thing
        is_there = thing.names and (
            self.latest(Steps(involving=thing.names, level="any"), scope)
            or (or_seen and self.latest(Sightings(thing.names), scope))
        )
        return thing if is_there else replace(thing, names=thing.names | thing.similar)

    def base(self, phrase: ScopePhrase) -> Scope:
        """What the episode and the period leave."""
        period = phrase.period
        since, until = (to_iso(stamp) or None for stamp in (period.since, period.until)) if period else (None, None)
        if phrase.episode:
            self.words.periods.setdefault(phrase.episode, f"in episode {phrase.episode}")
        if period:
            self.words.periods[since, until, None] = period.words
        episode = phrase.episode or self._episode or None
        return Scope(episode, since, until, robots=phrase.robots) if episode or period or phrase.robots else EVERYTHING

    def scope(self, phrase: ScopePhrase) -> Scope:
        base = self.base(phrase)
        events = {"after": phrase.after, "before": phrase.before, "during": phrase.during}
        anchors = {name: self._anchor(event, base) for name, event in events.items() if event}
        return replace(base, weekdays=phrase.weekdays, **anchors) if anchors or phrase.weekdays else base

    def _anchor(self, event: Event, base: Scope) -> Anchor:
        if knocks := self.knocks(event, base):
            links = tuple(link for link in event.links if link.words in ("at", "in", "near"))
            event = Event(records=Incidents, source=knocks, links=links, position=event.position)
        return Anchor(
            self.source(event, base), event.position or usual_position(event), self.placed(event, EVERYTHING).place
        )

    def knocks(self, event: Event, base: Scope) -> Source | None:
        """ "Did you hit the wall", where no step would say so."""
        if not (event.verb and event.verb.family in ("collide", "hit") and event.outcomes == DONE) or event.negated:
            return None
        found = self.latest(_COLLISIONS, base)
        if not isinstance(found, Incident) or any(isinstance(each, Step) for each in found.shown_by):
            return None
        things = [event.thing, *(link.thing for link in event.links if link.words not in ("at", "in", "near"))]
        return replace(_COLLISIONS, about=frozenset(t.words for t in things if t and not t.is_any) or None)

    def at(self, scope: Scope, period: Period | None, stamp: int, *, alone: bool = True) -> Scope:
        """With `alone`, the moment takes the period's place."""
        scope = replace(scope, at=to_iso(stamp), **dict.fromkeys(("since", "until") if alone else ()))
        self.words.periods[scope.since, scope.until, scope.at] = period.words if period else ""
        return scope

    def placed(self, event: Event, scope: Scope) -> Scope:
        """ "In the kitchen" is the scope's business, unless it is part of a step."""
        if event.links and (event.records not in (Steps, Tasks, Runs) or self._is_just_a_place(event)):
            return replace(scope, place=self._linked(event.links[0]))
        return scope

    def source(
        self, event: Event, base: Scope, *, exact: bool = False, is_claim: bool = False, is_timed: bool = False
    ) -> Source:
        """Unless it is `exact`, a thing is taken for granted, so a like one will do. A claimed task ended well."""
        self.asides += event.aside
        if event.step:
            outcomes = event.outcomes if is_claim and event.outcomes != ATTEMPTED else None
            ids = frozenset({event.step.episode if event.is_task else event.step.id})
            return (Runs if event.records is Runs else Tasks if event.is_task else Steps)(ids=ids, outcomes=outcomes)
        if event.gauge:
            return self.gauges.source(event.gauge, base)
        if event.records is Visits:
            return Visits(self.names(event.thing) if event.thing else None)
        if event.records is Sightings:
            return self._sightings(event.thing, exact=exact)
        if event.source:
            if isinstance(event.source, Incidents) and event.source.about and event.called:
                self.words.things[event.source.about] = event.called
            return event.source
        if event.records is LogLines and self._means_log_lines(event, base):
            return LogLines(event.levels)
        if not exact and not all(thing.names for thing in event.things):
            event = replace(event, literal=False)
        if event.is_task or self._means_a_task(event, base, is_timed=is_timed):
            is_any = event.outcomes == ATTEMPTED or (event.outcomes == DONE and not (is_claim or event.ended_well))
            return (Runs if event.records is Runs else Tasks)(event.tasks or None, None if is_any else event.outcomes)
        wide = self.steps(event, base)
        own = self._own_actions(event)
        if own and wide.actions and own < wide.actions:
            self.words.verbs[own] = self.words.verbs[wide.actions]
            if self.latest(replace(wide, actions=own, level="top"), base):
                return replace(wide, actions=own)
        return wide

    def steps(self, event: Event, base: Scope) -> Steps:
        """All that do what the event says, even by the way."""
        outcomes = None if event.outcomes == ATTEMPTED else event.outcomes
        if self._is_just_a_place(event):
            return Steps(trips=False if outcomes == DONE else None, outcomes=outcomes)  # it can fail on the way there
        if not event.literal:
            event = self._with_innermost_goal(event)
            links = tuple(replace(link, thing=self.widened(link.thing, base)) for link in event.links)
            event = replace(event, thing=event.thing and self.widened(event.thing, base), links=links)
        event = self._as_departure(event)
        thing, roles = event.thing, dict[str, Any]()
        names = self.names(thing) if thing and not thing.is_any else None
        for link in event.links:
            if self._is_description(link, event):
                self.asides.append(f"{link.words} the {link.thing.words}")
            else:
                role = Relation.TO if link.relation is Relation.OTHER else link.relation
                roles[role] = roles.get(role, frozenset()) | self._linked(link)
        return Steps(
            actions=self._actions(event, event.verb) if event.verb else None,
            trips=event.goes or None,
            object=names,
            has_object=bool(thing and thing.is_any),
            outcomes=outcomes,
            **roles,
        )

    def _with_innermost_goal(self, event: Event) -> Event:
        """A shelf "in the fridge" is part of the fridge, and what is "on the plate on the table" is on the plate."""
        goals = [link for link in event.links if link.relation is Relation.TO]
        if not (event.verb and event.verb.family == "put" and len(goals) > 1):
            return event
        first, second = goals[:2]
        if first.thing.words in FITTINGS and second.thing.names & CONTAINERS:
            unchecked = [first]
        elif (
            (first.thing.names or {first.thing.words}) & VESSELS
            and second.words == "on"
            and CONTAINERS.isdisjoint(second.thing.names)
        ):
            unchecked = goals[1:]
        else:
            return event
        self.asides += [f"{link.words} the {link.thing.words}" for link in unchecked]
        return replace(event, links=tuple(link for link in event.links if link not in unchecked))

    def carried(self, event: Event, earlier: Event, base: Scope) -> Event:
        """To put down "the bowl and the spoon" is to put down the bowl, if the spoon was put in it."""
        load, vessel = event.thing, earlier.thing
        verb, is_together = event.verb, event.links == earlier.links
        if not (
            is_together and load and vessel and verb and earlier.verb and verb.family == earlier.verb.family == "put"
        ):
            return event
        into = Link(Relation.TO, vessel, "in")
        loading = replace(event, verb=self.lexicon.verbs.verb("put"), links=(into,), literal=False)
        loads, vessels = load.names | load.similar, vessel.names | vessel.similar
        is_loaded = loads and vessels & VESSELS and self.latest(Steps(object=loads, to=vessels & VESSELS), base)
        return loading if is_loaded else event

    def _linked(self, link: Link) -> frozenset[str]:
        self.words.links[names := self.names(link.thing)] = link.words
        return names

    def _is_description(self, link: Link, event: Event) -> bool:
        """In "in the bowl on the desk" the desk says which bowl. In "on the stove in the sink" either may be meant."""
        if link.relation is Relation.OTHER or (link.relation is Relation.WITH and not link.thing.names):
            is_recorded = event.verb and any(self.senses[a].relation is link.relation for a in event.verb.actions)
            return not is_recorded and bool(event.thing or link.thing.names or len(event.links) > 1)
        first = next(other for other in event.links if other.relation is link.relation)
        is_into = first.words.split()[0] in ("in", "into", "inside") and (first.thing.names or first.thing.similar)
        puts = event.verb and any(self.senses[a].effect is Effect.PUT for a in event.verb.actions | event.verb.implying)
        return bool(puts and is_into and link is not first and not link.words.endswith("to"))

    def _actions(self, event: Event, verb: Verb) -> frozenset[str]:
        actions, relations = verb.actions | verb.implying, {link.relation for link in event.links}
        if Relation.NEAR in relations and Relation.TO not in relations:  # where nearness is recorded, it is checked
            actions = frozenset(a for a in actions if self.senses[a].relation is Relation.NEAR) or actions
        name = "collide" if verb.family == "hit" else verb.words.replace(" ", "_")
        actions = actions or frozenset({f"{name}_" if name in self.senses else name})
        self.words.verbs[actions] = verb.words
        return actions

    def _own_actions(self, event: Event) -> frozenset[str]:
        """Those that the very verb names. Moving out of is moving, but where both are recorded they are told apart."""
        own = {action: self.senses[action].relation for action in event.verb.actions} if event.verb else {}
        said = {link.relation for link in event.links} & set(own.values()) - {Relation.WITH}
        return frozenset(a for a, relation in own.items() if relation in (said or (Relation.TO, Relation.WITH)))

    def _as_departure(self, event: Event) -> Event:
        """To leave a place that the robot goes to is to go from it."""
        if not (event.verb and event.says("leave") and event.thing and event.thing.names) or event.links:
            return event
        carrying = frozenset(a for a, sense in self.senses.items() if sense.effect in (Effect.TAKE, Effect.PUT))
        is_own_word = any(self.senses[action].verb == "leave" for action in event.verb.actions)
        is_carried = carrying and self.latest(Steps(actions=carrying, object=event.thing.names), Scope())
        if is_own_word or is_carried or not is_a_stop(self.latest, event.thing):
            return event
        go = self.lexicon.verbs.verb("go")
        return replace(event, verb=go, thing=None, links=(Link(Relation.FROM, event.thing, "from"),))

    def _is_just_a_place(self, event: Event) -> bool:
        return bool(event.links) and not (event.verb or event.thing) and is_a_stop(self.latest, event.links[0].thing)

    def _means_a_task(self, event: Event, base: Scope, *, is_timed: bool) -> bool:
        """ALFRED's goals are worded like its steps, and that a goal was set does not show that a step was done."""
        verb = event.verb
        if not event.tasks or verb is None:
            return bool(event.tasks)
        if event.outcomes == RUNNING and not (verb.actions or self.latest(Tasks(event.tasks, RUNNING), base)):
            return False  # charging may go on after its task
        is_household = any(map(action_named, verb.actions))
        if is_household and all(thing.known for thing in event.things) and (event.links or verb.literal):
            return False
        is_logged = any(sense.verb == verb.words for sense in self.senses.values())
        is_paraphrase = not is_logged and (is_timed or not is_household)
        asides = self.asides[:]
        is_a_task = is_paraphrase or not self.latest(self.steps(replace(event, outcomes=ATTEMPTED), base), base)
        self.asides = asides
        return is_a_task

    def _means_log_lines(self, event: Event, base: Scope) -> bool:
        """Where no error was logged, errors are the steps that failed."""
        if "warn" in (event.levels or ()) or self.latest(LogLines(event.levels), base):
            return True
        return bool(self.latest(LogLines(), Scope())) and not self.latest(Steps(outcomes=FAILED), base)

    def _sightings(self, thing: Thing | None, *, exact: bool) -> Sightings:
        if thing is None or thing.is_any or self.as_typed:
            return Sightings(self.names(thing) if thing and not thing.is_any else None)
        looks = frozenset(thing.aside.split()) & {*COLOURS, *MATERIALS}
        names = thing.names if exact and thing.literal else thing.names or thing.similar
        aside = " ".join(word for word in thing.aside.split() if word not in looks)
        return Sightings(self.names(replace(thing, names=names, aside=aside)), looks or None)
