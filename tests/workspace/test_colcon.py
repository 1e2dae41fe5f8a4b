import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent

CHECK = """
python -c 'import envqa, envqa_interfaces.srv; print(envqa.__file__); print(envqa_interfaces.__file__)'
install/envqa/bin/envqa ask 'What did you do?' --from src/checkout/tests/samples/bag-v1
"""


@pytest.mark.skipif(shutil.which("colcon") is None, reason="colcon is not on the PATH; `make test` puts it there")
def test_a_checkout_builds_under_another_workspace(tmp_path):
    litter = shutil.ignore_patterns(".*", "build", "install", "log", "__pycache__")
    shutil.copytree(ROOT, tmp_path / "src" / "checkout", symlinks=True, ignore=litter)
    subprocess.run([sys.executable, "-m", "colcon", "build"], cwd=tmp_path, check=True)
    library, interfaces, answer, *_ = subprocess.check_output(
        [ROOT / "docker/entrypoint.sh", "bash", "-ec", CHECK],
        env=os.environ | {"ENVQA_WORKSPACE": str(tmp_path)},
        cwd=tmp_path,
        text=True,
    ).splitlines()

    install = tmp_path / "install"
    assert Path(library).is_relative_to(install) and Path(interfaces).is_relative_to(install) and "mug" in answer
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["build", "install", "log", "src"]
    assert all(os.access(install / "envqa/lib/envqa" / node, os.X_OK) for node in ("sim", "recorder", "qa"))
    assert (install / "envqa/share/envqa/launch/sim_qa.launch.py").is_file()
    source, installed = (
        {file.relative_to(top) for file in top.rglob("*") if file.is_file() and file.suffix != ".pyc"}
        for top in (ROOT / "src/envqa/envqa", Path(library).parent)
    )
    assert source <= installed


def test_colcon_finds_just_the_two_packages_in_the_checkout(tmp_path):
    colcon = shutil.which("colcon") or pytest.skip("colcon is not on the PATH; `make test` puts it there")
    listed = subprocess.check_output([colcon, "--log-base", tmp_path, "list"], cwd=ROOT, text=True)
    assert listed.split() == [
        "envqa",
        "src/envqa",
        "(ros.ament_python)",
        "envqa_interfaces",
        "src/envqa_interfaces",
        "(ros.ament_cmake)",
    ]
