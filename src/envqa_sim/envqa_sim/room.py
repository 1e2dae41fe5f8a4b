"""One snapshot of a simulator's metadata, with the relations that AI2-THOR leaves to be worked out."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from envqa.ithor.names import PIECE_ENDINGS, record_name
from envqa_sim.interface import CAMERA_HEIGHT, Metadata

Thing = Mapping[str, Any]  # one entry of the metadata's `objects`

# Closed, these hide what is in them. A toilet or a laptop also closes, but hides nothing.
ENCLOSURES = frozenset({"Box", "Cabinet", "Drawer", "Fridge", "LaundryHamper", "Microwave", "Safe"})
_ON_THE_FLOOR = 0.05  # metres


class Point(NamedTuple):
    """Metres in Unity's axes: y is up."""

    x: float
    y: float
    z: float

    @classmethod
    def of(cls, vector: Mapping[str, float]) -> "Point":
        return cls(vector["x"], vector["y"], vector["z"])

    def ground_distance(self, other: "Point") -> float:
        return math.hypot(self.x - other.x, self.z - other.z)


class Extent(NamedTuple):
    """An axis-aligned box."""

    centre: Point
    size: Point = Point(0.0, 0.0, 0.0)

    @classmethod
    def of(cls, thing: Thing) -> "Extent":
        box = thing["axisAlignedBoundingBox"]
        size = Point.of(box["size"])
        return cls(Point.of(box["center"] if any(size) else thing["position"]), size)  # see `is_shattered`

    def gaps(self, other: "Extent") -> Point:
        """The free space between the two along each axis."""
        (a, a_size), (b, b_size) = self, other
        return Point(
            max(0.0, abs(a.x - b.x) - (a_size.x + b_size.x) / 2),
            max(0.0, abs(a.y - b.y) - (a_size.y + b_size.y) / 2),
            max(0.0, abs(a.z - b.z) - (a_size.z + b_size.z) / 2),
        )

    def entry(self, start: Point, end: Point) -> float:
        """The share of the way from `start` to `end` at which the line enters the box; infinite if it does not."""
        enters, leaves = 0.0, 1.0
        for a, b, centre, size in zip(start, end, self.centre, self.size, strict=True):
            near, far = sorted((centre + side * size / 2 - a) / ((b - a) or 1e-9) for side in (-1, 1))
            enters, leaves = max(enters, near), min(leaves, far)
        return enters if enters <= leaves else math.inf

    def gap(self, other: "Extent") -> float:
        return math.hypot(*self.gaps(other))

    def ground_gap(self, other: "Extent") -> float:
        gaps = self.gaps(other)
        return math.hypot(gaps.x, gaps.z)


def name_of(thing: Thing) -> str:
    return record_name(thing["objectType"])


def is_piece(thing: Thing) -> bool:
    return bool(thing["objectType"].endswith(PIECE_ENDINGS))


def is_shattered(thing: Thing) -> bool:
    """Unity swaps a broken mug, say, for shards that are no object. The mug stays listed, with an empty box."""
    return bool(thing["isBroken"]) and not any(Extent.of(thing).size)


def is_shut(thing: Thing) -> bool:
    return thing["objectType"] in ENCLOSURES and thing["openable"] and not thing["isOpen"]


def whole_id(piece: Thing) -> str:
    return str(piece["objectId"].rpartition("|")[0])


