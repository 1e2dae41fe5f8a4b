"""The agent's body: it sends actions, keeps the latest snapshot and knows which step it is in."""

import re
from contextlib import suppress
from functools import cached_property
from typing import Any

from envqa.ithor.actions import Action
from envqa.ithor.names import english, with_names_for_ids
from envqa.records.pddl import Deed
from envqa_sim.interface import Simulator
from envqa_sim.navigation import Cell, FloorGrid, Routes, within_limits
from envqa_sim.room import Point, Room, name_of
from envqa_sim.scripts.cues import Cues, StepFailedError, as_step, with_image

MAX_REASON_CHARACTERS = 300
_EXCEPTION = re.compile(r"^[\w.]*Exception: ")


class Robot:
    def __init__(self, simulator: Simulator, scene: str, seed: int) -> None:
        self._simulator = simulator
        self.is_in_unity = simulator.renderer == "unity"  # where some things cannot be done that can elsewhere
        self.room = Room(simulator.reset(scene, seed))
        self._goal: Deed | None = None  # the top-level deed, until the step has an interaction of another kind
        self._is_physics_paused = False
        self._routes: Routes | None = None
        self.send("DisableTemperatureDecay")  # so that a heated or cooled thing stays so, as in ALFRED

    @cached_property
    def grid(self) -> FloorGrid:
        return FloorGrid(map(Point.of, self.send("GetReachablePositions")), self.room.position)

    def routes(self) -> Routes:
        start = self.grid.cell_at(self.room.position), self.room.heading
        if self._routes is None or self._routes.start != start:
            self._routes = Routes(self.grid, start)
        return self._routes

    def avoid(self, cell: Cell) -> None:
        """Something, such as an open door, has come to stand on the cell."""
        self.grid.points.pop(cell, None)
        self._routes = None

    def send(self, action: str, **arguments: Any) -> Any:
        """Act off camera, and return the action's `actionReturn`. Raises StepFailedError if it is refused."""
        metadata = self._simulator.step(str(action), **arguments)
        self.room = Room(metadata)
        if not metadata["lastActionSuccess"]:
            raise StepFailedError(reason_in(metadata["errorMessage"] or "", self.room) or f"{action} was refused")
        return metadata.get("actionReturn")

    def tries(self, action: str, **arguments: Any) -> bool:
        try:
            self.send(action, **arguments)
        except StepFailedError:
            return False
        return True

    def act(self, action: str, **arguments: Any) -> Cues:
        """Act on camera."""
        return with_image(lambda: self.send(action, **arguments))

    def face(self, heading: float, horizon: float) -> Cues:
        """Turn and look on the spot. A teleport, as in ALFRED, because a held thing can block a turn."""
        yield from self.act("TeleportFull", **teleport(self.room.position, heading, horizon))

    def set_physics_paused(self, paused: bool) -> None:
        if paused != self._is_physics_paused:
            self.send("PausePhysicsAutoSim" if paused else "UnpausePhysicsAutoSim")
            self._is_physics_paused = paused

    def pursue(self, deed: Deed, cues: Cues) -> Cues:
        """A top-level step. Play goes on after its failure."""
        self._goal = deed
        self.set_physics_paused(False)  # the last step may have been stopped with something in the air
        with suppress(StepFailedError):
            yield from as_step(deed, cues)

    def part(self, deed: Deed, cues: Cues) -> Cues:
        """A child step, unless it would only repeat its parent."""
        if deed == self._goal:
            yield from cues
            return
        if deed.action != Action.GOTO:
            self._goal = None
        yield from as_step(deed, cues)

    def deed(self, action: Action, *object_ids: str) -> Deed:
        return Deed(action, tuple(name_of(self.room[object_id]) for object_id in object_ids))

    def the(self, object_id: str) -> str:
        return f"the {english(name_of(self.room[object_id]))}"


def reason_in(message: str, room: Room) -> str:
    """What a simulator's error says, fit to be spoken: without C#'s exception and trace, or Unity's names and ids."""
    said = _EXCEPTION.sub("", message.strip().partition("\n")[0].partition(". trace:")[0])
    names = {thing["name"]: f"the {english(name_of(thing))}" for thing in room.listed.values()}
    said = re.sub(r"[\w()]+(?![\w|])", lambda word: names.get(word[0], word[0]), with_names_for_ids(said))
    return said.rstrip(".! ")[:MAX_REASON_CHARACTERS]


def teleport(position: Point, heading: float, horizon: float) -> dict[str, Any]:
    """The arguments of `TeleportFull`."""
    return {
        **position._asdict(),
        "rotation": {"x": 0.0, "y": heading % 360, "z": 0.0},
        "horizon": within_limits(horizon),
        "standing": True,
        "forceAction": True,
    }


def require(condition: object, reason: str) -> None:
    if not condition:
        raise StepFailedError(reason)
