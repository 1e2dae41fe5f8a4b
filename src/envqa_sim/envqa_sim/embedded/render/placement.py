"""The box that each object's sketch fills, turned so that the shape stands the way that it was drawn."""

from typing import NamedTuple

import numpy as np

from envqa_sim.embedded.catalogue import WALL_HUNG
from envqa_sim.embedded.render.blocks import Block
from envqa_sim.embedded.render.camera import Camera, vector
from envqa_sim.embedded.render.meshes import Floats
from envqa_sim.embedded.render.parts import rotation
from envqa_sim.interface import Metadata

_THINNEST = 0.006  # metres; anything less would vanish between pixels
_ACROSS_THE_VIEW = rotation(x=-55) @ rotation(y=-70)
# iTHOR's models of these have no common axes. Their shapes lie flat, with the longest side along z.
LYING = frozenset(
    """AluminumFoil AppleSliced BaseballBat Bread BreadSliced ButterKnife CellPhone CreditCard DishSponge Dumbbell Fork
    KeyChain Knife LettuceSliced Pen Pencil Potato PotatoSliced RemoteControl SoapBar Spatula Spoon TennisRacket
    TomatoSliced""".split()  # noqa: SIM905
)
_ON_WALLS = WALL_HUNG - {"Curtains"}
_PANELS = WALL_HUNG | {"ShowerCurtain", "ShowerDoor", "ShowerGlass"}
_UNTURNED = frozenset({"Bathtub", "BathtubBasin", "CounterTop", "Faucet", "ShowerHead", "Sink", "SinkBasin"})


class Placement(NamedTuple):
    centre: Floats
    axes: Floats  # columns: the sketch's x, y and z in the room
    size: Floats

    def fraction(self, points: Floats) -> Floats:
        """Points of the room in the sketch's coordinates."""
        return np.asarray((points - self.centre) @ self.axes / self.size + 0.5)

    def local(self, block: Block) -> Block:
        ends = np.array(block)
        middle = self.fraction(ends.mean(axis=1))
        half = (ends[:, 1] - ends[:, 0]) @ np.abs(self.axes) / self.size / 2
        x, y, z = zip((middle - half).tolist(), (middle + half).tolist(), strict=True)
        return x, y, z


def block_of(box: Metadata) -> Block:
    centre, size = box["center"], box["size"]
    x, y, z = ((centre[axis] - size[axis] / 2, centre[axis] + size[axis] / 2) for axis in "xyz")
    return x, y, z


def filling(block: Block) -> Placement:
    ends = np.array(block)
    return Placement(ends.mean(axis=1), np.eye(3), np.maximum(ends[:, 1] - ends[:, 0], _THINNEST))


def place(thing: Metadata, room: Placement) -> Placement:
    kind, angles = thing["objectType"], thing["rotation"]
    if kind == "Floor":
        return room
    if kind in _PANELS:
        return _facing_the_room(thing, room)
    if thing.get("objectOrientedBoundingBox") and kind not in _UNTURNED:
        axes = rotation(angles["x"], angles["y"], angles["z"])
        corners = np.array(thing["objectOrientedBoundingBox"]["cornerPoints"]) @ axes
        low, high = corners.min(axis=0), corners.max(axis=0)
        placement = Placement(axes @ (low + high) / 2, axes, np.maximum(high - low, _THINNEST))
    else:
        placement = _squared(thing, 0 if kind in _UNTURNED else round(angles["y"] / 90) * 90)
    return _laid_flat(placement) if kind in LYING else placement


def shown_in_hand(placement: Placement, camera: Camera) -> Placement:
    """A flat thing, held across the view with its face to the camera. End on, a knife would be a hairline."""
    return placement._replace(axes=camera.axes @ _ACROSS_THE_VIEW)


def _squared(thing: Metadata, yaw: float) -> Placement:
    box, axes = thing["axisAlignedBoundingBox"], rotation(y=yaw)
    return Placement(vector(box["center"]), axes, np.maximum(vector(box["size"]) @ np.abs(axes), _THINNEST))


def _laid_flat(placement: Placement) -> Placement:
    thin, middle, long = np.argsort(placement.size.round(4), kind="stable")
    up, along = placement.axes[:, thin], placement.axes[:, long]
    up = -up if up[1] < -0.1 else up
    axes = np.column_stack([np.cross(up, along), up, along])
    return Placement(placement.centre, axes, placement.size[[middle, thin, long]])


def _facing_the_room(thing: Metadata, room: Placement) -> Placement:
    box = thing["axisAlignedBoundingBox"]
    inwards = room.centre - vector(box["center"])
    if box["size"]["x"] < box["size"]["z"]:
        centre, axes, size = _squared(thing, 90 if inwards[0] > 0 else 270)
    else:
        centre, axes, size = _squared(thing, 0 if inwards[2] > 0 else 180)
    if thing["objectType"] not in _ON_WALLS:
        return Placement(centre, axes, size)
    # Walls have no holes, so what is set into one is brought out to its face.
    front, depth = axes[:, 2], min(max(size[2], 0.015), 0.05)
    wall = room.centre @ front - room.size @ np.abs(front) / 2
    proud = 0.055 if thing["objectType"] == "Blinds" else 0.001
    back = max(centre @ front - depth / 2, wall + proud)
    return Placement(centre + front * (back + depth / 2 - centre @ front), axes, np.array((*size[:2], depth)))