class Room:
    def __init__(self, metadata: Metadata) -> None:
        self.metadata = metadata
        agent = metadata["agent"]
        self.position = Point.of(agent["position"])
        self.heading: float = round(agent["rotation"]["y"], 2) % 360
        self.horizon: float = round(agent["cameraHorizon"], 2)  # degrees below level
        inventory = metadata.get("inventoryObjects")
        self.held_id: str = inventory[0]["objectId"] if inventory else ""

    def __getitem__(self, object_id: str) -> Thing:
        return self.listed[object_id]

    @property
    def camera(self) -> Point:
        return self.position._replace(y=self.position.y + CAMERA_HEIGHT)

    @cached_property
    def listed(self) -> dict[str, Thing]:
        return {thing["objectId"]: thing for thing in self.metadata["objects"]}

    @cached_property
    def things(self) -> dict[str, Thing]:
        """What is really there: AI2-THOR goes on listing an object after it has been cut into pieces."""
        gone = {whole_id(thing) for thing in self.listed.values() if is_piece(thing)}
        return {key: thing for key, thing in self.listed.items() if key not in gone} if gone else self.listed

    def named(self, name: str) -> list[str]:
        """The ids of the things with this record name, in an order that does not depend on the simulator."""
        return sorted(key for key, thing in self.things.items() if name_of(thing) == name)

    def called(self, name: str) -> str:
        """The id of the object with this `name` in the metadata, which outlasts a change of ids."""
        return next(key for key, thing in self.listed.items() if thing["name"] == name)

    def pieces(self, object_id: str) -> list[str]:
        return sorted(key for key, thing in self.things.items() if is_piece(thing) and whole_id(thing) == object_id)

    def extent(self, object_id: str) -> Extent:
        return Extent.of(self[object_id])

    def distance(self, object_id: str) -> float:
        return self.extent(object_id).ground_gap(Extent(self.position))

    def parent(self, object_id: str) -> str:
        """What the object is directly in or on, or "".

        AI2-THOR lists every receptacle whose space it reaches into: a table is in a chair, and a counter in a cup.
        """
        thing = self[object_id]
        if object_id == self.held_id or not (thing["pickupable"] or thing["moveable"]):
            return ""
        parents = [key for key in thing["parentReceptacles"] or () if key in self.listed]
        if parents and not thing["pickupable"]:
            centre, size = Extent.of(thing)
            is_standing = centre.y - size.y / 2 < _ON_THE_FLOOR
            parents = [key for key in parents if not (self[key]["pickupable"] or self[key]["objectType"] == "Chair")]
            parents = [key for key in parents if self[key]["objectType"] == "Floor" or not is_standing]
        if len(parents) < 2:
            return parents[0] if parents else ""
        kind = self[min(parents, key=self._remoteness)]["objectType"]
        return self.nearest([key for key in parents if self[key]["objectType"] == kind], object_id)

    def ancestors(self, object_id: str) -> list[str]:
        """Innermost first."""
        chain = [object_id]
        while (parent := self.parent(chain[-1])) and parent not in chain:
            chain.append(parent)
        return chain[1:]

    def contents(self, receptacle_id: str) -> list[str]:
        """The portable things directly in or on it."""
        portable = (key for key, thing in self.things.items() if thing["pickupable"])
        return sorted(key for key in portable if self.parent(key) == receptacle_id)

    def hiders(self, object_id: str) -> list[str]:
        """What must be opened to see the object, outermost first."""
        if not self[object_id]["pickupable"]:  # a fixture may touch a cabinet, but is never shut in it
            return []
        return [key for key in reversed(self.ancestors(object_id)) if is_shut(self[key])]

    def outermost(self, object_id: str) -> str:
        """What can be walked up to: the object, or whatever hides it."""
        return [*self.hiders(object_id), object_id][0]

    def basin(self, object_id: str) -> str:
        """The receptacle that is meant by this one: a sink or a bathtub has its basin, and all else is itself."""
        basins = self.named(name_of(self[object_id]) + "basin")
        return self.nearest(basins, object_id) if basins else object_id

    def switch(self, object_id: str) -> str:
        """What turns the object on: a burner has its knob, and all else is itself."""
        if self[object_id]["objectType"] != "StoveBurner":
            return object_id
        return self._knobs.get(object_id, object_id)

    def nearest(self, candidates: list[str], object_id: str) -> str:
        centre = self.extent(object_id).centre
        return min(candidates, key=lambda key: math.dist(self.extent(key).centre, centre))

    @cached_property
    def _knobs(self) -> dict[str, str]:
        return {burner: key for key, thing in self.listed.items() for burner in thing["controlledObjects"] or ()}

    def _remoteness(self, parent_id: str) -> tuple[bool, bool, bool, float]:
        """A chair's space takes in the edge of the table that it is pushed under."""
        parent = self[parent_id]
        size = Extent.of(parent).size
        return (
            parent["objectType"] == "Floor",
            parent["objectType"] == "Chair",
            not parent["pickupable"],
            size.x * size.z,
        )
