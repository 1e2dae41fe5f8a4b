"""The embedded simulator's rooms, with the refusals and the gaps in metadata that AI2-THOR's C# has."""

from envqa_sim.embedded.placement import placed
from envqa_sim.embedded.simulator import EmbeddedSimulator

PREFABS = {"Bread", "Cup", "Footstool", "Knife", "Plunger", "Tomato"}  # those that the C# itself asks its spawner for
# ObjectSpecificReceptacle: one object of these types, forced or not.
MADE_FOR = {
    "CoffeeMachine": {"Mug"},
    "HandTowelHolder": {"HandTowel"},
    "StoveBurner": {"Kettle", "Pan", "Pot"},
    "Toaster": {"BreadSliced"},
    "ToiletPaperHanger": {"ToiletPaper"},
    "TowelHolder": {"Towel"},
}
BREAKING_NOTHING = {
    "Bread", "BreadSliced", "CD", "Cloth", "CreditCard", "DishSponge", "Egg", "EggCracked", "HandTowel", "Newspaper",
    "LettuceSliced", "Pen", "Pencil", "Pillow", "SoapBar", "TeddyBear", "TissueBox", "ToiletPaper", "Towel", "Watch",
}  # fmt: skip
ONLY_CRACKING = {"CellPhone", "Laptop"}  # other portable things are swapped for shards
THROWING_EXCEPTIONS = {"PickupObject", "DropHandObject", "ThrowObject", "FillObjectWithLiquid"}
NOT_IN_UNITY = {"colour", "slabs", "supportHeight"}
ORIGIN = {"x": 0.0, "y": 0.0, "z": 0.0}
TRACE = (
    "  at UnityStandardAssets.Characters.FirstPerson.PhysicsRemoteFPSAgentController.{} () [0x00031] in <7d2>:0 \n"
    "  at (wrapper managed-to-native) System.Reflection.MonoMethod.InternalInvoke()"
)


def thrown(exception, message, action):
    return f"{exception}: {message}. trace: {TRACE.format(action)}"


def has_vanished(thing):
    shatters = thing["pickupable"] and thing["objectType"] not in ONLY_CRACKING
    return thing["isSliced"] or (thing["isBroken"] and shatters)


def as_unity(thing):
    thing = {key: thing[key] for key in thing.keys() - NOT_IN_UNITY} | {"canBeUsedUp": False, "isUsedUp": False}
    if not has_vanished(thing):
        return thing
    box = {"cornerPoints": None, "center": ORIGIN, "size": ORIGIN}
    return thing | {"axisAlignedBoundingBox": box, "parentReceptacles": None, "visible": False, "isInteractable": False}


class UnityRooms(EmbeddedSimulator):
    def __init__(self, scenes, size):
        super().__init__(scenes, size, depth=True)
        self.names = sorted(self._files)
        self.spared = []  # what cannot break while something soft is in the air

    def reset(self, scene, seed=0):
        self.spared = []
        return self.reported(super().reset(scene, seed))

    def step(self, action, **arguments):
        world = self._world
        target = world.things.get(arguments.get("objectId"))
        if error := self.refusal(action, arguments, target):
            return self.reported(self._report(action, error=error))
        if action == "GetInteractablePoses" and target and has_vanished(target):
            return self.reported(self._report(action, result=[]))
        if action == "ThrowObject" and world.held and world.held_thing()["objectType"] in BREAKING_NOTHING:
            self.spared = [key for key, thing in world.things.items() if thing["breakable"] and key != world.held]
        self.set_breakable(False)
        metadata = super().step(action, **arguments)
        if action == "BreakObject" and metadata["lastActionSuccess"] and world.held == target["objectId"]:
            world.release()
        self.set_breakable(True)
        self.spared = self.spared if world.motions else []
        error = metadata["errorMessage"]
        if error and action in THROWING_EXCEPTIONS:
            error = thrown("InvalidOperationException", error, action)
        return self.reported(self._report(action, metadata["actionReturn"], error))

    def refusal(self, action, arguments, target):
        if action == "CreateObject" and arguments["objectType"] not in PREFABS:
            message = "Index was out of range. Must be non-negative and less than the size of the collection."
            return thrown("ArgumentOutOfRangeException", f"{message}\nParameter name: index", action)
        if action != "PutObject" or not (target and target["receptacle"] and self._world.held):
            return ""
        held = self._world.held_thing()
        if has_vanished(target):
            return "No valid positions to place object found"
        if target["objectType"] in MADE_FOR:
            if target["receptacleObjectIds"]:
                return f"{target['name']} is full right now"
            if held["objectType"] not in MADE_FOR[target["objectType"]]:
                return f"{held['name']} is not a valid Object Type to be placed in {target['name']}"
            return ""
        is_carried = target["objectId"] in self._world.in_hand()
        return "" if is_carried or placed(self._world, held, target)[1] else "No valid positions to place object found"

    def set_breakable(self, value):
        for key in self.spared:
            self._world.change(key, breakable=value)

    def draw(self):
        view = self.view()
        things = self._world.things
        legend = {number: key for number, key in view.legend.items() if not has_vanished(things[key])}
        return view.rgb, view.mask, legend, view.depth

    @staticmethod
    def reported(metadata):
        """`collidedObjects` are what the agent's own body has run into."""
        return {**metadata, "objects": list(map(as_unity, metadata["objects"])), "collidedObjects": []}
