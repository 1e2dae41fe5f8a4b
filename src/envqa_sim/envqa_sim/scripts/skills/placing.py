"""Putting one thing near another: beside it, and neither in nor on it."""

from collections.abc import Iterator
from itertools import islice, product

from envqa.ithor.actions import Action
from envqa_sim.interface import GRID
from envqa_sim.room import ENCLOSURES, Extent, Point, Room, name_of
from envqa_sim.scripts.cues import Capture, Cues, StepFailedError, as_step
from envqa_sim.scripts.robot import Robot, require
from envqa_sim.scripts.skills.carrying import fetch, take_out
from envqa_sim.scripts.skills.walking import approach, show

NEAR = 0.5  # metres between the two boxes, seen from above
NEAR_IN_HEIGHT = 1.0  # metres; the floor is near a counter top, but not near a wall cabinet
CLEARANCE = 0.04  # metres left between them
MAX_POINTS_TRIED = 60


def put_near(robot: Robot, object_id: str, anchor_id: str) -> Cues:
    if object_id in robot.room.ancestors(anchor_id):
        yield from take_out(robot, anchor_id, object_id)
    yield from fetch(robot, object_id)
    yield from approach(robot, robot.room.outermost(anchor_id))
    set_down_near(robot, object_id, anchor_id)
    support = robot.room.parent(object_id) or robot.room.named("floor")[0]
    yield from as_step(robot.deed(Action.PUT, object_id, support), iter([Capture()]))
    yield from show(robot, object_id)


def is_near(room: Room, object_id: str, anchor_id: str) -> bool:
    extent, anchor = room.extent(object_id), room.extent(anchor_id)
    inside = any(_is_like(room, key, anchor_id) for key in room.ancestors(object_id))
    return not inside and extent.ground_gap(anchor) <= NEAR and extent.gaps(anchor).y <= NEAR_IN_HEIGHT


def _is_like(room: Room, object_id: str, anchor_id: str) -> bool:
    """On the next shelf is still "on the shelf"."""
    return name_of(room[object_id]).removesuffix("basin") == name_of(room[anchor_id]).removesuffix("basin")


def set_down_near(robot: Robot, object_id: str, anchor_id: str) -> None:
    """Try points off camera until one has room, and is near once the object has settled."""
    for point in islice(_points_beside(robot, object_id, anchor_id), MAX_POINTS_TRIED):
        if robot.tries("PlaceObjectAtPoint", objectId=object_id, position=point._asdict()):
            if is_near(robot.room, object_id, anchor_id):
                require(not robot.room.held_id, f"{robot.the(object_id)} is still held")
                return
            robot.send("PickupObject", objectId=object_id, forceAction=True)
    raise StepFailedError(f"there is no free place near {robot.the(anchor_id)}")


def _points_beside(robot: Robot, object_id: str, anchor_id: str) -> Iterator[Point]:
    """The best first: close to the anchor, and then close to the agent. One point of each patch is enough."""
    anchor, size, here = robot.room.extent(anchor_id), robot.room.extent(object_id).size, robot.room.position
    footprint = Point(min(size.x, size.z), 0.0, min(size.x, size.z))

    def cost(point: Point) -> float:
        extent = Extent(point, footprint)
        crowding = 0.6 * (extent.ground_gap(anchor) < CLEARANCE)
        return extent.gap(anchor) + crowding + 0.4 * abs(point.ground_distance(here) - 0.8)

    points = [*_surface_points(robot, anchor_id), *_floor_points(robot)]
    near = (point for point in points if Extent(point, footprint).ground_gap(anchor) <= NEAR)
    patches = set()
    for point in sorted(near, key=cost):
        if (patch := tuple(round(axis / 0.08) for axis in point)) not in patches:
            patches.add(patch)
            yield point


def _surface_points(robot: Robot, anchor_id: str) -> Iterator[Point]:
    room = robot.room
    for key, thing in room.things.items():
        is_open_surface = thing["receptacle"] and not thing["pickupable"] and thing["objectType"] not in ENCLOSURES
        if not is_open_surface or thing["objectType"] == "Floor" or _is_like(room, key, anchor_id):
            continue
        close = room.extent(key).gap(room.extent(anchor_id)) <= NEAR
        if close and robot.tries("GetSpawnCoordinatesAboveReceptacle", objectId=key, anywhere=True):
            yield from map(Point.of, robot.room.metadata["actionReturn"] or ())


def _floor_points(robot: Robot) -> Iterator[Point]:
    """The corners between the grid's points, which are clear of furniture and not underfoot."""
    for floor in map(robot.room.extent, robot.room.named("floor")):
        height = floor.centre.y + floor.size.y / 2
        for point, dx, dz in product(robot.grid.points.values(), (-GRID / 2, GRID / 2), (-GRID / 2, GRID / 2)):
            yield Point(point.x + dx, height, point.z + dz)
