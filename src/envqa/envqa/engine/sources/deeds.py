"""Whether a deed is one that a filter of steps describes."""

from collections.abc import Iterator

from envqa.query.senses import Effect, Meaning, Relation, Sense, is_hand
from envqa.query.sources import Steps

_AIMS = (Relation.HIT, Relation.BREAK)
_GOALS = (Relation.TO, Relation.NEAR, *_AIMS)


def fit(source: Steps, meaning: Meaning) -> list[Relation] | None:
    """The roles that the deed's own arguments neither bear out nor deny. None if it is another deed."""
    is_involved = not source.involving or not source.involving.isdisjoint((*meaning.names, meaning.actor))
    if (
        source.trips not in (None, meaning.effect is Effect.GO)
        or (source.has_object and not meaning.thing)
        or not is_involved
    ):
        return None
    if (others := _other_names(source, meaning)) is None:
        return None
    roles = source.roles
    unchecked = list(roles)
    for group, names in _demands(source, meaning, others) if roles else ():
        asked = [role for role in group if role in roles]
        matching = [role for role in asked if not roles[role].isdisjoint(names)]
        if asked and not matching:
            return None
        unchecked = [role for role in unchecked if role not in matching]
    return unchecked


def fits_at(source: Steps, sense: Sense) -> int | None:
    """A position at which one of the source's names makes any deed of that sense fit, with no role left open."""
    if sense.implied or sense.may_go or sense.verb == "walk" or source.has_object:
        return None
    is_trip, asked = sense.effect is Effect.GO, [*filter(None, (source.object, source.involving)), *source.roles]
    if len(asked) != 1 or source.trips not in (None, is_trip):
        return None
    if source.involving or (source.object and not (is_trip or is_any_action(source))):
        return 0  # the thing, or else the robot that acts
    is_goal = source.to and settles_goal(sense) and not is_any_action(source)
    return -1 if is_goal and (is_trip or not any(map(is_hand, source.to or ()))) else None


def tells_its_thing(sense: Sense) -> bool:
    """Whether a deed's object is its thing alone, and not any of its arguments."""
    return sense.effect is not Effect.NONE and sense.verb != "walk"


def settles_goal(sense: Sense) -> bool:
    """Whether each of its deeds either bears out where it was `to`, or denies it."""
    is_put = sense.effect is Effect.PUT and sense.relation is Relation.TO
    return is_put or (sense.effect is Effect.GO and sense.verb != "walk")


def is_any_action(source: Steps) -> bool:
    return not (source.actions or source.trips)


def _other_names(source: Steps, meaning: Meaning) -> tuple[str, ...] | None:
    """The arguments besides the object. None if the deed is not about that object."""
    if source.object is None:
        return meaning.names[source.has_object :]
    has_roles = meaning.effect is not Effect.NONE and not is_any_action(source)
    candidates = (meaning.thing, meaning.sense.implied) if has_roles else (*meaning.names, meaning.sense.implied)
    if meaning.actor and not is_any_action(source):  # one robot may tow or inspect another
        candidates = (*candidates, meaning.actor)
    if source.object.isdisjoint(candidates) or (is_any_action(source) and meaning.effect is Effect.GO):
        return None
    return tuple(name for name in meaning.names if name not in source.object)


def _demands(
    source: Steps, meaning: Meaning, others: tuple[str, ...]
) -> Iterator[tuple[tuple[Relation, ...], tuple[str, ...]]]:
    """Groups of roles, of which one must name one of the arguments."""
    relation = meaning.sense.relation
    if meaning.effect in (Effect.NONE, Effect.CLEAR) or is_any_action(source):
        yield _AIMS, ()
        if any(name != meaning.sense.implied for name in others):
            yield (Relation.TO, Relation.FROM) if source.to or source.from_ else (Relation.WITH,), others
        return
    if meaning.source:
        yield (Relation.FROM if source.from_ or meaning.effect is not Effect.TAKE else Relation.TO,), (meaning.source,)
    if meaning.effect is Effect.TAKE:
        return
    if meaning.effect is Effect.GO:
        yield (Relation.TO if source.to else Relation.NEAR,), (meaning.target,)
    elif relation is Relation.FROM:
        yield _GOALS, ()
    elif relation in source.roles:
        lone = meaning.names if source.object is None and not meaning.target else ()  # deliver ward_3
        yield (relation,), (meaning.target, *lone)
    elif relation is not Relation.WITH:
        yield _AIMS if relation is Relation.TO else _GOALS, ()
