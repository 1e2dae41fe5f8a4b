"""How well the embedded world recovers the real rooms' floors and facings, and what its steps cost.

ALFRED's layouts (AI2-THOR 2.1's reachable points, and where it stood to open each receptacle) are the reference.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np

from envqa_sim.embedded.geometry import Bounds
from envqa_sim.embedded.interiors import facing
from envqa_sim.embedded.ithor import read_room, scene_files
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.interface import GRID
from envqa_sim.room_names import FLOOR_PLANS, ROOM_KINDS, is_unseen


def cells(points):
    return {(round(x / GRID), round(z / GRID)) for x, z in points}


def agreement(room, layout, stands):
    """Counts for one room, by name."""
    ours, theirs = cells(room.floor.points), cells(layout)
    fronted = [t for t in room.things if t["objectType"] in ("Cabinet", "Drawer", "Fridge") and t["objectId"] in stands]
    offsets = [np.subtract(stands[t["objectId"]][:2], Bounds.of(t).centre[::2]) for t in fronted]
    fronts = [(np.sin(np.radians(facing(t))), np.cos(np.radians(facing(t)))) for t in fronted]
    return {
        "ours": len(ours),
        "theirs": len(theirs),
        "both": len(ours & theirs),
        "indoors": sum(room.walls.covers(x, z, -0.1) for x, z in layout),
        "fronted": len(fronted),
        "facing": sum(offset @ front > 0.2 for offset, front in zip(offsets, fronts, strict=True)),
    }


def report_rooms(title, names, files, layouts):
    counts = [
        agreement(
            read_room(files[name]),
            np.load(layouts / f"{name}-layout.npy", allow_pickle=False),
            json.loads((layouts / f"{name}-openable.json").read_text()),
        )
        for name in names
    ]
    total = {key: sum(count[key] for count in counts) for key in counts[0]}
    print(f"{title} ({len(names)} rooms)")
    print(f"  ALFRED's points that are reachable here: {total['both'] / total['theirs']:.1%}")
    print(f"  points reachable here that are ALFRED's: {total['both'] / total['ours']:.1%}")
    print(f"  ALFRED's points inside the walls:        {total['indoors'] / total['theirs']:.1%}")
    print(f"  fronts that face where ALFRED stood:     {total['facing'] / total['fronted']:.1%} of {total['fronted']}")


def milliseconds(work, count):
    began = time.process_time()
    for index in range(count):
        work(index)
    return (time.process_time() - began) / count * 1000


def report_speed(scenes):
    simulator = EmbeddedSimulator(scenes)
    generating = milliseconds(lambda index: simulator.reset(f"{ROOM_KINDS[index % 4]}-{index}"), 40)
    reading = milliseconds(lambda index: simulator.reset(FLOOR_PLANS[3 * index]), 40)
    objects = {thing["objectType"]: thing["objectId"] for thing in simulator.reset("FloorPlan1")["objects"]}

    def walk(index):
        simulator.step(("MoveAhead", "RotateLeft")[index % 2], forceAction=True)

    def put_and_take(_):
        simulator.step("PutObject", objectId=objects["CounterTop"], forceAction=True)
        simulator.step("PickupObject", objectId=objects["Mug"], forceAction=True)

    walking = milliseconds(walk, 2000)
    simulator.step("PickupObject", objectId=objects["Mug"], forceAction=True)
    print("CPU time in ms")
    print(f"  generate a room {generating:.0f}, read a real one {reading:.0f}")
    print(f"  move or turn {walking:.2f}, with an object in hand {milliseconds(walk, 2000):.2f}")
    print(f"  put an object down and pick it up {milliseconds(put_and_take, 100):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, help="the folder of FloorPlanN_physics.json files")
    parser.add_argument("layouts", type=Path, help="ALFRED's gen/layouts folder")
    arguments = parser.parse_args()
    files = scene_files(arguments.scenes)
    for title, unseen in (("Training rooms", False), ("Unseen rooms", True)):
        report_rooms(title, [name for name in FLOOR_PLANS if is_unseen(name) == unseen], files, arguments.layouts)
    report_speed(arguments.scenes)


if __name__ == "__main__":
    main()
