import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def cooling_bag(tmp_path_factory):
    """An episode in a room that no shipped checkpoint has seen."""
    folder = tmp_path_factory.mktemp("cooling")
    script = ["generated:pick_cool_then_place_in_recep", "--rooms", "kitchen-1000", "--sim", "embedded"]
    subprocess.run([sys.executable, "-m", "envqa", "collect", *script, "--out", folder], check=True)
    return next(folder.iterdir())
