"""What was there, and what it looked like. A "no" needs a record that would have shown the thing."""

from dataclasses import replace

from envqa.engine.citing import all_or_latest
from envqa.engine.inquiry import NO_CLOCK, Inquiry
from envqa.engine.places import with_basins
from envqa.english.parse.query import DONE, Ask, Thing
from envqa.english.parse.results import Basis, Condition, Names, Result, Times, Unknown, Verdict, Whereabouts
from envqa.ithor.room_state import COLOURS, MATERIALS
from envqa.records import Sighting
from envqa.records.stamps import has_clock
from envqa.records.timeline import SightingFilter, Span, StepFilter

_NO_SIGHTINGS = "I kept no record of what I saw then, only of what I did."


def _span(inquiry: Inquiry) -> Span:
    window = inquiry.window
    return window.narrowed(until=window.before.start + 1).span if window.before else window.span


def _sightings(inquiry: Inquiry, names: frozenset[str] | None) -> SightingFilter:
    place = inquiry.query.place
    places = with_basins(place.names) if place and not place.is_any else None
    return SightingFilter(span=_span(inquiry), types=names, places=places)


def _any_sighting(inquiry: Inquiry) -> Sighting | None:
    return next(inquiry.timeline.sightings(SightingFilter(span=_span(inquiry)), newest_first=True, limit=1), None)


def _names(thing: Thing) -> frozenset[str]:
    return thing.names if thing.literal else thing.names or thing.similar


def _witness(inquiry: Inquiry, thing: Thing) -> Basis | None:
    """A sighting of the thing, or a step that handled it."""
    where, record = _sightings(inquiry, _names(thing)), inquiry.record
    if wanted := _looks(thing):
        seen = inquiry.timeline.last_sightings(where)
        return next((sighting for sighting in seen if wanted <= _values(sighting)), None)
    if sighting := next(inquiry.timeline.sightings(where, newest_first=True, limit=1), None):
        return sighting
    deeds = record.deeds_about(_names(thing), None)
    if where.places is not None:
        deeds = [
            deed
            for deed in deeds
            if not {record.meaning(deed).destination, record.meaning(deed).source}.isdisjoint(where.places)
        ]
    steps = inquiry.window.holding(StepFilter(deeds=deeds, outcomes=DONE))
    return next(inquiry.timeline.steps(steps, newest_first=True, limit=1), None)


def _looks(thing: Thing) -> set[str]:
    return set(thing.aside.split()) & {*COLOURS, *MATERIALS}


def _values(sighting: Sighting) -> set[str]:
    """A robot may publish "colour:red", or just "red"."""
    return {attribute.rpartition(":")[2] for attribute in sighting.attributes}


def present(inquiry: Inquiry) -> Result:
    things = inquiry.query.things
    if things[0].is_any:
        return _as_verdict(seen(inquiry))
    witnesses = [(thing, _witness(inquiry, thing)) for thing in things]
    found = [(thing, witness) for thing, witness in witnesses if witness]
    basis = tuple(witness for _, witness in found)
    if found and inquiry.query.ask is Ask.WHICH_PRESENT:
        return Names(names=tuple(_name_in(witness, thing) for thing, witness in found), basis=basis)
    if found:
        return Verdict(holds=True, basis=basis)
    if unheard := next((thing for thing in (*things, inquiry.query.place) if thing and not thing.known), None):
        return Unknown(reason=f'I keep no record of anything called "{unheard.words}".')
    if (sighting := _any_sighting(inquiry)) is None:
        return Unknown(reason=f"No step names it. {_NO_SIGHTINGS}")
    for thing in filter(_looks, things):
        like = inquiry.timeline.last_sightings(_sightings(inquiry, _names(thing)))
        kinds = [kind for kind in (COLOURS, MATERIALS) if not _looks(thing).isdisjoint(kind)]
        if any(_values(other).isdisjoint(kind) for kind in kinds for other in like) or (
            not like and _witness(inquiry, replace(thing, aside=""))
        ):
            return Unknown(reason=f"What the {thing.words} looked like was not recorded.")
    return Verdict(holds=False, basis=(sighting,))


def _as_verdict(result: Result) -> Result:
    return Verdict(holds=bool(result.names), basis=result.basis) if isinstance(result, Names) else result


def _name_in(witness: Basis, thing: Thing) -> str:
    if isinstance(witness, Sighting):
        name = witness.type
    else:
        name = next((arg for arg in witness.args if arg in _names(thing)), thing.words)
    return thing.words.replace(" ", "") if name == thing.words + "basin" else name


def seen(inquiry: Inquiry) -> Result:
    sightings = inquiry.timeline.last_sightings(_sightings(inquiry, None))
    if not sightings and _any_sighting(inquiry) is None:
        return Unknown(reason=_NO_SIGHTINGS)
    last = {sighting.type: sighting for sighting in sightings}
    return Names(names=tuple(sorted(last)), basis=all_or_latest(list(last.values())))


def sighted(inquiry: Inquiry) -> Result:
    """When or where the thing was first or last seen. Handling it is seeing it."""
    query = inquiry.query
    thing, position = query.things[0], query.position or -1
    names = thing.names or thing.similar
    if abs(position) > 1:
        return Unknown(reason="I can tell the first and the last time that I saw something, but do not count glances.")
    found = inquiry.timeline.sightings(_sightings(inquiry, names), newest_first=position < 0, limit=200)
    sighting = next((s for s in found if s.place or query.ask is Ask.WHEN_SEEN), None)
    if sighting and query.ask is Ask.WHERE_SEEN:
        return Whereabouts(thing=sighting.type, places=(sighting.place,), basis=(sighting,))
    basis: Basis | None = sighting
    if basis is None:
        deeds = inquiry.record.deeds_about(names, None)
        if query.ask is Ask.WHERE_SEEN:
            meanings = zip(deeds, map(inquiry.record.meaning, deeds), strict=True)
            deeds = [deed for deed, m in meanings if m.thing in names and (m.destination or m.source)]
        where = inquiry.window.holding(StepFilter(deeds=deeds, outcomes=DONE))
        basis = step = next(inquiry.timeline.steps(where, newest_first=position < 0, limit=1), None)
        if step and query.ask is Ask.WHERE_SEEN:
            meaning = inquiry.record.meaning(step)
            return Whereabouts(thing=meaning.thing, places=(meaning.destination or meaning.source,), basis=(step,))
    if basis is None:
        return Unknown(
            reason=f"I have no record of seeing the {thing.words}{' anywhere' * (query.ask is Ask.WHERE_SEEN)}."
        )
    stamp = basis.stamp if isinstance(basis, Sighting) else basis.start
    return Times(stamps=(stamp,), basis=(basis,)) if has_clock(stamp) else Unknown(reason=NO_CLOCK, basis=(basis,))


def attribute(inquiry: Inquiry) -> Result:
    thing = inquiry.query.things[0]
    kind = "colour" if inquiry.query.ask is Ask.COLOUR else "material"
    where = _sightings(inquiry, thing.names or thing.similar)
    for sighting in inquiry.timeline.sightings(where, newest_first=True, limit=200):
        plain = COLOURS if kind == "colour" else MATERIALS
        if values := tuple(a.rpartition(":")[2] for a in sighting.attributes if a.startswith(f"{kind}:") or a in plain):
            return Condition(thing=sighting.type, states=values, basis=(sighting,))
    return Unknown(reason=f"The {kind} of the {thing.words} was not recorded.")
