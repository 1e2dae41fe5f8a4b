"""A shape for every type of object, one module a family."""

from envqa_sim.embedded.render.shapes import (
    appliances,
    belongings,
    cookware,
    decor,
    electronics,
    food,
    marks,
    plumbing,
    room,
    seating,
    storage,
    tables,
    tableware,
    toiletries,
)
from envqa_sim.embedded.render.shapes.registry import SHAPES
from envqa_sim.embedded.render.sketch import Sketch

__all__ = [
    "SHAPES", "appliances", "belongings", "cookware", "decor", "draw", "electronics", "food", "plumbing", "room",
    "seating", "storage", "tables", "tableware", "toiletries",
]  # fmt: skip


def draw(sketch: Sketch) -> None:
    """The object in its present state. A type that iTHOR does not have is drawn as its box."""
    kind = sketch.state["objectType"]
    if sketch.state.get("isBroken") and kind in marks.SHATTERING:
        marks.shards(sketch)
        return
    SHAPES.get(kind, Sketch.box)(sketch)
    marks.shadow(sketch)
