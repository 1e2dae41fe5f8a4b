"""From a rule and its slots to a request."""

from typing import Any

from msgspec.structs import replace

from envqa.english.lexicon.nouns import CATEGORIES
from envqa.english.lexicon.terms import Thing
from envqa.english.lexicon.words import singular
from envqa.english.parse.clauses import THAT
from envqa.english.parse.complements import ASKED
from envqa.english.parse.patterns import Slots
from envqa.english.parse.rules import Rule
from envqa.english.parse.slots import SAME_VERB, Handled
from envqa.english.parse.tree import (
    ANY_EVENT,
    ANYTHING,
    OF_THINGS,
    ROOM,
    WHAT,
    WHEN,
    WHERE,
    WHERE_TO,
    WHY,
    Event,
    Link,
    Request,
    ScopePhrase,
)
from envqa.query.base import Field
from envqa.query.measures import Count, Duration, Exists, Records, Share, Values
from envqa.query.queries import Aspect
from envqa.query.senses import Relation
from envqa.query.sources import ATTEMPTED, DONE, Sightings, Steps

_MAY_BE_BARE = (WHY, WHEN, WHERE, Count(), Duration())


def assembled(rule: Rule, slots: Slots, scope: ScopePhrase, words_said: int) -> Request | None:
    """None if the parts, each sound by itself, make no question together."""
    if isinstance(handled := slots.get("thing"), Handled):
        slots = slots | {"thing": handled.thing} | ({"during": handled.event} if handled.event else {})
    anchors = {label: slots[label] for label in ("after", "before", "during") if label in slots}
    if any(getattr(scope, label) for label in anchors):
        return None
    scope, wanted = replace(scope, edge=scope.edge or rule.request.scope.edge, **anchors), rule.request.wanted
    if rule.adjacent and bool(scope.after) != bool(scope.before) and not scope.open_ended:
        scope = replace(scope, adjacent=True)
    if rule.event.get("records") is Sightings:
        links = tuple(Link(Relation.TO, place, "") for place in _present(slots, "place"))
        seen = Event(records=Sightings, links=links, position=slots.get("position"))
        sights = tuple(replace(seen, thing=thing) for thing in _present(slots, "thing", "other") or [None])
        return replace(rule.request, events=sights, scope=scope)
    if (events := _events(rule, slots, scope, words_said)) is None:
        return None
    request = replace(
        rule.request,
        events=events,
        things=_present(slots, "thing"),
        place=slots.get("place"),
        states=_present(slots, "state", "other_state"),
        scope=scope,
        limit=slots.get("limit"),
        joint="then" if "sequence" in slots and slots["sequence"].ordered and events[1:] else rule.request.joint,
    )
    if scope.edge and events and wanted in (Records(), WHAT, WHERE_TO, WHERE) and not request.event.position:
        event = replace(request.event, position=1 if scope.edge == "beginning" else -1)
        request = replace(request, events=(event,), scope=replace(scope, edge=None))
    if wanted == Exists() and len(events) == 1:
        request = replace(request, events=(_as_accident(events[0]),))
    if wanted is Aspect.CONTENTS and (kind := slots.get("kind")):
        is_checkable = kind.is_any or (request.place and (kind.names or kind.similar))
        request = replace(request, things=(kind if is_checkable else replace(ANYTHING, aside=kind.words),))
    has_gap = request.field in OF_THINGS and request.event.records is Steps and not request.event.is_goal
    completed = _with_gap(request, slots.get("kind")) if has_gap else request
    return completed if completed and _is_sound(completed) else None


def _as_accident(event: Event) -> Event:
    """To deliver towels is to drop them somewhere, but "did you drop anything?" does not ask that."""
    if event.verb and event.says("drop") and not event.links:
        return replace(event, verb=replace(event.verb, implying=frozenset()))
    return event


def _present(slots: Slots, *labels: str) -> tuple[Any, ...]:
    return tuple(slots[label] for label in labels if label in slots)


def _events(rule: Rule, slots: Slots, scope: ScopePhrase, words_said: int) -> tuple[Event, ...] | None:
    if "sequence" in slots:
        return tuple(slots["sequence"].events)
    if "nominal" in slots:
        return _joined(slots["nominal"], slots["rest"])
    event, wanted = slots.get("event") or slots.get("part"), rule.request.wanted
    if isinstance(wanted, Share):
        return event or ANY_EVENT, slots["second"]
    is_bare = (words_said <= 2 or wanted == WHY) and not ((scope.after and scope.before) or rule.request.story)
    if event is None and wanted in _MAY_BE_BARE and is_bare:
        event = THAT
    if event is None and not (rule.event or ("position" in slots and "thing" not in slots)):
        return ()
    fixed = dict(rule.event)
    if event and event.source and event.outcomes != DONE and wanted != Exists():
        event = replace(event, outcomes=DONE)  # the tense of "where are the collisions" means nothing
    if event and event.outcomes != DONE:
        fixed.pop("outcomes", None)
    event = replace(event or ANY_EVENT, **fixed)
    if "position" in slots:
        event = replace(event, position=slots["position"])
    if scope.adjacent and event.verb and wanted in (WHAT, WHERE_TO, WHERE) and not event.position:
        event = replace(event, position=1 if scope.after else -1)  # the nearest such step, if not the very next
    if isinstance(wanted, Duration) and event.says("be"):  # the time spent there, not on the way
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


