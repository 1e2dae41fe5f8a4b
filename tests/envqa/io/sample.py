"""A short episode as a simulator gives it out, which `tests/samples/bag-v1` also holds."""

from dataclasses import replace

import numpy as np

from envqa.io.export.bag_writer import BagWriter
from envqa.ithor.room_state import ObjectState, RoomState
from envqa.records import Box, Episode, Outcome, Pose, Sighting, Step
from envqa.records.camera import CameraImage

T = 1_772_460_000 * 10**9
PERIOD = 200_000_000


def picture(shade):
    rgb = np.full((48, 64, 3), 200, np.uint8)
    rgb[10:30, 20:40] = (shade, 0, 0)
    return rgb


def emissions(episode_id="e1", start=T):
    episode = Episode(id=episode_id, start=start, task="fetch the mug", label="fetch", scene="k", renderer="embedded")
    step = Step(id=f"{episode_id}/0", action="PickupObject", args=("mug",), start=start, episode=episode_id)
    mug = ObjectState(id="Mug|1", type="mug", parent_id="Desk|1", states=("empty",), portable=True, position=(1, 2, 3))
    yield episode
    yield RoomState(stamp=start, episode=episode_id, kind="random", objects=(mug,))
    yield replace(step, outcome=Outcome.RUNNING)
    for i, shade in enumerate((0, 0, 255)):
        stamp = start + i * PERIOD
        yield CameraImage(stamp=stamp, frame_id="eye", rgb=picture(shade), field_of_view=60)
        yield Pose(stamp=stamp, x=0.25 * i, y=-1.0, yaw=0.0)
        yield Sighting(
            id=f"{episode_id}/v{i}",
            stamp=stamp,
            type="mug",
            object_id="Mug|1",
            place="desk",
            states=("empty",),
            attributes=("colour:red",),
            episode=episode_id,
            image_id=f"eye@{stamp}",
            box=Box(20, 10, 40, 30),
        )
    yield replace(step, end=stamp)
    yield replace(episode, end=stamp)


def write_bag(path, episode_id="e1", start=T):
    with BagWriter(path, source=episode_id) as bag:
        for emission in emissions(episode_id, start):
            bag.write(emission)
    return path
