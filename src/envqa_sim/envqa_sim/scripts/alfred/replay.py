"""Replays a trajectory that ALFRED recorded on AI2-THOR 2.1.0, with 5.0.0's actions."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from envqa.ithor.actions import Action
from envqa.ithor.alfred import PlanStep, read_trajectory
from envqa.ithor.names import record_name_of_id
from envqa_sim.interface import GRID
from envqa_sim.navigation import LOOK_STEP
from envqa_sim.scripts.alfred.ids import IdMap
from envqa_sim.scripts.alfred.start import read_start, set_up
from envqa_sim.scripts.cues import Cues, StepFailedError, Targets, as_step, with_image
from envqa_sim.scripts.robot import Robot, require, teleport
from envqa_sim.scripts.script import Plan, PlannedStep, Script
from envqa_sim.scripts.skills.appliances import rinse

_INTERACTIONS = (Action.PICK_UP, Action.OPEN, Action.CLOSE, Action.TURN_ON, Action.TURN_OFF, Action.SLICE)
_LOOKS = {"LookUp": -LOOK_STEP, "LookDown": LOOK_STEP}


@dataclass(frozen=True, kw_only=True)
class AlfredScript(Script):
    path: Path

    def prepare(self, robot: Robot) -> Plan:
        trajectory = read_trajectory(self.path)
        commands = [low.command for step in trajectory.steps for low in step.low_actions]
        replay = _Replay(robot, set_up(robot, read_start(self.path, trajectory), commands))
        return Plan(self.task, [PlannedStep(step.deed, replay.step(step)) for step in trajectory.steps])


def alfred_script(path: Path, seed: int = 0) -> AlfredScript:
    trajectory = read_trajectory(path)
    read_start(path, trajectory)  # so that a fault is reported now, and not when the script is played
    return AlfredScript(
        label=trajectory.task_id,
        scene=trajectory.floor_plan,
        kind=trajectory.task_type,
        task=trajectory.task,
        seed=seed,
        path=path.absolute(),
    )


class _Replay:
    def __init__(self, robot: Robot, ids: IdMap) -> None:
        self._robot = robot
        self._ids = ids

    def step(self, step: PlanStep) -> Cues:
        """Every low action is tried. The step fails with the first reason that any of them gives."""
        failures = []
        object_ids: dict[str, str] = {}
        for low in step.low_actions:
            cues = with_image(partial(self._send, low.command, object_ids))
            try:
                yield from as_step(low.deed, cues) if low.deed and low in step.children else cues
            except StepFailedError as failure:
                failures.append(failure)
        if all(name in object_ids for name in step.deed.args):
            yield Targets(tuple(object_ids[name] for name in step.deed.args))
        if failures:
            raise failures[0]

    def _send(self, command: Mapping[str, Any], object_ids: dict[str, str]) -> None:
        """Each action is rebuilt, because 5.0.0 refuses the arguments that it does not know."""
        robot, action = self._robot, command["action"]
        if action == "MoveAhead":
            robot.send(action, moveMagnitude=GRID, forceAction=True)
        elif action in ("RotateLeft", "RotateRight"):
            robot.send(action, forceAction=True)
        elif action in _LOOKS:
            room = robot.room
            robot.send("TeleportFull", **teleport(room.position, room.heading, room.horizon + _LOOKS[action]))
        elif action == Action.PUT and "objectId" in command:
            require(robot.room.held_id, "the agent is not holding anything")
            object_ids[record_name_of_id(command["objectId"])] = robot.room.held_id
            receptacle = self._resolve(command["receptacleObjectId"], object_ids)
            robot.send(action, objectId=receptacle, forceAction=True, placeStationary=True)
        elif action in _INTERACTIONS and "objectId" in command:
            target = self._resolve(command["objectId"], object_ids)
            robot.send(action, objectId=target)
            if action == Action.TURN_ON and robot.room[target]["objectType"] == "Faucet":
                rinse(robot, target)
        else:
            raise StepFailedError(f"{action!r:.40} is not one of ALFRED's actions")

    def _resolve(self, old_id: str, object_ids: dict[str, str]) -> str:
        object_ids[record_name_of_id(old_id)] = new_id = self._ids.resolve(old_id, self._robot.room)
        return new_id
