"""A room before anything has happened in it."""

from collections.abc import Iterable
from dataclasses import dataclass

from envqa_sim.embedded.floor import Floor
from envqa_sim.embedded.geometry import Bounds, Thing
from envqa_sim.embedded.support import supporter
from envqa_sim.embedded.things import is_loose


@dataclass(frozen=True, slots=True)
class Scene:
    name: str  # the metadata's `sceneName`
    walls: Bounds  # from the floor to the ceiling
    things: tuple[Thing, ...]
    floor: Floor


def furnished_room(name: str, walls: Bounds, things: Iterable[Thing]) -> Scene:
    things = linked(things)
    return Scene(name, walls, things, Floor(walls, things))


def linked(things: Iterable[Thing]) -> tuple[Thing, ...]:
    """With every loose object in or on the one receptacle that directly holds it."""
    things = list(things)
    receptacles = [(thing, Bounds.of(thing)) for thing in things if thing["receptacle"]]
    parents: dict[str, str | None] = {}
    for thing in filter(is_loose, things):
        parent = holder = supporter(thing, receptacles)
        while holder and holder != thing["objectId"]:
            holder = parents.get(holder)
        parents[thing["objectId"]] = None if holder else parent  # boxes that cut into each other make no loop

    def with_links(thing: Thing) -> Thing:
        parent = parents.get(thing["objectId"])
        contents = (child for child, holder in parents.items() if holder == thing["objectId"])
        return {
            **thing,
            "parentReceptacles": [parent] if parent else None,
            "receptacleObjectIds": list(contents) if thing["receptacle"] else None,
        }

    return tuple(map(with_links, things))
