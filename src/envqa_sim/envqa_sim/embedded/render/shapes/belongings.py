"""What people leave lying about: things to read, write with, carry, wear and play with."""

from envqa_sim.embedded.render.paints import BLACK, BRASS, CREAM, DARK, PRINT, RGB, STEEL, WHITE, Paint, textured
from envqa_sim.embedded.render.shapes.registry import shape
from envqa_sim.embedded.render.sketch import Sketch, around, at, spread


@shape("Book")
def book(s: Sketch) -> None:
    if s.openness:
        s.box(1.7, (0, 0.15), 1)
        for side, tilt in (((-0.3, 0.49), -5), ((0.51, 1.3), 5)):
            with s.turned((0.5, 0.15, 0.5), z=tilt):
                s.box(side, (0.15, 0.5), 0.94, PRINT)
        return
    s.box((0.03, 0.97), 0.75, 0.95, CREAM)
    for cover in ((0, 0.14), (0.86, 0.98)):
        s.box(1, cover, 1)
    s.box((0, 0.05), (0, 0.98), 1, s.paint.shaded(0.8))
    s.box(s.pick(0.6, 0.7, 0.5, 0.9), (0.9, 1), (0.7, 0.84), s.pick(BRASS, WHITE, CREAM, BLACK))
    s.put(s.pick("box", "cylinder", "box", "shard"), 0.4, (0.9, 1), (0.2, s.pick(0.26, 0.52, 0.56, 0.5)), s.accent)


@shape("Newspaper")
def newspaper(s: Sketch) -> None:
    page = textured(s.paint[:3], "print")
    for layer, twist in enumerate(s.pick((0, 4), (-3, 2), (5, 0, -2), (-8, 7, 0))):
        with s.turned((0.5, 0.5, 0.5), y=twist):
            s.box(0.96, (layer / 3, (layer + 1) / 3), 0.94, page)


@shape("Pen")
def pen(s: Sketch) -> None:
    s.put("rod", 1, 1, (0.04, 0.88), top="z")
    s.put("cone", 1, 1, (0.88, 1), STEEL, "z")
    s.put(
        "rod", 1.2, 1.2, s.pick((0, 0.3), (0.62, 0.84), (0, 0.12), (0.4, 0.5)), s.pick(BLACK, DARK, STEEL, BRASS), "z"
    )
    s.box(0.35, (1, 1.35), (0.05, 0.3), STEEL)


@shape("Pencil")
def pencil(s: Sketch) -> None:
    point = s.pick(0.86, 0.82, 0.88, 0.78)
    s.put("rod", 1, 1, (0.1, point), top="z")
    s.put("cone", 1, 1, (point, 1), CREAM, "z")
    s.put("rod", 0.35, 0.35, (0.95, 1), BLACK, "z")
    s.put("rod", 1, 1, (0, 0.1), Paint(*RGB["pink"]), "z")


@shape("CreditCard")
def credit_card(s: Sketch) -> None:
    s.box(1, (0, 0.8), 1)
    s.box((0.45, 0.7), (0.5, 1), (0.12, 0.28), BRASS)
    s.box((0.22, 0.32), (0.5, 1), 0.8, WHITE)
    s.put(
        s.pick("rod", "box", "box", "shard"),
        (0.62, 0.9),
        (0.5, 1),
        s.pick((0.7, 0.9), (0.6, 0.9), (0.35, 1), (0.6, 0.9)),
        s.accent,
    )


@shape("CD")
def compact_disc(s: Sketch) -> None:
    s.put("cylinder", 1, (0, 0.6), 1, STEEL)
    label = s.pick(0.92, 0.84, 0.96, 0.76)
    s.put("cylinder", label, (0, 0.75), label, s.paint)
    s.put("cylinder", 0.34, (0, 0.9), 0.34, WHITE)
    s.put("cylinder", 0.14, 1, 0.14, BLACK)


@shape("KeyChain")
def keys(s: Sketch) -> None:
    s.put("ring", 0.45, (0.2, 0.9), (0.36, 0.6))
    s.put(s.pick("slab", "cylinder", "box", "shard"), 0.45, 1, (0, 0.38), s.pick(BLACK, s.accent, DARK, s.accent))
    for angle in s.pick((-25, 20), (-35, 0, 35), (-10, 30), (-45, -15, 15, 45)):
        with s.turned((0.5, 0.5, 0.52), y=angle):
            s.put("rod", 0.32, (0, 0.6), (0.55, 0.72))
            s.box(0.12, (0, 0.6), (0.7, 1))
            s.box((0.5, 0.66), (0, 0.6), (0.86, 0.95))