def _with_gap(request: Request, kind: Thing | None) -> Request | None:
    """Settles which part of the event "what" or "which valve" stands for."""
    event, wants_target = request.event, request.field is Field.TARGET
    is_list, is_count = isinstance(request.wanted, Values), isinstance(request.wanted, Count) and not request.across
    stranded = [link for link in event.links if link.thing == ASKED]
    event = replace(event, links=tuple(link for link in event.links if link.thing != ASKED))
    if event.verb is None and not (event.thing and event.thing.is_any):
        if (kind and not kind.is_any) or wants_target or is_count:
            return None
        return replace(request, wanted=Records() if is_list else request.wanted, events=(event,))
    if event.verb and event.verb.with_object and not wants_target:
        event = replace(event, verb=event.verb.with_object)
    if event.verb and event.verb.family == "give" and event.thing and not (event.links or stranded or wants_target):
        event = replace(event, thing=None, links=(Link(Relation.TO, event.thing, "to"),))  # "what did you give Alice"
    is_settled = event.goes or (event.thing and not event.thing.is_any)  # so its object is not what is asked
    if kind is None and is_list and event.outcomes != DONE and is_settled and not stranded:
        return replace(request, wanted=Records(), events=(event,))
    as_target = bool(wants_target or stranded or is_settled)
    if kind == ROOM and not as_target:  # the robot may have cleaned the room, or a thing in it
        return replace(request, events=(event,), place=ROOM).about(Field.PLACE)
    if kind and not kind.is_any:
        is_category = singular(kind.words) in CATEGORIES and not (kind.names or kind.similar)
        if is_category and is_count and not as_target:
            return None
        if (kind.known and not is_category) or (is_count and not as_target):
            relation = stranded[0].relation if stranded else Relation.TO
            event = _filled(event, kind, as_target=as_target, relation=relation)
        else:
            event = replace(event, aside=(*event.aside, kind.words))
    return replace(request, events=(event,)).about(Field.TARGET if as_target else Field.OBJECT)


def _filled(event: Event, thing: Thing, *, as_target: bool, relation: Relation = Relation.TO) -> Event:
    links = tuple(link for link in event.links if link.thing != ASKED)
    if as_target or (event.thing and not event.thing.is_any) or event.goes:
        return replace(event, links=(*links, Link(relation, thing, relation.rstrip("_"))))
    return replace(event, thing=thing)


def _is_sound(request: Request) -> bool:
    """Nothing that was said may go unused."""
    scope, event, wanted = request.scope, request.event, request.wanted
    if any(anchor.negated or anchor.times or anchor == ANY_EVENT for anchor in scope.anchors):
        return False
    if scope.after and scope.before and SAME_VERB in (scope.after.verb, scope.before.verb):
        return False  # "between the fork and the spoon" is a place
    is_listed = request.field in OF_THINGS and not request.across and event.outcomes in (DONE, ATTEMPTED)
    if wanted != WHY and not (is_listed and event.things) and any(each.negated for each in request.events):
        return False
    if (wanted != Exists() or request.joint) and any(each.times for each in request.events):
        return False
    if wanted == Duration() and request.every and event.says("hold", "carry", literal=False):
        return False  # the time in the hand is no step's length
    if scope.edge and request.events and (scope.edge == "beginning" or scope.period or scope.during):
        return False  # nothing says how much of the time its beginning is
    if event == Event(outcomes=ATTEMPTED, times=(2, None)):
        return False  # "did you try again" does not say what
    if isinstance(wanted, Count) and event.position and event.outcomes != ATTEMPTED and request.field != Field.EPISODE:
        return False
    if isinstance(wanted, Share) and (event.position or request.events[-1].verb == SAME_VERB):
        return False  # "in the last task" is a scope
    if request.joint not in (None, "then") and ANY_EVENT in request.events:
        return False
    if event.verb == SAME_VERB and request.field not in (Field.TASK, Field.EPISODE, Field.RUN):
        return False
    return not (wanted is Aspect.PLACE and not request.place and any(thing.is_any for thing in request.things))
