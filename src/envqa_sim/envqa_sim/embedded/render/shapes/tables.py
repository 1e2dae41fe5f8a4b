"""Tables, desks, dressers and counters. Each leaves room for the drawers, shelves and basins that are set in it."""

from envqa_sim.embedded.render.blocks import Block, Span, carve
from envqa_sim.embedded.render.paints import STEEL
from envqa_sim.embedded.render.parts import Role
from envqa_sim.embedded.render.placement import block_of
from envqa_sim.embedded.render.shapes.registry import shape
from envqa_sim.embedded.render.sketch import Sketch, at, spread


def _top(s: Sketch, mesh: str = "box") -> float:
    """Draws the top, and returns the y of its underside."""
    top = s.levels[-1] if s.levels else 1
    under = top - s.fractions(s.pick(0.03, 0.04, 0.025, 0.05))[1]
    s.put(mesh, 1, (under, top), 1)
    if top < 0.85:  # a back, or a hutch
        s.box(1, (top, 1), (0, s.fractions(0.02)[2]))
    return under


def _casing(s: Sketch, under: float) -> None:
    """A body round the drawers and shelves, as far down and across as they go."""
    if s.hollows:
        x, y, z = s.fractions(0.02)
        left, right = min(h[0][0] for h in s.hollows), max(h[0][1] for h in s.hollows)
        low = min(h[1][0] for h in s.hollows)
        s.carved((max(0, left - x), min(1, right + x)), (min(max(0, low - y), under), under), (0, 1 - 2 * z))


@shape("DiningTable", "CoffeeTable", "SideTable")
def table(s: Sketch) -> None:
    is_round = s.variant == 2 and not s.hollows and 0.85 < s.width / s.depth < 1.18
    under = _top(s, "cylinder" if is_round else s.pick("box", "box", "slab", "slab"))
    _casing(s, under)
    if is_round:
        s.put("cylinder", 0.14, (0, under), 0.14)
        s.put("cone", 0.6, (0, 0.12), 0.6)
        return
    s.legs(
        under,
        s.pick(0.05, 0.07, 0.04, 0.03),
        s.pick(0.04, 0, 0.03, 0.02),
        s.pick(0, 0, 0.07, 0),
        s.pick("box", "box", "rod", "rod"),
    )
    if s.variant == 0 and not s.hollows:
        s.box(0.88, (under - s.fractions(0.07)[1], under), 0.88, s.paint.shaded(0.85))
    for x in (0.04, 0.96) if s.variant == 3 else ():
        s.line((x, 0.05, 0.05), (x, under, 0.95), (x, under, 0.05), (x, 0.05, 0.95), thick=0.025)


@shape("Desk")
def desk(s: Sketch) -> None:
    under = _top(s)
    _casing(s, under)
    x, _, z = s.fractions(0.03)
    if s.variant % 2:
        s.legs(under, s.pick(0, 0.05, 0, 0.03), 0.01)
    else:
        for side in ((0, x), (1 - x, 1)):
            s.box(side, (0, under), 0.96)
    s.box(0.97, (s.pick(0.4, 0.7, 0.2, 0.55) * under, under), (z, 2 * z), s.paint.shaded(0.8))


@shape("Dresser", "TVStand")
def chest(s: Sketch) -> None:
    under = _top(s)
    x, y, z = s.fractions(0.02)
    feet = min([s.pick(0.04, 0.1, 0.07, 0.16), *(max(hollow[1][0] - y, 0) for hollow in s.hollows)])
    s.legs(feet + y, 0.05, 0.02)
    s.carved(1 - x, (feet, under), (0, 1 - 2 * z))
    for middle in () if s.hollows else spread(s.pick(3, 2, 4, 2), feet, under):
        s.box(0.92, at(middle, 0.8 * (under - feet) / s.pick(3, 2, 4, 2)), (0.9, 1 - z), s.paint.shaded(1.15))
        s.box(0.2, at(middle, y), (0.9, 1), STEEL)


@shape("CounterTop")
def counter(s: Sketch) -> None:
    top = s.levels[-1] if s.levels else 1
    under = top - s.pick(0.035, 0.03, 0.04, 0.045) / s.height
    openings = [hollow for hollow in s.hollows if hollow[1][1] > top + 0.5 / s.height]
    laid: list[Block] = []
    for x, z in _slabs(s):
        for block in carve((x, (under, top), z), [*openings, *laid]):
            s.box(*block)
        laid.append((x, (under, top), z))
        inset_x, inset_z = 0.035 / s.width, 0.035 / s.depth
        with s.drawing(Role.SCENERY):
            s.carved(
                (x[0] + inset_x, x[1] - inset_x),
                (s.floor, under),
                (z[0] + inset_z, z[1] - inset_z),
                s.joinery.shaded(0.85),
            )


def _slabs(s: Sketch) -> list[tuple[Span, Span]]:
    """An L-shaped counter's box covers floor as well; the embedded world's `slabs` say which parts are counter."""
    (left, _), _, (back, _) = block_of(s.state["axisAlignedBoundingBox"])
    return [
        (((x0 - left) / s.width, (x1 - left) / s.width), ((z0 - back) / s.depth, (z1 - back) / s.depth))
        for x0, z0, x1, z1 in s.state.get("slabs") or [(left, back, left + s.width, back + s.depth)]
    ]
