"""Setting a room up before the first image. Nothing here is filmed or recorded."""

from collections.abc import Iterable
from random import Random

from envqa.ithor.actions import Action
from envqa.ithor.names import english, object_type
from envqa.ithor.room_state import LIQUIDS
from envqa_sim.room import is_shut, name_of
from envqa_sim.scripts.robot import Robot, require, teleport
from envqa_sim.scripts.skills.carrying import surfaces
from envqa_sim.scripts.skills.states import PREREQUISITES, command, is_able, is_done
from envqa_sim.scripts.skills.walking import WALKING_HORIZON, best_viewpoint

_HEADROOM = 0.4  # metres


def set_state(robot: Robot, action: Action, object_id: str, liquid: str = LIQUIDS[0]) -> None:
    """Leave the object as the action would, if it can be."""
    if is_able(robot.room, action, object_id) and not is_done(robot.room, action, object_id):
        if first := PREREQUISITES.get((action, robot.room[object_id]["objectType"])):
            set_state(robot, first, object_id)
        robot.tries(**command(robot.room, action, object_id, liquid))


def duplicate(robot: Robot, object_id: str, random: Random) -> str:
    """Leave a copy of a portable object on a surface, and return its id. Every other id may have changed."""
    room = robot.room
    loose = [thing for thing in room.things.values() if thing["pickupable"] or thing["moveable"]]  # or they vanish
    poses = [{"objectName": each["name"], "position": each["position"], "rotation": each["rotation"]} for each in loose]
    # In the air, since an id is made from the position, and a copy would pick up whatever it overlaps.
    aloft = room.camera._replace(y=room.camera.y + _HEADROOM)._asdict()
    poses.append({"objectName": room[object_id]["name"], "position": aloft, "rotation": room[object_id]["rotation"]})
    robot.send("SetObjectPoses", objectPoses=poses, placeStationary=True)
    names = {thing["name"] for thing in room.listed.values()}
    copies = [key for key, thing in robot.room.listed.items() if thing["name"] not in names]
    require(copies, f"the {english(name_of(room[object_id]))} could not be copied")
    robot.send("PickupObject", objectId=copies[0], forceAction=True)
    _put_down(robot, shuffled(surfaces(robot.room), random))
    return copies[0]


def create(robot: Robot, name: str, random: Random | None = None) -> bool:
    """Make a portable object of a type that the room lacks, and leave it on a surface. Unity can make very few."""
    if is_made := robot.tries("CreateObject", objectType=object_type(name), forceAction=True):
        _put_down(robot, shuffled(surfaces(robot.room), random) if random else surfaces(robot.room))
    return is_made


def relocate(robot: Robot, object_id: str, places: Iterable[str]) -> bool:
    """Move the object to the first of the places where it fits and can be seen. Failing that it lies elsewhere."""
    home = robot.room.parent(object_id)
    if not robot.tries("PickupObject", objectId=object_id, forceAction=True):
        return False
    places = list(places)
    _put_down(robot, [*places, *filter(None, [home]), *surfaces(robot.room)])
    return robot.room.parent(object_id) in places


def is_accessible(robot: Robot, object_id: str) -> bool:
    """Whether the agent could get a view of the object, once it has opened what hides it."""
    hiders = robot.room.hiders(object_id)
    if not all(best_viewpoint(robot, hider) for hider in hiders[:1]):
        return False
    for hider in hiders:
        set_state(robot, Action.OPEN, hider)
    accessible = best_viewpoint(robot, object_id) is not None
    for hider in reversed(hiders):
        set_state(robot, Action.CLOSE, hider)
    return accessible


def place_agent(robot: Robot, random: Random) -> None:
    cell = random.choice(sorted(robot.routes().steps_to))
    robot.send("TeleportFull", **teleport(robot.grid.points[cell], 90 * random.randrange(4), WALKING_HORIZON))


def shuffled(items: Iterable[str], random: Random) -> list[str]:
    ordered = sorted(items)
    random.shuffle(ordered)
    return ordered


def _put_down(robot: Robot, places: Iterable[str]) -> None:
    object_id = robot.room.held_id
    for place in [*places, *robot.room.named("floor")]:
        was_shut = is_shut(robot.room[place])
        if was_shut:
            set_state(robot, Action.OPEN, place)
        is_put = robot.tries("PutObject", objectId=place, forceAction=True, placeStationary=True)
        if is_put and not is_accessible(robot, object_id):
            robot.send("PickupObject", objectId=object_id, forceAction=True)
        if was_shut:
            set_state(robot, Action.CLOSE, place)
        if not robot.room.held_id:
            return
    robot.send("DropHandObject", forceAction=True)
