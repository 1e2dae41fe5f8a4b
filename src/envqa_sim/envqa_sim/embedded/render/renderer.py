"""Metadata in, a picture and the boxes of the objects in it out."""

import random

import numpy as np
from numpy.typing import NDArray

from envqa.records import Box
from envqa_sim.embedded.render.appearance import PLAIN
from envqa_sim.embedded.render.camera import Camera
from envqa_sim.embedded.render.canvas import Canvas
from envqa_sim.embedded.render.lighting import Lighting
from envqa_sim.embedded.render.stage import Stage
from envqa_sim.embedded.render.styles import Style
from envqa_sim.interface import FRAME_SIZE, Metadata, SimulatorError, View


class RoomRenderer:
    """Raises SimulatorError if there is no EGL, and MissingExtraError if there is no MuJoCo."""

    def __init__(self, frame_size: int = FRAME_SIZE, *, depth: bool = False) -> None:
        self._shape, self._gives_depth = (frame_size, frame_size), depth
        self._canvas: Canvas | None = Canvas(frame_size)
        self._room: tuple[Stage, Lighting, Style | None] | None = None

    def load(self, metadata: Metadata, seed: int, look: str = PLAIN) -> None:
        """Begin a room. The scene's name and the seed settle all of its looks."""
        draw = f"{metadata['sceneName'].removesuffix('_physics')}/{seed}"
        style = None if look == PLAIN else Style(look, draw)
        stage = Stage(metadata, seed, style)
        self._room = stage, Lighting(stage.room, random.Random(draw)), style

    def render(self, metadata: Metadata) -> View:
        if self._canvas is None or self._room is None:
            raise SimulatorError("The renderer is closed" if self._canvas is None else "No room has been loaded")
        stage, lighting, style = self._room
        camera = Camera.of(metadata)
        parts, owners, object_ids = stage.in_view(metadata, camera)
        depth = np.empty(self._shape, np.float32) if self._gives_depth or style else None
        rgb, labels = self._canvas.draw(parts, owners, camera, lighting.lights(metadata, camera), depth)
        if style and depth is not None:
            rgb = style.developed(rgb, depth)
        boxes = {label: box for label, box in label_boxes(labels).items() if label}
        legend = {label: object_ids[label - 1] for label in boxes}
        return View(
            rgb,
            {legend[label]: box for label, box in boxes.items()},
            labels,
            legend,
            depth if self._gives_depth else None,
        )

    def close(self) -> None:
        if self._canvas:
            self._canvas.close()
        self._canvas = None


def label_boxes(labels: NDArray[np.uint16]) -> dict[int, Box]:
    """The box about each label's pixels, from the ends of its runs along the rows."""
    width, flat = labels.shape[1], labels.ravel()
    begins = np.ones(flat.size, bool)
    np.not_equal(flat[1:], flat[:-1], out=begins[1:])
    begins[::width] = True
    starts = np.flatnonzero(begins)
    rows, lefts = np.divmod(starts, width)
    rights = lefts + np.diff(starts, append=flat.size)
    order = np.argsort(flat[starts], kind="stable")
    present, firsts = np.unique(flat[starts][order], return_index=True)
    low = np.minimum.reduceat(np.column_stack([lefts, rows])[order], firsts).tolist()
    high = np.maximum.reduceat(np.column_stack([rights, rows + 1])[order], firsts).tolist()
    return {label: Box(*a, *b) for label, a, b in zip(present.tolist(), low, high, strict=True)}
