"""Living rooms and bedrooms."""

import random

from envqa_sim.embedded.generation import furniture
from envqa_sim.embedded.generation.items import scatter
from envqa_sim.embedded.generation.plan import Anchor, FloorPlan, needed
from envqa_sim.embedded.geometry import HEADINGS

_LIVING_ROOM_ITEMS = """
Laptop: CoffeeTable DiningTable Sofa Dresser
Pillow+: Sofa Sofa ArmChair
Box: Floor
Plate Bowl? Book+ Newspaper+: CoffeeTable DiningTable Dresser SideTable Sofa
Vase+ Statue+ TissueBox Candle? HousePlant?: SideTable Shelf Dresser DiningTable CoffeeTable
RemoteControl+ KeyChain+ CreditCard+ CellPhone Watch: CoffeeTable Sofa ArmChair SideTable Dresser DiningTable Drawer
Pen? Pencil? Mug?: CoffeeTable SideTable DiningTable Shelf
WateringCan Boots?: Floor
"""
_BEDROOM_ITEMS = """
Laptop: Desk Bed
Pillow+ TeddyBear?: Bed
AlarmClock: SideTable Dresser Desk
Book+ Cloth?: Bed Desk Dresser
Mug Bowl: Desk Dresser Shelf SideTable
CellPhone+ CD+ CreditCard+ KeyChain+ Pen+ Pencil+ Watch?: Desk Desk Dresser Dresser SideTable Shelf Drawer
TissueBox? Statue? Vase? HousePlant?: Dresser Shelf SideTable
Box BasketBall? BaseballBat? TennisRacket? Dumbbell? Boots?: Floor
"""


def living_room(chance: random.Random) -> FloorPlan:
    plan = FloorPlan(chance, (4.4, 6.2), (4.4, 5.8))
    _seating(plan)
    for index in range(chance.randint(1, 2)):
        site = furniture.stand(plan, "ArmChair", aisle=0.8)
        if not index:
            needed(site)
    _lamp_table(plan, needed(plan.by_a_wall((0.7, 1.2, 0.5))), with_lamp=plan.maybe(0.6))
    needed(furniture.stand(plan, "FloorLamp", isToggled=True))
    needed(furniture.dresser(plan))
    if plan.maybe(0.6):
        furniture.dining_set(plan)
    _finish(plan, ("Painting", "Painting", "Mirror"))
    for kind in ("Ottoman", "RoomDecor", "DogBed", "Safe"):
        furniture.stand(plan, kind, 0.2)
    scatter(plan, _LIVING_ROOM_ITEMS)
    return plan


def bedroom(chance: random.Random) -> FloorPlan:
    plan = FloorPlan(chance, (4.0, 5.4), (4.0, 5.2))
    _bed(plan)
    _desk(plan)
    needed(furniture.dresser(plan))
    _finish(plan, ("Mirror", "Poster", "Painting"))
    for kind, probability in (("LaundryHamper", 0.4), ("ArmChair", 0.3), ("Safe", 0.3), ("FloorLamp", 0.2)):
        furniture.stand(plan, kind, probability)
    scatter(plan, _BEDROOM_ITEMS)
    return plan


def _finish(plan: FloorPlan, pictures: tuple[str, ...]) -> None:
    needed(furniture.stand(plan, "GarbageCan"))
    furniture.light_switch(plan)
    furniture.windows(plan, with_blinds=plan.maybe(0.5))
    furniture.shelving(plan, 0.7)
    for index, kind in enumerate(pictures):
        furniture.hang(plan, kind, 1.2, 0.5 if index else 1.0)


def _seating(plan: FloorPlan) -> None:
    """A sofa, a coffee table before it, and a television on the wall opposite."""
    yaw, along = plan.chance.choice(HEADINGS), plan.chance.uniform(-0.9, 0.9)
    sofa, table, stand = plan.size("Sofa", 0.2), plan.size("CoffeeTable", 0.2), plan.size("TVStand")
    seat = plan.wall(yaw)[0].moved(along, 0.05)
    screen = plan.wall(yaw + 180)[0].moved(-along, 0.03)
    before = seat.moved(forward=sofa[2] + 0.75)
    for kind, site, size in (("Sofa", seat, sofa), ("CoffeeTable", before, table), ("TVStand", screen, stand)):
        needed(plan.claim(site, (size[0], 1.4 if kind == "TVStand" else size[1], size[2]), aisle=0.7))
        plan.add(kind, site, size)
    plan.add("Television", screen.moved(forward=0.06), plan.size("Television", 0.1), stand[1])


def _lamp_table(plan: FloorPlan, site: Anchor, with_lamp: bool) -> None:
    size = plan.size("SideTable")
    furniture.side_table(plan, site, size)
    if with_lamp:
        lamp = site.moved(plan.chance.choice((-1, 1)) * (size[0] / 2 - 0.15), 0.02)
        plan.add("DeskLamp", lamp, plan.size("DeskLamp", 0.1), size[1], isToggled=plan.maybe(0.5))


def _bed(plan: FloorPlan) -> None:
    size = (plan.chance.uniform(1.1, 1.7), plan.chance.uniform(0.82, 0.98), plan.chance.uniform(2.0, 2.2))
    middle, length = plan.wall(plan.chance.choice(HEADINGS))
    slack = (length - size[0]) / 2 - 0.75
    site = needed(plan.claim(middle.moved(plan.chance.uniform(-slack, slack)), size, aisle=0.7))
    plan.add("Bed", site, size)
    for index, side in enumerate(plan.chance.sample((-1, 1), plan.chance.randint(1, 2))):
        beside = needed(plan.claim(site.moved(side * (size[0] / 2 + 0.38)), (0.7, 1.2, 0.5), aisle=1.5))
        _lamp_table(plan, beside, with_lamp=index == 0)


def _desk(plan: FloorPlan) -> None:
    """With the chair at one end and drawers at the other."""
    width, height, depth = size = plan.size("Desk", 0.15)
    site = needed(plan.by_a_wall((width, height, depth + 0.55), aisle=0.5))
    side, chair = plan.chance.choice((-1, 1)), plan.size("Chair", 0.08)
    plan.add("Desk", site, size)
    plan.add("Chair", site.moved(side * width / 4, depth + chair[2] + 0.02, turn=180), chair)
    furniture.drawer(plan, site.moved(-side * (width / 2 - 0.27)), 0.42, depth, height - 0.2)
