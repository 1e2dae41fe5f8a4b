"""One node's trouble is reported, and stops no other."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from importlib.util import find_spec

import psutil
import pytest
from diagnostic_msgs.msg import DiagnosticStatus

from envqa.io.importer import import_paths
from envqa.nodes.peers import SILENT_ROUNDS, STOPPED, Peers
from envqa.nodes.supervisor import Nodes
from envqa.records.answers import Question, Status
from envqa.store import Store
from tests.conftest import NEEDS_TORCH
from tests.envqa.io.sample import write_bag
from tests.envqa.nodes.support import health, until
from tests.envqa_sim.thor.conftest import Machine
from tests.faults.kills import kill

UP = [sys.executable, "-m", "envqa", "up", "--sim", "embedded", "--script", "none", "--no-encode-ahead"]
LAUNCH = ["ros2", "launch", "envqa", "sim_qa.launch.py", "sim:=embedded", "script:=none"]
NO_LAUNCH = pytest.mark.skipif(
    not (shutil.which("ros2") and find_spec("launch_ros")), reason="launch_ros comes with a ROS distribution"
)


def is_error(statuses):
    return statuses and statuses[-1].level == DiagnosticStatus.ERROR


@pytest.mark.parametrize("command", [UP, pytest.param(LAUNCH, marks=NO_LAUNCH)], ids=["up", "launch"])
def test_when_a_node_is_killed_the_others_carry_on_and_say_so(command, client):
    statuses = {name: health(client, name) for name in ("sim", "qa", "recorder")}
    with subprocess.Popen(command, start_new_session=True) as system:
        try:
            until(lambda: all(len(heard) > 2 for heard in statuses.values()), client)
            assert client.perform("(GotoLocation fridge)").success
            for name in ("sim", "qa"):
                client.flush_recorder()
                assert client.ask(Question("Did you go to the fridge?")).answer == "yes"
                children = psutil.Process(system.pid).children()
                (node,) = (c for c in children if any(w.endswith((f"nodes.{name}", f"/{name}")) for w in c.cmdline()))
                kill(node.pid)
                until(lambda name=name: is_error(statuses[name]), client)
                assert f"/{name} has died" in statuses[name][-1].message
            client.flush_recorder()
            assert system.poll() is None and not is_error(statuses["recorder"])
        finally:
            os.killpg(system.pid, signal.SIGINT)
    until(lambda: statuses["recorder"][-1].message == STOPPED, client)


def test_only_a_node_of_the_same_robot_that_left_without_a_word_is_missed():
    peers = Peers("/r1/recorder")
    for name in ("envqa: /r1/qa", "envqa: /r1/sim", "envqa: /r2/qa", "envqa: /r1/recorder", "/r1/motor"):
        peers.hear(DiagnosticStatus(level=DiagnosticStatus.ERROR, name=name, message="out of memory"))
    peers.hear(DiagnosticStatus(level=DiagnosticStatus.STALE, name="envqa: /r1/sim", message=STOPPED))
    *quiet, (missed,) = (list(peers.missing()) for _ in range(SILENT_ROUNDS + 1))
    assert not any(quiet) and missed.name == "envqa: /r1/qa" and "last report: out of memory" in missed.message
    peers.hear(missed)  # as from another witness
    assert list(peers.missing())
    peers.hear(DiagnosticStatus(name="envqa: /r1/qa"))
    assert not list(peers.missing())


def test_unity_dying_in_the_first_script_does_not_end_the_node(client, scenes, tmp_path, monkeypatch):
    monkeypatch.setenv("STAND_IN_SCENES", str(scenes))
    machine = Machine(tmp_path, monkeypatch)
    machine.name_player()
    machine.fail("crash@MoveAhead")
    statuses = health(client, "sim")
    with Nodes({"sim": {"sim": "thor", "frame_size": 64, "wait_for_recorder": 0.0, "frame_rate": 1000.0}}) as nodes:
        until(lambda: len(statuses) > 1 and is_error(statuses[:-1]), client)
        assert "killed by signal 9" in statuses[-1].message and nodes.processes["sim"].poll() is None


@NEEDS_TORCH
@pytest.mark.slow
def test_a_model_that_runs_out_of_memory_is_reported_and_answers_once_there_is_some(client, memory_path, tmp_path):
    with Store(memory_path) as memory:
        import_paths([write_bag(tmp_path / "bag")], memory)
    statuses, look = health(client, "qa"), Question("What do you see?", answerer="vlm")
    parameters = {"memory": str(memory_path), "encode_ahead": False, "device": "cpu", "deadline": 500.0}
    with Nodes({"qa": parameters}) as nodes:
        client.wait_for_qa(120)
        qa = psutil.Process(nodes.processes["qa"].pid)
        limits = qa.rlimit(resource.RLIMIT_DATA)
        qa.rlimit(resource.RLIMIT_DATA, (qa.memory_info().data + 1500 * 2**20, limits[1]))  # room for torch alone
        answer = client.ask(look)
        assert answer.status is Status.ERROR and "vlm answerer ran out of memory" in answer.sentence
        assert client.ask(Question("Did you pick up the mug?")).answer == "yes"
        statuses.clear()
        until(lambda: is_error(statuses) and "out of memory" in statuses[-1].message, client)
        qa.rlimit(resource.RLIMIT_DATA, limits)
        assert client.ask(look).status is Status.ANSWERED
        until(lambda: statuses[-1].level == DiagnosticStatus.OK, client)
