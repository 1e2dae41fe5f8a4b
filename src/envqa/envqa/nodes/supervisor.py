"""Nodes as child processes, for machines without `ros2 launch`."""

import ctypes
import json
import signal
import subprocess
import sys
from collections.abc import Mapping
from typing import IO, Any

from typing_extensions import Self

from envqa import extensions

STOP_SECONDS = 20.0
_PR_SET_PDEATHSIG = 1
_RUN_MODULE = (
    "import sys; sys.path[:] = filter(None, sys.path); "
    "import runpy; runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
)

Parameters = Mapping[str, str | float | int | bool]


def how_it_ended(status: int) -> str:
    if status == -signal.SIGKILL:
        return "was killed, which is also what the kernel does when memory runs out"
    return f"ended with status {status}" if status >= 0 else f"was ended by a signal: {signal.strsignal(-status)}"


def module_command(module: str) -> list[str]:
    """As `python -P -m`, which Python 3.10 lacks: nothing is imported from the working directory."""
    return [sys.executable, "-c", _RUN_MODULE, module]


def node_module(name: str) -> str:
    """Raises MissingPackageError."""
    if name in extensions.PROVIDERS[extensions.PROGRAMS]:
        return extensions.require(extensions.PROGRAMS, name, f"The {name} node").module
    return f"envqa.nodes.{name}"


class Nodes:
    """Starts the nodes that are given parameters, and stops them in that order when the block ends."""

    def __init__(self, nodes: Mapping[str, Parameters], *, namespace: str = "", output: IO[Any] | None = None) -> None:
        self._nodes = nodes
        self._modules = {name: node_module(name) for name in nodes}
        self._namespace = namespace
        self._output = output
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        libc = ctypes.CDLL(None)
        for name, parameters in self._nodes.items():
            self.processes[name] = subprocess.Popen(
                [*module_command(self._modules[name]), *self._ros_arguments(parameters)],
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                # Ctrl-C then reaches this process alone, which can stop a publisher before its recorder.
                start_new_session=True,
                # And if this process is killed, the nodes do not outlive it.
                preexec_fn=lambda: libc.prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),
            )
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes.values():
            process.send_signal(signal.SIGTERM)
            try:
                process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def _ros_arguments(self, parameters: Parameters) -> list[str]:
        words = ["--ros-args"]
        if self._namespace:
            words += ["-r", f"__ns:=/{self._namespace.strip('/')}"]
        for name, value in parameters.items():
            # Values are read as YAML, where a bare path such as "123" or "a: b" would stop being text.
            words += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        return words
