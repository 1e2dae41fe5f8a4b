"""Soap, paper, towels and things to clean with."""

from envqa_sim.embedded.render.paints import BLACK, CREAM, DARK, STEEL, TIMBER, WHITE
from envqa_sim.embedded.render.shapes.marks import stains
from envqa_sim.embedded.render.shapes.registry import shape
from envqa_sim.embedded.render.sketch import Sketch, around, at, spread


@shape("SoapBar")
def soap_bar(s: Sketch) -> None:
    s.put(s.pick("cushion", "pillow", "slab", "ball"))
    s.put("cylinder", 0.5, (0.8, 1.03), 0.55, s.paint.shaded(0.85))


@shape("SoapBottle")
def soap_bottle(s: Sketch) -> None:
    s.put(s.pick("jar", "cushion", "flask", "taper"), 1, (0, 0.72), 1)
    if not s.state.get("isUsedUp"):
        s.put("cushion", 0.55, (0.14, 0.42), 1.04, CREAM)  # the soap, through a window
    pump = s.pick(WHITE, STEEL, BLACK, STEEL)
    s.put("cylinder", 0.36, (0.7, 0.8), 0.36, pump)
    s.put("rod", 0.13, (0.8, 0.95), 0.13, pump)
    s.put("slab", (0.35, 0.98), (0.93, 1), 0.24, pump)


@shape("SprayBottle")
def spray_bottle(s: Sketch) -> None:
    body, head = max(1, 0.05 / s.width), s.pick(WHITE, s.accent, WHITE, BLACK)
    s.put(s.pick("slender", "bottle", "jar", "flask"), body, (0, 0.8), (0, 0.85))
    s.put("cylinder", 0.5 * body, (0.74, 0.86), (0.26, 0.6), head)
    s.put("slab", 0.55 * body, (0.86, 1), (0.08, 0.88), head)
    s.box(0.35 * body, (0.9, 0.98), (0.88, 1), s.accent)
    s.line((0.5, 0.87, 0.68), (0.5, 0.7, 0.86), thick=0.01, paint=head)


@shape("ToiletPaper")
def toilet_paper(s: Sketch) -> None:
    used = s.state.get("isUsedUp")
    core = 0.9 if s.width < 0.06 else 0.4  # iTHOR's bare cores have a box of their own size
    s.put("tube", core, 1, core, TIMBER)
    s.put("cylinder", 0.85 * core, 0.99, 0.85 * core, DARK)
    if not used:
        s.put("cylinder", 1, 0.97, 1)
        s.box((0.5, s.pick(0.9, 1.05, 0.7, 1.15)), 0.97, (0.97, 1), s.paint.shaded(0.92))


@shape("TissueBox")
def tissue_box(s: Sketch) -> None:
    top = s.pick(0.62, 0.68, 0.56, 0.72)
    s.put(s.pick("box", "box", "slab", "cushion"), 1, (0, top), 1)
    s.put("cylinder", 0.62, (top, top + 0.01), 0.4, DARK)
    s.box(1.01, (0.1, 0.18), 1.01, s.accent)
    if not s.state.get("isUsedUp"):
        s.put("cone", (0.25, 0.65), (top, 1), 0.25, WHITE)
        s.put("cone", (0.38, 0.8), (top - 0.15, 0.94), 0.2, WHITE, "-y")


@shape("Towel", "HandTowel")
def towel(s: Sketch) -> None:
    s.box(1, (0, 0.96), (0.1, 0.5), s.paint.shaded(0.85))
    s.box(0.98, (s.pick(0.12, 0.2, 0.06, 0.3), 0.96), (0.5, 0.95))
    s.put("cylinder", 1, (0.92, 1), 1, top="x")
    for y in s.pick((0.24,), (0.3, 0.38), (), (0.4, 0.55, 0.7)):
        s.box(0.99, at(y, 0.035), (0.05, 1), WHITE)


@shape("Cloth")
def cloth(s: Sketch) -> None:
    s.put("pillow", 0.9, (0, 0.5), 0.9)
    for index, (x, z) in enumerate(around(s.pick(3, 4, 5, 6), 0.22, s.chance.random())):
        with s.turned((x, 0, z), y=s.chance.uniform(0, 180)):
            s.put(
                "pillow", at(x, 0.55), (0, 0.7 + 0.15 * (index % 3)), at(z, 0.32), s.paint.shaded(0.8 + index % 3 / 6)
            )
    stains(s, 0.95)


@shape("Plunger")
def plunger(s: Sketch) -> None:
    cup = s.pick(0.18, 0.22, 0.15, 0.27)
    s.put(s.pick("dome", "dome", "taper", "flask"), 1, (0.02, cup), 1)
    s.put("cylinder", 1, (0, 0.025), 1)
    s.put("rod", 0.17, (0.1, 1), 0.17, s.pick(TIMBER, s.paint, TIMBER, s.paint))


@shape("ScrubBrush")
def scrub_brush(s: Sketch) -> None:
    s.put(s.pick("beaker", "can", "bin", "barrel"), 1, (0, s.pick(0.2, 0.24, 0.18, 0.22)), 1)
    for y in spread(3, 0.14, 0.38):
        s.put("cone", 0.7, at(y, 0.1), 0.7, WHITE)
    s.put("rod", 0.12, (0.2, 0.9), 0.12)
    s.put("ball", 0.24, (0.78, 1), 0.24)


@shape("VacuumCleaner")
def vacuum_cleaner(s: Sketch) -> None:
    s.put("cushion", 1, (0, 0.1), (0.2, 1))
    s.put(s.pick("cylinder", "cushion", "jar", "egg"), 0.55, (0.1, 0.6), (0.1, 0.65))
    s.line((0.5, 0.5, 0.2), (0.5, 0.92, 0.12), (0.5, 1, 0.02), (0.5, 0.88, 0), thick=0.03, paint=DARK)
    s.put("cylinder", 0.9, (0, 0.13), (0, 0.4), BLACK, "x")
