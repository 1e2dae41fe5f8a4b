"""Questions about the room, answered in `actionReturn`."""

from typing import Any

import numpy as np

from envqa_sim.embedded.actions.registry import action, is_number, vector
from envqa_sim.embedded.agent import Agent
from envqa_sim.embedded.catalogue import WALL_HUNG
from envqa_sim.embedded.geometry import HEADINGS, Array, Mask, Thing, ahead, floor_distances, stacked, xyz
from envqa_sim.embedded.interiors import FRONT_OPENING, facing, slabs
from envqa_sim.embedded.placement import floor_patch, obstacles, spots
from envqa_sim.embedded.sight import clear_lines, occluders
from envqa_sim.embedded.world import RefusedError, World
from envqa_sim.interface import CAMERA_HEIGHT, REACH

_FRONTED = FRONT_OPENING | WALL_HUNG | {"Drawer"}
_SEATS = frozenset({"ArmChair", "Chair", "Sofa"})
_SPAWN_SIZE = (0.04, 0.04, 0.04)
_SPAWN_HEIGHT = 0.02  # above the surface


@action("GetReachablePositions", takes_time=False)
def reachable_positions(world: World) -> list[dict[str, float]]:
    return [xyz((x, world.standing_height, z)) for x, z in world.floor.points.tolist()]


@action("GetInteractablePoses", takes_time=False)
def interactable_poses(
    world: World,
    *,
    object_id: str,
    positions: list[Any] | None = None,
    rotations: list[Any] | None = None,
    horizons: list[Any] | None = None,
    standings: list[Any] | None = None,
    max_distance: float = REACH,
    max_poses: int = 2**31,
) -> list[dict[str, Any]]:
    """Poses with a clear line to the object, or, if there is none, all from which it counts as visible."""
    thing = world.target(object_id, force=True)
    if not all(map(is_number, (*(rotations or ()), *(horizons or ())))):
        raise ValueError("rotations and horizons should be lists of numbers")
    if not world.is_exposed(object_id):
        return []
    places = np.array([vector(p, "a position") for p in positions or reachable_positions(world)])
    distances = floor_distances(places[:, ::2], stacked(slabs(thing))).min(axis=1)
    places = places[distances <= min(max_distance, REACH)]
    poses = []
    for standing in standings or (True, False):
        eyes = places + np.array((0.0, CAMERA_HEIGHT * standing, 0.0))
        marks = _marks(thing, eyes)
        is_clear = clear_lines(eyes, marks, occluders(world, object_id)) & _is_in_front(thing, eyes)
        for yaw in rotations or HEADINGS:
            for horizon in horizons or (-30.0, 0.0, 30.0, 60.0):
                camera = Agent((0.0, 0.0, 0.0), yaw, horizon, standing=False)
                for index in np.flatnonzero(camera.off_centre(marks - eyes) < 0.95):
                    pose = {**xyz(places[index]), "rotation": yaw, "standing": standing, "horizon": horizon}
                    poses.append((is_clear[index], pose))
    return ([pose for is_clear, pose in poses if is_clear] or [pose for _, pose in poses])[: int(max_poses)]


def _marks(thing: Thing, eyes: Array) -> Array:
    """For each eye, the point of the object to look for: the middle of a small one, the near part of a large one."""
    boxes = stacked(slabs(thing))
    nearest = boxes[floor_distances(eyes[:, ::2], boxes).argmin(axis=1)]
    inset = np.minimum((nearest[:, 3:] - nearest[:, :3]) / 2, 0.3)
    if thing["objectType"] in _FRONTED:
        inset[:, 0 if facing(thing) % 180 else 2] = 0.0
    marks = np.clip(eyes, nearest[:, :3] + inset, nearest[:, 3:] - inset + 1e-9)
    if thing["objectType"] in ("Floor", "Sink", "SinkBasin", "Bathtub", "BathtubBasin"):
        marks[:, 1] = nearest[:, 4]
    if thing["objectType"] == "Floor":
        marks[:, 2] += 0.9
    return np.asarray(marks)


def _is_in_front(thing: Thing, eyes: Array) -> Mask:
    if thing["objectType"] not in _FRONTED | _SEATS:
        return np.ones(len(eyes), dtype=bool)
    least = -0.1 if thing["objectType"] in _SEATS else 0.5  # a seat also shows from the side
    offsets = (eyes - _marks(thing, eyes))[:, ::2]
    return np.asarray(offsets @ ahead(facing(thing)) > least * np.linalg.norm(offsets, axis=1))


@action("GetSpawnCoordinatesAboveReceptacle", takes_time=False)
def spawn_coordinates(world: World, *, object_id: str, anywhere: bool = False) -> list[dict[str, float]]:
    """Free points just above its surfaces; unless `anywhere`, only those in the frame."""
    receptacle = world.target(object_id, force=True)
    if not receptacle["receptacle"]:
        raise RefusedError(f"{object_id} is not a receptacle")
    if receptacle["objectType"] == "Floor":
        receptacle = floor_patch(receptacle, world.room.walls, world.agent.position[::2], np.inf)
    in_hand = world.in_hand()
    in_the_way = obstacles(receptacle, (thing for i, thing in world.things.items() if i not in in_hand))
    bases, crowding = spots(receptacle, _SPAWN_SIZE, in_the_way)
    bases = bases[crowding == 0] + np.array((0.0, _SPAWN_HEIGHT, 0.0))
    return [xyz(base) for base in (bases if anywhere else bases[world.agent.off_centre(bases) < 1]).tolist()]
