"""A whole request becomes a query."""

from itertools import pairwise, product

from msgspec.structs import replace

from envqa.english.lexicon.terms import Thing
from envqa.english.parse.binding.episodes import latest_episode, with_episodes_found
from envqa.english.parse.binding.leaves import Leaves
from envqa.english.parse.binding.picks import pick_at
from envqa.english.parse.binding.returns import as_a_return
from envqa.english.parse.binding.selects import SelectBinder
from envqa.english.parse.binding.signals import SignalBinder
from envqa.english.parse.binding.stays import StayBinder
from envqa.english.parse.binding.troubles import Troubles
from envqa.english.parse.tree import WHEN, WHEN_ENDED, WHERE, WHERE_TO, NotUnderstoodError, Request
from envqa.english.reading import Reading
from envqa.query.base import Field, QueryError
from envqa.query.measures import Duration, Exists, Records, Share
from envqa.query.queries import (
    IN_TIME,
    Aspect,
    By,
    Combine,
    Compare,
    InOrder,
    Inventory,
    Pick,
    Query,
    Select,
    State,
    Summary,
    Verify,
)
from envqa.query.scope import Scope
from envqa.query.senses import Effect, state_group
from envqa.query.sources import DONE, Runs, Spells, Steps, Tasks, Visits
from envqa.records.stamps import to_iso
from envqa.records.timeline import Timeline

_MOST_CHECKED = 1000


def bind(request: Request, leaves: Leaves, timeline: Timeline, now: int) -> Reading:
    """Raises NotUnderstoodError."""
    try:
        query = _Binder(leaves, timeline, now).query(with_episodes_found(request, leaves, timeline))
        query = as_a_return(query, leaves) if request.event.is_return else query
        query = query if request.above is None else _bounded(query, request, leaves)
    except QueryError:
        raise NotUnderstoodError("I know its words, but not how they go together") from None
    events = request.events
    # This ranks answers by how much of the wording was checked. A strange word may be a synonym that the lexicon lacks.
    strange = next((thing.words for e in events for thing in e.things if not (thing.known or e.tasks)), "")
    confidence = 0.5 if strange else 0.7 if leaves.asides else 1.0 if all(e.literal for e in events) else 0.9
    return replace(
        leaves.words,
        query=query,
        untold=Troubles(leaves, timeline, now).untold(request, query),
        asides=tuple(leaves.asides),
        strange=strange,
        confidence=confidence,
        assumes_latest=leaves.assumes_latest,
    )


