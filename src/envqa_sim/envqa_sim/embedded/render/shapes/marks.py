"""What states look like, whatever the object: stains, cracks, shards and screens."""

from envqa_sim.embedded.render.paints import BLACK, CRACKS, LIT_SCREEN, SOIL, Paint
from envqa_sim.embedded.render.parts import Role
from envqa_sim.embedded.render.sketch import Extent, Sketch, around, at

SHATTERING = frozenset({"Bottle", "Bowl", "Cup", "Egg", "Mug", "Plate", "Statue", "Vase", "WineBottle"})
GRIME = SOIL._replace(red=0.36, green=0.25, blue=0.07)
_SHADOW = Paint(0, 0, 0, 0.22, specular=0)
_CAST_NO_SHADOW = frozenset({"HandTowel", "Towel", "Television"})  # they hang


def shadow(s: Sketch) -> None:
    """A dark patch beneath, which shows that a thing is standing rather than floating."""
    loose = s.state.get("pickupable") or s.state.get("moveable")
    if loose and s.upright and not s.state.get("isPickedUp") and s.state["objectType"] not in _CAST_NO_SHADOW:
        with s.drawing(Role.EFFECT):
            mesh, spill = ("slab", 1.0) if max(s.width, s.depth) > 0.6 else ("disc", 1.12)
            s.put(mesh, spill, at(s.fractions(0.002)[1], 0.001 / s.height), spill, _SHADOW)


def shards(s: Sketch) -> None:
    _, thick, _ = s.fractions(0.012)
    span = max(s.width, s.depth, min(0.6 * s.height, 0.2))
    across, along = span / s.width, span / s.depth
    for x, z in [(0.0, 0.0), *((x - 0.5, z - 0.5) for x, z in around(6, 0.55, s.chance.random()))]:
        x, z, size = 0.5 + x * across, 0.5 + z * along, s.chance.uniform(0.3, 0.55)
        with s.turned((x, 0, z), x=s.chance.uniform(-25, 0), y=s.chance.uniform(0, 360)):
            s.put("shard", at(x, size * across), (thick / 2, 1.5 * thick), at(z, size * along))


def stains(s: Sketch, y: float, radius: float = 0.25, size: float = 0.2) -> None:
    """On a level surface, if the object is dirty."""
    if s.state.get("isDirty"):
        for x, z in [(0.45, 0.52), *around(5, radius, s.chance.random())]:
            wide, long = (size * s.chance.uniform(0.6, 1.4) for _ in range(2))
            s.put("ball", at(x, wide), at(y, s.fractions(0.012)[1]), at(z, long), GRIME)


def smears(s: Sketch, radius: float, middle: float = 0.5) -> None:
    """Round the outside of a vessel, if it is dirty."""
    if s.state.get("isDirty"):
        for x, z in around(6, radius, s.chance.random()):
            y = s.chance.uniform(0.55, 0.8)
            s.put("ball", at(x + middle - 0.5, 0.22), at(y, 0.4), at(z, 0.22), GRIME)


def screen(s: Sketch, x: Extent, y: Extent, z: Extent) -> None:
    s.box(x, y, z, CRACKS.shaded(0.7) if s.state.get("isBroken") else LIT_SCREEN if s.on else BLACK)
