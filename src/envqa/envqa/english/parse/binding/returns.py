"""To return to a place is to arrive where the robot has been before."""

import re

from msgspec.structs import replace

from envqa.english.parse.binding.leaves import Leaves
from envqa.english.parse.tree import NotUnderstoodError
from envqa.query.measures import Count, Exists
from envqa.query.queries import Query, Select
from envqa.query.results import Spell, start_of
from envqa.query.scope import Scope
from envqa.query.sources import DONE, Poses, Source, Steps, Visits
from envqa.records import Step
from envqa.records.stamps import SECOND, has_date, to_iso

# A robot has come from such a place, even if its record begins later.
_HOME = re.compile(r"(^|[\W_])(home|base|dock(ing)?|charg(er|ing))", re.IGNORECASE)


def as_a_return(query: Query, leaves: Leaves) -> Query:
    """The query of an arrival, unless it would say yes to the only one. Raises NotUnderstoodError."""
    if not isinstance(query, Select) or query.measure != Exists():
        return query
    source = query.source
    places = source.places if isinstance(source, Visits) else source.to if isinstance(source, Steps) else None
    arrival = leaves.latest(source, query.scope) if places else None
    if not places or not isinstance(arrival, Step | Spell):
        return query
    whole, is_home = Scope(robots=query.scope.robots), any(map(_HOME.search, places))
    start = start_of(arrival.shown_by[0] if isinstance(arrival, Spell) else arrival)

    def is_earlier(other: Source, by: int) -> bool:
        return has_date(start) and leaves.latest(other, replace(whole, until=to_iso(start - by))) is not None

    if isinstance(arrival, Step):
        trips = Steps(trips=True, to=places, outcomes=DONE)
        made = leaves.run(Select(trips, whole, Count()))
        is_logged_so = leaves.senses[arrival.action].verb == "return"
        is_again = made.value and made.value > 1 and (not has_date(start) or is_earlier(trips, SECOND // 1000))
        if is_home or is_logged_so or is_again:
            return query
    if is_earlier(Visits(places), SECOND // 1000) or (is_home and is_earlier(Poses(), SECOND)):
        return query
    visits = leaves.run(Select(Visits(places), whole, Count()))
    if visits.cause or visits.gaps or visits.value != 1:
        raise NotUnderstoodError("my record does not show that I had been there before; ask whether I went there")
    return Select(Visits(places), query.scope, Exists(at_least=2))
