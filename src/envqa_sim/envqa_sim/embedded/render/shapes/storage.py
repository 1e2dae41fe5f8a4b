"""Things that hold other things: cabinets, drawers, shelves, safes, boxes and bins."""

from envqa_sim.embedded.render.paints import BLACK, BRASS, CREAM, DARK, STEEL, WHITE, Paint, textured
from envqa_sim.embedded.render.parts import Role
from envqa_sim.embedded.render.shapes.registry import shape
from envqa_sim.embedded.render.sketch import Sketch, around, at


def carcass(s: Sketch, wall: float, front: float, lining: Paint) -> None:
    """Five sides `wall` metres thick, lined, and open towards the front."""
    x, y, z = s.fractions(wall / 2)
    for inset, paint in ((0, s.paint), (1, lining)):
        outer_x, outer_y = 1 - 2 * inset * x, 1 - 2 * inset * y
        s.carved(outer_x, outer_y, (inset * z, (inset + 1) * z), paint)
        for side in (-1, 1):
            s.carved(at(0.5 + side * (outer_x - x) / 2, x), outer_y, (inset * z, front), paint)
            s.carved(outer_x, at(0.5 + side * (outer_y - y) / 2, y), (inset * z, front), paint)


def _front(s: Sketch, back: float) -> None:
    """A door's or a drawer's face: plain, with a raised panel, with a sunk one, or grooved."""
    x, y, z = s.fractions(0.004)
    s.box(1 - 2 * x, 1 - 2 * y, (back, back + 4 * z))
    margin_x, margin_y, _ = s.fractions(0.1)
    if s.variant in (1, 2):
        s.box(1 - margin_x, 1 - margin_y, (back, back + 5 * z), s.paint.shaded(s.pick(1, 1.12, 0.82, 1)))
    for across in (0.25, 0.5, 0.75) if s.variant == 3 else ():
        s.box(at(across, 2 * x), 0.9, (back, back + 4.3 * z), s.paint.shaded(0.6))


def _pull(s: Sketch, x: float, y: float, back: float, *, upright: bool) -> None:
    thin, long, knob = s.fractions(0.016), s.fractions(0.13), s.fractions(0.035)
    z = (back + thin[2], back + 2.4 * thin[2])
    if s.variant == 1:
        s.put("rod", at(x, knob[0]), at(y, knob[1]), z, BRASS, "z")
    else:
        width, height = (thin[0], long[1]) if upright else (long[0], thin[1])
        s.box(at(x, width), at(y, height), z, s.pick(STEEL, BRASS, STEEL, BLACK))


@shape("Cabinet")
def cabinet(s: Sketch) -> None:
    x, y, z = s.fractions(0.02)
    front = 1 - z
    hinge = 0 if s.pivot[0] < 0.5 else 1
    with s.drawing(Role.SCENERY):
        if not s.openness:
            s.carved(1, 1, (0, front), s.paint.shaded(0.8))
    if s.openness:
        carcass(s, 0.014, front, s.paint.shaded(0.62))
        for level in s.levels[1:]:
            s.carved(1 - x, (level - y / 2, level), (0, 0.8), s.paint.shaded(0.85))
    with s.turned((hinge, 0, front), y=(90 if hinge else -90) * s.openness):
        _front(s, front)
        _pull(s, 2.5 * x if hinge else 1 - 2.5 * x, 0.25 if s.floor * s.height < -1 else 0.75, front, upright=True)


@shape("Drawer")
def drawer(s: Sketch) -> None:
    x, y, z = s.fractions(0.012)
    front = 1 - z
    _front(s, front)
    _pull(s, 0.5, 0.55, front, upright=False)
    if not s.openness:
        with s.drawing(Role.SCENERY):
            s.carved(1, 1, (0, front), s.paint.shaded(0.6))
        return
    lining = s.pick(CREAM.shaded(0.8), s.paint.shaded(0.8), WHITE.shaded(0.8), s.paint.shaded(1.2))
    s.box(1 - 2 * x, (0, max(s.level(y), y / 4)), (0, front), lining.shaded(0.85))
    s.box(1 - 2 * x, (0, 0.8), (0, z), lining)
    for side in ((x, 2 * x), (1 - 2 * x, 1 - x)):
        s.box(side, (0, 0.8), (0, front), lining)


