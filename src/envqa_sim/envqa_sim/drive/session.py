"""One person at one simulator. Each list is loaded, adjusted, recorded and saved. All of it runs on one thread."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from envqa.ithor.actions import Action
from envqa.records import InputError, Outcome
from envqa.records.pddl import Deed
from envqa_sim.drive import commands
from envqa_sim.drive.handling import handle
from envqa_sim.drive.matching import sought
from envqa_sim.drive.offers import Offer, is_in_reach, offers
from envqa_sim.drive.steering import face_the_room, steer
from envqa_sim.drive.take import Audience, Take
from envqa_sim.episode_ids import bag_name
from envqa_sim.interface import Simulator, SimulatorError, View
from envqa_sim.scripts.arranging import object_names
from envqa_sim.scripts.bindings import instances
from envqa_sim.scripts.cues import StepFailedError
from envqa_sim.scripts.robot import Robot, require
from envqa_sim.scripts.script import Script

STOPPED = "the recording was stopped"


@dataclass
class Stage:
    """A room that is set up for a list."""

    robot: Robot
    instructions: Sequence[Deed]
    props: Sequence[str]  # an instance of each thing that the list names
    view: View
    ticked: set[int] = field(default_factory=set)
    take: Take | None = None
    bag: Path | None = None  # once the take is saved

    @property
    def recording(self) -> Take | None:
        return None if self.bag else self.take

    @property
    def outcomes(self) -> Sequence[Outcome]:
        return self.take.steps.outcomes if self.take else ()


class Session:
    def __init__(self, simulator: Simulator, scripts: Sequence[Script], out: Path, audience: Audience | None) -> None:
        self.simulator, self.scripts = simulator, scripts
        self.index = next((n for n, script in enumerate(scripts) if not (out / bag_name(script.label)).exists()), 0)
        self.stage: Stage | None = None
        self.fault = ""  # why there is no stage
        self.on_image: Callable[[], None] = lambda: None
        self.on_saved: Callable[[Path], None] = lambda _: None
        self._out, self._audience = out, audience

    @property
    def is_recording(self) -> bool:
        return bool(self.stage and self.stage.recording)

    def obey(self, command: commands.Command) -> None:
        """Raises InputError for what cannot be done. If the simulator is lost, the recording so far is saved."""
        try:
            self._obey(command)
        except StepFailedError as refusal:
            raise InputError(str(refusal)) from None
        except SimulatorError as error:
            bag = self.save(str(error), Outcome.FAILED)
            self.stage, self.fault = None, f"{error}." + f" What was recorded is in {bag}." * bool(bag)
            raise

    def save(self, reason: str = STOPPED, outcome: Outcome = Outcome.CANCELLED) -> Path | None:
        """Ends the recording, if there is one."""
        if not (stage := self.stage) or not (take := stage.recording):
            return None
        stage.take = None
        if bag := take.save(stage.robot, outcome, reason):
            stage.take, stage.bag = take, bag
            self.on_saved(bag)
        return bag

    def _obey(self, command: commands.Command) -> None:
        if isinstance(command, commands.Load):
            self._load(command.index)
            return
        if (stage := self.stage) is None:
            raise InputError("no room is loaded")
        match command:
            case commands.Move():
                self._move(stage, command)
            case commands.Act():
                self._act(stage, Offer(command.action, command.target, command.liquid), command.pixel)
            case commands.Tick(index, ticked):
                require(not stage.bag and len(stage.outcomes) <= index < len(stage.instructions), "that step is over")
                (stage.ticked.add if ticked else stage.ticked.discard)(index)
            case commands.Record():
                self._record(stage)
            case commands.Save():
                self.save()
        while (take := stage.recording) and len(stage.outcomes) in stage.ticked:
            take.emit(take.steps.give_up(stage.robot.room, take.stamp))

    def _load(self, index: int) -> None:
        require(not self.is_recording, "save the recording first")
        require(index < len(self.scripts), "there is no such list")
        self.index, self.stage, script = index, None, self.scripts[index]
        try:
            robot = Robot(self.simulator, script.scene, script.seed)
            instructions = [act.deed for act in script.prepare(robot).acts]
            face_the_room(robot)
            self.stage = Stage(robot, instructions, _props(robot, instructions), self.simulator.view())
        except (StepFailedError, InputError) as error:
            self.fault = f"{script.label} could not be set up: {error}"
            raise InputError(self.fault) from None

    def _record(self, stage: Stage) -> None:
        require(not stage.take, "this room has been played in; set it up afresh" if stage.bag else "it is recording")
        audience = self._audience if self._audience and self._audience.is_listening() else None
        stage.take = Take(self.simulator, self.scripts[self.index], stage.instructions, self._out, audience)
        stage.take.start(stage.robot)

    def _move(self, stage: Stage, move: commands.Move) -> None:
        position = stage.robot.room.position
        steer(stage.robot, move)
        if (take := stage.recording) and stage.robot.room.position.ground_distance(position) > 0.01:
            take.steps.walk(take.stamp)
        self._film(stage)

    def _act(self, stage: Stage, offer: Offer, pixel: tuple[int, int] | None) -> None:
        """Off camera, anything in the room is within reach."""
        room, take = stage.robot.room, stage.recording
        require(pixel is None or max(pixel) < len(stage.view.rgb), "that is outside the picture")
        if offer != Offer(Action.WAIT):
            require(offer.target in room.things and offer in offers(room, offer.target), "that cannot be done now")
            if take and offer.target != room.held_id:
                is_in_view = offer.target in stage.view.boxes or room[offer.target]["visible"]
                require(is_in_view, f"{stage.robot.the(offer.target)} is not in view")
                require(is_in_reach(room, offer), f"{stage.robot.the(offer.target)} is too far away")
        start = take.stamp if take else 0
        done = handle(stage.robot, offer, stage.view, pixel, lambda: self._film(stage))
        if take:
            take.emit(take.steps.act(done, room, stage.robot.room, start, take.stamp))

    def _film(self, stage: Stage) -> None:
        if take := stage.recording:
            take.film()
        stage.view = self.simulator.view()
        self.on_image()


def _props(robot: Robot, instructions: Sequence[Deed]) -> list[str]:
    """The instance that suits the first instruction to name it."""
    chosen: dict[str, list[str]] = {}
    for deed in instructions:
        for name in object_names(deed):
            named = instances(robot.room, name)
            chosen.setdefault(name, [key for key in sought(deed, robot.room) if key in named][:1] or named[:1])
    return [key for keys in chosen.values() for key in keys]
