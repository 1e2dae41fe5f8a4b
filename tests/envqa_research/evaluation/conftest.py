import pytest

from envqa.cli.main import main

SCRIPTS = (
    "generated:pick_heat_then_place_in_recep",
    "generated:exploring",
    "generated:random",
    "generated:action-centric",
)


@pytest.fixture(scope="session")
def bags(tmp_path_factory):
    """Four episodes from the embedded simulator."""
    folder = tmp_path_factory.mktemp("collected") / "bags"
    assert main(["collect", *SCRIPTS, "--sim", "embedded", "--out", str(folder)]) == 0
    return folder
