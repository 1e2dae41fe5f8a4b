"""Kitchens: two runs of counter, at a corner or facing each other."""

import random

from envqa_sim.embedded.generation import furniture
from envqa_sim.embedded.generation.items import scatter
from envqa_sim.embedded.generation.plan import Anchor, FloorPlan, needed
from envqa_sim.embedded.geometry import HEADINGS

_DEPTH = 0.62
_UPPER_BOTTOM = 1.5
_WIDTHS = {"sink": 0.9, "stove": 0.7, "Microwave": 0.72}  # any other unit is as wide as the kitchen's module
_ITEMS = """
Pan Pot: StoveBurner StoveBurner CounterTop Cabinet
Kettle?: StoveBurner CounterTop
Bread Knife: CounterTop DiningTable
Plate+ Bowl+ Mug+ Cup+: CounterTop CounterTop CounterTop DiningTable Cabinet Shelf
Apple+ Tomato+ Potato+ Lettuce: CounterTop CounterTop DiningTable Fridge
Egg+: Fridge Fridge CounterTop
DishSponge SoapBottle: CounterTop CounterTop Cabinet
ButterKnife Fork+ Spoon+ Spatula Ladle?: CounterTop CounterTop DiningTable Drawer
SaltShaker PepperShaker PaperTowelRoll? WineBottle? Bottle? AluminumFoil?: CounterTop DiningTable Shelf Cabinet
Vase? Statue? HousePlant? Book? CellPhone? CreditCard? Pen? SprayBottle?: DiningTable Shelf CounterTop
"""


def kitchen(chance: random.Random) -> FloorPlan:
    plan = FloorPlan(chance, (4.0, 5.4), (4.0, 5.4))
    top, module = chance.uniform(0.88, 0.94), chance.uniform(0.5, 0.6)
    appliances = chance.sample(("Microwave", "CoffeeMachine", "Toaster"), 3)
    first, second = chance.sample(("sink", "stove"), 2)
    runs = [[first, "plain", "plain", *appliances[:2]], [second, "plain", "plain", appliances[2]]]
    for units in runs:
        chance.shuffle(units)
    yaw, hand = chance.choice(HEADINGS), chance.choice((-1, 1))
    turns_corner = plan.maybe(0.65)
    _run(plan, yaw, hand, ["corner"] * turns_corner + runs[0], (top, module), gap=0.0)
    other_wall = yaw + 90 * hand if turns_corner else yaw + 180
    end = _run(plan, other_wall, -hand, runs[1], (top, module), gap=_DEPTH * turns_corner)
    fridge = plan.size("Fridge")
    beside = end.moved(-hand * (fridge[0] / 2 + 0.04), 0.03)
    if plan.claim(beside, fridge, aisle=1.0):
        plan.add("Fridge", beside, fridge)
    else:
        needed(furniture.stand(plan, "Fridge", aisle=1.0))
    needed(furniture.dining_set(plan))
    needed(furniture.stand(plan, "GarbageCan"))
    furniture.light_switch(plan)
    furniture.shelving(plan, 0.5)
    furniture.stand(plan, "Stool", 0.4)
    furniture.hang(plan, "Window", 1.0, 0.6)
    furniture.hang(plan, "Painting", 1.3, 0.3)
    scatter(plan, _ITEMS)
    return plan


def _run(plan: FloorPlan, yaw: float, hand: int, units: list[str], sizes: tuple[float, float], gap: float) -> Anchor:
    """Along the wall that faces `yaw`, from `gap` past its left end (its right if `hand` is -1). Returns its end."""
    (middle, wall_length), (top, module) = plan.wall(yaw), sizes
    widths = [_DEPTH + 0.04 if unit == "corner" else _WIDTHS.get(unit, module) for unit in units]
    start = gap - wall_length / 2
    furniture.counter(plan, middle.moved(hand * (start + sum(widths) / 2)), sum(widths), _DEPTH, top)
    for index, (unit, width) in enumerate(zip(units, widths, strict=True)):
        site = middle.moved(hand * (start + sum(widths[:index]) + width / 2))
        needed(plan.claim(site, (width, 2.3, _DEPTH), aisle=0.0 if unit == "corner" else 0.9))
        if unit == "sink":
            furniture.sink(plan, site, width, _DEPTH, top)
            plan.add("Window", site, (width - 0.06, 0.9, 0.04), top + 0.36)
        elif unit == "stove":
            _stove(plan, site, width, top)
        elif unit != "corner":
            _worktop(plan, site, unit, width, top)
    return middle.moved(hand * (start + sum(widths)))


def _worktop(plan: FloorPlan, site: Anchor, unit: str, width: float, top: float) -> None:
    furniture.base_unit(plan, site, width, _DEPTH, top)
    if plan.maybe(0.8):
        plan.add("Cabinet", site, (width - 0.02, 0.7, 0.34), _UPPER_BOTTOM)
    if unit != "plain":
        plan.add(unit, site.moved(forward=0.08), plan.size(unit), top)


def _stove(plan: FloorPlan, site: Anchor, width: float, top: float) -> None:
    plan.add("Cabinet", site.moved(forward=0.04), (width - 0.02, top - 0.3, _DEPTH - 0.05), 0.1)
    for index, (right, forward) in enumerate(((-0.17, 0.33), (-0.17, 0.06), (0.17, 0.06), (0.17, 0.33))):
        burner = plan.add("StoveBurner", site.moved(right, forward), bottom=top)
        knob = site.moved(0.14 * (index - 1.5), _DEPTH - 0.01)
        plan.add("StoveKnob", knob, bottom=top - 0.11, controlledObjects=[burner["objectId"]])
