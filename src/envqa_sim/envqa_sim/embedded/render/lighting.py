"""A room's light: its colour and direction vary by room, and its switch and lamps change it."""

import random

from envqa_sim.embedded.render.camera import Camera
from envqa_sim.embedded.render.canvas import Light
from envqa_sim.embedded.render.paints import Rgb
from envqa_sim.embedded.render.placement import Placement
from envqa_sim.interface import Metadata

_SWITCHED_OFF = 0.55  # what daylight leaves of the brightness
_LAMPS = frozenset({"DeskLamp", "FloorLamp"})


class Lighting:
    def __init__(self, room: Placement, chance: random.Random) -> None:
        warmth, self._brightness = chance.uniform(-0.03, 0.09), chance.uniform(0.92, 1.08)
        self._tint = (1 + warmth / 2, 1.0, 1 - warmth)
        self._ceiling = room.centre + room.size * (chance.uniform(-0.2, 0.2), 0.42, chance.uniform(-0.2, 0.2))

    def lights(self, metadata: Metadata, camera: Camera) -> list[Light]:
        """Always three: Mesa compiles its shaders anew for each number of lights."""
        switches = [thing["isToggled"] for thing in metadata["objects"] if thing["objectType"] == "LightSwitch"]
        brightness = self._brightness * (1 if not switches or any(switches) else _SWITCHED_OFF)
        fill = camera.position + camera.axes @ (-0.12, 0.08, -0.3)
        return [
            Light(self._ceiling.tolist(), self._white(0.42 * brightness), 0.03, self._white(0.45 * brightness)),
            Light(fill.tolist(), self._white(0.36 * brightness), 0.02),
            _lamplight(metadata, camera),
        ]

    def _white(self, strength: float) -> Rgb:
        red, green, blue = self._tint
        return red * strength, green * strength, blue * strength


def _lamplight(metadata: Metadata, camera: Camera) -> Light:
    """That of the nearest lamp that is on."""
    lit = [t["axisAlignedBoundingBox"] for t in metadata["objects"] if t["objectType"] in _LAMPS and t["isToggled"]]
    bulbs = [(box["center"]["x"], box["center"]["y"] + 0.4 * box["size"]["y"], box["center"]["z"]) for box in lit]
    if not bulbs:
        return Light((0, 100, 0), (0, 0, 0), 0.6)  # far off: even a black light turns a vertex at its place white
    return Light(min(bulbs, key=lambda bulb: ((camera.position - bulb) ** 2).sum()), (0.6, 0.48, 0.25), 0.6)
