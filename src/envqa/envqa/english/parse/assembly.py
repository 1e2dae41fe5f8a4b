"""From a rule and its slots to a query."""

from dataclasses import replace
from typing import Any

from envqa.english.lexicon.nouns import CATEGORIES
from envqa.english.lexicon.senses import Relation
from envqa.english.lexicon.words import singular
from envqa.english.parse.clauses import THAT
from envqa.english.parse.complements import ASKED
from envqa.english.parse.patterns import Slots
from envqa.english.parse.query import (
    ANY_EVENT,
    ANYTHING,
    ATTEMPTED,
    DONE,
    Ask,
    Edge,
    Event,
    Link,
    Query,
    Scope,
    Thing,
    Total,
)
from envqa.english.parse.rules import Rule
from envqa.english.parse.slots import SAME_VERB

_ABOUT_THINGS = (Ask.WHAT, Ask.COUNT_THINGS, Ask.COMMONEST)
_MAY_BE_BARE = (Ask.WHY, Ask.WHEN, Ask.WHERE_DONE, Ask.COUNT, Ask.DURATION)
_MAY_BE_NEGATED = (Ask.WHY, Ask.WHAT, Ask.COUNT_THINGS)


def assembled(rule: Rule, slots: Slots, scope: Scope, words_said: int) -> Query | None:
    """None if the parts, each sound by itself, make no question together."""
    anchors = {label: slots[label] for label in ("after", "before", "during") if label in slots}
    if any(getattr(scope, label) for label in anchors):
        return None
    scope = replace(scope, **anchors)
    if rule.adjacent and bool(scope.after) != bool(scope.before) and not scope.open_ended:
        scope = replace(scope, adjacent=True)
    events = _events(rule, slots, scope, words_said)
    if events is None:
        return None
    query = Query(
        ask=rule.ask,
        events=events,
        things=_present(slots, "thing", "other"),
        place=slots.get("place"),
        states=_present(slots, "state", "other_state"),
        scope=scope,
        position=None if events else slots.get("position"),
        limit=slots.get("limit"),
        ordered="sequence" in slots and slots["sequence"].ordered,
    )
    query = replace(query, **rule.query)
    if scope.edge and events and query.ask in (Ask.STEPS, Ask.WHAT, Ask.WHERE_DONE) and not query.event.position:
        event = replace(query.event, position=1 if scope.edge is Edge.BEGINNING else -1)
        query = replace(query, events=(event,), scope=replace(scope, edge=None))
    if query.ask is Ask.WHETHER and len(events) == 1:
        query = replace(query, events=(_as_accident(events[0]),))
    if query.ask in (Ask.CONTENTS, Ask.HELD) and (kind := slots.get("kind")):
        is_checkable = kind.is_any or (query.ask is Ask.CONTENTS and (kind.names or kind.similar))
        query = replace(query, things=(kind if is_checkable else replace(ANYTHING, aside=kind.words),))
    completed = _with_gap(query, slots.get("kind")) if query.ask in _ABOUT_THINGS else query
    return completed if completed and _is_sound(completed) else None


def _as_accident(event: Event) -> Event:
    """To deliver towels is to drop them somewhere, but "did you drop anything?" does not ask that."""
    if event.verb and event.verb.words == "drop" and not event.links:
        return replace(event, verb=replace(event.verb, implying=frozenset()))
    return event


def _present(slots: Slots, *labels: str) -> tuple[Any, ...]:
    return tuple(slots[label] for label in labels if label in slots)


def _events(rule: Rule, slots: Slots, scope: Scope, words_said: int) -> tuple[Event, ...] | None:
    if "sequence" in slots:
        return tuple(slots["sequence"].events)
    if "nominal" in slots:
        return _joined(slots["nominal"], slots["rest"])
    event = slots.get("event") or slots.get("part")
    if (
        event is None
        and rule.ask in _MAY_BE_BARE
        and "stuck" not in rule.query
        and (words_said <= 2 or rule.ask is Ask.WHY)
        and not (scope.after and scope.before)
    ):
        event = THAT
    if event is None and not (rule.event or ("position" in slots and "thing" not in slots)):
        return ()
    fixed = dict(rule.event)
    if event and event.outcomes != DONE:
        fixed.pop("outcomes", None)
    event = replace(event or ANY_EVENT, **fixed)
    if "position" in slots:
        event = replace(event, position=slots["position"])
    if scope.adjacent and event.verb and rule.ask in (Ask.WHAT, Ask.WHERE_DONE) and not event.position:
        event = replace(event, position=1 if scope.after else -1)  # the nearest such step, if not the very next
    if rule.ask is Ask.DURATION and event.verb and event.verb.words == "be":  # the time spent there, not on the way
        event = replace(event, verb=None)
    if "option" in slots:
        return tuple(_filled(event, slots[label], as_target=False) for label in ("option", "other_option"))
    return (event, *_present(slots, "second"))


