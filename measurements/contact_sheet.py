"""Sheets of the embedded renderer's pictures, to look at, and its speed."""

import argparse
import itertools
import math
import resource
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from envqa_sim.embedded.catalogue import CATALOGUE, OPEN_WHEN_NEW
from envqa_sim.embedded.render.appearance import VARIANTS
from envqa_sim.embedded.render.renderer import RoomRenderer
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.interface import View
from tests.envqa_sim.embedded.render.showroom import portrait, states_of, tour

Tiles = Iterator[tuple[str, View]]


def type_tiles(kinds: Iterable[str], size: int) -> Tiles:
    renderer = RoomRenderer(size)
    for kind, variant in itertools.product(kinds, range(VARIANTS)):
        yield kind, portrait(renderer, kind, variant, {"isOpen": kind in OPEN_WHEN_NEW})


def state_tiles(kinds: Iterable[str], size: int) -> Tiles:
    renderer = RoomRenderer(size)
    for kind in kinds:
        for state in states_of(kind):
            yield f"{kind} {state.get('fillLiquid') or next(iter(state))}", portrait(renderer, kind, 0, state)


def room_tiles(simulator: EmbeddedSimulator, scenes: Iterable[str], count: int) -> Tiles:
    for scene in scenes:
        views = [simulator.view() for _ in tour(simulator, scene, 4 * count)]
        for view in sorted(views, key=lambda view: -len(view.boxes))[:count]:
            yield scene, view


def print_speed(simulator: EmbeddedSimulator, scenes: Iterable[str], count: int) -> None:
    """The first view of a room includes loading it; the very first includes starting MuJoCo and Mesa."""
    costs = []
    for scene in scenes:
        for _ in tour(simulator, scene, count):
            start = time.process_time()
            simulator.view()
            costs.append(time.process_time() - start)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"start {costs[0]:.2f} s, then {1000 * np.mean(costs[1:]):.1f} ms of CPU a frame; peak {megabytes:.0f} MB")


def save_sheet(tiles: Tiles, path: Path, columns: int) -> None:
    labelled = list(tiles)
    size = len(labelled[0][1].rgb)
    sheet = Image.new("RGB", (columns * size, math.ceil(len(labelled) / columns) * size))
    for index, (label, view) in enumerate(labelled):
        left, top = index % columns * size, index // columns * size
        sheet.paste(Image.fromarray(view.rgb), (left, top))
        ImageDraw.Draw(sheet).text((left + 3, top + 1), label, "white", stroke_width=1, stroke_fill="black")
    sheet.save(path, quality=85)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("rooms", "types", "states", "speed"))
    parser.add_argument("names", nargs="*", help="rooms, or object types (default: all types)")
    parser.add_argument("--out", type=Path, default=Path("sheet.png"))
    parser.add_argument("--scenes", type=Path, help="the folder of iTHOR room metadata")
    parser.add_argument("--views", type=int, default=1, help="of each room")
    parser.add_argument("--size", type=int, default=300)
    parser.add_argument("--columns", type=int, default=4)
    arguments = parser.parse_args()
    if arguments.what in ("types", "states"):
        tiles = type_tiles if arguments.what == "types" else state_tiles
        save_sheet(tiles(arguments.names or CATALOGUE, arguments.size), arguments.out, arguments.columns)
        return
    if not arguments.names:
        parser.error("name at least one room, such as kitchen-0")
    simulator = EmbeddedSimulator(arguments.scenes, arguments.size)
    if arguments.what == "speed":
        print_speed(simulator, arguments.names, arguments.views)
    else:
        save_sheet(room_tiles(simulator, arguments.names, arguments.views), arguments.out, arguments.columns)


if __name__ == "__main__":
    main()
