"""A `State`: how the world stood at some moment."""

from envqa.engine.context import Context
from envqa.engine.scopes import instant_of
from envqa.engine.sources.silences import has_steps
from envqa.engine.windows import Instant, Window
from envqa.engine.world.contents import Contents, Instance
from envqa.engine.world.places import Places, with_basins
from envqa.engine.world.positions import Whereabouts, is_inferred, pose_in, whereabouts
from envqa.engine.world.states import FILLINGS, changes, own_state, state_of
from envqa.ithor.room_state import COLOURS, MATERIALS, STATE_GROUPS
from envqa.query.queries import Aspect, State
from envqa.query.results import Cause, Column, Item, Result, UnknownError, end_of, listing, single, truth
from envqa.query.senses import Category, Effect, state_group
from envqa.records import Pose
from envqa.records.points import is_odometry, point_of
from envqa.records.stamps import SECOND
from envqa.records.timeline import SightingFilter, Span, StepFilter

_DAMAGE = ("broken", "sliced")
_SETTLING = 5 * SECOND  # a robot that moves any later than this after arriving is being driven by something else
_BARE_ATTRIBUTES = {Aspect.COLOUR: COLOURS, Aspect.MATERIAL: MATERIALS}
_SIGHTINGS_READ = 200


class StateReader:
    def __init__(self, context: Context, query: State, window: Window) -> None:
        self._context, self._query, self._window, self._timeline = context, query, window, context.timeline
        self._instant = instant_of(context, query.scope, window, query.edge)
        self._places = Places(context)

    def result(self) -> Result:
        subject = self._query.subject
        match self._query.aspect:
            case Aspect.PLACE:
                return self._place_of(subject) if subject else self._place_of_robot()
            case Aspect.CONTENTS:
                return self._contents(subject) if subject else self._held()
            case Aspect.CONDITION | Aspect.LIQUID:
                return self._condition(subject) if subject else self._condition_of_robot()
            case Aspect.MEMBERS:
                return self._members() if self._query.measure == "values" else self._number()
        return self._attribute()

    def _place_of(self, names: frozenset[str]) -> Result:
        """A row for the thing, and one for each container that it is in."""
        among = self._query.among
        if among and (inside := Contents(self._context, self._instant).of(among, names)):
            return truth(True, evidence=_basis(inside))
        found = self._places.of(names, self._instant)
        if found is None:
            raise UnknownError(Cause.NOT_RECORDED)
        if among and not self._context.is_known(among):
            raise UnknownError(Cause.UNKNOWN_NAME, *found.basis, unchecked=among)
        if among:
            return truth(False, evidence=found.basis)
        if not found.places:
            raise UnknownError(Cause.NO_PLACE, *found.basis)
        rows = tuple(zip((found.thing, *found.places), found.places, strict=False))
        return Result(columns=(Column("thing", "text"), Column("place", "text")), rows=rows, evidence=found.basis)

    def _place_of_robot(self) -> Result:
        found, among = self._robot(), self._query.among
        if found is None:
            raise UnknownError(Cause.NOT_RECORDED)
        is_nameless = point_of(found.places[0]) or any(isinstance(b, Pose) and not b.place for b in found.basis)
        if among and is_nameless and not self._context.is_known(among):
            raise UnknownError(Cause.UNKNOWN_NAME, *found.basis, unchecked=among)
        if among:
            return truth(found.places[0] in among, evidence=found.basis)
        return listing("place", found.places, evidence=found.basis)

    def _robot(self) -> Whereabouts | None:
        """A name is better than coordinates, for as long as it holds."""
        instant, timeline, scope = self._instant, self._timeline, self._query.scope
        found, pose = self._places.of_robot(instant), pose_in(timeline, instant.past)
        if (self._query.edge == "beginning" and not scope.during) or (pose is None and (scope.since or scope.until)):
            first = pose_in(timeline, self._window.base, last=False)  # they may have begun within that minute
            pose = first or pose
        if found is None:
            return whereabouts(pose) if pose else None
        step = found.step
        if pose and pose.place and pose.stamp >= step.start:
            return whereabouts(pose)
        if not is_inferred(step):
            return found
        later = self._context.last_step(
            StepFilter(span=instant.past, actions=self._context.actions_with(Effect.GO), after=step)
        )
        has_left = later is not None and later.start >= end_of(step)
        if pose and pose.stamp >= step.start:
            is_better = point_of(found.places[0]) or pose.stamp > end_of(step) + _SETTLING
            return whereabouts(pose) if has_left or (is_better and not is_odometry(pose.frame_id)) else found
        if has_left:
            raise UnknownError(Cause.MOVED_SINCE, step)
        return found

    def _contents(self, place: frozenset[str]) -> Result:
        query, context = self._query, self._context
        if query.side:
            raise UnknownError(Cause.NEEDS_CAMERA)
        found = Contents(context, self._instant).of(place, query.among)
        found = {item: where for item, where in found.items() if item.name not in (query.besides or ())}
        if found:
            return self._things([item.name for item in found], len({item.whole for item in found}), _basis(found))
        liquid = None if query.objects_only or query.among else state_of(context, place, FILLINGS, self._instant)
        if liquid and liquid.state not in ("empty", "full") and query.measure == "values":
            return listing("liquid", [liquid.state], evidence=(liquid.basis,))
        names, ever = with_basins(place), Instant(self._instant.episode)
        seen = context.last_sighting(names, ever)
        shown = seen or context.last_done(context.about(names, None), ever)
        if shown is None:
            raise UnknownError(Cause.NOT_RECORDED)
        loading = context.actions_of(Category.LOADING)
        bulk = context.about(names, loading | context.actions_with(Effect.CLEAR))
        last = None if seen else context.last_done(bulk, self._instant)
        if last and last.action in loading:
            raise UnknownError(Cause.NOT_RECORDED, last)
        return self._things([], 0, (shown,))

    def _held(self) -> Result:
        query = self._query
        if not has_steps(self._context, self._window):
            raise UnknownError(Cause.NO_STEPS)
        held, last_step = self._places.held(self._instant)
        any_step = None if self._context.actions_with(Effect.TAKE) else self._context.last_step(StepFilter())
        if not held and any_step and is_inferred(any_step):
            raise UnknownError(Cause.NOT_RECORDED)  # no topic tells of taking things
        held = [h for h in held if h.thing in (query.among or [h.thing]) and h.thing not in (query.besides or ())]
        evidence = tuple(item for where in held for item in where.basis) or tuple(filter(None, [last_step]))
        return self._things([where.thing for where in held], len(held), evidence)

    def _things(self, names: list[str], count: int, evidence: tuple[Item, ...]) -> Result:
        match self._query.measure:
            case "values":
                return listing("thing", dict.fromkeys(names), evidence=evidence)
            case "count":
                return single("count", "count", count, evidence=evidence)
        return truth(bool(names) == (self._query.measure == "exists"), evidence=evidence)

    def _condition(self, names: frozenset[str]) -> Result:
        query, context = self._query, self._context
        asked = ("water",) if query.aspect is Aspect.LIQUID else sorted(query.among or ())
        of_actions = (state_group(sense.state) for sense in context.senses.values() if sense.state)
        groups = [group for state in asked for group in _groups(state, asked)] or [
            *(state_group(group[0]) for group in STATE_GROUPS[:-1]),
            *of_actions,
        ]
        found = [c for group in dict.fromkeys(groups) if (c := state_of(context, names, group, self._instant))]
        if (
            not found
            and asked == ["empty"]
            and query.measure == "exists"
            and (inside := Contents(context, self._instant).of(names))
        ):
            return truth(False, evidence=_basis(inside))
        if not found:
            raise UnknownError(Cause.NOT_RECORDED)
        states, evidence = [c.state for c in found], tuple(dict.fromkeys(c.basis for c in found))
        holding = [state for state in sorted(query.among or ()) if _holds(state, states)]
        if query.measure == "exists":
            return truth(holding, evidence=evidence)
        is_dry = query.aspect is Aspect.LIQUID and states == ["empty"]
        return listing(query.aspect, [] if is_dry else holding or states, evidence=evidence)

    def _condition_of_robot(self) -> Result:
        context, among = self._context, self._query.among
        states = among or {sense.state for sense in context.senses.values() if sense.state and sense.is_at}
        steps = (context.last_done(changes(context, None, s), self._instant) for s in sorted(states))
        if not (last := tuple(dict.fromkeys(filter(None, steps)))):
            raise UnknownError(Cause.NOT_RECORDED)
        found = [own_state(context.senses[step.action]) for step in last]
        if among and self._query.measure == "exists":
            return truth(not among.isdisjoint(found), evidence=last)
        return listing("condition", found, evidence=last)

    def _members(self) -> Result:
        context, wanted = self._context, sorted(self._query.among or ())
        names = self._query.subject or self._timeline.vocabulary().objects | {
            s.implied for s in context.senses.values()
        }
        groups = dict.fromkeys(group for state in wanted for group in _groups(state, wanted))
        found = (
            state_of(context, frozenset({name}), group, self._instant) for name in sorted(names) for group in groups
        )
        if not (known := list(filter(None, found))):
            raise UnknownError(Cause.NOT_RECORDED)
        holding = [c for c in known if any(_holds(state, [c.state]) for state in wanted)]
        return listing(
            "thing", dict.fromkeys(c.thing for c in holding), evidence=tuple(c.basis for c in holding or known)
        )

    def _number(self) -> Result:
        names, wanted, instant = self._query.subject, self._query.among, self._instant
        ever = SightingFilter(span=Span(episode=instant.episode), types=names)
        latest = next(self._timeline.sightings(ever, newest_first=True, limit=1), None)
        seen = self._timeline.last_sightings(ever) if latest and latest.object_id else []
        if not seen or not all(sighting.object_id for sighting in seen):
            raise UnknownError(Cause.NO_IDENTITIES)
        last = {Instance(sighting.type, sighting.object_id).whole: sighting for sighting in seen}
        if wanted:
            then = self._timeline.last_sightings(SightingFilter(span=instant.past, types=names))
            known = {Instance(sighting.type, sighting.object_id).whole: sighting for sighting in then}
            for item in last.keys() - known.keys():
                known[item] = self._context.next_sighting(frozenset({item.name}), instant, item.id) or last[item]
            last = {item: s for item, s in known.items() if any(_holds(state, list(s.states)) for state in wanted)}
        return single("count", "count", len(last), evidence=tuple(last.values() or seen))

    def _attribute(self) -> Result:
        query = self._query
        if query.subject is None:
            raise UnknownError(Cause.NEEDS_CAMERA)
        window = self._window.narrowed(until=self._instant.past.until) if query.scope.at else self._window
        where = SightingFilter(span=window.of_stamps(with_edge=True), types=query.subject)
        found = self._timeline.sightings(where, newest_first=query.edge != "beginning", limit=_SIGHTINGS_READ)
        for sighting in found:
            bare = _BARE_ATTRIBUTES.get(query.aspect, ())
            if named := [
                a.rpartition(":")[2] for a in sighting.attributes if a.startswith(f"{query.aspect}:") or a in bare
            ]:
                return listing(query.aspect, named, evidence=(sighting,))
        raise UnknownError(Cause.NOT_RECORDED)


def _basis(found: dict[Instance, Whereabouts]) -> tuple[Item, ...]:
    return tuple(item for where in found.values() for item in where.basis)


def _groups(state: str, asked: list[str] | tuple[str, ...]) -> list[tuple[str, ...]]:
    """ "complete" is neither broken nor sliced, and "full" is filled with anything."""
    if state == "complete":
        return [state_group(damage) for damage in _DAMAGE if damage in asked or len(asked) == 1]
    return [state_group(state)]


def _holds(state: str, states: list[str]) -> bool:
    if state == "complete":
        return set(_DAMAGE).isdisjoint(states)
    return not set(FILLINGS[:-1]).isdisjoint(states) if state == "full" else state in states
