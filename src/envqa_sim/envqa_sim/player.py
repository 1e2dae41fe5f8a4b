"""Plays scripts and single steps on a simulator, as a stream of records and images."""

import math
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field, replace

from envqa.ithor.room_state import RoomState
from envqa.records import Episode, InputError, Outcome, Pose, Sighting, Step
from envqa.records.camera import NO_EXTRAS, CameraImage, Extras, Mount
from envqa.records.pddl import Deed, short_form
from envqa.records.types import image_id
from envqa_sim import labels
from envqa_sim.interface import FIELD_OF_VIEW, Simulator, SimulatorError
from envqa_sim.scripts.bindings import Bindings
from envqa_sim.scripts.cues import Began, Capture, Cue, Ended, StepFailedError, Targets
from envqa_sim.scripts.deeds import carry_out, understand
from envqa_sim.scripts.robot import Robot
from envqa_sim.scripts.script import PlannedStep, Script

Emission = Episode | Step | Sighting | Pose | CameraImage | RoomState
Emissions = Generator[Emission, None, None]


@dataclass(slots=True)
class _OpenEpisode:
    """An open episode. It is updated before each yield, so it is true wherever the consumer stops."""

    episode: Episode
    kind: str
    robot: Robot
    stamp: int  # of the last image
    acts: Iterable[PlannedStep] = ()
    bindings: Bindings = field(default_factory=Bindings)
    mask_numbers: labels.MaskNumbers = field(default_factory=labels.MaskNumbers)
    step_count: int = 0
    open_steps: list[Step] = field(default_factory=list)
    object_ids: tuple[str, ...] = ()  # of the top-level step in progress
    child_steps: list[str] = field(default_factory=list)


