"""The embedded renderer's boxes beside those that Unity recorded in an ALFRED trajectory."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from envqa.ithor.alfred import LowAction, read_trajectory
from envqa.ithor.names import object_type
from envqa.records import Box
from envqa_sim.embedded.catalogue import CATALOGUE
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.interface import Metadata, View
from envqa_sim.player import Player
from envqa_sim.scripts.alfred.replay import alfred_script

_BLANK = View(np.zeros((1, 1, 3), np.uint8), {})


class TargetWatcher(EmbeddedSimulator):
    """Draws only the view before each interaction. The player takes one image first, then one for each low action."""

    def reset(self, scene: str, seed: int = 0) -> Metadata:
        self.boxes: dict[int, Box | None] = {}
        self._low_index = -1
        return super().reset(scene, seed)

    def step(self, action: str, **arguments: Any) -> Metadata:
        if "objectId" in arguments and self._low_index >= 0 and self._low_index not in self.boxes:
            self.boxes[self._low_index] = super().view().boxes.get(arguments["objectId"])
        return super().step(action, **arguments)

    def view(self) -> View:
        self._low_index += 1
        return _BLANK


def iou(first: Box, second: Box) -> float:
    width = min(first.right, second.right) - max(first.left, second.left)
    height = min(first.bottom, second.bottom) - max(first.top, second.top)
    shared = max(width, 0) * max(height, 0)
    return shared / (sum((box.right - box.left) * (box.bottom - box.top) for box in (first, second)) - shared)


def replay(path: Path, watcher: TargetWatcher) -> list[tuple[LowAction, Box, Box | None]]:
    """Each interaction, with Unity's box and the embedded one."""
    for _ in Player(watcher, frame_period=1).play(alfred_script(path), episode_id="replay", start=0):
        pass
    recorded = json.loads(path.read_text())["plan"]["low_actions"]
    lows = [low for step in read_trajectory(path).steps for low in step.low_actions]
    return [
        (low, Box(box[0], box[1], box[2] + 1, box[3] + 1), watcher.boxes.get(low.index))  # Unity's ends are inclusive
        for low in lows
        if low.deed and (box := recorded[low.index]["discrete_action"]["args"].get("bbox"))
    ]


def is_item(name: str) -> bool:
    kind = CATALOGUE.get(object_type(name) or "")
    return kind is not None and "pickupable" in kind.abilities
