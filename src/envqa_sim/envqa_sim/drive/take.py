"""One recording: its images and steps go into a bag, and to the running nodes if there are any."""

import shutil
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Protocol

from envqa.io.export.bag_writer import BagWriter
from envqa.io.ros.stream import FRAME_INTERVAL
from envqa.records import Episode, Outcome, stamps
from envqa.records.camera import CameraImage, Extras
from envqa.records.pddl import Deed
from envqa_sim.drive.steps import StepWriter
from envqa_sim.episode_ids import bag_name, new_episode_id
from envqa_sim.interface import Simulator
from envqa_sim.player import Emission, Player
from envqa_sim.scripts.instructions import describe
from envqa_sim.scripts.robot import Robot
from envqa_sim.scripts.script import Script

# Not the bag writer's own prefix: `envqa collect` would take such a folder for a dead process's, and remove it.
DRAFT_PREFIX = ".driving-"


class Audience(Protocol):
    """The running nodes."""

    def is_listening(self) -> bool: ...

    def send(self, emission: Emission) -> None: ...

    def ask(self, question: str, episode: str) -> str:
        """The answer's sentence. From any thread."""


class Take:
    """Images have the wall clock's time, and there are none while the person does nothing."""

    def __init__(
        self, simulator: Simulator, script: Script, instructions: Sequence[Deed], out: Path, audience: Audience | None
    ) -> None:
        self.audience = audience
        self.episode = Episode(
            id=new_episode_id(script.label),
            start=time.time_ns(),
            task=describe(instructions),
            label=script.label,
            scene=script.scene,
            renderer=simulator.renderer,
        )
        self.steps = StepWriter(self.episode, script.kind, instructions)
        self.stamp = self.episode.start  # of the last image
        self.frames = 0
        self._kind, self._out = script.kind, out
        self._player = Player(simulator, frame_period=FRAME_INTERVAL, extras=Extras(depth=True, masks=True, tf=True))
        self._draft = Path(tempfile.mkdtemp(prefix=DRAFT_PREFIX, dir=out)) / bag_name(script.label)
        self._writing = ExitStack()
        self._writer = self._writing.enter_context(BagWriter(self._draft, source=self.episode.id))

    def start(self, robot: Robot) -> None:
        self.emit(self._player.start(robot, self.episode, self._kind))

    def film(self) -> None:
        """No faster than the camera's rate, or the images' times would run ahead of the clock."""
        time.sleep(min(max(self.stamp + FRAME_INTERVAL - time.time_ns(), 0), FRAME_INTERVAL) / stamps.SECOND)
        self.emit(self._player.capture(not_before=time.time_ns()))

    def emit(self, emissions: Iterable[Emission]) -> None:
        for emission in emissions:
            self._writer.write(emission)
            if isinstance(emission, CameraImage):
                self.stamp, self.frames = emission.stamp, self.frames + 1
            if self.audience:
                self.audience.send(emission)

    def save(self, robot: Robot, outcome: Outcome, reason: str) -> Path | None:
        """`outcome` and `reason` are for a step that is open. There is no bag if nothing at all was done."""
        try:
            self.emit(self.steps.stop(robot.room, self.stamp, outcome, reason))
            self.emit(self._player.finish())
        finally:  # the writer is told of no error, or it would throw the bag away
            self._writing.close()
            bag = self._draft.rename(self._free_path()) if self.frames > 1 or self.steps.count else None
            shutil.rmtree(self._draft.parent)
        return bag

    def _free_path(self) -> Path:
        names = (self._draft.name + f"-take{number}" * (number > 1) for number in count(1))
        return next(self._out / name for name in names if not (self._out / name).exists())
