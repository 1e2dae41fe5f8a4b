"""Fruit, vegetables, bread and eggs, whole and in pieces."""

from envqa_sim.embedded.render.paints import CREAM, LEAF, SOIL, WHITE, Paint
from envqa_sim.embedded.render.shapes.registry import shape
from envqa_sim.embedded.render.sketch import Sketch, around, at, spread

_TOASTED = Paint(0.5, 0.27, 0.08)
_YOLK = Paint(1.0, 0.72, 0.08, specular=0.5)


@shape("Apple")
def apple(s: Sketch) -> None:
    s.put("apple", 1, (0, s.pick(0.88, 0.82, 0.92, 0.85)), 1, s.paint._replace(specular=0.5))
    s.line((0.5, 0.7, 0.5), (s.pick(0.56, 0.45, 0.5, 0.64), 1.05, 0.5), thick=0.08 * s.width, paint=SOIL)
    for x in s.pick((0.68,), (), (0.33,), (0.33, 0.75)):
        s.put("ball", at(x, 0.34), (0.9, 0.98), 0.18, LEAF)


@shape("Tomato")
def tomato(s: Sketch) -> None:
    skin = Paint(*s.paint[:3], specular=0.8, shininess=0.4)
    s.put("ball", s.pick(1, 0.9, 1, 0.8), (0, 0.92), s.pick(1, 1, 0.9, 0.8), skin)
    for x, z in around(s.pick(0, 0, 0, 5), 0.2):
        s.put("ball", at(x, 0.6), (0.03, 0.85), at(z, 0.6), skin)
    for x, z in around(s.pick(5, 6, 4, 5), 0.3):
        s.line((0.5, 0.95, 0.5), (x, 0.86, z), thick=0.09 * s.width, paint=LEAF.shaded(0.65), mesh="cone")
    s.put("rod", 0.08, (0.9, 1.02), 0.08, LEAF.shaded(0.65))


@shape("Potato")
def potato(s: Sketch) -> None:
    cooked = s.state.get("isCooked")
    skin = s.paint.shaded(0.6) if cooked else s.paint
    s.put("ball", 1, 1, (0, s.pick(0.85, 1, 0.75, 0.65)), skin)
    s.put("ball", at(s.pick(0.55, 0.5, 0.42, 0.5), 0.85), (0, 0.88), (0.35, 1), skin)
    for x, y, z in ((0.3, 0.88, 0.35), (0.72, 0.85, 0.45), (0.5, 0.86, 0.72), (0.04, 0.55, 0.4), (0.95, 0.6, 0.4)):
        s.put("ball", at(x, 0.11), at(y, 0.11), at(z, 0.08), SOIL)
    if cooked:
        s.put("ball", 0.4, (0.7, 1.05), (0.15, 0.8), _YOLK)


@shape("Lettuce")
def lettuce(s: Sketch) -> None:
    s.put("ball", 0.8, (0.08, 1), 0.8, s.paint.shaded(1.4))
    for index, (x, z) in enumerate(around(s.pick(5, 6, 4, 7), 0.24, s.chance.random())):
        with s.turned((x, 0.4, z), x=(z - 0.5) * 70, z=(0.5 - x) * 70):
            leaf = s.paint.shaded(0.8 + 0.16 * (index % 3))
            s.put("ball", at(x, 0.52), (0, s.pick(0.85, 0.75, 0.9, 0.65)), at(z, 0.52), leaf)
        s.line((x * 1.9 - 0.45, 0.4, z * 1.9 - 0.45), (x * 1.4 - 0.2, 0.8, z * 1.4 - 0.2), thick=0.006, paint=CREAM)


@shape("Bread")
def bread(s: Sketch) -> None:
    if s.variant in (1, 3):
        s.put("cushion", s.pick(0, 0.88, 0, 1), (0, s.pick(0, 0.7, 0, 0.4)), 0.97, s.paint.shaded(1.2))
    s.put(s.pick("dome", "pillow", "ball", "dome"), 1, (s.pick(0, 0.35, 0, 0.3), 1), 1)
    for z in spread(s.pick(3, 4, 4, 5), 0.2, 0.8):
        with s.turned((0.5, 0.5, z), y=20):
            s.put("ball", 0.6, at(0.88 - 2.2 * (z - 0.5) ** 2 * (s.variant != 1), 0.28), at(z, 0.07), CREAM)


@shape("Egg")
def egg(s: Sketch) -> None:
    girth = s.pick(1, 0.94, 0.97, 0.9)
    s.put("egg", girth, 1, girth, Paint(*s.paint.shaded(1.25)[:3], specular=0.25))


@shape("EggCracked")
def cracked_egg(s: Sketch) -> None:
    cooked = s.state.get("isCooked")
    white, top = WHITE if cooked else Paint(0.9, 0.88, 0.7, 0.8, specular=0.8), s.fractions(0.008)[1]
    if cooked:
        s.put("cylinder", 1.06, (0, top / 2), 0.96, _TOASTED)
    s.put("dome", 1, (0, top * 1.5), 0.85, white)
    s.put("dome", at(s.pick(0.4, 0.6, 0.5, 0.3), 0.6), (0, top), 1, white)
    s.put("dome", 0.4, (top, 3 * top), 0.4, _YOLK)
    if not cooked:
        s.put("bowl", (0.7, 1.1), (0, 3 * top), (0, 0.4))


def _slice(s: Sketch, flesh: Paint, mesh: str = "cylinder") -> None:
    inside = s.pick(0.88, 0.84, 0.9, 0.8)
    s.put(mesh, 1, 0.92, 1)
    s.put(mesh, inside, 1, inside, flesh)


@shape("AppleSliced")
def apple_slice(s: Sketch) -> None:
    _slice(s, CREAM)
    for x in (0.42, 0.58):
        s.put("rod", at(x, 0.07), 1.06, 0.15, SOIL)


@shape("TomatoSliced")
def tomato_slice(s: Sketch) -> None:
    _slice(s, s.paint.shaded(1.2))
    for x, z in around(5, 0.24):
        s.put("rod", at(x, 0.2), 1.06, at(z, 0.2), Paint(0.95, 0.68, 0.3))


@shape("PotatoSliced")
def potato_slice(s: Sketch) -> None:
    _slice(s, _TOASTED.shaded(1.4) if s.state.get("isCooked") else Paint(0.95, 0.86, 0.5))


@shape("LettuceSliced")
def lettuce_slice(s: Sketch) -> None:
    _slice(s, s.paint.shaded(1.5))
    for size, paint in ((0.62, Paint(0.85, 0.95, 0.65)), (0.46, s.paint.shaded(1.3)), (0.28, CREAM)):
        s.put("cylinder", size, 1.2 - size / 4, size, paint)


@shape("BreadSliced")
def bread_slice(s: Sketch) -> None:
    _slice(s, _TOASTED if s.state.get("isCooked") else CREAM, "slab")
