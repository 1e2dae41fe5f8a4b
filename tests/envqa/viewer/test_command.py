"""`envqa view`, as a process."""

import contextlib
import os
import signal
import subprocess
import sys

import pytest

from envqa.cli.main import main
from envqa.nodes.client import Client
from envqa.nodes.supervisor import Nodes
from tests.conftest import ROOT
from tests.envqa.io.sample import write_bag
from tests.envqa.viewer.web import ask, get, request

WITHOUT_EXTRAS = (
    "import sys; sys.modules.update(dict.fromkeys(['rclpy', 'torch', 'cv2'])); "
    "from envqa.cli.main import main; sys.exit(main())"
)


@contextlib.contextmanager
def viewing(*words, program=("-m", "envqa"), stop=signal.SIGINT, **options):
    command = [sys.executable, *program, "view", "--port", "0", "--no-browser", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.send_signal(stop)
    assert process.returncode == 0


def test_a_bag_is_shown_by_the_base_install_and_leaves_nothing_behind(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    environment = os.environ | {"TMPDIR": str(scratch)}
    bag = write_bag(tmp_path / "bag")
    with viewing("--from", bag, program=("-c", WITHOUT_EXTRAS), stop=signal.SIGTERM, env=environment) as url:
        assert b"<title>envqa</title>" in request(url, "/")[1]
        (evidence,) = ask(url, "Did you pick up the mug?")["evidence"]
        status, thumbnail = request(url, f"/api/frame?small&id={evidence['place']['frame']}")
        assert status == 200 and thumbnail.startswith(b"\xff\xd8") and any(scratch.iterdir())
    assert not any(scratch.iterdir())


def test_a_log_is_read_with_its_options():
    with viewing("--from", ROOT / "examples/ward_robot.csv", "--timezone", "+01:00") as url:
        assert get(url, "scope")["since"] == "1772434805000000000"  # 07:00:05 UTC


def test_the_running_system_is_asked_and_its_memory_is_found(ros_domain, chores, monkeypatch):
    monkeypatch.chdir(chores.parent)
    with contextlib.ExitStack() as system:
        system.enter_context(Nodes({"qa": {"memory": chores.name, "encode_ahead": False}}, namespace="r1"))
        system.enter_context(Client("/r1")).wait_for_qa(seconds=120)
        with viewing("--namespace", "/r1", cwd=ROOT) as url:
            about = get(url, "server")
            assert about["live"] and about["answerers"][1]["name"] == "log" and get(url, "scope")["id"] == "mug"
            assert ask(url, "Did you pick up the mug?")["evidence"][0]["place"]["step"] == "take"
            assert ask(url, "How many steps per action?")["table"]["total"] == 3
            system.close()
            assert "Nothing serves /r1/ask" in ask(url, "Did you pick up the mug?")["sentence"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--memory", "absent.db"], "no such memory file"),
        (["--memory", str(ROOT / "LICENSE")], "not an envqa memory"),
        (["--from", "absent.csv"], "absent.csv"),
        (["--memory", "absent.db", "--robot", "robot.yaml"], "--from"),
        (["--device", "cpu"], "has its own device"),
    ],
)
def test_what_cannot_be_shown_is_refused_in_one_line(words, cause, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert main(["view", "--port", "0", *words]) == 2
    printed = capsys.readouterr()
    assert cause in printed.err and printed.err.count("\n") == 1 and not printed.out and not any(tmp_path.iterdir())
