"""Which actions and arguments AI2-THOR 5.0.0 takes, after the signatures and the dispatcher in its C#.

The C# of the release's own commit was not to be had; this follows revisions from either side of it. It shares nothing
with the embedded simulator's checks.
"""

NUMBER = (int, float)
TYPES = {
    **dict.fromkeys(["objectId", "objectType", "fillLiquid", "quality"], str),
    **dict.fromkeys(["forceAction", "standing", "placeStationary", "anywhere", "forceKinematic", "putNearXY"], bool),
    **dict.fromkeys(["x", "y", "z", "horizon", "degrees", "moveMagnitude", "openness", "maxDistance"], NUMBER),
    **dict.fromkeys(["position", "rotation", "SetObjectStates"], dict),
    **dict.fromkeys(
        ["positions", "rotations", "horizons", "standings", "objectPoses", "brightness", "saturation"], list
    ),
    "seed": int,
}
ALWAYS_ALLOWED = {
    "action", "agentId", "sequenceId", "renderImage", "renderObjectImage", "renderClassImage", "renderNormalsImage",
    "renderInstanceSegmentation",
}  # fmt: skip


def by_id_or_pixel(optional):
    return [("objectId", optional), ("x y", optional)]


# Methods with named parameters: each overload's required and optional ones. Any other key is refused.
OVERLOADS = {
    **{name: [("", "")] for name in ("Pass", "Done", "GetScenesInBuild", "MakeAllObjectsMoveable")},
    **{name: [("", "")] for name in ("DisableTemperatureDecay", "PausePhysicsAutoSim", "UnpausePhysicsAutoSim")},
    **{
        f"Move{way}": [("", "moveMagnitude objectId maxAgentsDistance forceAction manualInteract")]
        for way in ("Ahead", "Back", "Left", "Right")
    },
    **{f"Rotate{way}": [("", "degrees manualInteract forceAction")] for way in ("Left", "Right")},
    **{name: by_id_or_pixel("forceAction") for name in ("CloseObject", "ToggleObjectOn", "ToggleObjectOff")},
    **{name: [("", "forceAction autoSimulation")] for name in ("DropHandObject", "DropHeldObject")},
    "AdvancePhysicsStep": [("", "timeStep simSeconds allowAutoSimulation")],
    "ChangeQuality": [("quality", "")],
    "ChangeResolution": [("x y", "")],
    "GetInteractablePoses": [("objectId", "positions rotations horizons standings maxDistance maxPoses")],
    "GetReachablePositions": [("", "maxStepCount directionsRelativeAgent")],
    "OpenObject": by_id_or_pixel("forceAction openness moveMagnitude"),
    "PickupObject": by_id_or_pixel("forceAction manualInteract"),
    "PlaceObjectAtPoint": [(f"objectId {where}", "rotation forceKinematic") for where in ("position", "positions")],
    "PutObject": [
        ("objectId", "forceAction placeStationary randomSeed"),
        ("x y", "forceAction placeStationary randomSeed putNearXY"),
    ],
    "TeleportFull": [(f"{where} rotation horizon standing", "forceAction") for where in ("x y z", "position")],
    "RandomizeLighting": [("", "synchronized brightness randomizeColor hue saturation")],
    "RandomizeMaterials": [("", "useTrainMaterials useValMaterials useTestMaterials useExternalMaterials inRoomTypes")],
    "SetRandomSeed": [("seed", "")],
    "ThrowObject": [("moveMagnitude", "forceAction autoSimulation")],
}

# Methods that take one ServerAction ignore stray keys, but fail without these.
SERVER_ACTIONS = {
    **dict.fromkeys(["Reset", "Initialize", "LookUp", "LookDown"], ""),
    **dict.fromkeys(["SliceObject", "BreakObject", "CleanObject", "DirtyObject", "UseUpObject"], "objectId"),
    **dict.fromkeys(["EmptyLiquidFromObject", "GetSpawnCoordinatesAboveReceptacle", "PushObject"], "objectId"),
    "CreateObject": "objectType",
    "DirectionalPush": "objectId",
    "FillObjectWithLiquid": "objectId fillLiquid",
    "SetObjectPoses": "objectPoses",
    "SetObjectStates": "SetObjectStates",
}
QUERIES = {
    "GetScenesInBuild",
    "GetReachablePositions",
    "GetInteractablePoses",
    "SetRandomSeed",
}  # answered with a patch


def refusal(command):
    """The error code and message with which Unity would turn the command away before trying it, or None."""
    action, given = command["action"], command.keys() - ALWAYS_ALLOWED
    if action in OVERLOADS:
        overloads = [(set(required.split()), set(optional.split())) for required, optional in OVERLOADS[action]]
        required, optional = max(overloads, key=lambda overload: len(given & (overload[0] | overload[1])))
        if stray := given - required - optional:
            return "InvalidArgument", f"Action {action} called with invalid arguments: {', '.join(sorted(stray))}"
        if missing := required - given:
            return "MissingArguments", f"Action {action} is missing arguments: {', '.join(sorted(missing))}"
    elif action not in SERVER_ACTIONS:
        return "InvalidAction", f"Invalid action: {action}"
    elif missing := set(SERVER_ACTIONS[action].split()) - given:
        return None, f"{action} needs {', '.join(sorted(missing))}"
    if not -(2**31) <= command.get("seed", 0) < 2**31:
        return "InvalidArgument", f"Action {action}: cannot convert seed={command['seed']}"
    for name in given & TYPES.keys():
        if not isinstance(command[name], TYPES[name]):
            return "InvalidArgument", f"Action {action}: cannot convert {name}={command[name]!r}"
    return out_of_range(command)


def out_of_range(command):
    """Values that make the method throw, forced or not. These fail with no error code."""
    action = command["action"]
    if action.startswith("Move") and command.get("moveMagnitude", 1) <= 0:
        return None, "moveMagnitude must be > 0"
    if action.startswith("Rotate") and command.get("degrees") == 0:
        return None, "Cannot rotate by 0 degrees"
    if action == "RandomizeLighting" and not all(0 <= each <= 1 for each in command.get("saturation", ())):
        return None, "saturation range must be in [0:1]"
    if action == "SetObjectPoses" and not command["objectPoses"]:
        return None, "objectPoses is empty"
    if action == "TeleportFull" and not command.get("forceAction") and not -30 <= command["horizon"] <= 60:
        return None, "horizon must be in [-30:60]"
    if action == "GetInteractablePoses" and not all(-30 <= horizon <= 60 for horizon in command.get("horizons", ())):
        return None, "each horizon must be in [-30:60]"
    if action == "GetInteractablePoses" and [] in [
        command.get(name) for name in ("positions", "rotations", "horizons")
    ]:
        return None, "every degree of freedom must have at least one value"
    return None
