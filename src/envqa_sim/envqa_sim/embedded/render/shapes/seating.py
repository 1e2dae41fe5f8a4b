"""Seats, beds and what lies on them."""

from envqa_sim.embedded.render.paints import CREAM, TIMBER, WHITE, textured
from envqa_sim.embedded.render.shapes.marks import stains
from envqa_sim.embedded.render.shapes.registry import shape
from envqa_sim.embedded.render.sketch import Sketch, at, spread


@shape("Sofa", "ArmChair")
def sofa(s: Sketch) -> None:
    seat, feet = s.level(0.45), s.pick(0.05, 0.12, 0.03, 0.18)
    arm, _, back = s.fractions(s.pick(0.16, 0.11, 0.18, 0.07))
    mesh, frame = s.pick("cushion", "box", "slab", "box"), s.paint.shaded(0.85)
    with s.painted(TIMBER):
        s.legs(feet + 0.02, 0.05)
    s.box(0.97, (feet, (seat + feet) / 2), 0.94, frame)
    s.box(0.97, (feet, 0.9), (0, back * 0.7), frame)
    for side in ((0, arm), (1 - arm, 1)):
        s.put(mesh, side, (feet, min(1, seat + s.pick(0.22, 0.28, 0.14, 0.2))), 1, frame)
        if s.variant == 2:
            s.put("cylinder", side, at(seat + 0.15, 0.2), 1, top="z")
    count = max(1, round(s.width / 0.85))
    for x in spread(count, arm, 1 - arm):
        width = at(x, (1 - 2 * arm) / count)
        s.put("cushion", width, ((seat + feet) / 2, seat), (back / 2, 1))
        s.put("cushion", width, (seat, 1), (back * 0.3, max(back * 1.2, 0.2)), s.paint.shaded(1.08), "z")


@shape("Chair")
def chair(s: Sketch) -> None:
    seat = s.level(0.48)
    s.legs(
        seat - 0.02,
        s.pick(0.04, 0.03, 0.035, 0.025),
        0.04,
        s.pick(0, 0.06, 0, 0.12),
        s.pick("box", "rod", "box", "rod"),
    )
    s.put(s.pick("box", "slab", "cushion", "cylinder"), 1, (seat - 0.05, seat), 1)
    for x in spread(s.pick(2, 5, 2, 3), *s.pick((-0.34, 1.34), (0, 1), (-0.2, 1.2), (0.05, 0.95))):
        s.line((x, seat - 0.02, 0.1), (x, 0.96, 0.04), thick=s.pick(0.035, 0.018, 0.03, 0.02))
    for rail in s.pick(((0.9, 1), (0.7, 0.78)), ((0.92, 1),), ((0.64, 1),), ((0.76, 1),)):
        s.put(s.pick("box", "box", "slab", "cylinder"), 0.94, rail, (0.01, 0.09), top="z")


@shape("Stool", "Footstool")
def stool(s: Sketch) -> None:
    under = 1 - s.fractions(s.pick(0.04, 0.05, 0.08, 0.06))[1]
    s.put(s.pick("cylinder", "box", "cushion", "cylinder"), 0.92, (under, 1), 0.92)
    if s.variant == 3:
        s.put("rod", 0.14, (0, under), 0.14)
        s.put("cone", 1, (0, 0.12), 1)
    else:
        s.legs(under, 0.035, 0.03, 0.15, "rod")
        s.put("ring", 0.98, at(0.35, 0.04), 0.98)


@shape("Ottoman")
def ottoman(s: Sketch) -> None:
    feet = s.pick(0.12, 0.25, 0.05, 0.1)
    with s.painted(TIMBER):
        s.legs(feet, 0.05, 0.14)
    s.put(s.pick("slab", "slab", "box", "cylinder"), 0.97, (feet, 0.7), 0.97, s.paint.shaded(0.85))
    s.put(s.pick("cushion", "cushion", "cushion", "cylinder"), 1, (0.68, 1), 1)


@shape("Bed")
def bed(s: Sketch) -> None:
    top = s.level(0.6)
    _, rise, board = s.fractions(0.07)
    base, sheet = top * 0.5, top - rise / 8
    frame = s.pick(TIMBER, s.joinery, WHITE, s.paint.shaded(0.6))
    with s.painted(frame):
        s.legs(base, 0.07, 0)
        s.carved(0.97, (0.3 * base, base), 0.99)
        s.put(s.pick("box", "slab", "box", "cylinder"), 1, (base / 2, 1), (0, board), top="z")
        s.box(1, (0.3 * base, s.pick(base, top, 0.8 * top, base)), (1 - board / 2, 1))
    s.put("slab", 0.95, (base, sheet - rise / 8), (board / 2, 0.98), WHITE)
    cover = textured(s.paint[:3], s.pick("weave", "stripes", "checks", "tiles"), 0.4)
    s.box(1, (base, sheet), (0.24, 0.985), cover)
    s.box(1.005, (base, top), (0.22, 0.31), s.paint.shaded(1.25))
    stains(s, top, 0.25, 0.16)


@shape("DogBed")
def dog_bed(s: Sketch) -> None:
    s.put(s.pick("basin", "tub", "barrel", "bowl"))
    s.put("ring", 1, (0.5, 1.05), 1)
    s.put("pillow", 0.72, (0.05, max(s.level(0.4), 0.2)), 0.72, CREAM)


@shape("Pillow")
def pillow(s: Sketch) -> None:
    cover = textured(s.paint[:3], s.pick("weave", "stripes", "weave", "checks"), 0.2)
    top = "z" if s.depth < s.height else "y"
    s.put(s.pick("pillow", "pillow", "cushion", "pillow"), paint=cover, top=top)
    if s.variant >= 2:
        s.put("rod", 0.08, *((0.08, 1.02) if top == "z" else (1.02, 0.08)), s.paint.shaded(0.6), top)
    elif s.variant and top == "y":
        s.box(0.98, 0.04, 0.98, WHITE)