def _joined(nominal: Event, rest: Event) -> tuple[Event, ...] | None:
    """ "How many deliveries to ward 3" and "did you make"."""
    is_light = rest.verb is None or rest.verb.words in ("make", "take")
    if not (nominal.verb and is_light and rest.thing is None) or rest.negated:
        return None
    outcomes = nominal.outcomes if rest.outcomes == DONE else rest.outcomes
    return (replace(nominal, links=nominal.links + rest.links, outcomes=outcomes),)


def _with_gap(query: Query, kind: Thing | None) -> Query | None:
    """Settles which part of the event "what" or "which valve" stands for."""
    event = query.event
    stranded = [link for link in event.links if link.thing == ASKED]
    event = replace(event, links=tuple(link for link in event.links if link.thing != ASKED))
    if event.verb is None and not (event.thing and event.thing.is_any):
        if (kind and not kind.is_any) or query.wants_target or query.ask is Ask.COUNT_THINGS:
            return None
        return replace(query, ask=Ask.STEPS if query.ask is Ask.WHAT else query.ask, events=(event,))
    if event.verb and event.verb.with_object and not query.wants_target:
        event = replace(event, verb=event.verb.with_object)
    if (
        event.verb
        and event.verb.family == "give"
        and event.thing
        and not (event.links or stranded or query.wants_target)
    ):
        event = replace(event, thing=None, links=(Link(Relation.TO, event.thing, "to"),))  # "what did you give Alice"
    goes = event.verb is not None and event.verb.family == "go"
    if (
        kind is None
        and query.ask is Ask.WHAT
        and event.outcomes != DONE
        and ((event.thing and not event.thing.is_any) or goes)
        and not stranded
    ):
        return replace(query, ask=Ask.STEPS, events=(event,))
    as_target = bool(query.wants_target or stranded or goes or (event.thing and not event.thing.is_any))
    if kind and not kind.is_any:
        is_category = singular(kind.words) in CATEGORIES and not (kind.names or kind.similar)
        if is_category and query.ask is Ask.COUNT_THINGS and not as_target:
            return None
        if (kind.known and not is_category) or (query.ask is Ask.COUNT_THINGS and not as_target):
            event = _filled(
                event, kind, as_target=as_target, relation=stranded[0].relation if stranded else Relation.TO
            )
        else:
            event = replace(event, aside=(*event.aside, kind.words))
    return replace(query, events=(event,), wants_target=as_target)


def _filled(event: Event, thing: Thing, *, as_target: bool, relation: Relation = Relation.TO) -> Event:
    links = tuple(link for link in event.links if link.thing != ASKED)
    if as_target or (event.thing and not event.thing.is_any) or (event.verb and event.verb.family == "go"):
        return replace(event, links=(*links, Link(relation, thing, relation.value)))
    return replace(event, thing=thing)


def _is_sound(query: Query) -> bool:
    """Nothing that was said may go unused."""
    scope = query.scope
    anchors = [event for event in (scope.after, scope.before, scope.during) if event]
    if any(event.negated or event.times or _is_empty(event) for event in anchors):
        return False
    if scope.after and scope.before and SAME_VERB in (scope.after.verb, scope.before.verb):
        return False  # "between the fork and the spoon" is a place
    if query.ask not in _MAY_BE_NEGATED and any(event.negated for event in query.events):
        return False
    if (
        query.event.negated
        and query.ask is not Ask.WHY
        and (query.event.outcomes not in (DONE, ATTEMPTED) or not query.event.things)
    ):
        return False
    if (query.ask is not Ask.WHETHER or query.ordered) and any(event.times for event in query.events):
        return False
    verb = query.event.verb
    if query.total is Total.SUM and verb and verb.words in ("hold", "carry") and not verb.literal:
        return False  # the time in the hand is no step's length
    if scope.edge and query.events and (scope.edge is Edge.BEGINNING or scope.period or scope.during):
        return False  # nothing says how much of the time its beginning is
    if query.event == Event(outcomes=ATTEMPTED, times=(2, None)):
        return False  # "did you try again" does not say what
    if (
        query.ask in (Ask.COUNT, Ask.COUNT_THINGS, Ask.COUNT_DAYS)
        and query.event.position
        and query.event.outcomes != ATTEMPTED
    ):
        return False
    if len(query.events) == 2 and query.ask is not Ask.WHETHER and any(map(_is_empty, query.events)):
        return False
    if query.event.verb == SAME_VERB and query.ask not in (Ask.TASKS, Ask.COUNT_TASKS):
        return False
    return not (query.ask is Ask.WHERE_IS and query.things[0].is_any)


def _is_empty(event: Event) -> bool:
    return event == ANY_EVENT