@shape("Watch")
def watch(s: Sketch) -> None:
    case = min(0.6, s.depth / s.width)
    s.put("tube", 1, (0, 0.85), s.pick(0.45, 0.55, 0.4, 0.65), top="z")
    mesh = s.pick("cylinder", "slab", "cylinder", "box")
    s.put(mesh, case, (0.7, 0.96), 1)
    s.put(mesh, 0.78 * case, (0.7, 0.98), 0.78, WHITE)
    s.line((0.5, 1, 0.2), (0.5, 1, 0.5), (0.62, 1, 0.6), thick=0.003, paint=BLACK)


@shape("BasketBall")
def basketball(s: Sketch) -> None:
    s.put("ball", 0.99, 0.99, 0.99)
    with s.turned((0.5, 0.5, 0.5), x=s.pick(0, 20, 45, 70)):
        s.put("cylinder", 1, 0.03, 1, BLACK)
        for angle in (0, 55, -55):
            with s.turned((0.5, 0.5, 0.5), y=angle):
                s.put("cylinder", 1, 1, 0.03, BLACK, "z")


@shape("BaseballBat")
def baseball_bat(s: Sketch) -> None:
    s.put("bat", top="z")
    s.put("cylinder", 0.47, 0.47, (0.04, s.pick(0.28, 0.2, 0.34, 0.12)), s.pick(BLACK, WHITE, DARK, s.accent), "z")


@shape("TennisRacket")
def racket(s: Sketch) -> None:
    throat = s.pick(0.48, 0.52, 0.45, 0.56)
    s.put("ring", 1, 0.6, (throat, 1))
    s.put("rod", 0.13, 0.9, (0, 0.26), BLACK, "z")
    s.line((0.3, 0.5, throat + 0.05), (0.5, 0.5, 0.24), (0.7, 0.5, throat + 0.05), thick=0.016)
    for offset in spread(5, -0.5, 0.5):
        chord = 0.92 * (1 - 4 * offset**2) ** 0.5
        s.box(at(0.5 + offset, 0.014), 0.1, at((throat + 1) / 2, chord * (1 - throat)), WHITE)
        s.box(chord, 0.1, at((throat + 1) / 2 + offset * (1 - throat), 0.006), WHITE)


@shape("Dumbbell")
def dumbbell(s: Sketch) -> None:
    s.put("rod", 0.25, 0.25, 1, STEEL, "z")
    for z in (0.16, 0.84):
        s.put(s.pick("cylinder", "rod", "ball", "slab"), 1, 1, at(z, 0.27), top="z")


@shape("Boots")
def boots(s: Sketch) -> None:
    for x in (0.24, 0.76):
        s.put("slab", at(x, 0.44), (0, 0.05), 1, DARK)
        s.put("dome", at(x, 0.44), (0.05, 0.26), 1)
        s.put(s.pick("beaker", "can", "barrel", "bin"), at(x, 0.42), (0.05, s.pick(1, 0.9, 0.95, 0.75)), (0, 0.55))


@shape("TeddyBear")
def teddy_bear(s: Sketch) -> None:
    head = s.pick(0.5, 0.56, 0.46, 0.62)
    s.put("egg", 0.56, (0, 0.62), (0.05, 0.75))
    s.put("ball", head, (0.52, 0.95), (0.1, 0.75))
    s.put("ball", 0.22, (0.6, 0.75), (0.6, 0.86), CREAM)
    s.put("ball", 0.08, (0.68, 0.74), (0.8, 0.89), BLACK)
    for x, _ in around(2, 0.2):
        s.put("ball", at(x, 0.2), (0.82, 1), (0.32, 0.5))
        s.put("ball", at(0.25 + x / 2, 0.05), (0.78, 0.83), (0.66, 0.74), BLACK)
        s.line((x, 0.5, 0.4), (2.4 * x - 0.7, 0.28, 0.7), thick=0.2 * s.width, mesh="ball")
        s.put("ball", at(x, 0.26), (0, 0.24), (0.35, 1))
