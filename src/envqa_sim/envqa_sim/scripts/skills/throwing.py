"""Throwing and pushing. Physics decides what happens, so each outcome is read from the metadata."""

import math
from collections.abc import Collection, Generator
from itertools import product

from envqa.ithor.actions import Action
from envqa_sim.interface import GRID
from envqa_sim.navigation import Cell, Viewpoint, bearing, turn_between, within_limits
from envqa_sim.room import Point, Room
from envqa_sim.scripts.cues import Capture, Cue, Cues, StepFailedError
from envqa_sim.scripts.robot import Robot, require
from envqa_sim.scripts.skills.carrying import fetch, free_hand, take_out
from envqa_sim.scripts.skills.states import change, within_reach
from envqa_sim.scripts.skills.walking import go, is_carried, show

# Newtons for each kilogram. Unity applies a force for 0.02 s, so these give 1, 2 and 8 m/s.
PUSH, TOSS, HURL = 50.0, 100.0, 400.0
THROWING_RANGE = 3.0  # metres
TOUCHING = 0.02  # metres between two boxes
MOVED = 0.01  # metres
MOST_THROWS = 4
MOST_SPOTS = 60  # from which a throw is considered
# From the target's centre, as shares of its size.
AIMS = ((0.0, 0.0, 0.0), (0.0, 0.35, 0.0), (0.35, 0.0, 0.35), (-0.35, 0.0, -0.35), (0.0, -0.4, 0.0))
PUSH_ANGLES = (0.0, 90.0, 270.0, 180.0)  # degrees from straight ahead
# In Unity these break nothing, however hard they are thrown.
TOO_SOFT = frozenset(
    {"bread", "cd", "cloth", "creditcard", "dishsponge", "egg", "handtowel", "newspaper", "pen", "pencil", "pillow"}
    | {"soapbar", "teddybear", "tissuebox", "toiletpaper", "towel", "watch"}
)

_TICK = 0.02  # seconds
_TICK_OF_THE_IMAGE = 6
_LONGEST_FLIGHT = 250  # ticks


def throw(robot: Robot, object_id: str) -> Cues:
    """Towards the most open floor, from where the object can be fetched again."""
    yield from fetch(robot, object_id)
    heading = max(
        range(0, 360, 90), key=lambda way: (_free_run(robot, way), -abs(turn_between(robot.room.heading, way)))
    )
    horizon = 45.0 if _free_run(robot, heading) > 1.5 else 60.0
    if (heading, horizon) != (robot.room.heading, robot.room.horizon):
        yield from robot.face(heading, horizon)
    yield from let_fly(robot, object_id, TOSS)
    yield from show(robot, _remains(robot.room, object_id))


def throw_to_hit(robot: Robot, object_id: str, target_id: str, force: float = TOSS) -> Cues:
    if object_id in robot.room.ancestors(target_id):
        yield from take_out(robot, target_id, object_id)
    yield from fetch(robot, object_id)
    for hider in robot.room.hiders(target_id):
        yield from change(robot, Action.OPEN, hider)
    missed_from: list[Cell] = []
    for _ in range(MOST_THROWS):
        object_id = _remains(robot.room, object_id)
        yield from fetch(robot, object_id)
        viewpoint = _throwing_spot(robot, target_id, missed_from)
        yield from go(robot, viewpoint, robot.deed(Action.GOTO, target_id))
        is_hit = yield from let_fly(robot, object_id, force, target_id)
        if robot.room[target_id]["isBroken"] if force == HURL else is_hit:  # a glancing blow is tried again
            yield from show(robot, _remains(robot.room, object_id))
            return
        missed_from.append(viewpoint.cell)
    raise StepFailedError(
        f"{MOST_THROWS} throws {'did not break' if force == HURL else 'missed'} {robot.the(target_id)}"
    )


def throw_to_break(robot: Robot, object_id: str, target_id: str) -> Cues:
    require(robot.room[target_id]["breakable"], f"{robot.the(target_id)} cannot be broken")
    require(not robot.room[target_id]["isBroken"], f"{robot.the(target_id)} is already broken")
    yield from throw_to_hit(robot, object_id, target_id, HURL)


def has_clear_throw(robot: Robot, target_id: str) -> bool:
    return any(not in_the_way for in_the_way, _ in _lines_of_fire(robot, target_id, ()))


def push(robot: Robot, object_id: str) -> Cues:
    thing = robot.room[object_id]
    require(thing["pickupable"] or thing["moveable"], f"{robot.the(object_id)} is fixed in place")
    if is_carried(robot.room, object_id):
        yield from free_hand(robot)
    yield from within_reach(robot, object_id, robot.part(robot.deed(Action.PUSH, object_id), shove(robot, object_id)))
    if not robot.room.hiders(object_id):
        yield from show(robot, _remains(robot.room, object_id))


