"""A stand-in for Unity's player, which speaks its FIFO protocol to the real ai2thor Controller.

STAND_IN_SCENES   a folder of room metadata, for `unity_rooms` to play; without it there is one tiny room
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

METADATA, ACTION, RGB, DEPTH, INSTANCE_IDS, PATCH, END = 1, 2, 4, 5, 9, 11, 255
HEADER = struct.Struct("!BI")
MUG, SPOON, WALL = "Mug|+00.10|+00.90|+01.00", "Spoon|+02.00|+00.90|-01.00", "Wall|+00.00|+01.00|+02.00"
PLAYER_ACTIONS = {"GetScenesInBuild", "Initialize", "ChangeResolution", "ChangeQuality"}
PLAYER_ACTIONS |= {"SetRandomSeed", "RandomizeMaterials", "RandomizeLighting"}
NEAR, FAR = 0.01, 20.0
PLAYER_LOG = ".config/unity3d/Allen Institute for Artificial Intelligence/AI2-THOR/Player.log"
NO_RENDERER = "Vulkan detection: 0\nNo supported renderers found, exiting\n(Filename:  Line: 618)\n\n"


class TinyRoom:
    """A mug before a wall, and a spoon out of sight. The top row of pixels is red, and is the sky."""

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
        mask, depth = np.ones((self.size, self.size), np.uint16), np.full((self.size, self.size), 2.0)
        mask[20:29, 10:14], depth[20:29, 10:14], depth[0] = 2, 1.0, np.inf
        return rgb, mask, {1: WALL, 2: MUG}, depth


class Player:
    def __init__(self, size):
        if scenes := os.environ.get("STAND_IN_SCENES"):
            from tests.envqa_sim.thor.unity_rooms import UnityRooms

            self.rooms = UnityRooms(Path(scenes), size)
        else:
            self.rooms = TinyRoom(size)
        self.size = size
        self.settings = {}
        self.random, self.tint = np.random.default_rng(), None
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
            self.scene, self.settings, self.tint = command["sceneName"], {}, None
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
            self.settings = command
            return {"cameraNearPlane": NEAR, "cameraFarPlane": FAR}
        if command["action"] == "SetRandomSeed":
            self.random = np.random.default_rng(command["seed"])
        if command["action"].startswith("Randomize"):
            self.tint = self.random.uniform(0.6, 1, 3)
        return None

    def message(self, sequence_id, outcome):
        rgb, mask, legend, depth = self.rooms.draw()
        colours = [{"name": name, "color": [number % 256, number // 256, 7]} for number, name in legend.items()]
        screen = {"screenWidth": self.size, "screenHeight": self.size, "thirdPartyCameras": [], "depthFormat": "Meters"}
        agent = {**self.state, **outcome, **screen, "sceneName": self.scene, "colors": colours}
        metadata = {"sequenceId": sequence_id, "agents": [agent], "thirdPartyCameras": [], "activeAgentId": 0}
        images = {RGB: rgb if self.tint is None else (rgb * self.tint).astype(np.uint8)}
        if self.settings.get("renderInstanceSegmentation"):
            images[INSTANCE_IDS] = (mask.astype("<u4") | 0xFF070000).view(np.uint8)
        if self.settings.get("renderDepthImage"):  # as Depth.shader has it
            images[DEPTH] = (np.minimum(depth / FAR, 1) * (FAR - NEAR)).astype(np.float32)
        body = b"".join(field(kind, image[::-1].tobytes()) for kind, image in images.items())
        return field(METADATA, msgpack.dumps(metadata)) + body + field(END)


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
        (log := Path.home() / PLAYER_LOG).parent.mkdir(parents=True, exist_ok=True)
        log.write_text(NO_RENDERER)
        sys.exit("Mono path[0] = 'Managed'")
    if fault == "unlinked":
        sys.exit("error while loading shared libraries: UnityPlayer.so")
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
