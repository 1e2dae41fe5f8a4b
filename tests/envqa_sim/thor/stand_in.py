"""A stand-in for Unity's player, which speaks its FIFO protocol to the real ai2thor Controller.

STAND_IN_SCENES   a folder of room metadata for the embedded simulator to play; without it there is one tiny room
STAND_IN_FAULT    FAULT@WHEN, where WHEN is an action, "launch" (no pipe open yet) or "greeting" (one pipe open)
STAND_IN_JOURNAL  a file that gains a line for the launch and for each command
"""

import json
import os
import signal
import struct
import subprocess
import sys
import time
from pathlib import Path

import msgpack
import numpy as np

from tests.envqa_sim.thor.unity_actions import QUERIES, refusal

METADATA, ACTION, RGB, INSTANCE_IDS, PATCH, END = 1, 2, 4, 9, 11, 255
HEADER = struct.Struct("!BI")
MUG, SPOON, WALL = "Mug|+00.10|+00.90|+01.00", "Spoon|+02.00|+00.90|-01.00", "Wall|+00.00|+01.00|+02.00"
PLAYER_ACTIONS = {"GetScenesInBuild", "Initialize", "ChangeResolution", "ChangeQuality"}
NOT_IN_UNITY = {"colour", "slabs"}  # what the embedded simulator adds to an object


class TinyRoom:
    """A mug before a wall, and a spoon out of sight. The top row of pixels is red."""

    names = ("FloorPlan10", "FloorPlan2", "FloorPlan_Train1_1")

    def __init__(self, size):
        self.size = size
        self.moves = 0

    def reset(self, scene):
        self.moves = 0
        return self.step("Reset")

    def step(self, action, **arguments):
        self.moves += action == "MoveAhead"
        failed = arguments.get("objectId") == SPOON
        return {
            "objects": [{"objectId": name, "objectType": name.partition("|")[0]} for name in (MUG, SPOON)],
            "agent": {"position": {"x": 0.0, "y": 0.9, "z": 0.25 * self.moves}},
            "lastActionSuccess": not failed,
            "errorMessage": "Target object not found within the specified visibility." if failed else "",
            "actionReturn": [{"x": 0.0, "y": 0.9, "z": 0.0}] if action in QUERIES else None,
        }

    def draw(self):
        rgb = np.full((self.size, self.size, 3), self.moves, np.uint8)
        rgb[0] = (255, 0, 0)
        return rgb, {WALL: (0, 0, self.size, self.size), MUG: (10, 20, 14, 29)}


class EmbeddedRooms:
    def __init__(self, size, scenes):
        from envqa_sim.embedded.simulator import EmbeddedSimulator

        self.names = [path.stem.removesuffix("_physics") for path in sorted(scenes.glob("*.json"))]
        self.simulator = EmbeddedSimulator(scenes, size)

    def reset(self, scene):
        return self.as_unity(self.simulator.reset(scene))

    def step(self, action, **arguments):
        return self.as_unity(self.simulator.step(action, **arguments))

    def draw(self):
        view = self.simulator.view()
        return view.rgb, view.boxes

    @staticmethod
    def as_unity(metadata):
        objects = [{key: entry[key] for key in entry.keys() - NOT_IN_UNITY} for entry in metadata["objects"]]
        return {**metadata, "objects": objects}


