"""Keeps things on the surfaces that hold them.

ALFRED's poses were recorded among slightly different furniture: some tables stood 13 cm lower, and upholstery is not
level. Drawn as the metadata has it, what lies on them would be buried. So such a surface gives way to what is on it at
the start, and anything else is moved onto the surface as it is drawn.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from statistics import median

from envqa_sim.embedded.geometry import Bounds
from envqa_sim.embedded.interiors import support_levels
from envqa_sim.interface import Metadata

_YIELDING = frozenset({"ArmChair", "Bed", "Chair", "DiningTable", "DogBed", "Ottoman", "Sofa"})
_MOST_SUNK = 0.16  # metres; anything deeper is under the surface, not in it
_TOUCHING = 0.01


def holders(thing: Metadata, by_id: Mapping[str, Metadata], depth: int = 3) -> Iterator[Metadata]:
    """What it is in or on, from the nearest outwards."""
    for parent_id in (thing.get("parentReceptacles") or ()) if depth else ():
        if parent := by_id.get(parent_id):
            yield parent
            yield from holders(parent, by_id, depth - 1)


class Surfaces:
    def __init__(self, by_id: Mapping[str, Metadata]) -> None:
        depths: dict[str, list[float]] = {}
        for thing in by_id.values():
            holder = next(holders(thing, by_id), None)
            if holder and holder["objectType"] in _YIELDING and thing.get("pickupable"):
                depth = support_levels(holder)[0] - Bounds.of(thing).y0
                if -_TOUCHING < depth < _MOST_SUNK:
                    depths.setdefault(holder["objectId"], []).append(depth)
        self._sags = {object_id: max(median(values), 0.0) for object_id, values in depths.items()}

    def levels(self, holder: Metadata) -> list[float]:
        """The heights at which its surfaces are drawn, lowest first."""
        sag = self._sags.get(holder["objectId"], 0.0)
        return [level - sag for level in support_levels(holder)] if holder.get("receptacle") else []

    def rise(self, thing: Metadata, by_id: Mapping[str, Metadata]) -> float:
        """How far above its own box the thing is drawn. What is in it goes with it."""
        stack = [thing, *holders(thing, by_id)]
        return sum(self._rise_on(upper, lower) for upper, lower in pairwise(stack))

    def _rise_on(self, thing: Metadata, holder: Metadata) -> float:
        _, bottom, _, _, top, _ = Bounds.of(thing)
        sag = self._sags.get(holder["objectId"], 0.0)
        if sag and abs(support_levels(holder)[0] - bottom) < _TOUCHING:
            return -sag
        depths = (level - bottom for level in self.levels(holder) if level > (bottom + top) / 2)
        most = _most_lifted(holder) if thing.get("pickupable") else 0.0
        return min((depth for depth in depths if depth < most), default=0.0)


def _most_lifted(holder: Metadata) -> float:
    """In a fridge or a cabinet, a thing some way under a shelf may well stand on another that is not drawn."""
    return 0.06 if holder.get("openable") else _MOST_SUNK
