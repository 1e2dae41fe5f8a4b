"""The world as AI2-THOR's `event.metadata`."""

import math
from typing import Any

from envqa_sim.embedded.agent import HAND
from envqa_sim.embedded.geometry import point, xyz
from envqa_sim.embedded.world import World
from envqa_sim.interface import FIELD_OF_VIEW


def snapshot(world: World, frame_size: int) -> dict[str, Any]:
    """All but the outcome of the last action."""
    _refresh_sight(world)
    agent = world.agent
    held = [world.things[world.held]] if world.held else []
    return {
        "objects": list(world.things.values()),
        "agent": {
            "name": "agent",
            "position": xyz(agent.position),
            "rotation": xyz((0.0, agent.yaw, 0.0)),
            "cameraHorizon": agent.horizon,
            "isStanding": agent.standing,
            "inHighFrictionArea": False,
        },
        "heldObjectPose": {
            "position": xyz(world.hand_position()),
            "rotation": xyz((agent.horizon % 360, agent.yaw, 0.0)),
            "localPosition": xyz(HAND),
            "localRotation": xyz((0.0, 0.0, 0.0)),
        },
        "inventoryObjects": [{"objectId": thing["objectId"], "objectType": thing["objectType"]} for thing in held],
        "cameraPosition": xyz(agent.eye),
        "fov": FIELD_OF_VIEW,
        "screenWidth": frame_size,
        "screenHeight": frame_size,
        "sceneName": world.room.name,
        "sceneBounds": world.room.walls.as_metadata(),
        "isSceneAtRest": not world.motions,
        "collided": bool(world.struck),
        "collidedObjects": list(world.struck),
        "currentTime": world.time,
        "agentId": 0,
        "thirdPartyCameras": [],
        "errorCode": None,
    }


def _refresh_sight(world: World) -> None:
    within_reach = world.agent.can_reach(world.boxes()).tolist()
    for (object_id, thing), is_near in zip(world.things.items(), within_reach, strict=True):
        visible = is_near and world.is_exposed(object_id)
        distance = math.dist(point(thing["position"]), world.agent.position)
        if visible != thing["visible"] or distance != thing["distance"]:
            world.change(object_id, visible=visible, isInteractable=visible, distance=distance)
