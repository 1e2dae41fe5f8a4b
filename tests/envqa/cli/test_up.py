import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.envqa.nodes.support import until

pytestmark = pytest.mark.usefixtures("ros_domain")


def test_up_serves_ask_and_ctrl_c_stops_everything(envqa, tmp_path):
    command = [sys.executable, "-m", "envqa", "up", "--sim", "embedded", "--memory", tmp_path / "m.db"]
    in_background = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", *command, "--no-encode-ahead"]
    with subprocess.Popen(in_background, stderr=subprocess.PIPE, text=True, start_new_session=True) as up:
        try:
            until(lambda: "gotolocation" in envqa("ask", "What did you do?", "--json")[1])
            children = Path(f"/proc/{up.pid}/task/{up.pid}/children").read_text().split()
        finally:
            os.killpg(up.pid, signal.SIGINT)
        until(lambda: not Path(f"/proc/{children[0]}").exists())
        up.terminate()  # a second signal must not cut the orderly stop short
        log = up.stderr.read()
    assert up.returncode == 0 and "Traceback" not in log and "embedded simulator" in log
    assert len(children) == 3 and not any(Path(f"/proc/{child}").exists() for child in children)
    assert json.loads(envqa("ask", "What did you do?", "--memory", "m.db", "--json")[1])["status"] == "answered"


def test_up_ends_when_its_script_cannot_be_read(envqa):
    status, _, errors = envqa("up", "--sim", "embedded", "--script", "nowhere.json")
    assert status == 2 and "nowhere.json" in errors and "Traceback" not in errors
