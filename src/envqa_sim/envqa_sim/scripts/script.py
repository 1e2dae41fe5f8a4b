"""A script is small and picklable, and plans only when it is played."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from envqa.records.pddl import Deed
from envqa_sim.scripts.cues import Cues
from envqa_sim.scripts.robot import Robot


class PlannedStep(NamedTuple):
    """A top-level step, and how it is done."""

    deed: Deed
    cues: Cues


class Plan(NamedTuple):
    task: str
    acts: Sequence[PlannedStep] = ()


@dataclass(frozen=True, kw_only=True)
class Script:
    """A room with nothing to do in it. Subclasses add the steps."""

    label: str  # unique and stable
    scene: str
    kind: str = ""  # Env-QA's kind of video, or ALFRED's task type
    task: str = ""  # a generated script knows its exact task only once it has seen the room
    seed: int = 0

    def prepare(self, robot: Robot) -> Plan:
        """Arrange the freshly loaded room, off camera, and plan the episode."""
        return Plan(self.task)
