import ctypes.util
import json
import shlex
import socket
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from ai2thor.build import COMMIT_ID
from ai2thor.controller import Controller
from ai2thor.platform import Linux64

from envqa_sim.thor.builds import EXECUTABLE_VARIABLE
from envqa_sim.thor.simulator import ThorSimulator

ROOT = Path(__file__).parents[3]


class Machine:
    """A home folder of the test's own, on which the stand-in player can be installed."""

    def __init__(self, home, monkeypatch):
        self.home = home
        self.monkeypatch = monkeypatch
        self.mirror_address = None
        self.journal_file = home / "journal.jsonl"
        self.journal_file.touch()
        self.real = Path.home(), socket.socket.connect
        monkeypatch.setenv("HOME", str(home))
        monkeypatch.setenv("STAND_IN_JOURNAL", str(self.journal_file))
        for name in (EXECUTABLE_VARIABLE, "DISPLAY", "CUDA_VISIBLE_DEVICES", "XDG_CONFIG_HOME"):
            monkeypatch.delenv(name, raising=False)

    def leave(self):
        self.monkeypatch.setenv("HOME", str(self.real[0]))
        self.monkeypatch.setattr(socket.socket, "connect", self.real[1])

    def install(self, platform, *, fault=""):
        name = f"thor-{platform}-{COMMIT_ID}"
        return self.write_player(self.home / ".ai2thor" / "releases" / name / name, fault)

    def name_player(self):
        self.monkeypatch.setenv(EXECUTABLE_VARIABLE, str(self.write_player(self.home / "player")))

    def write_player(self, executable, fault=""):
        executable.parent.mkdir(parents=True, exist_ok=True)
        executable.write_text(
            f"#!/bin/sh\nexport OPENBLAS_NUM_THREADS=1\ncd {shlex.quote(str(ROOT))}\n"
            + (f"export STAND_IN_FAULT={fault}\n" if fault else "")
            + f'exec {shlex.quote(sys.executable)} -m tests.envqa_sim.thor.stand_in "$@"\n'
        )
        executable.chmod(0o755)
        return executable

    def fail(self, fault):
        self.monkeypatch.setenv("STAND_IN_FAULT", fault)

    def journal(self, key):
        return [entry for entry in map(json.loads, self.journal_file.read_text().splitlines()) if entry.get(key)]

    def commands(self):
        return [entry["command"] for entry in self.journal("command")]

    def survivors(self):
        """A killed process takes a moment to go."""
        deadline = time.monotonic() + 20
        while (alive := [e["pid"] for e in self.journal("pid") if is_alive(e["pid"])]) and time.monotonic() < deadline:
            time.sleep(0.01)
        return alive


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.fixture
def machine(tmp_path, monkeypatch):
    def forbidden(*arguments):
        pytest.fail(f"looked for a build or opened a connection: {arguments}")

    monkeypatch.setattr(Controller, "find_build", forbidden)

    def connect_to_the_mirror(self, address, connect=socket.socket.connect):
        return connect(self, address) if address == machine.mirror_address else forbidden(address)

    home = tmp_path / "o'home dir"
    home.mkdir()
    machine = Machine(home, monkeypatch)
    monkeypatch.setattr(socket.socket, "connect", connect_to_the_mirror)
    yield machine
    assert machine.survivors() == []


@pytest.fixture
def thor(machine):
    machine.name_player()
    # Far longer than pytest's own limit, so a test that waits for a time-out fails.
    with closing(ThorSimulator(64, start_timeout=10_000, step_timeout=10_000)) as simulator:
        yield simulator


@pytest.fixture
def equip(monkeypatch):
    """Says what graphics the machine has."""

    def equip(*, vulkan, display=None, display_faults=()):
        find = ctypes.util.find_library
        monkeypatch.setattr("envqa_sim.thor.vulkan._devices", lambda: [(2, "a GPU")] if vulkan else [])
        library = "libvulkan.so.1" if vulkan else None
        monkeypatch.setattr(ctypes.util, "find_library", lambda name: library if name == "vulkan" else find(name))
        monkeypatch.setattr(Linux64, "_validate_screen", lambda *_: list(display_faults))
        if display:
            monkeypatch.setenv("DISPLAY", display)

    return equip


@pytest.fixture
def unity(thor, scenes, monkeypatch):
    """With the real rooms."""
    monkeypatch.setenv("STAND_IN_SCENES", str(scenes))
    return thor
