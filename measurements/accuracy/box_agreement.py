"""How well the embedded renderer's boxes agree with those that Unity recorded in ALFRED's trajectories.

Each trajectory is replayed, and the view before each interaction is drawn. A target that has no pixels in it, or that
the replay cannot find, counts as an IoU of 0.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from tqdm import tqdm

from envqa.ithor.alfred import FILE_NAME, LowAction, read_trajectory
from envqa.ithor.names import object_type
from envqa.records import Box
from envqa_sim.embedded.catalogue import CATALOGUE
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.interface import Metadata, View
from envqa_sim.player import Player
from envqa_sim.scripts.alfred import alfred_script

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
    lows = [low for step in read_trajectory(path).steps for low in step.low_actions]
    return [
        (low, Box(box[0], box[1], box[2] + 1, box[3] + 1), watcher.boxes.get(low.index))  # Unity's ends are inclusive
        for low in lows
        if (box := low.unity_box)
    ]


def is_item(name: str) -> bool:
    kind = CATALOGUE.get(object_type(name) or "")
    return kind is not None and "pickupable" in kind.abilities


def report(name: str, scores: list[float]) -> None:
    missing = sum(score == 0 for score in scores) / len(scores)
    print(f"{name:20} {len(scores):5} boxes   median IoU {median(scores):.3f}   at 0: {missing:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("splits", nargs="+", type=Path, help="folders of ALFRED trajectories")
    parser.add_argument("--scenes", type=Path, required=True, help="the folder of iTHOR room metadata")
    parser.add_argument("--sample", type=int, help="replay only this many, drawn with a fixed seed")
    parser.add_argument("--by-type", action="store_true")
    arguments = parser.parse_args()
    paths = sorted(path for split in arguments.splits for path in split.rglob(FILE_NAME))
    if not paths:
        parser.error(f"there is no {FILE_NAME} in those folders")
    paths = sorted(random.Random(0).sample(paths, min(arguments.sample or len(paths), len(paths))))
    watcher = TargetWatcher(arguments.scenes)
    scores: dict[str, list[float]] = defaultdict(list)
    for path in tqdm(paths, disable=None):
        for low, unity, ours in replay(path, watcher):
            scores[low.deed.args[-1]].append(iou(unity, ours) if ours else 0.0)
    watcher.close()
    print(f"{len(paths)} trajectories")
    for name, portable in (("items", True), ("fixtures", False)):
        kinds = [kind for kind in sorted(scores) if is_item(kind) == portable]
        report(name, [score for kind in kinds for score in scores[kind]])
        for kind in kinds if arguments.by_type else ():
            report(f"  {kind}", scores[kind])


if __name__ == "__main__":
    main()
