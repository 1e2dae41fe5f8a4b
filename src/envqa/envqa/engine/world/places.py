"""Where things are, through time. The last recorded place holds until another is recorded."""

from itertools import islice

from msgspec.structs import replace

from envqa.engine.context import Context, in_pages, is_later
from envqa.engine.windows import Instant
from envqa.engine.world.positions import Whereabouts, is_inferred, pose_during, pose_then, whereabouts
from envqa.ithor.actions import Action
from envqa.query.results import HAND, end_of
from envqa.query.senses import Effect, Meaning
from envqa.query.sources import DONE
from envqa.records import Outcome, Pose, Sighting, Step
from envqa.records.points import is_odometry, point_of
from envqa.records.timeline import SightingFilter, Span, StepFilter

DEEPEST = 4  # containers within containers
_RECENT = 50  # steps that may still have something in the hand


def with_basins(names: frozenset[str]) -> frozenset[str]:
    wholes = {name.removesuffix("basin") for name in names if name in ("sinkbasin", "bathtubbasin")}
    return names | wholes | {name + "basin" for name in names | wholes if name in ("sink", "bathtub")}


class Places:
    def __init__(self, context: Context) -> None:
        self._context, self._timeline = context, context.timeline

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
        names = frozenset({self._context.meaning(step).thing})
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
        went_since = robot is not None and robot.step.start > put.start
        return bool(robot and went_since and robot.places[0] not in places and robot.step.action == Action.GOTO)

    def directly(self, names: frozenset[str], instant: Instant, object_id: str = "") -> Whereabouts | None:
        context = self._context
        moves = context.about(names, context.actions_with(Effect.TAKE, Effect.PUT), "thing")
        step, sighting = context.last_done(moves, instant), context.last_sighting(names, instant, object_id)
        step = step and self._last_put_within(step, moves)
        if step and object_id and self._is_about_another(step, names, object_id):
            step = None
        if sighting and is_later(sighting, step) and _shows_place(sighting) and not self._is_another(sighting, step):
            found: Whereabouts | None = _seen(sighting)
        else:
            found = self._left_by(step) if step else None
        if found and found.places and (cleared := self._cleared(found, instant)):
            found = replace(found, places=(), basis=(cleared,))
        if found and found.places:
            return found
        # What is first seen later, and was not moved meanwhile, was already there.
        following, later = context.next_done(moves, instant), context.next_sighting(names, instant, object_id)
        if following and object_id and self._is_about_another(following, names, object_id):
            following = None
        if later and later.place and (following is None or later.stamp < end_of(following)):
            return _seen(later)
        if following and (meaning := context.meaning(following)).source:
            return Whereabouts(thing=meaning.thing, places=(meaning.source,), basis=(following,))
        return found

    def _left_by(self, step: Step) -> Whereabouts:
        """A thing that is put down with no destination is where the robot stood."""
        found = _done(step, self._context.meaning(step))
        pose = None if found.places else pose_during(self._timeline, step)
        if pose and pose.source and (pose.place or not is_odometry(pose.frame_id)):
            return replace(found, places=whereabouts(pose).places, basis=(step, pose))
        return found

    def _last_put_within(self, step: Step, moves: StepFilter) -> Step:
        """Putting a thing near another names no place, but its children may."""
        meaning = self._context.meaning(step)
        if meaning.effect is not Effect.PUT or meaning.destination:
            return step
        where = replace(moves, parent_id=step.id, outcomes=DONE)
        child = next(self._timeline.steps(where, newest_first=True, limit=1), None)
        return child if child and self._context.meaning(child).destination else step

    def _is_about_another(self, step: Step, names: frozenset[str], object_id: str) -> bool:
        """A step names a kind. It is about whichever one was seen in the hand, or at its destination."""
        span = Span(episode=step.episode or None, since=step.start, until=end_of(step) + 1)
        destination = with_basins(frozenset({self._context.meaning(step).destination}))
        seen = list(self._timeline.sightings(SightingFilter(span=span, types=names)))
        ids = {s.object_id for s in seen if "held" in s.states} or {s.object_id for s in seen if s.place in destination}
        return bool(ids) and object_id not in ids

    def _is_another(self, sighting: Sighting, step: Step | None) -> bool:
        return bool(
            step and sighting.object_id and self._is_about_another(step, frozenset({sighting.type}), sighting.object_id)
        )

    def _cleared(self, found: Whereabouts, instant: Instant) -> Step | None:
        actions = [action for action, sense in self._context.senses.items() if sense.effect is Effect.CLEAR]
        place = with_basins(frozenset(found.places[:1]))
        step = self._context.last_done(self._context.about(place, actions, "thing"), instant) if actions else None
        return step if step and end_of(step) > end_of(found.basis[0]) else None

    def of_robot(self, instant: Instant) -> Whereabouts | None:
        actions = self._context.actions_with(Effect.GO)
        where = StepFilter(span=instant.past, actions=actions, outcomes=DONE, before=instant.before)
        for step in islice(in_pages(self._timeline, where, newest_first=True, size=2), _RECENT):
            meaning = self._context.meaning(step)
            if step.parent_id and is_inferred(step) and (not meaning.target or point_of(meaning.target)):
                continue  # the plan's own step has a name for the place
            if meaning.effect is Effect.GO and (instant.stamp is None or end_of(step) <= instant.stamp):
                return Whereabouts(thing="", places=(meaning.target,), basis=(step,)) if meaning.target else None
        return None

    def of_step(self, step: Step) -> Whereabouts | None:
        """Where it took something, or took it from; else where the robot stood."""
        meaning = self._context.meaning(step)
        if step.outcome is Outcome.FAILED and is_inferred(step) and (stopped := pose_during(self._timeline, step)):
            return whereabouts(stopped)
        if step.outcome is Outcome.FAILED and is_inferred(step) and meaning.effect is Effect.GO:
            return None  # its goal is the one place where it was not
        if place := meaning.source if meaning.effect is Effect.TAKE else meaning.destination:
            return Whereabouts(thing=meaning.thing, places=(place,))
        if meaning.sense.is_at and meaning.thing and not meaning.target:
            return Whereabouts(thing="", places=(meaning.thing,))
        if meaning.effect is Effect.TAKE and (found := self.just_before(step)) and found.places:
            return found
        if meaning.effect is Effect.PUT:
            found = self.of(frozenset({meaning.thing}), Instant(step.episode or None, end_of(step)))
            if found and found.places and found.places[0] != HAND:
                return found
        elif meaning.effect is Effect.NONE and meaning.target:
            return Whereabouts(thing=meaning.thing, places=(meaning.target,))
        found = self._robot_by(pose_during(self._timeline, step), Instant(step.episode or None, step.start, step))
        return found if found and found.places[0] != meaning.thing else None

    def of_moment(self, episode: str, stamp: int) -> Whereabouts | None:
        instant = Instant(episode or None, stamp)
        return self._robot_by(pose_then(self._timeline, instant.episode, stamp), instant)

    def _robot_by(self, pose: Pose | None, instant: Instant) -> Whereabouts | None:
        robot = self.of_robot(instant)
        return whereabouts(pose) if pose and (pose.place or not robot or is_inferred(robot.step)) else robot

    def around(self, step: Step) -> tuple[set[str], bool]:
        """Where the robot and the thing were, and what the step's children name; whether the thing's place is known."""
        robot = self.of_robot(Instant(step.episode or None, step.start, step))
        names = set(robot.places if robot else ())
        names.update(arg for child in self._timeline.steps(StepFilter(parent_id=step.id)) for arg in child.args)
        thing = self.just_before(step) if self._context.meaning(step).thing else None
        return names | set(thing.places if thing else ()), bool(thing and thing.places)

    def held(self, instant: Instant) -> tuple[list[Whereabouts], Step | None]:
        """What is in the hand, and the last step that took or put anything. Each episode starts empty-handed."""
        where = StepFilter(
            span=instant.past,
            actions=self._context.actions_with(Effect.TAKE, Effect.PUT),
            outcomes=DONE,
            before=instant.before,
        )
        last = next(self._timeline.steps(where, newest_first=True, limit=1), None)
        if last is None:
            return [], None
        in_its_episode = replace(where, span=replace(where.span, episode=last.episode))
        meanings = map(self._context.meaning, self._timeline.steps(in_its_episode, newest_first=True, limit=_RECENT))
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
