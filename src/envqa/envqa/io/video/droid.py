"""The `annotation.json` of a DROID episode (Khazatsky et al., 2024), as Ctrl-World lays it beside the videos."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envqa.io.ros.signals.meanings import MOST_CHARACTERS, Field
from envqa.io.video.tables import Moment
from envqa.records import InputError
from envqa.records.json_files import read_json
from envqa.records.types import Quantity

FILE_NAME = "annotation.json"
_JOINTS = 7
_POSE = [
    *(Field(axis, unit="m") for axis in "xyz"),
    *(Field(angle, unit="rad") for angle in ("roll", "pitch", "yaw")),
]
_CLOSURE = Field("closure")  # from 0, open, to 1
_ANGLES = [Field(f"joint_{n}/position", Quantity.POSITION, "rad", f"joint_{n}") for n in range(1, _JOINTS + 1)]


class Annotation:
    """`states` has a row for each frame: the tool's pose, and then the gripper. Raises InputError."""

    counts_frames = is_in_order = True

    def __init__(self, path: Path) -> None:
        self.path, self.faults = path, list[str]()
        fields = read_json(path)
        if not isinstance(fields, dict) or (states := _matrix(fields.get("states"), len(_POSE) + 1)) is None:
            raise InputError("not DROID's annotation, whose `states` are rows of seven numbers")
        self._states = states
        self._joints = _matrix(fields.get("joints", fields.get("observation.state.joint_position")), _JOINTS, more=1)
        texts = fields.get("texts")
        texts = [each for each in texts if isinstance(each, str) and each.strip()] if isinstance(texts, list) else []
        self._instruction = _plain(texts[0]) if texts else ""

    def moments(self) -> Iterator[Moment]:
        # The robot's own observations come three times as often as the frames do.
        stride = 1 if self._joints is None else max(1, round(len(self._joints) / len(self._states)))
        joints = [] if self._joints is None else self._joints[::stride].tolist()
        for frame, (*pose, closure) in enumerate(self._states.tolist()):
            yield Moment(frame, "/tool", list(zip(_POSE, pose, strict=True)))
            yield Moment(frame, "/gripper", [(_CLOSURE, closure)])
            if self._instruction:  # a state and no task, since it does not show what was done
                yield Moment(frame, "/instruction", [(Field(""), self._instruction)])
            if frame < len(joints):
                yield Moment(frame, "/joint_states", list(zip(_ANGLES, joints[frame], strict=False)))


def _matrix(rows: Any, width: int, more: int = 0) -> NDArray[np.float64] | None:
    try:
        matrix = np.array(rows, float)
    except (TypeError, ValueError, OverflowError):
        return None
    return matrix if matrix.ndim == 2 and width <= matrix.shape[1] <= width + more else None


def _plain(text: str) -> str:
    return " ".join(text[:MOST_CHARACTERS].encode(errors="replace").decode().split())
