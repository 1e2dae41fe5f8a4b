"""Whether a deed is an instance of an event."""

from collections.abc import Iterator
from dataclasses import dataclass

from envqa.english.lexicon.senses import Effect, Meaning, Relation
from envqa.english.parse.query import Event, Link

_GOALS = (Relation.TO, Relation.NEAR, Relation.HIT, Relation.BREAK)
_AIMS = (Relation.HIT, Relation.BREAK)


@dataclass(frozen=True, slots=True)
class Fit:
    """The links of the event that the deed's own arguments neither bear out nor deny."""

    unchecked: tuple[Link, ...]


def fit(event: Event, meaning: Meaning) -> Fit | None:
    if event.verb and event.verb.family == "go" and meaning.effect is not Effect.GO:
        return None
    others = _other_names(event, meaning)
    if others is None:
        return None
    borne_out: list[Link] = []
    for links, names in _demands(event, meaning, others):
        matching = [link for link in links if not link.thing.names.isdisjoint(names)]
        if links and not matching:
            return None
        borne_out += matching
    if event.thing is None and not borne_out and any(not link.thing.names for link in event.links):
        return None  # all that the question names is something that the memory never met
    return Fit(tuple(link for link in event.links if link not in borne_out))


def _other_names(event: Event, meaning: Meaning) -> tuple[str, ...] | None:
    """The arguments besides the event's thing. None if the deed is not about that thing."""
    if event.thing is None:
        return meaning.names
    if event.thing.is_any:  # "what did you handle"
        return meaning.names[1:] if meaning.thing else None
    has_roles = meaning.effect is not Effect.NONE and event.verb is not None
    candidates = (meaning.thing, meaning.sense.implied) if has_roles else (*meaning.names, meaning.sense.implied)
    if event.verb and meaning.actor:  # one robot may tow or inspect another
        candidates = (*candidates, meaning.actor)
    if event.thing.names.isdisjoint(candidates) or (event.verb is None and meaning.effect is Effect.GO):
        return None
    return tuple(name for name in meaning.names if name not in event.thing.names)


def _demands(event: Event, meaning: Meaning, others: tuple[str, ...]) -> Iterator[tuple[list[Link], tuple[str, ...]]]:
    """Groups of links, of which one must name one of the arguments."""

    def links(*relations: Relation) -> list[Link]:
        return [link for link in event.links if link.relation in relations]

    relation = meaning.sense.relation
    if meaning.effect in (Effect.NONE, Effect.CLEAR) or event.verb is None:
        yield links(*_AIMS), ()
        if any(name != meaning.sense.implied for name in others):
            yield links(Relation.TO, Relation.FROM) or [k for k in links(Relation.WITH) if k.thing.names], others
        return
    if meaning.source:
        yield links(Relation.FROM) or (links(Relation.TO) if meaning.effect is Effect.TAKE else []), (meaning.source,)
    if meaning.effect is Effect.TAKE:
        return
    if meaning.effect is Effect.GO:
        yield links(Relation.TO) or links(Relation.NEAR), (meaning.target,)
    elif relation is Relation.FROM:
        yield links(*_GOALS), ()
    elif links(relation):
        lone = meaning.names if event.thing is None and not meaning.target else ()  # deliver ward_3
        yield _goals(links(relation)), (meaning.target, *lone)
    elif relation is Relation.TO:
        yield links(*_AIMS), ()
    elif relation is not Relation.WITH:
        yield links(*_GOALS), ()


def _goals(links: list[Link]) -> list[Link]:
    """In "in the bowl on the desk" the desk only says which bowl. In "on the stove in the sink" either may be meant."""
    first = links[0]
    if first.words.split()[0] in ("in", "into", "inside") and (first.thing.names or first.thing.similar):
        return [first, *(link for link in links[1:] if link.words.endswith("to"))]
    return links