def shove(robot: Robot, object_id: str) -> Cues:
    """Away from the agent, or sideways where something is behind it."""
    before, force = robot.room, PUSH * robot.room[object_id]["mass"]
    for angle in PUSH_ANGLES:
        robot.send("DirectionalPush", objectId=object_id, moveMagnitude=force, pushAngle=angle, forceAction=True)
        if _has_moved(before, robot.room, object_id):
            break
    yield Capture()
    require(_has_moved(before, robot.room, object_id), f"{robot.the(object_id)} did not move")


def let_fly(robot: Robot, object_id: str, force: float, target_id: str = "") -> Generator[Cue, None, bool]:
    """Throw along the camera's axis, and return whether the target was hit."""
    before = robot.room
    flight: list[Room] = []
    yield from robot.part(
        robot.deed(Action.THROW, object_id), _film_flight(robot, force * before[object_id]["mass"], flight)
    )
    if not target_id:
        return False
    if _has_moved(before, robot.room, target_id) or robot.room[target_id]["isBroken"] > before[target_id]["isBroken"]:
        return True
    if struck := robot.room.metadata.get("collidedObjects"):  # Unity does not say what a thrown object struck
        return target_id in struck
    return any(room.extent(object_id).gap(room.extent(target_id)) <= TOUCHING for room in flight)


def _film_flight(robot: Robot, force: float, flight: list[Room]) -> Cues:
    """One image in the air and one at rest. Every moment in between is added to `flight`."""
    robot.set_physics_paused(True)
    robot.send("ThrowObject", moveMagnitude=force, forceAction=True)
    for tick in range(1, _LONGEST_FLIGHT):
        robot.send("AdvancePhysicsStep", timeStep=_TICK)
        flight.append(robot.room)
        if tick == _TICK_OF_THE_IMAGE:
            yield Capture()
        elif tick > _TICK_OF_THE_IMAGE and robot.room.metadata["isSceneAtRest"]:
            break
    robot.set_physics_paused(False)
    yield Capture()
    require(not robot.room.held_id, "the object is still held")


def _throwing_spot(robot: Robot, target_id: str, missed_from: Collection[Cell]) -> Viewpoint:
    choices = _lines_of_fire(robot, target_id, missed_from)
    require(choices, f"there is no clear throw at {robot.the(target_id)}")
    return min(choices, key=lambda choice: choice[0])[1]


def _lines_of_fire(robot: Robot, target_id: str, missed_from: Collection[Cell]) -> list[tuple[int, Viewpoint]]:
    """Poses with the target on the camera's axis, each with the number of things in the way, up to the first clear."""
    room, extent = robot.room, robot.room.extent(target_id)
    harmless = {target_id, room.held_id, *room.ancestors(target_id)}
    nearby = (room.extent(key) for key in room.things if key not in harmless)
    obstacles = [box for box in nearby if box.gap(extent) < THROWING_RANGE]
    cells = dict.fromkeys(view.cell for view in robot.routes().viewpoints(extent, THROWING_RANGE))
    fresh = [cell for cell in cells if all(math.dist(cell, missed) >= 2 for missed in missed_from)]
    choices: list[tuple[int, Viewpoint]] = []
    for cell, aim in product(fresh[:MOST_SPOTS], AIMS):
        eye = robot.grid.eye(cell)
        mark = Point(*(at + share * size for at, share, size in zip(extent.centre, aim, extent.size, strict=True)))
        heading, horizon = bearing(eye, mark)
        if horizon == within_limits(horizon):
            reached = min(extent.entry(eye, mark), 1.0)
            in_the_way = sum(box.entry(eye, mark) < reached for box in obstacles)
            choices.append((in_the_way, Viewpoint(cell, round(heading, 2) % 360, round(horizon, 2))))
            if not in_the_way:
                break
    return choices


def _free_run(robot: Robot, heading: float) -> float:
    """Metres of free floor ahead, up to as many as a toss needs."""
    x, z = robot.grid.cell_at(robot.room.position)
    dx, dz = round(math.sin(math.radians(heading))), round(math.cos(math.radians(heading)))
    return GRID * next((n for n in range(7) if (x + (n + 1) * dx, z + (n + 1) * dz) not in robot.grid.points), 7)


def _has_moved(before: Room, after: Room, object_id: str) -> bool:
    return math.dist(before.extent(object_id).centre, after.extent(object_id).centre) >= MOVED


def _remains(room: Room, object_id: str) -> str:
    """An egg that cracks becomes another object."""
    return [*room.pieces(object_id), object_id][0]
