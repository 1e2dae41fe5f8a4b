"""The state of a room. Entries of `objects` are replaced and never changed, so a snapshot can share them."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from envqa_sim.embedded.agent import HAND, SPREAD, Agent
from envqa_sim.embedded.floor import AGENT_HEIGHT, Floor
from envqa_sim.embedded.geometry import Array, Bounds, Point, Thing, point, rotation_matrix, stacked
from envqa_sim.embedded.scene import Scene
from envqa_sim.embedded.things import is_shut, local_bounds, posed, shifted

Appearance = Callable[[Thing], tuple[str | None, tuple[str, ...]]]  # an object's colour and materials


class RefusedError(Exception):
    """An action cannot be done. The message becomes the metadata's `errorMessage`."""


class World:
    def __init__(self, room: Scene, appearance: Appearance) -> None:
        self.room = room
        self.things: dict[str, Thing] = {}
        self.held: str | None = None
        self.time = 0.0
        self.physics_paused = False
        self.temperature_decays = True
        self.last_exposed: dict[str, float] = {}  # when each hot or cold object last touched its source
        self.motions: dict[str, Iterator[None]] = {}  # by moving object; each turn is one tick of physics
        self.struck: list[str] = []  # what the latest throw has hit
        self._appearance = appearance
        self._floor: Floor | None = room.floor
        self._bounds: dict[str, Bounds] = {}
        for thing in room.things:
            self.add(thing)
        x, z = room.floor.points[np.linalg.norm(room.floor.points - room.walls.centre[::2], axis=1).argmin()].tolist()
        self.agent = Agent((x, self.standing_height, z))

    @property
    def standing_height(self) -> float:
        return self.room.walls.y0 + AGENT_HEIGHT

    @property
    def floor(self) -> Floor:
        if self._floor is None:
            self._floor = Floor(self.room.walls, self.things.values())
        return self._floor

    def bounds(self, object_id: str) -> Bounds:
        return self._bounds[object_id]

    def boxes(self) -> Array:
        """n x 6, in the order of `things`."""
        return stacked(self._bounds.values())

    def add(self, thing: Thing) -> None:
        colour, materials = self._appearance(thing)
        self._store({**thing, "colour": colour, "salientMaterials": list(materials) or None})

    def remove(self, object_id: str) -> None:
        for child in self.things[object_id]["receptacleObjectIds"] or ():
            self.set_parent(child, None)
        self.set_parent(object_id, None)
        if not self.things[object_id]["pickupable"]:
            self._floor = None
        if self.held == object_id:
            self.held = None
        self.motions.pop(object_id, None)
        self.last_exposed.pop(object_id, None)
        del self.things[object_id], self._bounds[object_id]

    def change(self, object_id: str, **fields: Any) -> None:
        self.things[object_id] = {**self.things[object_id], **fields}

    def move(self, moved: Thing) -> None:
        """Take an object's new pose, and carry along whatever is in or on it."""
        before = self.things[moved["objectId"]]
        old, new = np.array(point(before["position"])), np.array(point(moved["position"]))
        turn = moved["rotation"]["y"] - before["rotation"]["y"]
        for child in map(self.things.__getitem__, self.contents(moved["objectId"])):
            position = new + rotation_matrix((0.0, turn, 0.0)) @ (point(child["position"]) - old)
            about_x, yaw, about_z = point(child["rotation"])
            self._store(posed(child, position.tolist(), (about_x, (yaw + turn) % 360, about_z)))
        pose = ("position", "rotation", "axisAlignedBoundingBox", "objectOrientedBoundingBox", "slabs")
        self._store({**before, **{key: moved[key] for key in pose if key in moved}})
        if before["moveable"]:
            self._floor = None

    def move_agent(self, agent: Agent) -> None:
        turn, self.agent = agent.yaw - self.agent.yaw, agent
        if self.held:
            thing = self.things[self.held]
            about_x, yaw, about_z = point(thing["rotation"])
            self.hold_up(posed(thing, point(thing["position"]), (about_x, (yaw + turn) % 360, about_z)))

    def hold_up(self, thing: Thing) -> None:
        """Low in the view, and farther off the larger it is, so that it never fills the frame."""
        distance = max(HAND[2], 1.5 * max(local_bounds(thing).size))
        hand = self.agent.eye + self.agent.axes @ (0.0, -0.7 * SPREAD * distance, distance)
        self.move(shifted(thing, (hand - Bounds.of(thing).centre).tolist()))

    def set_parent(self, object_id: str, parent: str | None) -> None:
        for old in self.things[object_id]["parentReceptacles"] or ():
            self.change(old, receptacleObjectIds=[i for i in self.things[old]["receptacleObjectIds"] if i != object_id])
        if parent:
            self.change(parent, receptacleObjectIds=[*self.things[parent]["receptacleObjectIds"], object_id])
        self.change(object_id, parentReceptacles=[parent] if parent else None)

    def contents(self, object_id: str) -> list[str]:
        """What is in or on it, at any depth."""
        children = self.things[object_id]["receptacleObjectIds"] or ()
        return [found for child in children for found in (child, *self.contents(child))]

    def holders(self, object_id: str) -> list[str]:
        """What it is in or on, from the nearest outwards."""
        parents = self.things[object_id]["parentReceptacles"]
        return [parents[0], *self.holders(parents[0])] if parents else []

    def in_hand(self) -> list[str]:
        return [self.held, *self.contents(self.held)] if self.held else []

    def shut_in(self, object_id: str) -> str | None:
        """The closed container that hides it."""
        return next((holder for holder in self.holders(object_id) if is_shut(self.things[holder])), None)

    def is_exposed(self, object_id: str) -> bool:
        return not self.things[object_id]["isSliced"] and not self.shut_in(object_id)

    def target(self, object_id: str, force: bool) -> Thing:
        """The object that an action names, if the agent may act on it."""
        if object_id not in self.things:
            raise RefusedError(f"{object_id} is not in the room")
        if not force:
            if container := self.shut_in(object_id):
                raise RefusedError(f"{object_id} is shut inside {container}")
            if not self.agent.can_reach(stacked([self._bounds[object_id]]))[0]:
                raise RefusedError(f"{object_id} is too far away or out of view")
        return self.things[object_id]

    def release(self) -> str:
        """Open the hand, and return what was in it."""
        object_id, self.held = self.held_thing()["objectId"], None
        self.change(object_id, isPickedUp=False)
        return str(object_id)

    def held_thing(self) -> Thing:
        if not self.held:
            raise RefusedError("the agent is not holding anything")
        return self.things[self.held]

    def unused_id(self, object_id: str) -> str:
        """Two objects of a type can round to the same place."""
        candidates = (f"{object_id}|{number}" if number else object_id for number in range(len(self.things) + 1))
        return next(candidate for candidate in candidates if candidate not in self.things)

    def hand_position(self) -> Point:
        x, y, z = (self.agent.eye + self.agent.axes @ HAND).tolist()
        return x, y, z

    def _store(self, thing: Thing) -> None:
        self.things[thing["objectId"]] = thing
        self._bounds[thing["objectId"]] = Bounds.of(thing)
