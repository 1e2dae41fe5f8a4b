"""Sinks, baths, taps, showers and toilets."""

from envqa_sim.embedded.geometry import Point
from envqa_sim.embedded.render.blocks import Block, carve, overlap
from envqa_sim.embedded.render.paints import CRACKS, DARK, RUNNING_WATER, STEEL, Paint
from envqa_sim.embedded.render.parts import Role
from envqa_sim.embedded.render.shapes.registry import shape
from envqa_sim.embedded.render.sketch import Sketch, around, at, spread

_CORNERS = ((0, 0, "y"), (0, 1, "y, sideways"), (1, 1, "y, backwards"), (1, 0, "y, leftwards"))
_STILL_WATER = Paint(0.6, 0.8, 0.92, specular=0.6)


def _drain(s: Sketch, y: float) -> None:
    x, rise, z = s.fractions(s.pick(0.05, 0.06, 0.07, 0.085))
    s.put("cylinder", x, (y, y + rise / 30), z, DARK)


def _twin(s: Sketch) -> list[Block]:
    """iTHOR lists only one basin of some double sinks."""
    if len(s.hollows) != 1:
        return []
    x, y, z = s.hollows[0]
    mirrored = ((1 - x[1], 1 - x[0]), y, z) if s.width > s.depth else (x, y, (1 - z[1], 1 - z[0]))
    return [] if overlap(mirrored, s.hollows[0]) else [mirrored]


@shape("Sink", "Bathtub")
def surround(s: Sketch) -> None:
    x, y, z = s.fractions(s.pick(0.06, 0.05, 0.07, 0.09))
    is_sink = s.state["objectType"] == "Sink"
    under = max(0.0, 1 - 0.26 / s.height) if is_sink and s.height > 0.5 else 0.0  # such a box includes the pedestal
    own_basin: Block = ((x, 1 - x), (under + y / 3, 2), (z, 1 - z))
    for block in carve(((0, 1), (under, 1), (0, 1)), [*s.hollows, *_twin(s)] or [own_basin]):
        s.box(*block)
    if not s.hollows:
        _drain(s, own_basin[1][0])
    if is_sink:
        with s.drawing(Role.OWN if under else Role.SCENERY):
            top = min([under, *(hollow[1][0] for hollow in s.hollows)])
            s.put(s.pick("waisted", "cylinder", "slab", "taper"), 0.4, (min(s.floor, top), top), 0.4)


@shape("SinkBasin", "BathtubBasin")
def basin(s: Sketch) -> None:
    x, y, z = s.fractions(0.006)
    bottom = min(max(s.level(y), y / 2), 0.3)
    s.box(1, (-y, bottom), 1, s.paint.shaded(0.86))
    for edge in (0, 1):
        s.box(at(edge, x), 1, 1, s.paint.shaded(0.74))
        s.box(1, 1, at(edge, z), s.paint.shaded(0.8))
    _drain(s, bottom)
    round_x, _, round_z = s.fractions(s.pick(0.25, 0.15, 0.32, 0.42) * min(s.width, s.depth))
    for corner_x, corner_z, top in _CORNERS:
        span_x, span_z = (abs(corner_x - round_x), corner_x), (abs(corner_z - round_z), corner_z)
        s.put("fillet", span_x, (bottom, 1), span_z, s.paint.shaded(0.9), top)


def _outlet(s: Sketch) -> tuple[Point, Point]:
    """Where a tap is fixed, and where it pours: across its box, or else towards the room."""
    x, z = (min(max(s.pivot[axis], 0.1), 0.9) for axis in (0, 2))
    if max(abs(x - 0.5), abs(z - 0.5)) < 0.1:
        along_x = abs(s.inwards[0]) > abs(s.inwards[2])
        x, z = (0.15 if s.inwards[0] > 0 else 0.85, 0.5) if along_x else (0.5, 0.15 if s.inwards[2] > 0 else 0.85)
    stretch = 0.42 / max(abs(x - 0.5), abs(z - 0.5))
    return (x, 0, z), (0.5 - (x - 0.5) * stretch, 0, 0.5 - (z - 0.5) * stretch)


@shape("Faucet")
def faucet(s: Sketch) -> None:
    (x, _, z), (tip_x, _, tip_z) = _outlet(s)
    arch = s.pick(
        ((0, 0.7), (0.2, 0.93), (0.55, 0.97), (0.9, 0.85), (1, 0.62)),
        ((0, 0.92), (1, 0.92), (1, 0.7)),
        ((0, 0.5), (0.85, 0.95), (1, 0.72)),
        ((0, 0.95), (0.5, 0.7), (1, 0.8), (1, 0.6)),
    )
    s.line((x, 0, z), *((x + (tip_x - x) * t, y, z + (tip_z - z) * t) for t, y in arch), thick=0.026)
    wide, _, deep = s.fractions(0.055)
    s.put("taper", at(x, wide), (0, 0.25), at(z, deep))
    sideways = abs(tip_x - x) * s.width < abs(tip_z - z) * s.depth
    for end in (0.12, 0.88):
        knob_x, knob_z = (end, z) if sideways else (x, end)
        s.line((x, 0.06, z), (knob_x, 0.06, knob_z), thick=0.02)
        s.put("waisted", at(knob_x, 0.8 * wide), (0, 0.4 if s.on else 0.3), at(knob_z, 0.8 * deep))
    if s.on:
        with s.drawing(Role.EFFECT):
            s.line((tip_x, arch[-1][1], tip_z), (tip_x, -0.2 / s.height, tip_z), thick=0.022, paint=RUNNING_WATER)


