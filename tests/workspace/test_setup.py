import os
import re
import subprocess
import sys

import envqa
from envqa.extensions import PROVIDERS
from tests.conftest import PROJECT, ROOT


def test_a_missing_prerequisite_is_named_with_its_package():
    environment = os.environ | {"CXX": "no-such-compiler"}
    done = subprocess.run(
        [sys.executable, ROOT / "tools/prerequisites.py"], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 1 and "a C++ compiler (package g++)" in done.stderr


def test_every_file_gives_the_same_version():
    for file in (ROOT / "pyproject.toml", *ROOT.glob("src/*/setup.py"), *ROOT.glob("src/*/pyproject.toml")):
        assert re.search(r'version ?= ?"(.*?)"', file.read_text())[1] == envqa.__version__, file
    for manifest in ROOT.glob("src/*/package.xml"):
        assert f"<version>{envqa.__version__}</version>" in manifest.read_text()


def test_envqa_knows_which_package_declares_each_entry_point():
    groups = PROJECT["entry-points"]
    declared = {group: {name: value.split(".")[0] for name, value in groups[group].items()} for group in groups}
    assert declared == PROVIDERS


def test_every_dependency_is_pinned():
    def name_of(requirement):
        return re.match(r"[\w.-]*", requirement)[0].lower().replace("_", "-")

    wanted = {
        name_of(r) for group in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()) for r in group
    }
    pinned = set(map(name_of, (ROOT / "requirements.lock").read_text().splitlines()))
    assert wanted - pinned == {"envqa", "backports-datetime-fromisoformat"}  # the lock is for Python 3.11 and later


def test_the_demo_answers_from_the_log_and_from_the_camera(ros_domain):
    environment = os.environ | {"ENVQA_DEMO_DOMAIN_ID": str(ros_domain)}
    output = subprocess.check_output([sys.executable, ROOT / "examples/demo.py"], env=environment, text=True)
    assert all(f"[answered by {name}" in output for name in ("log", "perceived", "tsea", "t5", "vlm"))
    assert re.search(r"open the fridge\?\n +yes +\| yes\n", output) and re.search(r"bread\?\n +no +\| no\n", output)
    assert "The camera bears out all" in output and "kitchen" in output.lower()
