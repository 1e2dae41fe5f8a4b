"""Questions about how the world stood at some moment."""

from dataclasses import replace

from envqa.engine.contents import Contents, Item
from envqa.engine.inquiry import Inquiry
from envqa.engine.places import Places, with_basins
from envqa.engine.positions import is_inferred, pose_in, whereabouts
from envqa.engine.states import LIQUIDS, state_of
from envqa.engine.windows import Instant, UnanswerableError, end_of, unknown
from envqa.english.lexicon.senses import Effect, state_group
from envqa.english.parse.query import DONE, Ask, Scope, Thing
from envqa.english.parse.results import HAND, Condition, Count, Names, Result, Unknown, Verdict, Whereabouts
from envqa.english.render.phrasing import the
from envqa.ithor.room_state import STATE_GROUPS
from envqa.records import Sighting, Step
from envqa.records.points import is_odometry, point_of
from envqa.records.stamps import SECOND
from envqa.records.timeline import SightingFilter, Span, StepFilter

_DAMAGE = ("broken", "sliced")
_SETTLING = 5 * SECOND  # a robot that moves any later than this after arriving is being driven by something else


def _names(inquiry: Inquiry, thing: Thing) -> frozenset[str]:
    """A question about "the cup" takes for granted that there is one, so a mug will do where there is none."""
    span = Span(episode=inquiry.instant.episode)
    is_there = thing.names and (
        not thing.similar
        or inquiry.record.mentions(thing.names, span)
        or inquiry.record.last_sighting(thing.names, Instant(span.episode))
    )
    return thing.names if is_there else thing.names | thing.similar


def where_is(inquiry: Inquiry) -> Whereabouts:
    thing = inquiry.query.things[0]
    found = Places(inquiry.record).of(_names(inquiry, thing), inquiry.instant)
    if found is None:
        raise unknown(
            f"Nothing that I recorded says where {the(thing.words)} {'is' if inquiry.instant.stamp is None else 'was'}."
        )
    return found


def place_of(inquiry: Inquiry) -> Result:
    found = where_is(inquiry)
    if not found.places:
        return Unknown(reason="Where it ended up was not recorded.", basis=found.basis)
    return found


def where_robot(inquiry: Inquiry) -> Result:
    found, place = _robot(inquiry), inquiry.query.place
    if found is None:
        return Unknown(reason="No step says where I went, and I have no position for that time.")
    if place is None and len((visited := _visited(inquiry)).names) > 1:
        return visited
    if place and found.readings and point_of(found.places[0]) and not place.names:
        return Unknown(reason=f'I know of no place called "{place.words}".', readings=found.readings)
    return Verdict(holds=found.places[0] in place.names, basis=found.basis, readings=found.readings) if place else found


def _robot(inquiry: Inquiry) -> Whereabouts | None:
    """A name is better than coordinates, for as long as it holds."""
    instant, timeline = inquiry.instant, inquiry.timeline
    found = None if inquiry.query.position else Places(inquiry.record).of_robot(instant)
    pose = None if inquiry.query.position else pose_in(timeline, instant.past)
    scope = inquiry.query.scope
    if pose is None and (inquiry.query.position or scope.edge or scope.period):  # they began within that minute
        pose = pose_in(timeline, inquiry.base, last=False)
    if found is None:
        return whereabouts(pose) if pose else None
    step = found.steps[0]
    if pose and pose.place and pose.stamp >= step.start:
        return whereabouts(pose)
    if not is_inferred(step):
        return found
    going = StepFilter(span=instant.past, actions=inquiry.record.actions_with(Effect.GO), after=step)
    has_left = any(later.start >= end_of(step) for later in timeline.steps(going, newest_first=True, limit=1))
    if pose and pose.stamp >= step.start:
        is_better = not is_odometry(pose.frame_id) and (
            point_of(found.places[0]) or pose.stamp > end_of(step) + _SETTLING
        )
        return whereabouts(pose) if has_left or is_better else found
    if has_left:
        raise UnanswerableError(Unknown(reason="Then I set off again, and have no position since.", basis=(step,)))
    return found


def _visited(inquiry: Inquiry) -> Names:
    """A stretch of time, unlike a moment, may have many places."""
    scope, record = inquiry.query.scope, inquiry.record
    if scope.period is None or scope.period.point or scope != Scope(period=scope.period, episode=scope.episode):
        return Names(names=())
    where = inquiry.window.holding(StepFilter(actions=record.actions_with(Effect.GO), outcomes=DONE))
    steps = [step for step in inquiry.timeline.steps(where) if record.meaning(step).effect is Effect.GO]
    names = dict.fromkeys(filter(None, (record.meaning(step).target for step in steps)))
    return Names(names=tuple(names), basis=tuple(steps[-1:]))


def is_at(inquiry: Inquiry) -> Result:
    query = inquiry.query
    assert query.place is not None
    inside = _inside(inquiry, query.things[0])
    if inside or query.things[0].is_any:
        return Verdict(holds=bool(inside), basis=tuple(b for where in inside.values() for b in where.basis))
    found = where_is(inquiry)
    if not query.place.known and not query.place.names:
        return Unknown(reason=f'I keep no record of a place called "{query.place.words}".', basis=found.basis)
    return Verdict(holds=False, basis=found.basis)


def _inside(inquiry: Inquiry, kind: Thing | None) -> dict[Item, Whereabouts]:
    place = inquiry.query.place
    assert place is not None
    kinds = None if kind is None or kind.is_any else kind.names or kind.similar
    found = Contents(inquiry.record, inquiry.instant).of(
        place.names if place.literal else _names(inquiry, place), kinds
    )
    excepted = inquiry.query.excepted
    return {item: where for item, where in found.items() if not (excepted and item.name in excepted.names)}


