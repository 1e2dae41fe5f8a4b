"""The floor, and with it the walls and the ceiling. Its sketch fills the inside of the room."""

import colorsys

from envqa_sim.embedded.render.paints import WHITE, Paint, textured
from envqa_sim.embedded.render.parts import Role
from envqa_sim.embedded.render.shapes.registry import shape
from envqa_sim.embedded.render.sketch import Sketch, at

_FLOORING = {"Wood": ("planks", 1.1), "Tile": ("tiles", 0.8), "Marble": ("marble", 1.3)}


@shape("Floor")
def room(s: Sketch) -> None:
    texture, period = _FLOORING[s.material]
    if texture == "marble":
        texture = s.pick("marble", "checks", "weave", "bricks")
    grey = sum(s.paint[:3]) / 3
    red, green, blue = (0.72 * channel + 0.28 * max(grey, 0.45) for channel in s.paint[:3])
    s.put("sheet", 1, at(0, 0.001), 1, textured((red, green, blue), texture, period * s.pick(1, 0.8, 0.9, 1.3)), "-z")
    with s.drawing(Role.SCENERY):
        _walls(s)
        s.put("sheet", 1, at(1, 0.001), 1, WHITE.glowing(0.3), "z")


def _walls(s: Sketch) -> None:
    hue, lightness, saturation = s.chance.random(), s.chance.uniform(0.55, 0.9), s.chance.uniform(0.05, 0.45)
    texture = s.chance.choice(("plain", "plain", "stripes", "tiles", "mottle", "bricks"))
    paper = textured(colorsys.hls_to_rgb(hue, lightness, saturation), texture, s.chance.uniform(0.5, 0.9))
    skirting: Paint = s.pick(WHITE, s.joinery, WHITE, paper.shaded(0.6))
    x, y, z = s.fractions(0.02)
    board = (0, y * s.pick(5, 4, 7, 12))
    for edge, along_z, along_x in ((0, "y", "y, sideways"), (1, "y, backwards", "y, leftwards")):
        s.box(1, board, at(edge, z), skirting)
        s.box(at(edge, x), board, 1, skirting)
        s.put("sheet", 1, 1, at(edge, 0.001), paper, along_z)
        s.put("sheet", at(edge, 0.001), 1, 1, paper.shaded(0.94), along_x)
