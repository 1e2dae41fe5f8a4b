"""The parts of a room's objects, each sketched when it first comes into view and again only when it changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envqa_sim.embedded.render import parts, surroundings
from envqa_sim.embedded.render.appearance import look_of
from envqa_sim.embedded.render.camera import Camera, vector
from envqa_sim.embedded.render.meshes import Floats
from envqa_sim.embedded.render.placement import LYING, Placement, block_of, filling, place, shown_in_hand
from envqa_sim.embedded.render.resting import Surfaces, holders
from envqa_sim.embedded.render.shapes import draw
from envqa_sim.embedded.render.sketch import Sketch
from envqa_sim.embedded.render.styles import Style
from envqa_sim.interface import Metadata

_STATES = (
    "isOpen", "openness", "isToggled", "isBroken", "isDirty", "isFilledWithLiquid", "fillLiquid", "isUsedUp",
    "isCooked", "isPickedUp",
)  # fmt: skip
_ENCLOSURES = frozenset({"Box", "Cabinet", "Drawer", "Fridge", "Microwave", "Safe"})
_REACH_BEYOND_BOX = {"CounterTop": 2.6, "Sink": 2.0, "Faucet": 1.2, "ShowerHead": 2.4, "Blinds": 2.4, "Shelf": 0.3}
_HELD_SCALE = 0.3  # about the camera: the picture is the same, but no wall can cut through it


@dataclass(slots=True)
class _DrawnObject:
    box: Metadata
    states: tuple[Any, ...]
    placement: Placement
    edges: Floats  # of a box about the centre that holds every part
    sketched: Floats | None = None
    placed: Floats | None = None


class Stage:
    def __init__(self, metadata: Metadata, seed: int, style: Style | None = None) -> None:
        self.scene, self.seed, self._style = metadata["sceneName"], seed, style
        block = block_of(metadata["sceneBounds"])
        self.room, self._floor = filling(block), block[1][0]
        self._scenery = surroundings.stove(metadata["objects"], self._floor)
        self._props: dict[str, _DrawnObject] = {}
        self._surfaces: Surfaces | None = None  # settled by the first view, once the room has been set up

    def in_view(self, metadata: Metadata, camera: Camera) -> tuple[Floats, NDArray[np.int64], list[str]]:
        """The parts that the camera may see, each one's owner (0 for none), and the objectIds of owners 1, 2, ..."""
        # What has been sliced stays listed beside its pieces.
        by_id = {t["objectId"]: t for t in (*metadata["objects"], *self._scenery) if not t.get("isSliced")}
        self._props = {object_id: self._prop(thing) for object_id, thing in by_id.items()}
        self._surfaces = self._surfaces or Surfaces(by_id)
        centres = np.array([prop.placement.centre for prop in self._props.values()])
        seen = camera.may_see(centres, np.array([prop.edges for prop in self._props.values()]))
        distances = np.linalg.norm(centres - camera.position, axis=1)
        ids = list(by_id)
        # Nearest first and the walls last, so that most of what is hidden fails the depth test before it is shaded.
        order = sorted(np.flatnonzero(seen).tolist(), key=lambda i: (ids[i].startswith("Floor|"), distances[i]))
        shown = [ids[index] for index in order if not self._is_shut_in(by_id[ids[index]], by_id)]
        tables = [self._parts(by_id[object_id], by_id, camera, self._surfaces) for object_id in shown]
        table = np.concatenate([*tables, np.empty((0, parts.COLUMNS))])
        owners = np.repeat(np.arange(1, len(shown) + 1), [len(rows) for rows in tables])
        owners[table[:, parts.ROLE] != parts.Role.OWN] = 0
        keep = camera.may_see(table[:, parts.CENTRE], table[:, parts.MATRIX].reshape(-1, 3, 3))
        return table[keep], owners[keep], shown

    def _prop(self, thing: Metadata) -> _DrawnObject:
        box, states = thing["axisAlignedBoundingBox"], tuple(map(thing.get, _STATES))
        old = self._props.get(thing["objectId"])
        if old and old.states == states and (old.box is box or old.box == box):
            return old
        placement = place(thing, self.room)
        swing = 2 * placement.size.max() if thing.get("isOpen") or thing.get("isBroken") else 0.1
        reach = placement.size + swing + (0, _REACH_BEYOND_BOX.get(thing["objectType"], 0), 0)
        prop = _DrawnObject(box, states, placement, placement.axes * reach)
        if old and old.states == states and np.abs(old.placement.size - placement.size).max() < 1e-3:
            prop.sketched = old.sketched
        return prop

    def _is_shut_in(self, thing: Metadata, by_id: Mapping[str, Metadata]) -> bool:
        centre = self._props[thing["objectId"]].placement.centre
        return any(
            holder["objectType"] in _ENCLOSURES
            and holder["openable"]
            and not holder["isOpen"]
            and np.abs(self._props[holder["objectId"]].placement.fraction(centre) - 0.5).max() < 0.5
            for holder in holders(thing, by_id)
        )

    def _parts(self, thing: Metadata, by_id: Mapping[str, Metadata], camera: Camera, surfaces: Surfaces) -> Floats:
        prop = self._props[thing["objectId"]]
        if prop.sketched is None:
            prop.sketched = self._sketch(thing, prop.placement, list(by_id.values()), surfaces)
        held = next((each for each in (thing, *holders(thing, by_id)) if each.get("isPickedUp")), None)
        carried = self._props[held["objectId"]].placement if held and thing.get("pickupable") else None
        if carried and self._style and (grip := self._style.in_hand(carried, camera)):
            turn, (centre, axes, _) = grip.axes @ carried.axes.T, prop.placement
            prop.placed = parts.moved(prop.sketched, turn @ axes, grip.centre + turn @ (centre - carried.centre))
        elif prop.placed is None:
            is_shown = thing.get("isPickedUp") and thing["objectType"] in LYING
            centre, axes, _ = shown_in_hand(prop.placement, camera) if is_shown else prop.placement
            rise = surfaces.rise(thing, by_id)
            prop.placed = parts.moved(prop.sketched, axes, centre + np.array((0, rise, 0)))
        if carried:
            return parts.moved(prop.placed, np.eye(3) * _HELD_SCALE, camera.position * (1 - _HELD_SCALE))
        return prop.placed

    def _sketch(self, thing: Metadata, placement: Placement, things: Sequence[Metadata], surfaces: Surfaces) -> Floats:
        look = look_of(self.scene, self.seed, thing["objectType"], thing["name"])
        sketch = Sketch(thing, self._style.appearance(look) if self._style else look, tuple(placement.size.tolist()))
        bottom = float(placement.centre[1]) - sketch.height / 2
        sketch.pivot = tuple(placement.fraction(vector(thing["position"])).tolist())
        sketch.floor = (self._floor - bottom) / sketch.height
        sketch.inwards = tuple(((self.room.centre - placement.centre) @ placement.axes).tolist())
        sketch.upright = bool(placement.axes[1, 1] > 0.98)
        sketch.joinery = look_of(self.scene, self.seed, "Cabinet").paint
        sketch.levels = [(level - bottom) / sketch.height for level in surfaces.levels(thing)]
        sketch.hollows = [placement.local(block) for block in surroundings.hollows(thing, things, self._floor)]
        draw(sketch)
        return self._style.restyled(sketch.finished(), thing, look.seed) if self._style else sketch.finished()