def contents(inquiry: Inquiry) -> Result:
    query = inquiry.query
    assert query.place is not None
    found = _inside(inquiry, query.things[0] if query.things else None)
    basis = tuple(record for where in found.values() for record in where.basis)
    if not found:
        liquid = state_of(inquiry.record, query.place.names, LIQUIDS, inquiry.instant)
        if liquid and liquid.states not in (("empty",), ("full",)) and query.ask is Ask.CONTENTS and not query.things:
            return liquid
        names = with_basins(query.place.names)
        seen = inquiry.record.last_sighting(names, Instant(inquiry.instant.episode))
        used = inquiry.record.last_done(inquiry.record.deeds_about(names, None), Instant(inquiry.instant.episode))
        if not (seen or used):
            return Unknown(reason=f"Nothing that I recorded shows the {query.place.words}.")
        if not seen and (loading := _last_loading(inquiry, names)):
            return Unknown(reason="What is in it was not recorded.", basis=(loading,))
        basis = tuple(filter(None, (seen or used,)))
    if query.ask is Ask.COUNT_PRESENT:
        return Count(count=len({item.whole for item in found}), basis=basis)
    return Names(names=tuple(dict.fromkeys(item.name for item in found)), basis=basis)


def _last_loading(inquiry: Inquiry, names: frozenset[str]) -> Step | None:
    """Unless the thing was emptied since."""
    record = inquiry.record
    actions = [a for a, sense in record.senses.items() if sense.family == "load" or sense.effect is Effect.CLEAR]
    step = record.last_done(record.deeds_about(names, actions), inquiry.instant)
    return step if step and record.senses[step.action].family == "load" else None


def count_present(inquiry: Inquiry) -> Result:
    query = inquiry.query
    if query.place:
        return contents(inquiry)
    thing = query.things[0]
    names = None if thing.is_any else thing.names
    seen = inquiry.timeline.last_sightings(SightingFilter(span=Span(episode=inquiry.instant.episode), types=names))
    if not seen or not all(sighting.object_id for sighting in seen):
        return Unknown(reason="Counting them needs sightings that tell one from another, and I have none.")
    last = {Item(sighting.type, sighting.object_id).whole: sighting for sighting in seen}
    if query.states:
        then = inquiry.timeline.last_sightings(SightingFilter(span=inquiry.instant.past, types=names))
        known = {Item(sighting.type, sighting.object_id).whole: sighting for sighting in then}
        for item in last.keys() - known.keys():
            known[item] = inquiry.record.next_sighting(frozenset({item.name}), inquiry.instant, item.id) or last[item]
        last = {item: sighting for item, sighting in known.items() if _shows(sighting, query.states[0])}
    return Count(count=len(last), basis=tuple(last.values() or seen))


def _shows(sighting: Sighting, state: str) -> bool:
    if state == "complete":
        return set(_DAMAGE).isdisjoint(sighting.states)
    return bool(set(LIQUIDS[:-1]) & set(sighting.states)) if state == "full" else state in sighting.states


def held(inquiry: Inquiry) -> Result:
    query = inquiry.query
    found, last_step = Places(inquiry.record).held(inquiry.instant)
    if query.things and not query.things[0].is_any:
        names = _names(inquiry, query.things[0])
        where = Places(inquiry.record).directly(names, inquiry.instant)
        found = [where] if where and where.places == (HAND,) and where in found else []
    basis = tuple(record for where in found for record in where.basis) or tuple(filter(None, [last_step]))
    if query.ask is Ask.IS_HELD:
        return Verdict(holds=bool(found) != (query.states == ("empty",)), basis=basis)
    return Names(names=tuple(where.thing for where in found), basis=basis)


def state(inquiry: Inquiry) -> Result:
    query = inquiry.query
    thing, asked = query.things[0], query.states or (("water",) if query.ask is Ask.LIQUID else ())
    names = _names(inquiry, thing)
    groups = dict.fromkeys(group for word in asked for group in _groups(word, asked)) or _all_groups(inquiry)
    found = [c for group in groups if (c := state_of(inquiry.record, names, group, inquiry.instant))]
    if not found and query.states == ("empty",) and (inside := Contents(inquiry.record, inquiry.instant).of(names)):
        return Verdict(holds=False, basis=tuple(record for where in inside.values() for record in where.basis))
    if not found:
        return Unknown(reason=f"Nothing that I recorded shows that about the {thing.words}.")
    states = tuple(condition.states[0] for condition in found)
    result = Condition(thing=found[0].thing, states=states, basis=tuple(dict.fromkeys(c.basis[0] for c in found)))
    holding = tuple(word for word in query.states if _holds(word, states))
    if query.ask is Ask.IS_STATE:
        return Verdict(holds=bool(holding), basis=result.basis)
    return replace(result, states=holding or states)


def _groups(word: str, asked: tuple[str, ...]) -> list[tuple[str, ...]]:
    if word == "complete":
        return [state_group(damage) for damage in _DAMAGE if damage in asked or len(asked) == 1]
    return [LIQUIDS if word == "full" else state_group(word)]


def _all_groups(inquiry: Inquiry) -> dict[tuple[str, ...], None]:
    of_actions = (state_group(sense.state) for sense in inquiry.record.senses.values() if sense.state)
    return dict.fromkeys((*(state_group(group[0]) for group in STATE_GROUPS[:-1]), *of_actions))


def _holds(word: str, states: tuple[str, ...]) -> bool:
    if word == "complete":
        return set(_DAMAGE).isdisjoint(states)
    return "empty" not in states if word == "full" else word in states
