"""Replays a trajectory that ALFRED recorded on AI2-THOR 2.1.0, with 5.0.0's actions."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from envqa.household.actions import Action
from envqa.household.alfred import LowAction, PlanStep, Trajectory, read_trajectory
from envqa.household.names import english, object_type, record_name, record_name_of_id
from envqa.records import InputError
from envqa.sim.interface import GRID
from envqa.sim.navigation import LOOK_STEP
from envqa.sim.room import PIECE_ENDINGS, Extent, Point, Room
from envqa.sim.scripts.appliances import rinse
from envqa.sim.scripts.cues import Concerns, Cues, Shot, StepFailedError, as_step
from envqa.sim.scripts.props import add, set_state
from envqa.sim.scripts.robot import Robot, require, teleport
from envqa.sim.scripts.script import Act, Plan, Script

MAX_DRIFT = 0.75  # metres between where an object was in 2.1.0 and the box of the one that stands for it
HEIGHT_WEIGHT = 0.3  # pivots moved up and down between the versions far more than sideways

_INTERACTIONS = (Action.PICK_UP, Action.OPEN, Action.CLOSE, Action.TURN_ON, Action.TURN_OFF, Action.SLICE)
_LOOKS = {"LookUp": -LOOK_STEP, "LookDown": LOOK_STEP}


class ObjectPose(NamedTuple):
    name: str
    position: Point
    rotation: Point


class Start(NamedTuple):
    """How ALFRED set the room up."""

    poses: tuple[ObjectPose, ...]
    toggles: tuple[tuple[str, bool], ...]
    dirty_and_empty: bool
    position: Point
    heading: float
    horizon: float


@dataclass(frozen=True, kw_only=True)
class AlfredScript(Script):
    path: Path

    def prepare(self, robot: Robot) -> Plan:
        trajectory = read_trajectory(self.path)
        _set_up(robot, _read_start(self.path, trajectory))
        replay = _Replay(robot)
        return Plan(self.task, [Act(step.deed, replay.step(step)) for step in trajectory.steps])


def alfred_script(path: Path, seed: int = 0) -> AlfredScript:
    trajectory = read_trajectory(path)
    _read_start(path, trajectory)  # so that a fault is reported now, and not when the script is played
    return AlfredScript(
        label=trajectory.task_id,
        scene=trajectory.floor_plan,
        kind=trajectory.task_type,
        task=trajectory.task,
        seed=seed,
        path=path.absolute(),
    )


def _read_start(path: Path, trajectory: Trajectory) -> Start:
    scene = trajectory.scene
    try:
        agent = scene["init_action"]
        return Start(
            poses=tuple(
                ObjectPose(str(pose["objectName"]), _point(pose["position"]), _point(pose["rotation"]))
                for pose in scene["object_poses"]
            ),
            toggles=tuple((str(toggle["objectType"]), bool(toggle["isOn"])) for toggle in scene["object_toggles"]),
            dirty_and_empty=bool(scene["dirty_and_empty"]),
            position=_point(agent),
            heading=_number(agent["rotation"]),
            horizon=_number(agent["horizon"]),
        )
    except KeyError as error:
        raise InputError(f"{path}: the trajectory's scene lacks the field {error}") from None
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{path}: the trajectory's scene is malformed: {error}") from None


def _point(vector: Mapping[str, Any]) -> Point:
    return Point(*(_number(vector[axis]) for axis in "xyz"))


def _number(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError(f"{value} is not a finite number")
    return number


def _set_up(robot: Robot, start: Start) -> None:
    robot.send("SetObjectPoses", objectPoses=_translate_poses(robot, start.poses))
    for toggled_type, is_on in start.toggles:
        for lamp in robot.room.named(record_name(toggled_type)):
            set_state(robot, Action.TURN_ON if is_on else Action.TURN_OFF, lamp)
    if start.dirty_and_empty:
        robot.send("SetObjectStates", SetObjectStates={"stateChange": "dirtyable", "isDirty": True})
        robot.send("SetObjectStates", SetObjectStates={"stateChange": "canFillWithLiquid", "isFilledWithLiquid": False})
    robot.send("TeleportFull", **teleport(start.position, start.heading, start.horizon))


def _translate_poses(robot: Robot, poses: Iterable[ObjectPose]) -> list[dict[str, Any]]:
    """The poses under this version's names, and the furniture's too, since whatever is not listed is removed."""
    by_type: dict[str, list[ObjectPose]] = {}
    for pose in poses:
        by_type.setdefault(record_name(object_type(pose.name.partition("_")[0]) or ""), []).append(pose)
    by_type.pop("", None)
    translated = []
    for name, group in by_type.items():
        if not robot.room.named(name):
            add(robot, name)
        things = map(robot.room.__getitem__, robot.room.named(name))
        if new_names := [thing["name"] for thing in things if thing["pickupable"] or thing["moveable"]]:
            old_names = sorted({pose.name for pose in group})
            translated += [pose._replace(name=new_names[old_names.index(pose.name) % len(new_names)]) for pose in group]
    listed = {pose.name for pose in translated}
    translated += [
        ObjectPose(thing["name"], Point.of(thing["position"]), Point.of(thing["rotation"]))
        for thing in robot.room.things.values()
        if thing["moveable"] and not thing["pickupable"] and thing["name"] not in listed
    ]
    return [
        {"objectName": name, "position": position._asdict(), "rotation": rotation._asdict()}
        for name, position, rotation in translated
    ]


class _Replay:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._start: Room = robot.room  # ids hold the position at which an object started

    def step(self, step: PlanStep) -> Cues:
        """Every low action is tried. The step fails with the first reason that any of them gives."""
        failures = []
        object_ids: dict[str, str] = {}
        for low in step.low_actions:
            cues = self._low_action(low, object_ids)
            try:
                yield from as_step(low.deed, cues) if low.deed and low in step.children else cues
            except StepFailedError as failure:
                failures.append(failure)
        if all(name in object_ids for name in step.deed.args):
            yield Concerns(tuple(object_ids[name] for name in step.deed.args))
        if failures:
            raise failures[0]

    def _low_action(self, low: LowAction, object_ids: dict[str, str]) -> Cues:
        try:
            self._send(low.command, object_ids)
        except StepFailedError:
            yield Shot()
            raise
        yield Shot()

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
        whole, _, last = old_id.rpartition("|")
        if last.partition("_")[0].endswith(PIECE_ENDINGS):
            pieces = self._robot.room.pieces(self._match(whole))
            require(pieces, f"the {english(record_name_of_id(old_id))} has not been sliced")
            new_id = next((piece for piece in pieces if piece.endswith(last)), pieces[-1])
        else:
            new_id = self._match(old_id)
        object_ids[record_name_of_id(old_id)] = new_id
        return new_id

    def _match(self, old_id: str) -> str:
        """The object of the same type that started nearest to the position in the id."""
        old_name, old = record_name_of_id(old_id), _position_in(old_id)
        room = self._start
        candidates = room.named(record_name(object_type(old_name) or old_name))
        near = [key for key in candidates if room.extent(key).ground_gap(Extent(old)) <= MAX_DRIFT]
        require(near, f"this version of the room has no {english(old_name)} there")

        def drift(key: str) -> float:
            new = Point.of(room[key]["position"])
            return math.hypot(new.ground_distance(old), HEIGHT_WEIGHT * (new.y - old.y))

        return min(near, key=drift)


def _position_in(object_id: str) -> Point:
    try:
        x, y, z = map(float, object_id.split("|")[1:4])
    except ValueError:
        raise StepFailedError(f"{object_id!r:.60} is not an object id") from None
    return Point(x, y, z)
