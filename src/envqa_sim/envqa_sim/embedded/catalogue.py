"""What each type of object can do, and its typical size and mass, as measured in the iTHOR rooms."""

from dataclasses import dataclass

from envqa_sim.embedded.geometry import Point

ABILITIES = {
    "p": "pickupable", "m": "moveable", "r": "receptacle", "o": "openable", "t": "toggleable", "b": "breakable",
    "s": "sliceable", "d": "dirtyable", "c": "cookable", "u": "canBeUsedUp", "f": "canFillWithLiquid",
    "H": "isHeatSource", "C": "isColdSource",
}  # fmt: skip

# Type, abilities, width x height x depth in centimetres, kilograms.
_TABLE = """
AlarmClock p 20x15x9 .8;      AluminumFoil p 28x5x6 .9;      Apple ps 10x10x10 .2;         ArmChair mr 87x91x89 28
BaseballBat p 7x7x85 .9;      BasketBall p 24x24x24 .6;      Bathtub - 165x58x80 0;        BathtubBasin r 145x46x60 0
Bed mrd 150x90x210 30;        Blinds o 100x120x4 0;          Book po 21x4x28 .5;           Boots p 26x40x28 .7
Bottle pbf 9x25x9 .2;         Bowl prbdf 19x8x19 .47;        Box pro 38x26x34 .3;          Bread ps 15x13x28 .7
ButterKnife p 3x1x24 .08;     CD p 12x1x12 .015;             Cabinet ro 50x66x40 0;        Candle pt 5x14x5 .2
CellPhone ptb 8x1x15 .16;     Chair mr 47x88x50 10;          Cloth pd 21x5x18 .045;        CoffeeMachine mrtH 28x38x34 5
CoffeeTable mr 114x44x64 11;  CounterTop r 120x4x62 0;       CreditCard p 9x1x6 .006;      Cup prbdf 10x14x10 .4
Curtains - 140x210x12 0;      Desk mr 140x78x66 34;          DeskLamp mt 26x46x26 2.1;     Desktop mtb 80x55x25 2.5
DiningTable mr 145x78x92 85;  DishSponge p 7x3x12 .03;       DogBed mr 80x21x66 1;         Drawer ro 49x19x37 0
Dresser mr 130x92x52 57;      Dumbbell p 12x12x32 4.5;       Egg pbs 5x7x5 .055;           Faucet t 16x26x24 0
Floor r 500x10x500 1;         FloorLamp mt 44x175x44 3.9;    Footstool pr 28x30x28 4;      Fork p 3x2x22 .04
Fridge roC 86x187x72 0;       GarbageBag m 48x54x48 3.5;     GarbageCan mr 36x46x34 .7;    HandTowel p 16x38x4 .08
HandTowelHolder r 17x18x6 0;  HousePlant mf 34x56x34 3;      Kettle pof 19x19x21 .8;       KeyChain p 12x1x7 .075
Knife p 5x2x31 .18;           Ladle p 9x6x27 .08;            Laptop potb 38x26x30 2.3;     LaundryHamper mro 52x70x42 2
Lettuce ps 16x16x19 .47;      LightSwitch t 10x14x2 0;       Microwave mrotH 60x35x38 7;   Mirror bd 56x85x4 0
Mug prbdf 13x10x10 1;         Newspaper p 28x2x18 .2;        Ottoman mr 76x43x52 10;       Painting - 86x70x4 0
Pan prd 26x5x42 .67;          PaperTowelRoll pu 11x22x11 .22; Pen p 2x2x17 .006;           Pencil p 1x1x18 .006
PepperShaker p 6x11x6 .14;    Pillow p 44x14x33 .7;          Plate prbd 24x2x24 .62;       Plunger p 15x54x15 1
Poster - 60x76x2 0;           Pot prdf 30x15x25 .57;         Potato psc 8x7x11 .18;        RemoteControl p 6x2x21 .15
RoomDecor m 33x140x33 2.7;    Safe mro 46x50x46 10;          SaltShaker p 6x11x6 .4;       ScrubBrush p 12x46x12 .19
Shelf r 80x30x32 0;           ShelvingUnit m 90x148x38 22;   ShowerCurtain o 70x170x6 0;   ShowerDoor ob 80x196x5 0
ShowerGlass b 90x196x4 0;     ShowerHead t 14x24x25 0;       SideTable mr 56x64x42 11;     Sink - 66x18x48 0
SinkBasin r 58x16x38 0;       SoapBar p 6x3x9 .11;           SoapBottle pu 9x21x8 .4;      Sofa mr 215x92x93 100
Spatula p 7x2x30 .065;        Spoon p 4x2x20 .04;            SprayBottle p 7x25x11 .11;    Statue pb 18x32x14 1
Stool mr 34x66x34 3.2;        StoveBurner rH 22x2x22 0;      StoveKnob t 6x6x4 0;          TVStand mr 130x60x48 11
TableTopDecor p 34x14x26 5.4; TeddyBear p 34x36x28 .9;       Television mtb 105x70x22 9.8; TennisRacket p 26x3x66 .31
TissueBox pu 20x13x11 .35;    Toaster mrtH 20x20x30 5;       Toilet ro 50x92x80 0;         ToiletPaper pu 11x11x11 .2
ToiletPaperHanger r 20x8x12 0; Tomato ps 10x9x10 .12;        Towel p 41x58x5 .57;          TowelHolder r 64x5x11 0
VacuumCleaner m 32x105x34 6.8; Vase pb 16x25x16 1;           Watch p 8x3x6 .07;            WateringCan pf 15x21x32 1
Window b 110x120x8 0;         WineBottle pbf 8x32x8 1.2
AppleSliced p 9x9x3 .06;      BreadSliced pc 15x13x2 .07;    EggCracked pc 11x2x11 .05;    LettuceSliced p 15x15x2 .06
PotatoSliced pc 8x7x1 .02;    TomatoSliced p 10x9x1 .02
"""


@dataclass(frozen=True, slots=True)
class TypeProfile:
    abilities: frozenset[str]  # the metadata's flags that are true
    size: Point  # metres, with z from back to front
    mass: float


def _entry(row: str) -> tuple[str, TypeProfile]:
    name, letters, size, mass = row.split()
    width, height, depth = (int(centimetres) / 100 for centimetres in size.split("x"))
    return name, TypeProfile(
        frozenset(ABILITIES[letter] for letter in letters.strip("-")), (width, height, depth), float(mass)
    )


CATALOGUE = dict(_entry(row) for line in _TABLE.strip().splitlines() for row in line.split(";"))

WALL_HUNG = frozenset({"Blinds", "Curtains", "LightSwitch", "Mirror", "Painting", "Poster", "Window"})
OPEN_WHEN_NEW = frozenset({"Box", "Laptop"})
