"""A simulator's deeds stay out of a real robot's memory."""

import shutil
import signal
import subprocess
import sys

import pytest

from envqa.cli.main import main
from tests.envqa.nodes.support import health, until
from tests.faults.test_nodes import LAUNCH, UP
from tests.faults.test_recorder import values

WITHOUT_A_SIMULATOR = [sys.executable, "-m", "envqa", "up", "--sim", "none", "--no-encode-ahead"]
NO_LAUNCH = pytest.mark.skipif(not shutil.which("ros2"), reason="no ros2")


@pytest.mark.parametrize(
    ("command", "name"),
    [(UP, "sim.db"), (WITHOUT_A_SIMULATOR, "memory.db"), pytest.param(LAUNCH, "sim.db", marks=NO_LAUNCH)],
    ids=["up", "robot", "launch"],
)
def test_each_has_a_default_memory_of_its_own(command, name, client, tmp_path, capsys):
    path, reports = tmp_path / "ros" / "envqa" / name, [health(client, node) for node in ("recorder", "qa")]
    with subprocess.Popen(command) as system:
        try:
            until(lambda: all(reports), client)
        finally:
            system.send_signal(signal.SIGINT)
    assert {values(statuses[0])["memory"] for statuses in reports} == {str(path)}
    assert list(path.parent.glob("*.db")) == [path]
    assert main(["export"]) == 2 and (f"--memory {path}" in capsys.readouterr().err) == (name == "sim.db")
