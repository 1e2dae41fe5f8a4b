"""Slicing and breaking."""

import numpy as np

from envqa_sim.embedded.geometry import Bounds, ahead
from envqa_sim.embedded.things import base_of, new_thing, turned
from envqa_sim.embedded.world import World

# Enough pieces for every index in ALFRED's plans.
PIECES = {"Apple": 3, "Bread": 9, "Lettuce": 8, "Potato": 9, "Tomato": 7, "Egg": 1}
_SPREAD = 1.25  # the row of pieces is this much longer than the whole, so that the cuts show


def cut(world: World, object_id: str) -> None:
    """The whole stays listed, unseen. Its pieces stand in a row where it was, thin along their own z."""
    whole = world.things[object_id]
    kind, count = whole["objectType"], PIECES[whole["objectType"]]
    piece_type = "EggCracked" if kind == "Egg" else f"{kind}Sliced"
    width, height, length = Bounds.of(turned(whole, 0.0)).size
    yaw = whole["rotation"]["y"] + 90 * (width > length)
    width, length = sorted((width, length))
    (x, y, z), (dx, dz) = base_of(whole), ahead(yaw)
    parents = world.holders(object_id)
    for index, along in enumerate(((np.arange(count) + 0.5) / count - 0.5).tolist()):
        taper = (1 - 2 * along**2) ** 0.5
        size = None if kind == "Egg" else (width * taper, height * taper, 0.8 * length / count)
        base = (x + dx * along * length * _SPREAD, y, z + dz * along * length * _SPREAD)
        piece = new_thing(piece_type, f"{whole['name']}_Slice_{index}", base, yaw % 360, size)
        piece_id = f"{object_id}|{piece_type}_{index}"
        inherited = {key: whole[key] for key in ("temperature", "isCooked")}
        world.add({**piece, **inherited, "objectId": piece_id})
        world.set_parent(piece_id, parents[0] if parents else None)
        if object_id in world.last_exposed:
            world.last_exposed[piece_id] = world.last_exposed[object_id]
    world.set_parent(object_id, None)
    world.change(object_id, isSliced=True)


def shatter(world: World, object_id: str) -> None:
    """It stops working and lets go of what it held. An egg cracks."""
    thing = world.things[object_id]
    if world.held != object_id:
        for child in thing["receptacleObjectIds"] or ():
            world.set_parent(child, next(iter(world.holders(object_id)), None))
    world.change(object_id, isBroken=True, isToggled=False, isFilledWithLiquid=False, fillLiquid=None)
    if thing["objectType"] == "Egg" and not thing["isSliced"] and world.held != object_id:
        cut(world, object_id)
