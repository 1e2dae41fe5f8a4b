import json
import os
import shutil
import subprocess
import sys
import venv
from importlib.metadata import distributions
from pathlib import Path

import pytest

from envqa.nodes.client import Client
from envqa.records.answers import Question, Status
from tests.conftest import PROJECT, ROOT

pytestmark = pytest.mark.skipif(not shutil.which("colcon"), reason="colcon is not on the PATH, as `make test` has it")

OPTIONAL = ("envqa_research", "envqa_sim", "envqa_vision")
BAG = ROOT / "tests/samples/bag-v1"
LITTER = shutil.ignore_patterns(".*", "build", "install", "log", "__pycache__")


class Workspace:
    """A copy of the checkout under another workspace's src/, and a Python that has the dependencies but no envqa."""

    def __init__(self, folder):
        self.folder, self.install, self.python = folder, folder / "install", folder / ".venv"
        shutil.copytree(ROOT, folder / "src/checkout", symlinks=True, ignore=LITTER)
        venv.create(self.python, symlinks=True)
        (site,) = self.python.glob("lib/python*/site-packages")
        entries = (entry for path in reversed(sys.path) if path.endswith("-packages") for entry in Path(path).glob("*"))
        for name, entry in {entry.name: entry for entry in entries}.items():
            if not name.startswith("envqa") and entry.suffix != ".pth":
                (site / name).symlink_to(entry)

    def build(self, *optional):
        """The interfaces take most of the time, and are compiled only by the first build."""
        for name in OPTIONAL:
            for parent in ("src/checkout/src", "build", "install"):
                shutil.rmtree(self.folder / parent / name, ignore_errors=True)
        for name in optional:
            shutil.copytree(ROOT / "src" / name, self.folder / "src/checkout/src" / name, ignore=LITTER)
        subprocess.run([sys.executable, "-m", "colcon", "build"], cwd=self.folder, check=True)

    def start(self, *command, **options):
        variables = {"ENVQA_WORKSPACE": str(self.folder), "PATH": f"{self.python}/bin:{os.environ['PATH']}"}
        command = [ROOT / "docker/entrypoint.sh", *command]
        return subprocess.Popen(command, env=os.environ | variables, cwd=self.folder, text=True, **options)

    def run(self, *command):
        process = self.start(*command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output = process.communicate()[0]
        return process.returncode, output

    def envqa(self, *words):
        return self.run("python", "-m", "envqa", *words)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("workspace"))


def files_in(folder):
    return {file.relative_to(folder) for file in folder.rglob("*") if file.is_file() and file.suffix != ".pyc"}


def test_envqa_builds_and_answers_alone_and_names_what_is_missing(workspace, ros_domain):
    workspace.build()
    assert workspace.envqa("ask", "Did you pick up the mug?", "--from", BAG)[1].startswith("Yes")
    for (status, output), expected_status, package in (
        (workspace.envqa("ask", "What did you do?", "--from", BAG, "--answerer", "t5"), 1, "envqa_vision"),
        (workspace.envqa("index"), 2, "envqa_vision"),
        (workspace.envqa("train", "--help"), 2, "envqa_research"),
        (workspace.envqa("up"), 2, "envqa_sim"),
        (workspace.run(workspace.install / "envqa/lib/envqa/sim"), 2, "envqa_sim"),
        (workspace.run(workspace.install / "envqa/lib/envqa/replay"), 2, "envqa_research"),
    ):
        assert status == expected_status and f"needs the package {package}" in output, output
    findings = map(json.loads, workspace.envqa("doctor", "--json", "--listen", "0")[1].splitlines())
    lacking = {found["name"]: found["detail"] for found in findings if not found["ok"]}
    assert "envqa_sim" in lacking["simulators"] and "envqa_vision" in lacking["torch"]
    assert "What did you do? (t5)" in lacking and "What did you do?" not in lacking

    with workspace.start("python", "-m", "envqa", "up", "--sim", "none") as up, Client() as client:
        try:
            client.flush_recorder()
            passed_over = client.ask(Question("What kind of room is this?"))
            named = client.ask(Question("What kind of room is this?", answerer="vlm"))
        finally:
            up.terminate()
    assert passed_over.answerer == "log" and passed_over.status is not Status.ERROR
    assert named.status is Status.ERROR and "envqa_vision" in named.sentence and up.returncode == 0


def test_the_whole_suite_builds_and_its_packages_find_each_other(workspace):
    workspace.build(*OPTIONAL)
    install = workspace.install
    assert sorted(entry.name for entry in workspace.folder.iterdir()) == [".venv", "build", "install", "log", "src"]
    assert all(os.access(install / "envqa/lib/envqa" / node, os.X_OK) for node in ("sim", "recorder", "qa"))
    assert (install / "envqa/share/envqa/launch/sim_qa.launch.py").is_file()

    declared = {}
    for name in ("envqa", *OPTIONAL):
        library = Path(workspace.run("python", "-c", f"import {name}; print(*{name}.__path__)")[1].strip())
        assert library.is_relative_to(install) and files_in(ROOT / "src" / name / name) <= files_in(library)
        (distribution,) = distributions(path=[str(library.parent)])
        for point in distribution.entry_points:
            declared.setdefault(point.group, {})[point.name] = point.value
    assert declared == {"console_scripts": PROJECT["scripts"], **PROJECT["entry-points"]}

    assert "mug" in workspace.run(install / "envqa/bin/envqa", "ask", "What did you do?", "--from", BAG)[1]
    assert workspace.envqa("collect", "generated:exploring", "--sim", "embedded", "--out", "log/bags")[0] == 0
    status, output = workspace.envqa("ask", "What color is the zeppelin?", "--from", "log/bags", "--answerer", "tsea")
    assert status == 0 and "not trained on the word" in output, output


def test_colcon_finds_just_the_suites_packages_in_the_checkout(tmp_path):
    listed = subprocess.check_output(["colcon", "--log-base", tmp_path, "list", "--names-only"], cwd=ROOT, text=True)
    assert listed.split() == ["envqa", "envqa_interfaces", *OPTIONAL]
