"""ALFRED's three routines for a held object: washing, heating and cooling."""

from envqa.ithor.actions import Action
from envqa_sim.scripts.cues import Cues
from envqa_sim.scripts.robot import Robot, require
from envqa_sim.scripts.skills.carrying import pick_up, put, require_held
from envqa_sim.scripts.skills.states import change, ensure


def rinse(robot: Robot, faucet_id: str) -> None:
    """Clean what lies in the faucet's basin, as ALFRED does: AI2-THOR cleans only what the stream touches."""
    robot.send("Pass")
    if basins := robot.room.named("sinkbasin"):
        for object_id in robot.room.contents(robot.room.nearest(basins, faucet_id)):
            if robot.room[object_id]["isDirty"]:
                robot.send("CleanObject", objectId=object_id, forceAction=True)


def wash(robot: Robot, object_id: str, basin_id: str) -> Cues:
    faucets = robot.room.named("faucet")
    require(faucets, "the room has no faucet")
    faucet = robot.room.nearest(faucets, basin_id)
    yield from put(robot, object_id, basin_id)
    yield from ensure(robot, Action.TURN_ON, faucet)
    rinse(robot, faucet)
    yield from change(robot, Action.TURN_OFF, faucet)
    yield from pick_up(robot, object_id)
    require(not robot.room[object_id]["isDirty"], f"{robot.the(object_id)} is still dirty")


def heat(robot: Robot, object_id: str, microwave_id: str) -> Cues:
    yield from _shut_in(robot, object_id, microwave_id)
    yield from change(robot, Action.TURN_ON, microwave_id)
    yield from change(robot, Action.TURN_OFF, microwave_id)
    yield from pick_up(robot, object_id)
    require(robot.room[object_id]["temperature"] == "Hot", f"{robot.the(object_id)} did not get hot")


def cool(robot: Robot, object_id: str, fridge_id: str) -> Cues:
    yield from _shut_in(robot, object_id, fridge_id)
    yield from pick_up(robot, object_id)
    require(robot.room[object_id]["temperature"] == "Cold", f"{robot.the(object_id)} did not get cold")


def _shut_in(robot: Robot, object_id: str, appliance_id: str) -> Cues:
    require_held(robot, object_id)
    yield from put(robot, object_id, appliance_id)
    yield from ensure(robot, Action.CLOSE, appliance_id)
