"""One script into one bag."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path

from envqa.io.bags import read_messages
from envqa.io.bags.bag_records import read_records
from envqa.io.export.bag_writer import BagWriter
from envqa.io.ros import topics
from envqa.io.ros.stream import FRAME_INTERVAL
from envqa.records import Episode, InputError, Outcome, Step
from envqa.records.camera import NO_EXTRAS, CameraImage, Extras
from envqa_sim.episode_ids import new_episode_id
from envqa_sim.interface import Simulator
from envqa_sim.player import Player
from envqa_sim.scripts.loading import Script


@dataclass
class Counts:
    episodes: int = 0
    completed: int = 0  # episodes without a failed step
    steps: int = 0  # top-level: one an instruction
    failed_steps: int = 0
    resumed: int = 0  # episodes whose bag was already there
    frames: int = 0  # rendered in this run

    def add(self, other: "Counts") -> None:
        for field in fields(self):
            setattr(self, field.name, getattr(self, field.name) + getattr(other, field.name))


def record_episode(simulator: Simulator, script: Script, bag: Path, extras: Extras = NO_EXTRAS) -> Counts:
    episode_id = new_episode_id(script.label)
    steps, frames = [], 0
    with BagWriter(bag, source=episode_id) as writer:
        player = Player(simulator, frame_period=FRAME_INTERVAL, extras=extras)
        for emission in player.play(script, episode_id=episode_id, start=time.time_ns()):
            writer.write(emission)
            frames += isinstance(emission, CameraImage)
            if isinstance(emission, Step):
                steps.append(emission)
    return _tally(steps, frames=frames)


def tally_of_bag(bag: Path) -> Counts:
    return _tally((record for record in read_records(bag, frames=False) if isinstance(record, Step)), resumed=1)


def check_resumable(bag: Path, renderer: str, extras: Extras) -> None:
    """Raises InputError unless the bag has the frames and the topics that this collection is for."""
    episode = next((record for record in read_records(bag, frames=False) if isinstance(record, Episode)), None)
    if episode and episode.renderer != renderer:
        raise InputError(f"{bag} is already there, with {episode.renderer} frames; choose another --out")
    wanted = zip(Extras._fields, extras, (topics.COMPRESSED_DEPTH, topics.MASK, topics.TF), strict=True)
    if missing := {f"/{topic.name}": name for name, is_wanted, topic in wanted if is_wanted}:
        for message in read_messages(bag):
            if missing.pop(message.topic, None) and not missing:
                return
        raise InputError(f"{bag} is already there, without {' or '.join(missing.values())}; choose another --out")


def _tally(steps: Iterable[Step], **counts: int) -> Counts:
    outcomes = {step.id: step.outcome for step in steps if not step.parent_id}
    failed = sum(outcome is not Outcome.SUCCEEDED for outcome in outcomes.values())
    return Counts(episodes=1, completed=int(not failed), steps=len(outcomes), failed_steps=failed, **counts)
