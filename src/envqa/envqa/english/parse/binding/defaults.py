"""What a question about one event leaves unsaid is settled here, so that the query says it all."""

from typing import Any

from msgspec.structs import replace

from envqa.english.lexicon.terms import Thing
from envqa.english.parse.binding.leaves import Leaves, is_a_stop
from envqa.english.parse.binding.picks import LAST, pick_at
from envqa.english.parse.tree import (
    ROOM,
    WHEN,
    WHEN_ENDED,
    WHERE,
    WHY,
    Event,
    Link,
    NotUnderstoodError,
    Request,
)
from envqa.ithor.actions import action_named
from envqa.query.base import Field
from envqa.query.measures import Age, Count, Distance, Duration, Every, Exists
from envqa.query.queries import Pick, Select
from envqa.query.scope import Scope
from envqa.query.senses import Category, Effect, Relation, meaning_of
from envqa.query.sources import (
    DONE,
    Source,
    Steps,
    Tasks,
)
from envqa.records.stamps import to_iso
from envqa.records.timeline import StepFilter, Timeline


def _is_about_one(request: Request) -> bool:
    """Whether the latest record is meant, where the question does not say which."""
    wanted = request.wanted
    is_singular = wanted in (WHEN, WHEN_ENDED, WHERE, WHY) or isinstance(wanted, Age | Duration | Distance | Every)
    return (is_singular or request.event.is_goal) and not (request.every or request.group)


class SelectDefaults:
    """The source, scope, pick and group, whatever the measure."""

    def __init__(self, leaves: Leaves, timeline: Timeline, request: Request, now: int) -> None:
        self._leaves, self._latest, self._timeline, self._now = leaves, leaves.latest, timeline, now
        self._request, self._event, self._phrase = request, request.event, request.scope
        self._base, self._scope = leaves.base(request.scope), leaves.placed(request.event, leaves.scope(request.scope))
        anchor = self._scope.after or self._scope.before
        self._follows_a_task = bool(anchor and isinstance(anchor.source, Tasks))
        if anchor and request.scope.adjacent and not self._event.is_task:
            wants_nearest = self._event.verb and self._event.position  # the nearest such step, if not the very next
            reach = "next" if not wants_nearest else None if self._follows_a_task else "episode"
            self._scope = replace(self._scope, reach=reach)

    def _source(self, event: Event | None = None, **manner: bool) -> Source:
        wanted = self._request.wanted
        is_exact = isinstance(wanted, Exists | Count) and not self._request.across
        event = replace(event or self._event, negated=False)
        return self._leaves.source(event, self._base, exact=is_exact, is_timed=isinstance(wanted, Duration), **manner)

    def _select(self, source: Source, **fields: Any) -> Select:
        request, position, scope = self._request, self._event.position, fields.get("scope", self._scope)
        pick = LAST if _is_about_one(request) else None
        if request.pick or (position and isinstance(request.wanted, Count)):
            pick = Pick(request.pick or "attempts", request.limit or 1)
        elif position or request.limit:
            pick = pick_at(position or -1, request.limit or 1)
        group = Field.PLACE if request.group == ROOM else request.group
        is_of_rooms = ROOM in (request.group, request.place) and isinstance(source, Steps)
        if is_of_rooms and not (self._event.goes or scope.place):
            scope = replace(scope, place=self._rooms())
        is_bare = not (self._event.verb or self._event.thing)
        is_per_stop = isinstance(group, Thing) and is_bare and is_a_stop(self._latest, group)
        if isinstance(request.wanted, Duration) and is_bare and (is_per_stop or group is Field.PLACE):
            raise NotUnderstoodError("I time what I did, and not my stays; name the action")
        if isinstance(group, Thing) and is_per_stop:
            scope, group = replace(scope, place=self._leaves.names(group)), Field.PLACE
            is_of_deeds = isinstance(source, Steps) and source.outcomes == DONE
            source = replace(source, trips=False) if is_of_deeds else source
        elif isinstance(group, Thing):
            source, group = self._by_kind(group)
        elif group is Field.PLACE and self._event.goes and self._event.outcomes == DONE:
            group = Field.TARGET
        elif group is Field.OUTCOME and isinstance(source, Steps) and source.outcomes == DONE:
            source = replace(source, outcomes=None)
        if isinstance(request.wanted, Age) or (isinstance(request.wanted, Duration | Distance) and pick):
            scope = replace(scope, now=to_iso(self._now))
        given: dict[str, Any] = {"measure": request.wanted, "pick": pick, "group_by": group, "across": request.across}
        is_unsaid = not (position or request.limit or self._event.is_goal)
        self._leaves.assumes_latest = is_unsaid and (given | fields)["pick"] == LAST
        return Select(source, **(given | fields | {"scope": scope}))

    def _rooms(self) -> frozenset[str]:
        senses = self._leaves.senses
        trips = [a for a in senses if senses[a].effect is Effect.GO and not action_named(a)]
        deeds = (tally.deed for tally in self._timeline.tally(StepFilter(actions=trips)))
        rooms = {meaning_of(senses[deed.action], deed.args).destination for deed in deeds}
        rooms |= self._leaves.lexicon.nouns.rooms
        if not rooms - {""}:
            raise NotUnderstoodError("my record names no rooms; ask about places")
        names = frozenset(rooms - {""})
        self._leaves.words.things[names], self._leaves.words.links[names] = "rooms", "in"
        return names

    def _by_kind(self, kind: Thing) -> tuple[Source, Field]:
        """ "Per valve" is about what was inspected, and "per ward" about where things were taken."""
        event = self._event
        source = None if event.thing or event.goes else self._source(replace(event, thing=kind))
        if source and self._latest(source, Scope()):
            return source, Field.OBJECT
        return self._source(replace(event, links=(*event.links, Link(Relation.TO, kind, "to")))), Field.TARGET

    def _at(self, stamp: int) -> Scope:
        return self._leaves.at(self._scope, self._phrase.period, stamp)

    def _tried(self) -> frozenset[str]:
        """A collision is no attempt at anything."""
        return frozenset(a for a, sense in self._leaves.senses.items() if sense.category is not Category.COLLISION)