class _Binder:
    def __init__(self, leaves: Leaves, timeline: Timeline, now: int) -> None:
        self._leaves, self._timeline, self._now = leaves, timeline, now

    def query(self, request: Request) -> Query:
        troubles = Troubles(self._leaves, self._timeline, self._now)
        request = troubles.settled(request)
        if told := request.doubted is False and troubles.query(request):
            return told
        leaves, wanted, event = self._leaves, request.wanted, request.event
        if request.doubted is not False:
            return self._doubt(request)
        bounds = (request.scope.after, request.scope.before)
        if any(each and each.records is Runs for each in bounds) and len(self._timeline.lanes()) > 1:
            raise NotUnderstoodError("those runs do not follow one another on one clock; name the run")
        if event.gauge:
            return SignalBinder(leaves, self._timeline).select(request, self._now)
        if event.records is Visits and not request.second:
            stay, other = StayBinder(leaves, self._timeline).select(request), request.otherwise
            return stay or self.query(with_episodes_found(other or request, leaves, self._timeline))
        if request.second:
            return self._pair(request, request.second)
        if isinstance(wanted, Aspect):
            return self._state(request, wanted)
        if isinstance(wanted, Inventory):
            return replace(wanted, scope=leaves.scope(request.scope))
        if isinstance(wanted, Summary):
            scope = leaves.scope(request.scope)
            return Summary(latest_episode(self._timeline) if scope == Scope() else scope)
        if request.states:
            return self._spells(request)
        if isinstance(wanted, Duration) and not request.events and request.scope.after and request.scope.before:
            return self._time_between(leaves.scope(request.scope))
        if len(request.events) > 1 and type(wanted) is not Share:
            return self._several(request)
        select = self._select(request)
        if wanted == WHERE and event.says("leave") and event.thing and not leaves.latest(select.source, select.scope):
            return self._state(replace(request, things=(event.thing,)), Aspect.PLACE)  # no step put it anywhere
        return select

    def _select(self, request: Request) -> Select:
        return SelectBinder(self._leaves, self._timeline, request, self._now).select()

    def _several(self, request: Request) -> Compare | Combine | InOrder:
        leaves, joint, events = self._leaves, request.joint, request.events
        if joint is None and request.wanted == Exists():
            base = leaves.base(request.scope)
            events = (events[0], *(leaves.carried(event, earlier, base) for earlier, event in pairwise(events)))
        if joint == "then":
            base = leaves.base(request.scope)
            sources = [(event, leaves.source(event, base, exact=True, is_claim=True)) for event in events]
            wide = [replace(leaves.steps(e, base), level="any") if isinstance(s, Steps) else s for e, s in sources]
            return InOrder(tuple(s for s in wide if isinstance(s, Steps | Tasks)), leaves.scope(request.scope))
        if joint in IN_TIME:  # first times are compared for "first", and last ones for "later"
            events = tuple(replace(e, position=e.position or (-1 if joint is By.LATER else 1)) for e in events)
        return _joined([self._select(replace(request, events=(event,))) for event in events], joint)

    def _pair(self, first: Request, second: Request) -> Compare | Combine:
        one = replace(first, second=None, joint=None)
        a, b = (self.query(replace(one, events=side.events, scope=side.scope)) for side in (first, second))
        if not (isinstance(a, Select) and isinstance(b, Select)):
            raise NotUnderstoodError("I cannot set those two against each other")
        if first.events == second.events and a.source != b.source:  # both must count the same, so the narrower
            source = min(a.source, b.source, key=lambda source: len(getattr(source, "actions", None) or ()))
            a, b = replace(a, source=source), replace(b, source=source)
        if first.joint == "but_not" and first.events != second.events:
            if first.field is Field.TASK:
                raise NotUnderstoodError("a task may have done the one in one run and the other in another")
            if first.field in (None, Field.OBJECT) and self._undoes(b, a):
                return Combine("not_since", (a, b))
        return _joined([a, b], first.joint)

    def _undoes(self, later: Select, earlier: Select) -> bool:
        """As closing does opening, and putting down does picking up."""
        actions = (getattr(each.source, "actions", None) or () for each in (earlier, later))
        pairs = [(self._leaves.senses[a], self._leaves.senses[b]) for a, b in product(*actions)]
        is_reversal = any(a.state and a.state != b.state and b.state in state_group(a.state) for a, b in pairs)
        return is_reversal or any((a.effect, b.effect) == (Effect.TAKE, Effect.PUT) for a, b in pairs)

    def _time_between(self, scope: Scope) -> Compare:
        after, before = scope.after, scope.before
        assert after and before
        later = Select(before.source, replace(scope, after=None, before=None), WHEN, pick_at(before.position))
        earlier = Select(after.source, replace(scope, after=None), WHEN_ENDED, pick_at(after.position))
        return Compare(later, earlier, By.DIFFERENCE)

    def _spells(self, request: Request) -> Select:
        """The latest spell; for a stretch of time or a total, all that falls within it."""
        leaves, period = self._leaves, request.scope.period
        scope = replace(leaves.scope(request.scope), now=to_iso(self._now))
        source = Spells(request.states[0], leaves.names(request.things[0]) if request.things else None)
        if period and period.point:
            scope = leaves.at(scope, period, period.point)
        is_all = request.every or request.group or scope.weekdays or (period and not period.point)
        group = request.group if not isinstance(request.group, Thing) else None
        return Select(source, scope, request.wanted, None if is_all else Pick("last"), group, request.across)  # type: ignore[arg-type]

    def _state(self, request: Request, aspect: Aspect) -> State | Select:
        leaves, phrase = self._leaves, request.scope
        leaving = phrase.before and phrase.before.says("leave") and not phrase.before.thing
        if leaving and not any(sense.verb in ("leave", "depart", "exit") for sense in leaves.senses.values()):
            phrase = replace(phrase, before=None, edge="end")  # the last that it saw was before it left
        scope, period = leaves.scope(phrase), phrase.period

        def names(thing: Thing | None, *, exact: bool = False) -> frozenset[str] | None:
            if thing is None or thing.is_any:
                leaves.asides += [thing.aside] if thing and thing.aside else []
                return None
            return leaves.names(thing if exact else leaves.widened(thing, Scope(episode=scope.episode), or_seen=True))

        thing, place = next(iter(request.things), None), request.place
        subject, among = names(thing, exact=aspect is Aspect.MEMBERS), frozenset(request.states) or None
        if aspect is Aspect.CONTENTS or (aspect is Aspect.PLACE and place and not subject and thing):
            aspect, subject, among = Aspect.CONTENTS, names(place, exact=bool(place and place.literal)), subject
        elif place:
            among = names(place, exact=place.literal)
        if period and period.point:
            scope = leaves.at(scope, period, period.point, alone=False)
        is_stretch = (period or scope.weekdays) and not (scope.at or subject or phrase.anchors or phrase.edge)
        if stretch := self._over_a_stretch(aspect, among, scope) if is_stretch else None:
            return stretch
        edge = None if phrase.edge == "end" and (scope.after or scope.before or scope.at) else phrase.edge
        solid = bool(aspect is Aspect.CONTENTS and subject and thing and not among) and request.measure == "values"
        return State(aspect, subject, request.measure, among, request.besides, request.side, scope, edge, solid)

    def _over_a_stretch(self, aspect: Aspect, among: frozenset[str] | None, scope: Scope) -> Select | None:
        """Unlike a moment, it may have many places, and a state need hold only at some time in it."""
        if aspect is Aspect.CONDITION and among:
            spells = Select(Spells(min(among)), replace(scope, now=to_iso(self._now)), Exists())
            return spells if self._leaves.latest(spells.source, spells.scope) else None
        trips = Steps(trips=True, outcomes=DONE)
        is_travel = aspect is Aspect.PLACE and not among and self._leaves.latest(trips, scope)
        return Select(trips, scope, WHERE_TO) if is_travel else None

    def _doubt(self, request: Request) -> Verify:
        """Outside a conversation, "that" is the whole episode."""
        if isinstance(request.doubted, tuple):
            ids = frozenset(step.id for step in request.doubted) or frozenset({""})  # which no step has
            return Verify(Select(Steps(ids=ids, level="any")))
        if request.wanted == Records():
            scope = Scope(episode=self._leaves.base(request.scope).episode or latest_episode(self._timeline).episode)
            return Verify(Select(Steps(outcomes=DONE, level="top"), scope, pick=Pick("last", _MOST_CHECKED)))
        claim = self.query(replace(request, doubted=False))
        assert isinstance(claim, Select | Combine | InOrder)
        return Verify(claim)


def _bounded(query: Query, request: Request, leaves: Leaves) -> Select:
    """Whether its number is above the amount that was said."""
    if not isinstance(query, Select) or query.shape != "number":
        raise NotUnderstoodError("I cannot tell what that amount is of")
    total = replace(query, above=request.above)
    if not request.is_sum_unsaid or query.pick:
        return total
    longest = replace(total, pick=Pick("longest"))
    if leaves.run(longest).value:
        return longest
    if leaves.run(total).value:
        raise NotUnderstoodError('it was so only in total; add "in total" or "at a stretch"')
    return total


def _joined(parts: list[Select], joint: object) -> Compare | Combine:
    if isinstance(joint, By):
        return Compare(parts[0], parts[1], joint)
    return Combine("but_not" if joint else "and", tuple(parts))
