"""Walking and looking by keyboard, and what a pixel points at."""

import math
from statistics import fmean

from envqa_sim.drive.commands import Move
from envqa_sim.interface import FIELD_OF_VIEW
from envqa_sim.navigation import LOOK_STEP, Cell, bearing, turn_between, within_limits
from envqa_sim.room import Point, Room
from envqa_sim.scripts.robot import Robot, require, teleport
from envqa_sim.scripts.skills.walking import WALKING_HORIZON

_NEIGHBOURS = {
    45 * n: way for n, way in enumerate([(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)])
}
_WIDEST_SWERVE = 60.0  # degrees; an agent that meets furniture at a slant slides along it


def steer(robot: Robot, move: Move) -> None:
    """A teleport between the grid's points, since AI2-THOR's own moves leave the grid at any heading but four."""
    room = robot.room
    heading = _stepped(room.heading, move.turn) % 360
    horizon = within_limits(_stepped(room.horizon, move.look))
    position = room.position
    if move.ahead or move.right:
        cell = _next_cell(robot, heading + math.degrees(math.atan2(move.right, move.ahead)))
        require(cell or move.turn or move.look, "something is in the way")
        position = robot.grid.points[cell] if cell else position
    unchanged = (position, heading, horizon) == (room.position, room.heading, room.horizon)
    require(not unchanged, "the camera tilts no further")
    robot.send("TeleportFull", **teleport(position, heading, horizon))


def face_the_room(robot: Robot) -> None:
    """A script may start at a wall, which tells a person nothing."""
    room, points = robot.room, robot.grid.points.values()
    middle = Point(*(fmean(axis) for axis in zip(*points, strict=True)))
    heading = round(bearing(room.position, middle)[0] / 45) * 45
    robot.send("TeleportFull", **teleport(room.position, heading, WALKING_HORIZON))


def point_at(room: Room, pixel: tuple[int, int], frame_size: int, depth: float = 1.0) -> Point:
    """`depth` is in metres along the camera's axis."""
    focal = frame_size / 2 / math.tan(math.radians(FIELD_OF_VIEW / 2))
    right, down = ((at + 0.5 - frame_size / 2) / focal for at in pixel)
    pitch, yaw = math.radians(room.horizon), math.radians(room.heading)
    up, ahead = -down * math.cos(pitch) - math.sin(pitch), math.cos(pitch) - down * math.sin(pitch)
    ray = right * math.cos(yaw) + ahead * math.sin(yaw), up, ahead * math.cos(yaw) - right * math.sin(yaw)
    return Point(*(start + depth * along for start, along in zip(room.camera, ray, strict=True)))


def _stepped(angle: float, steps: int) -> float:
    """Aiming a throw leaves an odd angle, which the next turn rounds off."""
    return (round(angle / LOOK_STEP) + steps) * LOOK_STEP if steps else angle


def _next_cell(robot: Robot, course: float) -> Cell | None:
    (x, z), free = robot.grid.cell_at(robot.room.position), robot.grid.points
    for way in sorted(_NEIGHBOURS, key=lambda way: abs(turn_between(course, way))):
        dx, dz = _NEIGHBOURS[way]
        sideways = way % 90 and course % 90 == 0  # or walking straight at a counter would creep round its corner
        passable = (x + dx, z + dz) in free and ((x + dx, z) in free or (x, z + dz) in free)
        if passable and not sideways and abs(turn_between(course, way)) <= _WIDEST_SWERVE:
            return x + dx, z + dz
    return None
