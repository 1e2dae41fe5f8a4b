"""The latest of each TF transform. None is worked on until a pose needs it."""

import math
from dataclasses import replace
from typing import Any

from envqa.io.ros.position.conventions import is_body, is_carried, is_fixed, is_robot, leaf
from envqa.records import Pose
from envqa.records.points import is_odometry

_MOST_FRAMES = 10_000
_DEEPEST = 32

Vector = tuple[float, float, float]


class Tree:
    def __init__(self, map_frame: str) -> None:
        self._map = leaf(map_frame)
        self._edges: dict[str, tuple[str, Any]] = {}  # each frame's parent, and its transform
        self._moving: set[str] = set()
        self._above: dict[str, list[str]] = {}
        self._lead = ""  # the frame whose transform moves the robot
        self.body = ""

    def hear(self, transforms: Any, *, is_static: bool) -> Any:
        """Gives the header of the transform that moved the robot, if one did."""
        is_reshaped, headers = False, {}
        for each in transforms:
            child, parent = each.child_frame_id.lstrip("/"), each.header.frame_id.lstrip("/")
            known = self._edges.get(child)
            if known or len(self._edges) < _MOST_FRAMES:
                self._edges[child], headers[child] = (parent, each.transform), each.header
                if not known or known[0] != parent or not (is_static or child in self._moving):
                    is_reshaped = True
                    (self._moving.discard if is_static else self._moving.add)(child)
        if is_reshaped:
            self._above = {}
            self._find_body()
        return headers.get(self._lead)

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
        found = self.place(frame, target, pose.stamp, (pose.x, pose.y, pose.z), pose.yaw) if target else None
        return replace(found, source=pose.source) if found else pose

    def place(self, frame: str, target: str, stamp: int, at: Vector = (0, 0, 0), yaw: float = 0) -> Pose | None:
        """A pose in the frame, as one in a frame above it. None if a transform is not a number."""
        ahead = math.cos(yaw), math.sin(yaw), 0.0
        while frame != target:
            frame, transform = self._edges[frame]
            move, (x, y, z) = transform.translation, _turned(at, transform.rotation)
            at, ahead = (x + move.x, y + move.y, z + move.z), _turned(ahead, transform.rotation)
        if not math.isfinite(sum(at) + sum(ahead)):
            return None
        return Pose(stamp=stamp, x=at[0], y=at[1], z=at[2], yaw=math.atan2(ahead[1], ahead[0]), frame_id=target)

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
        for frame, (parent, _) in self._edges.items():
            signs = (is_body(frame), is_robot(frame, parent), is_carried(frame, parent))
            chain = [frame, *self._ancestors(frame)] if any(signs) else []
            depth = next((at for at, each in enumerate(chain) if self._is_fixed(each)), 0)
            if depth and chain[depth - 1] in self._moving:
                found.append((signs.index(True), depth, len(frame), frame, chain[depth - 1]))
        self.body, self._lead = min(found)[-2:] if found else ("", "")


def _turned(vector: Vector, q: Any) -> Vector:
    x, y, z = vector
    a, b, c = 2 * (q.y * z - q.z * y), 2 * (q.z * x - q.x * z), 2 * (q.x * y - q.y * x)
    return x + q.w * a + q.y * c - q.z * b, y + q.w * b + q.z * a - q.x * c, z + q.w * c + q.x * b - q.y * a
