"""Names of iTHOR's objects.

A type is spelled `ButterKnife` by the simulator, `butterknife` in records (as ALFRED's plans do) and "butter knife"
in English.
"""

import re

_TYPES = """
AlarmClock AluminumFoil Apple ArmChair BaseballBat BasketBall Bathtub BathtubBasin Bed Blinds Book Boots Bottle Bowl
Box Bread ButterKnife CD Cabinet Candle CellPhone Chair Cloth CoffeeMachine CoffeeTable CounterTop CreditCard Cup
Curtains Desk DeskLamp Desktop DiningTable DishSponge DogBed Drawer Dresser Dumbbell Egg Faucet Floor FloorLamp
Footstool Fork Fridge GarbageBag GarbageCan HandTowel HandTowelHolder HousePlant Kettle KeyChain Knife Ladle Laptop
LaundryHamper Lettuce LightSwitch Microwave Mirror Mug Newspaper Ottoman Painting Pan PaperTowelRoll Pen Pencil
PepperShaker Pillow Plate Plunger Poster Pot Potato RemoteControl RoomDecor Safe SaltShaker ScrubBrush Shelf
ShelvingUnit ShowerCurtain ShowerDoor ShowerGlass ShowerHead SideTable Sink SinkBasin SoapBar SoapBottle Sofa Spatula
Spoon SprayBottle Statue Stool StoveBurner StoveKnob TVStand TableTopDecor TeddyBear Television TennisRacket TissueBox
Toaster Toilet ToiletPaper ToiletPaperHanger Tomato Towel TowelHolder VacuumCleaner Vase Watch WateringCan Window
WineBottle
"""
OBJECT_TYPES = tuple(_TYPES.split())
# Names that ALFRED or Env-QA use, and iTHOR's list of types lacks.
EXTRA_NAMES = ("glassbottle", "cart", "water", "coffee", "wine")

_TYPE_OF_NAME = {object_type.lower(): object_type for object_type in OBJECT_TYPES} | {"glassbottle": "Bottle"}
_IRREGULAR_WORDS = {"glassbottle": "glass bottle"}  # ALFRED's name for what AI2-THOR 5 calls Bottle
_PLURALS = {"knife": "knives", "potato": "potatoes", "tomato": "tomatoes", "bread": "loaves of bread"}
PIECE_ENDINGS = ("Sliced", "Cracked")  # of the types of what a whole falls into
_PIECE = re.compile(rf"({'|'.join(PIECE_ENDINGS)})(_\d+)?$")
_OBJECT_ID = re.compile(r"[A-Za-z]\w*(?:\|[+-]?\w+(?:\.\d+)?)+")


def record_name(object_type: str) -> str:
    """`ButterKnife` as `butterknife`. A piece goes by the name of the whole: `AppleSliced` is `apple`."""
    return _PIECE.sub("", object_type).lower()


def record_name_of_id(object_id: str) -> str:
    """An id is `Type|x|y|z`, followed for a basin or a slice by `|ItsOwnType`."""
    parts = object_id.split("|")
    return record_name(parts[-1] if parts[-1][:1].isalpha() else parts[0])


def is_piece_id(object_id: str) -> bool:
    return _PIECE.search(object_id) is not None


def object_type(name: str) -> str | None:
    """The simulator's type for a name in any of the three spellings, or None if there is no such type."""
    return _TYPE_OF_NAME.get(re.sub(r"[\s_-]", "", name.lower()))


def english(name: str) -> str:
    """`butterknife` as "butter knife", and `tvstand` as "tv stand". Other names are only lowered."""
    spelled = _IRREGULAR_WORDS.get(name.lower()) or _TYPE_OF_NAME.get(name.lower(), name)
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", spelled).lower()


def with_article(words: str) -> str:
    return f"{'an' if words[0] in 'aeiou' else 'a'} {words}"


def plural(words: str) -> str:
    head, space, last = words.rpartition(" ")
    return head + space + _PLURALS.get(last, last + ("es" if last.endswith(("x", "ch", "ss")) else "s"))


def with_names_for_ids(message: str) -> str:
    """A simulator's message as a person would put it: `Mug|+01.20|+00.90|-01.00` becomes "the mug"."""
    return _OBJECT_ID.sub(lambda match: f"the {english(record_name_of_id(match[0]))}", message)
