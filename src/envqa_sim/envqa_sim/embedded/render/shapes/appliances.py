"""The kitchen's machines. Those with doors are hollow."""

from envqa_sim.embedded.render.paints import BLACK, DARK, FLAME, GLASS, KEYS, LAMPLIGHT, RED, STEEL, WHITE, Paint
from envqa_sim.embedded.render.parts import Role
from envqa_sim.embedded.render.shapes.registry import shape
from envqa_sim.embedded.render.shapes.storage import carcass
from envqa_sim.embedded.render.sketch import Sketch, around, at, spread

_READY = Paint(0.2, 1.0, 0.3, emission=1.0)
_GAS = Paint(0.25, 0.5, 1.0, emission=1.0)


@shape("Fridge")
def fridge(s: Sketch) -> None:
    x, y, z = s.fractions(0.06)
    front = 1 - 1.6 * z
    if s.openness:
        carcass(s, 0.03, front, WHITE.shaded(0.74))
        for level in s.levels:
            with s.drawing(Role.EFFECT):
                s.box(1 - x, (level - y / 6, level), (z, front - z), GLASS._replace(alpha=0.12))
            s.box(1 - x, (level - y / 3, level), (front - z, front - 0.8 * z), STEEL)
    else:
        s.box(1, 1, (0, front), s.paint.shaded(0.8))
    split = s.pick(0.68, 0.34, 0.03, 0.52)
    with s.turned((1, 0, front), y=100 * s.openness):
        for low, high in ((0.02, split - y / 8), (split + y / 8, 1)):
            s.box(1, (low, high), (front, 1 - 0.6 * z))
            grip = at(min(max(0.6, low + 0.12), high - 0.12), 0.17)
            if high - low > 0.1:
                s.put("rod", at(1.5 * x, x / 2), grip, (1 - 0.5 * z, 1), s.pick(STEEL, DARK, STEEL, BLACK))
        for rack in spread(3, 0.2, 0.95) if s.openness else ():
            s.box(0.85, at(rack, 0.04), (front - z, front), WHITE)


@shape("Microwave")
def microwave(s: Sketch) -> None:
    panel, front = s.pick(0.24, 0.2, 0.27, 0.16), 0.93
    if s.openness:
        carcass(s, 0.015, front, WHITE.shaded(0.66))
        s.put("cylinder", (panel + 0.1, 0.9), (0.04, s.level(0.08)), 0.65, STEEL)
    s.box((0, panel if s.openness else 1), 1, (0, front))
    s.box((0, panel), 1, (front, 0.98))
    s.box(at(panel / 2, 0.7 * panel), (0.74, 0.88), (0.98, 0.99), _READY if s.on else BLACK)
    if s.variant % 2:
        for y in (0.24, 0.52):
            s.put("cylinder", at(panel / 2, 0.1), at(y, 0.17), (0.98, 1.01), DARK, "z")
    else:
        s.box(at(panel / 2, 0.7 * panel), (0.14, 0.66), (0.98, 0.99), KEYS)
    with s.turned((1, 0, front), y=95 * s.openness):
        s.box((panel + 0.005, 1), 1, (front, 0.98))
        s.box((panel + 0.12, 0.93), 0.68, (front - 0.005, 0.99), LAMPLIGHT if s.on else BLACK)
        s.put("rod", at(panel + 0.055, 0.03), 0.75, (0.98, 1.03), STEEL)


@shape("Toaster")
def toaster(s: Sketch) -> None:
    s.put("slab", 0.96, (0, 0.1), (0, 0.92), BLACK)
    s.put(s.pick("cushion", "slab", "cushion", "box"), 1, (0.08, 0.97), (0, 0.92))
    for x in spread(s.pick(2, 2, 1, 3), 0.12, 0.88):
        s.box(at(x, 0.16), (0.9, 0.985), (0.14, 0.78), FLAME if s.on else BLACK)
    s.box(0.07, (0.25, 0.8), (0.9, 0.93), BLACK)
    s.box(0.34, at(0.3 if s.on else 0.72, 0.08), (0.92, 1), DARK)
    s.put("ball", at(0.75, 0.16), at(0.3, 0.16), (0.88, 0.96), RED.glowing() if s.on else STEEL)


