"""The embedded simulator: a world of boxes behind AI2-THOR's interface.

Its metadata differs from Unity's. `visible` is false only out of the frame, out of reach or in a closed container,
`parentReceptacles` has only the direct holder, and `canBeUsedUp` and the sources of heat and cold follow the type.
It adds `colour`, `slabs` (each arm of a counter or corner desk) and `supportHeight`.
"""

from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from envqa.records import InputError
from envqa_sim.embedded.actions import perform
from envqa_sim.embedded.generation import generate_room
from envqa_sim.embedded.ithor import read_room, scene_files
from envqa_sim.embedded.render.appearance import PLAIN, appearance
from envqa_sim.embedded.scene import Scene
from envqa_sim.embedded.snapshot import snapshot
from envqa_sim.embedded.world import RefusedError, World
from envqa_sim.interface import FRAME_SIZE, Metadata, View
from envqa_sim.room_names import is_generated, room_kind

if TYPE_CHECKING:
    from envqa_sim.embedded.render.renderer import RoomRenderer

_ROOMS_KEPT = 32


class EmbeddedSimulator:
    """Serves generated rooms, and the real iTHOR rooms whose metadata is in the folder `scenes`."""

    renderer = "embedded"
    look = PLAIN  # of the rooms that are loaded from now on

    def __init__(self, scenes: Path | None = None, frame_size: int = FRAME_SIZE, *, depth: bool = False) -> None:
        self._depth = depth
        self._scenes = scenes
        self._files = scene_files(scenes) if scenes else {}
        self._frame_size = frame_size
        self._room = lru_cache(_ROOMS_KEPT)(self._load_room)
        self._world: World | None = None
        self._metadata: Metadata = {}
        self._undrawn: tuple[Metadata, int] | None = None  # a reset that the renderer has yet to hear of
        self._drawer: RoomRenderer | None = None

    def reset(self, scene: str, seed: int = 0) -> Metadata:
        room = self._room(scene)
        self._world = World(room, partial(appearance, room.name, seed))
        self._undrawn = self._report("Initialize"), seed
        return self._metadata

    def step(self, action: str, **arguments: Any) -> Metadata:
        try:
            return self._report(action, result=perform(self._loaded_world(), action, arguments))
        except RefusedError as refusal:
            return self._report(action, error=str(refusal))

    def view(self) -> View:
        self._loaded_world()
        if self._drawer is None:
            from envqa_sim.embedded.render.renderer import RoomRenderer

            self._drawer = RoomRenderer(self._frame_size, depth=self._depth)
        if self._undrawn:
            self._drawer.load(*self._undrawn, self.look)
            self._undrawn = None
        return self._drawer.render(self._metadata)

    def close(self) -> None:
        if self._drawer:
            self._drawer.close()
        self._drawer = self._world = None

    def _load_room(self, scene: str) -> Scene:
        room_kind(scene)  # refuses a name that is no room's
        if is_generated(scene):
            return generate_room(scene)
        name = scene.removesuffix("_physics")
        if self._scenes is None:
            raise InputError(
                f"{name} is a real room and needs its metadata: pass --scenes DIR (`envqa data rooms` fetches it)"
            )
        if name not in self._files:
            raise InputError(f"{self._scenes}: there is no {name}_physics.json in it")
        return read_room(self._files[name])

    def _loaded_world(self) -> World:
        if self._world is None:
            raise RuntimeError("no room is loaded; call reset first")
        return self._world

    def _report(self, action: str, result: Any = None, error: str = "") -> Metadata:
        outcome = {"lastAction": action, "lastActionSuccess": not error, "errorMessage": error, "actionReturn": result}
        self._metadata = snapshot(self._loaded_world(), self._frame_size) | outcome
        return self._metadata
