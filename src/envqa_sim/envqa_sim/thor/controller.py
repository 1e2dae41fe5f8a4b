"""ai2thor's Controller and FIFO server, with the waiting made safe.

As released, they block for ever on a player that dies before opening its pipe, and spin through a whole time-out on
one that dies later. The private methods replaced here are those of 5.0.0, which the `thor` extra pins.
"""

import os
import select
import shlex
import time
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

from ai2thor.controller import Controller
from ai2thor.fifo_server import FifoServer
from ai2thor.platform import STR_PLATFORM_MAP

from envqa_sim.interface import SimulatorError
from envqa_sim.thor.builds import CLOUD_RENDERING, Build
from envqa_sim.thor.process import PlayerProcess

_PULSE_MILLISECONDS = 50  # how often a silent player is checked for life
_PIPE_READ_BYTES = 2**20  # a garbled header may announce gigabytes


class WatchedServer(FifoServer):
    """Never waits on a pipe without watching the player and the clock."""

    player: PlayerProcess | None = None

    def start(self) -> None:
        super().start()
        self.server_pipe = _open_without_waiting(self.server_pipe_path)
        self.client_pipe = _open_without_waiting(self.client_pipe_path)

    def stop(self) -> None:
        if self.player:
            self.player.kill()
        super().stop()
        self.tmp_dir.cleanup()

    def _read_with_timeout(self, server_pipe: BinaryIO, message_size: int, timeout: float) -> bytes:
        message = bytearray()
        while len(message) < message_size:
            self._await(server_pipe, select.POLLIN, timeout)
            message += os.read(server_pipe.fileno(), min(message_size - len(message), _PIPE_READ_BYTES))
        return bytes(message)

    def _send_message(self, message_type: int, body: bytes) -> None:
        unsent = self._create_header(message_type, body) + body + self.eom_header
        while unsent:
            self._await(self.client_pipe, select.POLLOUT, self.timeout)
            unsent = unsent[os.write(self.client_pipe.fileno(), unsent) :]

    def _await(self, pipe: BinaryIO, event: int, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        poller = select.poll()
        poller.register(pipe, event)
        while not poller.poll(_PULSE_MILLISECONDS):
            if self.player and (death := self.player.death()):
                raise SimulatorError(death)
            if time.monotonic() > deadline:
                raise SimulatorError(f"the player hung: it gave no answer for {timeout:g} s")


def _open_without_waiting(fifo: str) -> BinaryIO:
    """Holding both ends, we need not wait for the player to open the other one."""
    return os.fdopen(os.open(fifo, os.O_RDWR | os.O_NONBLOCK), "r+b", buffering=0)


class LocalController(Controller):
    """Runs the given build. With an executable named, ai2thor looks for none and downloads none."""

    def __init__(self, build: Build, server: WatchedServer, **options: Any) -> None:
        self._local_build = build
        self._watched_server = server
        # The Controller splits the path as a shell would.
        super().__init__(local_executable_path=shlex.quote(str(build.executable)), **options)

    def prune_releases(self) -> None:
        """The user's other builds are not ours to delete."""

    def _build_server(self, host: str, port: int, width: int, height: int) -> None:
        self.server = self._watched_server

    def _start_unity_thread(
        self, env: dict[str, str], width: int, height: int, server_params: Mapping[str, str], image_name: str | None
    ) -> None:
        self._build.platform = STR_PLATFORM_MAP[self._local_build.platform]  # a named executable counts as X otherwise
        if self._local_build.platform != CLOUD_RENDERING:
            self.gpu_device = None  # or CUDA_VISIBLE_DEVICES would make the X build demand Vulkan's tools
        settings = {"client_token": str(uuid.uuid4()), "server_type": "FIFO", "server_side_screenshot": "True"}
        self.server.player = PlayerProcess(
            self.unity_command(width, height, headless=False),
            env | {f"AI2THOR_{name.upper()}": value for name, value in {**settings, **server_params}.items()},
            Path(self.log_dir) / "unity.log",
        )
        self.server.unity_proc = self.server.player.popen
