"""An ALFRED trajectory as records.

ALFRED has an order but no clock: low-level action i runs from tick i to tick i + 1, counted from a negative origin.
"""

import math
from collections.abc import Iterator
from pathlib import Path

from envqa.io.skipped import Skipped
from envqa.io.video import jpeg
from envqa.io.video.thinning import KeyFrames
from envqa.ithor.alfred import LowAction, Trajectory
from envqa.ithor.axes import ros_pose
from envqa.records import Episode, Frame, InputError, Pose, Record, Step
from envqa.records.pddl import Deed

IMAGE_FOLDER = "raw_images"
_TURNS = {"RotateRight": 90, "RotateLeft": -90}
_STRIDE = 0.25


def episode_id(trajectory: Trajectory) -> str:
    """Not the bare task_id: that is the label, which stands for the latest run of the trajectory."""
    return f"alfred-{trajectory.task_id}"


def read_key_frames(trajectory: Trajectory, folder: Path, skipped: Skipped) -> list[tuple[int, Path, bytes]]:
    """The tick, file and JPEG of each.

    ALFRED's download animates each low-level action over several images. The view before each action and the last
    view are taken, which is the rate at which the simulators film.
    """
    files = sorted(f for f in folder.glob("[!.]*") if f.suffix.lower() in (".jpg", ".jpeg", ".png"))
    listed = {trajectory.images[file.stem]: file for file in reversed(files) if file.stem in trajectory.images}
    views = listed or dict(enumerate(files[: _length(trajectory)]))
    if files and files[-1] not in views.values():
        views[_length(trajectory)] = files[-1]
    key_frames, kept = KeyFrames(), []
    for action, file in sorted(views.items()):
        try:
            image = jpeg.as_jpeg(file.read_bytes())
            if 0 <= action <= _length(trajectory) and key_frames.keeps(image):
                kept.append((action, file, image))
        except (InputError, OSError) as error:
            skipped.add(str(file), str(error))
    return kept


def trajectory_records(trajectory: Trajectory, frames: list[tuple[int, Path, bytes]], origin: int) -> Iterator[Record]:
    episode = episode_id(trajectory)
    yield Episode(
        id=episode,
        start=origin,
        end=origin + _length(trajectory),
        task=trajectory.task,
        label=trajectory.task_id,
        scene=trajectory.floor_plan,
        renderer="unity",
    )
    yield from _steps(trajectory, episode, origin)
    yield from _poses(trajectory, episode, origin)
    for tick, file, image in frames:
        frame_id = f"{trajectory.task_id}/{IMAGE_FOLDER}/{file.name}"
        yield Frame(id=frame_id, stamp=origin + tick, camera=IMAGE_FOLDER, jpeg=image, episode=episode)


def _low_actions(trajectory: Trajectory) -> list[LowAction]:
    return [low for step in trajectory.steps for low in step.low_actions]


def _length(trajectory: Trajectory) -> int:
    return max((low.index + 1 for low in _low_actions(trajectory)), default=0)


def _steps(trajectory: Trajectory, episode: str, origin: int) -> Iterator[Step]:
    def step(step_id: str, deed: Deed, first: int, last: int, parent_id: str = "") -> Step:
        start, end = origin + first, origin + last
        return Step(
            id=step_id, action=deed.action, args=deed.args, start=start, end=end, episode=episode, parent_id=parent_id
        )

    done = 0
    for number, planned in enumerate(trajectory.steps):
        first, done = done, max((low.index + 1 for low in planned.low_actions), default=done)
        step_id = f"{episode}/{number}"
        yield step(step_id, planned.deed, first, done)
        for low in planned.children:
            if low.deed:
                yield step(f"{step_id}/{low.index}", low.deed, low.index, low.index + 1, step_id)


def _poses(trajectory: Trajectory, episode: str, origin: int) -> Iterator[Pose]:
    """By dead reckoning, which is exact on ALFRED's grid. A trajectory without a usable start has no poses."""
    try:
        x, z, heading = (float(trajectory.scene["init_action"][key]) for key in ("x", "z", "rotation"))
    except (KeyError, TypeError, ValueError):
        return
    if not math.isfinite(x + z + heading):
        return
    yield ros_pose(x, z, heading, stamp=origin, episode=episode)
    for low in _low_actions(trajectory):
        action = low.command["action"]
        if action == "MoveAhead":
            x = round(x + _STRIDE * math.sin(math.radians(heading)), 6)
            z = round(z + _STRIDE * math.cos(math.radians(heading)), 6)
        elif action in _TURNS:
            heading += _TURNS[action]
        else:
            continue
        yield ros_pose(x, z, heading, stamp=origin + low.index + 1, episode=episode)
