"""Where in the view each kind of place is used, by the boxes that Unity recorded in ALFRED's files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from envqa.ithor.actions import Action
from envqa.records.json_files import read_json
from envqa_research.training.perceived.labels import ActLabel
from envqa_vision.detection.changes import GRID

_SIDE = 300  # pixels, of ALFRED's frames
_SHRINKAGE = 30  # boxes that are like all places', for each place
_BLUR = 5  # cells


class Spot(NamedTuple):
    """The box of a thing that was taken from the place, or of the place itself where something was put."""

    place: str
    box: Sequence[int]


def spots_in(path: Path, acts: Sequence[ActLabel]) -> Iterator[Spot]:
    """`acts` are those of that trajectory."""
    low_actions = read_json(path)["plan"]["low_actions"]
    for act in acts:
        box = low_actions[act.frame - 1].get("discrete_action", {}).get("args", {}).get("bbox")
        if box and act.place is not None and act.step in (Action.PICK_UP, Action.PUT):
            yield Spot(act.place, box)


def densities(spots: Sequence[Spot], names: Sequence[str]) -> Tensor:
    """The log of how much likelier each cell is for a place than for any: names x GRID x GRID."""
    counts = np.zeros((len(names), GRID, GRID), np.float32)
    for place, box in spots:
        if place in names:
            left, top, right, bottom = (min(max(edge * GRID // _SIDE, 0), GRID - 1) for edge in box)
            covered = counts[names.index(place), top : bottom + 1, left : right + 1]
            covered += 1 / max(covered.size, 1)
    mirrored = torch.from_numpy(counts + counts[..., ::-1]) / 2
    smooth = functional.avg_pool2d(mirrored, _BLUR, 1, _BLUR // 2, count_include_pad=False)
    usual = smooth.sum(0) + _SHRINKAGE / GRID**2
    own = smooth + _SHRINKAGE * usual / usual.sum()
    return (own / own.sum((1, 2), keepdim=True) / (usual / usual.sum())).log()
