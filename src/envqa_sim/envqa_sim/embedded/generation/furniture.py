"""Pieces that several kinds of room have, with their drawers, shelves and fittings."""

from envqa_sim.embedded.generation.plan import Anchor, FloorPlan, needed
from envqa_sim.embedded.geometry import Point, Thing

COUNTER_THICKNESS = 0.04
_DRAWER_HEIGHT = 0.15


def stand(plan: FloorPlan, kind: str, probability: float = 1.0, aisle: float = 0.7, **fields: bool) -> Anchor | None:
    """Against a wall, if there is room."""
    size = plan.size(kind)
    site = plan.by_a_wall((size[0] + 0.08, size[1], size[2] + 0.03), aisle=aisle) if plan.maybe(probability) else None
    if site:
        plan.add(kind, site.moved(forward=0.03), size, 0.0, **fields)
    return site


def hang(plan: FloorPlan, kind: str, bottom: float, probability: float = 1.0, **fields: bool) -> Anchor | None:
    size = plan.size(kind, 0.3 if kind in ("Painting", "Poster", "Mirror") else 0.1)
    site = plan.by_a_wall((size[0] + 0.1, size[1], size[2]), bottom, aisle=0.7) if plan.maybe(probability) else None
    if site:
        plan.add(kind, site, size, bottom, **fields)
    return site


def windows(plan: FloorPlan, with_blinds: bool) -> None:
    for index in range(plan.chance.randint(1, 2)):
        width, height, depth = plan.size("Window", 0.25)
        site = plan.by_a_wall((width + 0.4, height + 0.2, 0.12), 1.0, aisle=0.6)
        if not (site := site if index else needed(site)):
            return
        plan.add("Window", site, (width, height, depth), 1.0)
        if with_blinds:  # drawn up
            plan.add("Blinds", site.moved(forward=depth), (width, 0.25, 0.04), 0.8 + height, isOpen=True, openness=1.0)


def light_switch(plan: FloorPlan) -> None:
    needed(hang(plan, "LightSwitch", 1.2, isToggled=True))


def drawer(
    plan: FloorPlan, site: Anchor, width: float, depth: float, bottom: float, height: float = _DRAWER_HEIGHT
) -> None:
    """With its front just proud of a carcass that is `depth` deep."""
    plan.add("Drawer", site.moved(forward=0.06), (width, height, depth - 0.05), bottom)


def side_table(plan: FloorPlan, site: Anchor, size: Point) -> Thing:
    table = plan.add("SideTable", site, size)
    drawer(plan, site, size[0] - 0.1, size[2], size[1] - _DRAWER_HEIGHT - 0.04)
    return table


def dresser(plan: FloorPlan) -> Anchor | None:
    width, height, depth = size = plan.size("Dresser", 0.2)
    if site := plan.by_a_wall(size, aisle=0.9):
        plan.add("Dresser", site, size)
        columns, rows = plan.chance.choice(((1, 3), (2, 2), (2, 3)))
        across, up = (width - 0.06) / columns, (height - 0.14) / rows
        for column in range(columns):
            for row in range(rows):
                middle = site.moved((column + 0.5 - columns / 2) * across)
                drawer(plan, middle, across - 0.03, depth, 0.1 + row * up, up - 0.03)
    return site


def shelving(plan: FloorPlan, probability: float) -> None:
    width, height, depth = size = plan.size("ShelvingUnit", 0.2)
    if plan.maybe(probability) and (site := plan.by_a_wall(size, aisle=0.9)):
        plan.add("ShelvingUnit", site, size)
        spacing = (height - 0.2) / 3
        for index in range(3):
            inner = (width - 0.06, spacing - 0.04, depth - 0.04)
            plan.add("Shelf", site.moved(forward=0.03), inner, 0.18 + index * spacing)


def counter(plan: FloorPlan, site: Anchor, length: float, depth: float, top: float) -> Thing:
    box = site.box((length, COUNTER_THICKNESS, depth))
    outline = [[box.x0, box.z0, box.x1, box.z1]]
    return plan.add("CounterTop", site, (length, COUNTER_THICKNESS, depth), top - COUNTER_THICKNESS, slabs=outline)


def sink(plan: FloorPlan, site: Anchor, width: float, depth: float, top: float) -> None:
    """Set into a counter, with its basin, its faucet and two cabinets below."""
    bowl = (width - 0.16, 0.18, depth - 0.2)
    outer = plan.add("Sink", site.moved(forward=0.14), bowl, top - 0.175)
    inner = (bowl[0] - 0.06, 0.16, bowl[2] - 0.06)
    plan.add("SinkBasin", site.moved(forward=0.17), inner, top - 0.16, objectId=f"{outer['objectId']}|SinkBasin")
    plan.add("Faucet", site.moved(forward=0.05), plan.size("Faucet"), top)
    for side in (-1, 1):
        plan.add("Cabinet", site.moved(side * width / 4, 0.04), (width / 2 - 0.02, top - 0.32, depth - 0.05), 0.1)


def base_unit(plan: FloorPlan, site: Anchor, width: float, depth: float, top: float) -> None:
    """Under a counter: a drawer above a cabinet, or a stack of drawers."""
    highest = top - COUNTER_THICKNESS - _DRAWER_HEIGHT - 0.02
    drawer(plan, site, width - 0.02, depth - 0.02, highest)
    if plan.maybe(0.75):
        plan.add("Cabinet", site.moved(forward=0.04), (width - 0.02, highest - 0.12, depth - 0.05), 0.1)
        return
    spacing = (highest - 0.1) / 2
    for index in range(2):
        drawer(plan, site, width - 0.02, depth - 0.02, 0.1 + index * spacing, spacing - 0.02)


def dining_set(plan: FloorPlan) -> Anchor | None:
    """A table with chairs along one side, so that the others can be walked up to."""
    width, _, depth = size = plan.size("DiningTable", 0.2)
    if site := plan.in_the_open((width, 0.9, depth + 0.55), aisle=0.75):
        plan.add("DiningTable", site.moved(forward=0.55), (width, plan.chance.uniform(0.74, 0.8), size[2]))
        chair = plan.size("Chair", 0.08)
        for side in (-1, 1):
            plan.add("Chair", site.moved(side * width / 4), chair)
    return site
