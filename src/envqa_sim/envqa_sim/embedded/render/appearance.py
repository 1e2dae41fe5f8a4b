"""What each object is made of, its colour and which variant of its shape it has. Needs no MuJoCo."""

import random
import re
from functools import lru_cache
from typing import NamedTuple

from envqa_sim.embedded.render.paints import RGB, Paint, finish
from envqa_sim.interface import Metadata
from envqa_sim.room_names import is_unseen

PLAIN = "plain"  # the look that has no style
VARIANTS = 4  # of every shape; the last is found only in unseen rooms
_UNSEEN_VARIANT_SHARE = 0.4

_BRIGHT = "black blue gray green purple red pink white yellow orange"
_COLOURS_OF_MATERIAL = {
    "Ceramic": "white white white blue green red yellow pink black orange purple",
    "Fabric": f"{_BRIGHT} brown",
    "Glass": "transparent transparent transparent green blue brown purple",
    "Leather": "brown brown black white red",
    "Marble": "white white gray black green pink",
    "Metal": "silver silver silver silver gold gold black red blue",
    "Paper": f"{_BRIGHT} brown white",
    "Pottery": "brown orange gray red",
    "Soap": "white pink green blue yellow purple",
    "Sponge": "yellow green blue pink orange purple",
    "Tile": "white gray blue green brown",
    "Wood": "brown brown brown brown brown white black gray",
}
# A key lists the choices: a material, with its colours in brackets where they are not that material's usual ones.
_TYPES_OF_CHOICES = {
    "Food(red red green yellow)": "Apple",
    "Food(red red red orange yellow green)": "Tomato",
    "Food(green green green purple)": "Lettuce",
    "Food(brown brown yellow red purple)": "Potato",
    "Food(brown brown yellow orange)": "Bread",
    "Food(white white brown)": "Egg",
    "Ceramic Ceramic Glass Plastic Pottery Metal": "Cup Vase PepperShaker SaltShaker SoapBottle",
    "Ceramic Ceramic Glass Plastic Pottery Wood": "Bowl Plate TableTopDecor",
    "Ceramic Ceramic Plastic Pottery Metal": "Mug",
    "Ceramic Pottery Plastic": "HousePlant RoomDecor",
    "Ceramic(white white white white pink blue) Marble(white gray)": "Bathtub Toilet",
    "Ceramic(white white white black blue) Metal(silver)": "Sink",
    "Glass": "Bottle WineBottle",
    "Glass(transparent transparent blue green)": "ShowerDoor ShowerGlass",
    "Metal": "Pan Pot Safe Dumbbell",
    "Metal(silver silver gold black)": "Faucet ShowerHead HandTowelHolder TowelHolder ToiletPaperHanger",
    "Metal(silver silver gold)": "ButterKnife Knife AluminumFoil KeyChain",
    "Metal(black black gray silver)": "StoveBurner",
    "Metal(silver silver gold) Metal(silver) Plastic Wood(brown)": "Fork Spoon Ladle Spatula",
    "Metal Plastic": """AlarmClock CD CellPhone CoffeeMachine DeskLamp Desktop FloorLamp GarbageCan Kettle Laptop Pen
        StoveKnob TennisRacket Toaster VacuumCleaner Watch WateringCan""",
    "Metal(silver silver black red) Plastic(white white black gray blue yellow)": "Fridge Microwave Television",
    "Metal Wood": "BaseballBat Mirror Painting",
    "Metal(gold silver black) Marble Pottery Wood": "Statue",
    "Plastic": "CreditCard GarbageBag RemoteControl ScrubBrush SprayBottle ShowerCurtain",
    "Plastic(white white gray black yellow) Metal(silver gold)": "LightSwitch",
    "Plastic(white white gray green) Wood": "Blinds Window",
    "Rubber(orange orange orange brown blue red)": "BasketBall",
    "Rubber": "Plunger Boots",
    "Paper": "Book Poster TissueBox",
    "Paper(brown brown brown white blue red)": "Box",
    "Paper(white white white gray pink yellow)": "Newspaper PaperTowelRoll ToiletPaper",
    "Fabric": "Bed Cloth Curtains DogBed HandTowel LaundryHamper Pillow TeddyBear Towel",
    "Fabric Fabric Leather": "ArmChair Sofa Ottoman",
    "Wood Wood Wood(blue green red white)": "Cabinet",
    "Wood(yellow yellow red blue green brown)": "Pencil",
    "Wood Wood Wood Metal Plastic": "Chair Footstool Stool Desk TVStand SideTable",
    "Wood Wood Wood Marble Plastic(white black red)": "CoffeeTable DiningTable",
    "Marble Marble Wood Tile": "CounterTop",
    "Wood(brown brown brown gray) Tile Marble(white gray black)": "Floor",
    "Soap": "SoapBar",
    "Sponge": "DishSponge",
    "Wax(white white red yellow purple green pink)": "Candle",
}
_CHOICES = {
    object_type: re.findall(r"(\w+)(?:\((.*?)\))?", choices)
    for choices, object_types in _TYPES_OF_CHOICES.items()
    for object_type in object_types.split()
}
# These are parts of one suite, and look like the type that is named.
_SUITES = {"SinkBasin": "Sink", "BathtubBasin": "Bathtub"} | dict.fromkeys(
    ("Drawer", "Dresser", "Shelf", "ShelvingUnit"), "Cabinet"
)
# Within a room these match one another, and food matches its own pieces.
_MATCHING = {
    *_SUITES.values(), "Apple", "Blinds", "Bread", "Chair", "CounterTop", "Curtains", "Egg", "Floor", "Lettuce",
    "Potato", "StoveBurner", "StoveKnob", "Tomato", "Window",
}  # fmt: skip
# Only a frame, a pot or a rind of these takes the look's colour, so nobody would call them by it.
_MANY_COLOURED = {
    "AppleSliced", "BreadSliced", "Desktop", "EggCracked", "HousePlant", "Mirror", "Painting", "Poster", "PotatoSliced",
    "RoomDecor", "StoveBurner", "TableTopDecor", "Television", "Window",
}  # fmt: skip


