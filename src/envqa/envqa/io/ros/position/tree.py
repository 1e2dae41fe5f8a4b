"""The latest of each TF transform. None is worked on until a pose needs it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

from envqa.io.ros.position.conventions import is_body, is_carried, is_fixed, is_robot, leaf
from envqa.records import Pose
from envqa.records.points import is_odometry

_MOST_FRAMES = 10_000
_DEEPEST = 32

Vector = tuple[float, float, float]
Transform = tuple[float, ...]  # as in FIELDS
Placed = tuple[str, float, float, float, float]  # a frame, and the position and the yaw in it
Reader = Callable[[Any], Transform]

FIELDS = (*(f"transform.translation.{axis}" for axis in "xyz"), *(f"transform.rotation.{axis}" for axis in "xyzw"))
read_transform: Reader = attrgetter(*FIELDS)


class Tree:
    def __init__(self, map_frame: str) -> None:
        self._map = leaf(map_frame)
        self._edges: dict[str, tuple[str, Reader, Any]] = {}  # each frame's parent, and where to read its transform
        self._moving: set[str] = set()
        self._above: dict[str, list[str]] = {}
        self._grounds: tuple[str, ...] = ()  # the frames of the body's odometry and map, as far as it has them
        self.lead = ""  # the frame whose transform moves the robot
        self.shapes = 0  # that it has had
        self.body = ""

    def hear(self, transforms: Any, *, is_static: bool) -> Any:
        """Gives the transform that moved the robot, if one did."""
        is_reshaped, heard = False, {}
        for each in transforms:
            child, parent = frames_of(each)
            known = self._edges.get(child)
            if known or len(self._edges) < _MOST_FRAMES:
                self._edges[child], heard[child] = (parent, read_transform, each), each
                if not known or known[0] != parent or not (is_static or child in self._moving):
                    is_reshaped = True
                    (self._moving.discard if is_static else self._moving.add)(child)
        if is_reshaped:
            self._above, self.shapes = {}, self.shapes + 1
            self._find_body()
        return heard.get(self.lead)

    def move(self, edges: list[tuple[str, str, Reader]], data: Any) -> None:
        """Known frames, each with its parent, have new transforms in `data`."""
        for child, parent, read in edges:
            self._edges[child] = parent, read, data

    def has(self, frame: str) -> bool:
        return frame in self._edges

    def map_of(self, frame: str) -> str:
        """The frame of the places if that is above it, or else the highest fixed one. Empty if there is none."""
        fixed = [each for each in self._ancestors(frame) if self._is_fixed(each)]
        named = (each for each in fixed if leaf(each) == self._map)
        return next(named, next((each for each in reversed(fixed) if not is_odometry(each)), ""))

    def odometry_of(self, frame: str) -> str:
        return next(filter(is_odometry, self._ancestors(frame)), "")

    def on_map(self, pose: Pose) -> Pose:
        """Unchanged where the tree does not lead there."""
        frame = pose.frame_id.lstrip("/")
        target = "" if leaf(frame) == self._map else self.map_of(frame)
        if not target:
            return pose
        ahead = math.cos(pose.yaw), math.sin(pose.yaw), 0.0
        for _, x, y, z, yaw in self._climb(frame, (target,), (pose.x, pose.y, pose.z), ahead):
            return replace(pose, x=x, y=y, z=z, yaw=yaw, frame_id=target)
        return pose

    def body_poses(self, lead: Transform) -> list[Placed]:
        """In the frames of its odometry and of its map, as far as it has them, while the lead had that transform."""
        found = self._climb(self.body, self._grounds, (0, 0, 0), (1.0, 0.0, 0.0), lead)
        return found if found and found[0][0] == self._grounds[0] else found[::-1]

    def _climb(
        self, frame: str, targets: Sequence[str], at: Vector, ahead: Vector, lead: Transform = ()
    ) -> list[Placed]:
        """A pose in the frame, as one in each of these above it, up to a transform that is not a number."""
        found, (x, y, z), (u, v, w) = list[Placed](), at, ahead
        while len(found) < len(targets):
            parent, read, data = self._edges[frame]
            east, north, up, qx, qy, qz, qw = lead if lead and frame == self.lead else read(data)
            (x, y, z), (u, v, w) = _turned(x, y, z, qx, qy, qz, qw), _turned(u, v, w, qx, qy, qz, qw)
            frame, x, y, z = parent, x + east, y + north, z + up
            if not math.isfinite(x + y + z + u + v + w):
                break
            if frame in targets:
                found.append((frame, x, y, z, math.atan2(v, u)))
        return found

    def _is_fixed(self, frame: str) -> bool:
        return bool(frame) and (is_fixed(frame) or leaf(frame) == self._map)

    def _ancestors(self, frame: str) -> list[str]:
        if frame not in self._edges:
            return []
        if frame not in self._above:
            found = [frame]
            while (edge := self._edges.get(found[-1])) and edge[0] not in found and len(found) < _DEEPEST:
                found.append(edge[0])
            self._above[frame] = found[1:]
        return self._above[frame]

    def _find_body(self) -> None:
        """An arm's base is bolted to the world, so a body counts only if it moves against a fixed frame."""
        found = []
        for frame, (parent, *_) in self._edges.items():
            signs = (is_body(frame), is_robot(frame, parent), is_carried(frame, parent))
            chain = [frame, *self._ancestors(frame)] if any(signs) else []
            depth = next((at for at, each in enumerate(chain) if self._is_fixed(each)), 0)
            if depth and chain[depth - 1] in self._moving:
                found.append((signs.index(True), depth, len(frame), frame, chain[depth - 1]))
        self.body, self.lead = min(found)[-2:] if found else ("", "")
        self._grounds = tuple(filter(None, dict.fromkeys((self.odometry_of(self.body), self.map_of(self.body)))))


def frames_of(transform: Any) -> tuple[str, str]:
    """The child, and its parent."""
    return transform.child_frame_id.lstrip("/"), transform.header.frame_id.lstrip("/")


def _turned(x: float, y: float, z: float, qx: float, qy: float, qz: float, qw: float) -> Vector:
    a, b, c = 2 * (qy * z - qz * y), 2 * (qz * x - qx * z), 2 * (qx * y - qy * x)
    return x + qw * a + qy * c - qz * b, y + qw * b + qz * a - qx * c, z + qw * c + qx * b - qy * a
