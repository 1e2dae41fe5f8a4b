"""Crockery, bottles, shakers and cutlery."""

from envqa_sim.embedded.render.paints import BLACK, BRASS, CREAM, DARK, RED, STEEL, TIMBER, WHITE
from envqa_sim.embedded.render.shapes.marks import smears, stains
from envqa_sim.embedded.render.shapes.registry import shape
from envqa_sim.embedded.render.sketch import Sketch, around, at, spread


@shape("Bowl")
def bowl(s: Sketch) -> None:
    s.put(s.pick("bowl", "bowl", "basin", "beaker"))
    if s.variant % 2:
        s.put("tube", 1.02, (0.9, 1.01), 1.02, s.paint.shaded(0.8))
    s.liquid(0.84, 0.82, 0.84)
    stains(s, 0.16, 0.18)
    smears(s, 0.37)


@shape("Plate")
def plate(s: Sketch) -> None:
    s.put("dish")
    mesh, size = s.pick(("disc", 0.5), ("tube", 1.0), ("ring", 0.66), ("slab", 0.9))
    s.put(mesh, size, (0.8, 1.05) if mesh == "tube" else (0.3, 0.5), size, s.paint.shaded(0.85))
    stains(s, 0.6)


@shape("Cup")
def cup(s: Sketch) -> None:
    stem = s.pick(0, 0, 0.28, 0)
    s.put(s.pick("beaker", "can", "basin", "barrel"), 1, (stem, 1), 1)
    if stem:
        s.put("rod", 0.16, (0, stem), 0.16)
        s.put("cone", 0.8, (0, 0.12), 0.8)
    s.liquid(0.84, 0.92, 0.84)
    smears(s, 0.38)


@shape("Mug")
def mug(s: Sketch) -> None:
    s.put(s.pick("can", "barrel", "beaker", "basin"), (0.24, 1), 1, 1)
    top, low = s.pick((0.82, 0.22), (0.8, 0.3), (0.85, 0.3), (0.88, 0.4))
    grip = ((0.32, top, 0.5), (0.12, top, 0.5), (0.04, (top + low) / 2, 0.5), (0.14, low, 0.5), (0.34, low - 0.05, 0.5))
    s.line(*grip, thick=0.13 * s.height)
    s.liquid((0.3, 0.94), 0.9, 0.84)
    smears(s, 0.35, 0.62)


def _bottled(s: Sketch, mesh: str) -> None:
    filled = s.state.get("isFilledWithLiquid")
    s.put(mesh, 1, (0, 0.96), 1, s.paint._replace(alpha=0.22 if filled else 0.45))
    if filled:
        s.put(mesh, 0.9, (0.02, 0.8), 0.9, s.liquid_paint)


@shape("Bottle")
def bottle(s: Sketch) -> None:
    _bottled(s, s.pick("bottle", "flask", "jar", "slender"))
    s.put("cylinder", 0.36, (0.92, 1), 0.36, s.pick(TIMBER, TIMBER, STEEL, s.accent))


@shape("WineBottle")
def wine_bottle(s: Sketch) -> None:
    _bottled(s, s.pick("bottle", "slender", "bottle", "slender"))
    s.put("cylinder", 1.03, s.pick((0.22, 0.45), (0.15, 0.35), (0.28, 0.48), (0.22, 0.32)), 1.03, CREAM)
    s.put("cylinder", 0.4, (0.8, 1), 0.4, s.pick(RED, BRASS, BLACK, STEEL))


@shape("SaltShaker", "PepperShaker")
def shaker(s: Sketch) -> None:
    grains = WHITE if s.state["objectType"] == "SaltShaker" else BLACK
    s.put(s.pick("taper", "cylinder", "jar", "waisted"), 1, (0, 0.76), 1)
    band = s.pick(0.92, 1.04, 1.04, 0.8)
    s.put("cylinder", band, (0.24, 0.44), band, grains)
    cap = s.pick(0.68, 1, 0.7, 0.95)
    s.put("dome", cap, (0.74, 1), cap, STEEL if grains is WHITE else DARK)
    for x, z in around(3, 0.13):
        s.put("rod", at(x, 0.09), (0.9, 0.995), at(z, 0.09), BLACK if grains is WHITE else WHITE)


def _handle(s: Sketch, length: float, width: float) -> None:
    s.put(s.pick("slab", "box", "slab", "ball"), width * s.pick(1, 0.8, 1.3, 1.4), (0.1, 0.7), (0, length))


@shape("Fork")
def fork(s: Sketch) -> None:
    _handle(s, 0.62, 0.42)
    s.box(0.25, (0.2, 0.6), (0.5, 0.74))
    s.box(1, (0.2, 0.6), (0.72, 0.8))
    for x in spread(s.pick(3, 4, 3, 2), -0.1, 1.1):
        s.box(at(x, 0.18), (0.2, 0.7), (0.8, 1))


@shape("Spoon")
def spoon(s: Sketch) -> None:
    _handle(s, 0.6, 0.3)
    s.box(0.18, (0.2, 0.6), (0.5, 0.78))
    s.put("bowl", 1, (0, 0.8), (s.pick(0.7, 0.74, 0.66, 0.78), 1))


@shape("ButterKnife")
def butter_knife(s: Sketch) -> None:
    _handle(s, 0.5, 0.65)
    s.put("slab", 1, 0.4, (0.45, 0.93))
    s.put("cylinder", 1, 0.4, (0.85, 1))


@shape("Knife")
def knife(s: Sketch) -> None:
    grip = s.pick(0.34, 0.38, 0.3, 0.42)
    s.put("slab", (0.45, 1), 1, (0, grip), s.pick(BLACK, TIMBER, s.accent, DARK))
    s.put("blade", 1, 0.3, (grip, 1))
