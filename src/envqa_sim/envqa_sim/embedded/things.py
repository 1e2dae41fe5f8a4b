"""Making and moving entries of the metadata's `objects`. Each function returns a new entry."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from envqa_sim.embedded.catalogue import ABILITIES, CATALOGUE
from envqa_sim.embedded.geometry import Bounds, Point, Thing, point, rotation_matrix, xyz

_STATES = ("isToggled", "isBroken", "isFilledWithLiquid", "isDirty", "isUsedUp", "isCooked", "isSliced", "isOpen")
BLANK: Thing = {
    **dict.fromkeys((*ABILITIES.values(), *_STATES, "visible", "isInteractable", "isPickedUp", "isMoving"), False),
    **dict.fromkeys(("fillLiquid", "salientMaterials", "receptacleObjectIds", "parentReceptacles", "colour"), None),
    **dict.fromkeys(("controlledObjects", "objectOrientedBoundingBox"), None),
    **dict.fromkeys(("openness", "distance", "mass"), 0.0),
    "temperature": "RoomTemp",
    "assetId": "",
}
_TILT_THAT_RAISES = ((0.0, 90.0), (0.0, 0.0), (270.0, 0.0))  # about x and z, by the local axis that ends upright


def object_id(object_type: str, position: Sequence[float]) -> str:
    return "|".join((object_type, *(f"{value:+06.2f}".replace("-00.00", "00.00") for value in position)))


def is_loose(thing: Thing) -> bool:
    return bool(thing["pickupable"] or thing["moveable"])


def is_shut(thing: Thing) -> bool:
    """Whether it hides its contents. A toilet's lid does not cover its tank."""
    return bool(thing["openable"] and not thing["isOpen"] and thing["objectType"] != "Toilet")


def new_thing(object_type: str, name: str, base: Point, yaw: float = 0.0, size: Point | None = None) -> Thing:
    """An object in its plain state, with the middle of its underside at `base`."""
    kind = CATALOGUE[object_type]
    size = size or kind.size
    thing = {
        **BLANK,
        **dict.fromkeys(kind.abilities, True),
        "name": name,
        "objectType": object_type,
        "objectId": object_id(object_type, base),
        "mass": kind.mass,
        "receptacleObjectIds": [] if "receptacle" in kind.abilities else None,
    }
    return thing | _pose_fields(thing, Bounds.around((0.0, size[1] / 2, 0.0), size), base, (0.0, yaw, 0.0))


def local_bounds(thing: Thing) -> Bounds:
    """Its box in its own axes, about its pivot."""
    oriented = thing["objectOrientedBoundingBox"]
    corners = np.array(oriented["cornerPoints"]) if oriented else Bounds.of(thing).corners()
    return Bounds.enclosing((corners - point(thing["position"])) @ rotation_matrix(point(thing["rotation"])))


def posed(thing: Thing, position: Sequence[float], rotation: Sequence[float]) -> Thing:
    if np.allclose(rotation, point(thing["rotation"]), atol=0.5):  # a real box is tighter than one worked out
        return shifted(thing, np.subtract(position, point(thing["position"])).tolist())
    unshaped = {key: value for key, value in thing.items() if key != "slabs"}
    return {**unshaped, **_pose_fields(thing, local_bounds(thing), position, rotation)}


def shifted(thing: Thing, offset: Sequence[float]) -> Thing:
    dx, dy, dz = map(float, offset)
    (x, y, z), box, oriented = point(thing["position"]), Bounds.of(thing), thing["objectOrientedBoundingBox"]
    moved = Bounds(box.x0 + dx, box.y0 + dy, box.z0 + dz, box.x1 + dx, box.y1 + dy, box.z1 + dz)
    if oriented:
        oriented = {"cornerPoints": [[a + dx, b + dy, c + dz] for a, b, c in oriented["cornerPoints"]]}
    if "slabs" in thing:
        thing = {**thing, "slabs": [[x0 + dx, z0 + dz, x1 + dx, z1 + dz] for x0, z0, x1, z1 in thing["slabs"]]}
    return {
        **thing,
        "position": xyz((x + dx, y + dy, z + dz)),
        "axisAlignedBoundingBox": moved.as_metadata(),
        "objectOrientedBoundingBox": oriented,
    }


def base_of(thing: Thing) -> Point:
    """The middle of its underside."""
    box = Bounds.of(thing)
    return box.centre[0], box.y0, box.centre[2]


def stood_at(thing: Thing, base: Sequence[float]) -> Thing:
    return shifted(thing, np.subtract(base, base_of(thing)).tolist())


def turned(thing: Thing, yaw: float, upright_axis: int | None = None) -> Thing:
    """Level and heading `yaw`, with the given local axis upright, or else the one that nearly is."""
    if upright_axis is None:
        upright_axis = int(np.abs(rotation_matrix(point(thing["rotation"]))[1]).argmax())
    about_x, about_z = _TILT_THAT_RAISES[upright_axis]
    return posed(thing, point(thing["position"]), (about_x, yaw % 360, about_z))


def _pose_fields(thing: Thing, local: Bounds, position: Sequence[float], rotation: Sequence[float]) -> dict[str, Any]:
    corners = local.corners() @ rotation_matrix(rotation).T + position
    return {
        "position": xyz(position),
        "rotation": xyz(rotation),
        "axisAlignedBoundingBox": Bounds.enclosing(corners).as_metadata(),
        "objectOrientedBoundingBox": {"cornerPoints": corners.tolist()} if is_loose(thing) else None,
    }