class Player:
    """Every generator yields in order of time, and may be closed early; `finish` then cancels the open steps.

    If the simulator is lost, the open steps fail, the episode ends, and then the SimulatorError is raised.
    """

    def __init__(
        self,
        simulator: Simulator,
        *,
        frame_period: int,
        camera_frame_id: str = "camera_optical_frame",
        extras: Extras = NO_EXTRAS,
    ) -> None:
        """For depth, the simulator too must have been opened with it."""
        if frame_period <= 0:
            raise InputError(f"the time between frames must be positive, not {frame_period} ns")
        self._simulator = simulator
        self._frame_period = frame_period
        self._camera_frame_id = camera_frame_id
        self._extras = extras
        self._take: _OpenEpisode | None = None
        self._last_take: _OpenEpisode | None = None

    @property
    def episode(self) -> Episode | None:
        """The open one."""
        return self._take.episode if self._take else None

    @property
    def has_room(self) -> bool:
        """Whether there is one to `resume` in."""
        return self._last_take is not None

    def play(self, script: Script, *, episode_id: str, start: int) -> Emissions:
        yield from self.begin(script, episode_id=episode_id, start=start)
        take = self._open_take()
        for act in take.acts:
            yield from self._guarded(self._act(take, act))
        yield from self.finish()

    def begin(self, script: Script, *, episode_id: str, start: int) -> Emissions:
        """End any open episode, set the room up, and open a new one with its first image."""
        yield from self.finish()
        self._last_take = None
        try:
            robot = Robot(self._simulator, script.scene, script.seed)
            plan = script.prepare(robot)
        except StepFailedError as failure:
            raise InputError(f"{script.label}: {script.scene} could not be set up: {failure}") from None
        episode = Episode(
            id=episode_id,
            start=start,
            task=plan.task,
            label=script.label,
            scene=script.scene,
            renderer=self._simulator.renderer,
        )
        yield from self._guarded(self._open(_OpenEpisode(episode, script.kind, robot, start, plan.acts)))

    def resume(self, *, episode_id: str, start: int) -> Emissions:
        """Open an episode without a task, in the room as the last episode left it."""
        yield from self.finish()
        if (last := self._last_take) is None:
            raise InputError("no room is loaded: play a script first")
        episode = Episode(id=episode_id, start=start, scene=last.episode.scene, renderer=last.episode.renderer)
        yield from self._guarded(self._open(_OpenEpisode(episode, "", last.robot, start)))

    def start(self, robot: Robot, episode: Episode, kind: str) -> Emissions:
        """Open an episode in a room that is already set up, for a caller that moves the robot and names the steps."""
        yield from self.finish()
        yield from self._guarded(self._open(_OpenEpisode(episode, kind, robot, episode.start)))

    def capture(self, *, not_before: int) -> Emissions:
        """The open episode's next image, with its pose and sightings."""
        take = self._open_take()
        return self._guarded(self._shoot(take, max(take.stamp + self._frame_period, not_before)))

    def perform(self, deed: Deed, *, not_before: int) -> Emissions:
        """One PDDL step in the open episode. Raises InputError at once for an unknown action or argument."""
        understood = understand(deed)
        take = self._open_take()
        act = PlannedStep(understood, carry_out(take.robot, take.bindings, understood))
        return self._guarded(self._perform(take, act, not_before))

    def finish(self) -> Emissions:
        """End the open episode, if there is one."""
        yield from self._close(Outcome.CANCELLED, "the episode was stopped")

    def _open_take(self) -> _OpenEpisode:
        if self._take is None:
            raise InputError("no episode is open: begin one first")
        return self._take

    def _guarded(self, emissions: Iterator[Emission]) -> Emissions:
        try:
            yield from emissions
        except SimulatorError as error:
            self._last_take = None
            yield from self._close(Outcome.FAILED, str(error))
            raise

    def _open(self, take: _OpenEpisode) -> Iterator[Emission]:
        self._take = self._last_take = take
        yield take.episode
        yield from self._shoot(take, take.stamp)
        yield _room_state(take)

    def _close(self, outcome: Outcome, reason: str) -> Iterator[Emission]:
        if (take := self._take) is not None:
            yield from _end_open_steps(take, outcome, reason)
            self._take = None
            yield replace(take.episode, end=take.stamp)

    def _perform(self, take: _OpenEpisode, act: PlannedStep, not_before: int) -> Iterator[Emission]:
        yield from _end_open_steps(take, Outcome.CANCELLED, "another step was asked for")
        if not_before > take.stamp:  # a step starts at an image, and the agent has been idle since the last one
            periods = -((take.stamp - not_before) // self._frame_period)
            yield from self._shoot(take, take.stamp + periods * self._frame_period)
        yield from self._act(take, act)

    def _act(self, take: _OpenEpisode, act: PlannedStep) -> Iterator[Emission]:
        take.object_ids, take.child_steps = (), []
        for cue in take.robot.pursue(act.deed, act.cues):
            yield from self._follow(take, cue)

    def _follow(self, take: _OpenEpisode, cue: Cue) -> Iterator[Emission]:
        match cue:
            case Capture():
                yield from self._shoot(take, take.stamp + self._frame_period)
            case Targets(object_ids):
                take.object_ids = object_ids
            case Began(deed):
                yield _begin_step(take, deed)
            case Ended(failure):
                step = _end_step(take, Outcome.FAILED if failure else Outcome.SUCCEEDED, failure)
                yield step
                if not step.parent_id:
                    yield _room_state_after(take, step)

    def _shoot(self, take: _OpenEpisode, stamp: int) -> Iterator[Emission]:
        view = self._simulator.view()
        take.stamp = stamp
        room, episode = take.robot.room, take.episode.id
        pose = labels.pose(room, stamp=stamp, episode=episode)
        yield CameraImage(
            stamp=stamp,
            frame_id=self._camera_frame_id,
            rgb=view.rgb,
            field_of_view=FIELD_OF_VIEW,
            depth=view.depth if self._extras.depth else None,
            mask=take.mask_numbers.mask(view, room, episode) if self._extras.masks else None,
            mount=Mount(pose, room.camera.y, math.radians(room.horizon)) if self._extras.tf else None,
        )
        yield pose
        image = image_id(self._camera_frame_id, stamp)
        yield from labels.sightings(room, view.boxes, stamp=stamp, episode=episode, image_id=image)


def _begin_step(take: _OpenEpisode, deed: Deed) -> Step:
    take.step_count += 1
    step = Step(
        id=f"{take.episode.id}/{take.step_count}",
        action=str(deed.action),
        args=deed.args,
        start=take.stamp,
        outcome=Outcome.RUNNING,
        episode=take.episode.id,
        parent_id=take.open_steps[-1].id if take.open_steps else "",
    )
    take.open_steps.append(step)
    return step


def _end_step(take: _OpenEpisode, outcome: Outcome, reason: str) -> Step:
    step = replace(take.open_steps.pop(), end=take.stamp, outcome=outcome, reason=reason)
    if step.parent_id and outcome is Outcome.SUCCEEDED:
        take.child_steps.append(short_form(step))
    return step


def _end_open_steps(take: _OpenEpisode, outcome: Outcome, reason: str) -> Iterator[Step]:
    while take.open_steps:
        yield _end_step(take, outcome, reason)


def _room_state(take: _OpenEpisode) -> RoomState:
    objects = labels.object_states(take.robot.room)
    return RoomState(stamp=take.stamp, episode=take.episode.id, kind=take.kind, objects=objects)


def _room_state_after(take: _OpenEpisode, step: Step) -> RoomState:
    return replace(
        _room_state(take),
        action=step.action,
        args=step.args,
        object_ids=take.object_ids,
        succeeded=step.outcome is Outcome.SUCCEEDED,
        child_steps=tuple(take.child_steps),
    )
