import pytest

from envqa.ithor.room_state import RoomState
from envqa.records import Outcome, Step
from envqa.records.pddl import parse_step, short_form
from envqa_sim.embedded.simulator import EmbeddedSimulator
from envqa_sim.player import Player
from envqa_sim.scripts.instructions import InstructionScript, parse_instruction
from envqa_sim.scripts.loading import idle_script
from tests.envqa_sim.blind import BlindSimulator

PERIOD = 100
START = 5000


class Recording(list):
    """Everything that a player has yielded."""

    def of(self, kind):
        return [emission for emission in self if isinstance(emission, kind)]

    @property
    def steps(self):
        """As they ended, in the order in which they began."""
        ended = (step for step in self.of(Step) if step.outcome is not Outcome.RUNNING)
        return sorted(ended, key=lambda step: int(step.id.rpartition("/")[2]))

    @property
    def top_level(self):
        return [step for step in self.steps if not step.parent_id]

    @property
    def failures(self):
        return [(short_form(step), step.reason) for step in self.top_level if step.outcome is not Outcome.SUCCEEDED]

    def children(self, index):
        return [short_form(step) for step in self.steps if step.parent_id == self.top_level[index].id]

    def interactions(self, index):
        return [child for child in self.children(index) if not child.startswith("gotolocation")]

    def objects(self, moment=-1):
        """By id. Moment 0 is the start, and moment n follows the nth top-level step."""
        return {thing.id: thing for thing in self.of(RoomState)[moment].objects}

    def subject(self, moment=-1, argument=0, of=-1):
        """What an argument of a step names, as it was at a moment."""
        return self.objects(moment)[self.of(RoomState)[of].object_ids[argument]]

    def place(self, thing, moment=-1):
        return self.objects(moment)[thing.parent_id].type


class ScriptRunner:
    def __init__(self, simulator):
        self.simulator = simulator
        self.player = Player(simulator, frame_period=PERIOD)

    def play(self, script):
        return Recording(self.player.play(script, episode_id="e", start=START))

    def follow(self, *instructions, scene="kitchen-0", seed=0):
        deeds = tuple(map(parse_instruction, instructions))
        return self.play(InstructionScript(label="list", scene=scene, seed=seed, deeds=deeds))

    def drive(self, *steps, scene="kitchen-0"):
        recording = Recording(self.player.begin(idle_script(scene), episode_id="e", start=START))
        for step in steps:
            recording += self.player.perform(parse_step(step), not_before=0)
        return recording


def open_runner(scenes=None, kind=BlindSimulator):
    simulator = kind(scenes)
    yield ScriptRunner(simulator)
    simulator.close()


@pytest.fixture(scope="module")
def runner():
    yield from open_runner()


@pytest.fixture(scope="module")
def real_runner(scenes):
    yield from open_runner(scenes)


@pytest.fixture(scope="module")
def rendering_runner():
    """The others skip rendering, and so have no sightings."""
    yield from open_runner(kind=EmbeddedSimulator)
