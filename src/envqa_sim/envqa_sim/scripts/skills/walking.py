"""Walking up to things and looking at them: an image for each move, turn and look."""

import math
from contextlib import suppress

from envqa.ithor.actions import Action
from envqa.records.pddl import Deed
from envqa_sim.interface import GRID
from envqa_sim.navigation import Cell, Viewpoint, is_well_in_view, turn_between
from envqa_sim.room import Extent, Point, Room, is_shattered
from envqa_sim.scripts.cues import Capture, Cues, StepFailedError
from envqa_sim.scripts.robot import Robot, require

WALKING_HORIZON = 30.0
LONG_WALK = 5  # moves and turns; a shorter one is not worth raising the head for
MAX_DETOURS = 8
POSES_A_QUERY = 48


def approach(robot: Robot, object_id: str, deed: Deed | None = None) -> Cues:
    """Get a good view of the object. Any walk is a step: `deed`, or by default a GotoLocation to the object."""
    if is_carried(robot.room, object_id) or has_in_view(robot.room, object_id):
        return
    require(not is_shattered(robot.room[object_id]), f"{robot.the(object_id)} is in pieces")
    viewpoint = best_viewpoint(robot, object_id)
    if viewpoint is None:
        raise StepFailedError(f"{robot.the(object_id)} cannot be seen from anywhere that the agent can stand")
    yield from go(robot, viewpoint, deed or robot.deed(Action.GOTO, object_id))


def show(robot: Robot, object_id: str) -> Cues:
    """Look at the outcome of a step, if it can be seen."""
    with suppress(StepFailedError):
        yield from approach(robot, object_id)


def go(robot: Robot, viewpoint: Viewpoint, deed: Deed) -> Cues:
    stays = viewpoint.cell == robot.grid.cell_at(robot.room.position)
    yield from _travel(robot, viewpoint) if stays else robot.part(deed, _travel(robot, viewpoint))


def is_carried(room: Room, object_id: str) -> bool:
    return room.held_id in (object_id, *room.ancestors(object_id))


def has_in_view(room: Room, object_id: str) -> bool:
    return room[object_id]["visible"] and is_well_in_view(
        _sight(room, object_id), room.camera, room.heading, room.horizon
    )


def best_viewpoint(robot: Robot, object_id: str) -> Viewpoint | None:
    """Geometry ranks the poses, but only the simulator knows what stands in the way."""
    viewpoints = robot.routes().viewpoints(_sight(robot.room, object_id))
    for start in range(0, len(viewpoints), POSES_A_QUERY):
        batch = viewpoints[start : start + POSES_A_QUERY]
        cells, headings, horizons = (sorted(set(values)) for values in zip(*batch, strict=True))
        poses = robot.send(
            "GetInteractablePoses",
            objectId=object_id,
            positions=[robot.grid.points[cell]._asdict() for cell in cells],
            rotations=headings,
            horizons=horizons,
            standings=[True],
        )
        clear = {
            (robot.grid.cell_at(Point.of(pose)), round(pose["rotation"]), round(pose["horizon"])) for pose in poses
        }
        for viewpoint in batch:
            if (viewpoint.cell, viewpoint.heading, viewpoint.horizon) in clear:
                return viewpoint
    return None


def _sight(room: Room, object_id: str) -> Extent:
    """What to frame. The floor is everywhere, so for that it is the patch ahead."""
    extent = room.extent(object_id)
    if room[object_id]["objectType"] != "Floor":
        return extent
    return Extent(
        Point(extent.centre.x, extent.centre.y + extent.size.y / 2, extent.centre.z), extent.size._replace(y=0)
    )


def _travel(robot: Robot, viewpoint: Viewpoint) -> Cues:
    for _ in range(MAX_DETOURS):
        if robot.grid.cell_at(robot.room.position) == viewpoint.cell:
            break
        yield from _walk(robot, viewpoint)
    require(robot.grid.cell_at(robot.room.position) == viewpoint.cell, "the way is blocked")
    while abs(turn := turn_between(robot.room.heading, viewpoint.heading)) > 90:
        yield from robot.face(robot.room.heading + math.copysign(90, turn), viewpoint.horizon)
    if (robot.room.heading, robot.room.horizon) != (viewpoint.heading, viewpoint.horizon):
        yield from robot.face(viewpoint.heading, viewpoint.horizon)


def _walk(robot: Robot, viewpoint: Viewpoint) -> Cues:
    """Follow the shortest route until it ends or proves blocked."""
    routes = robot.routes()
    require(viewpoint.cell in routes.steps_to, "the way is blocked")
    route = routes.to(viewpoint.cell, viewpoint.heading)
    horizon = WALKING_HORIZON if len(route) >= LONG_WALK else robot.room.horizon
    for cell, heading in route:
        here: Cell = robot.grid.cell_at(robot.room.position)
        if here == viewpoint.cell:
            return
        if cell == here or horizon != robot.room.horizon:
            yield from robot.face(heading, horizon)
        if cell != here:
            if not robot.tries("MoveAhead", moveMagnitude=GRID, forceAction=True):
                robot.avoid(cell)
                return
            yield Capture()
