"""Ornaments, plants, and what hangs on walls and at windows."""

from envqa_sim.embedded.render.paints import BLACK, BRASS, CRACKS, CREAM, FLAME, LEAF, SOIL, STEEL, WHITE, textured
from envqa_sim.embedded.render.shapes.marks import GRIME
from envqa_sim.embedded.render.shapes.registry import shape
from envqa_sim.embedded.render.sketch import Sketch, around, at, spread

_DRY_SOIL = SOIL.shaded(2.2)


@shape("Vase")
def vase(s: Sketch) -> None:
    s.put(s.pick("urn", "flask", "urn", "waisted"))
    s.put(
        "tube",
        *s.pick((0.72, (0.96, 1), 0.72), (0.4, (0.94, 1.01), 0.4), (1.02, (0.5, 0.56), 1.02), (0.7, (0.4, 0.5), 0.7)),
        s.pick(s.paint, s.paint, BRASS, WHITE),
    )


@shape("Statue")
def statue(s: Sketch) -> None:
    s.put(s.pick("box", "cylinder", "slab", "box"), 0.9, (0, 0.12), 0.9, s.paint.shaded(0.7))
    limb = 0.14 * min(s.width, s.height)
    if s.variant == 0:  # a figure
        s.put("ball", 0.28, (0.82, 1), 0.36)
        s.put("taper", 0.42, (0.45, 0.82), 0.36, top="-y")
        s.line((0.36, 0.1, 0.5), (0.5, 0.6, 0.5), (0.64, 0.1, 0.5), thick=1.2 * limb)
        s.line((0.1, 0.5, 0.6), (0.32, 0.78, 0.5), (0.7, 0.78, 0.5), (0.92, 0.98, 0.5), thick=limb)
    elif s.variant == 1:  # a bust
        s.put("dome", 1, (0.22, 0.55), 0.7)
        s.put("rod", 0.28, (0.1, 0.65), 0.32)
        s.put("egg", 0.56, (0.56, 1), 0.72, top="-y")
        s.put("cone", 0.12, (0.7, 0.82), (0.8, 0.95))
    elif s.variant == 2:  # a horse
        s.put("ball", (0.05, 0.8), (0.4, 0.68), 0.55)
        for x in (0.18, 0.66):
            s.line((x, 0.1, 0.32), (x, 0.55, 0.5), (x + 0.05, 0.1, 0.68), thick=0.8 * limb)
        s.line((0.66, 0.55, 0.5), (0.78, 0.95, 0.5), (1, 0.8, 0.5), thick=1.4 * limb)
    else:  # a sitting cat
        s.put("egg", 0.7, (0.1, 0.72), 0.8)
        s.put("ball", 0.52, (0.62, 0.9), 0.62)
        for x in (0.36, 0.64):
            s.put("cone", at(x, 0.18), (0.84, 1), 0.2)
        s.line((0.7, 0.16, 0.5), (0.95, 0.25, 0.5), (0.92, 0.55, 0.5), thick=0.7 * limb)


@shape("HousePlant")
def plant(s: Sketch) -> None:
    rim = s.pick(0.4, 0.36, 0.44, 0.34)
    s.put(s.pick("beaker", "barrel", "bin", "can"), 0.7, (0, rim), 0.7)
    s.put("disc", 0.6, at(0.9 * rim, 0.01), 0.6, s.liquid_paint if s.state.get("isFilledWithLiquid") else _DRY_SOIL)
    for index, (x, z) in enumerate(around(s.pick(7, 9, 6, 8), 0.46, s.chance.random())):
        reach = 1 - index % 3 * 0.32
        tip = (0.5 + (x - 0.5) * reach, 1.15 - 0.45 * reach, 0.5 + (z - 0.5) * reach)
        green, wide = LEAF.shaded(0.75 + index % 4 * 0.15), s.pick(0.24, 0.12, 0.34, 0.2) * s.width
        s.line(
            (0.5, 0.8 * rim, 0.5),
            tip,
            thick=wide / 3,
            wide=wide,
            paint=green,
            mesh=s.pick("ball", "cone", "ball", "egg"),
        )


@shape("RoomDecor")
def floor_vase(s: Sketch) -> None:
    s.put(s.pick("urn", "slender", "waisted", "flask"), 0.75, (0, 0.5), 0.75)
    for x, z in around(s.pick(5, 6, 4, 7), 0.42):
        y = s.chance.uniform(0.85, 0.97)
        s.line((0.5, 0.45, 0.5), (x, y, z), thick=0.012, paint=SOIL)
        s.put("ball", at(x, 0.14), at(y, 0.08), at(z, 0.14), CREAM)


