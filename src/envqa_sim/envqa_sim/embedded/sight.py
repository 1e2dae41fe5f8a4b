"""What stands between the camera and a place."""

from collections.abc import Collection

import numpy as np

from envqa_sim.embedded.geometry import Array, Bounds, Mask, entry_fractions, stacked
from envqa_sim.embedded.interiors import screens, slabs
from envqa_sim.embedded.things import is_shut
from envqa_sim.embedded.world import World

# Types that fill their boxes. A lamp, a chair or a table can be seen past.
_SOLID = frozenset({
    "Box", "Cabinet", "CoffeeMachine", "CounterTop", "Drawer", "Dresser", "Fridge", "LaundryHamper", "Microwave",
    "Safe", "Television", "Toaster",
})  # fmt: skip
_TABLES = frozenset({"CoffeeTable", "Desk", "DiningTable", "SideTable", "TVStand"})


def occluders(world: World, object_id: str, also_ignored: Collection[str] = ()) -> Array:
    """The boxes that can hide an object, or a place in or on it."""
    around = [object_id, *world.holders(object_id)]
    ignored = {*around, *world.in_hand(), *also_ignored}
    centre = world.bounds(object_id).centre
    basins = [world.bounds(i) for i in around if world.things[i]["objectType"] in ("Sink", "SinkBasin")]
    boxes: list[Bounds] = []
    for other_id, other in world.things.items():
        box, kind = world.bounds(other_id), other["objectType"]
        if other_id in ignored or (kind == "CounterTop" and any(box.covers(*b.centre[::2]) for b in basins)):
            continue
        if kind in _SOLID and not box.contains(centre) and not any(box.overlaps(basin) for basin in basins):
            boxes += slabs(other)
        elif kind in _TABLES and "supportHeight" not in other:
            boxes.append(box._replace(y0=box.y1 - 0.03))
    boxes += [screen for i in around[1:] if not is_shut(world.things[i]) for screen in screens(world.things[i])]
    return stacked(box.grown(-0.005, -0.002) for box in boxes)


def clear_lines(eyes: Array, places: Array, boxes: Array) -> Mask:
    """For each pair of an eye and a place, whether no box lies between. Either may be a single point."""
    return np.asarray(np.isinf(entry_fractions(eyes, places, boxes)).all(axis=1))
