"""ALFRED's `traj_data.json`, checked and typed, for the importer and the simulator alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from envqa.ithor.actions import Action
from envqa.ithor.names import record_name_of_id
from envqa.records import InputError
from envqa.records.json_files import read_json
from envqa.records.pddl import Deed

FILE_NAME = "traj_data.json"


@dataclass(frozen=True, slots=True)
class LowAction:
    index: int  # within the whole trajectory
    command: Mapping[str, Any]  # as it was sent to AI2-THOR 2.1.0
    deed: Deed | None  # None for a move, a turn or a look


@dataclass(frozen=True, slots=True)
class PlanStep:
    deed: Deed
    low_actions: tuple[LowAction, ...]

    @property
    def children(self) -> tuple[LowAction, ...]:
        """The interactions that make up the step, unless they would only repeat it."""
        interactions = tuple(low for low in self.low_actions if low.deed)
        return () if len(interactions) == 1 and _action_of(interactions[0]) == self.deed.action else interactions


@dataclass(frozen=True, slots=True)
class Trajectory:
    task_id: str
    task_type: str
    task: str  # the first crowd worker's description of the goal
    floor_plan: str
    scene: Mapping[str, Any]  # start poses and states, as ALFRED wrote them
    steps: tuple[PlanStep, ...]
    images: Mapping[str, int]  # an image's name without its suffix, to the low action that it belongs to


def read_trajectory(path: Path) -> Trajectory:
    document = read_json(path)
    if not isinstance(document, dict) or not {"task_id", "scene"} <= document.keys():
        raise InputError(f"{path}: not an ALFRED trajectory (it has no 'task_id' and 'scene')")
    if not document.get("plan"):
        raise InputError(f"{path}: the trajectory has no plan (those of ALFRED's test splits have none)")
    try:
        trajectory = _trajectory(document)
    except KeyError as error:
        raise InputError(f"{path}: the trajectory lacks the field {error}") from None
    except (TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path}: the trajectory is malformed: {error}") from None
    if not trajectory.steps:
        raise InputError(f"{path}: the trajectory has no plan (its list of steps is empty)")
    return trajectory


def _trajectory(document: Mapping[str, Any]) -> Trajectory:
    plan = document["plan"]
    low_actions: dict[int, list[LowAction]] = {}
    for index, entry in enumerate(plan["low_actions"]):
        low_actions.setdefault(int(entry["high_idx"]), []).append(_low_action(index, entry["api_action"]))
    steps = tuple(
        PlanStep(_deed(entry["discrete_action"]), tuple(low_actions.get(int(entry["high_idx"]), ())))
        for entry in plan["high_pddl"]
        if entry["discrete_action"]["action"] != "NoOp"
    )
    descriptions = (document.get("turk_annotations") or {}).get("anns") or [{"task_desc": ""}]
    return Trajectory(
        task_id=_text(document["task_id"], "task_id"),
        task_type=_text(document.get("task_type", ""), "task_type"),
        task=_text(descriptions[0]["task_desc"], "task_desc"),
        floor_plan=_text(document["scene"]["floor_plan"], "floor_plan"),
        scene=document["scene"],
        steps=steps,
        images={Path(image["image_name"]).stem: int(image["low_idx"]) for image in document.get("images") or ()},
    )


def _deed(discrete: Mapping[str, Any]) -> Deed:
    if not isinstance(discrete["args"], list):
        raise TypeError(f"'args' should be a list, not {discrete['args']!r:.40}")
    args = (_text(arg, "args") for arg in discrete["args"])
    return Deed(_text(discrete["action"], "action"), tuple(arg for arg in args if arg))  # a few are empty


def _low_action(index: int, command: Mapping[str, Any]) -> LowAction:
    action = _text(command["action"], "action")
    if "objectId" not in command:
        return LowAction(index, command, None)
    object_ids = [command["objectId"], *([command["receptacleObjectId"]] if action == Action.PUT else [])]
    deed = Deed(action, tuple(record_name_of_id(_text(object_id, "objectId")) for object_id in object_ids))
    return LowAction(index, command, deed)


def _action_of(low: LowAction) -> str:
    return low.deed.action if low.deed else ""


def _text(value: Any, field: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"'{field}' should be text, not {value!r:.40}")
    return value.encode(errors="replace").decode().strip()  # JSON can spell half a surrogate pair; SQLite cannot