@shape("Shelf")
def shelf(s: Sketch) -> None:
    top, thick = s.level(0.1), s.pick(0.02, 0.03, 0.025, 0.04) / s.height
    s.box(1, (top - thick, top), 1)
    s.box(1, (top, top + 0.015 / s.height), (0, s.fractions(0.012)[2]), s.paint.shaded(0.8))


@shape("ShelvingUnit")
def shelving_unit(s: Sketch) -> None:
    _, y, z = s.fractions(0.025)
    s.legs(1, s.pick(0.03, 0.045, 0.035, 0.025), 0, mesh=s.pick("box", "box", "rod", "rod"))  # open, to be seen into
    if s.variant == 3:
        s.line((0, 0.05, z), (1, 0.95, z), (0, 0.95, z), (1, 0.05, z), thick=0.015)
    if s.variant == 0:
        s.box(1, 1, (0, z / 2), s.paint.shaded(0.7))
    for top in (1,) if s.hollows else (0.06, 0.37, 0.68, 1):
        s.box(1, (top - y, top), 1)


@shape("Safe")
def safe(s: Sketch) -> None:
    front = 0.86
    carcass(s, 0.04, front, DARK)
    with s.turned((0.95, 0, front), y=100 * s.openness):
        s.box(0.9, 0.9, (front - 0.02, 0.93), s.paint.shaded(0.85))
        s.put("cylinder", at(0.55, 0.26), at(0.6, 0.26), (0.93, 0.97), BLACK, "z")
        s.put("cylinder", at(0.55, 0.14), at(0.6, 0.14), (0.93, 1), STEEL, "z")
        for x, y in around(s.pick(2, 3, 4, 5), 0.1, 1.57):
            s.line((0.24, 0.4, 0.97), (x - 0.26, y - 0.1, 0.97), thick=0.018, paint=STEEL)


@shape("Box")
def cardboard_box(s: Sketch) -> None:
    low, top = s.pick(0.12, 0.1, 0.14, 0.07), s.pick(0.8, 0.84, 0.76, 0.88)
    high, body = 1 - low, 1 - 2 * low
    swing = 150 * s.openness if s.state.get("openable") else 150
    s.box(body, (0, 0.02), body, s.paint.shaded(0.6))
    for edge, sign in ((low, 1), (high, -1)):
        s.box(at(edge, 0.015), (0, top), body)
        s.box(body, (0, top), at(edge, 0.015), s.paint.shaded(0.9))
        with s.turned((edge, top, 0.5), z=sign * swing):
            s.box((edge, edge + sign * (body / 2 if not swing else 0.2)), at(top, 0.015), body, s.paint.shaded(1.12))
    if not swing:
        s.box(0.12, (top - 0.2, top + 0.012), body + 0.025, CREAM)
    s.box((0.55, 0.75), (0.2, 0.4), body + 0.025, WHITE)


@shape("GarbageCan")
def garbage_can(s: Sketch) -> None:
    inside = min(s.level(0.04), 0.07)
    s.put(s.pick("beaker", "bin", "can", "tub"), 1, (inside - 0.08, 1), 1)
    s.put("disc", 0.66, at(inside - 0.003, 0.001), 0.66, DARK)
    if s.variant % 2 == 0:
        s.put("tube", 1.03, (0.9, 1.005), 1.03, s.pick(WHITE, WHITE, BLACK, WHITE))
    if s.variant >= 2:
        s.box(0.25, (0.02, 0.06), (0.9, 1.06), BLACK)


@shape("GarbageBag")
def garbage_bag(s: Sketch) -> None:
    film = s.paint._replace(specular=0.7)
    s.put("egg", 0.9, (0, 0.85), 0.9, film)
    for x, z in around(s.pick(3, 4, 5, 6), 0.22):
        s.put("ball", at(x, 0.55), (0, s.chance.uniform(0.45, 0.65)), at(z, 0.55), film)
    s.put("cone", 0.35, (0.74, 1), 0.25, film, "-y")
    s.put("rod", 0.16, (0.81, 0.85), 0.16, s.accent)


@shape("LaundryHamper")
def hamper(s: Sketch) -> None:
    s.put(
        s.pick("bin", "beaker", "tub", "barrel"),
        1,
        (s.level(0.04) - 0.08, 0.94),
        1,
        textured(s.paint[:3], "bricks", 0.14),
    )
    s.box(0.3, (0.76, 0.82), 0.99, DARK)
    if s.state.get("openable"):
        with s.turned((0.5, 0.94, 0), x=-85 * s.openness):
            s.put(s.pick("slab", "dome", "slab", "cylinder"), 1, (0.94, 1), 1)
