"""Carrying an offer out from where the agent stands, and reading from the metadata what came of it."""

import math
from collections.abc import Callable, Generator
from typing import NamedTuple, TypeVar

from envqa.ithor.actions import THROWS, Action
from envqa.records.pddl import Deed
from envqa_sim.drive.offers import Event, Offer, intended
from envqa_sim.drive.steering import point_at
from envqa_sim.interface import REACH, View
from envqa_sim.navigation import bearing, focus
from envqa_sim.room import Point, Room
from envqa_sim.scripts.cues import Capture, Cue
from envqa_sim.scripts.deeds import WAITING_FRAMES
from envqa_sim.scripts.robot import Robot, require
from envqa_sim.scripts.skills import placing, states, throwing
from envqa_sim.scripts.skills.walking import is_carried

T = TypeVar("T")


class Done(NamedTuple):
    event: Event  # what it is called as a step of its own
    part: Deed  # what it is called as the child of a step
    approached: Deed | None  # what any walk before it is called


def handle(robot: Robot, offer: Offer, view: View, pixel: tuple[int, int] | None, film: Callable[[], None]) -> Done:
    """`film` takes an image. Raises StepFailedError if the simulator refuses."""
    event, room = intended(robot.room, offer), robot.room
    part = event.deed
    approached = robot.deed(Action.GOTO, offer.target) if offer.target and not is_carried(room, offer.target) else None
    if offer.action in THROWS:
        aim = _aim(room, offer.target, pixel, len(view.rgb)) if approached else None
        event, part = _filmed(_throw(robot, event, aim), film), robot.deed(Action.THROW, room.held_id)
    elif offer.action is Action.PUSH:
        for cue in throwing.shove(robot, offer.target):
            _follow(cue, film)
    elif offer.action is Action.WAIT:
        for _ in range(WAITING_FRAMES):
            robot.send("Pass")
            film()
    elif offer.action is Action.MOVE:
        place = _put(robot, room.held_id, room.basin(offer.target), _spot(robot, view, pixel))
        event = event if place == room.basin(offer.target) else intended(room, offer._replace(target=place))
        part = robot.deed(Action.PUT, room.held_id, place)
        film()
    else:
        part = _interact(robot, offer) or part
        film()
    return Done(event, part, approached)


def _interact(robot: Robot, offer: Offer) -> Deed | None:
    """Returns its name as a child step, where that is not the offer's own."""
    held, (action, target, liquid) = robot.room.held_id, offer
    if action is Action.PICK_UP:
        robot.send("PickupObject", objectId=target, forceAction=True)
    elif action is Action.PUT_NEAR:
        placing.set_down_near(robot, held, target)
        return robot.deed(Action.PUT, held, _support(robot.room, held))
    elif action in states.CHANGES:
        robot.send(**states.command(robot.room, action, target, liquid))
        result = states.CHANGES[action].result
        require(states.is_done(robot.room, action, target), f"{robot.the(target)} is still not {result}")
        (name,) = robot.deed(action, states.control(robot.room, action, target)).args
        return Deed(action, (name, liquid) if liquid else (name,))
    return None


def _put(robot: Robot, held: str, receptacle: str, spot: Point | None) -> str:
    """On the spot that was clicked if it fits, else where the simulator finds room. Returns where it came to rest."""

    def has_arrived() -> bool:
        return not robot.room.held_id and receptacle in (robot.room[held]["parentReceptacles"] or ())

    if spot and robot.tries("PlaceObjectAtPoint", objectId=held, position=spot._asdict()) and not has_arrived():
        robot.send("PickupObject", objectId=held, forceAction=True)
    if not has_arrived():
        robot.send("PutObject", objectId=receptacle, forceAction=True, placeStationary=True)
    return receptacle if has_arrived() else _support(robot.room, held)


def _support(room: Room, object_id: str) -> str:
    return room.parent(object_id) or room.named("floor")[0]


def _spot(robot: Robot, view: View, pixel: tuple[int, int] | None) -> Point | None:
    if pixel is None or view.depth is None or not math.isfinite(depth := float(view.depth[pixel[::-1]])):
        return None
    spot = point_at(robot.room, pixel, len(view.rgb), depth)
    return spot if spot.ground_distance(robot.room.position) <= 2 * REACH else None


def _aim(room: Room, target: str, pixel: tuple[int, int] | None, frame_size: int) -> Point:
    """A thing that is covered is chosen in the panel, with no click on the picture."""
    return point_at(room, pixel, frame_size) if pixel else focus(room.extent(target), room.camera)


def _throw(robot: Robot, meant: Event, aim: Point | None) -> Generator[Cue, None, Event]:
    """A throw that misses is only a throw, and one is a throw to break only if the target broke."""
    (action, names), (held, *targets), before = meant.deed, meant.object_ids, robot.room
    if aim:
        yield from robot.face(*(round(angle, 2) for angle in bearing(before.camera, aim)))
    force = throwing.HURL if action == Action.THROW_TO_BREAK else throwing.TOSS
    try:
        hit = yield from throwing.let_fly(robot, held, force, *targets)
    finally:
        robot.set_physics_paused(False)
    if not hit:
        return Event(Deed(Action.THROW, names[:1]), (held,))
    broke = robot.room[targets[0]]["isBroken"] and not before[targets[0]]["isBroken"]
    return meant._replace(deed=Deed(Action.THROW_TO_BREAK if broke else Action.THROW_TO_HIT, names))


def _filmed(cues: Generator[Cue, None, T], film: Callable[[], None]) -> T:
    while True:
        try:
            _follow(next(cues), film)
        except StopIteration as end:
            result: T = end.value
            return result


def _follow(cue: Cue, film: Callable[[], None]) -> None:
    """A skill's own steps are passed over: they are named afterwards, when it is known what they were part of."""
    if isinstance(cue, Capture):
        film()
