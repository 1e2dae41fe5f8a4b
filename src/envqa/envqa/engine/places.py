"""Where things are, through time. The last recorded place holds until another is recorded."""

from dataclasses import replace
from itertools import islice

from envqa.engine.positions import is_inferred
from envqa.engine.record import Record, in_pages, is_later
from envqa.engine.windows import Instant, end_of
from envqa.english.lexicon.senses import Effect, Meaning
from envqa.english.parse.query import DONE
from envqa.english.parse.results import HAND, Basis, Whereabouts
from envqa.records import Sighting, Step
from envqa.records.pddl import Deed
from envqa.records.points import point_of
from envqa.records.timeline import SightingFilter, Span, StepFilter

DEEPEST = 4  # containers within containers
_RECENT = 50  # steps that may still have something in the hand


def with_basins(names: frozenset[str]) -> frozenset[str]:
    wholes = {name.removesuffix("basin") for name in names if name in ("sinkbasin", "bathtubbasin")}
    return names | wholes | {name + "basin" for name in names | wholes if name in ("sink", "bathtub")}


class Places:
    def __init__(self, record: Record) -> None:
        self._record, self._timeline = record, record.timeline

    def of(self, names: frozenset[str], instant: Instant, object_id: str = "") -> Whereabouts | None:
        """With the places of its containers. No places: it was moved, and nothing recorded says where to."""
        found = self.directly(names, instant, object_id)
        while found and 0 < len(found.places) < DEEPEST and found.places[-1] != HAND:
            outer = self.directly(frozenset(found.places[-1:]), instant)
            if outer is None or not outer.places or outer.places[0] in (*found.places, found.thing, "floor"):
                break
            found = replace(found, places=found.places + outer.places, basis=found.basis + outer.basis)
        return found

    def just_before(self, step: Step) -> Whereabouts | None:
        """Where the step's thing was, going by the sighting that shows it being taken, else by earlier steps."""
        names = frozenset({self._record.meaning(step).thing})
        instant = Instant(step.episode or None, step.start, step)
        after = Instant(instant.episode, end_of(step))
        seen = self._timeline.last_sightings(SightingFilter(span=replace(after.past, since=step.start), types=names))
        taken = next((sighting.object_id for sighting in seen if "held" in sighting.states), "")
        found = self.of(names, instant, taken)
        if found and isinstance(found.basis[0], Step) and self._has_left(found.basis[0], step, found.places):
            return None  # the robot is elsewhere, so this is another of the kind
        return found if found and found.places[:1] != (HAND,) else None

    def _has_left(self, put: Step, step: Step, places: tuple[str, ...]) -> bool:
        robot = self.of_robot(Instant(step.episode or None, step.start, step))
        went_since = robot is not None and robot.steps[0].start > put.start
        return bool(robot and went_since and robot.places[0] not in places and robot.steps[0].action == "GotoLocation")

    def directly(self, names: frozenset[str], instant: Instant, object_id: str = "") -> Whereabouts | None:
        record = self._record
        moves = record.changes(
            names,
            record.actions_with(Effect.TAKE, Effect.PUT),
            lambda m: m.thing in names and m.effect is not Effect.GO,
        )
        step, sighting = record.last_done(moves, instant), record.last_sighting(names, instant, object_id)
        step = step and self._last_put_within(step, moves)
        if step and object_id and self._is_about_another(step, names, object_id):
            step = None
        if sighting and is_later(sighting, step) and _shows_place(sighting) and not self._is_another(sighting, step):
            found: Whereabouts | None = _seen(sighting)
        else:
            found = _done(step, record.meaning(step)) if step else None
        if found and found.places and (cleared := self._cleared(found, instant)):
            found = replace(found, places=(), basis=(cleared,))
        if found and found.places:
            return found
        # What is first seen later, and was not moved meanwhile, was already there.
        following, later = record.next_done(moves, instant), record.next_sighting(names, instant, object_id)
        if following and object_id and self._is_about_another(following, names, object_id):
            following = None
        if later and later.place and (following is None or later.stamp < end_of(following)):
            return _seen(later)
        if following and (meaning := record.meaning(following)).source:
            return Whereabouts(thing=meaning.thing, places=(meaning.source,), basis=(following,))
        return found

    def _last_put_within(self, step: Step, moves: list[Deed]) -> Step:
        """Putting a thing near another names no place, but its children may."""
        meaning = self._record.meaning(step)
        if meaning.effect is not Effect.PUT or meaning.destination:
            return step
        where = StepFilter(parent_id=step.id, deeds=moves, outcomes=DONE)
        child = next(self._timeline.steps(where, newest_first=True, limit=1), None)
        return child if child and self._record.meaning(child).destination else step

    def _is_about_another(self, step: Step, names: frozenset[str], object_id: str) -> bool:
        """A step names a kind. It is about whichever one was seen in the hand, or at its destination."""
        span = Span(episode=step.episode or None, since=step.start, until=end_of(step) + 1)
        destination = with_basins(frozenset({self._record.meaning(step).destination}))
        seen = list(self._timeline.sightings(SightingFilter(span=span, types=names)))
        ids = {s.object_id for s in seen if "held" in s.states} or {s.object_id for s in seen if s.place in destination}
        return bool(ids) and object_id not in ids

    def _is_another(self, sighting: Sighting, step: Step | None) -> bool:
        return bool(
            step and sighting.object_id and self._is_about_another(step, frozenset({sighting.type}), sighting.object_id)
        )

    def _cleared(self, found: Whereabouts, instant: Instant) -> Step | None:
        actions = [action for action, sense in self._record.senses.items() if sense.effect is Effect.CLEAR]
        place = with_basins(frozenset(found.places[:1]))
        deeds = self._record.changes(place, actions, lambda meaning: meaning.thing in place) if actions else []
        step = self._record.last_done(deeds, instant)
        return step if step and end_of(step) > _stamp(found.basis[0]) else None

    def of_robot(self, instant: Instant) -> Whereabouts | None:
        actions = self._record.actions_with(Effect.GO)
        where = StepFilter(span=instant.past, actions=actions, outcomes=DONE, before=instant.before)
        for step in islice(in_pages(self._timeline, where, newest_first=True, size=2), _RECENT):
            meaning = self._record.meaning(step)
            if step.parent_id and is_inferred(step) and (not meaning.target or point_of(meaning.target)):
                continue  # the plan's own step has a name for the place
            if meaning.effect is Effect.GO and (instant.stamp is None or end_of(step) <= instant.stamp):
                return Whereabouts(thing="", places=(meaning.target,), basis=(step,)) if meaning.target else None
        return None

    def held(self, instant: Instant) -> tuple[list[Whereabouts], Step | None]:
        """What is in the hand, and the last step that took or put anything. Each episode starts empty-handed."""
        where = StepFilter(
            span=instant.past,
            actions=self._record.actions_with(Effect.TAKE, Effect.PUT),
            outcomes=DONE,
            before=instant.before,
        )
        last = next(self._timeline.steps(where, newest_first=True, limit=1), None)
        if last is None:
            return [], None
        in_its_episode = replace(where, span=replace(where.span, episode=last.episode))
        meanings = map(self._record.meaning, self._timeline.steps(in_its_episode, newest_first=True, limit=_RECENT))
        taken = dict.fromkeys(meaning.thing for meaning in meanings if meaning.effect is Effect.TAKE)
        found = (self.directly(frozenset({name}), instant) for name in taken)
        return [place for place in found if place and place.places == (HAND,)], last


def _shows_place(sighting: Sighting) -> bool:
    return bool(sighting.place) or "held" in sighting.states


def _seen(sighting: Sighting) -> Whereabouts:
    place = HAND if "held" in sighting.states else sighting.place
    return Whereabouts(thing=sighting.type, places=(place,), basis=(sighting,))


def _done(step: Step, meaning: Meaning) -> Whereabouts:
    place = HAND if meaning.effect is Effect.TAKE else meaning.destination
    return Whereabouts(thing=meaning.thing, places=(place,) if place else (), basis=(step,))


def _stamp(basis: Basis) -> int:
    return end_of(basis) if isinstance(basis, Step) else basis.stamp
