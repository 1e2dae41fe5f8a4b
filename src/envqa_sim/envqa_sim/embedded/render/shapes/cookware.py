"""Pots, pans, kettles and kitchen tools."""

from envqa_sim.embedded.render.paints import BLACK, DARK, STEEL, TIMBER, WHITE
from envqa_sim.embedded.render.shapes.marks import smears, stains
from envqa_sim.embedded.render.shapes.registry import shape
from envqa_sim.embedded.render.sketch import Sketch, at, spread


@shape("Pot")
def pot(s: Sketch) -> None:
    body = min(s.width, s.depth, 0.8 * max(s.width, s.depth))
    x, z = body / s.width, body / s.depth
    s.put(s.pick("can", "basin", "barrel", "beaker"), x, 1, z)
    for end in (0.1, 0.9):
        across, along = (at(end, 0.2), at(0.5, 0.34))[:: 1 if s.width > s.depth else -1]
        s.put("slab", across, (0.76, 0.86), along, s.pick(BLACK, s.paint, BLACK, TIMBER))
    s.liquid(0.86 * x, 0.85, 0.86 * z)
    stains(s, 0.1, 0.16)
    smears(s, 0.42 * min(x, z))


@shape("Pan")
def pan(s: Sketch) -> None:
    with s.turned((0.5, 0.5, 0.5), y=180 if s.pivot[2] < 0.45 else 0):
        back = max(0.3, 1 - s.width / s.depth)
        s.put(s.pick("basin", "beaker", "can", "bowl"), 1, (0, 0.85), (back, 1))
        s.put("disc", 0.62, (0.16, 0.18), at((back + 1) / 2, 0.62 * (1 - back)), s.paint.shaded(0.6))
        grip = s.pick(BLACK, TIMBER, BLACK, STEEL)
        s.line((0.5, 0.7, back + 0.03), (0.5, 0.88, 0), thick=0.016, wide=0.03, paint=grip)
        with s.turned((0.5, 0.5, 0.5 + back / 4), y=180):
            stains(s, 0.22, 0.15, 0.17)


@shape("Kettle")
def kettle(s: Sketch) -> None:
    s.put(s.pick("dome", "taper", "apple", "jar"), 0.9, (0, 0.66), (0, 0.82))
    s.line((0.5, 0.25, 0.7), (0.5, 0.66, 1), thick=0.2 * s.width, mesh="taper")
    arch = ((0.5, 0.45, 0.1), (0.5, 0.85, 0.14), (0.5, 0.97, 0.41), (0.5, 0.85, 0.66), (0.5, 0.5, 0.68))
    s.line(*arch, thick=0.08 * s.width, paint=BLACK)
    if s.openness:
        s.put("cylinder", 0.4, (0.6, 0.67), at(0.41, 0.38), BLACK)
    with s.turned((0.5, 0.68, 0.22), x=-70 * s.openness):
        s.put("dome", 0.46, (0.62, 0.72), at(0.41, 0.42))
        s.put("ball", 0.13, (0.7, 0.8), at(0.41, 0.12), BLACK)
    if s.state.get("isFilledWithLiquid"):
        s.put("slab", 0.94, (0.06, 0.4), at(0.41, 0.2), s.liquid_paint)  # the gauge


@shape("WateringCan")
def watering_can(s: Sketch) -> None:
    s.put(s.pick("can", "barrel", "bin", "beaker"), 1, (0, 0.75), (0.16, 0.66))
    s.line((0.5, 0.15, 0.6), (0.5, 0.78, 0.94), thick=0.14 * s.width)
    s.line((0.5, 0.9, 1), (0.5, 0.72, 0.91), thick=0.36 * s.width, mesh="cone")
    s.line((0.5, 0.15, 0.2), (0.5, 0.4, 0.02), (0.5, 0.85, 0.06), (0.5, 0.98, 0.3), (0.5, 0.72, 0.6), thick=0.012)
    s.liquid(0.84, 0.68, (0.2, 0.62))


@shape("Spatula")
def spatula(s: Sketch) -> None:
    neck = s.pick(0.7, 0.66, 0.74, 0.62)
    s.put("slab", 0.32, (0.3, 1), (0, 0.4), s.pick(s.paint, BLACK, s.paint, TIMBER))
    s.line((0.5, 0.65, 0.35), (0.5, 0.2, neck + 0.02), thick=0.18 * s.width)
    s.put("slab", 1, (0, 0.3), (neck, 1))
    for x in spread(s.pick(3, 2, 0, 4), 0.15, 0.85):
        s.box(at(x, 0.09), (0, 0.34), (neck + 0.07, 0.94), DARK)


@shape("Ladle")
def ladle(s: Sketch) -> None:
    cup = min(0.4, s.width / s.depth)
    s.put(s.pick("bowl", "basin", "bowl", "beaker"), 1, (0, 0.7), (1 - cup, 1))
    s.line((0.5, 0.62, 1.02 - cup), (0.5, 0.92, 0.45), (0.5, 0.9, 0), thick=0.008, wide=0.015)
    s.put("slab", 0.26, (0.8, 1), (0, s.pick(0.2, 0.3, 0.38, 0.1)))


@shape("DishSponge")
def sponge(s: Sketch) -> None:
    scourer = s.pick(0.7, 0.62, 0.78, 0.7)
    mesh = s.pick("slab", "box", "slab", "cylinder")
    s.put(mesh, 1, (0, scourer), 1)
    s.put(mesh, 0.97, (scourer, 1), 0.97, s.paint.shaded(0.55))


@shape("AluminumFoil")
def foil(s: Sketch) -> None:
    s.put("cylinder", (0, 0.68), 1, 0.96, top="z")
    s.put("cylinder", (0.2, 0.48), 0.42, 1, TIMBER, "z")
    s.box((0.35, s.pick(1.6, 1.9, 1.4, 2.2)), (0.1, 0.16), 0.94)


@shape("PaperTowelRoll")
def paper_towels(s: Sketch) -> None:
    s.put("cylinder", 0.36, (0, 1), 0.36, TIMBER)
    s.put("disc", 0.26, (1, 1.01), 0.26, DARK)
    if not s.state.get("isUsedUp"):
        s.put("cylinder", 1, (0, 0.98), 1)
        for y in spread(s.pick(0, 3, 2, 5)):
            s.put("cylinder", 1.02, at(y, 0.025), 1.02, s.pick(WHITE, s.accent, s.paint.shaded(0.8), s.accent))
