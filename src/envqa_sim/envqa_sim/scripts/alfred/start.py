"""Sets a room of AI2-THOR 5.0.0 up as ALFRED had it on 2.1.0."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from envqa.ithor.actions import Action
from envqa.ithor.alfred import Trajectory
from envqa.ithor.names import object_type, record_name, record_name_of_id
from envqa.records import InputError
from envqa_sim.room import Point, Room
from envqa_sim.scripts.alfred.ids import IdMap, of_same_type, position_in
from envqa_sim.scripts.alfred.model_axes import new_rotation
from envqa_sim.scripts.cues import StepFailedError
from envqa_sim.scripts.robot import Robot, teleport
from envqa_sim.scripts.room_setup import create, set_state

_TURNS = {"RotateLeft": -90, "RotateRight": 90}
_REARRANGED = ("coffeemachine", "garbagecan", "microwave", "toaster")  # some rooms now have these elsewhere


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


def read_start(path: Path, trajectory: Trajectory) -> Start:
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


def set_up(robot: Robot, start: Start, commands: Sequence[Mapping[str, Any]]) -> IdMap:
    """`commands` are all of the trajectory's low actions, which show where ALFRED had the things that it used."""
    poses = _translate_poses(robot, start.poses)
    poses += _furniture_poses(robot.room, start, commands, listed={pose.name for pose in poses})
    robot.send(
        "SetObjectPoses",
        objectPoses=[
            {"objectName": name, "position": position._asdict(), "rotation": rotation._asdict()}
            for name, position, rotation in poses
        ],
    )
    ids = IdMap(robot.room)
    _uncover(robot, ids, commands)
    for toggled_type, is_on in start.toggles:
        for lamp in robot.room.named(record_name(toggled_type)):
            set_state(robot, Action.TURN_ON if is_on else Action.TURN_OFF, lamp)
    if start.dirty_and_empty:
        robot.send("SetObjectStates", SetObjectStates={"stateChange": "dirtyable", "isDirty": True})
        robot.send("SetObjectStates", SetObjectStates={"stateChange": "canFillWithLiquid", "isFilledWithLiquid": False})
    robot.send("TeleportFull", **teleport(start.position, start.heading, start.horizon))
    return ids


def _translate_poses(robot: Robot, poses: Iterable[ObjectPose]) -> list[ObjectPose]:
    """The poses under this version's names, which end in other hashes."""
    by_type: dict[str, list[ObjectPose]] = {}
    for pose in poses:
        by_type.setdefault(record_name(object_type(pose.name.partition("_")[0]) or ""), []).append(pose)
    by_type.pop("", None)
    translated = []
    for name, group in by_type.items():
        if not robot.room.named(name):
            create(robot, name)
        things = map(robot.room.__getitem__, robot.room.named(name))
        if new_names := [thing["name"] for thing in things if thing["pickupable"] or thing["moveable"]]:
            old_names = sorted({pose.name for pose in group})
            translated += [
                ObjectPose(
                    new_names[old_names.index(pose.name) % len(new_names)],
                    pose.position,
                    new_rotation(name, pose.rotation),
                )
                for pose in group
            ]
    return translated


def _furniture_poses(
    room: Room, start: Start, commands: Sequence[Mapping[str, Any]], listed: Collection[str]
) -> list[ObjectPose]:
    """5.0.0 removes any moveable object that is not listed. One that has since been moved goes back where it was."""
    poses = {
        key: ObjectPose(thing["name"], Point.of(thing["position"]), Point.of(thing["rotation"]))
        for key, thing in room.things.items()
        if thing["moveable"] and not thing["pickupable"] and thing["name"] not in listed
    }
    ids, heading = IdMap(room), start.heading
    for command in commands:
        heading += _TURNS.get(command["action"], 0)
        old_id = command.get("receptacleObjectId") or command.get("objectId")
        if old_id and record_name_of_id(old_id) in _REARRANGED and not _find(ids, old_id, room):
            for key in poses.keys() & of_same_type(room, old_id)[:1]:
                poses[key] = ObjectPose(poses[key].name, position_in(old_id), Point(0, (heading + 180) % 360, 0))
    return list(poses.values())


def _uncover(robot: Robot, ids: IdMap, commands: Sequence[Mapping[str, Any]]) -> None:
    """Open whatever has come to enclose an object that ALFRED picks up without opening it."""

    def targets(action: Action) -> list[str]:
        old_ids = (command.get("objectId", "") for command in commands if command["action"] == action)
        return [new_id for old_id in old_ids if (new_id := _find(ids, old_id, robot.room))]

    opened = targets(Action.OPEN)
    for object_id in targets(Action.PICK_UP):
        for hider in robot.room.hiders(object_id):
            if hider not in opened:
                set_state(robot, Action.OPEN, hider)


def _find(ids: IdMap, old_id: str, room: Room) -> str | None:
    try:
        return ids.resolve(old_id, room)
    except StepFailedError:
        return None
