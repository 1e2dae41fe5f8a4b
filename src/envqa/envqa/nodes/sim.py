"""The simulator node: plays scripts and single steps, and publishes what a robot would."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path
from typing import Any

from envqa_interfaces.srv import Perform, Play
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration

from envqa.collection.episode_ids import new_episode_id
from envqa.ingest import topics
from envqa.ingest.encoding import Emission, MessageEncoder
from envqa.nodes import qos
from envqa.nodes.base import ERROR, OK, EnvqaNode, Health, run
from envqa.nodes.worker import Worker
from envqa.records import Episode, InputError, Outcome, Step, stamps
from envqa.records.camera import CameraImage
from envqa.records.pddl import format_step, parse_step
from envqa.sim.choice import open_simulator, rooms_for_generated_scripts
from envqa.sim.interface import FRAME_SIZE, SimulatorError
from envqa.sim.player import Player
from envqa.sim.scripts.deeds import understand
from envqa.sim.scripts.loading import Script, idle_script, load_scripts

ACKNOWLEDGE_SECONDS = 5.0


class SimNode(EnvqaNode):
    """Everything that touches the simulator runs on one worker thread, a request at a time."""

    def __init__(self) -> None:
        super().__init__("sim")
        self._choice = self.setting("sim", "auto", "auto, thor or embedded")
        self._script = self.setting("script", "generated", "Played at start: a path, generated[:KIND[:COUNT]] or none")
        self._scenes = self.setting("scenes", "", "A folder of iTHOR room metadata, for the embedded simulator")
        self._room = self.setting("room", "", "The room for generated scripts and single steps, such as kitchen-3")
        self._seed = self.setting("seed", 0, "Varies generated episodes and the look of rooms")
        self._frame_rate = self.setting("frame_rate", 5.0, "Images, and so moves, a second", (0.1, 1000.0))
        self._frame_size = self.setting("frame_size", FRAME_SIZE, "An image's width and height", (64, 2048))
        self._patience = self.setting(
            "wait_for_recorder", 5.0, "Seconds to wait for a camera subscriber", (0.0, 3600.0)
        )
        self._camera_frame_id = self.setting("camera_frame_id", "camera_optical_frame", "The images' frame")
        self._encoder = MessageEncoder(
            new_episode_id(self.get_fully_qualified_name()),
            compress=False,
            odom_frame_id=self.setting("odom_frame_id", "odom", "The frame that poses are given in"),
            base_frame_id=self.setting("base_frame_id", "base_link", "The robot's frame"),
        )
        self._outputs = {
            topic: self.create_publisher(qos.message_class(topic), topic.name, qos.profile(topic))
            for topic in self._encoder.topics
        }
        self._stopping = threading.Event()
        self._status: Health = (OK, "Starting", {})
        self._player: Player | None = None
        self._episode: Episode | None = None
        self._last_stamp = 0
        self._has_published = False  # from then on, losing the simulator is a fault and not a refused set-up
        self._next_image_due = 0.0
        self._worker = Worker(self, "simulator")
        self._started = self._worker.submit(self._start)
        self.every(0.1, self._check_start)
        group = ReentrantCallbackGroup()
        self.create_service(Play, "~/play", self._on_play, callback_group=group)
        self.create_service(Perform, "~/perform", self._on_perform, callback_group=group)

    def health(self) -> Health:
        return self._status

    def stop(self) -> None:
        self._stopping.set()
        self._worker.submit(self._shut_down)
        self._worker.finish(seconds=2 * ACKNOWLEDGE_SECONDS)

    def _check_start(self) -> None:
        """A simulator or script that cannot be had ends the node, with the cause."""
        if self._started.done() and (error := self._started.result()):
            raise error

    async def _on_play(self, request: Any, response: Any) -> Any:
        return await self._serve(lambda: self._play(request.script, response), response)

    async def _on_perform(self, request: Any, response: Any) -> Any:
        return await self._serve(lambda: self._perform(request.step, response), response)

    async def _serve(self, job: Callable[[], None], response: Any) -> Any:
        if error := await self._worker.submit(job):
            response.reason = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            self.get_logger().error(response.reason)
        response.success = not response.reason
        return response

    def _start(self) -> None:
        scenes = Path(self._scenes).expanduser() if self._scenes else None
        self._simulator, why = open_simulator(self._choice, scenes, self._frame_size)
        self.get_logger().info(f"{why[0].upper()}{why[1:]}")
        self._period = stamps.from_seconds(1 / self._frame_rate)
        self._player = Player(self._simulator, frame_period=self._period, camera_frame_id=self._camera_frame_id)
        self._status = (OK, "Idle", {"renderer": self._simulator.renderer})
        # Steps are kept for a recorder that comes late, but images and poses are not.
        deadline = time.monotonic() + self._patience
        while time.monotonic() < deadline and not self._is_heard() and not self._stopping.wait(0.05):
            pass
        if self._script not in ("", "none"):
            try:
                self._play(self._script, Play.Response())
            except SimulatorError as error:
                if not self._has_published:
                    raise
                self.get_logger().error(f"{error}; a script on ~/play starts it afresh")

    def _is_heard(self) -> bool:
        return all(self._outputs[topic].get_subscription_count() for topic in (topics.IMAGE, topics.ODOMETRY))

    def _play(self, name: str, response: Any) -> None:
        rooms = [self._room] if self._room else rooms_for_generated_scripts(self._simulator)
        for script in load_scripts(name, seed=self._seed, rooms=rooms):
            if self._stopping.is_set():
                return
            try:
                if isinstance(script, InputError):
                    raise script
                failure = self._play_one(script, response)
            except SimulatorError:
                raise
            except InputError as error:
                self.get_logger().warning(f"Skipping a script: {error}")
                failure = str(error)
            response.reason = response.reason or failure
        if response.reason and not response.episodes:
            raise InputError(response.reason)
        self.get_logger().info("Finished playing; waiting for steps on ~/perform or a script on ~/play")

    def _play_one(self, script: Script, response: Any) -> str:
        self._end_episode()
        self._episode = None  # if the new room cannot be set up, the old one is gone all the same
        episode_id = new_episode_id(script.label)
        self.get_logger().info(f"Playing {script.task or script.label!r} in {script.scene}, as episode {episode_id}")
        failure = self._publish(self._ready_player().play(script, episode_id=episode_id, start=self._next_stamp()))
        response.episodes.append(episode_id)
        return failure

    def _perform(self, text: str, response: Any) -> None:
        # Understood first, or a mistyped step would open an empty episode, which would then be the latest.
        deed, player = understand(parse_step(text)), self._ready_player()
        if self._episode is None:
            script = idle_script(
                self._room or (rooms_for_generated_scripts(self._simulator) or ["kitchen-0"])[0], self._seed
            )
            self._publish(player.begin(script, episode_id=new_episode_id("driven"), start=self._next_stamp()))
        elif self._episode.end is not None:
            self._publish(player.resume(episode_id=new_episode_id("driven"), start=self._next_stamp()))
        response.reason = self._publish(player.perform(deed, not_before=self._next_stamp()))
        response.episode = self._episode.id if self._episode else ""

    def _ready_player(self) -> Player:
        if self._player is None or self._stopping.is_set():
            raise InputError("the simulator is not running")
        return self._player

    def _next_stamp(self) -> int:
        return max(int(self.get_clock().now().nanoseconds), self._last_stamp + self._period)

    def _end_episode(self) -> None:
        if self._player and self._episode and self._episode.end is None:
            for emission in self._player.finish():
                self._send(emission)

    def _shut_down(self) -> None:
        if self._player:
            self._end_episode()
            self._wait_until_delivered()
            self._simulator.close()

    def _publish(self, emissions: Generator[Emission, None, None]) -> str:
        """Publish at the frame rate, and return why the first top-level step that did not succeed did not."""
        failure = ""
        try:
            with closing(emissions):
                for emission in emissions:
                    self._send(emission)
                    if (
                        isinstance(emission, Step)
                        and not emission.parent_id
                        and emission.outcome is not Outcome.RUNNING
                    ):
                        trouble = self._report(emission)
                        failure = failure or trouble
                    if isinstance(emission, CameraImage) and self._stopping.wait(self._pause()):
                        return failure or "the simulator node was stopped"
        except SimulatorError as error:
            self._status, self._episode = (ERROR, str(error), self._status[2]), None
            raise
        self._status = (OK, "Idle", self._status[2])
        self._wait_until_delivered()
        return failure

    def _report(self, step: Step) -> str:
        line = f"{format_step(step)} {step.outcome}" + (f": {step.reason}" if step.reason else "")
        self._status = (OK, line, self._status[2])
        self.get_logger().info(line)
        return "" if step.outcome is Outcome.SUCCEEDED else line

    def _pause(self) -> float:
        now = time.monotonic()
        self._next_image_due = max(self._next_image_due + 1 / self._frame_rate, now)
        return self._next_image_due - now

    def _send(self, emission: Emission) -> None:
        self._has_published = True
        if isinstance(emission, Episode):
            self._episode = emission
        elif isinstance(emission, CameraImage):
            self._last_stamp = emission.stamp
        for topic, data in self._encoder.encode(emission):
            self._outputs[topic].publish(data)

    def _wait_until_delivered(self) -> None:
        """So that a caller who has the reply, and has flushed the recorder, can ask about all of it."""
        deadline = time.monotonic() + ACKNOWLEDGE_SECONDS
        for publisher in self._outputs.values():
            # In short spells: rclpy holds the interpreter's lock while it waits.
            while not publisher.wait_for_all_acked(Duration(seconds=0.02)) and time.monotonic() < deadline:
                time.sleep(0.001)


def main() -> None:
    run(SimNode)


if __name__ == "__main__":
    main()
