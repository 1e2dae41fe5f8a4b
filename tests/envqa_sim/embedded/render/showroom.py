"""Views for judging the renderer: one object by itself, and a tour of a room."""

import itertools
import math
import random
from collections.abc import Iterator

from envqa.ithor.room_state import LIQUIDS
from envqa_sim.embedded.catalogue import CATALOGUE
from envqa_sim.embedded.geometry import Bounds, xyz
from envqa_sim.embedded.render.appearance import look_of
from envqa_sim.embedded.render.renderer import RoomRenderer
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.embedded.things import new_thing
from envqa_sim.interface import Metadata, View

SHOWROOM = "kitchen-1000"  # unseen, so that it has every variant
STATES = {
    "openable": [{"isOpen": True, "openness": 1.0}],
    "toggleable": [{"isToggled": True}],
    "breakable": [{"isBroken": True}],
    "dirtyable": [{"isDirty": True}],
    "cookable": [{"isCooked": True}],
    "canBeUsedUp": [{"isUsedUp": True}],
    "canFillWithLiquid": [{"isFilledWithLiquid": True, "fillLiquid": name} for name in LIQUIDS],
}


def states_of(kind: str) -> list[Metadata]:
    abilities = CATALOGUE[kind].abilities | ({"toggleable"} if kind == "StoveBurner" else set())
    return [state for ability, states in STATES.items() if ability in abilities for state in states]


def showroom(kind: str, state: Metadata) -> Metadata:
    """A room with one object in it, which the camera looks down at from its front."""
    size = CATALOGUE[kind].size
    thing = new_thing(kind, kind, (0.0, 0.03, 0.0)) | state
    floor = new_thing("Floor", "Floor", (0.0, -0.1, 0.0))
    distance, yaw, pitch = 1.15 * math.hypot(*size), math.radians(205), math.radians(32)
    back = -distance * math.cos(pitch)
    eye = (back * math.sin(yaw), 0.03 + size[1] / 2 + distance * math.sin(pitch), back * math.cos(yaw))
    return {
        "sceneName": SHOWROOM,
        "sceneBounds": Bounds(-3, 0, -3, 3, 4, 6).as_metadata(),
        "agent": {"position": xyz(eye), "rotation": xyz((0, 205, 0)), "cameraHorizon": 32},
        "cameraPosition": xyz(eye),
        "objects": [floor] if kind == "Floor" else [thing, floor],
    }


def portrait(renderer: RoomRenderer, kind: str, variant: int, state: Metadata) -> View:
    seeds = itertools.count(sum(kind.encode()))
    metadata = showroom(kind, state)
    renderer.load(metadata, next(seed for seed in seeds if look_of(SHOWROOM, seed, kind, kind).variant == variant))
    return renderer.render(metadata)


def tour(simulator: EmbeddedSimulator, scene: str, count: int) -> Iterator[None]:
    """Stands the agent at `count` places, looking across the middle of the room."""
    middle = simulator.reset(scene)["sceneBounds"]["center"]
    places = simulator.step("GetReachablePositions")["actionReturn"]
    chance = random.Random(scene)
    for place in chance.choices(places, k=count):
        yaw = math.degrees(math.atan2(middle["x"] - place["x"], middle["z"] - place["z"])) + chance.uniform(-30, 30)
        pose = {"rotation": xyz((0, yaw % 360, 0)), "horizon": 25, "standing": True, "forceAction": True}
        simulator.step("TeleportFull", **place, **pose)
        yield
