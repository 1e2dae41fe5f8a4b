"""The launch files, under the real `ros2 launch`."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest

from envqa.nodes.client import Client
from envqa.records.answers import Question, Status
from envqa.store import Store
from tests.envqa.nodes.support import until

pytest.importorskip("launch_ros", reason="launch_ros comes with a ROS distribution")
pytestmark = [pytest.mark.usefixtures("ros_domain"), pytest.mark.skipif(not shutil.which("ros2"), reason="no ros2")]


@contextmanager
def launched(*words, nodes):
    command = ["ros2", "launch", "envqa", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as launch:
        try:
            yield
        finally:
            os.killpg(launch.pid, signal.SIGINT)  # as Ctrl-C does
        log = launch.stdout.read()
    assert log.count("process has finished cleanly") == nodes and "Traceback" not in log, log


def test_sim_qa_plays_and_answers_the_readmes_call(tmp_path):
    call = ["ros2", "service", "call", "/ask", "envqa_interfaces/srv/Ask", "question: What did you do?"]
    question = "What's the first thing that you did?"
    with launched("sim_qa.launch.py", "sim:=embedded", f"memory:={tmp_path / 'm.db'}", nodes=3):
        until(lambda: "answer='gotolocation" in subprocess.check_output(call, text=True))
        sentence = subprocess.check_output(["envqa", "ask", question], text=True).splitlines()[0]
        assert f"sentence={sentence!r}" in subprocess.check_output([*call[:-1], f"question: {question}"], text=True)
    assert Store(tmp_path / "m.db").episode("latest").end is not None


def test_robot_qa_runs_in_a_namespace_with_a_parameter_file(tmp_path):
    (tmp_path / "site.yaml").write_text("/**/qa:\n  ros__parameters:\n    deadline: 7.0\n")
    words = ("robot_qa.launch.py", "namespace:=robot1", f"params_file:={tmp_path / 'site.yaml'}")
    with launched(*words, nodes=2), Client("/robot1") as client:
        client.flush_recorder()
        assert client.ask(Question("What did you do?")).status is Status.UNKNOWN
        assert "7.0" in subprocess.check_output(
            ["ros2", "param", "get", "--no-daemon", "--spin-time", "3", "/robot1/qa", "deadline"], text=True
        )
    assert (tmp_path / "ros" / "envqa" / "robot1" / "memory.db").exists()


def test_a_parameter_file_may_name_the_memory(tmp_path):
    (tmp_path / "site.yaml").write_text(f"/**:\n  ros__parameters:\n    memory: {tmp_path / 'site.db'}\n")
    with launched("robot_qa.launch.py", f"params_file:={tmp_path / 'site.yaml'}", nodes=2), Client() as client:
        client.flush_recorder()
        client.wait_for_qa(60)
    assert (tmp_path / "site.db").exists() and not (tmp_path / "ros" / "envqa").exists()


def test_a_mistyped_script_ends_the_launch():
    command = ["ros2", "launch", "envqa", "sim_qa.launch.py", "sim:=embedded", "script:=nowhere.json"]
    assert "nowhere.json" in subprocess.run(command, capture_output=True, text=True).stdout
