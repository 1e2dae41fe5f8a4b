"""Picking things up and putting them down."""

from collections.abc import Collection

from envqa.ithor.actions import Action
from envqa_sim.room import Room, is_shut
from envqa_sim.scripts.cues import Cues, StepFailedError
from envqa_sim.scripts.robot import Robot, require
from envqa_sim.scripts.skills.states import change, within_reach
from envqa_sim.scripts.skills.walking import show

# Where a person would leave something for a moment.
SURFACES = frozenset(
    {"ArmChair", "Bed", "CoffeeTable", "CounterTop", "Desk", "DiningTable", "Dresser", "Ottoman", "SideTable", "Sofa"}
    | {"TVStand"}
)
MAX_PLACES_TRIED = 3


def pick_up(robot: Robot, object_id: str) -> Cues:
    require(robot.room[object_id]["pickupable"], f"{robot.the(object_id)} cannot be picked up")
    require(robot.room.held_id != object_id, f"{robot.the(object_id)} is already held")
    yield from free_hand(robot)
    yield from within_reach(
        robot, object_id, robot.part(robot.deed(Action.PICK_UP, object_id), _grasp(robot, object_id))
    )


def fetch(robot: Robot, object_id: str) -> Cues:
    if robot.room.held_id != object_id:
        yield from pick_up(robot, object_id)


def put(robot: Robot, object_id: str, receptacle_id: str) -> Cues:
    """Put the held object in or on the receptacle, which is left open or closed as it was found."""
    require_held(robot, object_id)
    receptacle_id = robot.room.basin(receptacle_id)
    require(robot.room[receptacle_id]["receptacle"], f"{robot.the(receptacle_id)} cannot hold anything")
    inside = receptacle_id == object_id or object_id in robot.room.ancestors(receptacle_id)
    require(not inside, f"{robot.the(object_id)} cannot be put into itself")
    yield from within_reach(robot, receptacle_id, _put_here(robot, object_id, receptacle_id))


def free_hand(robot: Robot, avoiding: Collection[str] = ()) -> Cues:
    """Put whatever is held on the nearest surface that has room, or else on the floor."""
    held = robot.room.held_id
    if not held:
        return
    nearest = sorted((key for key in surfaces(robot.room) if key not in avoiding), key=robot.room.distance)
    for surface in [*nearest[:MAX_PLACES_TRIED], *robot.room.named("floor")]:
        try:
            yield from put(robot, held, surface)
        except StepFailedError:
            continue
        return
    raise StepFailedError(f"there is nowhere to put {robot.the(held)} down")


def take_out(robot: Robot, object_id: str, receptacle_id: str) -> Cues:
    """Move the object out of the receptacle, onto a surface nearby."""
    container = robot.room.basin(receptacle_id)
    reason = f"{robot.the(object_id)} is not in {robot.the(receptacle_id)}"
    require(container in robot.room.ancestors(object_id), reason)
    yield from pick_up(robot, object_id)
    yield from free_hand(robot, avoiding=[container])
    require(container not in robot.room.ancestors(object_id), f"{robot.the(object_id)} is still there")


def tidy(robot: Robot, receptacle_id: str) -> Cues:
    container = robot.room.basin(receptacle_id)
    clutter = robot.room.contents(container)
    require(clutter, f"{robot.the(receptacle_id)} has nothing on it to tidy away")
    yield from free_hand(robot, avoiding=[container])
    for object_id in clutter:
        yield from take_out(robot, object_id, container)
    yield from show(robot, container)
    require(not robot.room.contents(container), f"{robot.the(receptacle_id)} is still not empty")


def surfaces(room: Room) -> list[str]:
    return sorted(key for key, thing in room.things.items() if thing["objectType"] in SURFACES and thing["receptacle"])


def require_held(robot: Robot, object_id: str) -> None:
    require(robot.room.held_id == object_id, f"the agent is not holding {robot.the(object_id)}")


def _grasp(robot: Robot, object_id: str) -> Cues:
    yield from robot.act("PickupObject", objectId=object_id, forceAction=True)
    require_held(robot, object_id)


def _put_here(robot: Robot, object_id: str, receptacle_id: str) -> Cues:
    was_shut = is_shut(robot.room[receptacle_id])
    if was_shut:
        yield from change(robot, Action.OPEN, receptacle_id)
    deed = robot.deed(Action.PUT, object_id, receptacle_id)
    yield from robot.part(deed, _release(robot, object_id, receptacle_id))
    yield from show(robot, object_id)
    if was_shut:
        yield from change(robot, Action.CLOSE, receptacle_id)


def _release(robot: Robot, object_id: str, receptacle_id: str) -> Cues:
    yield from robot.act("PutObject", objectId=receptacle_id, forceAction=True, placeStationary=True)
    touched = [*(robot.room[object_id]["parentReceptacles"] or ()), *robot.room.ancestors(object_id)]
    require(receptacle_id in touched, f"{robot.the(object_id)} did not stay in {robot.the(receptacle_id)}")