@shape("TableTopDecor")
def centrepiece(s: Sketch) -> None:
    s.put(s.pick("dish", "bowl", "tub", "basin"), 1, (0, 0.55), 1)
    for x, z in around(s.pick(3, 4, 5, 6), 0.2):
        s.put("ball", at(x, 0.26), (0.25, 1), at(z, 0.3), s.pick(BRASS, s.accent, STEEL, CREAM))


@shape("Candle")
def candle(s: Sketch) -> None:
    girth = s.pick(0.9, 0.5, 0.75, 0.8)
    s.put(s.pick("cylinder", "cylinder", "cylinder", "box"), girth, (0, 0.86), girth)
    s.put(s.pick("dish", "cone", "can", "dish"), 1.05, (0, s.pick(0.06, 0.25, 0.2, 0.1)), 1.05, BRASS)
    s.put("rod", 0.08, (0.86, 0.98), 0.08, BLACK)
    if s.on:
        s.put("egg", 0.45, (0.9, 1.25), 0.45, FLAME)


def _frame(s: Sketch, metres: float) -> None:
    x, y, _ = s.fractions(metres)
    for low, high in (((0, x), (0, y)), ((1 - x, 1), (1 - y, 1))):
        s.box(low, 1, 1)
        s.box(1, high, 0.98)


@shape("Painting", "Poster")
def picture(s: Sketch) -> None:
    tint = (
        s.paint.shaded(2)[:3]
        if s.state["objectType"] == "Poster"
        else (1, s.chance.uniform(0.8, 1), s.chance.uniform(0.7, 1))
    )
    art = textured(tint, s.pick("landscape", "abstract", "outdoors", "abstract"))
    if s.state["objectType"] == "Painting":
        _frame(s, s.pick(0.05, 0.03, 0.07, 0.1))
        s.box(0.98, 0.98, (0, 0.6), art)
        return
    s.box(1, 1, (0, 0.3))
    s.box(0.7, (0.35, 0.9), (0, 0.4), art)
    for y in spread(s.pick(1, 2, 3, 4), 0.06, 0.3):
        s.box(0.7, at(y, 0.04), (0, 0.4), BLACK if s.paint.green > 0.5 else WHITE)


@shape("Mirror")
def mirror(s: Sketch) -> None:
    _frame(s, s.pick(0.03, 0.05, 0.015, 0.08))
    s.box(
        0.99,
        0.99,
        (0, 0.6),
        CRACKS if s.state.get("isBroken") else STEEL._replace(red=0.75, green=0.88, blue=0.95, emission=0.25),
    )
    for x in (0.3, 0.42):
        s.line((x, 0.45, 0.62), (x + 0.25, 0.8, 0.62), thick=0.002, wide=0.015, paint=WHITE.glowing(0.5), mesh="box")
    for x, y in around(7 if s.state.get("isDirty") else 0, 0.25):
        s.put("ball", at(x, s.chance.uniform(0.1, 0.22)), at(y, s.chance.uniform(0.1, 0.2)), (0.5, 0.8), GRIME)


@shape("Window")
def window(s: Sketch) -> None:
    _frame(s, 0.06)
    x, y, _ = s.fractions(0.03)
    s.box(0.98, 0.98, (0, 0.5), (CRACKS if s.state.get("isBroken") else textured((1, 1, 1), "outdoors")).glowing(0.6))
    columns, rows = s.pick((2, 2), (2, 1), (1, 2), (3, 3))
    for column in range(1, columns):
        s.box(at(column / columns, x), 1, (0, 0.8))
    for row in range(1, rows):
        s.box(1, at(row / rows, y), (0, 0.8))


@shape("Blinds")
def blinds(s: Sketch) -> None:
    length = min(s.height, 0.2) if s.openness else max(s.height, 0.9)
    s.box(1, (1 - 0.04 / s.height, 1), 1)
    slats = textured(s.paint[:3], "rings", s.pick(0.3, 0.4, 0.24, 0.55))
    s.box(0.98, (1 - length / s.height, 1), 0.5, slats)
    s.box(1, at(1 - length / s.height, s.pick(0.02, 0.03, 0.015, 0.04) / s.height), 0.9)


@shape("Curtains", "ShowerCurtain")
def curtains(s: Sketch) -> None:
    is_pair = s.state["objectType"] == "Curtains" and s.width > 0.9
    s.line((0, 0.99, 0.5), (1, 0.99, 0.5), thick=0.025, paint=STEEL)
    deep = min(1, 0.09 / s.depth)
    for left, right in ((0, 0.28), (0.72, 1)) if is_pair else ((0, 1 - 0.55 * s.openness),):
        folds = min(12, max(3, round((right - left) * s.width / s.pick(0.1, 0.13, 0.08, 0.17))))
        for index, x in enumerate(spread(folds, left, right)):
            shade = 1 - index % 2 * s.pick(0.12, 0.16, 0.2, 0.3)
            s.put("rod", at(x, 1.3 * (right - left) / folds), (0, 0.98), deep, s.paint.shaded(shade))
