"""The real AI2-THOR as a `Simulator`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from envqa.records import Box, InputError
from envqa_sim.interface import FIELD_OF_VIEW, FRAME_SIZE, GRID, Metadata, SimulatorError, View
from envqa_sim.room_names import FLOOR_PLANS_IN_WORDS, is_generated
from envqa_sim.thor.builds import Build, usable_builds

if TYPE_CHECKING:
    from envqa_sim.thor.controller import LocalController, WatchedServer

_ITHOR_ROOM = re.compile(r"(FloorPlan\d+)(_physics)?")
_AT_THE_FAR_PLANE = 0.999
CONSUMABLES = frozenset({"PaperTowelRoll", "SoapBottle", "TissueBox", "ToiletPaper"})
_LIGHTING = {"brightness": [0.6, 1.4], "saturation": [0.0, 0.3]}  # by default every lamp gets a strong colour


class ThorSimulator:
    """Actions reach Unity untouched. The time-outs are the seconds for which the player may stay silent."""

    renderer = "unity"

    def __init__(
        self,
        frame_size: int = FRAME_SIZE,
        *,
        depth: bool = False,
        vary: bool = False,
        start_timeout: float = 120,
        step_timeout: float = 100,
    ) -> None:
        self._depth = depth
        self._vary = vary
        self._used_up: set[str] = set()  # by name, which unlike an id never changes
        self._frame_size = frame_size
        self._start_timeout = start_timeout
        self._step_timeout = step_timeout
        self._server: WatchedServer | None = None
        self._running: tuple[Build, LocalController] | None = None

    def start(self) -> Build:
        """Start the player unless it is running, and say which build it is. `reset` calls this."""
        if self._server and self._server.player and self._server.player.death():
            self.close()
        if self._running:
            return self._running[0]
        failures = []
        for build in usable_builds(self._frame_size):
            try:
                self._running = build, self._launch(build)
            except SimulatorError as error:
                failures.append(str(error))
            else:
                return build
        raise SimulatorError("; ".join(failures))

    @property
    def rooms(self) -> tuple[str, ...]:
        """The iTHOR rooms in the build, such as FloorPlan10."""
        self.start()
        names = (match[1] for scene in self._controller.scenes_in_build if (match := _ITHOR_ROOM.fullmatch(scene)))
        return tuple(sorted(names, key=lambda name: (len(name), name)))

    def reset(self, scene: str, seed: int = 0) -> Metadata:
        """With `vary`, the seed draws the room's materials and lights. Without, it changes nothing."""
        if is_generated(scene):
            raise InputError(
                f"{scene} is a generated room, which only the embedded simulator has (--sim embedded); "
                f"AI2-THOR has {FLOOR_PLANS_IN_WORDS}"
            )
        if scene.removesuffix("_physics") not in self.rooms:
            raise InputError(f"AI2-THOR has no room {scene!r}; it has {FLOOR_PLANS_IN_WORDS}")
        self._used_up.clear()
        with self._watched(f"AI2-THOR failed to load {scene}"):
            event = self._controller.reset(scene)
            if self._vary:  # the next reset undoes both
                self._controller.step("SetRandomSeed", seed=seed % 2**31, raise_for_failure=True)
                self._controller.step("RandomizeMaterials", raise_for_failure=True)
                event = self._controller.step("RandomizeLighting", **_LIGHTING, raise_for_failure=True)
        return self._completed(event.metadata)

    def step(self, action: str, **arguments: Any) -> Metadata:
        controller = self._controller
        with self._watched(f"AI2-THOR was lost during {action}", harmless=(ValueError, TypeError)):
            metadata = controller.step(action, **arguments).metadata
        if action == "UseUpObject" and metadata["lastActionSuccess"]:
            self._used_up |= {each["name"] for each in metadata["objects"] if each["objectId"] == arguments["objectId"]}
        return self._completed(metadata)

    def view(self) -> View:
        event = self._controller.last_event
        detections = event.instance_detections2D
        if event.frame is None or detections is None or (self._depth and event.depth_frame is None):
            raise SimulatorError(f"AI2-THOR left out an image after {event.metadata['lastAction']}")
        # Walls and door frames are instances too, but not objects.
        objects = {entry["objectId"] for entry in event.metadata["objects"]}
        boxes = {name: _box(*detections[name]) for name in detections if name in objects}
        mask, legend = np.zeros(event.frame.shape[:2], np.uint16), dict(enumerate(boxes, 1))
        for number, name in legend.items():
            mask[event.instance_masks[name]] = number
        depth = _metres(event.depth_frame, self._controller.server) if self._depth else None
        return View(np.array(event.frame, order="C"), boxes, mask, legend, depth)

    def close(self) -> None:
        server, self._server, self._running = self._server, None, None
        if server:
            server.stop()

    @property
    def _controller(self) -> "LocalController":
        if not self._running:
            raise SimulatorError("AI2-THOR is not running; a reset starts it")
        return self._running[1]

    def _completed(self, metadata: Metadata) -> Metadata:
        """Unity uses things up, but its metadata's two fields about that are always false."""
        objects = [
            {**each, "canBeUsedUp": True, "isUsedUp": each["name"] in self._used_up}
            if each["objectType"] in CONSUMABLES
            else each
            for each in metadata["objects"]
        ]
        return {**metadata, "objects": objects}

    def _launch(self, build: Build) -> "LocalController":
        with self._watched(f"{build} did not start"):
            from envqa_sim.thor.controller import LocalController, WatchedServer

            self._server = WatchedServer(self._frame_size, self._frame_size, self._step_timeout)
            return LocalController(
                build,
                self._server,
                width=self._frame_size,
                height=self._frame_size,
                server_start_timeout=self._start_timeout,
                fieldOfView=FIELD_OF_VIEW,
                gridSize=GRID,
                renderInstanceSegmentation=True,
                renderDepthImage=self._depth,
            )

    @contextmanager
    def _watched(self, what: str, harmless: tuple[type[Exception], ...] = ()) -> Iterator[None]:
        """After a broken exchange, even by Ctrl-C, the pipes are out of step, so the player has to go."""
        try:
            yield
        except harmless:
            raise
        except Exception as error:
            self.close()
            raise SimulatorError(f"{what}: {_cause(error)}") from error
        except BaseException:
            self.close()
            raise


def _box(left: int, top: int, last_column: int, last_row: int) -> Box:
    return Box(left, top, last_column + 1, last_row + 1)


def _metres(depth: NDArray[np.float32], server: "WatchedServer") -> NDArray[np.float32]:
    """Unity gives a distance as its share of the far plane's, times the gap between the two planes."""
    near, far = server.camera_near_plane, server.camera_far_plane
    share = depth / (far - near)
    return np.where(share < _AT_THE_FAR_PLANE, share * far, np.inf).astype(np.float32)


def _cause(error: BaseException) -> str:
    """The Controller hides what went wrong with a reply behind an error of its own."""
    if str(error).startswith("Error encountered when running action") and error.__context__:
        error = error.__context__
        if not isinstance(error, SimulatorError):
            return f"the player's reply made no sense ({type(error).__name__}: {error})"
    return " ".join(str(error).split())
