"""Which function draws each type."""

from collections.abc import Callable

from envqa_sim.embedded.render.sketch import Sketch

Shape = Callable[[Sketch], None]
SHAPES: dict[str, Shape] = {}


def shape(*object_types: str) -> Callable[[Shape], Shape]:
    def register(function: Shape) -> Shape:
        SHAPES.update(dict.fromkeys(object_types, function))
        return function

    return register
