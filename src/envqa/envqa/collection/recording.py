"""One script into one bag."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path

from envqa.collection.episode_ids import new_episode_id
from envqa.ingest.bag_records import read_records
from envqa.ingest.bag_writer import BagWriter
from envqa.ingest.stream import FRAME_INTERVAL
from envqa.records import Outcome, Step
from envqa.records.camera import CameraImage
from envqa.sim.interface import Simulator
from envqa.sim.player import Player
from envqa.sim.scripts.loading import Script


@dataclass
class Tally:
    episodes: int = 0
    completed: int = 0  # episodes without a failed step
    steps: int = 0  # top-level: one an instruction
    failed_steps: int = 0
    resumed: int = 0  # episodes whose bag was already there
    frames: int = 0  # rendered in this run

    def add(self, other: "Tally") -> None:
        for field in fields(self):
            setattr(self, field.name, getattr(self, field.name) + getattr(other, field.name))


def record_episode(simulator: Simulator, script: Script, bag: Path) -> Tally:
    episode_id = new_episode_id(script.label)
    steps, frames = [], 0
    with BagWriter(bag, source=episode_id) as writer:
        player = Player(simulator, frame_period=FRAME_INTERVAL)
        for emission in player.play(script, episode_id=episode_id, start=time.time_ns()):
            writer.write(emission)
            frames += isinstance(emission, CameraImage)
            if isinstance(emission, Step):
                steps.append(emission)
    return _tally(steps, frames=frames)


def tally_of_bag(bag: Path) -> Tally:
    return _tally((record for record in read_records(bag, frames=False) if isinstance(record, Step)), resumed=1)


def _tally(steps: Iterable[Step], **counts: int) -> Tally:
    outcomes = {step.id: step.outcome for step in steps if not step.parent_id}
    failed = sum(outcome is not Outcome.SUCCEEDED for outcome in outcomes.values())
    return Tally(episodes=1, completed=int(not failed), steps=len(outcomes), failed_steps=failed, **counts)
