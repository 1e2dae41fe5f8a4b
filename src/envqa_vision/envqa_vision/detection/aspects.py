"""What the detector tells of an object: its type, its place, its looks and its states."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

import torch
from torch import Tensor

from envqa.ithor.room_state import COLOURS, MATERIALS, STATE_GROUPS

NONE = ""  # the last choice of every aspect. As a type, it is the background.
STATES = {group[0]: group for group in STATE_GROUPS if group[0] != "hot"}  # temperature does not show


class Aspects:
    """Each aspect is a choice among words. A vector has a slot for every word of every aspect."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        groups = {"type": names, "place": names, "colour": COLOURS, "material": MATERIALS, **STATES}
        self.words = {aspect: [*words, NONE] for aspect, words in groups.items()}
        ends = list(accumulate(map(len, self.words.values())))
        self.slots = {aspect: slice(*span) for aspect, *span in zip(self.words, [0, *ends], ends, strict=False)}
        self.width = ends[-1]

    def log_probabilities(self, logits: Tensor) -> Tensor:
        return torch.cat([logits[..., slots].float().log_softmax(-1) for slots in self.slots.values()], dim=-1)

    def target(self, name: str, place: str, states: Iterable[str], attributes: Iterable[str]) -> Tensor:
        """An object of two materials has half of each. A name that is not known teaches nothing."""
        attributes = [attribute.rpartition(":")[2] for attribute in attributes]
        said = {"type": [name], "place": [place], "colour": attributes, "material": attributes}
        target = torch.zeros(self.width)
        for aspect, words in self.words.items():
            found = [words.index(word) for word in said.get(aspect, states) if word in words]
            found = found or ([] if aspect in ("type", "place") else [len(words) - 1])
            for index in found:
                target[self.slots[aspect].start + index] = 1 / len(found)
        return target

    def background(self) -> Tensor:
        target = torch.zeros(self.width)
        target[self.slots["type"].stop - 1] = 1
        return target
