"""The little that DeChant's questions need of an episode, so that training can keep every episode's in memory."""

import math
from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass, replace
from operator import attrgetter

from envqa.ithor.actions import action_named
from envqa.ithor.alfred import Trajectory
from envqa.ithor.room_state import LIQUIDS
from envqa.records.pddl import Deed, parse_step
from envqa_research.suites.observation import Observation, is_clear

_REACH = 1.5  # metres: AI2-THOR's visibility distance


@dataclass(frozen=True, slots=True, kw_only=True)
class EpisodeSummary:
    deeds: tuple[Deed, ...]  # the top-level steps that succeeded, in order
    child_deeds: frozenset[Deed] = frozenset()
    seen: frozenset[str] | None = None  # clearly in view or handled; None where that is not known
    glimpsed: frozenset[str] = frozenset()  # neither clearly there nor clearly absent


def summarise_trajectory(trajectory: Trajectory, seen: Collection[str] | None = None) -> EpisodeSummary:
    """ALFRED's files do not say what was in view. Without `seen`, no object question is asked."""
    deeds = tuple(step.deed for step in trajectory.steps)
    children = frozenset(low.deed for step in trajectory.steps for low in step.children if low.deed)
    return EpisodeSummary(
        deeds=deeds,
        child_deeds=children,
        seen=None if seen is None else frozenset(seen) | _objects(deeds),
        glimpsed=_objects(children),
    )


def summarise_observation(observation: Observation) -> EpisodeSummary:
    steps = observation.states[1:]
    deeds = tuple(Deed(step.action, step.args) for step in steps if step.succeeded)
    children = frozenset(_child_deed(child) for step in steps for child in step.child_steps)
    seen = _objects(deeds) | {sighting.type for sighting in observation.sightings if is_clear(sighting)}
    mentioned = _objects(children) | {arg for step in steps for arg in step.args}
    mentioned |= {name for sighting in observation.sightings for name in (sighting.type, sighting.place) if name}
    return EpisodeSummary(deeds=deeds, child_deeds=children, seen=seen, glimpsed=mentioned - seen)


def within_reach(summary: EpisodeSummary, observation: Observation) -> EpisodeSummary:
    """As the authors' code has it: an object is seen if it was `visible`, and absent only if the room has none.

    No bag records that flag of AI2-THOR's, so it is taken to hold for a sighted object whose centre was within reach.
    """
    places = [{thing.id: thing.position[:2] for thing in state.objects} for state in observation.states]
    seen = set(_objects(summary.deeds))
    for sighting in filter(is_clear, observation.sightings) if observation.poses else ():
        state, pose = (
            max(bisect_right(records, sighting.stamp, key=attrgetter("stamp")) - 1, 0)
            for records in (observation.states, observation.poses)
        )
        place, robot = places[state].get(sighting.object_id), observation.poses[pose]
        if place and math.dist(place, (robot.x, robot.y)) <= _REACH:
            seen.add(sighting.type)
    in_room = {thing.type for state in observation.states for thing in state.objects}
    return replace(summary, seen=frozenset(seen), glimpsed=summary.glimpsed.union(in_room, summary.seen or ()) - seen)


def _objects(deeds: Collection[Deed]) -> frozenset[str]:
    return frozenset(arg for deed in deeds for arg in deed.args if arg not in LIQUIDS)


def _child_deed(text: str) -> Deed:
    action, args = parse_step(text)
    return Deed(str(action_named(action) or action), args)
