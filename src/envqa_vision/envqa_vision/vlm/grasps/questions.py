"""What a query wants to know of the things that a gripper held."""

from enum import Enum, auto
from typing import NamedTuple

from envqa.english.lexicon.noun_lexicon import bare
from envqa.query.base import Field
from envqa.query.measures import Exists, Records, Values
from envqa.query.queries import Aspect, Pick, Query, Select, State
from envqa.query.scope import Scope
from envqa.query.sources import DONE, Steps

_GRASPING = {"pick", "pick_up", "pickup", "grab", "grasp", "grip", "hold", "carry"}
_WITH_A_THING = {"take", "lift", "move", "get", "fetch", "handle"}  # without one, these mean something else
_POSITIONS = {None: None, Pick("first"): 1, Pick("last"): -1}


class Wanted(Enum):
    WHAT = auto()
    WHETHER = auto()
    WHEN = auto()
    HOLDING = auto()  # what it had at the scope's end


class Asked(NamedTuple):
    wanted: Wanted
    scope: Scope
    things: frozenset[str] = frozenset()  # any of them
    position: int | None = None  # the first grasp (1) or the last (-1)


def asked_in(query: Query) -> Asked | None:
    """None unless the grasps could answer all of it."""
    if not isinstance(query, Select | State) or query.scope.weekdays or query.scope.place:
        return None
    if isinstance(query, State):
        is_plain = query == State(Aspect.CONTENTS, scope=query.scope, objects_only=query.objects_only)
        return Asked(Wanted.HOLDING, query.scope) if is_plain else None
    source = query.source
    if not isinstance(source, Steps) or not source.actions or query.group_by or query.pick not in _POSITIONS:
        return None
    plain = Steps(actions=source.actions, object=source.object, has_object=source.has_object, outcomes=source.outcomes)
    wanted = {
        Values(Field.OBJECT): Wanted.WHAT,
        Records(): Wanted.WHAT,
        Exists(): Wanted.WHETHER,
        Values(Field.START): Wanted.WHEN,
    }.get(query.measure)
    has_a_thing = source.object or source.has_object or query.measure == Values(Field.OBJECT)
    verbs = _GRASPING | _WITH_A_THING if has_a_thing else _GRASPING
    if not wanted or source != plain or source.outcomes not in (None, DONE) or not source.actions <= verbs:
        return None
    things = frozenset(name if " " in name else bare(name) for name in source.object or ())
    return Asked(wanted, query.scope, things, _POSITIONS[query.pick])
