"""What appliances do to their contents."""

from envqa_sim.embedded.geometry import Thing
from envqa_sim.embedded.world import World

DECAY_TIME = 10.0  # seconds away from its source until an object is at room temperature


def apply_sources(world: World) -> None:
    for source in [thing for thing in world.things.values() if thing["isColdSource"] or thing["isHeatSource"]]:
        if source["isColdSource"] or source["isToggled"]:
            for object_id in world.contents(source["objectId"]):
                _expose(world, world.things[object_id], source)
    if world.temperature_decays:
        for object_id in [i for i, then in world.last_exposed.items() if world.time - then > DECAY_TIME]:
            del world.last_exposed[object_id]
            world.change(object_id, temperature="RoomTemp")


def _expose(world: World, thing: Thing, source: Thing) -> None:
    changes: dict[str, object] = {"temperature": "Cold" if source["isColdSource"] else "Hot"}
    if source["objectType"] == "CoffeeMachine":
        if thing["canFillWithLiquid"] and not thing["isFilledWithLiquid"] and not thing["isBroken"]:
            changes |= {"isFilledWithLiquid": True, "fillLiquid": "coffee"}
    elif source["isHeatSource"] and thing["cookable"]:
        changes["isCooked"] = True
    world.last_exposed[thing["objectId"]] = world.time
    if any(thing[key] != value for key, value in changes.items()):
        world.change(thing["objectId"], **changes)
