"""The simulator node: plays scripts and single steps, and publishes what a robot would."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from envqa_interfaces.srv import Perform, Play
from rclpy.callback_groups import ReentrantCallbackGroup

from envqa.io.ros.encoding import MessageEncoder
from envqa.nodes.base import EnvqaNode, Health, run
from envqa.nodes.worker import Worker
from envqa.records import InputError
from envqa.records.camera import Extras
from envqa.records.pddl import parse_step
from envqa_sim.choice import open_simulator, rooms_for_generated_scripts
from envqa_sim.episode_ids import new_episode_id
from envqa_sim.interface import FRAME_SIZE, SimulatorError
from envqa_sim.nodes.broadcast import ACKNOWLEDGE_SECONDS, Broadcast
from envqa_sim.player import Player
from envqa_sim.scripts.deeds import understand
from envqa_sim.scripts.loading import Script, idle_script, load_scripts


class SimNode(EnvqaNode):
    """Everything that touches the simulator runs on one worker thread, a request at a time."""

    def __init__(self) -> None:
        super().__init__("sim")
        self._choice = self.setting("sim", "auto", "auto, thor or embedded")
        self._script = self.setting("script", "generated", "Played at start: a path, generated[:KIND[:COUNT]] or none")
        self._scenes = self.setting("scenes", "", "A folder of iTHOR room metadata, for the embedded simulator")
        self._room = self.setting("room", "", "The room for generated scripts and single steps, such as kitchen-3")
        self._seed = self.setting("seed", 0, "Varies generated episodes and the look of rooms")
        frame_rate = self.setting("frame_rate", 5.0, "Images, and so moves, a second", (0.1, 1000.0))
        self._frame_size = self.setting("frame_size", FRAME_SIZE, "An image's width and height", (64, 2048))
        self._max_wait = self.setting(
            "wait_for_recorder", 5.0, "Seconds to wait for a camera subscriber", (0.0, 3600.0)
        )
        self._camera_frame_id = self.setting("camera_frame_id", "camera_optical_frame", "The images' frame")
        self._extras = Extras(
            depth=self.setting("depth", False, "Also publish depth images"),
            masks=self.setting("masks", False, "Also publish instance masks, and their legend"),
            tf=self.setting("tf", False, "Also publish tf and tf_static"),
        )
        encoder = MessageEncoder(
            new_episode_id(self.get_fully_qualified_name()),
            compress=False,
            odom_frame_id=self.setting("odom_frame_id", "odom", "The frame that poses are given in"),
            base_frame_id=self.setting("base_frame_id", "base_link", "The robot's frame"),
        )
        self._stopping = threading.Event()
        self._broadcast = Broadcast(self, encoder, frame_rate, self._stopping, self._extras)
        self._player: Player | None = None
        self._worker = Worker(self, "simulator")
        self._started = self._worker.submit(self._start)
        self.every(0.1, self._check_start)
        group = ReentrantCallbackGroup()
        self.create_service(Play, "~/play", self._on_play, callback_group=group)
        self.create_service(Perform, "~/perform", self._on_perform, callback_group=group)

    def health(self) -> Health:
        return *self._broadcast.status, {"renderer": self._simulator.renderer} if self._player else {}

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
        self._simulator, why = open_simulator(self._choice, scenes, self._frame_size, depth=self._extras.depth)
        self.get_logger().info(f"{why[0].upper()}{why[1:]}")
        period = self._broadcast.frame_period
        self._player = Player(
            self._simulator, frame_period=period, camera_frame_id=self._camera_frame_id, extras=self._extras
        )
        self._broadcast.wait_for_recorder(self._max_wait)
        if self._script not in ("", "none"):
            try:
                self._play(self._script, Play.Response())
            except SimulatorError as error:
                if not self._broadcast.has_begun:  # a refused set-up, and not a fault
                    raise
                self.get_logger().error(f"{error}; a script on ~/play starts it afresh")

    def _play(self, name: str, response: Any) -> None:
        for script in load_scripts(name, seed=self._seed, rooms=self._rooms()):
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
        player, out = self._ready_player(), self._broadcast
        out.send(player.finish())
        episode_id = new_episode_id(script.label)
        self.get_logger().info(f"Playing {script.task or script.label!r} in {script.scene}, as episode {episode_id}")
        failure = out.publish(player.play(script, episode_id=episode_id, start=out.next_stamp()))
        response.episodes.append(episode_id)
        return failure

    def _perform(self, text: str, response: Any) -> None:
        # Understood first, or a mistyped step would open an empty episode, which would then be the latest.
        deed, player, out = understand(parse_step(text)), self._ready_player(), self._broadcast
        if not player.has_room:
            script = idle_script((self._rooms() or ["kitchen-0"])[0], self._seed)
            out.publish(player.begin(script, episode_id=new_episode_id("driven"), start=out.next_stamp()))
        elif not player.episode:
            out.publish(player.resume(episode_id=new_episode_id("driven"), start=out.next_stamp()))
        response.episode = player.episode.id if player.episode else ""
        response.reason = out.publish(player.perform(deed, not_before=out.next_stamp()))

    def _rooms(self) -> list[str] | None:
        return [self._room] if self._room else rooms_for_generated_scripts(self._simulator)

    def _ready_player(self) -> Player:
        if self._player is None or self._stopping.is_set():
            raise InputError("the simulator is not running")
        return self._player

    def _shut_down(self) -> None:
        if self._player:
            self._broadcast.send(self._player.finish())
            self._broadcast.wait_until_delivered()
            self._simulator.close()


def main() -> None:
    run(SimNode)


if __name__ == "__main__":
    main()