@shape("ShowerHead")
def shower_head(s: Sketch) -> None:
    (x, _, z), (tip_x, _, tip_z) = _outlet(s)
    wide, drop, deep = (s.pick(0.12, 0.16, 0.1, 0.2) / side for side in s.size)
    s.line((x, 0, z), (x, 0.98, z), (tip_x, 0.98, tip_z), thick=0.022)
    s.put("ball", at(x, wide / 2), (0, drop / 2), at(z, deep / 2))
    s.put(s.pick("cone", "dome", "taper", "slab"), at(tip_x, wide), (1 - drop / s.pick(2, 2, 2, 8), 1), at(tip_z, deep))
    with s.drawing(Role.EFFECT):
        for dx, dz in around(6 if s.on else 0, 0.4):
            top = (tip_x + (dx - 0.5) * wide, 1 - drop / 2, tip_z + (dz - 0.5) * deep)
            foot = (tip_x + (dx - 0.5) * wide * 3, 1 - 1.3 / s.height, tip_z + (dz - 0.5) * deep * 3)
            s.line(top, foot, thick=0.01, paint=RUNNING_WATER)


@shape("Toilet")
def toilet(s: Sketch) -> None:
    top, rim, tank = s.levels[-1] if s.levels and s.levels[-1] > 0.6 else 1, 0.46, s.pick(0.28, 0.26, 0.3, 0.24)
    mesh = s.pick("slab", "box", "cushion", "cylinder")
    s.put(mesh, 0.94, (rim - 0.04, top - 0.03), (0, tank))
    s.put(mesh, 1, (top - 0.04, top), (0, tank + 0.01))
    s.box((0.7, 0.88), at(top - 0.13, 0.02), (tank - 0.04, tank + 0.03), STEEL)
    s.put("slab", 0.5, (0, rim - 0.02), (0.08, 0.5))
    s.put("taper", 0.6, (0, 0.25), (0.25, 0.86))
    s.put("bowl", 0.88, (0.14, rim), (tank, 1))
    s.put("disc", 0.55, (0.33, 0.34), (tank + 0.14, 0.86), _STILL_WATER)
    s.put("ring", 0.9, (rim - 0.01, rim + 0.025), (tank, 1))
    with s.turned((0.5, rim + 0.03, tank + 0.04), x=-88 * s.openness):
        s.put("cylinder", 0.88, (rim + 0.025, rim + 0.045), (tank + 0.03, 0.99 - 0.18 * s.openness))


@shape("ShowerDoor", "ShowerGlass")
def shower_screen(s: Sketch) -> None:
    x, y, z = s.fractions(s.pick(0.03, 0.02, 0.04, 0.012))
    with s.turned((0, 0, 0.5), y=-75 * s.openness):
        s.box(1, 1, z / 3, CRACKS._replace(alpha=0.6) if s.state.get("isBroken") else s.paint._replace(alpha=0.25))
        for edge in (0, 1):
            s.box(at(edge, x), 1, z, STEEL)
            s.box(1, at(edge, y), z, STEEL)
        if s.state["objectType"] == "ShowerDoor":
            s.box(at(0.88, x), 0.16, 3 * z, STEEL)


@shape("TowelHolder")
def towel_rail(s: Sketch) -> None:
    for x in (0.04, 0.96):
        s.put(s.pick("rod", "box", "cone", "ball"), at(x, 0.06), 1, 1, top="z")
    for z in spread(s.pick(1, 1, 1, 2), 0.5, 1):
        s.line((0, 0.5, z), (1, 0.5, z), thick=0.018)


@shape("HandTowelHolder")
def towel_ring(s: Sketch) -> None:
    s.put(s.pick("cylinder", "box", "dome", "slab"), 0.3, (0.76, 1), 1, top="z")
    loop = around(s.pick(10, 4, 8, 3), 0.46, 1.571)
    s.line(*((x, 0.9 * y, 0.7) for x, y in [*loop, loop[0]]), thick=0.012)


@shape("ToiletPaperHanger")
def paper_hanger(s: Sketch) -> None:
    for x in s.pick((0.08,), (0.08, 0.92), (0.92,), (0.08, 0.92)):
        s.put(s.pick("cylinder", "box", "dome", "ball"), at(x, 0.2), 0.7, (0, 0.2), top="z")
        s.line((x, 0.5, 0), (x, 0.4, 0.85), thick=0.016)
    s.line((0.05, 0.4, 0.85), (0.95, 0.4, 0.85), thick=0.016)
