"""Bathrooms."""

import random

from envqa_sim.embedded.generation import furniture
from envqa_sim.embedded.generation.items import scatter
from envqa_sim.embedded.generation.plan import FloorPlan, needed
from envqa_sim.embedded.geometry import HEADINGS, Thing, point
from envqa_sim.embedded.placement import hung
from envqa_sim.embedded.things import new_thing, object_id

_VANITY_DEPTH = 0.56
_ITEMS = """
SoapBottle+ SoapBar+: CounterTop CounterTop CounterTop Toilet Shelf
Cloth+: CounterTop BathtubBasin Shelf
SprayBottle+ Candle+ ToiletPaper TissueBox: CounterTop CounterTop Toilet Shelf Cabinet SideTable
DishSponge? PaperTowelRoll? Cup? HousePlant?: CounterTop Shelf SideTable
Plunger ScrubBrush: Floor
"""


def bathroom(chance: random.Random) -> FloorPlan:
    plan = FloorPlan(chance, (3.2, 4.4), (3.2, 4.4))
    _bathtub(plan)
    _vanity(plan)
    _toilet(plan)
    needed(furniture.stand(plan, "GarbageCan"))
    for holder, towel, bottom in (("TowelHolder", "Towel", 1.35), ("HandTowelHolder", "HandTowel", 1.4)):
        site = needed(plan.by_a_wall((plan.size(holder)[0] + 0.15, 0.85, 0.14), bottom - 0.65))
        _hang_on(plan, plan.add(holder, site, bottom=bottom), towel)
    furniture.light_switch(plan)
    furniture.shelving(plan, 0.4)
    if plan.maybe(0.5) and (corner := plan.by_a_wall((0.7, 1.0, 0.5))):
        furniture.side_table(plan, corner, plan.size("SideTable"))
    for kind, bottom in (("Window", 1.1), ("Painting", 1.3)):
        furniture.hang(plan, kind, bottom, 0.5)
    furniture.stand(plan, "LaundryHamper", 0.3)
    scatter(plan, _ITEMS)
    return plan


def _bathtub(plan: FloorPlan) -> None:
    """In a corner, with the faucet and the shower on the wall at its end."""
    width, height, depth = size = plan.size("Bathtub")
    (middle, length), side = plan.wall(plan.chance.choice(HEADINGS)), plan.chance.choice((-1, 1))
    site = needed(plan.claim(middle.moved(side * (length - width) / 2), (width, 2.2, depth)))
    tub = plan.add("Bathtub", site, size)
    inner, basin_id = (width - 0.2, height - 0.12, depth - 0.2), f"{tub['objectId']}|BathtubBasin"
    plan.add("BathtubBasin", site.moved(forward=0.1), inner, 0.12, objectId=basin_id)
    end = site.moved(side * width / 2, depth / 2, turn=-90 * side)
    plan.add("Faucet", end, plan.size("Faucet"), height)
    if plan.maybe(0.8):
        plan.add("ShowerHead", end, plan.size("ShowerHead"), 1.8)
    if plan.maybe(0.6):  # drawn aside
        plan.add("ShowerCurtain", site.moved(-side * (width / 2 - 0.2), depth - 0.06), (0.4, 1.5, 0.06), height + 0.02)


def _vanity(plan: FloorPlan) -> None:
    top, module, units = plan.chance.uniform(0.82, 0.92), plan.chance.uniform(0.42, 0.52), plan.chance.choice((2, 2, 3))
    length, side = 0.8 + units * module, plan.chance.choice((-1, 1))
    site = needed(plan.by_a_wall((length, 2.2, _VANITY_DEPTH), aisle=0.9))
    furniture.counter(plan, site, length, _VANITY_DEPTH, top)
    basin = site.moved(side * (module + 0.4 - length / 2))
    furniture.sink(plan, basin, 0.8, _VANITY_DEPTH, top)
    plan.add("Mirror", basin, (plan.chance.uniform(0.6, 1.2), plan.chance.uniform(0.6, 0.9), 0.03), top + 0.32)
    for offset in (-0.4 - module / 2, *(0.4 + (index + 0.5) * module for index in range(units - 1))):
        furniture.base_unit(plan, basin.moved(side * offset), module, _VANITY_DEPTH, top)


def _toilet(plan: FloorPlan) -> None:
    size, side = plan.size("Toilet", 0.08), plan.chance.choice((-1, 1))
    site = needed(plan.by_a_wall((size[0] + 0.45, 1.3, size[2]), aisle=0.7))
    plan.add("Toilet", site.moved(-side * 0.17), size)
    _hang_on(plan, plan.add("ToiletPaperHanger", site.moved(side * (size[0] / 2 + 0.08)), bottom=0.78), "ToiletPaper")


def _hang_on(plan: FloorPlan, hanger: Thing, kind: str) -> None:
    thing = hung(new_thing(kind, plan.name(kind), (0.0, 0.0, 0.0), size=plan.size(kind)), hanger)
    plan.things.append({**thing, "objectId": object_id(kind, point(thing["position"]))})
