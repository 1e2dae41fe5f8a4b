"""Rooms made from their names alone."""

import contextlib
import itertools
import random

from envqa_sim.embedded.generation.bathroom import bathroom
from envqa_sim.embedded.generation.kitchen import kitchen
from envqa_sim.embedded.generation.living import bedroom, living_room
from envqa_sim.embedded.generation.plan import CrowdedError
from envqa_sim.embedded.scene import Scene, furnished_room
from envqa_sim.room_names import room_kind

_DESIGNERS = {"kitchen": kitchen, "living_room": living_room, "bedroom": bedroom, "bathroom": bathroom}


def generate_room(scene: str) -> Scene:
    """The same room every time for a name such as `kitchen-7`."""
    design, attempts = _DESIGNERS[room_kind(scene)], itertools.count()
    while True:
        with contextlib.suppress(CrowdedError):
            plan = design(random.Random(f"{scene}/{next(attempts)}"))
            return furnished_room(scene, plan.walls, plan.things)
