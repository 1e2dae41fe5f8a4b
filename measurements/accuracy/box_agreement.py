"""How well the embedded renderer's boxes agree with those that Unity recorded in ALFRED's trajectories.

Each trajectory is replayed, and the view before each interaction is drawn. A target that has no pixels in it, or that
the replay cannot find, counts as an IoU of 0.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path
from statistics import median

from tqdm import tqdm

from envqa.ithor.alfred import FILE_NAME
from tests.envqa_sim.embedded.render.unity_boxes import TargetWatcher, iou, is_item, replay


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
