"""Where things stand on and in a receptacle. The world places by these rules and the renderer draws by them."""

from envqa_sim.embedded.geometry import Bounds, Thing, ahead
from envqa_sim.embedded.things import shifted

BOARD = 0.02  # metres: the thickness of a wall, floor or shelf of a container

FRONT_OPENING = frozenset({"Cabinet", "Fridge", "Microwave", "Safe"})
TOP_OPENING = frozenset({"Drawer", "SinkBasin", "BathtubBasin", "GarbageCan", "LaundryHamper", "Box"})
VESSELS = frozenset({"Bowl", "Cup", "Mug", "Pan", "Plate", "Pot"})
HANGERS = frozenset({"HandTowelHolder", "TowelHolder", "ToiletPaperHanger"})

# The height of the supporting surface as a share of the box's, for types that do not carry things on top.
_LEVEL_SHARE = {
    "ArmChair": 0.48, "Bed": 0.65, "Chair": 0.52, "CoffeeMachine": 0.1, "DogBed": 0.4, "Sofa": 0.48, "Toaster": 0.55,
    "Bowl": 0.15, "Cup": 0.1, "Mug": 0.1, "Pan": 0.25, "Plate": 0.6, "Pot": 0.08, "Microwave": 0.29, "Safe": 0.12,
}  # fmt: skip
_FRIDGE_SHARES = (0.22, 0.41, 0.59, 0.76)
_SHELF_SPACING = 0.42  # a cabinet gets a shelf for each such height


def facing(thing: Thing) -> float:
    """The heading of its front, to the nearest right angle."""
    return float(round(thing["rotation"]["y"] / 90) % 4 * 90)


def depth(thing: Thing) -> float:
    """From front to back."""
    return Bounds.of(thing).size[0 if facing(thing) % 180 else 2]


def drawer_travel(drawer: Thing) -> float:
    """How far a drawer slides out. The box of an open one has already moved by this much."""
    return min(0.75 * depth(drawer), 0.35)


def slid(drawer: Thing, openness: float) -> Thing:
    """The drawer where it would be if it were that far open."""
    (x, z), travel = ahead(facing(drawer)), (openness - drawer["openness"]) * drawer_travel(drawer)
    return shifted(drawer, (x * travel, 0.0, z * travel))


def support_levels(thing: Thing) -> tuple[float, ...]:
    """The world heights of the surfaces that things stand on, lowest first."""
    box, kind = Bounds.of(thing), thing["objectType"]
    height = box.size[1]
    if "supportHeight" in thing:  # measured from what stood on it in a real room
        return (box.y0 + thing["supportHeight"],)
    if kind == "Fridge":
        return tuple(box.y0 + share * height for share in _FRIDGE_SHARES)
    if kind == "Cabinet":
        count = max(1, int(height / _SHELF_SPACING))
        return tuple(box.y0 + BOARD + height * index / count for index in range(count))
    if kind in _LEVEL_SHARE:
        return (box.y0 + _LEVEL_SHARE[kind] * height,)
    if kind == "Shelf":  # its box is the board alone, or the space above the board
        return (box.y1 if height < 0.06 else box.y0 + BOARD / 2,)
    if kind in TOP_OPENING:
        return (box.y0 + min(BOARD, height / 4),)
    return (box.y1,)


def slabs(thing: Thing) -> list[Bounds]:
    """The parts of its box that it fills: all of it, unless it is a counter that turns a corner."""
    box = Bounds.of(thing)
    return [Bounds(x0, box.y0, z0, x1, box.y1, z1) for x0, z0, x1, z1 in thing.get("slabs", ())] or [box]


def spaces(thing: Thing) -> list[Bounds]:
    """The room that a receptacle offers: each box's bottom is a supporting surface, and its top the headroom."""
    box, kind = Bounds.of(thing), thing["objectType"]
    levels = support_levels(thing)
    tops = (*levels[1:], box.y1 if kind in FRONT_OPENING or kind == "Drawer" else levels[-1] + 2.0)
    return [
        _usable(thing, slab)._replace(y0=level, y1=top)
        for slab in slabs(thing)
        for level, top in zip(levels, tops, strict=True)
    ]


def screens(thing: Thing) -> list[Bounds]:
    """The parts of an open container that can hide what is in it."""
    box, kind = Bounds.of(thing), thing["objectType"]
    sides = {
        0.0: box._replace(z0=box.z1 - BOARD),
        90.0: box._replace(x0=box.x1 - BOARD),
        180.0: box._replace(z1=box.z0 + BOARD),
        270.0: box._replace(x1=box.x0 + BOARD),
    }
    if kind in TOP_OPENING:
        return list(sides.values())
    if kind in FRONT_OPENING:
        del sides[facing(thing)]
        return [*sides.values(), *(box._replace(y0=y - BOARD, y1=y) for y in (*support_levels(thing), box.y1))]
    return []


def _usable(thing: Thing, box: Bounds) -> Bounds:
    """Without the walls, arms, backs and rims."""
    kind = thing["objectType"]
    long = depth(thing)
    wide = box.area / max(long, 1e-6)
    side, front, back = {
        "ArmChair": (0.22 * wide, 0.05, 0.35 * long),
        "Sofa": (0.25, 0.05, 0.35 * long),
        "Chair": (0.04, 0.02, 0.2 * long),
        "Bed": (0.12, 0.12, 0.15),
        "Toilet": (0.04, 0.76 * long, 0.01),  # the top of the tank
        "Fridge": (0.18 * wide, 0.33 * long, 0.06),
        "Microwave": (0.15 * wide, 0.25 * long, 0.03),
        "CoffeeMachine": (0.2 * wide, 0.08 * long, 0.45 * long),
        "Drawer": (BOARD, BOARD, long - drawer_travel(thing)),  # the part that comes out
    }.get(kind, (BOARD, BOARD, BOARD))
    left = 0.33 * wide if kind == "Microwave" else side  # its controls are on the viewer's right
    margins = [(back, front), (left, side), (front, back), (side, left)]  # along an axis, as it turns
    quarter = int(facing(thing) // 90)
    x0, x1 = _trimmed(box.x0, box.x1, margins[(1 - quarter) % 4])
    z0, z1 = _trimmed(box.z0, box.z1, margins[-quarter])
    return box._replace(x0=x0, x1=x1, z0=z0, z1=z1)


def _trimmed(low: float, high: float, margins: tuple[float, float]) -> tuple[float, float]:
    scale = min(1.0, 0.9 * (high - low) / sum(margins))
    return low + scale * margins[0], high - scale * margins[1]
