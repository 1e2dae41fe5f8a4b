"""What a fixture has to leave room for: the drawers in a dresser, the basin in a counter."""

from collections.abc import Iterator, Sequence

import numpy as np

from envqa_sim.embedded.interiors import drawer_travel
from envqa_sim.embedded.render.blocks import Block, overlap, with_span
from envqa_sim.embedded.render.parts import rotation
from envqa_sim.embedded.render.placement import block_of
from envqa_sim.interface import Metadata

STOVE = "Stove"  # iTHOR lists burners and knobs, but not what they are set in
_BASINS = frozenset({"Sink", "SinkBasin", "BathtubBasin"})
_FITTED = frozenset({"Cabinet", "Drawer", "Shelf"})
_LOOSE = frozenset({"Chair", "Fridge", "GarbageCan", "LaundryHamper", "Microwave", "Plunger", "ScrubBrush", "Stool"})
_FURNITURE = ("Bed", "CoffeeTable", "Desk", "DiningTable", "Dresser", "ShelvingUnit", "SideTable", "TVStand")
_GUESTS = {
    "CounterTop": _BASINS | _FITTED | _LOOSE | {STOVE, "StoveKnob", "Toilet"},
    "Cabinet": _BASINS,
    "Sink": frozenset({"SinkBasin"}),
    "Bathtub": frozenset({"BathtubBasin"}),
    STOVE: _FITTED | {"StoveKnob"},
} | dict.fromkeys(_FURNITURE, _FITTED)


def stove(things: Sequence[Metadata], floor: float) -> list[Metadata]:
    """A body for the room's burners, described as an object is, if it has any."""
    burners = np.array([_block(thing) for thing in things if thing["objectType"] == "StoveBurner"])
    if not len(burners):
        return []
    low, high = burners[..., 0].min(axis=0) - 0.03, burners[..., 1].max(axis=0) + 0.03
    low[1], high[1] = floor, burners[:, 1].mean(axis=1).min() - 0.002
    centre, size = (dict(zip("xyz", values.tolist(), strict=True)) for values in ((low + high) / 2, high - low))
    box, upright = {"center": centre, "size": size}, dict.fromkeys("xyz", 0.0)
    names = dict.fromkeys(("objectType", "objectId", "name"), STOVE)
    return [names | {"position": centre, "rotation": upright, "axisAlignedBoundingBox": box}]


def hollows(host: Metadata, things: Sequence[Metadata], floor: float) -> Iterator[Block]:
    guests = _GUESTS.get(host["objectType"])
    if not guests:
        return
    reach = _block(host)
    if host["objectType"] == "CounterTop":
        reach = with_span(reach, 1, (floor, reach[1][1]))
    for thing in things:
        if thing["objectType"] in guests and overlap(hollow := _hollow(thing), reach):
            yield hollow


def _block(thing: Metadata) -> Block:
    return block_of(thing["axisAlignedBoundingBox"])


def _hollow(thing: Metadata) -> Block:
    """Its box, and the way in to it."""
    block, kind = _block(thing), thing["objectType"]
    if kind in _BASINS or kind == STOVE:
        return with_span(block, 1, (block[1][0], block[1][1] + 1))
    if kind not in _FITTED:
        return block
    front = rotation(y=thing["rotation"]["y"])[:, 2]
    axis = 0 if abs(front[0]) > abs(front[2]) else 2
    slid = drawer_travel(thing) if kind == "Drawer" and thing.get("isOpen") else 0.0
    low, high = block[axis]
    return with_span(block, axis, (low - slid, high + 0.25) if front[axis] > 0 else (low - 0.25, high + slid))
