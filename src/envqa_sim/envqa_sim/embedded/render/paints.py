"""Colours and finishes."""

from typing import NamedTuple

Rgb = tuple[float, float, float]

TEXTURES = (
    "plain", "wood", "sheen", "marble", "weave", "rings", "mottle", "tiles", "planks", "checks", "stripes", "bricks",
    "print", "keys", "screen", "outdoors", "landscape", "abstract", "cracks",
    "speckle", "blotches", "streaks", "plaid", "label", "waves", "cells", "zigzag",
)  # fmt: skip

RGB: dict[str, Rgb] = {
    "black": (0.16, 0.16, 0.17),
    "blue": (0.16, 0.36, 0.80),
    "brown": (0.50, 0.31, 0.16),
    "gray": (0.50, 0.51, 0.52),
    "green": (0.22, 0.60, 0.22),
    "purple": (0.50, 0.22, 0.66),
    "red": (0.80, 0.11, 0.10),
    "silver": (0.80, 0.82, 0.86),
    "pink": (0.97, 0.56, 0.70),
    "white": (0.95, 0.95, 0.93),
    "yellow": (0.95, 0.84, 0.18),
    "gold": (0.88, 0.68, 0.22),
    "orange": (0.96, 0.48, 0.09),
    "transparent": (0.78, 0.90, 0.95),
}


class Paint(NamedTuple):
    red: float
    green: float
    blue: float
    alpha: float = 1.0
    texture: int = 0  # an index into TEXTURES
    period: float = 0.0  # metres a repeat of the texture; 0 stretches it once over the part
    specular: float = 0.1
    shininess: float = 0.2
    emission: float = 0.0

    def shaded(self, factor: float) -> "Paint":
        return Paint(
            min(1.0, self.red * factor), min(1.0, self.green * factor), min(1.0, self.blue * factor), *self[3:]
        )

    def glowing(self, emission: float = 1.0) -> "Paint":
        return self._replace(emission=emission)


def textured(rgb: Rgb, texture: str, period: float = 0.0) -> Paint:
    return Paint(*rgb, texture=TEXTURES.index(texture), period=period, specular=0)


# Alpha, texture, period, specular and shininess.
_FINISHES = {
    "Ceramic": (1.0, "plain", 0.0, 0.9, 0.45),
    "Fabric": (1.0, "weave", 0.3, 0.0, 0.1),
    "Food": (1.0, "mottle", 0.16, 0.2, 0.2),
    "Glass": (0.42, "plain", 0.0, 1.0, 0.5),
    "Leather": (1.0, "mottle", 0.4, 0.35, 0.15),
    "Marble": (1.0, "marble", 0.9, 0.3, 0.5),
    "Metal": (1.0, "sheen", 0.0, 0.7, 0.25),
    "Organic": (1.0, "mottle", 0.2, 0.1, 0.2),
    "Paper": (1.0, "plain", 0.0, 0.0, 0.1),
    "Plastic": (1.0, "plain", 0.0, 0.12, 0.1),
    "Pottery": (1.0, "rings", 0.2, 0.0, 0.1),
    "Rubber": (1.0, "mottle", 0.1, 0.05, 0.1),
    "Soap": (1.0, "plain", 0.0, 0.3, 0.2),
    "Sponge": (1.0, "mottle", 0.05, 0.0, 0.1),
    "Tile": (1.0, "tiles", 0.5, 0.2, 0.5),
    "Wax": (1.0, "plain", 0.0, 0.2, 0.1),
    "Wood": (1.0, "wood", 0.8, 0.08, 0.2),
}


def finish(material: str, rgb: Rgb) -> Paint:
    alpha, texture, period, specular, shininess = _FINISHES[material]
    return Paint(*rgb, alpha, TEXTURES.index(texture), period, specular, shininess)


BLACK = Paint(0.07, 0.07, 0.08, specular=0.3)
DARK = Paint(0.22, 0.22, 0.24)
WHITE = Paint(0.95, 0.95, 0.93)
CREAM = Paint(0.96, 0.91, 0.74)
RED = Paint(*RGB["red"])
STEEL = finish("Metal", RGB["silver"])
BRASS = finish("Metal", RGB["gold"])
TIMBER = finish("Wood", (0.62, 0.42, 0.24))
GLASS = finish("Glass", RGB["transparent"])._replace(alpha=0.3)
LEAF = finish("Organic", (0.2, 0.52, 0.18))
SOIL = finish("Sponge", (0.27, 0.18, 0.1))
FLAME = Paint(1.0, 0.42, 0.05, emission=0.7)
LAMPLIGHT = Paint(1.0, 0.8, 0.36, emission=0.7)
RUNNING_WATER = Paint(0.55, 0.8, 1.0, 0.75, emission=0.4)
PRINT = textured((0.97, 0.96, 0.92), "print")
KEYS = textured((0.9, 0.9, 0.9), "keys")
LIT_SCREEN = textured((1, 1, 1), "screen").glowing(0.6)
CRACKS = textured((0.9, 0.93, 0.96), "cracks")
LIQUIDS = {"water": Paint(0.3, 0.62, 0.95), "coffee": Paint(0.24, 0.12, 0.04), "wine": Paint(0.5, 0.02, 0.16)}
