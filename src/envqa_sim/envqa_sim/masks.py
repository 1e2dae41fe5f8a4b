"""Instance masks in which an object keeps one number for a whole episode."""

import numpy as np

from envqa.records.camera import Mask
from envqa_sim.interface import View
from envqa_sim.room import Room, name_of


class MaskNumbers:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._legend: dict[int, tuple[str, str]] = {}

    def mask(self, view: View, room: Room, episode: str) -> Mask:
        """The whole room is numbered at once, so the legend grows only when something is cut into pieces."""
        for object_id in sorted(room.listed.keys() - self._numbers.keys()):
            self._numbers[object_id] = number = len(self._numbers) + 1
            self._legend[number] = object_id, name_of(room[object_id])
        table = np.zeros(max(view.legend, default=0) + 1, np.uint16)
        table[list(view.legend)] = [self._numbers[object_id] for object_id in view.legend.values()]
        return Mask(table[view.mask], episode, dict(self._legend))