class Appearance(NamedTuple):
    colour: str
    material: str
    paint: Paint
    variant: int
    seed: int  # for the details


def appearance(scene: str, seed: int, object_metadata: Metadata) -> tuple[str | None, tuple[str, ...]]:
    """The colour of most of the object, if it has one, and its material as `salientMaterials` spells it."""
    look = look_of(scene, seed, object_metadata["objectType"], object_metadata["name"])
    return None if object_metadata["objectType"] in _MANY_COLOURED else look.colour, (look.material,)


@lru_cache(maxsize=1024)
def look_of(scene: str, seed: int, object_type: str, name: str = "") -> Appearance:
    whole = object_type.removesuffix("Sliced").removesuffix("Cracked")
    family = _SUITES.get(whole, whole)
    chance = random.Random(f"{scene.removesuffix('_physics')}/{seed}/{family}/{'' if family in _MATCHING else name}")
    material, colours = chance.choice(_CHOICES.get(family, [("Plastic", "")]))
    colour = chance.choice((colours or _COLOURS_OF_MATERIAL.get(material, _BRIGHT)).split())
    variant = chance.randrange(VARIANTS - 1)
    if is_unseen(scene) and chance.random() < _UNSEEN_VARIANT_SHARE:
        variant = VARIANTS - 1
    return Appearance(colour, material, _paint(family, material, colour, chance), variant, chance.getrandbits(32))


def _paint(family: str, material: str, colour: str, chance: random.Random) -> Paint:
    """One of many shades that would all be called by the colour's name."""
    brightness = chance.uniform(0.7, 1.35) if colour == "brown" else chance.uniform(0.9, 1.08)
    red, green, blue = (channel * chance.uniform(0.975, 1.025) for channel in RGB[colour])
    if family in ("Bread", "Potato"):  # earthy, whatever their colour
        red, green, blue = 0.65 * red + 0.22, 0.65 * green + 0.16, 0.65 * blue + 0.09
    return finish(material, (red, green, blue)).shaded(brightness)