class Player:
    def __init__(self, size):
        scenes = os.environ.get("STAND_IN_SCENES")
        self.rooms = EmbeddedRooms(size, Path(scenes)) if scenes else TinyRoom(size)
        self.size = size
        self.segmenting = False
        self.scene = f"{self.rooms.names[0]}_physics"
        self.state = self.rooms.reset(self.scene)

    def answer(self, command):
        action = command["action"]
        refused = refusal(command)
        note({"command": command, "refused": refused})
        outcome = {"lastActionSuccess": True, "errorMessage": "", "errorCode": None, "actionReturn": None}
        if refused:
            outcome |= {"lastActionSuccess": False, "errorCode": refused[0], "errorMessage": refused[1]}
        elif action == "Reset":
            self.scene, self.segmenting = command["sceneName"], False
            self.state = self.rooms.reset(self.scene)
        elif action in PLAYER_ACTIONS:
            outcome["actionReturn"] = self.configure(command)
        else:
            self.state = self.rooms.step(**{key: value for key, value in command.items() if key != "sequenceId"})
            outcome |= {key: self.state.get(key) for key in ("lastActionSuccess", "errorMessage", "actionReturn")}
        outcome["lastAction"] = action
        if action in QUERIES:
            return field(PATCH, msgpack.dumps({"agentId": 0, **outcome})) + field(END)
        return self.message(command["sequenceId"], outcome)

    def configure(self, command):
        if command["action"] == "GetScenesInBuild":
            return [name if "_" in name else f"{name}_physics" for name in self.rooms.names]
        if command["action"] == "Initialize":
            self.segmenting = command.get("renderInstanceSegmentation", False)
            return {"cameraNearPlane": 0.01, "cameraFarPlane": 20.0}
        return None

    def message(self, sequence_id, outcome):
        rgb, boxes = self.rooms.draw()
        ids, colours = paint_instances(boxes, self.size)
        screen = {"screenWidth": self.size, "screenHeight": self.size, "thirdPartyCameras": []}
        agent = {**self.state, **outcome, **screen, "sceneName": self.scene, "colors": colours}
        metadata = {"sequenceId": sequence_id, "agents": [agent], "thirdPartyCameras": [], "activeAgentId": 0}
        images = field(RGB, rgb[::-1].tobytes()) + (
            field(INSTANCE_IDS, ids[::-1].tobytes()) if self.segmenting else b""
        )
        return field(METADATA, msgpack.dumps(metadata)) + images + field(END)


def paint_instances(boxes, size):
    """Each box in a colour of its own, the small ones in front."""
    ids, colours = np.full((size, size, 4), 255, np.uint8), []
    for number, name in enumerate(sorted(boxes, key=lambda name: -area(*boxes[name]))):
        left, top, right, bottom = boxes[name]
        colours.append({"name": name, "color": [number % 256, number // 256, 7]})
        ids[top:bottom, left:right, :3] = colours[-1]["color"]
    return ids, colours


def area(left, top, right, bottom):
    return (right - left) * (bottom - top)


def field(kind, body=b""):
    return HEADER.pack(kind, len(body)) + body


def commands(pipe):
    while header := pipe.read(HEADER.size):
        kind, length = HEADER.unpack(header)
        body = pipe.read(length)
        if kind == ACTION:
            yield json.loads(body)


def note(entry):
    with Path(os.environ["STAND_IN_JOURNAL"]).open("a") as journal:
        print(json.dumps(entry), file=journal)


def misbehave(moment, reply=b"", pipe=None):
    """Returns what is to be sent, if it returns at all."""
    fault, _, when = os.environ.get("STAND_IN_FAULT", "").partition("@")
    if when != moment:
        return reply
    if fault == "garble":
        return field(77, b"?") + field(END)
    if fault == "deafen":
        pipe.write(reply)
        pipe.flush()
    helper = subprocess.Popen(["sleep", "300"], close_fds=False)  # as a wrapper script or a crash handler would leave
    note({"pid": helper.pid})
    if fault == "interrupt":
        os.kill(os.getppid(), signal.SIGINT)
    if fault == "crash":
        pipe.write(reply[: len(reply) // 2])
        pipe.flush()
        os.kill(os.getpid(), signal.SIGKILL)
    if fault == "exit":
        sys.exit("Vulkan detection: 0")
    time.sleep(300)
    sys.exit()


def main():
    note({"pid": os.getpid(), "launch": sys.argv[1:], "display": os.environ.get("DISPLAY")})
    misbehave("launch")
    player = Player(int(sys.argv[sys.argv.index("-screen-width") + 1]))
    with Path(os.environ["AI2THOR_FIFO_SERVER_PIPE_PATH"]).open("wb") as replies:
        greeting = player.message(0, {"lastActionSuccess": True, "actionReturn": None})
        replies.write(misbehave("greeting", greeting, replies))
        replies.flush()
        with Path(os.environ["AI2THOR_FIFO_CLIENT_PIPE_PATH"]).open("rb") as requests:
            for command in commands(requests):
                replies.write(misbehave(command["action"], player.answer(command), replies))
                replies.flush()


if __name__ == "__main__":
    main()
