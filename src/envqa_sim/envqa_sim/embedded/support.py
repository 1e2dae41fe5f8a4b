"""Which receptacle holds an object, judged from their boxes."""

import math
from collections.abc import Iterable

from envqa_sim.embedded.geometry import Bounds, Thing
from envqa_sim.embedded.interiors import FRONT_OPENING, HANGERS, TOP_OPENING, VESSELS, slabs, support_levels

_HUNG = frozenset({"HandTowel", "Towel", "ToiletPaper"})
_COOKWARE = frozenset({"Kettle", "Pan", "Pot"})
_SHELF_MARGIN = 0.15  # a real shelf's box is narrower than its board
_RESTING_GAP = 0.12  # poses recorded in older versions of a room are this far out


def supporter(thing: Thing, receptacles: Iterable[tuple[Thing, Bounds]]) -> str | None:
    """The id of the receptacle that it is directly in or on. A smaller one wins, so nothing holds its own holder."""
    box = Bounds.of(thing)
    x, _, z = box.centre
    claims = [
        (claim, outer.area, receptacle["objectId"])
        for receptacle, outer in receptacles
        if outer.covers(x, z, _SHELF_MARGIN)
        and receptacle["objectId"] != thing["objectId"]
        and not (thing["receptacle"] and receptacle["pickupable"] and outer.area <= box.area)
        and (claim := _claim(receptacle, outer, thing, box)) is not None
    ]
    return min(claims)[2] if claims else None


def _claim(receptacle: Thing, outer: Bounds, thing: Thing, box: Bounds) -> float | None:
    """Lower is stronger: a vessel, then a container, then the nearest surface."""
    kind, (x, y, z) = receptacle["objectType"], box.centre
    if kind in HANGERS:
        return -3.0 if thing["objectType"] in _HUNG and outer.grown(0.03, 0.05).overlaps(box) else None
    if kind == "StoveBurner" and thing["objectType"] in _COOKWARE:  # a handle draws the box's middle off the burner
        distance = math.dist((x, z), outer.centre[::2])
        return distance - 2.0 if distance < 0.16 and abs(box.y0 - outer.y1) < 0.05 else None
    if not any(slab.covers(x, z, 0.01) for slab in slabs(receptacle)):
        is_at_its_edge = kind in ("Shelf", "CounterTop") and abs(box.y0 - support_levels(receptacle)[0]) < 0.03
        return 0.5 if is_at_its_edge and thing["pickupable"] else None
    if receptacle["pickupable"] or kind in ("CoffeeMachine", "Toaster", "StoveBurner"):
        is_well_in = outer.covers(x, z, -0.2 * min(outer.size[0], outer.size[2]))
        is_raised = box.y0 > outer.y0 + 0.001 or kind not in VESSELS
        is_level = outer.y0 - 0.03 <= box.y0 <= outer.y1 + 0.04
        claim = -3.0 if receptacle["pickupable"] else -2.0
        return claim if thing["pickupable"] and is_well_in and is_raised and is_level else None
    if kind in FRONT_OPENING or kind in TOP_OPENING:
        low = min(y, box.y0 + 0.04)
        return -1.0 if thing["pickupable"] and outer.y0 - 0.03 <= low <= outer.y1 else None
    gap = abs(box.y0 - support_levels(receptacle)[0])
    if gap < _RESTING_GAP and (kind == "Floor" or thing["pickupable"] or box.y0 > 0.3):
        return gap
    is_within = kind != "Floor" and outer.y0 + 0.1 <= box.y0 <= outer.y1 + _RESTING_GAP
    return 1.0 if is_within else None