@shape("CoffeeMachine")
def coffee_machine(s: Sketch) -> None:
    mesh, tray = s.pick("slab", "box", "cushion", "cylinder"), min(max(s.level(0.08), 0.04), 0.2)
    s.put(mesh, 0.92, (0, tray), 1)
    s.put(mesh, 0.92, (0, 0.9), (0, 0.36))
    s.put(mesh, 0.96, (s.pick(0.7, 0.66, 0.72, 0.75), 1), (0, 0.82))
    s.box(0.55, (tray, tray + 0.008), (0.42, 0.88), KEYS)
    s.put("taper", 0.3, (0.56, 0.76), (0.45, 0.75), STEEL, "-y")
    s.line((0.5, 0.63, 0.7), (0.72, 0.61, 0.98), thick=0.02, paint=BLACK)
    for x in (0.36, 0.5, 0.64):
        s.put("ball", at(x, 0.1), at(0.86, 0.1), (0.77, 0.85), _READY if s.on else DARK)
    if s.on:
        with s.drawing(Role.EFFECT):
            s.put("rod", 0.04, (tray, 0.58), at(0.6, 0.04), Paint(0.3, 0.15, 0.05))


@shape("StoveBurner")
def burner(s: Sketch) -> None:
    rise = 0.006 / s.height
    s.put("cylinder", 1, (0.5, 0.5 + rise), 1, DARK)
    for size in s.pick((0.4,), (0.9, 0.62, 0.34), (0.92, 0.4), (0.7, 0.3)):
        s.put("ring", size, (0.5 + rise, 0.5 + 2.5 * rise), size, RED.glowing() if s.on else s.paint)
    for x, z in around(s.pick(4, 0, 6, 3), 0.5):
        s.line((x, 0.5 + 2 * rise, z), (0.3 + 0.4 * x, 0.5 + 2 * rise, 0.3 + 0.4 * z), thick=0.012)
    for x, z in around(8 if s.on else 0, 0.36, 0.3):
        s.put("cone", at(x, 0.14), (0.5, 0.5 + 8 * rise), at(z, 0.14), s.pick(_GAS, FLAME, _GAS, FLAME))


@shape("StoveKnob")
def stove_knob(s: Sketch) -> None:
    flat = s.height < 0.8 * min(s.width, s.depth)
    top = "y" if flat else "z" if s.depth < s.width else "x"
    s.put(s.pick("cylinder", "ball", "cushion", "slab"), 0.9, 0.9, 0.9, top=top)
    with s.turned((0.5, 0.5, 0.5), **{top: 90 * s.on}):
        s.box(1.1 if top == "x" else 0.22, 1.1 if flat else 1, 0.22 if top == "x" else 1.1, FLAME if s.on else WHITE)


@shape("Stove")
def stove(s: Sketch) -> None:
    """The body under the burners, with an oven in the side that faces the room."""
    x, y, z = s.fractions(0.01)
    with s.drawing(Role.SCENERY):
        s.box(1, (1 - y, 1), 1, s.pick(BLACK, STEEL, WHITE, DARK))
        s.carved(1, (0, 1 - y), 1, s.pick(STEEL, STEEL, WHITE, DARK))
        for span, heights, paint, proud in ((0.72, (0.25, 0.62), BLACK, 1), (0.8, (0.7, 0.725), STEEL, 3)):
            if s.width > s.depth:
                s.carved(span, heights, at(s.inwards[2] > 0, proud * z), paint)
            else:
                s.carved(at(s.inwards[0] > 0, proud * x), heights, span, paint)
